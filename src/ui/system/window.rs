//! The layout of a system trace's window.

use super::SystemView;
use super::actions::{ACTIONS, GESTURES};
use crate::state::system::SystemDocument;
use crate::state::{Command, Document};
use crate::text::format;
use crate::trace::Clock;
use crate::trace::system::SystemTrace;
use crate::ui::action::Action;
use crate::ui::panel_host::PanelHost;
use crate::ui::widgets::{header, notice};
use crate::ui::window::{Gestures, Window};
use egui::{Frame, Panel, Sense, Ui};

pub struct SystemWindow;

impl Window for SystemWindow {
    fn is_for(&self, document: &dyn Document) -> bool {
        document.downcast::<SystemDocument>().is_some()
    }

    fn show(&mut self, ui: &mut Ui, host: &mut PanelHost<'_>) {
        let Some(document) = host.document.downcast() else {
            return;
        };
        let view = SystemView::new(host.state, document);
        let room = ui.available_size();
        if let Some(share) = document.system.read_share {
            Panel::top("partial")
                .frame(Frame::NONE)
                .show(ui, |ui| show_partial_notice(ui, host, share));
        }
        bottom_pane(document, room.y).show(ui, |ui| {
            ui.take_available_space();
            if !document.selected.is_empty() {
                let details = Panel::right("event")
                    .frame(Frame::NONE)
                    .default_size((room.x * 0.28).clamp(220.0, 440.0).round());
                details
                    .size_range(180.0..=(room.x * 0.6).max(180.0))
                    .show(ui, |ui| view.show_event_details(ui, host.intents));
            }
            ui.scope_builder(
                egui::UiBuilder::new().scope_id(egui::Id::unique("tabs")),
                |ui| {
                    ui.shrink_clip_rect(ui.available_rect_before_wrap());
                    ui.spacing_mut().item_spacing.y = 0.0;
                    if document.system.read_share.is_some() {
                        ui.centered_and_justified(|ui| {
                            ui.weak("Tables and findings follow once the whole trace is read.")
                        });
                    } else {
                        header(ui, host.theme, |ui| host.show_tabs(ui));
                        host.show_stack(ui);
                    }
                },
            );
        });
        let tree = Panel::left("tree")
            .frame(Frame::NONE)
            .default_size((room.x * 0.16).clamp(150.0, 260.0).round());
        tree.size_range(120.0..=480.0)
            .show(ui, |ui| view.show_tree(ui, host.intents));
        host.show_main_panel(ui);
    }

    fn contents(&self, document: &dyn Document) -> String {
        document
            .downcast::<SystemDocument>()
            .map(|document| contents_of(&document.system))
            .unwrap_or_default()
    }

    fn actions(&self) -> &'static [Action] {
        ACTIONS
    }

    fn gestures(&self) -> &'static [Gestures] {
        GESTURES
    }
}

fn show_partial_notice(ui: &mut Ui, host: &mut PanelHost<'_>, share: f64) {
    let text = format!(
        "Partial: this is about the first {}% of the trace's files. Tracks, events and counts are missing until it has loaded. Click to cancel.",
        format::decimal(100.0 * share)
    );
    if notice(ui, host.theme, &text, Sense::click()).clicked() {
        host.intents.send(Command::CancelLoading);
    }
}

/// Samples, comparisons and operators are read below the timeline rather than on it, and get more of `room`.
fn bottom_pane(document: &SystemDocument, room: f32) -> Panel {
    let (id, height) = if document.system.details.pc_samples > 0 {
        ("samples", room * 0.6)
    } else if document.is_comparison() {
        ("comparison", room * 0.42)
    } else if document.has_operators {
        ("operators", room * 0.4)
    } else {
        ("tables", (room * 0.3).clamp(120.0, 300.0))
    };
    let pane = Panel::bottom(id)
        .frame(Frame::NONE)
        .resizable(true)
        .default_size(height.round());
    pane.size_range(31.0..=(room - 140.0).max(31.0))
}

fn contents_of(system: &SystemTrace) -> String {
    let details = &system.details;
    let mut contents = format::counted(system.event_count(), "event");
    // Curves of allocations are derived from events, and "0 counter values" would belie them.
    if let samples @ 1.. = details.header.counter_samples {
        contents += &format!(" and {}", format::counted(samples, "counter value"));
    }
    let tracks = format::counted(details.tracks.len() as u64, "track");
    let length = format::duration(details.span.length(), Clock::Nanoseconds);
    format!("{contents} on {tracks}, over {length}")
}
