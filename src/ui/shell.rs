//! The layout of the window.

use egui::{Frame, Margin, Panel, Ui};

use super::actions::{Action, Dialog, Intents};
use super::dock::Panes;
use super::open_dialog::PathBox;
use super::palette::Palette;
use super::placement::{Layout, Placement};
use super::style::{MEDIUM, egui_theme};
use super::{
    derived_editor, dialogs, isa_pane, pages, selection_panel, side_panel, source_pane, status_bar, top_bar,
    views_pane,
};
use crate::state::{Command, Document, DocumentCommand, Pane, Request, SelectionCommand, State, ViewKind};

/// What the overlay remembers that is no business of the state: open dialogs and half-typed text.
#[derive(Default)]
pub struct Shell {
    dialog: Option<Dialog>,
    path_box: PathBox,
    palette: Palette,
    panes: Panes,
    /// Where the views lay in the latest frame.
    pub layout: Layout,
    /// How many there were in the latest frame. A new one, however it came, ends the Open dialog.
    tabs: usize,
    /// In the latest frame.
    pub quads: usize,
}

impl Shell {
    /// Where the view with the focus lay in the latest frame.
    pub fn placement(&self, state: &State) -> Option<&Placement> {
        self.layout.focused(state.document()?)
    }

    /// Lays the window out, and returns what its input asks for. [`Self::paint`] follows once that is applied.
    pub fn show(&mut self, ui: &mut Ui, state: &State) -> Vec<Command> {
        let theme = state.settings.theme.theme();
        if ui.ctx().theme() != egui_theme(state.settings.theme) {
            ui.ctx().set_theme(egui_theme(state.settings.theme));
        }
        ui.set_style(ui.ctx().global_style());
        let mut intents = Intents::default();
        self.read_keys_and_drops(ui, state, &mut intents);
        let from_keys = std::mem::take(&mut intents.commands);

        let bar = Frame::NONE.inner_margin(Margin::symmetric(MEDIUM as i8, 0));
        Panel::top("top").frame(bar).exact_size(34.0).show(ui, |ui| top_bar::show(ui, state, &mut intents));
        Panel::bottom("status").frame(bar).exact_size(26.0).show(ui, |ui| {
            status_bar::show(ui, state, &self.layout, &mut intents);
        });
        if let Some(tab) = state.tab().filter(|tab| side_panel::has_content(tab, state.document())) {
            let width = (ui.available_width() * 0.2).clamp(200.0, 264.0).round();
            Panel::left("side").frame(Frame::NONE).default_size(width).size_range(160.0..=480.0).show(
                ui,
                |ui| {
                    side_panel::show(ui, theme, tab, state.document(), &mut intents);
                },
            );
        }
        self.layout = Layout::default();
        if std::mem::replace(&mut self.tabs, state.tabs.len()) < state.tabs.len() {
            self.dialog.take_if(|dialog| *dialog == Dialog::Open);
        }
        // A path stays until it has opened, so that a typo can be mended.
        if state.document().is_some() && self.dialog.is_none() {
            self.path_box.clear();
        }
        if let Some(document) = state.document() {
            self.show_panes(ui, state, document, &mut intents);
        } else {
            pages::show_without_trace(ui, state, &mut self.path_box, self.dialog.is_none(), &mut intents);
        }
        self.show_dialog(ui, state, &mut intents);
        pages::show_drop_hint(ui, theme);
        if intents.focuses_search {
            ui.memory_mut(|memory| memory.request_focus(selection_panel::search_id()));
            ui.ctx().request_repaint();
        }
        // What the pointer picked belongs to the tab and view that were laid out, so it must arrive
        // before anything that switches them.
        intents.commands.sort_by_key(|command| match command {
            Command::Document(DocumentCommand::Show(_) | DocumentCommand::ToggleOpen(_)) => 1,
            Command::Document(_) => 0,
            _ => 2,
        });
        intents.commands.extend(from_keys);
        intents.commands
    }

    /// Draws the canvases. They come last so that they show this frame's input, not the one before.
    pub fn paint(&mut self, ui: &Ui, state: &State) {
        let is_blank = self.layout.strip.is_none() && self.layout.views.is_empty();
        self.quads = if is_blank { 0 } else { self.layout.paint(ui, state) };
    }

    fn show_panes(&mut self, ui: &mut Ui, state: &State, document: &Document, intents: &mut Intents) {
        let (theme, layout) = (state.settings.theme.theme(), &mut self.layout);
        layout.stack = document.stack.clone();
        // Global View is about waves, not instructions, and needs the height for its rows.
        let shows_code = document.stack.views().any(|view| view != ViewKind::Global)
            && !document.thread.details.isa.rows().is_empty();
        let mut content = |ui: &mut Ui, pane| match pane {
            Pane::Views => views_pane::show(ui, state, document, layout, intents),
            Pane::Instructions => isa_pane::show(ui, theme, document, intents),
            Pane::Source => source_pane::show(ui, theme, document, intents),
        };
        let is_shown = |pane| pane == Pane::Views || shows_code;
        if let Some(dock) = self.panes.show(ui, theme, state.settings.dock(), is_shown, &mut content) {
            intents.send(Command::SetDock(dock));
        }
        if intents.hovered != document.selection.hovered {
            intents.send(SelectionCommand::Hover(intents.hovered));
        }
    }

    fn read_keys_and_drops(&self, ui: &Ui, state: &State, intents: &mut Intents) {
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            intents.send(Command::Open(Request::Path(file.path().to_owned())));
        }
        let is_busy =
            self.dialog.is_some() || ui.ctx().text_edit_focused() || egui::Popup::is_any_open(ui.ctx());
        let anchor = self.placement(state).map_or(0.5, |placement| placement.zoom_anchor(ui));
        let pressed = |event: &egui::Event| {
            let egui::Event::Key { key, pressed: true, modifiers, .. } = *event else { return None };
            let matches = |it: egui::KeyboardShortcut| {
                it.logical_key == key
                    && modifiers.matches_logically(it.modifiers)
                    && (it.modifiers.command || !is_busy)
            };
            Action::all().find(|action| action.shortcuts().any(matches))
        };
        for action in ui.input(|input| input.events.iter().filter_map(pressed).collect::<Vec<_>>()) {
            action.perform(state, anchor, intents);
        }
    }

    fn show_dialog(&mut self, ui: &Ui, state: &State, intents: &mut Intents) {
        if let Some(dialog) = intents.dialog.take() {
            (self.dialog, self.palette) = (Some(dialog), Palette::default());
        }
        let Some(dialog) = self.dialog else { return };
        let is_done = dialogs::modal(ui, dialog, |ui| match dialog {
            Dialog::Open => self.path_box.show_dialog(ui, state, intents),
            Dialog::Palette => self.palette.show(ui, state, intents),
            Dialog::Shortcuts => dialogs::shortcuts(ui, state),
            Dialog::DerivedCounters => derived_editor::show(ui, state, intents),
            Dialog::Warnings => dialogs::warnings(ui, state),
        });
        if is_done {
            // The palette may have asked for another dialog.
            self.dialog = intents.dialog.take();
            ui.ctx().request_repaint();
        }
    }
}
