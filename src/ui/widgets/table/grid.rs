//! The titles and rows of a table. Only the rows in view are read and laid out.

use std::collections::BTreeSet;

use egui::{Align, Id, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo};
use serde_json::Value;

use super::rows::GridRows;
use super::widths::{self, GAP, PlacedColumn};
use crate::draw::{Color, Theme};
use crate::state::Scroll;
use crate::table::{Column, Projection, Unit};
use crate::text::names::{self, clipped};
use crate::ui::style::{BODY, CAPTION, CODE, MEDIUM, ROW};
use crate::ui::widgets::controls::toggle;
use crate::ui::widgets::keyboard;
use crate::ui::widgets::layout::band;
use crate::ui::widgets::scrollbar::{SCROLLBAR_WIDTH, scrollbar};
use crate::ui::widgets::text::text_in;
use crate::write::table::for_clipboard;

const LONGEST_CELL: usize = 300;
/// A text of more bytes than this may be cut, and so is repeated in a tooltip.
const LONGEST_WITHOUT_TOOLTIP: usize = 30;

/// Columns and rows are positions in the [`GridRows`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GridEvent {
    SortBy(usize),
    GroupBy(usize),
    Click(usize),
    /// By a double click, or from the menu.
    GoTo(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SortMark {
    pub column: usize,
    pub is_descending: bool,
}

/// What is kept of a table from frame to frame.
#[derive(Default)]
pub struct GridState {
    /// The row at the top, which may be fractional.
    pub top: f64,
    /// The keys of the columns that the user took away.
    pub hidden: BTreeSet<String>,
    /// That of the table which was measured.
    edition: Option<Id>,
    widths: Vec<f32>,
}

pub struct Grid<'a> {
    pub theme: &'a Theme,
    pub rows: &'a dyn GridRows,
    /// Changes whenever the table does.
    pub edition: Id,
    pub sort: Option<SortMark>,
    /// Stands in for the rows where there are none.
    pub empty_text: &'a str,
}

fn align_of(unit: Unit) -> Align {
    if unit.is_text() {
        Align::Min
    } else {
        Align::Max
    }
}

fn cell_in(row: Rect, column: &PlacedColumn) -> Rect {
    row.with_min_x(row.left() + column.span.min)
        .with_max_x(row.left() + column.span.max)
}

impl Grid<'_> {
    /// Fills the rest of `ui`.
    pub fn show(&self, ui: &mut Ui, state: &mut GridState) -> Option<GridEvent> {
        if state.edition != Some(self.edition) {
            state.edition = Some(self.edition);
            state.widths = widths::measure(self.rows);
        }
        let room = ui.available_rect_before_wrap();
        let width = room.width() - SCROLLBAR_WIDTH;
        let columns = widths::place(
            self.rows.columns(),
            &self.shown_columns(state),
            &state.widths,
            width,
        );
        let in_view = self.scroll(ui, room, state);
        let mut event = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::horizontal()
            .max_width(width)
            .auto_shrink(false)
            .show(ui, |ui| {
                ui.set_width(
                    columns
                        .last()
                        .map_or(0.0, |last| last.span.max + GAP)
                        .max(width.max(0.0)),
                );
                let titles = band(ui, ROW);
                let body = band(ui, (room.height() - ROW).max(0.0));
                for column in &columns {
                    event = self
                        .show_title(ui, column.position, cell_in(titles, column), state)
                        .or(event);
                }
                ui.painter().hline(
                    titles.x_range(),
                    titles.bottom() - 0.5,
                    (1.0, self.theme.grid),
                );
                ui.shrink_clip_rect(body);
                if self.rows.row_count() == 0 {
                    let line = body.intersect(room).with_max_y(body.top() + 2.0 * ROW);
                    text_in(
                        ui,
                        line,
                        Align::Center,
                        self.empty_text,
                        BODY,
                        self.theme.weak_text,
                    );
                }
                let end = ((state.top + in_view).ceil() as usize).min(self.rows.row_count());
                for row in state.top as usize..end {
                    let top = body.top() + ((row as f64 - state.top) as f32 * ROW).round();
                    event = self
                        .show_row(
                            ui,
                            row,
                            &columns,
                            body.with_min_y(top).with_max_y(top + ROW),
                            state,
                        )
                        .or(event);
                }
            });
        event
    }

    /// A column without a title is for programs alone.
    fn titled_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.rows
            .columns()
            .iter()
            .enumerate()
            .filter(|(_, column)| !column.title.is_empty())
    }

    /// Were all of them hidden, no title would be left to bring one back by.
    fn shown_columns(&self, state: &mut GridState) -> Vec<usize> {
        if self
            .titled_columns()
            .all(|(_, column)| state.hidden.contains(&column.key))
        {
            state.hidden.clear();
        }
        let shown = self
            .titled_columns()
            .filter(|(_, column)| !state.hidden.contains(&column.key));
        shown.map(|(position, _)| position).collect()
    }

    /// Returns how many rows are in view.
    fn scroll(&self, ui: &Ui, room: Rect, state: &mut GridState) -> f64 {
        let (body, track) = room
            .with_min_y(room.top() + ROW)
            .split_left_right_at_x(room.right() - SCROLLBAR_WIDTH);
        let scroll = Scroll {
            top: state.top,
            in_view: f64::from(body.height().max(0.0) / ROW),
            total: self.rows.scrolled_count() as f64,
        };
        let wheel = if ui.rect_contains_pointer(room) {
            ui.input(|input| input.smooth_scroll_delta.y)
        } else {
            0.0
        };
        let moved = scroll.top - f64::from(wheel / ROW) + keyboard::rows_to_follow(ui, body);
        let dragged = scrollbar(ui, self.theme, "Scroll the table", track, scroll);
        state.top = dragged
            .unwrap_or(moved)
            .min(scroll.total - scroll.in_view)
            .max(0.0);
        scroll.in_view
    }

    fn show_title(
        &self,
        ui: &Ui,
        position: usize,
        rect: Rect,
        state: &mut GridState,
    ) -> Option<GridEvent> {
        let column = &self.rows.columns()[position];
        let response = ui.interact(
            rect.expand2(egui::vec2(GAP / 2.0, 0.0)),
            ui.scope_id().with(&column.key),
            Sense::click(),
        );
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::ColumnHeader,
                true,
                format!("Sort by {}", column.title),
            )
        });
        let sort = self.sort.filter(|sort| sort.column == position);
        let arrow = sort.map_or("", |sort| if sort.is_descending { "↓ " } else { "↑ " });
        let is_lit = sort.is_some() || response.hovered() || response.has_focus();
        let color = if is_lit {
            self.theme.strong_text
        } else {
            self.theme.weak_text
        };
        text_in(
            ui,
            rect,
            align_of(column.unit),
            format!("{arrow}{}", self.rows.title(column)),
            CAPTION,
            color,
        );

        let mut event = response.clicked().then_some(GridEvent::SortBy(position));
        keyboard::context_menu(&response, |ui| {
            for (_, other) in self.titled_columns() {
                let mut is_shown = !state.hidden.contains(&other.key);
                if ui.checkbox(&mut is_shown, &other.title).changed() {
                    toggle(&mut state.hidden, other.key.clone());
                }
            }
            if self.rows.can_group_by(position) && ui.button("Group by this column").clicked() {
                event = Some(GridEvent::GroupBy(position));
            }
        });
        response.on_hover_text(format!(
            "{}. Click to sort, and right-click to choose columns.",
            column.key
        ));
        event
    }

    fn show_row(
        &self,
        ui: &Ui,
        row: usize,
        columns: &[PlacedColumn],
        rect: Rect,
        state: &mut GridState,
    ) -> Option<GridEvent> {
        let cells = self.rows.cells(row);
        let texts = self.rows.texts(row);
        let is_selected = self.rows.is_selected(row);
        let response = keyboard::row(ui, rect, ui.scope_id().with(("row", row)));
        response.widget_info(|| {
            let shown = Vec::from_iter(
                columns
                    .iter()
                    .map(|column| clipped(&texts[column.position], LONGEST_CELL)),
            );
            WidgetInfo::selected(Role::Row, true, is_selected, shown.join(" | "))
        });
        if is_selected || response.hovered() || response.has_focus() {
            let fill = if is_selected {
                self.theme.selected(self.theme.accent)
            } else {
                self.theme.raised
            };
            ui.painter()
                .rect_filled(rect.shrink2(egui::vec2(MEDIUM / 2.0, 0.0)), 3, fill);
        }
        for column in columns {
            let position = column.position;
            let unit = self.rows.columns()[position].unit;
            // A figure that is cut would read as another.
            let needed = widths::width_of(&texts[position], unit);
            if !unit.is_text() && needed > state.widths[position] {
                state.widths[position] = needed;
                ui.ctx().request_repaint();
            }
            let font = if widths::is_prose(unit) { BODY } else { CODE };
            let text = clipped(&texts[position], LONGEST_CELL);
            text_in(
                ui,
                cell_in(rect, column),
                align_of(unit),
                text,
                font,
                self.color_of(&cells[position], unit),
            );
        }
        let event = self.read_row(row, &response, state);
        show_whole_texts(response, &cells, &texts);
        event
    }

    fn color_of(&self, cell: &Value, unit: Unit) -> Color {
        match cell.as_f64() {
            Some(1.0..) if unit == Unit::Change => self.theme.error,
            Some(..=-1.0) if unit == Unit::Change => self.theme.accent,
            _ if cell.is_null() || *cell == false => self.theme.weak_text,
            _ => self.theme.text,
        }
    }

    fn read_row(&self, row: usize, response: &Response, state: &GridState) -> Option<GridEvent> {
        let mut goes_there = response.double_clicked();
        keyboard::context_menu(response, |ui| {
            if let Some(label) = self.rows.go_to_label(row) {
                goes_there |= ui.button(label).clicked();
            }
            if ui.button("Copy this row").clicked() {
                let shown = Projection::new(self.rows, &state.hidden, None);
                ui.ctx().copy_text(for_clipboard(&shown, row..row + 1));
            }
        });
        if goes_there {
            Some(GridEvent::GoTo(row))
        } else {
            response.clicked().then_some(GridEvent::Click(row))
        }
    }
}

/// A tooltip with the texts that are shortened, or may be cut.
fn show_whole_texts(response: Response, cells: &[Value], shown: &[String]) {
    let mut long = Vec::new();
    for (cell, shown) in cells.iter().zip(shown) {
        long.extend(
            cell.as_str()
                .filter(|text| text.len() > LONGEST_WITHOUT_TOOLTIP || text != shown),
        );
    }
    long.dedup();
    if !long.is_empty() {
        response.on_hover_ui_at_pointer(|ui| {
            for text in long {
                ui.label(clipped(&names::demangled(text), 800));
            }
        });
    }
}
