//! Several tables, one at a time.

use egui::{RichText, Ui};
use rustc_hash::FxHashMap;

use super::browser::TableBrowser;
use crate::table::Table;
use crate::ui::panel::PanelContext;
use crate::ui::style::{MEDIUM, SMALL};
use crate::ui::widgets::header;

/// What the filter and the buttons take of the header.
const CONTROLS_WIDTH: f32 = 290.0;

#[derive(Default)]
pub struct TablePicker {
    /// The key of the table that was chosen.
    chosen: Option<&'static str>,
    browsers: FxHashMap<&'static str, TableBrowser>,
}

impl TablePicker {
    /// The key of the table that the user chose, if any.
    pub fn chosen(&self) -> Option<&'static str> {
        self.chosen
    }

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
        let mut show_titles = |ui: &mut Ui| {
            for table in &tables {
                let title = ui.selectable_label(table.key == shown.key, table.title);
                if title.on_hover_text(table.note).clicked() {
                    self.chosen = Some(table.key);
                    ui.ctx().request_repaint();
                }
            }
            ui.add_space(MEDIUM);
        };
        let titles_width: f32 = tables
            .iter()
            .map(|table| button_width(ui, table.title))
            .sum();
        let has_own_row = titles_width + CONTROLS_WIDTH > ui.available_width();
        if has_own_row {
            header(ui, context.theme, |ui| {
                ui.spacing_mut().item_spacing.x = SMALL;
                show_titles(ui);
            });
        }
        let browser = self.browsers.entry(shown.key).or_default();
        browser.show(ui, shown, generation, context, |ui| {
            if !has_own_row {
                show_titles(ui);
            }
            ui.add(egui::Label::new(RichText::new(shown.note).small().weak()).truncate());
        });
    }
}

fn button_width(ui: &Ui, text: &str) -> f32 {
    let font = egui::TextStyle::Button.resolve(ui.style());
    let galley = ui
        .painter()
        .layout_no_wrap(text.to_owned(), font, egui::Color32::PLACEHOLDER);
    galley.size().x + 2.0 * ui.spacing().button_padding.x + SMALL
}
