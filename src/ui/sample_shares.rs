//! Shares of PC samples, and the pane that stands in for the views where a trace has nothing else.

use egui::{Frame, Margin, RichText, ScrollArea, Ui};

use super::intents::Intents;
use super::thread::{dock, part_colors};
use super::widgets::{ListRow, header, hint, section_title};
use crate::analysis::system::samples::{ISSUED, REASONS, Ranked};
use crate::draw::{Color, Theme};
use crate::state::thread::{Document, Pane};
use crate::text::format::share_of;
use crate::text::names;

pub fn show_share(ui: &mut Ui, theme: &Theme, name: &str, [part, whole]: [u64; 2], color: Color) {
    let figure = share_of(part, whole);
    let bar = Some(part as f32 / whole.max(1) as f32);
    ListRow {
        swatch: Some(color),
        bar,
        ..ListRow::new(theme, name, &figure)
    }
    .show(ui, theme);
}

pub fn show_stalls(ui: &mut Ui, theme: &Theme, issued: u64, reasons: &[&Ranked]) {
    let [(_, issuing), (_, stalling), _] = part_colors(theme);
    let stalled = reasons.iter().map(|it| it.samples).sum::<u64>();
    section_title(ui, "Issued or stalled");
    if issued + stalled == 0 {
        return hint(
            ui,
            "Host-trap samples do not say why a wave waits, and may land up to two instructions past the cause. Stochastic ones do.",
        );
    }
    show_share(ui, theme, "Issued", [issued, issued + stalled], issuing);
    show_share(ui, theme, "Stalled", [stalled, issued + stalled], stalling);
    section_title(ui, "Why waves stalled");
    for reason in reasons {
        show_share(ui, theme, &reason.name, [reason.samples, stalled], stalling);
        REASONS
            .iter()
            .filter(|(name, _)| *name == reason.name)
            .for_each(|(_, advice)| hint(ui, advice));
    }
}

pub fn show_pane(ui: &mut Ui, theme: &Theme, document: &Document, intents: &mut Intents) {
    header(ui, theme, |ui| {
        dock::grip(ui, theme, Pane::Views);
        ui.label(RichText::new("PC samples").color(theme.strong_text));
    });
    let [kernels, states] = &document.sample_rankings;
    let (issued, reasons): (Vec<_>, Vec<_>) = states.iter().partition(|state| state.name == ISSUED);
    let columns = |[left, right]: &mut [Ui; 2]| {
        if let Some(report) = document.inquiry.report.latest() {
            section_title(left, "Findings");
            super::inquiry::show_findings(left, theme, report, intents);
        }
        section_title(left, "Kernels");
        for kernel in kernels {
            show_share(
                left,
                theme,
                &names::short(&kernel.name),
                [kernel.samples, document.listing.total_latency],
                theme.accent,
            );
        }
        hint(
            left,
            "A count is a share of the waves' time, not of executions. There are no waves to follow, so there is no timeline.",
        );
        show_stalls(
            right,
            theme,
            issued.first().map_or(0, |it| it.samples),
            &reasons,
        );
    };
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::NONE
            .inner_margin(Margin::symmetric(12, 0))
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing = egui::vec2(24.0, 2.0);
                ui.columns_const(columns)
            })
    });
}
