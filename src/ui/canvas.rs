//! Placing a `DrawList` among egui's shapes, so that tooltips and menus lie above it.

use std::sync::Arc;

use crate::draw::{DrawList, Rect};
use crate::gpu::CanvasId;

/// What a paint callback of the overlay holds.
pub struct Canvas {
    pub id: CanvasId,
    pub list: DrawList,
}

/// Returns how many quads the list holds.
pub fn add_canvas(
    painter: &egui::Painter,
    id: CanvasId,
    rect: egui::Rect,
    list: DrawList,
) -> usize {
    let quads = list.quad_count();
    painter.with_clip_rect(rect).add(egui::PaintCallback {
        rect,
        callback: Arc::new(Canvas { id, list }),
    });
    quads
}

pub fn px_from_points(rect: egui::Rect, pixels_per_point: f32) -> Rect {
    let px = |points: f32| (points * pixels_per_point).round();
    Rect::new(
        px(rect.left()),
        px(rect.top()),
        px(rect.right()),
        px(rect.bottom()),
    )
}

pub fn px_of(position: egui::Pos2, pixels_per_point: f32) -> [f32; 2] {
    [position.x * pixels_per_point, position.y * pixels_per_point]
}
