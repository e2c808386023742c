//! The Summary: where the cycles went, how busy each pipe was, and the table of CUs.

use egui::{
    Align, Frame, Label, Margin, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo, vec2,
};

use super::isa_row::part_colors;
use crate::analysis::thread::counters::HOW_TO_RECORD_ACTIVITY;
use crate::analysis::thread::summary::{Activity, Percents, Summary};
use crate::draw::{Color, Theme};
use crate::state::thread::Document;
use crate::text::format;
use crate::trace::thread::unit_name;
use crate::ui::style::{BODY, CAPTION, LARGE, MEDIUM, ROW, SMALL};
use crate::ui::widgets::{ListRow, band, chip_label, section_title, text_in};

const LEFT_WIDTH: f32 = 420.0;
const PLACE_WIDTH: f32 = 116.0;
const PERCENT_WIDTH: f32 = 50.0;

pub fn show(ui: &mut Ui, theme: &Theme, document: &Document) {
    let Some(summary) = document.answers.summary.latest() else {
        return;
    };
    let room = ui.available_rect_before_wrap();
    let (left, right) =
        room.split_left_right_at_x(room.left() + LEFT_WIDTH.min(room.width() * 0.45));
    ui.spacing_mut().item_spacing.y = 2.0;
    ScrollArea::vertical().auto_shrink(false).show(
        &mut ui.new_child(UiBuilder::new().id_salt("figures").max_rect(left)),
        |ui| {
            Frame::NONE
                .inner_margin(Margin::symmetric(LARGE as i8, 0))
                .show(ui, |ui| {
                    show_split(ui, theme, summary);
                    section_title(ui, "Utilisation, of busy CU cycles");
                    match &summary.activity {
                        Some(activity) => show_pipes(ui, theme, activity),
                        None => drop(
                            ui.add(
                                Label::new(RichText::new(HOW_TO_RECORD_ACTIVITY).weak())
                                    .wrap()
                                    .selectable(true),
                            ),
                        ),
                    }
                });
        },
    );
    if let Some(activity) = &summary.activity {
        let mut ui = ui.new_child(
            UiBuilder::new()
                .id_salt("table")
                .max_rect(right.shrink2(vec2(MEDIUM, 0.0))),
        );
        section_title(&mut ui, "Each CU");
        show_table(&mut ui, theme, activity, document.thread.details.gfxip);
    }
}

fn show_split(ui: &mut Ui, theme: &Theme, summary: &Summary) {
    let cycles = [summary.issue, summary.stall, summary.idle];
    let total = summary.issue + summary.stall + summary.idle;
    section_title(ui, "Cycles of the traced waves");
    let bar = band(ui, ROW + MEDIUM).shrink2(vec2(0.0, SMALL));
    let mut left = bar.left();
    for (cycles, (name, color)) in cycles.into_iter().zip(part_colors(theme)) {
        let width = bar.width() * cycles as f32 / total.max(1) as f32;
        ui.painter().rect_filled(
            bar.with_min_x(left)
                .with_max_x(left + (width - 1.0).max(0.0)),
            2,
            color,
        );
        left += width;
        ListRow {
            swatch: Some(color),
            ..ListRow::fact(theme, name, &format::share_of(cycles, total))
        }
        .show(ui, theme);
    }
}

fn show_pipes(ui: &mut Ui, theme: &Theme, activity: &Activity) {
    let mean_color = theme.accent;
    let peak_color = theme.accent.over(theme.background, 0.35);
    ui.horizontal(|ui| {
        [("Mean", mean_color), ("Peak", peak_color)]
            .map(|(name, color)| chip_label(ui, theme, name, color))
    });
    for (&(pipe, mean), &(_, peak)) in activity.utilization.0.iter().zip(&activity.peak.0) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
        let words = format!("{pipe}: mean {mean:.2}%, peak {peak:.2}%");
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Label, true, &words));
        response.on_hover_text(&words);
        let track = rect
            .with_min_x(rect.left() + 52.0)
            .with_max_x(rect.right() - 124.0)
            .shrink2(vec2(0.0, 5.0));
        for (percent, color) in [
            (100.0, theme.raised),
            (peak, peak_color),
            (mean, mean_color),
        ] {
            ui.painter().rect_filled(
                track.with_max_x(
                    track
                        .lerp_inside(vec2(percent.min(100.0) as f32 / 100.0, 0.0))
                        .x,
                ),
                2,
                color,
            );
        }
        text_in(ui, rect, Align::Min, pipe, BODY, theme.text);
        text_in(
            ui,
            rect.with_max_x(rect.right() - 60.0),
            Align::Max,
            format!("{mean:.2}%"),
            BODY,
            theme.text,
        );
        text_in(
            ui,
            rect,
            Align::Max,
            format!("{peak:.2}%"),
            BODY,
            theme.weak_text,
        );
    }
    ui.add_space(MEDIUM);
    ListRow::fact(
        theme,
        "Sampled every",
        &format!("{} cyc", format::grouped(activity.period)),
    )
    .show(ui, theme);
    ListRow::fact(
        theme,
        "Busy CU cycles",
        &format::grouped(activity.busy_cycles),
    )
    .show(ui, theme);
}

/// Its first row is the header, and its second the peaks.
fn show_table(ui: &mut Ui, theme: &Theme, activity: &Activity, gfxip: u32) {
    let pipes = activity
        .peak
        .0
        .iter()
        .map(|(pipe, _)| (format!("{pipe} %"), PERCENT_WIDTH + 10.0));
    let counters = activity
        .counter_names
        .iter()
        .map(|name| (name.clone(), (name.len() as f32 * 7.4).max(70.0) + MEDIUM));
    let (titles, widths): (Vec<String>, Vec<f32>) = pipes.chain(counters).unzip();
    let width = PLACE_WIDTH + widths.iter().sum::<f32>() + LARGE;
    let show_row = |ui: &mut Ui, place: String, cells: Vec<String>, color: Color| {
        let (rect, response) = ui.allocate_exact_size(vec2(width, ROW), Sense::hover());
        response.widget_info(|| {
            WidgetInfo::labeled(
                egui::Role::Row,
                true,
                format!("{place}: {}", cells.join(" ")),
            )
        });
        if response.hovered() {
            ui.painter().rect_filled(rect, 0, theme.raised);
        }
        let font = if color == theme.weak_text {
            CAPTION
        } else {
            BODY
        };
        let mut right = rect.left() + PLACE_WIDTH;
        text_in(ui, rect, Align::Min, place, BODY, color);
        for (cell, width) in cells.into_iter().zip(&widths) {
            right += width;
            text_in(
                ui,
                Rect::from_x_y_ranges(right - width..=right, rect.y_range()),
                Align::Max,
                cell,
                font.clone(),
                color,
            );
        }
    };
    let cells = |percents: &Percents, counts: &[u64]| {
        let percents = percents
            .0
            .iter()
            .map(|(_, percent)| percent.round().to_string());
        percents
            .chain(counts.iter().map(|&count| format::grouped(count)))
            .collect()
    };
    ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        show_row(ui, String::new(), titles, theme.weak_text);
        show_row(
            ui,
            "Peak".to_owned(),
            cells(&activity.peak, &activity.peak_counts),
            theme.strong_text,
        );
        ScrollArea::vertical().show_rows(ui, ROW, activity.units.len(), |ui, in_view| {
            for unit in &activity.units[in_view] {
                let place = format!("SE {} {}", unit.engine, unit_name(unit.cu, gfxip));
                show_row(
                    ui,
                    place,
                    cells(&unit.utilization, &unit.counts),
                    theme.text,
                );
            }
        });
    });
}
