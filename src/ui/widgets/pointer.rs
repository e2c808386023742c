//! Drags and hovers on a canvas.

use egui::{Pos2, Rect, Response, Sense, Ui, WidgetInfo};

/// Left to the splitters around a pane.
pub const SPLITTER_REACH: f32 = 3.0;

pub fn interact(ui: &Ui, rect: Rect, name: &str) -> Response {
    let response = ui.interact(
        rect.shrink(SPLITTER_REACH),
        ui.scope_id().with(name),
        Sense::CLICK | Sense::DRAG,
    );
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Canvas, true, name));
    response
}

/// Gives a drag what it learned at its start, on every frame of it and on the one that ends it.
/// Anchoring a drag there keeps it exact however few frames it spans.
pub fn held_drag<T: Clone + Send + Sync + 'static>(
    response: &Response,
    at_start: impl FnOnce(Pos2) -> T,
) -> Option<(T, Pos2)> {
    let context = &response.ctx;
    let pointer = context.pointer_latest_pos()?;
    if let Some(origin) = context.input(|input| {
        input
            .pointer
            .press_origin()
            .filter(|_| input.pointer.any_pressed())
    }) {
        let held = response.rect.contains(origin).then(|| at_start(origin));
        context.data_mut(|data| data.insert_temp(response.id, held));
    }
    let held = context
        .data(|data| data.get_temp::<Option<T>>(response.id))
        .flatten()?;
    (response.dragged() || response.drag_stopped()).then_some((held, pointer))
}

/// Where the pointer rests, if a tooltip is in order.
pub fn resting_pointer(response: &Response) -> Option<Pos2> {
    response
        .hover_pos()
        .filter(|_| !response.ctx.input(|input| input.pointer.any_down()))
}

/// Replaces what [`held_drag`] gives from the next frame on.
pub fn hold<T: Clone + Send + Sync + 'static>(response: &Response, held: T) {
    response
        .ctx
        .data_mut(|data| data.insert_temp(response.id, Some(held)));
}

/// Where the primary button clicked, if it did.
pub fn clicked_point(response: &Response) -> Option<Pos2> {
    response
        .interact_pointer_pos()
        .filter(|_| response.clicked())
}
