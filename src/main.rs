// An import and a frame allocate from all cores at once, and the system's allocator hands pages back too eagerly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wavelens::run()
}
