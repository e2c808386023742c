//! Several tables, one at a time.

use egui::{RichText, Ui};
use rustc_hash::FxHashMap;

use super::browser::TableBrowser;
use crate::table::Table;
use crate::ui::panel::PanelContext;
use crate::ui::style::MEDIUM;

#[derive(Default)]
pub struct TablePicker {
    /// The key of the table that was chosen.
    chosen: Option<&'static str>,
    browsers: FxHashMap<&'static str, TableBrowser>,
}

impl TablePicker {
    /// `generation` changes whenever the tables do.
    pub fn show<'a>(
        &mut self,
        ui: &mut Ui,
        tables: impl IntoIterator<Item = &'a Table>,
        generation: u64,
        context: &mut PanelContext<'_>,
    ) {
        let tables = Vec::from_iter(tables);
        let chosen = tables.iter().find(|table| Some(table.key) == self.chosen);
        let Some(&shown) = chosen.or(tables.first()) else {
            return;
        };
        let browser = self.browsers.entry(shown.key).or_default();
        browser.show(ui, shown, generation, context, |ui| {
            for table in &tables {
                let title = ui.selectable_label(table.key == shown.key, table.title);
                if title.on_hover_text(table.note).clicked() {
                    self.chosen = Some(table.key);
                    ui.ctx().request_repaint();
                }
            }
            ui.add_space(MEDIUM);
            ui.add(egui::Label::new(RichText::new(shown.note).small().weak()).truncate());
        });
    }
}
