pub mod database;
pub mod driver;
pub mod exercise;
pub mod fixture;
#[cfg(target_os = "linux")]
pub mod host;
pub mod kineto;
pub mod lanes;
pub mod profiles;
pub mod runs;
pub mod system_driver;
pub mod workloads;
pub mod xplane;

use std::sync::LazyLock;

use wavelens::gpu::Gpu;

/// The software driver where there is one, so that pixels are the same on every machine.
/// Without any driver the test fails, with the message that says what to install.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| {
        let mut adapters = pollster::block_on(
            wgpu::Instance::default().enumerate_adapters(wgpu::Backends::PRIMARY),
        );
        adapters.sort_by_key(|adapter| adapter.get_info().device_type != wgpu::DeviceType::Cpu);
        Gpu::first_usable_of(adapters, |gpu| Ok(gpu.clone()))
            .unwrap_or_else(|error| panic!("{error}"))
    });
    &GPU
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// The kind and the count of each warning that `info` lists.
pub fn warnings(info: &serde_json::Value) -> serde_json::Value {
    runs::picked(&info["warnings"], "kind count")
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}
