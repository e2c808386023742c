//! Following the value of an operand: choosing it, marking it, and listing where it goes.

use egui::{Rangef, Rect, Ui};

use super::selection_panel::instruction_row;
use crate::draw::Theme;
use crate::isa::Operand;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::ui::intents::Intents;
use crate::ui::style::CODE;
use crate::ui::widgets::section_title;

const MOST_LISTED: usize = 8;

/// Where an operand lies in a line of code that begins at `left`.
fn span_of(ui: &Ui, operand: &Operand, left: f32) -> Rangef {
    let advance = ui.fonts_mut(|fonts| fonts.glyph_width(&CODE, '0'));
    Rangef::new(
        left + advance * f32::from(operand.text.start),
        left + advance * f32::from(operand.text.end),
    )
}

/// None where the listing lacks instructions, through which a value could not be followed.
fn operands_of(document: &ThreadDocument, row: usize) -> &[Operand] {
    if document.registers.live.is_empty() {
        &[]
    } else {
        &document.thread.details.isa.operations()[row].operands
    }
}

/// The operand under `x`, in a row whose text has `room`.
pub fn at(ui: &Ui, document: &ThreadDocument, row: usize, room: Rangef, x: f32) -> Option<usize> {
    operands_of(document, row).iter().position(|operand| {
        span_of(ui, operand, room.min)
            .intersection(room)
            .contains(x)
    })
}

/// For the row's menu, which the keyboard reaches too.
pub fn offer_to_follow(ui: &mut Ui, document: &ThreadDocument, row: usize, intents: &mut Intents) {
    for (position, operand) in operands_of(document, row).iter().enumerate() {
        let role = if operand.access.writes() {
            "result"
        } else {
            "operand"
        };
        if ui
            .button(format!("Follow the {role} {}", operand.registers))
            .clicked()
        {
            intents.send(SelectionCommand::Operand {
                row,
                operand: position,
            });
        }
    }
}

pub fn mark(ui: &Ui, theme: &Theme, document: &ThreadDocument, row: usize, cell: Rect) {
    let Some(value) = &document.selection.def_use else {
        return;
    };
    for operand in operands_of(document, row)
        .iter()
        .filter(|operand| value.holds(row, operand))
    {
        let is_written = operand.access.writes() && value.writers.contains(&row);
        let color = if is_written {
            theme.warning
        } else {
            theme.accent
        };
        let rect = Rect::from_x_y_ranges(
            span_of(ui, operand, cell.left()).expand(2.0),
            cell.y_range().shrink(1.0),
        );
        if rect.right() <= cell.right() {
            ui.painter().rect(
                rect,
                3,
                color.with_alpha(0.2),
                (1.0, color),
                egui::StrokeKind::Inside,
            );
        }
    }
}

/// The side bar's sections on the value.
pub fn list(ui: &mut Ui, theme: &Theme, document: &ThreadDocument, intents: &mut Intents) {
    let Some(value) = &document.selection.def_use else {
        return;
    };
    for (verb, rows, if_none) in [
        ("written", &value.writers, "The wave is launched with it."),
        ("read", &value.readers, "Nothing reads it."),
    ] {
        section_title(ui, &format!("{} is {verb} by", value.registers));
        for &row in rows.iter().take(MOST_LISTED) {
            let line = document.thread.details.isa.rows()[row].line;
            if instruction_row(
                ui,
                theme,
                document,
                line,
                "",
                document.selection.line == Some(line),
            )
            .clicked()
            {
                intents.send(SelectionCommand::RevealLine(line));
            }
        }
        if rows.is_empty() {
            ui.weak(if_none);
        } else if rows.len() > MOST_LISTED {
            ui.weak(format!("and {} more", rows.len() - MOST_LISTED));
        }
    }
}
