//! What is loaded, where the pointer is, and what went wrong.

use egui::{Align, Label, Layout, RichText, Ui};

use super::actions::{Dialog, Intents};
use super::canvas::px_of;
use super::placement::Layout as Views;
use super::style::LARGE;
use super::widgets::quiet_button;
use crate::analysis::format;
use crate::state::{State, ViewKind};
use crate::trace::{Span, Ticks};

pub fn show(ui: &mut Ui, state: &State, views: &Views, intents: &mut Intents) {
    let theme = state.settings.theme.theme();
    let note = |ui: &mut Ui, text: String| ui.add(Label::new(RichText::new(text).small().weak()).truncate());
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = LARGE;
        for (tab, progress) in state.tabs.iter().filter_map(|tab| Some((tab, tab.progress()?))) {
            note(ui, format!("Loading {}: {:.0}%", tab.title, 100.0 * progress.fraction()));
            ui.ctx().request_repaint_after_secs(0.25);
        }
        let Some(document) = state.document() else { return };
        let (thread, hz) = (&document.thread, document.thread.details.shader_hz);
        let warnings = thread.trace.warnings().len() as u64;
        if warnings > 0
            && quiet_button(
                ui,
                RichText::new(format::counted(warnings, "warning")).small().color(theme.warning),
            )
            .clicked()
        {
            intents.dialog = Some(Dialog::Warnings);
        }
        if let Some(placement) = views.focused(document).filter(|placement| placement.view.axis().is_some()) {
            let sheet = placement.sheet(state, document);
            note(
                ui,
                format!(
                    "In view {}",
                    format::cycles_and_time(Ticks(sheet.axis.shown.length().round() as i64), hz)
                ),
            );
            if let Some((from, to)) = sheet.axis.measure {
                note(
                    ui,
                    format!("Measured {}", format::cycles_and_time(Span::between(from, to).length(), hz)),
                );
            }
            let pointer =
                ui.ctx().pointer_hover_pos().map(|position| px_of(position, sheet.pixels_per_point));
            if let Some([x, _]) = pointer.filter(|&point| sheet.canvas().contains(point)) {
                note(
                    ui,
                    format!(
                        "Pointer {}",
                        format::duration(sheet.scale().time_from_px(x) - sheet.origin, thread.trace.clock())
                    ),
                );
            }
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let is_global = document.view == ViewKind::Global || document.target.is_none();
            let roots = if is_global { &thread.details.occupancy_roots } else { &thread.details.token_roots };
            let engines = format::counted(roots.len() as u64, "shader engine");
            let waves = match is_global {
                false => {
                    format!(
                        "{} in {}",
                        format::counted(thread.token_count(), "token"),
                        format::counted(thread.wave_count(), "wave")
                    )
                }
                true => format::counted(thread.occupancy_wave_count(), "wave"),
            };
            note(ui, format!("{waves} on {engines}"));
        });
    });
}
