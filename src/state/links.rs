//! From a kernel on a timeline to its thread trace, and back.

use super::command::Command;
use super::job::Job;
use super::request::Request;
use super::system::SystemCommand;
use super::tab::Parent;
use super::workspace::State;
use crate::read::Source;

impl State {
    pub(super) fn open_waves(&mut self, link: usize) -> Option<Job> {
        let link = self.system()?.links.get(link)?;
        let parent = Parent {
            source: self.tab()?.source.clone()?,
            kernel: link.event,
        };
        let waves = parent.source.linked_trace_at(&link.path)?;
        let is_open =
            |source: &Source| matches!(source, Source::Threads(_)) && source.path() == link.path;
        let open = self
            .tabs
            .iter()
            .position(|tab| tab.source.as_ref().is_some_and(is_open));
        let job =
            self.apply(open.map_or(Command::Open(Request::Source(waves)), Command::ActivateTab));
        self.tabs[self.active].parent = Some(parent);
        job
    }

    pub(super) fn back_to_kernel(&mut self) -> Option<Job> {
        let Parent { source, kernel } = self.tab()?.parent.clone()?;
        let Some(open) = self
            .tabs
            .iter()
            .position(|tab| tab.source.as_ref() == Some(&source))
        else {
            return self.apply(Command::Open(Request::Source(source)));
        };
        self.active = open;
        self.apply(SystemCommand::GoToEvent(kernel?).into())
    }
}
