//! The path box, and the dialog around it. Both work where the system has no file dialog, as over
//! SSH.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Key, Layout, ScrollArea, TextEdit, Ui, vec2};

use crate::read::trace_extensions;
use crate::state::{Command, Request, State};
use crate::ui::intents::Intents;
use crate::ui::style::{MEDIUM, SMALL};
use crate::ui::widgets::{ListRow, section_title};

/// A trace's own folder can hold a million files, and this runs on the window's thread.
const ENTRIES_READ: usize = 5000;
const FOLDERS_SHOWN: usize = 200;

#[derive(Default)]
pub struct PathBox {
    text: String,
    /// The folders and traces that the text could go on with, and the text for which they were
    /// listed.
    completions: Option<(String, Vec<String>)>,
    wants_cursor_at_end: bool,
}

impl PathBox {
    /// Says whether something was opened.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        state: &State,
        takes_focus: bool,
        intents: &mut Intents,
    ) -> bool {
        let line = vec2(ui.available_width(), 28.0);
        let shown = ui.allocate_ui_with_layout(line, Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding = vec2(12.0, 6.0);
            let browse = [("Folder…", true), ("File…", false)].map(|(text, is_folder)| {
                ui.button(text)
                    .on_hover_text("Choose in the system's dialog")
                    .clicked()
                    .then_some(is_folder)
            });
            let clicked = ui.button("Open").clicked();
            let edit = TextEdit::singleline(&mut self.text)
                .hint_text("Path of a trace, a project or a folder");
            let mut edit = edit
                .desired_width(f32::INFINITY)
                .margin(vec2(MEDIUM, 6.0))
                .show(ui);
            edit.response
                .widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Path"));
            let entered =
                edit.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if std::mem::take(&mut self.wants_cursor_at_end) {
                edit.state
                    .cursor
                    .set_char_range(Some(CCursorRange::one(CCursor::new(
                        self.text.chars().count(),
                    ))));
                edit.state.store(ui.ctx(), edit.response.id);
            }
            if takes_focus && !entered && ui.memory(|memory| memory.focused().is_none()) {
                edit.response.request_focus();
            }
            let opens = (clicked || entered) && !self.text.trim().is_empty();
            if opens {
                intents.send(Command::Open(Request::Path(path_of(&self.text))));
            } else if let Some(is_folder) = browse[0].or(browse[1]) {
                intents.send(Command::Browse { is_folder });
            }
            opens
        });
        if state.browse_ended_empty {
            ui.weak("Nothing was chosen. If no dialog appeared, type the path, or install xdg-desktop-portal or zenity.");
        }
        shown.inner
    }

    pub fn clear(&mut self) {
        self.text.clear();
    }

    pub fn show_dialog(&mut self, ui: &mut Ui, state: &State, intents: &mut Intents) -> bool {
        let theme = state.settings.theme.theme();
        ui.heading("Open a trace");
        ui.add_space(SMALL);
        let opened = self.show(ui, state, true, intents);
        let (_, folders) = match self
            .completions
            .take()
            .filter(|(text, _)| *text == self.text)
        {
            Some(current) => self.completions.insert(current),
            None => self
                .completions
                .insert((self.text.clone(), completions(&self.text))),
        };
        if !folders.is_empty() {
            section_title(ui, "Folders and traces");
        }
        ScrollArea::vertical().max_height(220.0).show(ui, |ui| {
            for folder in folders.iter() {
                if (ListRow {
                    is_clickable: true,
                    ..ListRow::new(theme, folder, "")
                })
                .show(ui, theme)
                .clicked()
                {
                    self.text = format!("{}{folder}", split(&self.text).0);
                    if path_of(&self.text).is_dir() {
                        self.text.push(MAIN_SEPARATOR);
                    } else {
                        intents.send(Command::Open(Request::Path(path_of(&self.text))));
                    }
                    self.wants_cursor_at_end = true;
                }
            }
        });
        show_recent(ui, state, intents) || opened
    }
}

/// Says whether one was opened.
pub fn show_recent(ui: &mut Ui, state: &State, intents: &mut Intents) -> bool {
    let theme = state.settings.theme.theme();
    if !state.settings.recent.is_empty() {
        section_title(ui, "Recent");
    }
    let mut opened = false;
    for path in &state.settings.recent {
        let mut names = Path::new(path)
            .iter()
            .rev()
            .map(|name| name.to_string_lossy());
        let name = names.next().unwrap_or_default();
        let parent = names.next().unwrap_or_default();
        if (ListRow {
            is_clickable: true,
            ..ListRow::new(theme, &name, &parent)
        })
        .show(ui, theme)
        .on_hover_text(path)
        .clicked()
        {
            intents.send(Command::Open(Request::Path(path.into())));
            opened = true;
        }
    }
    opened
}

/// Takes a path as people paste it: quoted, or starting at `~`.
pub fn path_of(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// The folder so far, and the beginning of the next name.
fn split(text: &str) -> (&str, &str) {
    text.split_at(text.rfind(is_separator).map_or(0, |at| at + 1))
}

fn completions(text: &str) -> Vec<String> {
    let (folder, beginning) = split(text);
    let entries = std::fs::read_dir(Path::new(".").join(path_of(folder)))
        .into_iter()
        .flatten()
        .flatten();
    let is_trace = |path: PathBuf| {
        let mut known = trace_extensions().chain(["att", "rpv", "yaml", "gz"]);
        path.extension()
            .is_some_and(|own| known.any(|extension| own == extension))
    };
    let folders = entries.take(ENTRIES_READ).filter(|entry| {
        entry.file_type().is_ok_and(|kind| !kind.is_file()) || is_trace(entry.path())
    });
    let is_offered = |name: &String| {
        name.starts_with(beginning) && name.starts_with('.') == beginning.starts_with('.')
    };
    let mut names: Vec<_> = folders
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(is_offered)
        .collect();
    names.sort();
    names.truncate(FOLDERS_SHOWN);
    names
}
