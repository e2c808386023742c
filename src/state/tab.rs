//! One tab, and its loading.

use std::sync::Arc;

use super::TimelineCommand;
use super::document::Document;
use super::job::Job;
use super::kinds::document_of;
use super::opening::{PanelOffer, offer_panels};
use super::project::{Project, ProjectCommand};
use super::request::{Loaded, Request, Ticket};
use super::settings::Settings;
use crate::read::remote::Address;
use crate::read::{Dispatches, ProjectFile, Source, Traces, Trust};
use crate::table::Spot;
use crate::trace::{Progress, Span};

pub struct Tab {
    pub title: String,
    /// Known once the path has been looked at. The demos have none.
    pub source: Option<Source>,
    pub document: Option<Box<dyn Document>>,
    pub project: Project,
    pub failure: Option<String>,
    /// A project whose trace could not be opened.
    pub project_without_trace: Option<ProjectFile>,
    pub parent: Option<Parent>,
    /// Names the load that `document` came from.
    pub(super) ticket: Ticket,
    pub(super) loading: Option<Loading>,
    /// The load of `document`, for as long as that lacks summaries or is only a first part.
    pub(super) summarizing: Option<Loading>,
    /// What the latest load was asked for, and how it treated the cache.
    request: Request,
    trust: Trust,
}

pub(super) struct Loading {
    ticket: Ticket,
    progress: Arc<Progress>,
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
            document: None,
            project: Project::default(),
            failure: None,
            project_without_trace: None,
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

    /// Whether it shows only the first part of a trace that is still loading.
    pub fn is_partial(&self) -> bool {
        self.document
            .as_ref()
            .is_some_and(|document| document.read_share().is_some())
    }

    pub(super) fn awaits(&self, ticket: Ticket) -> bool {
        self.loading
            .iter()
            .chain(&self.summarizing)
            .any(|loading| loading.ticket == ticket)
    }

    /// A partial trace gives way to another, and so has a `serial` of its own.
    pub(super) fn show_preview(
        &mut self,
        ticket: Ticket,
        serial: Ticket,
        loaded: Loaded,
        offers: &[PanelOffer],
        settings: &mut Settings,
    ) {
        let loading = self.loading.take().or(self.summarizing.take());
        self.finish_loading(ticket, loaded, offers, settings);
        self.summarizing = loading;
        if self.is_partial() {
            self.ticket = serial;
        }
    }

    /// Where the user has zoomed to in a partial trace.
    fn zoom_in_part(&self) -> Option<Span> {
        let axis = self
            .document
            .as_deref()
            .filter(|_| self.is_partial())?
            .axis()?;
        Some(axis.target.span()).filter(|&span| span != axis.bounds)
    }

    /// Whether its first store turned out to be damaged or stale.
    pub fn was_rebuilt(&self) -> bool {
        self.trust == Trust::Never
    }

    /// The dispatches to choose from.
    pub fn located(&self) -> Option<&Dispatches> {
        self.source.as_ref()?.located()
    }

    /// A demo and a pipe have no file for a project to name.
    pub fn is_unsaved(&self) -> bool {
        !self.is_partial()
            && self.source.as_ref().is_some_and(Source::is_local)
            && self
                .document
                .as_deref()
                .is_some_and(|document| self.project.is_unsaved(document))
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
        if let Some(mut document) = self.document.take() {
            self.project.apply(ProjectCommand::EndEdit, &mut *document);
        }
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

    /// All that was done with the preview still holds.
    pub(super) fn finish_summarizing(&mut self, result: Result<Traces, String>) {
        self.summarizing = None;
        match (result, &mut self.document) {
            (Ok(traces), Some(document)) => document.finish_summarizing(traces.trace),
            (Ok(_), None) => {}
            (Err(message), _) => {
                self.document = None;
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
        offers: &[PanelOffer],
        settings: &mut Settings,
    ) {
        if let Request::Path(path) = &self.request
            && result.is_ok()
        {
            if Address::of(path).is_some() {
                settings.remember(path);
            } else if source.as_ref().is_none_or(Source::is_local) {
                settings.remember(&std::path::absolute(path).unwrap_or(path.clone()));
            }
        }
        self.ticket = ticket;
        self.source = source;
        self.loading = None;
        self.summarizing = None;
        let dispatches = self.located().map(|located| located.dispatches.as_slice());
        if let Some([only]) = dispatches
            && matches!(self.request, Request::Path(_))
            && project.is_none()
        {
            self.title = only.name.clone();
        }
        match result {
            Ok(traces) => {
                let mut document = document_of(traces);
                offer_panels(&mut *document, offers, settings);
                if let Some((span, panel)) = self.zoom_in_part().zip(document.stack().time_panel())
                {
                    document.navigate(panel, TimelineCommand::JumpTo(span));
                }
                let project = project.filter(|_| document.read_share().is_none());
                self.hold(document, project);
            }
            Err(message) => {
                self.document = None;
                self.failure = Some(message);
                self.project_without_trace = project;
            }
        }
    }

    pub(super) fn hold(&mut self, mut document: Box<dyn Document>, project: Option<ProjectFile>) {
        match project {
            Some(file) => self.project = Project::open(file, &mut *document),
            None if self.was_rebuilt() && document.read_share().is_some() => {}
            None if self.was_rebuilt() => self.project.restore(&mut *document),
            None => self.project = Project::new(&*document),
        }
        self.project.is_relocated |= matches!(self.request, Request::Relocated(..));
        self.document = Some(document);
        self.failure = None;
        self.project_without_trace = None;
    }
}

/// The trace whose link a tab was opened by, and the place of that link.
#[derive(Clone)]
pub struct Parent {
    pub source: Source,
    pub(super) spot: Option<Spot>,
}
