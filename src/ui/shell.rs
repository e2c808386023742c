//! The layout of the window.

use egui::{Frame, Margin, Panel, Sense, Ui, UiBuilder};

use super::actions::Action;
use super::intents::{Dialog, Intents};
use super::open_dialog::PathBox;
use super::palette::Palette;
use super::placement::{Layout, Placement, zoom_anchor};
use super::style::{MEDIUM, egui_theme};
use super::thread::dock::Panes;
use super::thread::{derived_editor, isa_pane, side_panel, source_pane, views_pane};
use super::widgets::notice;
use super::{
    annotations, controls, dialogs, key_pointer, keyboard, pages, questions, status_bar, system,
    top_bar,
};
use crate::state::thread::{Document, DocumentCommand, Pane, SelectionCommand, ViewKind};
use crate::state::{Command, FileCommand, ProjectCommand, Question, Request, State};

/// What the overlay remembers that is no business of the state: open dialogs and half-typed text.
#[derive(Default)]
pub struct Shell {
    dialog: Option<Dialog>,
    path_box: PathBox,
    palette: Palette,
    panes: Panes,
    /// The space kept for the ISA and the source. It is filled while worker threads draw.
    code_panes: Vec<(Pane, Ui)>,
    /// The path in the dialog of a question.
    typed: Option<String>,
    annotating: Option<Annotating>,
    /// A text field had the focus in the last frame. Escape takes the focus away before keys are
    /// read, and must not also act as a shortcut.
    was_typing: bool,
    /// Where the views lay in the latest frame.
    pub layout: Layout,
    /// In the last frame. A new tab closes the Open dialog.
    tab_count: usize,
    /// How many the last frame drew.
    pub quads: usize,
    /// Gives the benchmark its empty frame.
    pub skips_canvases: bool,
}

/// The steps of adding an annotation, a frame each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Annotating {
    Pinning,
    Focusing,
}

impl Shell {
    /// Where the view with the focus shows time.
    pub fn canvas(&self, state: &State) -> Option<egui::Rect> {
        self.placement(state).map(|it| it.canvas).or(self
            .layout
            .system
            .as_ref()
            .map(|it| it.canvas))
    }

    /// Where the view with the focus lay in the latest frame.
    pub fn placement(&self, state: &State) -> Option<&Placement> {
        self.layout.focused(state.document()?)
    }

    /// Lays the window out, and returns what its input asks for. [`Self::paint`] follows once that
    /// is applied.
    pub fn show(&mut self, ui: &mut Ui, state: &State) -> Vec<Command> {
        let theme = state.settings.theme.theme();
        if ui.ctx().theme() != egui_theme(state.settings.theme) {
            ui.ctx().set_theme(egui_theme(state.settings.theme));
        }
        ui.set_style(ui.ctx().global_style());
        let mut intents = Intents::default();
        self.read_keys_and_drops(ui, state, &mut intents);
        let from_keys = std::mem::take(&mut intents.commands);
        let is_at_rest =
            !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused();
        if is_at_rest
            && state
                .tab()
                .zip(state.content())
                .is_some_and(|(tab, content)| tab.project.is_being_edited(content))
        {
            intents.send(ProjectCommand::EndEdit);
        }

        let bar = Frame::NONE.inner_margin(Margin::symmetric(MEDIUM as i8, 0));
        Panel::top("top")
            .frame(bar)
            .exact_size(34.0)
            .show(ui, |ui| top_bar::show(ui, state, &mut intents));
        Panel::bottom("status")
            .frame(bar)
            .exact_size(26.0)
            .show(ui, |ui| {
                status_bar::show(ui, state, &self.layout, &mut intents);
            });
        if let Some(fault) = &state.fault {
            Panel::top("fault").frame(Frame::NONE).show(ui, |ui| {
                let text = format!("{fault}. Click to hide this.");
                if notice(ui, theme, &text, Sense::click()).clicked() {
                    intents.send(Command::DismissFault);
                }
            });
        }
        if let Some(tab) = state
            .tab()
            .filter(|tab| side_panel::has_content(tab, state.document()))
        {
            let width = (ui.available_width() * 0.2).clamp(200.0, 264.0).round();
            Panel::left("side")
                .frame(Frame::NONE)
                .default_size(width)
                .size_range(160.0..=480.0)
                .show(ui, |ui| {
                    side_panel::show(ui, theme, tab, state.document(), &mut intents);
                });
        }
        self.layout = Layout::default();
        let tab_was_added = state.tabs.len() > self.tab_count;
        self.tab_count = state.tabs.len();
        if tab_was_added {
            self.dialog.take_if(|dialog| *dialog == Dialog::Open);
        }
        // A path stays until it has opened, so that a typo can be mended.
        if state.content().is_some() && self.dialog.is_none() {
            self.path_box.clear();
        }
        if let Some(document) = state.document() {
            self.show_panes(ui, state, document, &mut intents);
        } else if let Some(document) = state.system() {
            self.layout.system = system::show(ui, state, document, &mut intents);
        } else {
            pages::show_without_trace(
                ui,
                state,
                &mut self.path_box,
                self.dialog.is_none(),
                &mut intents,
            );
        }
        self.show_dialog(ui, state, &mut intents);
        self.show_question(ui, state, &mut intents);
        if intents.annotates {
            self.begin_annotating(state, &mut intents);
        }
        if intents.steers_pointer {
            key_pointer::start(
                ui.ctx(),
                self.canvas(state).unwrap_or(ui.max_rect()).center(),
            );
        }
        key_pointer::show(ui, theme);
        pages::show_drop_hint(ui, theme);
        if intents.focuses_search {
            ui.memory_mut(|memory| memory.request_focus(controls::search_id()));
            ui.ctx().request_repaint();
        }
        // What the pointer picked belongs to the tab and view that were laid out, so it must arrive
        // before anything that switches them.
        intents.commands.sort_by_key(|command| match command {
            Command::Document(DocumentCommand::Show(_) | DocumentCommand::ToggleOpen(_)) => 1,
            Command::Document(_)
            | Command::System(_)
            | Command::Timeline(_)
            | Command::Project(_)
            | Command::Inquire(_) => 0,
            _ => 2,
        });
        intents.commands.extend(from_keys);
        intents.commands
    }

    /// Draws the canvases, what moves with them, and the code. They come last so that they show
    /// this frame's input, not the one before. Returns what was asked of those parts.
    pub fn paint(&mut self, ui: &mut Ui, state: &State) -> Vec<Command> {
        let mut intents = Intents::default();
        let mut code_panes = std::mem::take(&mut self.code_panes);
        let mut show_code = |intents: &mut Intents| {
            let Some(document) = state.document() else {
                return;
            };
            for (pane, mut ui) in code_panes.drain(..) {
                let show = if pane == Pane::Source {
                    source_pane::show
                } else {
                    isa_pane::show
                };
                show(&mut ui, state.settings.theme.theme(), document, intents);
            }
        };
        self.quads = match &self.layout {
            _ if self.skips_canvases => 0,
            Layout {
                system: Some(placement),
                ..
            } => placement.paint(ui, state, &mut intents),
            Layout {
                strip: None, views, ..
            } if views.is_empty() => 0,
            layout => layout.paint(ui, state, &mut || show_code(&mut intents)),
        };
        show_code(&mut intents);
        if state
            .document()
            .is_some_and(|document| document.selection.hovered != intents.hovered)
        {
            intents.send(SelectionCommand::Hover(intents.hovered));
        }
        keyboard::show_focus(ui, state.settings.theme.theme());
        self.was_typing = ui.ctx().text_edit_focused();
        let Some(project) = state
            .tab()
            .map(|tab| &tab.project)
            .filter(|it| self.annotating.is_some() || !it.notes.annotations.is_empty())
        else {
            return intents.commands;
        };
        let pin_areas = self.layout.pin_areas(state);
        pin_areas.iter().for_each(|pin_area| {
            pin_area.show(ui, state.settings.theme.theme(), project, &mut intents)
        });
        match (self.annotating, pin_areas.first()) {
            (Some(Annotating::Pinning), Some(pin_area)) => {
                let pointer = ui
                    .ctx()
                    .pointer_hover_pos()
                    .filter(|&pointer| pin_area.canvas.contains(pointer));
                intents.send(ProjectCommand::Annotate(pin_area.pin_at(
                    ui,
                    pointer.unwrap_or(pin_area.canvas.lerp_inside(egui::vec2(0.5, 0.15))),
                )));
                self.annotating = Some(Annotating::Focusing);
            }
            // A card is laid out unseen at first, and cannot hold the focus then.
            (Some(Annotating::Focusing), _) => {
                let id = project
                    .notes
                    .annotations
                    .last()
                    .map(|note| annotations::text_id(note.id));
                let field = id.and_then(|id| ui.ctx().read_response(id));
                if let Some(field) = &field {
                    field.request_focus();
                }
                if field.is_none_or(|field| field.enabled()) {
                    self.annotating = None;
                }
                ui.ctx().request_repaint();
            }
            _ => {}
        }
        intents.commands
    }

    /// It needs a view over time, which a thread trace may have to open first.
    fn begin_annotating(&mut self, state: &State, intents: &mut Intents) {
        if let Some(document) = state
            .document()
            .filter(|it| it.stack.views().all(|view| view.axis().is_none()))
        {
            let Some(view) = ViewKind::ALL
                .into_iter()
                .find(|view| view.axis().is_some() && view.has_content(&document.thread))
            else {
                return;
            };
            intents.send(DocumentCommand::ToggleOpen(view));
        }
        self.annotating = Some(Annotating::Pinning);
    }

    fn show_question(&mut self, ui: &Ui, state: &State, intents: &mut Intents) {
        self.typed
            .take_if(|_| !matches!(state.question, Some(Question::Path(_))));
        let Some(question) = &state.question else {
            return;
        };
        let is_dismissed = dialogs::modal(ui, Dialog::Question, |ui| {
            questions::show(ui, state, question, &mut self.typed, intents);
            false
        });
        if is_dismissed {
            intents.send(FileCommand::Cancel);
        }
    }

    fn show_panes(
        &mut self,
        ui: &mut Ui,
        state: &State,
        document: &Document,
        intents: &mut Intents,
    ) {
        let theme = state.settings.theme.theme();
        let layout = &mut self.layout;
        layout.stack = document.stack.clone();
        // Global View is about waves, not instructions, and needs the height for its rows.
        let shows_code = (document.thread.details.pc_sampling
            || document.stack.views().any(|view| view != ViewKind::Global))
            && !document.thread.details.isa.rows().is_empty();
        let mut content = |ui: &mut Ui, pane| match pane {
            Pane::Views if document.thread.details.pc_sampling => {
                super::sample_shares::show_pane(ui, theme, document, intents)
            }
            Pane::Views => views_pane::show(ui, state, document, layout, intents),
            Pane::Instructions | Pane::Source => {
                self.code_panes.push((pane, ui.new_child(UiBuilder::new())))
            }
        };
        let is_shown = |pane| pane == Pane::Views || shows_code;
        if let Some(dock) =
            self.panes
                .show(ui, theme, state.settings.dock(), is_shown, &mut content)
        {
            intents.send(Command::SetDock(dock));
        }
    }

    fn read_keys_and_drops(&self, ui: &Ui, state: &State, intents: &mut Intents) {
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            intents.send(Command::Open(Request::Path(file.path().to_owned())));
        }
        if state.question.is_some() {
            return;
        }
        let is_typing = self.was_typing || ui.ctx().text_edit_focused();
        let is_busy = self.dialog.is_some() || is_typing || egui::Popup::is_any_open(ui.ctx());
        let anchor = self
            .canvas(state)
            .map_or(0.5, |canvas| zoom_anchor(ui, canvas));
        let pressed = |event: &egui::Event| match *event {
            egui::Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } => Some((key, modifiers)),
            _ => None,
        };
        let keys = ui.input(|input| Vec::from_iter(input.events.iter().filter_map(pressed)));
        for (key, modifiers) in keys
            .into_iter()
            .filter(|&(key, _)| !keyboard::is_for_focused(ui, key))
        {
            // A text field has an undo of its own.
            let is_allowed = |action: &Action| {
                action.applies(state)
                    && (!is_busy
                        || (modifiers.command && !matches!(action, Action::Undo | Action::Redo)))
            };
            let shortcuts = Action::all()
                .filter(is_allowed)
                .flat_map(|action| action.shortcuts().map(move |shortcut| (action, shortcut)));
            let matching = shortcuts.filter(|(_, it)| {
                it.logical_key == key && modifiers.matches_logically(it.modifiers)
            });
            match (
                matching.max_by_key(|(_, it)| it.modifiers.shift),
                key.name().parse(),
            ) {
                (Some((action, _)), _) => action.perform(state, anchor, intents),
                (None, Ok(digit)) if !is_busy && modifiers.command => {
                    intents.send(ProjectCommand::StoreBookmark(digit))
                }
                (None, Ok(digit)) if !is_busy => {
                    intents.send(ProjectCommand::RecallBookmark(digit))
                }
                _ => {}
            }
        }
    }

    fn show_dialog(&mut self, ui: &Ui, state: &State, intents: &mut Intents) {
        if let Some(dialog) = intents.dialog.take() {
            self.dialog = Some(dialog);
            self.palette = Palette::default();
        }
        let Some(dialog) = self.dialog else { return };
        let is_done = dialogs::modal(ui, dialog, |ui| match dialog {
            Dialog::Open => self.path_box.show_dialog(ui, state, intents),
            Dialog::Palette => self.palette.show(ui, state, intents),
            Dialog::Shortcuts => dialogs::shortcuts(ui, state),
            Dialog::DerivedCounters => derived_editor::show(ui, state, intents),
            Dialog::Warnings => dialogs::warnings(ui, state, intents),
            Dialog::Question => true,
        });
        if is_done {
            // The palette may have asked for another dialog.
            self.dialog = intents.dialog.take();
            ui.ctx().request_repaint();
        }
    }
}
