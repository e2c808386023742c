//! Choosing a graphics adapter that works.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, OnceLock};

#[cfg(target_os = "linux")]
const WHAT_TO_INSTALL: &str = "Install a Vulkan or OpenGL driver. On Debian and Ubuntu, `sudo apt install libvulkan1 \
    mesa-vulkan-drivers` covers AMD and Intel GPUs, and draws on the CPU where there is none.";
#[cfg(not(target_os = "linux"))]
const WHAT_TO_INSTALL: &str =
    "Install the current driver of your GPU: wavelens needs Vulkan, Metal or DirectX 12.";

#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "No usable graphics driver was found.{} {WHAT_TO_INSTALL} Only the window, render and bench need one.",
        .refusals.iter().map(|refusal| format!(" {refusal}.")).collect::<String>()
    )]
    NoAdapter { refusals: Vec<String> },
    #[error("The graphics driver failed: {0}")]
    Failed(String),
}

impl GpuError {
    pub fn failed(cause: impl ToString) -> Self {
        // wgpu words its errors over several lines.
        Self::Failed(
            cause
                .to_string()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
        )
    }
}

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first error that the device reported. Left to itself, wgpu would panic.
    fault: Arc<OnceLock<String>>,
    /// Configuring a surface fails if another thread submits meanwhile.
    submitting: Arc<Mutex<()>>,
}

/// Gives `set_up` an instance of the native backends, and if it finds no driver there, one of
/// OpenGL, which is slow to start. `WGPU_BACKEND` narrows the backends.
pub fn on_any_backend<T>(
    descriptor: impl Fn() -> wgpu::InstanceDescriptor,
    set_up: impl Fn(&wgpu::Instance) -> Result<T, GpuError>,
) -> Result<T, GpuError> {
    let mut all_refusals = Vec::new();
    for backends in [wgpu::Backends::PRIMARY, wgpu::Backends::GL] {
        let mut descriptor = descriptor().with_env();
        descriptor.backends &= backends;
        match set_up(&wgpu::Instance::new(descriptor)) {
            Err(GpuError::NoAdapter { refusals }) => all_refusals.extend(refusals),
            other => return other,
        }
    }
    Err(GpuError::NoAdapter {
        refusals: all_refusals,
    })
}

impl Gpu {
    /// For drawing without a window.
    pub fn headless<T>(set_up: impl Fn(&Self) -> Result<T, GpuError>) -> Result<T, GpuError> {
        on_any_backend(
            wgpu::InstanceDescriptor::new_without_display_handle,
            |instance| Self::first_usable(instance, &set_up),
        )
    }

    /// Tries each adapter, the best first, until one opens and `set_up` succeeds on it.
    /// One whose name contains `WGPU_ADAPTER_NAME` goes before all others.
    pub fn first_usable<T>(
        instance: &wgpu::Instance,
        set_up: impl FnMut(&Self) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let wanted = std::env::var("WGPU_ADAPTER_NAME")
            .ok()
            .map(|name| name.to_lowercase());
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.sort_by_cached_key(|adapter| {
            let info = adapter.get_info();
            let is_wanted = wanted
                .as_ref()
                .is_some_and(|wanted| info.name.to_lowercase().contains(wanted));
            (Reverse(is_wanted), rank(info.device_type))
        });
        Self::first_usable_of(adapters, set_up)
    }

    pub fn first_usable_of<T>(
        adapters: Vec<wgpu::Adapter>,
        mut set_up: impl FnMut(&Self) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let mut refusals = Vec::new();
        for adapter in adapters {
            let name = adapter.get_info().name;
            let attempt = Self::open(adapter).and_then(|gpu| {
                let ready = set_up(&gpu)?;
                gpu.check().map(|()| ready)
            });
            match attempt {
                Ok(ready) => return Ok(ready),
                Err(GpuError::Failed(cause)) => refusals.push(format!("{name} failed: {cause}")),
                Err(other) => return Err(other),
            }
        }
        Err(GpuError::NoAdapter { refusals })
    }

    fn open(adapter: wgpu::Adapter) -> Result<Self, GpuError> {
        let info = adapter.get_info();
        log::info!(
            "opening {} on {} with {} {}",
            info.name,
            info.backend,
            info.driver,
            info.driver_info
        );
        // The default limits would refuse a small adapter, and cut a window down to 8192 pixels on
        // a large one.
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let request = adapter.request_device(&descriptor);
        let (device, queue) = pollster::block_on(request).map_err(GpuError::failed)?;
        let fault = Arc::new(OnceLock::new());
        let on_error = Arc::clone(&fault);
        let on_loss = Arc::clone(&fault);
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, cause| {
            drop(on_loss.set(format!("the device was lost. {cause}")))
        });
        Ok(Self {
            adapter,
            device,
            queue,
            fault,
            submitting: Arc::default(),
        })
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// OpenGL before 4.3 cannot.
    pub fn can_compute(&self) -> bool {
        self.adapter
            .get_downlevel_capabilities()
            .flags
            .contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    }

    pub fn check(&self) -> Result<(), GpuError> {
        self.fault
            .get()
            .map_or(Ok(()), |fault| Err(GpuError::failed(fault)))
    }

    pub fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) {
        let _turn = self.submitting.lock();
        self.queue.submit(commands);
    }

    pub fn configure(&self, surface: &wgpu::Surface<'_>, config: &wgpu::SurfaceConfiguration) {
        let _turn = self.submitting.lock();
        surface.configure(&self.device, config);
    }

    /// Blocks until all submitted work has finished.
    pub fn finish(&self) -> Result<(), GpuError> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(GpuError::failed)?;
        self.check()
    }

    /// The bytes of a `MAP_READ` buffer, once all submitted work has finished.
    pub fn read_back(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>, GpuError> {
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| {
            drop(sender.send(result))
        });
        self.finish()?;
        // Another thread's poll may be the one that runs the callback.
        mapped
            .recv()
            .map_err(GpuError::failed)?
            .map_err(GpuError::failed)?;
        Ok(buffer
            .get_mapped_range(..)
            .map_err(GpuError::failed)?
            .to_vec())
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }
}

fn rank(kind: wgpu::DeviceType) -> u8 {
    match kind {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    }
}
