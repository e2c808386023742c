//! The frame of a dialog.

use egui::{Align2, Color32, Frame, Id, Modal, Ui, vec2};

use crate::ui::style::LARGE;

pub const DIALOG_WIDTH: f32 = 560.0;
pub const WIDE_DIALOG_WIDTH: f32 = 680.0;

/// Says whether the dialog is done, by its own account or by Escape or a click outside it.
pub fn modal(ui: &Ui, name: &str, width: f32, content: impl FnOnce(&mut Ui) -> bool) -> bool {
    let id = Id::unique(("dialog", name));
    let screen = ui.ctx().content_rect();
    // Anchored at its top, a dialog stays put while its list changes length.
    let area = Modal::default_area(id).anchor(
        Align2::CENTER_TOP,
        vec2(0.0, (screen.height() * 0.1).round()),
    );
    let frame = Frame::popup(ui.style())
        .inner_margin(LARGE)
        .corner_radius(8);
    let modal = Modal::new(id)
        .area(area)
        .frame(frame)
        .backdrop_color(Color32::from_black_alpha(110));
    let shown = modal.show(ui.ctx(), |ui| {
        ui.set_width(width.min(screen.width() - 4.0 * LARGE));
        ui.set_max_height(screen.height() * 0.8);
        content(ui)
    });
    shown.should_close() || shown.inner
}
