//! Saying, at the right of the tabs, which of several runs a panel adds up.

use egui::{RichText, Ui};

use crate::draw::Theme;
use crate::state::Document;
use crate::ui::MEDIUM;

pub fn show_counted_run(ui: &mut Ui, theme: &Theme, document: &dyn Document) {
    if let Some(run) = document.counted_run() {
        let text = RichText::new(format!("Shows {run}"))
            .small()
            .color(theme.accent);
        ui.add_space(MEDIUM);
        ui.add(egui::Label::new(text).truncate());
    }
}
