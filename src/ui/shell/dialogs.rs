//! The two dialogs that only show something: the keys, and the warnings.

use egui::{ScrollArea, Ui};

use crate::draw::Theme;
use crate::state::State;
use crate::ui::action::{Action, Menu};
use crate::ui::intents::Intents;
use crate::ui::shared_actions::SHOW_OUTLIERS;
use crate::ui::style::{LARGE, MEDIUM};
use crate::ui::widgets::{ListRow, section_title};
use crate::ui::window::Gestures;

const POINTER_KEYS: &[(&str, &str)] = &[
    ("Move it; finely", "Arrows; with Shift"),
    ("Click; right click", "Enter; Shift+F10"),
    ("Begin and end a drag", "Space"),
    ("Stop steering", "Escape"),
];
const BOOKMARK_KEYS: &[(&str, &str)] =
    &[("Store the view", "Ctrl+0 to 9"), ("Restore it", "0 to 9")];

pub fn shortcuts(ui: &mut Ui, theme: &Theme, actions: &[Action], mouse: &[Gestures]) {
    let keys = |ui: &mut Ui, title, menus: &[Menu]| {
        section_title(ui, title);
        for &menu in menus {
            for action in actions
                .iter()
                .filter(|action| action.menu == menu && action.has_shortcut())
            {
                ListRow::new(theme, &action.name(), &action.shortcut_text(ui.ctx()))
                    .show(ui, theme);
            }
        }
    };
    let shared = [
        Gestures {
            title: "The pointer, after K",
            effects: POINTER_KEYS,
        },
        Gestures {
            title: "Bookmarks",
            effects: BOOKMARK_KEYS,
        },
    ];
    ui.heading("Keys and mouse");
    ui.spacing_mut().item_spacing.x = 2.0 * LARGE;
    ScrollArea::vertical().show(ui, |ui| {
        ui.columns_const(|[left, right]| {
            keys(
                left,
                "Timeline",
                &[Menu::Panels, Menu::View, Menu::KeysOnly],
            );
            keys(left, "Go", &[Menu::Go]);
            for gestures in mouse.iter().chain(&shared) {
                section_title(right, gestures.title);
                for (effect, gesture) in gestures.effects {
                    ListRow::new(theme, effect, gesture).show(right, theme);
                }
            }
            keys(right, "Window", &[Menu::File, Menu::Edit, Menu::Help]);
        });
    });
}

const MOST_FILES_LISTED: usize = 200;

pub fn warnings(ui: &mut Ui, state: &State, intents: &mut Intents) -> bool {
    let Some(document) = state.document() else {
        return true;
    };
    ui.heading("Warnings");
    ScrollArea::vertical().show(ui, |ui| {
        for warning in document.warnings() {
            section_title(ui, &warning.kind.replace('_', " "));
            ui.add(egui::Label::new(&warning.message).wrap().selectable(true));
        }
        let left_out = document.left_out();
        if !left_out.is_empty() {
            section_title(ui, "Files that were left out");
        }
        for file in left_out.iter().take(MOST_FILES_LISTED) {
            ui.add(egui::Label::new(file).wrap().selectable(true));
        }
        if left_out.len() > MOST_FILES_LISTED {
            ui.weak("`wavelens info` lists all of them.");
        }
    });
    ui.add_space(MEDIUM);
    let buttons = ui.horizontal(|ui| {
        let closes = ui.button("Close").clicked();
        let shows_all = (SHOW_OUTLIERS.applies)(state) && ui.button(SHOW_OUTLIERS.name()).clicked();
        if shows_all {
            SHOW_OUTLIERS.perform(state, intents);
        }
        closes || shows_all
    });
    buttons.inner
}
