//! The dialogs that ask where to save, and whether to.

use std::path::{Path, PathBuf};

use egui::text_edit::TextEditState;
use egui::{Key, Label, RichText, Ui};

use super::open_dialog::path_of;
use crate::state::{FileCommand, Purpose, Question, State, Tab};
use crate::ui::intents::Intents;
use crate::ui::style::MEDIUM;
use crate::ui::widgets::text_field;

const PATH_FIELD: &str = "Path of the file";

/// `typed` is the path so far, which starts as a suggestion.
pub fn show(
    ui: &mut Ui,
    state: &State,
    question: &Question,
    typed: &mut Option<String>,
    intents: &mut Intents,
) {
    let title = state.tab().map_or("", |tab| &tab.title);
    let (heading, text, choices) = match question {
        Question::Path(purpose) => {
            let text = typed.get_or_insert_with(|| {
                // The cursor would otherwise stay where the path before it ended.
                TextEditState::default().store(ui.ctx(), egui::Id::unique(PATH_FIELD));
                state
                    .tab()
                    .map(|tab| suggestion(state, tab, *purpose))
                    .unwrap_or_default()
            });
            return ask_for_path(ui, state, *purpose, text, intents);
        }
        Question::SaveChanges => (
            "Save the changes?",
            format!("The bookmarks, annotations or tracks of {title} have changed."),
            vec![
                ("Save", FileCommand::SaveProject),
                ("Discard", FileCommand::DiscardChanges),
                ("Cancel", FileCommand::Cancel),
            ],
        ),
        Question::ReplaceNewer(path) => (
            "This project is from a newer wavelens",
            format!(
                "Saving over {} may spoil what this version does not know of.",
                path.display()
            ),
            vec![
                ("Save a copy…", FileCommand::AskForPath(Purpose::Project)),
                ("Replace it", FileCommand::ReplaceNewer(path.clone())),
                ("Cancel", FileCommand::Cancel),
            ],
        ),
        Question::Failed(message) => (
            "Nothing was saved",
            message.clone(),
            vec![("Close", FileCommand::Cancel)],
        ),
    };
    ui.heading(heading);
    ui.add(Label::new(text).wrap().selectable(true));
    buttons(ui, choices, intents);
}

fn buttons(ui: &mut Ui, choices: Vec<(&str, FileCommand)>, intents: &mut Intents) {
    ui.add_space(MEDIUM);
    ui.horizontal(|ui| {
        for (text, command) in choices {
            if ui.button(text).clicked() {
                intents.send(command);
            }
        }
    });
}

fn ask_for_path(
    ui: &mut Ui,
    state: &State,
    purpose: Purpose,
    text: &mut String,
    intents: &mut Intents,
) {
    ui.heading(match purpose {
        Purpose::Project => "Save the project",
        Purpose::Selection => "Save the events of the range",
        Purpose::Table => "Save the table as CSV",
        Purpose::Export(_) => "Export the range, or else the whole trace",
        Purpose::Compare => "Compare this run, as A, with which?",
        Purpose::Report => "Save the findings as a web page",
        Purpose::Locate => "Where is the trace now?",
    });
    let field = text_field(ui, PATH_FIELD, "Path", f32::INFINITY, text);
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    let path = purpose.with_extension(path_of(text));
    let replaces = !purpose.is_for_opening() && path.is_file();
    if replaces {
        ui.label(RichText::new("A file of this name exists.").color(ui.visuals().warn_fg_color));
    } else if state.browse_ended_empty {
        ui.weak("Nothing was chosen. If no dialog appeared, type the path.");
    }
    let verb = if replaces {
        "Replace"
    } else if purpose.is_for_opening() {
        "Open"
    } else {
        "Save"
    };
    let accept = (!text.trim().is_empty()).then_some((verb, FileCommand::UsePath(purpose, path)));
    // Replacing takes a click, which no habit of pressing Enter gives.
    if let Some((_, command)) = accept.clone().filter(|_| entered && !replaces) {
        intents.send(command);
    }
    buttons(
        ui,
        accept
            .into_iter()
            .chain([
                ("Browse…", FileCommand::Browse(purpose)),
                ("Cancel", FileCommand::Cancel),
            ])
            .collect(),
        intents,
    );
}

fn suggestion(state: &State, tab: &Tab, purpose: Purpose) -> String {
    let ending = match purpose {
        Purpose::Locate | Purpose::Compare => return String::new(),
        Purpose::Report => "-report.html",
        Purpose::Project => ".rpv",
        Purpose::Selection => &format!(
            "-selection{}",
            state
                .document()
                .map_or("", |document| document.selection_ending())
        ),
        Purpose::Export(target) => &format!("-export{}", target.ending()),
        Purpose::Table => &format!(
            "-{}.csv",
            state
                .table_to_save
                .as_ref()
                .map_or("table", |table| table.name)
        ),
    };
    let folder = tab
        .project
        .path
        .as_deref()
        .and_then(Path::parent)
        .map(PathBuf::from)
        .or_else(|| std::env::current_dir().ok());
    let stem = Path::new(&tab.title)
        .file_stem()
        .unwrap_or_default()
        .display();
    folder
        .unwrap_or_default()
        .join(format!("{stem}{ending}"))
        .display()
        .to_string()
}
