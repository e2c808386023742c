//! The buttons for bookmarks and annotations.

use egui::{Popup, Ui};

use super::actions::Action;
use super::controls::symbol_button;
use super::intents::Intents;
use super::widgets::{ListRow, hint, quiet_button};
use crate::state::{Content, Project, ProjectCommand, State};
use crate::text::format;

/// In the order of a keyboard.
const DIGITS: [u8; 10] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 0];

/// From right to left.
pub fn show(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let (Some(project), Some(content)) = (state.tab().map(|tab| &tab.project), state.content())
    else {
        return;
    };
    let toggle = (
        if project.hides_annotations {
            "Show notes"
        } else {
            "Hide notes"
        },
        Action::ToggleAnnotations,
    );
    for (text, action) in [toggle]
        .into_iter()
        .filter(|_| !project.notes.annotations.is_empty())
        .chain([("Add note", Action::Annotate)])
    {
        if quiet_button(ui, text)
            .on_hover_text(action.hint(ui.ctx()))
            .clicked()
        {
            action.perform(state, 0.5, intents);
        }
    }
    Popup::menu(&quiet_button(ui, "Bookmarks"))
        .show(|ui| bookmarks(ui, state, project, content, intents));
}

fn bookmarks(
    ui: &mut Ui,
    state: &State,
    project: &Project,
    content: &Content,
    intents: &mut Intents,
) {
    let theme = state.settings.theme.theme();
    let trace = content.trace();
    let bookmarks = &project.notes.bookmarks;
    ui.set_width(270.0);
    for (key, span) in DIGITS
        .into_iter()
        .filter_map(|key| Some((key, bookmarks.get(&key)?.view_position.span)))
    {
        ui.horizontal(|ui| {
            if symbol_button(ui, "×", &format!("Remove bookmark {key}"), true) {
                intents.send(ProjectCommand::RemoveBookmark(key));
            }
            let [length, start] = [span.length(), span.start - trace.span().start]
                .map(|it| format::duration(it, trace.trace().clock()));
            let name = format!("Bookmark {key}");
            let figure = format!("{length} from {start}");
            if (ListRow {
                is_clickable: true,
                ..ListRow::new(theme, &name, &figure)
            })
            .show(ui, theme)
            .clicked()
            {
                intents.send(ProjectCommand::RecallBookmark(key));
            }
        });
    }
    if let Some(free) = DIGITS.into_iter().find(|key| !bookmarks.contains_key(key))
        && ui.button("Bookmark this view").clicked()
    {
        intents.send(ProjectCommand::StoreBookmark(free));
    }
    hint(
        ui,
        "Ctrl and a digit stores the view, and the digit alone restores it.",
    );
}
