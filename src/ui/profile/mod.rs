//! The window of a counter profile: the choice of workload and kernel, above its panels.

use egui::{Sense, Ui};

use super::panel_host::PanelHost;
use super::widgets::{choice, header, notice};
use super::window::Window;
use super::{Intents, MEDIUM, SMALL, show_warning_notices};
use crate::state::profile::{Baseline, ProfileCommand, ProfileDocument};
use crate::state::{Command, Document};
use crate::table::Spot;
use crate::text::format::{counted, seconds};
use crate::text::names::clipped;

/// A list of more would be slow to open. The Summary has them all.
const MOST_LISTED: usize = 500;
const LONGEST_NAME: usize = 90;

pub struct ProfileWindow;

impl Window for ProfileWindow {
    fn is_for(&self, document: &dyn Document) -> bool {
        document.downcast::<ProfileDocument>().is_some()
    }

    fn show(&mut self, ui: &mut Ui, host: &mut PanelHost<'_>) {
        let Some(document) = host.document.downcast::<ProfileDocument>() else {
            return;
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        header(ui, host.theme, |ui| {
            ui.spacing_mut().item_spacing.x = SMALL;
            choose_workload(ui, document, host.intents);
            choose_subject(ui, document, host.intents);
            choose_baseline(ui, document, host.intents);
        });
        header(ui, host.theme, |ui| host.show_tabs(ui));
        show_warning_notices(ui, host.state, host.intents);
        if !document.caveats.is_empty() {
            notice(ui, host.theme, &document.caveats.join(" "), Sense::hover());
        }
        host.show_stack(ui);
    }

    fn contents(&self, document: &dyn Document) -> String {
        let Some(workload) = document.downcast().map(ProfileDocument::workload) else {
            return String::new();
        };
        let kernels = counted(workload.kernels.len() as u64, "kernel");
        format!(
            "{kernels}, {} in all, on {}",
            seconds(workload.time_ns() * 1e-9),
            workload.machine.describe()
        )
    }
}

fn label(ui: &mut Ui, text: &str) {
    ui.add_space(MEDIUM);
    ui.weak(text);
}

fn choose_workload(ui: &mut Ui, document: &ProfileDocument, intents: &mut Intents) {
    let names = &document.workload_names;
    if names.len() > 1 {
        label(ui, "Workload");
        if let Some(chosen) = choice(
            ui,
            "Workload",
            150.0,
            document.chosen,
            || 0..names.len(),
            |position| names[position].clone(),
        ) {
            intents.send(ProfileCommand::ChooseWorkload(chosen));
        }
    }
}

fn kernel_name(document: &ProfileDocument, kernel: usize) -> String {
    clipped(&document.view.metrics.kernel_names[kernel], LONGEST_NAME)
}

fn choose_subject(ui: &mut Ui, document: &ProfileDocument, intents: &mut Intents) {
    let workload = document.workload();
    let subject = document.view.subject;
    label(ui, "Kernel");
    let kernels = || (0..workload.kernels.len()).take(MOST_LISTED);
    if let Some(kernel) = choice(ui, "Kernel", 260.0, subject.kernel, kernels, |kernel| {
        kernel_name(document, kernel)
    }) {
        intents.send(Command::GoTo(Spot::Kernel {
            kernel,
            dispatch: None,
        }));
    }
    let positions = &workload.kernels[subject.kernel].dispatches;
    if positions.len() == 1 || workload.is_analysed {
        return;
    }
    let dispatches = || {
        [None]
            .into_iter()
            .chain(positions.iter().copied().map(Some).take(MOST_LISTED))
    };
    let name = |dispatch: Option<usize>| match dispatch {
        Some(position) => format!("Dispatch {}", workload.dispatches[position].id),
        None => format!("All {} dispatches", positions.len()),
    };
    if let Some(dispatch) = choice(ui, "Dispatch", 130.0, subject.dispatch, dispatches, name) {
        intents.send(Command::GoTo(Spot::Kernel {
            kernel: subject.kernel,
            dispatch,
        }));
    }
}

fn choose_baseline(ui: &mut Ui, document: &ProfileDocument, intents: &mut Intents) {
    let kernel_count = document.workload().kernels.len();
    if kernel_count == 1 && document.workloads.len() == 1 {
        return;
    }
    let baselines = || {
        let workloads =
            (0..document.workloads.len()).filter(|&workload| workload != document.chosen);
        let kernels = (0..kernel_count).take(MOST_LISTED).map(Baseline::Kernel);
        [Baseline::None]
            .into_iter()
            .chain(workloads.map(Baseline::Workload))
            .chain(kernels)
    };
    let name = |baseline| match baseline {
        Baseline::None => "Nothing".to_owned(),
        Baseline::Workload(workload) => format!("Workload {}", document.workload_names[workload]),
        Baseline::Kernel(kernel) => kernel_name(document, kernel),
    };
    label(ui, "Compared with");
    if let Some(baseline) = choice(
        ui,
        "Baseline",
        180.0,
        document.view.baseline,
        baselines,
        name,
    ) {
        intents.send(ProfileCommand::SetBaseline(baseline));
    }
}
