//! The state, the overlay and the jobs, joined into one frame.

use super::jobs::Jobs;
use crate::gpu::{DensityPass, Gpu};
use crate::state::{Command, Content, State};
use crate::trace::cache::Cache;
use crate::ui::{self, Shell};

pub struct Session {
    pub state: State,
    pub shell: Shell,
    jobs: Jobs,
}

impl Session {
    /// Also sets `context` up.
    pub fn new(context: &egui::Context, gpu: &Gpu, cache: Cache, state: State) -> Self {
        ui::install(context);
        Self {
            state,
            shell: Shell::default(),
            jobs: Jobs::new(cache, DensityPass::new(gpu), context.clone()),
        }
    }

    pub fn apply(&mut self, command: impl Into<Command>) {
        if let Some(job) = self.state.apply(command.into()) {
            self.jobs.start(job);
        }
    }

    /// Blocks until no job is running or needed.
    pub fn finish_jobs(&mut self) {
        self.take_answers(true);
    }

    pub fn show(&mut self, ui: &mut egui::Ui) {
        self.take_answers(false);
        let commands = self.shell.show(ui, &self.state);
        let mut is_changing = !commands.is_empty();
        commands.into_iter().for_each(|command| self.apply(command));
        if self.state.content().is_some_and(Content::is_easing) {
            self.apply(Command::Animate(ui.input(|input| input.stable_dt).clamp(0.001, 0.25).into()));
            is_changing = true;
        }
        for command in self.shell.paint(ui, &self.state) {
            self.apply(command);
            is_changing = true;
        }
        // Painting is what finds a damaged page, and what it drew from one is wrong.
        if self.state.content().is_some_and(Content::is_damaged) {
            ui.ctx().request_discard("the store is damaged");
            is_changing = true;
        }
        if is_changing {
            ui.ctx().request_repaint();
        }
    }

    fn take_answers(&mut self, wait: bool) {
        loop {
            if let Some(job) = self.state.next_job() {
                self.jobs.start(job);
            }
            match self.jobs.next_answer(wait) {
                Some(command) => self.apply(command),
                None => return,
            }
        }
    }
}
