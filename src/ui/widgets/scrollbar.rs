//! A scrollbar for lists of any length.

use egui::{Rect, Sense, Ui, WidgetInfo};

use super::keyboard;
use crate::draw::Theme;
use crate::state::Scroll;

pub const SCROLLBAR_WIDTH: f32 = 12.0;

const MIN_THUMB_LENGTH: f32 = 24.0;

/// Returns the offset to which the scrollbar was moved.
pub fn scrollbar(ui: &Ui, theme: &Theme, name: &str, rect: Rect, list: Scroll) -> Option<f64> {
    let hidden = list.total - list.in_view;
    if hidden < 0.5 {
        return None;
    }
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::ScrollBar, true, name));
    // It runs along its longer side.
    let along = usize::from(rect.height() > rect.width());
    let start = rect.min[along];
    let room = rect.size()[along];
    let length = (room * (list.in_view / list.total) as f32)
        .max(MIN_THUMB_LENGTH)
        .min(room);
    let travel = (room - length).max(1.0);
    let mut thumb = rect.shrink(3.0);
    thumb.min[along] = start + travel * (list.top / hidden) as f32;
    thumb.max[along] = thumb.min[along] + length;
    let share = if response.hovered() || response.dragged() {
        0.8
    } else {
        0.4
    };
    ui.painter()
        .rect_filled(thumb, 3, theme.weak_text.over(theme.background, share));
    if let Some(pages) = keyboard::pages_to_scroll(&response) {
        return Some(
            (list.top + (pages * list.in_view).max(-hidden).min(hidden)).clamp(0.0, hidden),
        );
    }
    let pointer = response.interact_pointer_pos()?[along];
    if ui.input(|input| input.pointer.any_pressed())
        && !(thumb.min[along]..=thumb.max[along]).contains(&pointer)
    {
        return Some(hidden * f64::from((pointer - start - length / 2.0) / travel));
    }
    let moved = response.drag_delta()[along];
    (moved != 0.0).then(|| list.top + hidden * f64::from(moved / travel))
}
