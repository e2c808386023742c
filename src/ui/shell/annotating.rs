//! Adding an annotation, which takes a few frames.

use egui::Ui;

use crate::state::{OfferedPanel, Project, ProjectCommand, Stack, StackCommand, State};
use crate::ui::intents::Intents;
use crate::ui::timeline::Layout;
use crate::ui::timeline::pins::{self, PinArea};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Annotating {
    #[default]
    Idle,
    Pinning,
    Focusing,
}

impl Annotating {
    /// It needs a panel over time, which may have to open first.
    pub fn begin(&mut self, stack: &Stack, intents: &mut Intents) {
        if !stack.shown_over_time().any(OfferedPanel::is_ready) {
            let mut offered = stack.offered().iter();
            let Some(panel) = offered.find(|panel| panel.info.time.is_some() && panel.is_ready())
            else {
                return;
            };
            intents.send(StackCommand::Toggle(panel.info.id));
        }
        *self = Self::Pinning;
    }

    /// Shows the annotations, and takes the next step with a new one.
    pub fn show(&mut self, ui: &Ui, state: &State, layout: &Layout, intents: &mut Intents) {
        let (Some(tab), Some(document)) = (state.tab(), state.document()) else {
            return;
        };
        let project = &tab.project;
        if *self == Self::Idle && project.notes.annotations.is_empty() {
            return;
        }
        let mut placements = Vec::from_iter(&layout.placements);
        placements.sort_by_key(|placement| Some(placement.panel) != document.stack().focus());
        let areas = Vec::from_iter(
            placements
                .into_iter()
                .filter_map(|placement| PinArea::of(placement, state)),
        );
        for area in &areas {
            area.show(ui, state.settings.theme.theme(), project, intents);
        }
        match (*self, areas.first()) {
            (Self::Pinning, Some(area)) => {
                let pointer = ui
                    .ctx()
                    .pointer_hover_pos()
                    .filter(|&pointer| area.canvas.contains(pointer));
                let point = pointer.unwrap_or(area.canvas.lerp_inside(egui::vec2(0.5, 0.15)));
                intents.send(ProjectCommand::Annotate(area.pin_at(ui, point)));
                *self = Self::Focusing;
            }
            // The panel that was laid out has no room to pin anything to.
            (Self::Pinning, None) if layout.is_current(state, document) => *self = Self::Idle,
            (Self::Focusing, _) => self.focus_latest(ui, project),
            _ => {}
        }
    }

    /// A card is laid out unseen at first, and cannot hold the focus then.
    fn focus_latest(&mut self, ui: &Ui, project: &Project) {
        let id = project
            .notes
            .annotations
            .last()
            .map(|note| pins::text_id(note.id));
        let field = id.and_then(|id| ui.ctx().read_response(id));
        if let Some(field) = &field {
            field.request_focus();
        }
        if field.is_none_or(|field| field.enabled()) {
            *self = Self::Idle;
        }
        ui.ctx().request_repaint();
    }
}
