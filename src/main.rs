// An import and a frame allocate from all cores at once, and the system's allocator hands pages
// back too eagerly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off")).init();
    quiet_mesa();
    wavelens::run()
}

/// Mesa's layer that orders the adapters looks for a Wayland display, and prints errors where there
/// can be none.
fn quiet_mesa() {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let chooses_adapter = is_set("MESA_VK_DEVICE_SELECT") || is_set("DRI_PRIME");
    // SAFETY: no other thread has been started yet.
    unsafe {
        if !is_set("XDG_RUNTIME_DIR") && !chooses_adapter {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
        std::env::set_var("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true");
    }
}
