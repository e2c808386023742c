//! The values of a plot under the pointer.

use egui::{RichText, Ui};

use crate::text::format;
use crate::trace::Ticks;
use crate::ui::widgets::{CARD_WIDTH, ListRow};
use crate::ui::{LARGE, SMALL};
use crate::view::TimeArea;
use crate::view::thread::{Reading, Readout, hue_color};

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
