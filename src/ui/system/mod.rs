//! The window of a system trace: the tree, the timeline, and the tables below it.

mod descriptions;
mod details;
mod gear;
mod graph;
mod sample_list;
mod samples;
mod summary;
mod table;
mod table_bar;
mod toolbar;
mod tooltip;
mod tree;

use egui::{Frame, Panel, Ui};

use super::intents::Intents;
use super::tabs::{strip, tab_in_strip};
use super::widgets::header;
use crate::analysis::system::Subject;
use crate::draw::Theme;
use crate::state::system::{SystemDocument, SystemTab};
use crate::state::{State, Topic};
use crate::trace::system::Domain;

pub use graph::SystemPlacement;

const TABS: [(SystemTab, &str); 11] = [
    (SystemTab::Summary, "Summary"),
    tab_of(Topic::Findings),
    tab_of(Topic::GpuTime),
    tab_of(Topic::Ranks),
    tab_of(Topic::Comparison),
    (SystemTab::Table(Subject::Events), "Event Table"),
    (SystemTab::Table(Subject::Samples), "Sample Table"),
    (SystemTab::PcSamples, "PC Samples"),
    tab_of(Topic::Query),
    (SystemTab::TrackDetails, "Track Details"),
    (SystemTab::Annotations, "Annotations"),
];

const fn tab_of(topic: Topic) -> (SystemTab, &'static str) {
    (SystemTab::Inquiry(topic), super::inquiry::title_of(topic))
}

/// What every part of the window reads.
#[derive(Clone, Copy)]
struct SystemWindow<'a> {
    state: &'a State,
    theme: &'a Theme,
    document: &'a SystemDocument,
}

/// `None` if there is no room for the timeline.
pub fn show(
    ui: &mut Ui,
    state: &State,
    document: &SystemDocument,
    intents: &mut Intents,
) -> Option<SystemPlacement> {
    let parts = SystemWindow {
        state,
        theme: state.settings.theme.theme(),
        document,
    };
    let room = ui.available_size();
    // Samples are read below the timeline rather than on it.
    let (id, height) = if document.system.details.pc_samples > 0 {
        ("samples", room.y * 0.6)
    } else if !document.system.details.header.sides.is_empty() {
        ("comparison", room.y * 0.42)
    } else {
        ("tables", (room.y * 0.3).clamp(120.0, 300.0))
    };
    let bottom = Panel::bottom(id)
        .frame(Frame::NONE)
        .resizable(true)
        .default_size(height.round());
    bottom
        .size_range(31.0..=(room.y - 140.0).max(31.0))
        .show(ui, |ui| {
            ui.take_available_space();
            if !document.selected.is_empty() {
                let details = Panel::right("event")
                    .frame(Frame::NONE)
                    .default_size((room.x * 0.28).clamp(220.0, 440.0).round());
                details
                    .size_range(180.0..=(room.x * 0.6).max(180.0))
                    .show(ui, |ui| parts.show_event_details(ui, intents));
            }
            ui.scope_builder(
                egui::UiBuilder::new().scope_id(egui::Id::unique("tabs")),
                |ui| parts.show_tabs(ui, intents),
            );
        });
    let tree = Panel::left("tree")
        .frame(Frame::NONE)
        .default_size((room.x * 0.16).clamp(150.0, 260.0).round());
    tree.size_range(120.0..=480.0)
        .show(ui, |ui| parts.show_tree(ui, intents));
    parts.show_timeline(ui, intents)
}

impl SystemWindow<'_> {
    fn show_tabs(self, ui: &mut Ui, intents: &mut Intents) {
        let shown = self.document.options.tab;
        ui.shrink_clip_rect(ui.available_rect_before_wrap());
        ui.spacing_mut().item_spacing.y = 0.0;
        header(ui, self.theme, |ui| {
            let offered = TABS.into_iter().filter(|&(own, _)| {
                let system = &self.document.system;
                own == shown
                    || match own {
                        SystemTab::PcSamples => system.details.pc_samples > 0,
                        SystemTab::Inquiry(Topic::Ranks) => {
                            system.has_several_hosts() || system.has_domain(Domain::Collective)
                        }
                        SystemTab::Inquiry(Topic::Comparison) => {
                            !system.details.header.sides.is_empty()
                        }
                        _ => true,
                    }
            });
            strip(ui, |ui| {
                for (chosen, _) in offered.filter(|&(own, title)| {
                    tab_in_strip(ui, self.theme, title, own == shown).clicked()
                }) {
                    intents.change_system(self.document, |options| options.tab = chosen);
                }
            });
            if matches!(shown, SystemTab::Summary | SystemTab::Table(_)) {
                self.show_scope(ui, intents);
            } else if !matches!(
                shown,
                SystemTab::Inquiry(Topic::Comparison)
                    | SystemTab::TrackDetails
                    | SystemTab::Annotations
            ) {
                self.show_counted_run(ui);
            }
        });
        match shown {
            SystemTab::Summary => self.show_summary(ui, intents),
            SystemTab::Table(subject) => self.show_table(ui, subject, intents),
            SystemTab::Inquiry(topic) => super::inquiry::show(ui, self.state, topic, intents),
            SystemTab::PcSamples => self.show_samples(ui, intents),
            SystemTab::TrackDetails => self.show_track_details(ui, intents),
            SystemTab::Annotations => super::annotation_list::show(ui, self.state, intents),
        }
    }
}
