//! The menus, and a tab for each open trace.

use egui::{Align, Button, Layout, Ui};

use super::actions::Action;
use super::intents::Intents;
use super::style::{LARGE, SMALL};
use super::tabs::tab;
use super::widgets::{badge, quiet_button};
use crate::state::{Command, State};

/// What the items on the right need, in points.
const RIGHT_WIDTH: f32 = 470.0;
const MENU_WIDTH: f32 = 240.0;

pub fn show(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let theme = state.settings.theme.theme();
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (title, actions) in [
            ("File", Action::FILE),
            ("Edit", Action::EDIT),
            ("View", Action::VIEW),
            ("Go", Action::GO),
            ("Help", Action::HELP),
        ] {
            egui::Popup::menu(&quiet_button(ui, title)).show(|ui| {
                ui.spacing_mut().button_padding.x = SMALL;
                ui.set_min_width(MENU_WIDTH);
                for action in actions.iter().filter(|action| action.applies(state)) {
                    let button =
                        Button::new(action.name()).shortcut_text(action.shortcut_text(ui.ctx()));
                    if ui.add_enabled(action.is_enabled(state), button).clicked() {
                        action.perform(state, 0.5, intents);
                    }
                }
                if actions == Action::FILE {
                    ui.set_max_width(MENU_WIDTH + 60.0);
                    super::open_dialog::show_recent(ui, state, intents);
                }
            });
        }
        ui.add_space(LARGE);
        let tab_width = ((ui.available_width() - RIGHT_WIDTH) / state.tabs.len().max(1) as f32
            - 44.0)
            .clamp(48.0, 360.0);
        for (index, open) in state.tabs.iter().enumerate() {
            let title = format!(
                "{}{}{}",
                if open.failure.is_some() { "⚠ " } else { "" },
                open.title,
                if open.is_unsaved() { " •" } else { "" }
            );
            let name = tab(ui, theme, &title, index == state.active, tab_width).on_hover_ui(|ui| {
                ui.label(open.source.as_ref().map_or(open.title.clone(), |source| {
                    source.path().display().to_string()
                }));
            });
            if name.clicked() {
                intents.send(Command::ActivateTab(index));
            }
            ui.spacing_mut().button_padding.x = SMALL;
            let close =
                quiet_button(ui, egui::RichText::new("×").weak()).on_hover_text("Close this trace");
            if close.clicked() || name.middle_clicked() {
                intents.send(Command::CloseTab(index));
            }
            ui.add_space(SMALL);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            *ui.spacing_mut() = ui.ctx().global_style().spacing.clone();
            let theme_name = if theme.is_dark { "Light" } else { "Dark" };
            for (text, action) in [("?", Action::Shortcuts), (theme_name, Action::SwitchTheme)] {
                if quiet_button(ui, text)
                    .on_hover_text(action.name())
                    .clicked()
                {
                    action.perform(state, 0.5, intents);
                }
            }
            ui.spacing_mut().item_spacing.x = 0.0;
            super::project_bar::show(ui, state, intents);
            let back = || egui::RichText::new("← Back to the kernel").color(theme.accent);
            if Action::BackToKernel.applies(state)
                && quiet_button(ui, back())
                    .on_hover_text(Action::BackToKernel.hint(ui.ctx()))
                    .clicked()
            {
                intents.send(Command::BackToKernel);
            }
            if state
                .content()
                .is_some_and(|content| content.trace().is_synthetic())
            {
                badge(ui, theme, "Synthetic trace", theme.warning)
                    .on_hover_text("wavelens made this trace up. No GPU ran it.");
            }
        });
    });
}
