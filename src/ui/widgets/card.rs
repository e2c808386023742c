//! Tooltips.

use egui::{Label, RichText, Ui};

use crate::draw::Theme;
use crate::ui::style::SMALL;

pub const CARD_WIDTH: f32 = 300.0;

/// Begins a tooltip.
pub fn card(ui: &mut Ui) {
    ui.set_width(CARD_WIDTH);
    ui.spacing_mut().item_spacing.y = 0.0;
}

pub fn card_title(ui: &mut Ui, theme: &Theme, text: RichText) {
    ui.add(Label::new(text.color(theme.strong_text)).wrap());
    ui.add_space(SMALL);
}

/// Shows a tooltip at the pointer at once.
pub fn show_at_pointer(ui: &Ui, id: egui::Id, content: impl FnOnce(&mut Ui)) {
    egui::Tooltip::always_open(
        ui.ctx().clone(),
        ui.layer_id(),
        id,
        egui::PopupAnchor::Pointer,
    )
    .gap(14.0)
    .show(content);
}
