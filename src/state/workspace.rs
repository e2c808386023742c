//! The whole state: the tabs, and the settings.

use super::FileCommand;
use super::command::Command;
use super::document::Document;
use super::file_command::{Question, TableFile};
use super::job::{Browsing, Job};
use super::opening::{PanelOffer, offer_panels};
use super::request::{Loaded, Request, Ticket};
use super::settings::Settings;
use super::tab::Tab;
use super::timeline::Timeline;
use crate::analysis::density;
use crate::read::Trust;

pub struct State {
    pub settings: Settings,
    pub tabs: Vec<Tab>,
    pub active: usize,
    /// Draws every event as its own quad, to show what aggregation saves.
    pub draws_every_event: bool,
    pub browse_ended_empty: bool,
    pub question: Option<Question>,
    /// How the latest save went.
    pub message: Option<String>,
    /// What went wrong in a job, until the user has seen it.
    pub fault: Option<String>,
    /// What follows once changes are saved or discarded.
    pub(super) waiting_command: Option<Box<Command>>,
    pub(super) saves_running: usize,
    /// What the question for a path is about.
    pub table_to_save: Option<TableFile>,
    panels: Vec<PanelOffer>,
    tickets: u64,
}

impl State {
    /// Each document gets those of `panels` that suit it.
    pub fn new(settings: Settings, panels: Vec<PanelOffer>) -> Self {
        Self {
            settings,
            tabs: Vec::new(),
            active: 0,
            draws_every_event: false,
            browse_ended_empty: false,
            question: None,
            message: None,
            fault: None,
            waiting_command: None,
            saves_running: 0,
            table_to_save: None,
            panels,
            tickets: 0,
        }
    }

    pub fn tab(&self) -> Option<&Tab> {
        self.tabs.get(self.active)
    }

    /// The one in view, which is none while its tab loads another.
    pub fn document(&self) -> Option<&dyn Document> {
        self.tab()
            .filter(|tab| tab.loading.is_none())?
            .document
            .as_deref()
    }

    /// `None` unless the document in view is of this kind.
    pub fn document_as<D: Document>(&self) -> Option<&D> {
        self.document()?.downcast()
    }

    pub fn timeline(&self) -> Option<&dyn Timeline> {
        self.document()?.timeline()
    }

    /// Adds a tab for a trace that is loaded already.
    pub fn adopt(&mut self, request: Request, loaded: Loaded) {
        let ticket = self.add_tab(request);
        self.tabs[self.active].finish_loading(ticket, loaded, &self.panels, &mut self.settings);
    }

    /// Adds a tab for a document that was not read from a trace.
    pub fn adopt_document(&mut self, request: Request, mut document: Box<dyn Document>) {
        self.add_tab(request);
        offer_panels(&mut *document, &self.panels, &self.settings);
        self.tabs[self.active].hold(document, None);
    }

    pub fn apply(&mut self, command: Command) -> Option<Job> {
        match command {
            Command::Open(request) => {
                self.browse_ended_empty = false;
                // A second try takes the place of the one that failed.
                if self
                    .tab()
                    .is_some_and(|tab| tab.failure.is_some() && tab.located().is_none())
                {
                    self.tabs.remove(self.active);
                }
                self.add_tab(request.clone());
                return self.load(request);
            }
            Command::ChooseDispatch(_) if self.put_off_if_unsaved(self.active, &command) => {}
            Command::ChooseDispatch(chosen) => {
                let source = self.tab()?.source.as_ref()?.with_dispatch(chosen)?;
                return self.load(Request::Source(source));
            }
            Command::CancelLoading => {
                let tab = self.tabs.get_mut(self.active)?;
                let was_loading = tab.loading.take().is_some();
                if tab.is_partial()
                    || was_loading && tab.document.is_none() && tab.failure.is_none()
                {
                    return self.apply(Command::CloseTab(self.active));
                }
            }
            Command::ActivateTab(index) => {
                self.active = index.min(self.tabs.len().saturating_sub(1))
            }
            Command::CloseTab(index) if self.put_off_if_unsaved(index, &command) => {}
            Command::CloseTab(index) => {
                self.tabs.get(index)?;
                self.tabs.remove(index);
                return self.apply(Command::ActivateTab(
                    self.active - usize::from(index < self.active),
                ));
            }
            Command::SetTheme(theme) => self.settings.theme = theme,
            Command::Browse { is_folder } => {
                return Some(Job::Browse(Browsing::Trace { is_folder }));
            }
            Command::BrowseEndedEmpty => self.browse_ended_empty = true,
            Command::Quit if self.saves_running > 0 => {
                self.waiting_command = Some(Box::new(command))
            }
            Command::Quit
                if (0..self.tabs.len()).any(|tab| self.put_off_if_unsaved(tab, &command)) => {}
            Command::Quit => return Some(Job::Quit),
            Command::SetDock(dock) => self.settings.panes = dock,
            Command::SetDerivedCounters(text) => self.settings.derived_counters = text,
            Command::SetMetrics(text) => {
                self.settings.metrics = text;
                for document in self.tabs.iter_mut().filter_map(|tab| tab.document.as_mut()) {
                    document.follow_settings(&self.settings);
                }
            }
            Command::Document(command) => {
                self.change_document(|document| command.apply_to(document))
            }
            Command::Stack(command) => {
                self.change_document(|document| document.stack_mut().apply(command))
            }
            Command::GoTo(spot) => self.document_mut()?.go_to(spot),
            Command::FollowLink(position) => return self.follow_link(position),
            Command::GoToKernelIn(tab) => return self.go_to_kernel_in(tab),
            Command::BackToKernel => return self.back_to_kernel(),
            Command::Timeline(command) => {
                let document = self.document_mut()?;
                document.navigate(document.stack().time_panel()?, command);
            }
            Command::TimelineIn(panel, command) => self.document_mut()?.navigate(panel, command),
            Command::Animate(seconds) => {
                for axis in self.document_mut()?.timeline_mut()?.axes_mut() {
                    axis.animate(seconds);
                }
            }
            // What is noted or saved of a part would not fit the whole.
            Command::Project(_)
            | Command::File(FileCommand::SaveProject | FileCommand::AskForPath(_))
                if self.tab().is_some_and(Tab::is_partial) => {}
            Command::Project(command) => {
                let tab = self.tabs.get_mut(self.active)?;
                tab.project.apply(command, tab.document.as_deref_mut()?);
                if self.saves_running == 0 {
                    self.message = None;
                }
            }
            Command::File(command) => return self.apply_to_files(command),
            Command::Answered => {
                for document in self.tabs.iter_mut().filter_map(|tab| tab.document.as_mut()) {
                    document.collect_answers();
                }
            }
            Command::JobFailed(cause) => {
                self.fault = Some(format!(
                    "A view could not be worked out, because of a fault in wavelens itself: {cause}"
                ));
                return self.apply(Command::Answered);
            }
            Command::DismissFault => self.fault = None,
            Command::Previewed(ticket, loaded) => {
                let serial = self.new_ticket();
                let tab = self.tabs.iter_mut().find(|tab| tab.awaits(ticket))?;
                tab.show_preview(ticket, serial, *loaded, &self.panels, &mut self.settings);
            }
            Command::Loaded(ticket, loaded) => {
                let tab = self.tabs.iter_mut().find(|tab| tab.awaits(ticket))?;
                if tab.summarizing().is_some() && !tab.is_partial() {
                    tab.finish_summarizing(loaded.result);
                } else {
                    tab.finish_loading(ticket, *loaded, &self.panels, &mut self.settings);
                }
            }
            Command::FoundStale(stale) => {
                let ticket = self.new_ticket();
                return self
                    .tabs
                    .iter_mut()
                    .find(|tab| tab.ticket == stale)?
                    .rebuild(ticket);
            }
            Command::DensityReady(ticket, axis, question, density) => {
                let tab = self.tabs.iter_mut().find(|tab| tab.ticket == ticket)?;
                let axis = &mut tab.document.as_mut()?.timeline_mut()?.axes_mut()[axis.0];
                if axis.density_question == Some(question) {
                    axis.density = Some(density);
                }
            }
        }
        None
    }

    /// The work that the document needs and has not asked for yet.
    pub fn next_job(&mut self) -> Option<Job> {
        if self.document()?.is_damaged() {
            let ticket = self.new_ticket();
            return self.tabs[self.active].rebuild(ticket);
        }
        match self
            .document_mut()?
            .next_work()
            .or_else(|| self.work_for_links())
        {
            Some(work) => Some(Job::Answer(work)),
            None => self.density_job(),
        }
    }

    fn density_job(&mut self) -> Option<Job> {
        let ticket = self.tab()?.ticket;
        let document = self.document_mut()?;
        let axis_id = document.strip_axis()?;
        let timeline = document.timeline_mut()?;
        let trace = timeline.trace();
        let roots = timeline.density_subject(axis_id).roots;
        let axis = &timeline.axes()[axis_id.0];
        let is_asked = axis
            .density_question
            .as_ref()
            .is_some_and(|(asked, span)| asked == roots && *span == axis.bounds);
        if is_asked || density::awaits_summaries(&trace, roots) {
            return None;
        }
        let roots = roots.to_vec();
        let axis = &mut timeline.axes_mut()[axis_id.0];
        axis.density_question = Some((roots.clone(), axis.bounds));
        Some(Job::Density {
            ticket,
            axis: axis_id,
            trace,
            roots,
            span: axis.bounds,
            earlier: axis.density.clone(),
        })
    }

    /// Into the active tab.
    pub(super) fn load(&mut self, request: Request) -> Option<Job> {
        let ticket = self.new_ticket();
        Some(
            self.tabs
                .get_mut(self.active)?
                .load(request, Trust::SameIndex, ticket),
        )
    }

    fn document_mut(&mut self) -> Option<&mut dyn Document> {
        self.tabs.get_mut(self.active)?.document.as_deref_mut()
    }

    /// For a change that may open or close panels.
    fn change_document(&mut self, change: impl FnOnce(&mut dyn Document)) {
        let Some(document) = self.document_mut() else {
            return;
        };
        let before = document.stack().stored();
        change(document);
        let after = document.stack().stored();
        if document.remembers_panels() && after != before {
            self.settings.views = after;
        }
    }

    fn add_tab(&mut self, request: Request) -> Ticket {
        let ticket = self.new_ticket();
        self.active = self.tabs.len();
        self.question = None;
        self.waiting_command = None;
        self.tabs.push(Tab::new(request, ticket));
        ticket
    }

    fn new_ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }
}
