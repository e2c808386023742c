//! One tab, and its loading.

use std::sync::Arc;

use super::content::Content;
use super::job::Job;
use super::project::{Project, ProjectCommand};
use super::request::{Loaded, Request, Ticket};
use super::settings::Settings;
use crate::read::{Located, ProjectFile, Source, Traces, Trust};
use crate::trace::{AnyTrace, EventId, Progress};

pub struct Tab {
    pub title: String,
    /// Known once the path has been looked at. The demos have none.
    pub source: Option<Source>,
    pub content: Option<Content>,
    pub project: Project,
    pub failure: Option<String>,
    /// A project whose trace could not be opened.
    pub orphan: Option<ProjectFile>,
    pub parent: Option<Parent>,
    /// Names the load that `content` came from.
    pub(super) ticket: Ticket,
    pub(super) loading: Option<Loading>,
    /// The load of `content`, for as long as that lacks summaries.
    pub(super) summarizing: Option<Loading>,
    /// What the latest load was asked for, and how it treated the cache.
    request: Request,
    trust: Trust,
}

pub(super) struct Loading {
    ticket: Ticket,
    progress: Arc<Progress>,
}

impl Loading {
    pub fn is(loading: &Option<Self>, ticket: Ticket) -> bool {
        loading
            .as_ref()
            .is_some_and(|loading| loading.ticket == ticket)
    }
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl Tab {
    pub(super) fn new(request: Request, ticket: Ticket) -> Self {
        Self {
            title: request.title(),
            source: None,
            content: None,
            project: Project::default(),
            failure: None,
            orphan: None,
            parent: None,
            ticket,
            loading: None,
            summarizing: None,
            request,
            trust: Trust::SameIndex,
        }
    }

    /// No other load has the same.
    pub fn serial(&self) -> u64 {
        self.ticket.0
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.loading.as_ref().map(|loading| &*loading.progress)
    }

    /// That of the trace which it shows already.
    pub fn summarizing(&self) -> Option<&Progress> {
        self.summarizing.as_ref().map(|loading| &*loading.progress)
    }

    /// Whether its first store turned out to be damaged or stale.
    pub fn was_rebuilt(&self) -> bool {
        self.trust == Trust::Never
    }

    /// The dispatches to choose from.
    pub fn located(&self) -> Option<&Located> {
        self.source.as_ref()?.located()
    }

    /// A demo and a pipe have no file for a project to name.
    pub fn is_unsaved(&self) -> bool {
        self.source
            .as_ref()
            .is_some_and(|source| !source.is_piped())
            && self
                .content
                .as_ref()
                .is_some_and(|content| self.project.is_unsaved(content))
    }

    pub(super) fn load(&mut self, request: Request, trust: Trust, ticket: Ticket) -> Job {
        let progress = Arc::<Progress>::default();
        self.loading = Some(Loading {
            ticket,
            progress: Arc::clone(&progress),
        });
        self.request = request.clone();
        self.trust = trust;
        Job::Load {
            ticket,
            request,
            trust,
            progress,
        }
    }

    /// Drops a trace whose store can no longer be believed, and imports it again.
    pub(super) fn rebuild(&mut self, ticket: Ticket) -> Option<Job> {
        self.content
            .take()
            .iter_mut()
            .for_each(|content| self.project.apply(ProjectCommand::EndEdit, content));
        if self.trust == Trust::Never {
            self.failure = Some("The trace's store is damaged, although it was just built. Check the disk that holds the cache.".to_owned());
            return None;
        }
        let request = self
            .source
            .clone()
            .map_or(self.request.clone(), Request::Source);
        self.loading
            .is_none()
            .then(|| self.load(request, Trust::Never, ticket))
    }

    /// The two traces differ in their summaries alone, so all that was done with the first still
    /// holds.
    pub(super) fn finish_summarizing(&mut self, result: Result<Traces, String>) {
        self.summarizing = None;
        match (&mut self.content, result.map(|traces| traces.trace)) {
            (Some(Content::Thread(document)), Ok(AnyTrace::Thread(thread))) => {
                document.thread = thread
            }
            (_, Ok(_)) => {}
            (_, Err(message)) => {
                self.content = None;
                self.failure = Some(message);
            }
        }
    }

    pub(super) fn finish_loading(
        &mut self,
        ticket: Ticket,
        Loaded {
            source,
            project,
            result,
        }: Loaded,
        settings: &mut Settings,
    ) {
        if let Request::Path(path) = &self.request
            && result.is_ok()
            && !source.as_ref().is_some_and(Source::is_piped)
        {
            settings.remember(&std::path::absolute(path).unwrap_or(path.clone()));
        }
        self.ticket = ticket;
        self.source = source;
        self.loading = None;
        self.summarizing = None;
        if let (Some([only]), Request::Path(_), None) = (
            self.located().map(|it| it.dispatches.as_slice()),
            &self.request,
            &project,
        ) {
            self.title = only.name.clone();
        }
        let mut content = match result {
            Ok(Traces { trace, baseline }) => Content::new(
                trace,
                baseline.and_then(|it| match it {
                    AnyTrace::Thread(it) => Some(it),
                    _ => None,
                }),
                settings,
            ),
            Err(message) => {
                return (self.content, self.failure, self.orphan) = (None, Some(message), project);
            }
        };
        match project {
            Some(file) => self.project = Project::open(file, &mut content),
            None if self.trust == Trust::Never => self.project.restore(&mut content),
            None => self.project = Project::new(&content),
        }
        self.project.is_relocated |= matches!(self.request, Request::Relocated(..));
        self.content = Some(content);
        self.failure = None;
        self.orphan = None;
    }
}

/// The system trace that a thread trace was opened from, and its kernel there.
#[derive(Clone)]
pub struct Parent {
    pub source: Source,
    pub(super) kernel: Option<EventId>,
}
