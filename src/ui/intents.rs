//! The commands and requests that the overlay collects during a frame.

use crate::state::{Command, PanelId, TimelineCommand};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    Open,
    Palette,
    Shortcuts,
    Warnings,
}

/// What the overlay asks for in one frame.
#[derive(Default)]
pub struct Intents {
    pub commands: Vec<Command>,
    pub dialog: Option<Dialog>,
    /// Where a key's zoom holds still, as a fraction of the canvas's width. Else in the middle.
    pub zoom_anchor: Option<f64>,
    pub focuses_search: bool,
    pub annotates: bool,
    pub steers_pointer: bool,
}

impl Intents {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    pub fn send_to(&mut self, panel: PanelId, command: TimelineCommand) {
        self.send(Command::TimelineIn(panel, command));
    }
}
