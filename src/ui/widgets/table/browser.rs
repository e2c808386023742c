//! Sorting, filtering and showing a table whose rows are all in memory.

use egui::{Align, Id, Layout, Ui};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::export::{csv_file, csv_text, export_buttons};
use super::grid::{Grid, GridEvent, GridState, SortMark};
use super::rows::GridRows;
use crate::state::Command;
use crate::table::{Column, Projection, Table, TableSource};
use crate::ui::intents::Intents;
use crate::ui::panel::PanelContext;
use crate::ui::style::SMALL;
use crate::ui::widgets::controls::text_field;
use crate::ui::widgets::layout::header;

const FILTER_WIDTH: f32 = 120.0;

#[derive(Default)]
pub struct TableBrowser {
    grid: GridState,
    filter: String,
    sort: Option<Sort>,
    /// The row that was clicked last, as are those of `order` by its position in the table.
    chosen: Option<usize>,
    /// The rows that pass the filter, as they are shown.
    order: Vec<usize>,
    /// By the name in the table.
    kernel_names: FxHashMap<String, String>,
    /// That of the table which all this is of.
    edition: Option<Id>,
}

#[derive(Clone, Copy)]
struct Sort {
    column: usize,
    is_reversed: bool,
}

impl TableBrowser {
    /// The position in the table of the row that was clicked last.
    pub fn chosen(&self) -> Option<usize> {
        self.chosen
    }

    pub fn choose(&mut self, row: usize) {
        self.chosen = Some(row);
    }

    /// Fills the rest of `ui`: a header, of which `left` gets the rest, and the rows. `generation`
    /// changes whenever the table does.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        table: &Table,
        generation: u64,
        context: &mut PanelContext<'_>,
        left: impl FnOnce(&mut Ui),
    ) {
        let edition = Id::unique((table.key, generation));
        if self.edition != Some(edition) {
            self.edition = Some(edition);
            self.sort = None;
            self.chosen = None;
            self.kernel_names = table.short_kernel_names();
            self.arrange(table);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        header(ui, context.theme, |ui| {
            ui.spacing_mut().item_spacing.x = SMALL;
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.show_controls(ui, table, context.intents);
                let rest = ui.available_rect_before_wrap();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.shrink_clip_rect(rest);
                    left(ui);
                });
            });
        });

        let rows = OrderedRows {
            table,
            order: &self.order,
            chosen: self.chosen,
            kernel_names: &self.kernel_names,
        };
        let mark = |sort: Sort| SortMark {
            column: sort.column,
            is_descending: sort.is_reversed == table.columns[sort.column].unit.is_text(),
        };
        let empty_text = if table.rows.is_empty() {
            "No rows."
        } else {
            "No row holds all words of the filter."
        };
        let grid = Grid {
            theme: context.theme,
            rows: &rows,
            edition,
            sort: self.sort.map(mark),
            empty_text,
        };
        match grid.show(ui, &mut self.grid) {
            Some(GridEvent::SortBy(column)) => self.sort_by(column, table),
            Some(GridEvent::Click(row) | GridEvent::GoTo(row)) => {
                self.chosen = Some(self.order[row]);
                if let Some(spot) = table.rows[self.order[row]].spot {
                    context.send(Command::GoTo(spot));
                }
            }
            Some(GridEvent::GroupBy(_)) | None => {}
        }
    }

    fn show_controls(&mut self, ui: &mut Ui, table: &Table, intents: &mut Intents) {
        let shown = Projection::new(table, &self.grid.hidden, Some(&self.order));
        export_buttons(ui, &shown, self.order.len() as u64, intents, || {
            let text = csv_text(&shown);
            csv_file(table.key, move |_| text.clone())
        });
        if text_field(
            ui,
            "Filter the rows",
            "Filter",
            FILTER_WIDTH,
            &mut self.filter,
        )
        .changed()
        {
            self.arrange(table);
        }
    }

    /// The third click brings the table's own order back.
    fn sort_by(&mut self, column: usize, table: &Table) {
        self.sort = match self.sort.filter(|sort| sort.column == column) {
            None => Some(Sort {
                column,
                is_reversed: false,
            }),
            Some(Sort {
                is_reversed: false, ..
            }) => Some(Sort {
                column,
                is_reversed: true,
            }),
            Some(_) => None,
        };
        self.arrange(table);
    }

    fn arrange(&mut self, table: &Table) {
        self.grid.top = 0.0;
        self.order = match self.sort {
            Some(sort) => table.order_by(sort.column),
            None => Vec::from_iter(0..table.rows.len()),
        };
        if self.sort.is_some_and(|sort| sort.is_reversed) {
            self.order.reverse();
        }
        let filter = self.filter.to_lowercase();
        if !filter.trim().is_empty() {
            let passes: Vec<bool> = table
                .rows
                .par_iter()
                .map(|row| holds_words(&row.cells, &filter))
                .collect();
            self.order.retain(|&row| passes[row]);
        }
    }
}

/// `words` are in lower case.
fn holds_words(cells: &[Value], words: &str) -> bool {
    let text_of = |cell: &Value| {
        cell.as_str()
            .map_or_else(|| cell.to_string(), str::to_lowercase)
    };
    let texts = Vec::from_iter(cells.iter().filter(|cell| !cell.is_null()).map(text_of));
    words
        .split_whitespace()
        .all(|word| texts.iter().any(|text| text.contains(word)))
}

struct OrderedRows<'a> {
    table: &'a Table,
    order: &'a [usize],
    chosen: Option<usize>,
    kernel_names: &'a FxHashMap<String, String>,
}

impl TableSource for OrderedRows<'_> {
    fn columns(&self) -> &[Column] {
        &self.table.columns
    }

    fn row_count(&self) -> usize {
        self.order.len()
    }

    fn cells(&self, row: usize) -> Vec<Value> {
        self.table.cells(self.order[row])
    }
}

impl GridRows for OrderedRows<'_> {
    fn texts(&self, row: usize) -> Vec<String> {
        self.table.readable_row(self.order[row], self.kernel_names)
    }

    fn is_selected(&self, row: usize) -> bool {
        self.chosen == Some(self.order[row])
    }

    fn go_to_label(&self, row: usize) -> Option<&'static str> {
        self.table.rows[self.order[row]].spot.map(|_| "Go there")
    }
}
