//! Placing a `DrawList` among egui's shapes, so that tooltips and menus lie above it.

use egui_wgpu::{CallbackResources, CallbackTrait, ScreenDescriptor};

use crate::draw::{DrawList, Rect};
use crate::gpu::{CanvasId, CanvasRenderer};

struct CanvasCallback {
    id: CanvasId,
    list: DrawList,
}

impl CallbackTrait for CanvasCallback {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        screen: &ScreenDescriptor,
        _: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let Some(renderer) = resources.get_mut::<CanvasRenderer>() {
            renderer.prepare(self.id, &self.list, screen.pixels_per_point);
        }
        Vec::new()
    }

    fn paint(
        &self,
        _: egui::PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        resources: &CallbackResources,
    ) {
        if let Some(renderer) = resources.get::<CanvasRenderer>() {
            renderer.paint(self.id, pass);
        }
    }
}

/// Returns how many quads the list holds.
pub fn add_canvas(painter: &egui::Painter, id: CanvasId, rect: egui::Rect, list: DrawList) -> usize {
    let quads = list.quad_count();
    painter
        .with_clip_rect(rect)
        .add(egui_wgpu::Callback::new_paint_callback(rect, CanvasCallback { id, list }));
    quads
}

pub fn px_from_points(rect: egui::Rect, pixels_per_point: f32) -> Rect {
    let px = |points: f32| (points * pixels_per_point).round();
    Rect::new(px(rect.left()), px(rect.top()), px(rect.right()), px(rect.bottom()))
}

pub fn px_of(position: egui::Pos2, pixels_per_point: f32) -> [f32; 2] {
    [position.x * pixels_per_point, position.y * pixels_per_point]
}
