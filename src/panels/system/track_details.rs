//! Track Details: what the trace records of the selected tracks.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::Ui;

use crate::analysis::system::track_sections;
use crate::state::system::SystemDocument;
use crate::state::{Asking, Memo, PanelId, PanelInfo, TabGroup};
use crate::trace::system::{BranchId, Facts};
use crate::ui::system::{SystemView, scrolled};
use crate::ui::widgets::{hint, section_title};
use crate::ui::{LARGE, Panel, PanelContext};

const MOST_SHOWN: usize = 12;
const COLUMN_WIDTH: f32 = 360.0;

#[derive(Default)]
pub struct TrackDetailsPanel {
    /// The process whose environment was asked for.
    process: Option<BranchId>,
    /// By the source and the id of the process.
    environment: Memo<(usize, i64), Result<Facts, String>>,
}

impl Panel for TrackDetailsPanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("tracks"),
        title: "Track Details",
        meaning: "What the trace records of the selected tracks, their processes and their GPUs",
        group: Some(TabGroup::Data),
        time: None,
    };

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        let system = Arc::clone(&document.counted);
        let Some(process) = self
            .process
            .and_then(|branch| system.branch(branch).environment)
        else {
            return;
        };
        asking.ask(
            &mut self.environment,
            process,
            move |&(source, process), _| {
                let (file, suffix) = &system.details.header.sources[source];
                crate::read::system::environment(file, suffix, process)
                    .map_err(|error| error.to_string())
            },
        );
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let view = SystemView::new(context.state, document);
        let system = &document.system;
        let selected = &document.selected_tracks;
        scrolled(ui, "tracks", |ui| {
            if selected.is_empty() {
                return hint(ui, "Click a track's description, or its name in the tree.");
            }
            if selected.len() > MOST_SHOWN {
                hint(
                    ui,
                    &format!(
                        "These are the first {MOST_SHOWN} of {} selected tracks.",
                        selected.len()
                    ),
                );
            }
            let shown = selected.iter().take(MOST_SHOWN);
            let mut sections = Vec::new();
            for section in shown.clone().flat_map(|&id| track_sections(system, id)) {
                if !sections.contains(&section) {
                    sections.push(section);
                }
            }
            let mut processes = BTreeSet::from_iter(shown.map(|&id| system.track(id).branch));
            processes.retain(|&branch| system.branch(branch).environment.is_some());
            let count = ((ui.available_width() / COLUMN_WIDTH) as usize).max(1);
            ui.columns(count, |columns| {
                for (nth, section) in sections.iter().enumerate() {
                    view.show_section(&mut columns[nth % count], section);
                }
                for (process, nth) in processes.into_iter().zip(sections.len()..) {
                    self.show_environment(view, &mut columns[nth % count], process);
                }
            });
        });
    }
}

impl TrackDetailsPanel {
    fn show_environment(&mut self, view: SystemView<'_>, ui: &mut Ui, process: BranchId) {
        let is_asked_for = self.process == Some(process);
        section_title(
            ui,
            &format!(
                "Environment of {}",
                view.document.system.branch(process).name
            ),
        );
        let text = if is_asked_for {
            "Hide the environment"
        } else {
            "Show the environment"
        };
        let button = ui.horizontal(|ui| ui.button(text)).inner;
        if button
            .on_hover_text(
                "It may hold secrets. It is read from the trace each time, and never stored.",
            )
            .clicked()
        {
            self.process = (!is_asked_for).then_some(process);
            self.environment.forget();
        }
        match self.environment.latest().filter(|_| is_asked_for) {
            Some(Ok(variables)) if variables.is_empty() => hint(ui, "The trace has none."),
            Some(Ok(variables)) => view.show_facts(ui, variables),
            Some(Err(message)) => {
                ui.colored_label(view.theme.error, message);
            }
            None => ui.add_space(LARGE),
        }
    }
}
