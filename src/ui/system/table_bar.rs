//! The controls above a table: what it covers, its filter and grouping, and taking its rows away.

use egui::{Align, Layout, RichText, Ui};

use super::SystemWindow;
use crate::analysis::system::{Column, QueryResult, Subject};
use crate::state::system::{ROW_LIMITS, SystemTab, TableOptions};
use crate::state::{FileCommand, Purpose};
use crate::text::format::{counted, grouped};
use crate::ui::controls::{choice, text_field};
use crate::ui::intents::Intents;
use crate::ui::style::MEDIUM;
use crate::ui::widgets::quiet_button;
use crate::write::table::for_clipboard;

/// More would take longer than a frame to copy, and belong in a file.
const MOST_COPIED: usize = ROW_LIMITS[0];

impl SystemWindow<'_> {
    /// Says which tracks and times the tab's figures are of.
    pub(super) fn show_scope(self, ui: &mut Ui, intents: &mut Intents) {
        let document = self.document;
        let options = &self.document.options;
        let (tracks, is_running) = match options.tab {
            SystemTab::Table(subject) => (
                document.selected_tracks.len(),
                document.answers.tables[subject as usize].is_running(),
            ),
            _ => (0, document.answers.ranking.is_running()),
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = MEDIUM;
            ui.add_space(MEDIUM);
            let has_range = document.range.span().is_some();
            let mut includes = options.includes_overlap;
            let hint =
                "Also count the events that lie partly outside the range, at their whole length";
            if has_range
                && ui
                    .checkbox(&mut includes, "Include overlapping")
                    .on_hover_text(hint)
                    .changed()
            {
                intents.change_system(document, |options| options.includes_overlap = includes);
            }
            let tracks = if tracks == 0 {
                "All tracks".to_owned()
            } else {
                counted(tracks as u64, "selected track")
            };
            let text = match is_running {
                true => RichText::new("Updating…").color(self.theme.warning),
                false => RichText::new(format!(
                    "{tracks}, {}",
                    if has_range {
                        "in the range"
                    } else if document.choices.is_empty() {
                        "whole trace"
                    } else {
                        "start to end"
                    }
                ))
                .weak(),
            };
            ui.add(egui::Label::new(text.small()).truncate());
            self.show_counted_run(ui);
        });
    }

    /// Says which of several runs the tab adds up.
    pub(super) fn show_counted_run(self, ui: &mut Ui) {
        let document = self.document;
        if !document.choices.is_empty() {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let text = RichText::new(format!(
                    "Shows {}",
                    document.system.name_of_choice(document.choice)
                ));
                ui.add_space(MEDIUM);
                ui.add(egui::Label::new(text.small().color(self.theme.accent)).truncate());
            });
        }
    }

    /// `table` is `None` while there is none that answers the filter.
    pub(super) fn show_table_bar(
        self,
        ui: &mut Ui,
        subject: Subject,
        table: Option<&QueryResult>,
        options: &mut TableOptions,
        intents: &mut Intents,
    ) {
        let example = if subject == Subject::Events {
            "duration > 2ms and name like '%gemm%'"
        } else {
            "value > 100 and name like '%power%'"
        };
        let width = (ui.available_width() - 450.0).clamp(120.0, 480.0);
        text_field(
            ui,
            "Filter the rows",
            &format!("Filter, as in {example}"),
            width,
            &mut options.filter,
        );
        let groupings = || {
            [None]
                .into_iter()
                .chain(subject.columns().iter().copied().map(Some))
        };
        let title = |it: Option<Column>| {
            it.map_or("No grouping".to_owned(), |it| {
                format!("By {}", it.title(subject).to_lowercase())
            })
        };
        if let Some(grouping) = choice(
            ui,
            "Group the rows",
            110.0,
            options.grouping,
            groupings,
            title,
        ) {
            options.grouping = grouping;
            options.sort = None;
        }
        let Some(table) = table else { return };
        ui.weak(counted(
            table.count,
            if table.query.grouping.is_some() {
                "group"
            } else {
                subject.noun()
            },
        ));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if quiet_button(ui, "Save CSV…")
                .on_hover_text("All rows, with the columns that are shown")
                .clicked()
            {
                intents.send(FileCommand::AskForPath(Purpose::Table(subject)));
            }
            let copy = if table.count > MOST_COPIED as u64 {
                format!("Copy the first {}", grouped(MOST_COPIED as u64))
            } else {
                "Copy".to_owned()
            };
            if quiet_button(ui, copy).clicked() {
                self.copy_rows(
                    ui,
                    table,
                    &options.shown_columns(&table.query),
                    0..MOST_COPIED,
                );
            }
        });
    }

    pub(super) fn copy_rows(
        self,
        ui: &Ui,
        table: &QueryResult,
        columns: &[Column],
        rows: std::ops::Range<usize>,
    ) {
        let table = table.table(&self.document.system, columns);
        ui.ctx().copy_text(for_clipboard(&table, rows));
    }
}
