//! Ranks against steps, as a heat map.

use std::collections::BTreeMap;

use egui::{Ui, vec2};

use super::step_bars::describe_step;
use crate::analysis::system::report::Study;
use crate::analysis::system::steps::Step;
use crate::state::Command;
use crate::text::format::nanoseconds;
use crate::trace::system::SystemTrace;
use crate::ui::timeline::{Painting, Placement};
use crate::ui::widgets::{ListRow, choice, clicked_point, interact, resting_pointer};
use crate::ui::{MEDIUM, PanelContext, SMALL, px_of};
use crate::view::{HeatMap, HeatMapScene};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Figure {
    #[default]
    OthersWaited,
    Length,
    Compute,
    Communication,
    Idle,
}

impl Figure {
    const ALL: [Self; 5] = [
        Self::OthersWaited,
        Self::Length,
        Self::Compute,
        Self::Communication,
        Self::Idle,
    ];

    fn title(self) -> &'static str {
        [
            "Others waited for it",
            "Step time",
            "Compute",
            "Communication",
            "Idle",
        ][self as usize]
    }

    fn of(self, step: &Step, study: &Study) -> i64 {
        let [compute, communication, _, idle] = step.parts();
        match self {
            Self::OthersWaited => study.caused_waiting.get(&step.key()).copied().unwrap_or(0),
            Self::Length => step.length(),
            Self::Compute => compute,
            Self::Communication => communication,
            Self::Idle => idle,
        }
    }
}

#[derive(Default)]
pub struct RankMap {
    figure: Figure,
    /// Its values are in the order of the study's steps.
    map: HeatMap,
    /// The generation of the study, and the figure, that `map` is of.
    edition: Option<(u64, Figure)>,
}

impl RankMap {
    pub fn has_ranks(study: &Study) -> bool {
        let owner = |step: &Step| (step.source, step.process);
        study
            .steps
            .iter()
            .any(|step| owner(step) != owner(&study.steps[0]))
    }

    pub fn show_choice(&mut self, ui: &mut Ui) {
        if let Some(figure) = choice(
            ui,
            "What the colours show",
            150.0,
            self.figure,
            || Figure::ALL,
            |figure| figure.title().to_owned(),
        ) {
            self.figure = figure;
        }
    }

    /// Fills the rest of `ui`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        system: &SystemTrace,
        study: &Study,
        generation: u64,
        context: &mut PanelContext<'_>,
    ) {
        if self.edition.replace((generation, self.figure)) != self.edition {
            self.map = map_of(system, study, self.figure);
        }
        let body = ui.available_rect_before_wrap().shrink2(vec2(MEDIUM, SMALL));
        let Some(mut placement) = Placement::new(ui, context.info.id, body, 0.0) else {
            return;
        };
        let response = interact(ui, body, "Ranks against steps");
        if let Some(at) = clicked_point(&response) {
            let scene = HeatMapScene::new(
                &self.map,
                context.theme,
                placement.area(),
                placement.pixels_per_point,
            );
            if let Some(position) = scene.pick(px_of(at, placement.pixels_per_point)) {
                context.send(Command::GoTo(study.steps[position].spot()));
            }
        }
        placement.hover = resting_pointer(&response);
        context.paint_later(placement);
    }

    pub fn paint(
        &self,
        ui: &mut Ui,
        system: &SystemTrace,
        study: &Study,
        painting: &mut Painting<'_>,
    ) {
        let placement = painting.placement;
        let theme = painting.theme;
        let scene = HeatMapScene::new(
            &self.map,
            theme,
            placement.area(),
            placement.pixels_per_point,
        );
        let hovered = placement.hovered_px().and_then(|at| scene.pick(at));
        painting.draw(
            placement.body,
            || scene.draw(hovered, |value| nanoseconds(value as i64)),
            |_| {
                if let Some(step) = hovered.and_then(|position| study.steps.get(position)) {
                    placement.show_tooltip(ui, |ui| {
                        describe_step(ui, theme, system, step);
                        let waited = Figure::OthersWaited;
                        ListRow::fact(theme, waited.title(), &nanoseconds(waited.of(step, study)))
                            .show(ui, theme);
                    });
                }
            },
        );
    }
}

/// The steps of one rank follow each other.
fn map_of(system: &SystemTrace, study: &Study, figure: Figure) -> HeatMap {
    let mut map = HeatMap::default();
    let mut rows = BTreeMap::from_iter(study.steps.iter().map(|step| (step.number, 0)));
    for (position, (number, row)) in rows.iter_mut().enumerate() {
        *row = position;
        map.row_names.push(format!("Step {number}"));
    }
    let ranks = study
        .steps
        .chunk_by(|left, right| (left.source, left.process) == (right.source, right.process));
    for (column, steps) in ranks.enumerate() {
        map.column_names.push(steps[0].owner(system));
        map.values.extend(
            steps
                .iter()
                .map(|step| ([column, rows[&step.number]], figure.of(step, study) as f64)),
        );
    }
    map
}
