//! Turning the overlay's shapes into one mesh, and the order in which its parts and the canvases
//! are drawn.

use std::ops::Range;

use egui::emath::{GuiRounding, TSTransform};
use egui::epaint::{ClippedShape, Mesh, RectShape, Tessellator};
use egui::{CornerRadius, Rect, Shape};

use crate::gpu::CanvasId;
use crate::ui::Canvas;

pub enum Content {
    Indices(Range<u32>),
    Canvas(CanvasId),
}

pub struct Part {
    /// In points.
    pub clip: Rect,
    pub content: Content,
}

/// Kept from frame to frame for its memory.
#[derive(Default)]
pub struct OverlayMesh {
    pub mesh: Mesh,
    pub parts: Vec<Part>,
}

pub fn canvas_in(shape: &Shape) -> Option<std::sync::Arc<Canvas>> {
    match shape {
        Shape::Callback(callback) => callback.callback.clone().downcast().ok(),
        _ => None,
    }
}

impl OverlayMesh {
    pub fn fill(&mut self, context: &egui::Context, shapes: Vec<ClippedShape>) {
        let scale = context.pixels_per_point();
        let options = context.tessellation_options(|options| *options);
        let atlas_size = context.fonts(|fonts| fonts.font_image_size());
        // Without the atlas's discs, circles get triangles of their own.
        let mut tessellator = Tessellator::new(scale, options, atlas_size, Vec::new());
        self.mesh.vertices.clear();
        self.mesh.indices.clear();
        self.parts.clear();
        for ClippedShape {
            clip_rect,
            shape,
            transform_after_tessellation: transform,
        } in shapes
        {
            if let Shape::Callback(_) = shape {
                let content = canvas_in(&shape).map(|canvas| Content::Canvas(canvas.id));
                self.parts.extend(content.map(|content| Part {
                    clip: clip_rect,
                    content,
                }));
                continue;
            }
            let first = self.mesh.indices.len() as u32;
            let first_vertex = self.mesh.vertices.len();
            let own_clip = transform.inverse() * clip_rect;
            match shape {
                _ if !clip_rect.is_positive() => {}
                // Edges on whole pixels need no feathering, which is four fifths of the triangles.
                Shape::Rect(rect) if is_plain(&rect, scale) => {
                    if rect.fill.a() > 0 && rect.rect.intersects(own_clip) {
                        self.mesh.add_colored_rect(
                            rect.rect
                                .intersect(own_clip.expand(1.0))
                                .round_to_pixels(scale),
                            rect.fill,
                        );
                    }
                }
                _ => {
                    tessellator.set_clip_rect(own_clip);
                    tessellator.tessellate_shape(shape, &mut self.mesh);
                }
            }
            if transform != TSTransform::IDENTITY {
                for vertex in &mut self.mesh.vertices[first_vertex..] {
                    vertex.pos = transform * vertex.pos;
                }
            }
            self.add_indices(clip_rect, first..self.mesh.indices.len() as u32);
        }
    }

    fn add_indices(&mut self, clip: Rect, indices: Range<u32>) {
        match self.parts.last_mut() {
            _ if indices.is_empty() => {}
            Some(Part {
                clip: same,
                content: Content::Indices(earlier),
            }) if *same == clip => earlier.end = indices.end,
            _ => self.parts.push(Part {
                clip,
                content: Content::Indices(indices),
            }),
        }
    }
}

/// A thinner one may be meant to fade.
fn is_plain(shape: &RectShape, scale: f32) -> bool {
    let is_bare = shape.corner_radius == CornerRadius::ZERO
        && shape.stroke.is_empty()
        && shape.blur_width == 0.0
        && shape.angle == 0.0;
    is_bare && shape.rect.size().min_elem() * scale >= 1.0
}
