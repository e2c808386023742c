//! Drawing a frame of egui and its canvases, to a window or to a texture alike.

use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};

use crate::gpu::{CanvasRenderer, Gpu, begin_pass};
use crate::state::ThemeName;

pub struct Painter {
    pub gpu: Gpu,
    renderer: Renderer,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let mut renderer = Renderer::new(&gpu.device, format, options);
        renderer.callback_resources.insert(CanvasRenderer::new(gpu, format));
        Self { gpu: gpu.clone(), renderer }
    }

    /// Uploads what `context` has sent to an earlier painter: the atlas of its fonts.
    pub fn take_over(&mut self, context: &egui::Context) {
        let atlas = egui::epaint::ImageDelta::full(
            context.fonts(|fonts| fonts.image()),
            egui::TextureOptions::LINEAR,
        );
        self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, egui::TextureId::default(), &atlas);
    }

    pub fn update_textures(&mut self, delta: &mut egui::TexturesDelta) {
        for (id, images) in &delta.set {
            images.iter().for_each(|image| {
                self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, *id, image)
            });
        }
        delta.free.iter().for_each(|id| self.renderer.free_texture(id));
        delta.clear();
    }

    /// Submits the frame without waiting for it.
    pub fn paint(
        &mut self,
        context: &egui::Context,
        shapes: Vec<egui::epaint::ClippedShape>,
        view: &wgpu::TextureView,
    ) {
        // egui's renderer panics on a lost device.
        if self.gpu.check().is_err() {
            return;
        }
        let size_in_pixels = [view.texture().width(), view.texture().height()];
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point: context.pixels_per_point() };
        let primitives = context.tessellate(shapes, screen.pixels_per_point);
        if let Some(canvases) = self.renderer.callback_resources.get_mut::<CanvasRenderer>() {
            canvases.begin_frame(size_in_pixels);
        }
        let mut encoder = self.gpu.encoder();
        let uploads = self.renderer.update_buffers(
            &self.gpu.device,
            &self.gpu.queue,
            &mut encoder,
            &primitives,
            &screen,
        );
        let theme = if context.theme() == egui::Theme::Dark { ThemeName::Dark } else { ThemeName::Light };
        self.renderer.render(
            &mut begin_pass(&mut encoder, view, theme.theme().background),
            &primitives,
            &screen,
        );
        self.gpu.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}
