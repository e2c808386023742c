//! The window of a system trace: the tree, the timeline, and the panels below it.

mod actions;
mod descriptions;
mod details;
mod gear;
mod toolbar;
mod tooltip;
mod tree;
mod window;

/// What every part of the window reads.
#[derive(Clone, Copy)]
pub struct SystemView<'a> {
    pub state: &'a State,
    pub theme: &'a Theme,
    pub document: &'a SystemDocument,
}

impl<'a> SystemView<'a> {
    pub fn new(state: &'a State, document: &'a SystemDocument) -> Self {
        Self {
            state,
            theme: state.settings.theme.theme(),
            document,
        }
    }
}

impl Intents {
    /// Several widgets may each change an option in one frame, and all changes count.
    pub fn change_system(
        &mut self,
        document: &SystemDocument,
        change: impl FnOnce(&mut SystemOptions),
    ) {
        for command in &mut self.commands {
            if let Command::Document(DocumentCommand::System(SystemCommand::SetOptions(options))) =
                command
            {
                return change(options);
            }
        }
        let mut options = Box::new(document.options.clone());
        change(&mut options);
        self.send(SystemCommand::SetOptions(options));
    }
}

use super::intents::Intents;
use crate::draw::Theme;
use crate::state::system::{SystemCommand, SystemDocument, SystemOptions};
use crate::state::{Command, DocumentCommand, State};

pub use details::scrolled;
pub use window::SystemWindow;
