//! What is loaded, where the pointer is, and what went wrong.

use egui::{Align, Label, RichText, Ui};

use crate::draw::Theme;
use crate::state::{Command, Document, State};
use crate::text::format;
use crate::trace::{Clock, Span, Ticks};
use crate::ui::canvas::px_of;
use crate::ui::intents::{Dialog, Intents};
use crate::ui::style::LARGE;
use crate::ui::timeline::Layout;
use crate::ui::widgets::quiet_button;
use crate::ui::window::Window;
use crate::view::TimeArea;

pub fn show(
    ui: &mut Ui,
    state: &State,
    window: Option<&dyn Window>,
    layout: &Layout,
    intents: &mut Intents,
) {
    ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = LARGE;
        show_progress(ui, state);
        if let Some(message) = &state.message {
            note(ui, message.clone());
        }
        let (Some(document), Some(window)) = (state.document(), window) else {
            return;
        };
        show_losses(ui, state.settings.theme.theme(), document, intents);
        show_kernel_links(ui, state, intents);
        if let Some(time_area) = layout
            .focused(state)
            .and_then(|placement| placement.time_area(state))
        {
            show_times(ui, &time_area);
        }
        ui.with_layout(egui::Layout::left_to_right(Align::Center), |ui| {
            note(ui, window.contents(document))
        });
    });
}

fn note(ui: &mut Ui, text: String) {
    ui.add(Label::new(RichText::new(text).small().weak()).truncate());
}

fn show_progress(ui: &mut Ui, state: &State) {
    for tab in &state.tabs {
        let Some(progress) = tab.progress().or(tab.summarizing()) else {
            continue;
        };
        let verb = if tab.progress().is_some() || tab.is_partial() {
            "Loading"
        } else {
            "Summarizing"
        };
        note(
            ui,
            format!("{verb} {}: {}", tab.title, format::progress(progress)),
        );
        ui.ctx().request_repaint_after_secs(0.25);
    }
}

fn show_losses(ui: &mut Ui, theme: &Theme, document: &dyn Document, intents: &mut Intents) {
    let mut button = |text: RichText| {
        if quiet_button(ui, text.small()).clicked() {
            intents.dialog = Some(Dialog::Warnings);
        }
    };
    if let count @ 1.. = document.warnings().len() as u64 {
        button(RichText::new(format::counted(count, "warning")).color(theme.warning));
    }
    if let count @ 1.. = document.left_out().len() as u64 {
        button(RichText::new(format!("{} left out", format::counted(count, "file"))).weak());
    }
}

fn show_kernel_links(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let accent = state.settings.theme.theme().accent;
    for (tab, destination) in state.tabs_with_the_kernel() {
        let text = RichText::new(format!("This kernel's {destination} →"))
            .small()
            .color(accent);
        if quiet_button(ui, text)
            .on_hover_text(&state.tabs[tab].title)
            .clicked()
        {
            intents.send(Command::GoToKernelIn(tab));
        }
    }
}

fn show_times(ui: &mut Ui, time_area: &TimeArea<'_>) {
    let length = |ticks| match time_area.clock {
        Clock::Cycles => format::cycles_and_time(ticks, time_area.cycles_hz),
        clock => format::duration(ticks, clock),
    };
    let in_view = Ticks(time_area.axis.shown.length().round() as i64);
    note(ui, format!("In view {}", length(in_view)));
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
        let text = match time_area.clock {
            Clock::Cycles => format::duration(time, Clock::Cycles),
            Clock::Nanoseconds => format::exact_nanoseconds(time),
        };
        note(ui, format!("Pointer {text}"));
    }
}
