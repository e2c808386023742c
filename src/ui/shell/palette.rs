//! Finding any command by its name.

use egui::{Key, Modifiers, TextEdit, Ui};

use crate::state::State;
use crate::ui::action::Action;
use crate::ui::intents::Intents;
use crate::ui::style::{MEDIUM, SMALL};
use crate::ui::widgets::ListRow;

const LISTED: usize = 20;

#[derive(Default)]
pub struct Palette {
    query: String,
    chosen: usize,
}

impl Palette {
    /// Says whether a command was run.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        state: &State,
        actions: &[Action],
        intents: &mut Intents,
    ) -> bool {
        let theme = state.settings.theme.theme();
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let edit = TextEdit::singleline(&mut self.query).hint_text("Find a command");
        let edit = ui.add(edit.desired_width(f32::INFINITY).margin(MEDIUM));
        edit.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Command"));
        edit.request_focus();
        let query = self.query.to_lowercase();
        let is_match = |action: &Action| {
            query
                .split_whitespace()
                .all(|word| action.name().to_lowercase().contains(word))
        };
        let mut matches: Vec<Action> = actions.iter().copied().filter(is_match).collect();
        // Those that have the words side by side come first.
        matches.sort_by_key(|action| !action.name().to_lowercase().contains(&query));
        let before = if edit.changed() { 0 } else { self.chosen };
        self.chosen = (before + down)
            .saturating_sub(up)
            .min(matches.len().saturating_sub(1));

        ui.add_space(SMALL);
        let mut picked = matches.get(self.chosen).copied().filter(|_| enter > 0);
        for (index, &action) in matches
            .iter()
            .enumerate()
            .skip((self.chosen + 1).saturating_sub(LISTED))
            .take(LISTED)
        {
            let fill = (index == self.chosen).then(|| theme.selected(theme.accent));
            let shortcut = action.shortcut_text(ui.ctx());
            if (ListRow {
                fill,
                is_clickable: true,
                ..ListRow::new(theme, &action.name(), &shortcut)
            })
            .show(ui, theme)
            .clicked()
            {
                picked = Some(action);
            }
        }
        if matches.is_empty() {
            ui.weak("No command has these words in its name.");
        }
        if let Some(action) = picked {
            action.perform(state, intents);
        }
        picked.is_some()
    }
}
