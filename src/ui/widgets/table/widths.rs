//! The widths of a table's columns, in points.

use egui::Rangef;

use super::rows::GridRows;
use crate::table::{Column, Unit};

pub const GAP: f32 = 14.0;
const ROWS_MEASURED: usize = 40;
const NARROWEST_TEXT: f32 = 110.0;
const WIDEST_TEXT: f32 = 900.0;

pub fn width_of(text: &str, unit: Unit) -> f32 {
    let letter = if matches!(unit, Unit::Text | Unit::Kernel) {
        7.0
    } else {
        7.3
    };
    ((text.chars().count() + 1) as f32 * letter).min(WIDEST_TEXT)
}

/// What each column needs, going by its title, the first rows and a sample of the others.
pub fn measure(rows: &dyn GridRows) -> Vec<f32> {
    let title_width = |column: &Column| rows.title(column).chars().count() as f32 * 6.2 + 14.0;
    let mut widths = Vec::from_iter(rows.columns().iter().map(title_width));
    let count = rows.row_count();
    let spread = (0..count)
        .rev()
        .step_by(count.div_ceil(ROWS_MEASURED).max(1));
    for row in (0..count.min(ROWS_MEASURED)).chain(spread) {
        for ((width, column), text) in widths.iter_mut().zip(rows.columns()).zip(rows.texts(row)) {
            *width = width.max(width_of(&text, column.unit));
        }
    }
    widths
}

/// A column on the screen.
pub struct PlacedColumn {
    /// Among all columns.
    pub position: usize,
    /// From the left edge of the table.
    pub span: Rangef,
}

/// Where `room` is short, the widest texts give way. Figures never do.
pub fn place(columns: &[Column], shown: &[usize], widths: &[f32], room: f32) -> Vec<PlacedColumn> {
    let width_under = |limit: f32, position: usize| {
        if columns[position].unit.is_text() {
            widths[position].min(limit)
        } else {
            widths[position]
        }
    };
    let total = |limit: f32| {
        shown
            .iter()
            .map(|&position| width_under(limit, position) + GAP)
            .sum::<f32>()
    };
    let mut limit = WIDEST_TEXT;
    while limit > NARROWEST_TEXT && total(limit) + GAP > room {
        limit -= 5.0;
    }
    let mut right = 0.0;
    let mut placed = Vec::new();
    for &position in shown {
        let left = right + GAP;
        right = (left + width_under(limit, position)).floor();
        placed.push(PlacedColumn {
            position,
            span: Rangef::new(left, right),
        });
    }
    placed
}
