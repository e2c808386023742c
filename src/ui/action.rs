//! Something that can be asked for by name. Menus, keys, the palette and the help all read these.

use egui::{Key, KeyboardShortcut, Modifiers};

use super::intents::Intents;
use super::widgets::quiet_button;
use crate::state::{PanelId, PanelInfo, StackCommand, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Edit,
    View,
    /// Inside the View menu.
    Panels,
    Go,
    Help,
    /// In no menu.
    KeysOnly,
}

#[derive(Clone, Copy)]
pub struct Action {
    pub menu: Menu,
    title: &'static str,
    modifiers: Modifiers,
    keys: &'static [Key],
    /// Whether it is listed at all.
    pub applies: fn(&State) -> bool,
    pub is_enabled: fn(&State) -> bool,
    /// A text field has a use of its own for its keys.
    pub yields_to_typing: bool,
    effect: Effect,
}

#[derive(Clone, Copy)]
enum Effect {
    Run(fn(&State, &mut Intents)),
    Show(PanelId),
}

impl Action {
    pub const fn new(menu: Menu, title: &'static str, run: fn(&State, &mut Intents)) -> Self {
        Self::with_effect(menu, title, Effect::Run(run))
    }

    pub const fn showing(panel: &PanelInfo) -> Self {
        Self::with_effect(Menu::Panels, panel.title, Effect::Show(panel.id))
    }

    const fn with_effect(menu: Menu, title: &'static str, effect: Effect) -> Self {
        Self {
            menu,
            title,
            modifiers: Modifiers::NONE,
            keys: &[],
            applies: |_| true,
            is_enabled: |_| true,
            yields_to_typing: false,
            effect,
        }
    }

    pub const fn keys(self, keys: &'static [Key]) -> Self {
        Self { keys, ..self }
    }

    pub const fn holding(self, modifiers: Modifiers) -> Self {
        Self { modifiers, ..self }
    }

    pub const fn only_if(self, applies: fn(&State) -> bool) -> Self {
        Self { applies, ..self }
    }

    pub const fn enabled_if(self, is_enabled: fn(&State) -> bool) -> Self {
        Self { is_enabled, ..self }
    }

    pub const fn yielding_to_typing(self) -> Self {
        Self {
            yields_to_typing: true,
            ..self
        }
    }

    pub fn name(&self) -> String {
        match self.effect {
            Effect::Run(_) => self.title.to_owned(),
            Effect::Show(_) => format!("Show {}", self.title),
        }
    }

    pub fn perform(&self, state: &State, intents: &mut Intents) {
        match self.effect {
            Effect::Run(run) => run(state, intents),
            Effect::Show(panel) => intents.send(StackCommand::Show(panel)),
        }
    }

    /// A quiet button that performs it, with its name and keys as the tooltip.
    pub fn button(
        &self,
        ui: &mut egui::Ui,
        text: impl Into<egui::WidgetText>,
        state: &State,
        intents: &mut Intents,
    ) {
        let button = quiet_button(ui, text).on_hover_ui(|ui| {
            ui.label(self.hint(ui.ctx()));
        });
        if button.clicked() {
            self.perform(state, intents);
        }
    }

    /// Its name with its keys.
    pub fn hint(&self, context: &egui::Context) -> String {
        if self.has_shortcut() {
            format!("{} ({})", self.name(), self.shortcut_text(context))
        } else {
            self.name()
        }
    }

    pub fn has_shortcut(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn shortcuts(&self) -> impl Iterator<Item = KeyboardShortcut> {
        self.keys
            .iter()
            .map(|&key| KeyboardShortcut::new(self.modifiers, key))
    }

    pub fn shortcut_text(&self, context: &egui::Context) -> String {
        let name = |shortcut: KeyboardShortcut| match shortcut.logical_key {
            Key::ArrowLeft => "←".to_owned(),
            Key::ArrowRight => "→".to_owned(),
            Key::ArrowUp => "↑".to_owned(),
            Key::ArrowDown => "↓".to_owned(),
            key if shortcut.modifiers.is_none() => key.symbol_or_name().to_owned(),
            _ => context.format_shortcut(&shortcut),
        };
        self.shortcuts().map(name).collect::<Vec<_>>().join(" or ")
    }
}
