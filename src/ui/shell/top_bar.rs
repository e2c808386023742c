//! The menus, and a tab for each open trace.

use egui::{Align, Button, Layout, Ui};

use crate::state::{Command, State};
use crate::ui::action::{Action, Menu};
use crate::ui::intents::Intents;
use crate::ui::shared_actions::{BACK_TO_KERNEL, SHORTCUTS, SWITCH_THEME};
use crate::ui::style::{LARGE, SMALL};
use crate::ui::widgets::{badge, quiet_button, tab};

/// What the items on the right need, in points.
const RIGHT_WIDTH: f32 = 470.0;
const MENU_WIDTH: f32 = 240.0;

const MENUS: [(Menu, &str); 5] = [
    (Menu::File, "File"),
    (Menu::Edit, "Edit"),
    (Menu::View, "View"),
    (Menu::Go, "Go"),
    (Menu::Help, "Help"),
];

pub fn show(ui: &mut Ui, state: &State, actions: &[Action], intents: &mut Intents) {
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (menu, title) in MENUS {
            let is_empty = actions.iter().all(|action| action.menu != menu);
            let button = ui.add_enabled(!is_empty, Button::new(title).frame_when_inactive(false));
            egui::Popup::menu(&button).show(|ui| show_menu(ui, state, menu, actions, intents));
        }
        ui.add_space(LARGE);
        show_tabs(ui, state, intents);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            show_buttons(ui, state, intents)
        });
    });
}

fn show_menu(ui: &mut Ui, state: &State, menu: Menu, actions: &[Action], intents: &mut Intents) {
    ui.spacing_mut().button_padding.x = SMALL;
    ui.set_min_width(MENU_WIDTH);
    if menu == Menu::View && actions.iter().any(|action| action.menu == Menu::Panels) {
        ui.menu_button("Panels", |ui| {
            show_menu(ui, state, Menu::Panels, actions, intents)
        });
    }
    for action in actions.iter().filter(|action| action.menu == menu) {
        let button = Button::new(action.name()).shortcut_text(action.shortcut_text(ui.ctx()));
        if ui.add_enabled((action.is_enabled)(state), button).clicked() {
            action.perform(state, intents);
        }
    }
    if menu == Menu::File {
        ui.set_max_width(MENU_WIDTH + 60.0);
        super::open_dialog::show_recent(ui, state, intents);
    }
}

fn show_tabs(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let theme = state.settings.theme.theme();
    let room_for_each = (ui.available_width() - RIGHT_WIDTH) / state.tabs.len().max(1) as f32;
    let width = (room_for_each - 44.0).clamp(48.0, 360.0);
    ui.spacing_mut().button_padding.x = SMALL;
    for (index, open) in state.tabs.iter().enumerate() {
        let failed = if open.failure.is_some() { "⚠ " } else { "" };
        let unsaved = if open.is_unsaved() { " •" } else { "" };
        let title = format!("{failed}{}{unsaved}", open.title);
        let name = tab(ui, theme, &title, index == state.active, width).on_hover_ui(|ui| {
            let path = open
                .source
                .as_ref()
                .map(|source| source.path().display().to_string());
            ui.label(path.unwrap_or(open.title.clone()));
        });
        if name.clicked() {
            intents.send(Command::ActivateTab(index));
        }
        let close =
            quiet_button(ui, egui::RichText::new("×").weak()).on_hover_text("Close this trace");
        if close.clicked() || name.middle_clicked() {
            intents.send(Command::CloseTab(index));
        }
        ui.add_space(SMALL);
    }
}

/// From right to left.
fn show_buttons(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let theme = state.settings.theme.theme();
    *ui.spacing_mut() = ui.ctx().global_style().spacing.clone();
    let other_theme = if theme.is_dark { "Light" } else { "Dark" };
    for (text, action) in [("?", SHORTCUTS), (other_theme, SWITCH_THEME)] {
        if quiet_button(ui, text)
            .on_hover_text(action.name())
            .clicked()
        {
            action.perform(state, intents);
        }
    }
    ui.spacing_mut().item_spacing.x = 0.0;
    super::project_bar::show(ui, state, intents);
    if (BACK_TO_KERNEL.applies)(state) {
        let text = egui::RichText::new("← Back to the kernel").color(theme.accent);
        BACK_TO_KERNEL.button(ui, text, state, intents);
    }
    if state
        .document()
        .is_some_and(|document| document.is_synthetic())
    {
        badge(ui, theme, "Synthetic trace", theme.warning)
            .on_hover_text("wavelens made this trace up. No GPU ran it.");
    }
}
