//! Drawing a frame of egui and its canvases, to a window or to a texture alike.

use egui::epaint::{ClippedShape, ImageDelta};

use super::overlay_mesh::{Content, OverlayMesh, Part, canvas_in};
use crate::draw::ThemeName;
use crate::gpu::{CanvasRenderer, Gpu, OverlayRenderer, begin_pass};

pub struct Painter {
    pub gpu: Gpu,
    overlay: OverlayRenderer,
    canvases: CanvasRenderer,
    mesh: OverlayMesh,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            gpu: gpu.clone(),
            overlay: OverlayRenderer::new(gpu, format),
            canvases: CanvasRenderer::new(gpu, format),
            mesh: OverlayMesh::default(),
        }
    }

    /// Uploads what `context` has sent to an earlier painter: the atlas of its fonts.
    pub fn take_over(&mut self, context: &egui::Context) {
        let image = context.fonts(|fonts| fonts.image());
        self.overlay
            .update_atlas(&ImageDelta::full(image, egui::TextureOptions::NEAREST));
    }

    /// The overlay has no texture but its atlas.
    pub fn update_textures(&mut self, delta: &mut egui::TexturesDelta) {
        for changes in delta.set.values() {
            changes
                .iter()
                .for_each(|change| self.overlay.update_atlas(change));
        }
        delta.clear();
    }

    /// Submits the frame without waiting for it.
    pub fn paint(
        &mut self,
        context: &egui::Context,
        shapes: Vec<ClippedShape>,
        view: &wgpu::TextureView,
    ) {
        // An upload to a lost device panics.
        if self.gpu.check().is_err() {
            return;
        }
        let size = [view.texture().width(), view.texture().height()];
        let scale = context.pixels_per_point();
        let canvases = Vec::from_iter(
            shapes
                .iter()
                .filter_map(|clipped| canvas_in(&clipped.shape)),
        );
        // The pool uploads the canvases while this thread does the overlay.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                self.canvases.begin_frame(size);
                for canvas in &canvases {
                    self.canvases.prepare(canvas.id, &canvas.list, scale);
                }
            });
            self.mesh.fill(context, shapes);
            self.overlay
                .upload(&self.mesh.mesh, size.map(|side| side as f32 / scale));
        });
        let theme = if context.theme() == egui::Theme::Dark {
            ThemeName::Dark
        } else {
            ThemeName::Light
        };
        let mut encoder = self.gpu.encoder();
        self.draw(
            &mut begin_pass(&mut encoder, view, theme.theme().background),
            size,
            scale,
        );
        self.gpu.submit([encoder.finish()]);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>, [width, height]: [u32; 2], scale: f32) {
        let mut follows_overlay = false;
        for Part { clip, content } in &self.mesh.parts {
            let [left, right] =
                [clip.left(), clip.right()].map(|x| ((x * scale).round() as u32).min(width));
            let [top, bottom] =
                [clip.top(), clip.bottom()].map(|y| ((y * scale).round() as u32).min(height));
            if left >= right || top >= bottom {
                continue;
            }
            pass.set_scissor_rect(left, top, right - left, bottom - top);
            match content {
                Content::Indices(indices) => {
                    self.overlay.paint(indices.clone(), follows_overlay, pass)
                }
                Content::Canvas(id) => self.canvases.paint(*id, pass),
            }
            follows_overlay = matches!(content, Content::Indices(_));
        }
    }
}
