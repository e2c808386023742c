//! The widths of a table's columns, in points.

use egui::Rangef;

use super::rows::GridRows;
use crate::gpu::system_fonts::is_cjk;
use crate::table::{Column, Unit};

pub const GAP: f32 = 14.0;
const ROWS_MEASURED: usize = 40;
const NARROWEST_TEXT: f32 = 110.0;
const WIDEST_TEXT: f32 = 900.0;

/// The mean widths of a letter of prose, of code and figures, and of a title.
const PROSE_LETTER: f32 = 7.0;
const CODE_LETTER: f32 = 7.3;
const TITLE_LETTER: f32 = 6.4;
const CAPITAL_TITLE_LETTER: f32 = 7.4;
const SORT_ARROW: f32 = 14.0;

/// Prose is set in the proportional font, and all else in that of code.
pub fn is_prose(unit: Unit) -> bool {
    matches!(unit, Unit::Text | Unit::Kernel)
}

pub fn width_of(text: &str, unit: Unit) -> f32 {
    let letter = if is_prose(unit) {
        PROSE_LETTER
    } else {
        CODE_LETTER
    };
    let letters: usize = text
        .chars()
        .map(|letter| if is_cjk(letter) { 2 } else { 1 })
        .sum();
    ((letters + 1) as f32 * letter).min(WIDEST_TEXT)
}

fn title_width(title: &str) -> f32 {
    let width = |letter: char| {
        if letter.is_uppercase() {
            CAPITAL_TITLE_LETTER
        } else {
            TITLE_LETTER
        }
    };
    title.chars().map(width).sum::<f32>() + SORT_ARROW
}

/// What each column needs, going by its title, the first rows and a sample of the others.
pub fn measure(rows: &dyn GridRows) -> Vec<f32> {
    let mut widths = Vec::from_iter(
        rows.columns()
            .iter()
            .map(|column| title_width(&rows.title(column))),
    );
    let count = rows.row_count();
    // From the last row back, as that has the longest times.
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
