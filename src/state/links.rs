//! From a kernel in one document to the same kernel in another, and back.

use super::command::Command;
use super::job::Job;
use super::memo::Work;
use super::request::Request;
use super::tab::{Parent, Tab};
use super::workspace::State;

impl State {
    /// The tabs of other kinds that have the kernel in focus, each with what it has of it.
    pub fn tabs_with_the_kernel(&self) -> Vec<(usize, &'static str)> {
        let own = self.document().and_then(|document| document.kernel_links());
        let Some((own, name)) = own
            .filter(|_| self.tabs.len() > 1)
            .and_then(|own| Some((own, own.kernel_in_focus()?)))
        else {
            return Vec::new();
        };
        let link = |(position, tab): (usize, &Tab)| {
            let other = tab.document.as_ref()?.kernel_links()?;
            (other.destination() != own.destination() && other.has_kernel(&name))
                .then(|| (position, other.destination()))
        };
        self.tabs.iter().enumerate().filter_map(link).collect()
    }

    pub(super) fn work_for_links(&mut self) -> Option<Work> {
        let own = self.document()?.kernel_links()?.destination();
        let documents = self.tabs.iter_mut().filter_map(|tab| tab.document.as_mut());
        let mut others = documents.filter(|other| {
            other
                .kernel_links()
                .is_some_and(|links| links.destination() != own)
        });
        others.find_map(|other| other.prepare_kernel_links())
    }

    pub(super) fn go_to_kernel_in(&mut self, tab: usize) -> Option<Job> {
        let name = self.document()?.kernel_links()?.kernel_in_focus()?;
        let spot = self
            .tabs
            .get(tab)?
            .document
            .as_ref()?
            .kernel_links()?
            .spot_of_kernel(&name);
        self.active = tab;
        self.apply(Command::GoTo(spot?))
    }

    pub(super) fn follow_link(&mut self, position: usize) -> Option<Job> {
        let link = self.document()?.link(position)?;
        let parent = Parent {
            source: self.tab()?.source.clone()?,
            spot: link.origin,
        };
        let linked = parent.source.linked_trace_at(&link.path)?;
        let shows_it = |tab: &Tab| {
            tab.located().is_some()
                && tab
                    .source
                    .as_ref()
                    .is_some_and(|source| source.path() == link.path)
        };
        let job = match self.tabs.iter().position(shows_it) {
            Some(open) => self.apply(Command::ActivateTab(open)),
            None => self.apply(Command::Open(Request::Source(linked))),
        };
        self.tabs[self.active].parent = Some(parent);
        job
    }

    pub(super) fn back_to_kernel(&mut self) -> Option<Job> {
        let Parent { source, spot } = self.tab()?.parent.clone()?;
        let Some(open) = self
            .tabs
            .iter()
            .position(|tab| tab.source.as_ref() == Some(&source))
        else {
            return self.apply(Command::Open(Request::Source(source)));
        };
        self.active = open;
        self.apply(Command::GoTo(spot?))
    }
}
