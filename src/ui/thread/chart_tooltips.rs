//! What the pointer is over in a plot, in Hotspot and in the flame graph.

use std::cmp::Reverse;

use egui::{RichText, Ui};

use super::tooltip::Card;
use crate::analysis::thread::flame::{Flame, FrameKind};
use crate::analysis::thread::hotspot::Bin;
use crate::draw::Theme;
use crate::state::thread::Document;
use crate::text::format;
use crate::trace::Ticks;
use crate::trace::thread::TokenType;
use crate::ui::style::{CODE, LARGE, SMALL};
use crate::ui::widgets::{CARD_WIDTH, ListRow};
use crate::view::{Reading, Readout, TimeArea, hue_color, token_color};

const READINGS_IN_A_COLUMN: usize = 20;
const MOST_COLUMNS: usize = 3;

pub fn readout(ui: &mut Ui, time_area: &TimeArea<'_>, readout: &Readout<'_>) {
    let theme = time_area.theme;
    let length = readout.span.length();
    let columns = readout
        .values
        .len()
        .div_ceil(READINGS_IN_A_COLUMN)
        .clamp(1, MOST_COLUMNS);
    ui.set_width(if columns == 1 {
        CARD_WIDTH
    } else {
        220.0 * columns as f32
    });
    ui.spacing_mut().item_spacing = egui::vec2(LARGE, 0.0);
    let start = format::duration(readout.span.start - time_area.origin, time_area.clock);
    let title = if length > Ticks(1) {
        format!(
            "In the {} from {start}",
            format::duration(length, time_area.clock)
        )
    } else {
        format!("At {start}")
    };
    ui.label(RichText::new(title).color(theme.strong_text));
    ui.add_space(SMALL);
    let rows = readout
        .values
        .len()
        .div_ceil(columns)
        .clamp(1, READINGS_IN_A_COLUMN);
    ui.columns(columns, |columns| {
        for (ui, readings) in columns.iter_mut().zip(readout.values.chunks(rows)) {
            for reading in readings {
                let swatch = Some(hue_color(theme, reading.series.hue));
                let figure = figure_of(reading);
                ListRow {
                    swatch,
                    ..ListRow::fact(theme, &reading.series.name, &figure)
                }
                .show(ui, theme);
            }
        }
    });
}

fn figure_of(Reading { spread, share, .. }: &Reading<'_>) -> String {
    let [min, max] = [spread.min, spread.max].map(|value| format::decimal(value.into()));
    let value = if spread.is_none() {
        "none".to_owned()
    } else if min == max {
        max
    } else {
        format!("{min} to {max}")
    };
    share
        .filter(|share| share.is_finite())
        .map_or(value.clone(), |share| {
            format!("{value} · {:.1}%", 100.0 * share)
        })
}

pub fn bin(ui: &mut Ui, theme: &Theme, document: &Document, bin: &Bin) {
    let mut card = Card::new(ui, theme, document);
    card.title(RichText::new(match bin.first_line == bin.last_line {
        true => format!("Line {}", bin.first_line),
        false => format!("Lines {} to {}", bin.first_line, bin.last_line),
    }));
    let total = document.bins.iter().map(|bin| bin.cycles).sum();
    card.fact("Cycles", &format::share_of(bin.cycles, total));
    let mut kinds: Vec<_> = TokenType::ALL
        .into_iter()
        .zip(bin.by_type)
        .filter(|&(_, cycles)| cycles > 0)
        .collect();
    kinds.sort_by_key(|&(_, cycles)| Reverse(cycles));
    for (kind, cycles) in kinds {
        card.entry(
            token_color(theme, kind),
            kind.name(),
            &format::share_of(cycles, bin.cycles),
        );
    }
    card.hint("Click to mark these lines.");
}

pub fn frame(ui: &mut Ui, theme: &Theme, document: &Document, flame: &Flame, index: usize) {
    let mut card = Card::new(ui, theme, document);
    let frame = &flame.0[index];
    card.title(RichText::new(format!("{:.400}", frame.name)).font(CODE));
    card.fact("Cycles", &format::share_of(frame.cycles, flame.0[0].cycles));
    match frame.kind {
        FrameKind::File(file) => card.hint(&document.sources.paths[file]),
        FrameKind::SourceLine(place) => card.hint(&document.sources.paths[place.file]),
        _ => {}
    }
    let is_instruction = matches!(frame.kind, FrameKind::Instruction(_));
    card.hint(if is_instruction {
        "Click to select its line."
    } else {
        "Click to fill the width with it."
    });
}
