//! Drawing a frame of egui and its canvases, to a window or to a texture alike.

use std::sync::Arc;

use egui::epaint::ClippedShape;
use egui_wgpu::{
    Callback, CallbackResources, CallbackTrait, Renderer, RendererOptions, ScreenDescriptor,
};

use crate::draw::ThemeName;
use crate::gpu::{CanvasId, CanvasRenderer, Gpu, begin_pass};
use crate::ui::Canvas;

pub struct Painter {
    pub gpu: Gpu,
    renderer: Renderer,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = RendererOptions {
            dithering: false,
            ..RendererOptions::default()
        };
        let mut renderer = Renderer::new(&gpu.device, format, options);
        renderer
            .callback_resources
            .insert(CanvasRenderer::new(gpu, format));
        Self {
            gpu: gpu.clone(),
            renderer,
        }
    }

    /// Uploads what `context` has sent to an earlier painter: the atlas of its fonts.
    pub fn take_over(&mut self, context: &egui::Context) {
        let atlas = egui::epaint::ImageDelta::full(
            context.fonts(|fonts| fonts.image()),
            egui::TextureOptions::LINEAR,
        );
        self.renderer.update_texture(
            &self.gpu.device,
            &self.gpu.queue,
            egui::TextureId::default(),
            &atlas,
        );
    }

    pub fn update_textures(&mut self, delta: &mut egui::TexturesDelta) {
        for (id, images) in &delta.set {
            for image in images.iter() {
                self.renderer
                    .update_texture(&self.gpu.device, &self.gpu.queue, *id, image);
            }
        }
        for id in &delta.free {
            self.renderer.free_texture(id);
        }
        delta.clear();
    }

    /// Submits the frame without waiting for it.
    pub fn paint(
        &mut self,
        context: &egui::Context,
        mut shapes: Vec<ClippedShape>,
        view: &wgpu::TextureView,
    ) {
        // egui's renderer panics on a lost device.
        if self.gpu.check().is_err() {
            return;
        }
        let size_in_pixels = [view.texture().width(), view.texture().height()];
        let screen = ScreenDescriptor {
            size_in_pixels,
            pixels_per_point: context.pixels_per_point(),
        };
        let Some(mut uploader) = self.renderer.callback_resources.remove::<CanvasRenderer>() else {
            return;
        };
        let canvases = take_canvases(&mut shapes);
        let mut encoder = self.gpu.encoder();
        // The pool uploads the canvases while this thread does the overlay.
        let (primitives, uploads) = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                uploader.begin_frame(size_in_pixels);
                for it in canvases.iter() {
                    uploader.prepare(it.id, &it.list, screen.pixels_per_point);
                }
            });
            let primitives = context.tessellate(shapes, screen.pixels_per_point);
            let Gpu { device, queue, .. } = &self.gpu;
            let uploads =
                self.renderer
                    .update_buffers(device, queue, &mut encoder, &primitives, &screen);
            (primitives, uploads)
        });
        self.renderer.callback_resources.insert(uploader);
        let theme = if context.theme() == egui::Theme::Dark {
            ThemeName::Dark
        } else {
            ThemeName::Light
        };
        self.renderer.render(
            &mut begin_pass(&mut encoder, view, theme.theme().background),
            &primitives,
            &screen,
        );
        self.gpu
            .submit(uploads.into_iter().chain([encoder.finish()]));
    }
}

/// Leaves in each canvas's place a callback that draws what was uploaded for it.
fn take_canvases(shapes: &mut [ClippedShape]) -> Vec<Arc<Canvas>> {
    let take = |clipped: &mut ClippedShape| {
        let egui::Shape::Callback(callback) = &mut clipped.shape else {
            return None;
        };
        let canvas = Arc::clone(&callback.callback).downcast::<Canvas>().ok()?;
        *callback = Callback::new_paint_callback(callback.rect, Uploaded(canvas.id));
        Some(canvas)
    };
    shapes.iter_mut().filter_map(take).collect()
}

struct Uploaded(CanvasId);

impl CallbackTrait for Uploaded {
    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(renderer) = resources.get::<CanvasRenderer>() {
            renderer.paint(self.0, pass);
        }
    }
}
