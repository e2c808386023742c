//! The whole state: the tabs, and the settings.

use super::command::Command;
use super::content::Content;
use super::file_command::Question;
use super::job::{Browsing, Job};
use super::request::{Loaded, Request, Ticket};
use super::settings::Settings;
use super::system::SystemDocument;
use super::tab::{Loading, Tab};
use super::thread::Document;
use super::timeline::Axis;
use crate::analysis::density;
use crate::read::{Located, Source, Trust};

#[derive(Default)]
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
    pub(super) put_off: Option<Box<Command>>,
    pub(super) saves_running: usize,
    tickets: u64,
}

impl State {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            ..Self::default()
        }
    }

    pub fn tab(&self) -> Option<&Tab> {
        self.tabs.get(self.active)
    }

    /// The trace in view, which is none while its tab loads another.
    pub fn content(&self) -> Option<&Content> {
        self.tab()
            .filter(|tab| tab.loading.is_none())?
            .content
            .as_ref()
    }

    pub fn document(&self) -> Option<&Document> {
        self.content()?.thread()
    }

    pub fn system(&self) -> Option<&SystemDocument> {
        self.content()?.system()
    }

    /// Adds a tab for a trace that is loaded already.
    pub fn adopt(&mut self, request: Request, loaded: Loaded) {
        let ticket = self.add_tab(request);
        self.tabs[self.active].finish_loading(ticket, loaded, &mut self.settings);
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
            Command::ChooseDispatch(_) if self.asks_first(self.active, &command) => {}
            Command::ChooseDispatch(chosen) => {
                let located = self
                    .tab()?
                    .located()
                    .filter(|located| chosen < located.dispatches.len())?
                    .clone();
                return self.load(Request::Source(Source::Threads(Located {
                    chosen,
                    ..located
                })));
            }
            Command::CancelLoading => {
                let tab = self.tabs.get_mut(self.active)?;
                if tab.loading.take().is_some() && tab.content.is_none() && tab.failure.is_none() {
                    return self.apply(Command::CloseTab(self.active));
                }
            }
            Command::ActivateTab(index) => {
                self.active = index.min(self.tabs.len().saturating_sub(1))
            }
            Command::CloseTab(index) if self.asks_first(index, &command) => {}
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
            Command::Quit if self.saves_running > 0 => self.put_off = Some(Box::new(command)),
            Command::Quit if (0..self.tabs.len()).any(|tab| self.asks_first(tab, &command)) => {}
            Command::Quit => return Some(Job::Quit),
            Command::SetDock(dock) => self.settings.panes = dock,
            Command::SetDerivedCounters(text) => {
                for tab in &mut self.tabs {
                    if let Some(Content::Thread(document)) = &mut tab.content {
                        document.derived_counters.clone_from(&text);
                        document.refresh();
                    }
                }
                self.settings.derived_counters = text;
            }
            Command::Document(command) => {
                let Content::Thread(document) = self.tabs.get_mut(self.active)?.content.as_mut()?
                else {
                    return None;
                };
                let before = document.stack.clone();
                document.apply(command);
                if document.stack != before {
                    self.settings.views = document.stack.clone();
                }
            }
            Command::System(command) => {
                let Content::System(document) = self.content_mut()? else {
                    return None;
                };
                document.apply(command);
            }
            Command::Inquire(command) => self.content_mut()?.inquire(command),
            Command::OpenWaves(link) => return self.open_waves(link),
            Command::BackToKernel => return self.back_to_kernel(),
            Command::Timeline(command) => self.content_mut()?.navigate(command),
            Command::Animate(seconds) => self.content_mut()?.animate(seconds),
            Command::Project(command) => {
                let tab = self.tabs.get_mut(self.active)?;
                tab.project.apply(command, tab.content.as_mut()?);
                self.message.take_if(|_| self.saves_running == 0);
            }
            Command::File(command) => return self.apply_to_files(command),
            Command::Answered => self
                .tabs
                .iter_mut()
                .filter_map(|tab| tab.content.as_mut())
                .for_each(Content::collect_answers),
            Command::JobFailed(cause) => {
                self.fault = Some(format!(
                    "A view could not be worked out, because of a fault in wavelens itself: {cause}"
                ));
                return self.apply(Command::Answered);
            }
            Command::DismissFault => self.fault = None,
            Command::Previewed(ticket, loaded) => {
                let tab = self
                    .tabs
                    .iter_mut()
                    .find(|tab| Loading::is(&tab.loading, ticket))?;
                let loading = tab.loading.take();
                tab.finish_loading(ticket, *loaded, &mut self.settings);
                tab.summarizing = loading;
            }
            Command::Loaded(ticket, loaded) => {
                if let Some(tab) = self
                    .tabs
                    .iter_mut()
                    .find(|tab| Loading::is(&tab.summarizing, ticket))
                {
                    tab.finish_summarizing(loaded.result);
                } else {
                    let tab = self
                        .tabs
                        .iter_mut()
                        .find(|tab| Loading::is(&tab.loading, ticket))?;
                    tab.finish_loading(ticket, *loaded, &mut self.settings);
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
                let axis = self
                    .tabs
                    .iter_mut()
                    .find(|tab| tab.ticket == ticket)?
                    .content
                    .as_mut()?
                    .axis_mut(axis);
                if axis.density_question == Some(question) {
                    axis.density = Some(density);
                }
            }
        }
        None
    }

    /// The work that the view needs and has not asked for yet.
    pub fn next_job(&mut self) -> Option<Job> {
        let trace = self.content()?.trace();
        let ticket = self.tab()?.ticket;
        if self.content()?.is_damaged() {
            let ticket = self.new_ticket();
            return self.tabs[self.active].rebuild(ticket);
        }
        let content = self.content_mut()?;
        if let Some(work) = content.next_work() {
            return Some(Job::Answer(work));
        }
        let (kind, roots) = content.density_roots();
        let is_asked = |axis: &Axis| {
            axis.density_question
                .as_ref()
                .is_some_and(|(asked, span)| asked == roots && *span == axis.bounds)
        };
        if is_asked(content.axis_of(kind)) || density::awaits_summaries(&trace, roots) {
            return None;
        }
        let roots = roots.to_vec();
        let axis = content.axis_mut(kind);
        axis.density_question = Some((roots.clone(), axis.bounds));
        Some(Job::Density {
            ticket,
            axis: kind,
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

    fn content_mut(&mut self) -> Option<&mut Content> {
        self.tabs.get_mut(self.active)?.content.as_mut()
    }

    fn add_tab(&mut self, request: Request) -> Ticket {
        let ticket = self.new_ticket();
        self.active = self.tabs.len();
        self.question = None;
        self.put_off = None;
        self.tabs.push(Tab::new(request, ticket));
        ticket
    }

    fn new_ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }
}
