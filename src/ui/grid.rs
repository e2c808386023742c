//! A finished table: a click on a heading sorts it, and one on a row goes to its place.

use std::sync::Arc;

use egui::{Align, Id, Rangef, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::intents::Intents;
use super::keyboard;
use super::style::{BODY, CAPTION, CODE, MEDIUM, ROW};
use super::widgets::{SCROLLBAR_WIDTH, band, hint, text_in};
use crate::draw::Theme;
use crate::state::InquiryCommand;
use crate::table::{Column, Table, Unit};
use crate::text::names::clipped;
use crate::write::table::for_clipboard;

const GAP: f32 = 14.0;
const ROWS_MEASURED: usize = 40;
const LEAST_TEXT_WIDTH: f32 = 110.0;
const WIDEST_TEXT: f32 = 560.0;

#[derive(Clone, Default)]
struct Memory {
    /// Of the table that the rest was worked out for.
    edition: Option<Id>,
    widths: Vec<f32>,
    sort: Option<(usize, bool)>,
    order: Option<Arc<[usize]>>,
    chosen: Option<usize>,
}

fn widths(table: &Table) -> Vec<f32> {
    let width = |(column, heading): (usize, &Column)| {
        let step = table.rows.len().div_ceil(ROWS_MEASURED).max(1);
        let cells = table
            .rows
            .iter()
            .take(ROWS_MEASURED)
            .chain(table.rows.iter().step_by(step))
            .map(|row| heading.unit.readable(&row.cells[column]).chars().count());
        let letter = if matches!(heading.unit, Unit::Text | Unit::Kernel) {
            7.0
        } else {
            7.3
        };
        ((cells.max().unwrap_or(0) + 1) as f32 * letter)
            .max(heading.title.chars().count() as f32 * 6.2 + 12.0)
            .min(WIDEST_TEXT)
    };
    table.shown().map(width).collect()
}

/// `edition` changes whenever the table does.
pub fn show(ui: &mut Ui, theme: &Theme, table: &Table, edition: Id, intents: &mut Intents) {
    let id = ui.scope_id().with(("grid", table.key));
    let mut memory: Memory = ui
        .data(|data| data.get_temp(id))
        .filter(|it: &Memory| it.edition == Some(edition))
        .unwrap_or_else(|| Memory {
            edition: Some(edition),
            widths: widths(table),
            ..Memory::default()
        });
    // Texts give way before figures do.
    let room = ui.available_width() - SCROLLBAR_WIDTH - GAP;
    let needed = memory.widths.iter().map(|width| width + GAP).sum::<f32>();
    let spare = |unit: Unit, width: f32| {
        if unit.is_text() {
            (width - LEAST_TEXT_WIDTH).max(0.0)
        } else {
            0.0
        }
    };
    let all_spare: f32 = table
        .shown()
        .zip(&memory.widths)
        .map(|((_, it), &width)| spare(it.unit, width))
        .sum();
    let squeeze = ((needed - room) / all_spare.max(1.0)).clamp(0.0, 1.0);
    let mut right = 0.0;
    let spans = Vec::from_iter(table.shown().zip(&memory.widths).map(
        |((column, heading), &width)| {
            let left = right + GAP;
            right = (left + width - squeeze * spare(heading.unit, width)).floor();
            (column, Rangef::new(left, right))
        },
    ));
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::horizontal()
        .id_salt(id)
        .auto_shrink(false)
        .show(ui, |ui| {
            ui.set_width((right + GAP + SCROLLBAR_WIDTH).max(ui.available_width()));
            let titles = band(ui, ROW);
            spans.iter().for_each(|&(column, span)| {
                show_title(ui, theme, table, column, cell_in(titles, span), &mut memory)
            });
            ui.painter()
                .hline(titles.x_range(), titles.bottom() - 0.5, (1.0, theme.grid));
            if table.rows.is_empty() {
                return drop(ui.indent(id, |ui| hint(ui, "No rows.")));
            }
            ScrollArea::vertical()
                .id_salt(edition)
                .auto_shrink(false)
                .min_scrolled_height(ROW)
                .show_rows(ui, ROW, table.rows.len(), |ui, in_view| {
                    for at in in_view
                        .map(|nth| memory.order.as_ref().map_or(nth, |order| order[nth]))
                        .collect::<Vec<_>>()
                    {
                        if show_row(ui, theme, table, at, &spans, memory.chosen == Some(at)) {
                            memory.chosen = Some(at);
                            table.rows[at]
                                .spot
                                .into_iter()
                                .for_each(|spot| intents.send(InquiryCommand::GoTo(spot)));
                        }
                    }
                });
        });
    ui.data_mut(|data| data.insert_temp(id, memory));
}

fn cell_in(row: Rect, span: Rangef) -> Rect {
    row.with_min_x(row.left() + span.min)
        .with_max_x(row.left() + span.max)
}

fn align_of(unit: Unit) -> Align {
    if unit.is_text() {
        Align::Min
    } else {
        Align::Max
    }
}

fn show_title(
    ui: &Ui,
    theme: &Theme,
    table: &Table,
    column: usize,
    rect: Rect,
    memory: &mut Memory,
) {
    let heading = &table.columns[column];
    let is_reversed = memory
        .sort
        .filter(|&(own, _)| own == column)
        .map(|(_, is_reversed)| is_reversed);
    let response = ui.interact(
        rect,
        ui.scope_id().with((table.key, column)),
        Sense::click(),
    );
    response.widget_info(|| {
        WidgetInfo::labeled(
            Role::ColumnHeader,
            true,
            format!("Sort by {}", heading.title),
        )
    });
    let arrow = is_reversed.map_or("", |is_reversed| {
        if is_reversed == heading.unit.is_text() {
            "↓ "
        } else {
            "↑ "
        }
    });
    let color = if is_reversed.is_some() || response.hovered() || response.has_focus() {
        theme.strong_text
    } else {
        theme.weak_text
    };
    text_in(
        ui,
        rect,
        align_of(heading.unit),
        format!("{arrow}{}", heading.title),
        CAPTION,
        color,
    );
    if response.clicked() {
        // The third click brings the table's own order back.
        memory.sort = (is_reversed != Some(true)).then_some((column, is_reversed.is_some()));
        memory.order = memory.sort.map(|(_, is_reversed)| {
            let order = table.order_by(column).into_iter();
            if is_reversed {
                order.rev().collect()
            } else {
                order.collect()
            }
        });
    }
}

/// Says whether it was clicked.
fn show_row(
    ui: &mut Ui,
    theme: &Theme,
    table: &Table,
    index: usize,
    spans: &[(usize, Rangef)],
    is_chosen: bool,
) -> bool {
    let row = &table.rows[index];
    let (id, rect) = ui.allocate_space(vec2(ui.available_width() - SCROLLBAR_WIDTH, ROW));
    let response = keyboard::row(ui, rect, id);
    let texts = Vec::from_iter(spans.iter().map(|&(column, _)| {
        clipped(
            &table.columns[column].unit.readable(&row.cells[column]),
            300,
        )
    }));
    response.widget_info(|| WidgetInfo::selected(Role::Row, true, is_chosen, texts.join(" | ")));
    if is_chosen || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(
            rect.shrink2(vec2(MEDIUM / 2.0, 0.0)),
            3,
            if is_chosen {
                theme.selected(theme.accent)
            } else {
                theme.raised
            },
        );
    }
    for (&(column, span), text) in spans.iter().zip(texts) {
        let unit = table.columns[column].unit;
        let cell = &row.cells[column];
        let color = match cell.as_f64() {
            Some(1.0..) if unit == Unit::Change => theme.error,
            Some(..=-1.0) if unit == Unit::Change => theme.accent,
            _ if cell.is_null() || *cell == false => theme.weak_text,
            _ => theme.text,
        };
        text_in(
            ui,
            cell_in(rect, span),
            align_of(unit),
            text,
            if matches!(unit, Unit::Text | Unit::Kernel) {
                BODY
            } else {
                CODE
            },
            color,
        );
    }
    keyboard::context_menu(&response, |ui| {
        for (text, rows) in [
            ("Copy this row", index..index + 1),
            ("Copy all rows", 0..table.rows.len()),
        ] {
            if ui.button(text).clicked() {
                ui.ctx().copy_text(for_clipboard(table, rows));
            }
        }
    });
    let mut long = Vec::from_iter(
        row.cells
            .iter()
            .filter_map(|cell| cell.as_str())
            .filter(|text| text.len() > 30),
    );
    long.dedup();
    let whole = |ui: &mut Ui| {
        long.iter()
            .for_each(|text| drop(ui.label(clipped(text, 800))))
    };
    if long.is_empty() {
        response
    } else {
        response.on_hover_ui_at_pointer(whole)
    }
    .clicked()
}
