//! What is loaded, where the pointer is, and what went wrong.

use egui::{Align, Label, Layout, RichText, Ui};

use super::canvas::px_of;
use super::intents::{Dialog, Intents};
use super::placement::Layout as Views;
use super::style::LARGE;
use super::widgets::quiet_button;
use crate::state::thread::{Document, ViewKind};
use crate::state::{Content, State};
use crate::text::format;
use crate::trace::system::SystemTrace;
use crate::trace::{Clock, Span, Ticks};

pub fn show(ui: &mut Ui, state: &State, views: &Views, intents: &mut Intents) {
    let theme = state.settings.theme.theme();
    let note = |ui: &mut Ui, text: String| {
        ui.add(Label::new(RichText::new(text).small().weak()).truncate())
    };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = LARGE;
        for tab in &state.tabs {
            let loading = tab.progress().map(|progress| ("Loading", progress));
            if let Some((verb, progress)) =
                loading.or(tab.summarizing().map(|it| ("Summarizing", it)))
            {
                note(
                    ui,
                    format!("{verb} {}: {:.0}%", tab.title, 100.0 * progress.fraction()),
                );
                ui.ctx().request_repaint_after_secs(0.25);
            }
        }
        if let Some(message) = &state.message {
            note(ui, message.clone());
        }
        let Some(content) = state.content() else {
            return;
        };
        let warnings = content.trace().trace().warnings().len() as u64;
        if warnings > 0
            && quiet_button(
                ui,
                RichText::new(format::counted(warnings, "warning"))
                    .small()
                    .color(theme.warning),
            )
            .clicked()
        {
            intents.dialog = Some(Dialog::Warnings);
        }
        let left_out = content
            .system()
            .map_or(0, |document| document.system.details.header.left_out.len());
        if left_out > 0 {
            let text = format!("{} left out", format::counted(left_out as u64, "file"));
            if quiet_button(ui, RichText::new(text).small().weak()).clicked() {
                intents.dialog = Some(Dialog::Warnings);
            }
        }
        if let Some(time_area) = views.time_area(state) {
            let length = |ticks| match time_area.clock {
                Clock::Cycles => format::cycles_and_time(ticks, time_area.cycles_hz),
                clock => format::duration(ticks, clock),
            };
            note(
                ui,
                format!(
                    "In view {}",
                    length(Ticks(time_area.axis.shown.length().round() as i64))
                ),
            );
            if let Some((from, to)) = time_area.axis.measure {
                note(
                    ui,
                    format!("Measured {}", length(Span::between(from, to).length())),
                );
            }
            let pointer = ui
                .ctx()
                .pointer_hover_pos()
                .map(|position| px_of(position, time_area.pixels_per_point));
            if let Some([x, _]) = pointer.filter(|&point| time_area.canvas().contains(point)) {
                let time = time_area.scale().time_from_px(x) - time_area.origin;
                let text = if time_area.clock == Clock::Cycles {
                    format::duration(time, time_area.clock)
                } else {
                    format::exact_nanoseconds(time)
                };
                note(ui, format!("Pointer {text}"));
            }
        }
        let holds = match content {
            Content::Thread(document) => holds_of_thread(document),
            Content::System(document) => holds_of_system(&document.system),
        };
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| note(ui, holds));
    });
}

fn holds_of_thread(document: &Document) -> String {
    if document.thread.details.pc_sampling {
        return format::counted(document.listing.total_latency, "PC sample");
    }
    let thread = &document.thread;
    let is_global = document.view == ViewKind::Global || document.target.is_none();
    let roots = if is_global {
        &thread.details.occupancy_roots
    } else {
        &thread.details.token_roots
    };
    let waves = match is_global {
        false => format!(
            "{} in {}",
            format::counted(thread.token_count(), "token"),
            format::counted(thread.wave_count(), "wave")
        ),
        true => format::counted(thread.occupancy_wave_count(), "wave"),
    };
    format!(
        "{waves} on {}",
        format::counted(roots.len() as u64, "shader engine")
    )
}

fn holds_of_system(system: &SystemTrace) -> String {
    let details = &system.details;
    let [events, samples, tracks] = [
        (system.event_count(), "event"),
        (details.header.counter_samples, "counter value"),
        (details.tracks.len() as u64, "track"),
    ]
    .map(|(count, noun)| format::counted(count, noun));
    format!(
        "{events} and {samples} on {tracks}, over {}",
        format::duration(details.span.length(), Clock::Nanoseconds)
    )
}
