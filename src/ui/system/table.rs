//! The Event Table and the Sample Table. Only the rows in view are laid out.

use egui::{Align, Rangef, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::SystemWindow;
use crate::analysis::system::{Cell, Column, QueryResult, Sort, Subject};
use crate::state::system::{ROW_LIMITS, SystemCommand, TableOptions};
use crate::text::format::{decimal, grouped};
use crate::text::names::clipped;
use crate::ui::intents::Intents;
use crate::ui::keyboard;
use crate::ui::style::{BODY, CAPTION, CODE, MEDIUM, ROW};
use crate::ui::widgets::{SCROLLBAR_WIDTH, Scrolled, band, header, notice, scrollbar, text_in};

const GAP: f32 = 12.0;

/// The first column gets whatever is left over.
fn least_width(column: Column) -> f32 {
    match column {
        Column::Name => 180.0,
        Column::Track => 190.0,
        Column::Domain | Column::Count | Column::Percent | Column::Unit => 68.0,
        Column::Start | Column::End | Column::Total => 112.0,
        _ => 98.0,
    }
}

fn align_of(column: Column) -> Align {
    if column.is_text() {
        Align::Min
    } else {
        Align::Max
    }
}

fn text_of(cell: Cell<'_>, column: Column, subject: Subject) -> String {
    match cell {
        Cell::Text(text) => clipped(text, 300),
        Cell::Whole(number) => grouped(number),
        Cell::Real(percent) if column == Column::Percent => format!("{percent:.2}%"),
        Cell::Real(time) if column.is_time(subject) => grouped(time.round() as i128),
        Cell::Real(value) => decimal(value),
        Cell::Unknown => "-".to_owned(),
    }
}

impl SystemWindow<'_> {
    pub(super) fn show_table(self, ui: &mut Ui, subject: Subject, intents: &mut Intents) {
        let before = &self.document.options.tables[subject as usize];
        let answer = self.document.answers.tables[subject as usize].latest();
        let table = answer.and_then(|answer| answer.as_ref().ok());
        let mut options = before.clone();
        let fault = self
            .document
            .query(subject)
            .err()
            .or(answer.and_then(|answer| answer.as_ref().err().cloned()));
        header(ui, self.theme, |ui| {
            self.show_table_bar(
                ui,
                subject,
                table.filter(|_| fault.is_none()),
                &mut options,
                intents,
            )
        });
        if let Some(fault) = &fault {
            notice(ui, self.theme, fault, Sense::hover());
            // These rows answer an earlier filter.
            ui.disable();
        } else if table.is_some_and(|table| {
            options.top + 100.0 > ROW_LIMITS[2] as f64 && table.count > table.listed() as u64
        }) {
            notice(
                ui,
                self.theme,
                "The list ends here. Sort the other way, narrow it, or save it as CSV to get every row.",
                Sense::hover(),
            );
        }
        if let Some(table) = table {
            self.show_rows(ui, table, &mut options, intents);
        }
        if options != *before {
            intents.change_system(self.document, |all| all.tables[subject as usize] = options);
        }
    }

    fn show_rows(
        self,
        ui: &mut Ui,
        table: &QueryResult,
        options: &mut TableOptions,
        intents: &mut Intents,
    ) {
        let room = ui.available_rect_before_wrap();
        let columns = options.shown_columns(&table.query);
        let in_view = f64::from((room.height() - ROW).max(0.0) / ROW);
        let total = table.count.min(ROW_LIMITS[2] as u64) as f64;
        let wheel = if ui.rect_contains_pointer(room) {
            ui.input(|input| input.smooth_scroll_delta.y)
        } else {
            0.0
        };
        let track = room
            .with_min_x(room.right() - SCROLLBAR_WIDTH)
            .with_min_y(room.top() + ROW);
        let followed =
            keyboard::rows_to_follow(ui, room.with_min_y(track.top()).with_max_x(track.left()));
        let dragged = scrollbar(
            ui,
            self.theme,
            "Scroll the table",
            track,
            Scrolled {
                offset: options.top,
                in_view,
                total,
            },
        );
        options.top = dragged
            .unwrap_or(options.top - f64::from(wheel / ROW) + followed)
            .min(total - in_view)
            .max(0.0);

        let needed: f32 = columns
            .iter()
            .map(|&column| least_width(column) + GAP)
            .sum();
        let width = (needed + GAP).max(room.width() - SCROLLBAR_WIDTH);
        ScrollArea::horizontal()
            .max_width(room.width() - SCROLLBAR_WIDTH)
            .auto_shrink(false)
            .show(ui, |ui| {
                ui.set_width(width);
                let titles = band(ui, ROW);
                let body = band(ui, (room.height() - ROW).max(0.0));
                let mut right = titles.left() + width - needed - GAP;
                let span_of = |(index, &column): (usize, &Column)| {
                    let left = if index == 0 { titles.left() } else { right } + GAP;
                    right += GAP + least_width(column);
                    (column, Rangef::new(left, right))
                };
                let spans: Vec<(Column, Rangef)> =
                    columns.iter().enumerate().map(span_of).collect();
                spans.iter().for_each(|&(column, span)| {
                    self.show_title(
                        ui,
                        table,
                        column,
                        Rect::from_x_y_ranges(span, titles.y_range()),
                        options,
                    )
                });
                ui.painter().hline(
                    titles.x_range(),
                    titles.bottom() - 0.5,
                    (1.0, self.theme.grid),
                );
                ui.shrink_clip_rect(body);
                if table.count == 0 {
                    let text = format!(
                        "No {} of these tracks lies in this range and passes the filter.",
                        table.subject().noun()
                    );
                    text_in(
                        ui,
                        body.intersect(room),
                        Align::Center,
                        text,
                        BODY,
                        self.theme.weak_text,
                    );
                }
                for index in options.top as usize
                    ..((options.top + in_view).ceil() as usize).min(table.listed())
                {
                    let top = body.top() + ((index as f64 - options.top) as f32 * ROW).round();
                    self.show_row(
                        ui,
                        table,
                        index,
                        &spans,
                        body.with_min_y(top).with_max_y(top + ROW),
                        intents,
                    );
                }
            });
    }

    fn show_title(
        self,
        ui: &Ui,
        table: &QueryResult,
        column: Column,
        rect: Rect,
        options: &mut TableOptions,
    ) {
        let subject = table.subject();
        let order = table.query.order();
        let response = ui.interact(
            rect.expand2(vec2(GAP / 2.0, 0.0)),
            ui.scope_id().with(column),
            Sense::click(),
        );
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::ColumnHeader,
                true,
                format!("Sort by {}", column.title(subject)),
            )
        });
        let arrow = if order.column != column {
            ""
        } else if order.is_descending() {
            "↓ "
        } else {
            "↑ "
        };
        let title = format!(
            "{arrow}{}{}",
            column.title(subject),
            if column.is_time(subject) { ", ns" } else { "" }
        );
        let color = if order.column == column || response.hovered() {
            self.theme.strong_text
        } else {
            self.theme.weak_text
        };
        text_in(ui, rect, align_of(column), title, CAPTION, color);
        keyboard::context_menu(&response, |ui| {
            for other in table.query.columns() {
                let mut is_shown = !options.hidden_columns.contains(&other);
                if ui.checkbox(&mut is_shown, other.title(subject)).changed()
                    && !options.hidden_columns.remove(&other)
                {
                    options.hidden_columns.insert(other);
                }
            }
            if !column.is_of_group()
                && options.grouping.is_none()
                && ui.button("Group by this column").clicked()
            {
                options.grouping = Some(column);
                options.sort = None;
            }
        });
        let hint = format!(
            "{} in a filter. Click to sort, and right-click to choose columns.",
            column.key(subject)
        );
        if response.on_hover_text(hint).clicked() {
            options.sort = Some(Sort {
                column,
                is_reversed: order.column == column && !order.is_reversed,
            });
        }
    }

    fn show_row(
        self,
        ui: &Ui,
        table: &QueryResult,
        index: usize,
        spans: &[(Column, Rangef)],
        rect: Rect,
        intents: &mut Intents,
    ) {
        let theme = self.theme;
        let subject = table.subject();
        let row = table.rows.get(index);
        let cell = |column| match (
            column,
            subject,
            row.or(table.groups.get(index).map(|group| &group.first)),
        ) {
            (Column::Name, Subject::Events, Some(row)) => {
                Cell::Text(self.document.full_name(row.name))
            }
            _ => table.cell(&self.document.system, index, column),
        };
        let texts: Vec<String> = spans
            .iter()
            .map(|&(column, _)| text_of(cell(column), column, subject))
            .collect();
        let event = row.filter(|_| subject == Subject::Events).map(|row| row.id);
        let is_selected = self
            .document
            .selected
            .iter()
            .flat_map(|it| [Some(it.event), it.twin])
            .flatten()
            .any(|it| Some(it.id) == event);
        let response = keyboard::row(ui, rect, ui.scope_id().with(("row", index)));
        response
            .widget_info(|| WidgetInfo::selected(Role::Row, true, is_selected, texts.join(" | ")));
        if is_selected || response.hovered() {
            ui.painter().rect_filled(
                rect.shrink2(vec2(MEDIUM / 2.0, 0.0)),
                3,
                if is_selected {
                    theme.selected(theme.accent)
                } else {
                    theme.raised
                },
            );
        }
        for (position, (&(column, span), text)) in spans.iter().zip(&texts).enumerate() {
            let font = if column.is_text() { BODY } else { CODE };
            let is_weak = column.is_text() && position > 0;
            text_in(
                ui,
                Rect::from_x_y_ranges(span, rect.y_range()),
                align_of(column),
                text,
                font,
                if is_weak { theme.weak_text } else { theme.text },
            );
        }
        let go_to = row.map(|row| {
            event.map_or(
                SystemCommand::GoToSample(row.id.track, row.start),
                SystemCommand::GoToEvent,
            )
        });
        keyboard::context_menu(&response, |ui| {
            if let Some(command) = go_to.clone()
                && ui
                    .button(if event.is_some() {
                        "Go To Event"
                    } else {
                        "Go To Sample"
                    })
                    .clicked()
            {
                intents.send(command);
            }
            if ui.button("Copy this row").clicked() {
                self.copy_rows(
                    ui,
                    table,
                    &Vec::from_iter(spans.iter().map(|&(column, _)| column)),
                    index..index + 1,
                );
            }
        });
        let response = if texts[0].len() > 40 {
            response.on_hover_text_at_pointer(&texts[0])
        } else {
            response
        };
        match (go_to, event) {
            (Some(command), _) if response.double_clicked() => intents.send(command),
            (_, Some(event)) if response.clicked() => {
                intents.send(SystemCommand::ToggleEvent {
                    event,
                    keeps_others: ui.input(|input| input.modifiers.command),
                });
            }
            _ => {}
        }
    }
}
