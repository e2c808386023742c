//! The Query tab: a line of SQL, and its rows.

use egui::{Align, Key, Layout, RichText, Sense, Ui};

use super::{Pane, padded};
use crate::analysis::sql::TABLES;
use crate::state::{InquiryCommand, MOST_QUERY_ROWS};
use crate::text::format::counted;
use crate::ui::controls::text_field;
use crate::ui::grid;
use crate::ui::intents::Intents;
use crate::ui::style::{CODE, SMALL};
use crate::ui::widgets::{ListRow, header, hint, notice, section_title};

const OF_SYSTEMS: [&str; 2] = [
    "SELECT * FROM events WHERE domain = 'kernel' ORDER BY duration_ns DESC LIMIT 20",
    "SELECT name, count(*), sum(duration_ns) FROM events WHERE domain = 'hip' GROUP BY 1 ORDER BY 3 DESC",
];
const OF_THREADS: [&str; 2] = [
    "SELECT * FROM tokens ORDER BY stall DESC LIMIT 20",
    "SELECT type, count(*), sum(duration), sum(stall) FROM tokens GROUP BY 1 ORDER BY 3 DESC",
];

impl Pane<'_> {
    pub(super) fn show_query(self, ui: &mut Ui, intents: &mut Intents) {
        let rows = &self.inquiry.rows;
        let mut sql = ui
            .data_mut(|data| data.remove_temp::<String>(self.id))
            .unwrap_or_default();
        let answer = rows.latest().filter(|_| !rows.is_running());
        header(ui, self.theme, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add_space(SMALL);
                let is_clicked = ui
                    .button(if rows.is_running() { "Cancel" } else { "Run" })
                    .clicked();
                if let Some(Ok(table)) = answer {
                    let first = if table.rows.len() == MOST_QUERY_ROWS {
                        "The first "
                    } else {
                        ""
                    };
                    ui.label(
                        RichText::new(format!(
                            "{first}{}",
                            counted(table.rows.len() as u64, "row")
                        ))
                        .small()
                        .weak(),
                    );
                }
                ui.style_mut().override_font_id = Some(CODE);
                let field = text_field(
                    ui,
                    "SQL",
                    "SELECT …",
                    (ui.available_width() - SMALL).max(0.0),
                    &mut sql,
                );
                if is_clicked && rows.is_running() {
                    intents.send(InquiryCommand::CancelQuery);
                } else if is_clicked
                    || (field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)))
                {
                    intents.send(InquiryCommand::Run(sql.clone()));
                }
            })
        });
        match answer {
            _ if rows.is_running() => padded(ui, |ui| hint(ui, "Running…")),
            Some(Ok(table)) => grid::show(
                ui,
                self.theme,
                table,
                self.id.with(rows.generation),
                intents,
            ),
            _ => {
                answer
                    .iter()
                    .filter_map(|it| it.as_ref().err())
                    .for_each(|fault| drop(notice(ui, self.theme, fault, Sense::hover())));
                padded(ui, |ui| self.show_help(ui, &mut sql, intents));
            }
        }
        ui.data_mut(|data| data.insert_temp(self.id, sql));
    }

    fn show_help(self, ui: &mut Ui, sql: &mut String, intents: &mut Intents) {
        let (examples, tables) = if self.content.system().is_some() {
            (OF_SYSTEMS, &TABLES[..3])
        } else {
            (OF_THREADS, &TABLES[1..])
        };
        section_title(ui, "Try");
        for example in examples {
            if (ListRow {
                is_clickable: true,
                name_font: CODE,
                ..ListRow::new(self.theme, example, "")
            })
            .show(ui, self.theme)
            .clicked()
            {
                example.clone_into(sql);
                intents.send(InquiryCommand::Run(sql.clone()));
            }
        }
        section_title(ui, "Tables");
        for (name, columns) in tables {
            ListRow {
                name_font: CODE,
                ..ListRow::fact(self.theme, &format!("{name} ({columns})"), "")
            }
            .show(ui, self.theme);
        }
        hint(
            ui,
            "A click on a row with a time goes there. Where clocks differ, select its track or se too.",
        );
    }
}
