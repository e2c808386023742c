//! The whole state: the tabs, and their loading.

use std::sync::Arc;

use super::command::{Command, Job, Loaded, Request, Ticket};
use super::document::Document;
use super::settings::Settings;
use crate::read::{Located, Trust};
use crate::trace::Progress;
use crate::trace::thread::ThreadTrace;

pub struct Tab {
    pub title: String,
    /// The dispatches to choose from, once the path has been looked at.
    pub located: Option<Located>,
    pub document: Option<Document>,
    pub failure: Option<String>,
    /// Names the load that `document` came from.
    ticket: Ticket,
    loading: Option<Loading>,
    /// How the latest load treated the cache.
    trust: Trust,
}

struct Loading {
    ticket: Ticket,
    request: Request,
    progress: Arc<Progress>,
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Tab {
    pub fn progress(&self) -> Option<&Progress> {
        self.loading.as_ref().map(|loading| &*loading.progress)
    }
}

#[derive(Default)]
pub struct State {
    pub settings: Settings,
    pub tabs: Vec<Tab>,
    pub active: usize,
    /// Draws every event as its own quad, to show what aggregation saves.
    pub draws_every_event: bool,
    pub browse_ended_empty: bool,
    tickets: u64,
}

impl State {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    pub fn tab(&self) -> Option<&Tab> {
        self.tabs.get(self.active)
    }

    /// The trace in view, which is none while its tab loads another.
    pub fn document(&self) -> Option<&Document> {
        self.tab().filter(|tab| tab.loading.is_none())?.document.as_ref()
    }

    /// Adds a tab for a trace that is loaded already.
    pub fn adopt(&mut self, title: String, located: Option<Located>, thread: Arc<ThreadTrace>) {
        self.add_tab(title);
        let tab = &mut self.tabs[self.active];
        (tab.located, tab.document) = (located, Some(Document::new(thread, &self.settings)));
    }

    pub fn apply(&mut self, command: Command) -> Option<Job> {
        match command {
            Command::Open(request) => {
                self.browse_ended_empty = false;
                // A second try takes the place of the one that failed.
                if self.tab().is_some_and(|tab| tab.failure.is_some() && tab.located.is_none()) {
                    self.tabs.remove(self.active);
                }
                self.add_tab(request.title());
                return Some(self.load(self.active, request, Trust::SameIndex));
            }
            Command::ChooseDispatch(chosen) => {
                let located =
                    self.tab()?.located.clone().filter(|located| chosen < located.dispatches.len())?;
                return Some(self.load(
                    self.active,
                    Request::Dispatch(Located { chosen, ..located }),
                    Trust::SameIndex,
                ));
            }
            Command::CancelLoading => {
                let tab = self.tabs.get_mut(self.active)?;
                if tab.loading.take().is_some() && tab.document.is_none() && tab.failure.is_none() {
                    return self.apply(Command::CloseTab(self.active));
                }
            }
            Command::ActivateTab(index) => self.active = index.min(self.tabs.len().saturating_sub(1)),
            Command::CloseTab(index) => {
                self.tabs.get(index)?;
                self.tabs.remove(index);
                return self.apply(Command::ActivateTab(self.active - usize::from(index < self.active)));
            }
            Command::SetTheme(theme) => self.settings.theme = theme,
            Command::Browse => return Some(Job::Browse),
            Command::BrowseEndedEmpty => self.browse_ended_empty = true,
            Command::Quit => return Some(Job::Quit),
            Command::SetDock(dock) => self.settings.panes = dock,
            Command::SetDerivedCounters(text) => {
                for document in self.tabs.iter_mut().filter_map(|tab| tab.document.as_mut()) {
                    document.derived_counters.clone_from(&text);
                    document.refresh();
                }
                self.settings.derived_counters = text;
            }
            Command::Document(command) => {
                let document = self.tabs.get_mut(self.active)?.document.as_mut()?;
                let before = document.stack.clone();
                document.apply(command);
                if document.stack != before {
                    self.settings.views = document.stack.clone();
                }
            }
            Command::Answered => {
                self.tabs
                    .iter_mut()
                    .filter_map(|tab| tab.document.as_mut())
                    .for_each(Document::collect_answers);
            }
            Command::Loaded(ticket, loaded) => self.finish_loading(ticket, loaded),
            Command::FoundStale(ticket) => {
                return self.rebuild(self.tabs.iter().position(|tab| tab.ticket == ticket)?);
            }
            Command::DensityReady(ticket, axis, question, density) => {
                let document = self.tabs.iter_mut().find(|tab| tab.ticket == ticket)?.document.as_mut()?;
                let axis = &mut document.axes[axis as usize];
                if axis.density_question == Some(question) {
                    axis.density = Some(density);
                }
            }
        }
        None
    }

    /// The work that the view needs and has not asked for yet.
    pub fn next_job(&mut self) -> Option<Job> {
        if self.document()?.thread.trace.is_damaged() {
            return self.rebuild(self.active);
        }
        let tab = &mut self.tabs[self.active];
        let document = tab.document.as_mut()?;
        if let Some(work) = document.works.pop() {
            return Some(Job::Answer(work));
        }
        let axis = document.stack.strip_axis();
        let (roots, span) = (document.density_roots(axis), document.axis(axis).bounds);
        let question = Some((roots.clone(), span));
        let is_needed =
            std::mem::replace(&mut document.axes[axis as usize].density_question, question.clone())
                != question;
        is_needed.then(|| Job::Density {
            ticket: tab.ticket,
            axis,
            trace: Arc::clone(&document.thread),
            roots,
            span,
        })
    }

    fn add_tab(&mut self, title: String) {
        let ticket = self.new_ticket();
        self.active = self.tabs.len();
        self.tabs.push(Tab {
            title,
            located: None,
            document: None,
            failure: None,
            ticket,
            loading: None,
            trust: Trust::SameIndex,
        });
    }

    fn new_ticket(&mut self) -> Ticket {
        self.tickets += 1;
        Ticket(self.tickets)
    }

    fn load(&mut self, index: usize, request: Request, trust: Trust) -> Job {
        let (ticket, progress) = (self.new_ticket(), Arc::<Progress>::default());
        self.tabs[index].loading =
            Some(Loading { ticket, request: request.clone(), progress: Arc::clone(&progress) });
        self.tabs[index].trust = trust;
        Job::Load { ticket, request, trust, progress }
    }

    /// Drops a trace whose store can no longer be believed, and imports it again.
    fn rebuild(&mut self, index: usize) -> Option<Job> {
        let tab = &mut self.tabs[index];
        tab.document = None;
        if tab.trust == Trust::Never {
            tab.failure = Some("The trace's store is damaged, although it was just built. Check the disk that holds the cache.".to_owned());
            return None;
        }
        let request = tab.located.clone().map_or(Request::Demo, Request::Dispatch);
        tab.loading.is_none().then(|| self.load(index, request, Trust::Never))
    }

    fn finish_loading(&mut self, ticket: Ticket, Loaded { located, result }: Loaded) {
        for tab in &mut self.tabs {
            let Some(loading) = tab.loading.take_if(|loading| loading.ticket == ticket) else { continue };
            if let (Request::Path(path), true) = (&loading.request, result.is_ok()) {
                self.settings.remember(&std::path::absolute(path).unwrap_or(path.clone()));
            }
            if let Some([only]) = located.as_ref().map(|located| located.dispatches.as_slice()) {
                tab.title.clone_from(&only.name);
            }
            (tab.ticket, tab.located) = (ticket, located);
            (tab.document, tab.failure) = match result {
                Ok(thread) => (Some(Document::new(thread, &self.settings)), None),
                Err(message) => (None, Some(message)),
            };
            return;
        }
    }
}

impl Request {
    pub fn title(&self) -> String {
        match self {
            Self::Demo => "Demo GEMM".to_owned(),
            Self::Path(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            Self::Dispatch(located) => located.dispatch().name.clone(),
        }
    }
}
