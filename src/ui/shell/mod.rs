//! What every document's window has: menus, the status bar, dialogs and keys.

mod annotating;
mod dialogs;
mod key_pointer;
mod keys;
mod open_dialog;
mod pages;
mod palette;
mod project_bar;
mod questions;
mod status_bar;
mod top_bar;

use std::any::Any;

use egui::{Frame, Margin, Sense, Ui};
use rustc_hash::FxHashMap;

use self::annotating::Annotating;
use self::palette::Palette;
use super::action::Action;
use super::catalog::{Catalog, PanelSet};
use super::intents::{Dialog, Intents};
use super::panel::Panel;
use super::panel_host::PanelHost;
use super::shared_actions::SHARED_ACTIONS;
use super::side_bar::{dispatches_to_choose_from, side_bar};
use super::style::{MEDIUM, egui_theme};
use super::timeline::{Layout, Placement};
use super::widgets::{DIALOG_WIDTH, WIDE_DIALOG_WIDTH, keyboard, modal, notice, search_id};
use super::window::{PlainWindow, Window};
use crate::state::{
    Asking, Command, FileCommand, ProjectCommand, Question, Request, StackCommand, State, Work,
};
use crate::trace::Stretch;

pub use open_dialog::PathBox;

/// What the overlay remembers that is no business of the state: open dialogs, half-typed text, and
/// the options and answers of panels.
pub struct Shell {
    catalog: &'static Catalog,
    windows: Vec<Box<dyn Window>>,
    /// By the serial number of their tab.
    panel_sets: FxHashMap<u64, PanelSet>,
    dialog: Option<Dialog>,
    path_box: PathBox,
    palette: Palette,
    /// The path in the dialog of a question.
    typed: Option<String>,
    annotating: Annotating,
    /// A text field had the focus in the last frame. Escape takes the focus away before keys are
    /// read, and must not also act as a shortcut.
    was_typing: bool,
    /// Where the canvases lay in the latest frame.
    pub layout: Layout,
    /// In the last frame. A new tab closes the Open dialog.
    tab_count: usize,
    /// How many the last frame drew.
    pub quads: usize,
    /// Gives the benchmark its empty frame.
    pub skips_canvases: bool,
}

impl Shell {
    pub fn new(catalog: &'static Catalog) -> Self {
        let mut windows = (catalog.windows)();
        windows.push(Box::new(PlainWindow));
        Self {
            catalog,
            windows,
            panel_sets: FxHashMap::default(),
            dialog: None,
            path_box: PathBox::default(),
            palette: Palette::default(),
            typed: None,
            annotating: Annotating::Idle,
            was_typing: false,
            layout: Layout::default(),
            tab_count: 0,
            quads: 0,
            skips_canvases: false,
        }
    }

    /// Of the tab in view, once that has been shown or asked.
    pub fn panel<P: Panel>(&self, state: &State) -> Option<&P> {
        let panel: &dyn Any = self.panels(state)?.get(P::INFO.id)?;
        panel.downcast_ref()
    }

    pub fn panel_mut<P: Panel>(&mut self, state: &State) -> Option<&mut P> {
        let panels = self.panel_sets.get_mut(&state.tab()?.serial())?;
        let panel: &mut dyn Any = panels.get_mut(P::INFO.id)?;
        panel.downcast_mut()
    }

    fn panels(&self, state: &State) -> Option<&PanelSet> {
        self.panel_sets.get(&state.tab()?.serial())
    }

    /// Gives the tab in view its panels, and drops those of tabs that are gone.
    fn follow_tabs(&mut self, state: &State) {
        self.panel_sets.retain(|&serial, _| {
            state
                .tabs
                .iter()
                .any(|tab| tab.serial() == serial && tab.document.is_some())
        });
        if let (Some(tab), Some(document)) = (state.tab(), state.document()) {
            self.panel_sets
                .entry(tab.serial())
                .or_insert_with(|| PanelSet::new(self.catalog, document));
        }
    }

    /// The position of the window for the document in view.
    fn window_for(&self, state: &State) -> Option<usize> {
        let document = state.document()?;
        self.windows
            .iter()
            .position(|window| window.is_for(document))
    }

    /// The work that the shown panels need and have not asked for yet.
    pub fn ask(&mut self, state: &State) -> Vec<Work> {
        self.follow_tabs(state);
        let panels = state
            .tab()
            .and_then(|tab| self.panel_sets.get_mut(&tab.serial()));
        let (Some(document), Some(panels)) = (state.document(), panels) else {
            return Vec::new();
        };
        let mut asking = Asking::new(&state.settings, document.edition());
        for shown in document
            .stack()
            .shown()
            .filter(|shown| shown.availability.emptiness().is_none())
        {
            if let Some(panel) = panels.get_mut(shown.info.id) {
                panel.ask(document, &mut asking);
            }
        }
        asking.works
    }

    /// What the rows in view will read when an easing zoom reaches its next level.
    pub fn stretches_ahead(&self, state: &State) -> Vec<Stretch> {
        let stretches_of = |placement: &Placement| {
            let panel = self.panels(state)?.get(placement.panel)?;
            Some(panel.stretches_ahead(state.document()?, placement.time_area(state)?))
        };
        self.layout
            .placements
            .iter()
            .filter_map(stretches_of)
            .flatten()
            .collect()
    }

    /// Those that apply now.
    fn actions(&self, state: &State) -> Vec<Action> {
        let mut actions = SHARED_ACTIONS.to_vec();
        if let Some(window) = self.window_for(state) {
            actions.extend(self.windows[window].actions());
        }
        actions.retain(|action| (action.applies)(state));
        if let (Some(document), Some(panels)) = (state.document(), self.panels(state)) {
            let listed = document
                .stack()
                .offered()
                .iter()
                .filter(|panel| panel.is_listed());
            actions.extend(
                listed.map(|panel| Action::showing(panel.info).keys(panels.keys_of(panel.info.id))),
            );
        }
        actions
    }

    /// Lays the window out, and returns what its input asks for. [`Self::paint`] follows once that
    /// is applied.
    pub fn show(&mut self, ui: &mut Ui, state: &State) -> Vec<Command> {
        let theme = state.settings.theme.theme();
        if ui.ctx().theme() != egui_theme(state.settings.theme) {
            ui.ctx().set_theme(egui_theme(state.settings.theme));
        }
        ui.set_style(ui.ctx().global_style());
        self.follow_tabs(state);
        let actions = self.actions(state);
        let mut intents = Intents::default();
        self.read_keys_and_drops(ui, state, &actions, &mut intents);
        let from_keys = std::mem::take(&mut intents.commands);
        end_edit_at_rest(ui, state, &mut intents);

        self.show_bars(ui, state, &actions, &mut intents);
        self.show_document(ui, state, &mut intents);
        self.show_dialog(ui, state, &actions, &mut intents);
        self.show_question(ui, state, &mut intents);
        self.follow_requests(ui, state, &mut intents);
        key_pointer::show(ui, theme);
        pages::show_drop_hint(ui, theme);

        // What the pointer picked belongs to the tab and the panels that were laid out, so it must
        // arrive before anything that switches them.
        intents.commands.sort_by_key(|command| match command {
            Command::Stack(StackCommand::Show(_) | StackCommand::Toggle(_)) => 1,
            Command::Document(_)
            | Command::Stack(_)
            | Command::GoTo(_)
            | Command::Timeline(_)
            | Command::TimelineIn(..)
            | Command::Project(_) => 0,
            _ => 2,
        });
        intents.commands.extend(from_keys);
        intents.commands
    }

    /// Draws the canvases, and what moves with them. They come last so that they show this frame's
    /// input, not the one before. Returns what was asked of those parts.
    pub fn paint(&mut self, ui: &mut Ui, state: &State) -> Vec<Command> {
        let mut intents = Intents::default();
        let mut of_window = Intents::default();
        let mut show_late = || {
            for window in &mut self.windows {
                window.show_late(state, &mut of_window);
            }
        };
        self.quads = match self.panel_sets.get(&self.layout.tab) {
            Some(panels) if !self.skips_canvases => {
                self.layout
                    .paint(ui, state, panels, &mut intents, &mut show_late)
            }
            _ => 0,
        };
        show_late();
        keyboard::show_focus(ui, state.settings.theme.theme());
        self.was_typing = ui.ctx().text_edit_focused();
        self.annotating.show(ui, state, &self.layout, &mut intents);
        intents.commands.extend(of_window.commands);
        intents.commands
    }

    fn show_bars(&self, ui: &mut Ui, state: &State, actions: &[Action], intents: &mut Intents) {
        let bar = Frame::NONE.inner_margin(Margin::symmetric(MEDIUM as i8, 0));
        egui::Panel::top("top")
            .frame(bar)
            .exact_size(34.0)
            .show(ui, |ui| top_bar::show(ui, state, actions, intents));
        let window = self.window_for(state).map(|window| &*self.windows[window]);
        egui::Panel::bottom("status")
            .frame(bar)
            .exact_size(26.0)
            .show(ui, |ui| {
                status_bar::show(ui, state, window, &self.layout, intents)
            });
        if let Some(fault) = &state.fault {
            egui::Panel::top("fault").frame(Frame::NONE).show(ui, |ui| {
                let text = format!("{fault}. Click to hide this.");
                if notice(ui, state.settings.theme.theme(), &text, Sense::click()).clicked() {
                    intents.send(Command::DismissFault);
                }
            });
        }
    }

    fn show_document(&mut self, ui: &mut Ui, state: &State, intents: &mut Intents) {
        if state.tabs.len() > self.tab_count && self.dialog == Some(Dialog::Open) {
            self.dialog = None;
        }
        self.tab_count = state.tabs.len();
        self.layout = Layout::new(state);
        let window = self.window_for(state);
        let panels = self.panel_sets.get_mut(&self.layout.tab);
        let (Some(document), Some(window), Some(panels)) = (state.document(), window, panels)
        else {
            if state.tab().and_then(dispatches_to_choose_from).is_some() {
                side_bar(ui, state, intents, |_, _| {});
            }
            return pages::show_without_trace(
                ui,
                state,
                &mut self.path_box,
                self.dialog.is_none(),
                intents,
            );
        };
        // A path stays until it has opened, so that a typo can be mended.
        if self.dialog.is_none() {
            self.path_box.clear();
        }
        let theme = state.settings.theme.theme();
        let mut host = PanelHost {
            state,
            theme,
            document,
            intents,
            layout: &mut self.layout,
            panels,
        };
        self.windows[window].show(ui, &mut host);
    }

    /// Does what actions asked of the overlay itself.
    fn follow_requests(&mut self, ui: &Ui, state: &State, intents: &mut Intents) {
        if intents.annotates
            && let Some(document) = state.document()
        {
            self.annotating.begin(document.stack(), intents);
        }
        if intents.steers_pointer {
            let room = self
                .layout
                .focused(state)
                .map_or(ui.max_rect(), |placement| placement.canvas);
            key_pointer::start(ui.ctx(), room.center());
        }
        if intents.focuses_search {
            ui.memory_mut(|memory| memory.request_focus(search_id()));
            ui.ctx().request_repaint();
        }
    }

    fn read_keys_and_drops(
        &self,
        ui: &Ui,
        state: &State,
        actions: &[Action],
        intents: &mut Intents,
    ) {
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            intents.send(Command::Open(Request::Path(file.path().to_owned())));
        }
        if state.question.is_some() {
            return;
        }
        let is_typing = self.was_typing || ui.ctx().text_edit_focused();
        let has_dialog =
            self.dialog.is_some() || ui.memory(|memory| memory.top_modal_layer().is_some());
        let is_busy = has_dialog || is_typing || egui::Popup::is_any_open(ui.ctx());
        intents.zoom_anchor = self
            .layout
            .focused(state)
            .map(|placement| placement.zoom_anchor(ui));
        keys::read_keys(ui, state, actions, is_busy, intents);
        intents.zoom_anchor = None;
    }

    fn show_question(&mut self, ui: &Ui, state: &State, intents: &mut Intents) {
        if !matches!(state.question, Some(Question::Path(_))) {
            self.typed = None;
        }
        let Some(question) = &state.question else {
            return;
        };
        let is_dismissed = modal(ui, "question", DIALOG_WIDTH, |ui| {
            questions::show(ui, state, question, &mut self.typed, intents);
            false
        });
        if is_dismissed {
            intents.send(FileCommand::Cancel);
        }
    }

    fn show_dialog(&mut self, ui: &Ui, state: &State, actions: &[Action], intents: &mut Intents) {
        if let Some(dialog) = intents.dialog.take() {
            self.dialog = Some(dialog);
            self.palette = Palette::default();
        }
        let is_done = match self.dialog {
            None => return,
            Some(Dialog::Open) => modal(ui, "open", DIALOG_WIDTH, |ui| {
                self.path_box.show_dialog(ui, state, intents)
            }),
            Some(Dialog::Palette) => modal(ui, "palette", DIALOG_WIDTH, |ui| {
                self.palette.show(ui, state, actions, intents)
            }),
            Some(Dialog::Warnings) => modal(ui, "warnings", DIALOG_WIDTH, |ui| {
                dialogs::warnings(ui, state, intents)
            }),
            Some(Dialog::Shortcuts) => modal(ui, "shortcuts", WIDE_DIALOG_WIDTH, |ui| {
                let gestures = self
                    .window_for(state)
                    .map_or(&[][..], |window| self.windows[window].gestures());
                dialogs::shortcuts(ui, state.settings.theme.theme(), actions, gestures);
                false
            }),
        };
        if is_done {
            // The palette may have asked for another dialog.
            self.dialog = intents.dialog.take();
            ui.ctx().request_repaint();
        }
    }
}

/// A drag or some typing becomes one step to undo, once it has ended.
fn end_edit_at_rest(ui: &Ui, state: &State, intents: &mut Intents) {
    let is_at_rest = !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused();
    if let (Some(tab), Some(document)) = (state.tab(), state.document())
        && is_at_rest
        && tab.project.is_being_edited(document)
    {
        intents.send(ProjectCommand::EndEdit);
    }
}
