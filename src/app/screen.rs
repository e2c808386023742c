//! The device and the surface that a window is drawn with. Either can be lost, and both are then
//! replaced.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use egui::epaint::ClippedShape;
use winit::window::Window;

use super::painter::Painter;
use crate::gpu::{Gpu, GpuError, on_any_backend};

pub struct Screen {
    pub painter: Painter,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    window: Arc<Window>,
    /// How many frames in a row the surface has not suited the window.
    suboptimal_frames: u32,
}

impl Screen {
    pub fn new(window: &Arc<Window>) -> Result<Self, GpuError> {
        // OpenGL must know the display before it has a window.
        let descriptor =
            || wgpu::InstanceDescriptor::new_with_display_handle(Box::new(Arc::clone(window)));
        on_any_backend(descriptor, |instance| Self::on(instance, window))
    }

    fn on(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<Self, GpuError> {
        // Without any backend there is no surface either.
        let no_driver = |_| GpuError::NoAdapter {
            refusals: Vec::new(),
        };
        let surface = instance
            .create_surface(Arc::clone(window))
            .map_err(no_driver)?;
        let (painter, config) = Gpu::first_usable(instance, |gpu| {
            let config = surface_config(&surface, gpu, window)
                .ok_or(GpuError::failed("it cannot draw to this window"))?;
            gpu.configure(&surface, &config);
            Ok((Painter::new(gpu, config.format), config))
        })?;
        Ok(Self {
            painter,
            surface,
            config,
            window: Arc::clone(window),
            suboptimal_frames: 0,
        })
    }

    /// After an error the screen is of no more use.
    pub fn present(
        &mut self,
        context: &egui::Context,
        textures: &mut egui::TexturesDelta,
        shapes: Vec<ClippedShape>,
    ) -> Result<(), GpuError> {
        // The libraries panic if the device goes in the middle of a frame.
        let drawn = catch_unwind(AssertUnwindSafe(|| {
            self.painter.update_textures(textures);
            let Some(texture) = self.acquire()? else {
                return Ok(());
            };
            self.painter.paint(
                context,
                shapes,
                &texture.texture.create_view(&Default::default()),
            );
            self.window.pre_present_notify();
            self.painter.gpu.queue.present(texture);
            Ok(())
        }));
        self.painter.gpu.check()?;
        drawn.unwrap_or(Err(GpuError::failed("a frame could not be drawn")))
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, GpuError> {
        let gpu = &self.painter.gpu;
        let size: [u32; 2] = self.window.inner_size().into();
        let size = size.map(|side| side.min(gpu.device.limits().max_texture_dimension_2d));
        if size.contains(&0) {
            return Ok(None);
        }
        // Some drivers call every frame suboptimal, so one attempt to mend that has to do.
        if size != [self.config.width, self.config.height] || self.suboptimal_frames == 1 {
            [self.config.width, self.config.height] = size;
            gpu.configure(&self.surface, &self.config);
        }
        match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(texture) => {
                self.suboptimal_frames = 0;
                Ok(Some(texture))
            }
            wgpu::CurrentSurfaceTexture::Suboptimal(texture) => {
                self.suboptimal_frames = self.suboptimal_frames.saturating_add(1);
                if self.suboptimal_frames == 1 {
                    log::debug!("the surface no longer suits the window, and is configured again");
                    self.window.request_redraw();
                }
                Ok(Some(texture))
            }
            wgpu::CurrentSurfaceTexture::Occluded => Ok(None),
            wgpu::CurrentSurfaceTexture::Lost => {
                Err(GpuError::failed("the window's surface was lost"))
            }
            _ => {
                gpu.configure(&self.surface, &self.config);
                self.window.request_redraw();
                Ok(None)
            }
        }
    }
}

fn surface_config(
    surface: &wgpu::Surface<'_>,
    gpu: &Gpu,
    window: &Window,
) -> Option<wgpu::SurfaceConfiguration> {
    let size = window.inner_size();
    let usual = surface.get_default_config(&gpu.adapter, size.width.max(1), size.height.max(1))?;
    let is_plain = |format: &_| {
        matches!(
            format,
            wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm
        )
    };
    let format = surface
        .get_capabilities(&gpu.adapter)
        .formats
        .into_iter()
        .find(is_plain)?;
    Some(wgpu::SurfaceConfiguration {
        format,
        present_mode: wgpu::PresentMode::AutoVsync,
        ..usual
    })
}
