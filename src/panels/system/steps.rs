//! Steps: where the GPU's time went in each, and which are not steady.

use egui::Ui;

use super::step_bars::show_step_bars;
use super::study::{StudyMemo, ask_for_study};
use crate::analysis::system::steps::Step;
use crate::state::system::SystemDocument;
use crate::state::{
    Asking, Availability, Command, Emptiness, PanelId, PanelInfo, TabGroup, TimelineCommand,
};
use crate::trace::Ticks;
use crate::trace::system::Domain;
use crate::ui::widgets::{TableBrowser, answer_of, header, hint, padded, two_columns, typed};
use crate::ui::{MEDIUM, Panel, PanelContext};

const NO_STEPS: &str = "No range marks steps here, and no run of kernels repeats. Type a part of the name of the ranges that are steps, or record with a schedule and call step() in torch.profiler.";

#[derive(Default)]
pub struct StepsPanel {
    study: StudyMemo,
    browser: TableBrowser,
}

impl Panel for StepsPanel {
    type Document = SystemDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("steps"),
        title: "Steps",
        meaning: "Compute, communication, copies and idle time in each step",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };
    const IS_OF_ONE_RUN: bool = true;

    fn availability(document: &SystemDocument) -> Availability {
        if document.system.has_kernels() || document.system.has_domain(Domain::Marker) {
            return Availability::Ready;
        }
        Availability::Unlisted(Emptiness {
            title: "No steps",
            advice: "Steps are found among ranges or kernels, and this trace has neither.",
        })
    }

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        ask_for_study(&mut self.study, document, asking);
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let Some(study) = answer_of(ui, &self.study) else {
            return;
        };
        let mut new_name = None;
        let mut show_name = |ui: &mut Ui| {
            ui.add_space(MEDIUM);
            ui.weak("Ranges named");
            new_name = typed(
                ui,
                "A part of the name of the ranges that are steps",
                110.0,
                document.options.step_name.clone(),
            );
        };
        if study.steps.is_empty() {
            header(ui, context.theme, show_name);
            padded(ui, |ui| hint(ui, NO_STEPS));
        } else {
            let [mut left, mut right] = two_columns(ui, context.theme, 0.66);
            let chosen = self.browser.chosen().and_then(|row| study.steps.get(row));
            let step = chosen.or(study.steps.iter().find(|step| step.is_steady()));
            let mut toggles_path = false;
            self.browser.show(
                &mut left,
                &study.step_table,
                self.study.generation,
                context,
                |ui| {
                    show_name(ui);
                    toggles_path = show_path_switch(ui, document, step);
                    ui.add(
                        egui::Label::new(egui::RichText::new(study.step_table.note).small().weak())
                            .truncate(),
                    );
                },
            );
            if let Some(row) =
                show_step_bars(&mut right, context.theme, &document.system, &study.steps)
            {
                self.browser.choose(row);
                context.send(Command::GoTo(study.steps[row].spot()));
            }
            if let Some(step) = step {
                follow_with_path(document, step, toggles_path, chosen.is_some(), context);
            }
        }
        if let Some(name) = new_name {
            context.intents.change_system(document, |options| {
                name.trim().clone_into(&mut options.step_name);
                options.critical_path = None;
            });
        }
    }
}

/// Says whether it was clicked.
fn show_path_switch(ui: &mut Ui, document: &SystemDocument, step: Option<&Step>) -> bool {
    let button =
        egui::Button::selectable(document.options.critical_path.is_some(), "Critical path");
    let response = ui.add_enabled(step.is_some_and(|step| step.pieces > 0), button);
    response
        .on_hover_text("Show on the timeline what the chosen step had to wait for")
        .clicked()
}

/// While a critical path is shown, it is that of the chosen step.
fn follow_with_path(
    document: &SystemDocument,
    step: &Step,
    toggles: bool,
    is_chosen: bool,
    context: &mut PanelContext<'_>,
) {
    let shown = document.options.critical_path;
    let wanted = match shown {
        Some(_) if toggles => None,
        Some(_) if is_chosen => Some(step.key()),
        None if toggles => Some(step.key()),
        _ => shown,
    };
    if wanted == shown {
        return;
    }
    context
        .intents
        .change_system(document, |options| options.critical_path = wanted);
    if wanted.is_some() {
        let span = step.span();
        context.send(TimelineCommand::ClearMeasure);
        context.send(TimelineCommand::ZoomTo(
            span.with_margin(Ticks(span.length().0 / 20)),
        ));
    }
}
