//! What a reader must know of any document before believing it.

use egui::{Sense, Ui};

use super::intents::{Dialog, Intents};
use super::widgets::notice;
use crate::state::State;
use crate::trace::FAR_TIME;

pub fn show_warning_notices(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let (Some(tab), Some(document)) = (state.tab(), state.document()) else {
        return;
    };
    let theme = state.settings.theme.theme();
    let text = match document.warnings() {
        [] => None,
        [only] if only.kind == FAR_TIME.kind => Some(
            "A few times lie far from the rest, and the view opens without them. Click to see which.",
        ),
        _ => Some("Parts of this trace were skipped or repaired. Click to see which."),
    };
    if let Some(text) = text
        && notice(ui, theme, text, Sense::click()).clicked()
    {
        intents.dialog = Some(Dialog::Warnings);
    }
    if let count @ 1.. = tab.project.unread_settings {
        let text = format!(
            "Track settings of the project are neither numbers nor truth values, and were not used ({count}). A save replaces them."
        );
        notice(ui, theme, &text, Sense::hover());
    }
    if let count @ 1.. = tab.project.unread_entries {
        let text = format!(
            "Bookmarks or annotations of the project could not be understood ({count}). A save keeps them as they are."
        );
        notice(ui, theme, &text, Sense::hover());
    }
}
