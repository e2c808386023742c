//! The buttons for bookmarks and annotations.

use egui::{Popup, Ui};

use crate::state::{Project, ProjectCommand, State};
use crate::text::format;
use crate::trace::TimedTrace;
use crate::ui::intents::Intents;
use crate::ui::shared_actions::{ANNOTATE, TOGGLE_ANNOTATIONS};
use crate::ui::widgets::{ListRow, hint, quiet_button, symbol_button};

/// In the order of a keyboard.
const DIGITS: [u8; 10] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 0];

/// From right to left.
pub fn show(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let (Some(tab), Some(timeline)) = (state.tab(), state.timeline()) else {
        return;
    };
    let project = &tab.project;
    if !project.notes.annotations.is_empty() {
        let text = if project.hides_annotations {
            "Show notes"
        } else {
            "Hide notes"
        };
        TOGGLE_ANNOTATIONS.button(ui, text, state, intents);
    }
    ANNOTATE.button(ui, "Add note", state, intents);
    Popup::menu(&quiet_button(ui, "Bookmarks"))
        .show(|ui| bookmarks(ui, state, project, &timeline.trace(), intents));
}

fn bookmarks(
    ui: &mut Ui,
    state: &State,
    project: &Project,
    trace: &TimedTrace,
    intents: &mut Intents,
) {
    let theme = state.settings.theme.theme();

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
