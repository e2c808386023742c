//! Turning key presses into actions and bookmarks.

use egui::{Key, Modifiers, Ui};

use crate::state::{ProjectCommand, State};
use crate::ui::action::Action;
use crate::ui::intents::Intents;
use crate::ui::widgets::keyboard;

/// While `is_busy`, a dialog or a text field has the keyboard, and only keys with Ctrl count.
pub fn read_keys(ui: &Ui, state: &State, actions: &[Action], is_busy: bool, intents: &mut Intents) {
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
    for (key, modifiers) in keys {
        if keyboard::is_for_focused(ui, key) || (is_busy && !modifiers.command) {
            continue;
        }
        if let Some(action) = action_for(actions, key, modifiers) {
            if !(is_busy && action.yields_to_typing) {
                action.perform(state, intents);
            }
        } else if !is_busy && let Ok(digit) = key.name().parse() {
            intents.send(if modifiers.command {
                ProjectCommand::StoreBookmark(digit)
            } else {
                ProjectCommand::RecallBookmark(digit)
            });
        }
    }
}

/// A shortcut without Shift also matches while that is held, so one with it comes first.
fn action_for(actions: &[Action], key: Key, modifiers: Modifiers) -> Option<&Action> {
    let matching = actions.iter().filter_map(|action| {
        let mut shortcuts = action.shortcuts();
        let shortcut = shortcuts.find(|shortcut| {
            shortcut.logical_key == key && modifiers.matches_logically(shortcut.modifiers)
        })?;
        Some((shortcut.modifiers.shift, action))
    });
    matching
        .max_by_key(|&(needs_shift, _)| needs_shift)
        .map(|(_, action)| action)
}
