//! From a kernel on a timeline to the trace of its waves, and back.

use super::command::Command;
use super::job::Job;
use super::request::Request;
use super::tab::{Parent, Tab};
use super::workspace::State;

impl State {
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
