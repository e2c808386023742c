//! What the sampled waves were doing, and where on the chip they were.

use egui::{Align, Rect, Role, Sense, Ui, vec2};

use super::sample_shares::{show_share, show_stalls};
use crate::analysis::system::samples::SampleReport;
use crate::text::format::{grouped, percent};
use crate::trace::system::PIPES;
use crate::ui::system::SystemView;
use crate::ui::thread::part_colors;
use crate::ui::widgets::{ListRow, band, hint, named, section_title, text_in};
use crate::ui::{CAPTION, MEDIUM};

const WITHOUT_ADDRESSES: &str = "A CSV has no addresses, so instructions of equal text count as one, and their order is unknown. \
    It also lacks the pipes and the places on the chip. --output-format json has them.";

pub fn show_states(view: SystemView<'_>, ui: &mut Ui, report: &SampleReport) {
    show_stalls(
        ui,
        view.theme,
        report.issued,
        &Vec::from_iter(&report.reasons),
    );
    if !report.kinds.is_empty() {
        section_title(ui, "What was issued");
    }
    let [(_, issuing), ..] = part_colors(view.theme);
    for kind in &report.kinds {
        show_share(
            ui,
            view.theme,
            &kind.name,
            [kind.samples, report.issued],
            issuing,
        );
    }
}

pub fn show_hardware(view: SystemView<'_>, ui: &mut Ui, report: &SampleReport) {
    let theme = view.theme;
    let mean = |sum: u64, count: u64| format!("{:.1}", sum as f64 / count as f64);
    section_title(ui, "Waves, on average");
    if let (count @ 1.., active, all) = report.lanes {
        let figure = format!(
            "{}{}",
            mean(active, count),
            all.map(|all| format!(" · {}", percent(active, all)))
                .unwrap_or_default()
        );
        ListRow::fact(theme, "Active lanes", &figure)
            .show(ui, theme)
            .on_hover_text("Of the samples at vector instructions");
    }
    if let (count @ 1.., sum) = report.waves_on_cu {
        ListRow::fact(theme, "Waves on the CU", &mean(sum, count)).show(ui, theme);
    }
    if view
        .document
        .system
        .details
        .sites
        .iter()
        .any(|site| site.address.is_none())
    {
        hint(ui, WITHOUT_ADDRESSES);
    }
    if let (count @ 1.., taking) = report.pipes {
        section_title(ui, "Pipes of the SIMD that took an instruction");
        for (pipe, part) in PIPES.into_iter().zip(taking).filter(|&(_, part)| part > 0) {
            show_share(ui, theme, pipe, [part, count], theme.accent);
        }
    }
    if !report.chip.is_empty() {
        section_title(ui, "Samples on each compute unit");
        show_chip(view, ui, report);
    }
}

/// A row for each engine of each die, and a cell for each compute unit.
fn show_chip(view: SystemView<'_>, ui: &mut Ui, report: &SampleReport) {
    let units =
        std::collections::BTreeSet::from_iter(report.chip.values().flat_map(|units| units.keys()));
    let most = report
        .chip
        .values()
        .flat_map(|units| units.values().copied())
        .fold(1, u64::max);
    ui.spacing_mut().item_spacing.y = 0.0;
    for ([die, engine], counts) in &report.chip {
        let row = band(ui, 13.0);
        text_in(
            ui,
            row,
            Align::Min,
            format!("Die {die} SE {engine}"),
            CAPTION,
            view.theme.weak_text,
        );
        let width = ((row.width() - 72.0 - MEDIUM) / units.len() as f32)
            .clamp(2.0, 28.0)
            .floor();
        for (&&[array, unit], column) in units.iter().zip(0..) {
            let cell = Rect::from_min_size(
                row.min + vec2(80.0 + width * column as f32, 0.0),
                vec2(width - 1.0, 12.0),
            );
            let count = counts.get(&[array, unit]);
            let color = count.map_or(view.theme.raised, |&count| {
                view.theme.warning.over(
                    view.theme.background,
                    0.2 + 0.8 * count as f32 / most as f32,
                )
            });
            ui.painter().rect_filled(cell, 1, color);
            if let Some(&count) = count.filter(|_| ui.is_rect_visible(cell)) {
                let response = ui.interact(
                    cell,
                    ui.scope_id().with([*die, *engine, array, unit]),
                    Sense::hover(),
                );
                named(
                    response,
                    Role::Label,
                    &format!(
                        "Die {die}, SE {engine}, array {array}, CU {unit}: {}",
                        grouped(count)
                    ),
                );
            }
        }
    }
}
