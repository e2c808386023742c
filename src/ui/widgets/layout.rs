//! Dividing a pane: bands, headers, columns and margins.

use egui::{Align, Frame, Layout, Margin, Rect, ScrollArea, Sense, Ui, UiBuilder, vec2};

use crate::draw::Theme;
use crate::ui::style::{MEDIUM, SMALL};

pub const HEADER_HEIGHT: f32 = 30.0;

/// Takes the next so many points of height.
pub fn band(ui: &mut Ui, height: f32) -> Rect {
    ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover())
        .0
}

/// The line of controls at the top of a pane.
pub fn header<T>(ui: &mut Ui, theme: &Theme, content: impl FnOnce(&mut Ui) -> T) -> T {
    let rect = band(ui, HEADER_HEIGHT);
    ui.painter()
        .hline(rect.x_range(), rect.bottom() - 0.5, (1.0, theme.line));
    let builder = UiBuilder::new().max_rect(rect.shrink2(vec2(SMALL, 0.0)));
    content(&mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center))))
}

/// Scrolls content that keeps a margin from the edges of its pane.
pub fn padded(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let frame = Frame::NONE.inner_margin(Margin {
        left: 12,
        right: 14,
        top: 4,
        bottom: 8,
    });
    ui.spacing_mut().item_spacing = vec2(MEDIUM, 2.0);
    ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .show(ui, |ui| frame.show(ui, content));
}

/// Two columns with a line between them. The left has `share` of the width.
pub fn two_columns(ui: &mut Ui, theme: &Theme, share: f32) -> [Ui; 2] {
    let room = ui.available_rect_before_wrap();
    let (left, right) = room.split_left_right_at_x((room.left() + room.width() * share).round());
    ui.painter()
        .vline(left.right() + 0.5, room.y_range(), (1.0, theme.line));
    [
        clipped_child(ui, "left", left),
        clipped_child(ui, "right", right),
    ]
}

/// A part of `ui` that draws nothing outside `rect`.
pub fn clipped_child(ui: &mut Ui, name: &str, rect: egui::Rect) -> Ui {
    let mut child = ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect));
    child.shrink_clip_rect(rect);
    child
}
