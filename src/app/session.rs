//! The state, the overlay and the jobs, joined into one frame.

use std::time::{Duration, Instant};

use super::jobs::{Jobs, Patience};
use super::look_ahead::LookAhead;
use crate::gpu::{DensityPass, Gpu};
use crate::panels::CATALOG;
use crate::state::{Command, Job, State};
use crate::trace::cache::Cache;
use crate::ui::{self, Shell};

/// A trace that has just opened waits for its figures, and so appears whole rather than piece by
/// piece.
const FIRST_FIGURES_WAIT: Duration = Duration::from_millis(100);

pub struct Session {
    pub state: State,
    pub shell: Shell,
    /// What painting the canvases took in the latest frame.
    pub(super) canvas_time: Duration,
    jobs: Jobs,
    look_ahead: LookAhead,
}

impl Session {
    /// Also sets `context` up.
    pub fn new(context: &egui::Context, cache: Cache, state: State) -> Self {
        ui::install(context);
        Self {
            state,
            shell: Shell::new(&CATALOG),
            canvas_time: Duration::ZERO,
            jobs: Jobs::new(cache, context.clone()),
            look_ahead: LookAhead::default(),
        }
    }

    /// A software driver bins more slowly than the CPU does by itself.
    pub fn compute_on(&mut self, gpu: &Gpu) {
        self.jobs.density =
            (!gpu.is_software() && gpu.can_compute()).then(|| DensityPass::new(gpu));
    }

    pub fn apply(&mut self, command: impl Into<Command>) {
        if let Some(job) = self.state.apply(command.into()) {
            self.jobs.start(job, &self.state.settings);
        }
    }

    /// Blocks until no job is running or needed.
    pub fn finish_jobs(&mut self) {
        self.take_answers(Patience::ForAll);
    }

    /// Blocks until the density strip counts what is shown.
    pub(super) fn finish_density(&mut self) {
        while !self.density_is_right() {
            self.start_jobs();
            let Some(command) = self.jobs.next_answer(Patience::ForAll) else {
                return;
            };
            self.apply(command);
        }
    }

    fn density_is_right(&self) -> bool {
        let Some(document) = self.state.document() else {
            return true;
        };
        let counted = document
            .axis()
            .and_then(|axis| axis.density.as_ref())
            .map(|density| density.roots.as_slice());
        counted == document.density_subject().map(|subject| subject.roots)
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        self.look_ahead.stop();
        let was_empty = self.state.document().is_none();
        self.take_answers(Patience::None);
        if was_empty
            && let Some(document) = self.state.document()
            && document.has_quick_figures()
        {
            self.take_answers(Patience::ForFigures(Instant::now() + FIRST_FIGURES_WAIT));
        }
        let commands = self.shell.show(ui, &self.state);
        let mut is_changing = !commands.is_empty();
        for command in commands {
            self.apply(command);
        }
        // Panels must not paint answers that these commands have made wrong.
        is_changing |= self.ask_panels();
        if self.is_easing() {
            self.apply(Command::Animate(
                ui.input(|input| input.stable_dt).clamp(0.001, 0.25).into(),
            ));
            is_changing = true;
        }
        let painting = Instant::now();
        let commands = self.shell.paint(ui, &self.state);
        self.canvas_time = painting.elapsed();
        for command in commands {
            self.apply(command);
            is_changing = true;
        }
        // Painting is what finds a damaged page, and what it drew from one is wrong.
        if self
            .state
            .document()
            .is_some_and(|document| document.is_damaged())
        {
            ui.ctx().request_discard("the store is damaged");
            is_changing = true;
        }
        if is_changing {
            ui.ctx().request_repaint();
        }
    }

    /// Starts what would have slowed the frame that has just been submitted.
    pub fn after_frame(&mut self) {
        if self
            .state
            .tab()
            .is_some_and(|tab| tab.summarizing().is_some())
        {
            self.jobs.resume_import();
        }
        if self.is_easing()
            && !self.shell.skips_canvases
            && let Some(timeline) = self.state.timeline()
        {
            self.look_ahead
                .start(&timeline.trace(), self.shell.stretches_ahead(&self.state));
        }
    }

    fn is_easing(&self) -> bool {
        self.state
            .document()
            .is_some_and(|document| document.is_easing())
    }

    fn start_jobs(&mut self) {
        while let Some(job) = self.state.next_job() {
            self.jobs.start(job, &self.state.settings);
        }
        self.ask_panels();
    }

    /// Says whether any work was started.
    fn ask_panels(&mut self) -> bool {
        let works = self.shell.ask(&self.state);
        let has_work = !works.is_empty();
        for work in works {
            self.jobs.start(Job::Answer(work), &self.state.settings);
        }
        has_work
    }

    fn take_answers(&mut self, patience: Patience) {
        loop {
            self.start_jobs();
            match self.jobs.next_answer(patience) {
                Some(command) => self.apply(command),
                None => return,
            }
        }
    }
}
