//! What lies around the panels of one kind of document.

use egui::Ui;

use super::action::Action;
use super::intents::Intents;
use super::notices::show_warning_notices;
use super::panel_host::PanelHost;
use super::widgets::header;
use crate::state::{Document, State};

pub trait Window {
    fn is_for(&self, document: &dyn Document) -> bool;

    /// Fills the room between the menus and the status bar.
    fn show(&mut self, ui: &mut Ui, host: &mut PanelHost<'_>);

    /// Fills room that `show` kept, while worker threads draw the canvases. It may be called
    /// several times in a frame, and is called at least once.
    fn show_late(&mut self, _state: &State, _intents: &mut Intents) {}

    /// What the status bar says the document holds.
    fn contents(&self, _document: &dyn Document) -> String {
        String::new()
    }

    /// Its own, beside those that all documents have.
    fn actions(&self) -> &'static [Action] {
        &[]
    }

    /// For the help.
    fn gestures(&self) -> &'static [Gestures] {
        &[]
    }
}

/// A section of the help.
pub struct Gestures {
    pub title: &'static str,
    /// What happens, and what to do for it.
    pub effects: &'static [(&'static str, &'static str)],
}

/// Nothing but the tabs and the open panels, for a document without a window of its own.
pub struct PlainWindow;

impl Window for PlainWindow {
    fn is_for(&self, _: &dyn Document) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, host: &mut PanelHost<'_>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        header(ui, host.theme, |ui| host.show_tabs(ui));
        show_warning_notices(ui, host.state, host.intents);
        host.show_stack(ui);
    }
}
