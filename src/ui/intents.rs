//! The commands and requests that the overlay collects during a frame.

use crate::state::system::{SystemCommand, SystemDocument, SystemOptions};
use crate::state::thread::{Document, DocumentCommand, Hovered, ViewKind, ViewOptions};
use crate::state::{Command, TimelineCommand};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Open,
    Palette,
    Shortcuts,
    Warnings,
    DerivedCounters,
    /// That of the state.
    Question,
}

/// What the overlay asks for in one frame.
#[derive(Default)]
pub struct Intents {
    pub commands: Vec<Command>,
    pub dialog: Option<Dialog>,
    pub hovered: Option<Hovered>,
    pub focuses_search: bool,
    pub annotates: bool,
    pub steers_pointer: bool,
}

impl Intents {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    pub fn send_to(&mut self, view: ViewKind, command: TimelineCommand) {
        self.send(DocumentCommand::In(view, command));
    }

    pub fn change_system(
        &mut self,
        document: &SystemDocument,
        change: impl FnOnce(&mut SystemOptions),
    ) {
        // Several widgets may each change an option in one frame.
        if let Some(Command::System(SystemCommand::SetOptions(options))) = self
            .commands
            .iter_mut()
            .rfind(|it| matches!(it, Command::System(SystemCommand::SetOptions(_))))
        {
            return change(options);
        }
        let mut options = Box::new(document.options.clone());
        change(&mut options);
        self.send(SystemCommand::SetOptions(options));
    }

    pub fn change_options(&mut self, document: &Document, change: impl FnOnce(&mut ViewOptions)) {
        let mut options = document.options.clone();
        change(&mut options);
        self.send(options);
    }
}
