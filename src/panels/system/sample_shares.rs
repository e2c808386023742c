//! Shares of PC samples, as lines with bars.

use egui::Ui;

use crate::analysis::system::samples::{REASONS, Ranked};
use crate::draw::{Color, Theme};
use crate::state::{Availability, Emptiness};
use crate::text::format::share_of;
use crate::ui::thread::part_colors;
use crate::ui::widgets::{ListRow, hint, section_title};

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
        for (_, advice) in REASONS.iter().filter(|(name, _)| *name == reason.name) {
            hint(ui, advice);
        }
    }
}

pub const NO_PC_SAMPLES: Availability = Availability::Unlisted(Emptiness {
    title: "No PC samples",
    advice: "Record them with `rocprofv3 --pc-sampling-beta-enabled`.",
});
