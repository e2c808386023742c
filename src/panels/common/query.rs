//! Query: a line of SQL, and its rows.

use egui::{Align, Key, Ui};

use crate::analysis::sql::{self, SqlTables, TABLES};
use crate::draw::Theme;
use crate::state::{Asking, Availability, Document, Emptiness, Memo, PanelId, PanelInfo, TabGroup};
use crate::table::Table;
use crate::text::format::counted;
use crate::ui::widgets::{
    ListRow, TableBrowser, header, hint, notice, padded, section_title, text_field,
};
use crate::ui::{CODE, MEDIUM, Panel, PanelContext, SMALL};

const MOST_ROWS: usize = 100_000;

#[derive(Default)]
pub struct QueryPanel {
    typed: String,
    /// The query that was run last, unless it was cancelled.
    run: Option<String>,
    rows: Memo<String, Result<Table, String>>,
    browser: TableBrowser,
}

impl Panel for QueryPanel {
    type Document = dyn Document;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("query"),
        title: "Query",
        meaning: "SQL over the tables of the trace",
        group: Some(TabGroup::Data),
        time: None,
    };

    fn availability(document: &dyn Document) -> Availability {
        match document.sql_tables() {
            Some(_) => Availability::OnRequest,
            None => Availability::Unlisted(Emptiness {
                title: "No tables",
                advice: "This document has no tables to query.",
            }),
        }
    }

    const IS_OF_ONE_RUN: bool = true;

    fn ask(&mut self, document: &dyn Document, asking: &mut Asking<'_>) {
        if let (Some(text), Some(tables)) = (self.run.clone(), document.sql_tables()) {
            asking.ask(&mut self.rows, text, move |text, progress| {
                sql::query(&tables, text, Some(MOST_ROWS), progress)
            });
        }
    }

    fn show(&mut self, ui: &mut Ui, document: &dyn Document, context: &mut PanelContext<'_>) {
        header(ui, context.theme, |ui| {
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                self.show_field(ui)
            })
        });
        match self.rows.latest() {
            _ if self.rows.is_running() => padded(ui, |ui| hint(ui, "Running…")),
            Some(Ok(table)) => {
                let first = if table.rows.len() == MOST_ROWS {
                    "The first "
                } else {
                    ""
                };
                let count = format!("{first}{}", counted(table.rows.len() as u64, "row"));
                self.browser
                    .show(ui, table, self.rows.generation, context, |ui| {
                        ui.add_space(MEDIUM);
                        ui.weak(count);
                    });
            }
            answer => {
                if let Some(Err(fault)) = answer {
                    notice(ui, context.theme, fault, egui::Sense::hover());
                }
                if let Some(tables) = document.sql_tables() {
                    padded(ui, |ui| self.show_help(ui, context.theme, &*tables));
                }
            }
        }
    }
}

impl QueryPanel {
    /// From right to left.
    fn show_field(&mut self, ui: &mut Ui) {
        let is_running = self.rows.is_running();
        ui.add_space(SMALL);
        let is_clicked = ui
            .button(if is_running { "Cancel" } else { "Run" })
            .clicked();
        ui.style_mut().override_font_id = Some(CODE);
        let field = text_field(
            ui,
            "SQL",
            "SELECT …",
            (ui.available_width() - SMALL).max(0.0),
            &mut self.typed,
        );
        if is_clicked && is_running {
            self.run = None;
            self.rows.forget();
        } else if is_clicked
            || (field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)))
        {
            self.run = Some(self.typed.clone());
        }
    }

    fn show_help(&mut self, ui: &mut Ui, theme: &Theme, tables: &dyn SqlTables) {
        section_title(ui, "Try");
        for &example in tables.examples() {
            let row = ListRow {
                is_clickable: true,
                name_font: CODE,
                ..ListRow::new(theme, example, "")
            };
            if row.show(ui, theme).clicked() {
                example.clone_into(&mut self.typed);
                self.run = Some(example.to_owned());
            }
        }
        section_title(ui, "Tables");
        let stored = TABLES
            .iter()
            .filter(|(name, _)| tables.table_names().contains(name));
        let stored = stored.map(|(name, columns)| format!("{name} ({columns})"));
        let computed = tables
            .computed_names()
            .chunks(4)
            .map(|names| names.join(", "));
        for text in stored.chain(computed) {
            ListRow {
                name_font: CODE,
                ..ListRow::fact(theme, &text, "")
            }
            .show(ui, theme);
        }
        hint(
            ui,
            "A click on a row with a time goes there. Where clocks differ, select its track or se too.",
        );
    }
}
