//! A project as the JSON of an `.rpv`. A save writes over what was read, so that unknown keys
//! survive.

use serde_json::{Value, json};

use super::Project;
use super::notes::NoteFormat;
use crate::read::ProjectFile;
use crate::state::document::Document;
use crate::state::json_merge::merged;

impl Project {
    pub(in crate::state) fn open(file: ProjectFile, document: &mut dyn Document) -> Self {
        let ProjectFile { path, json } = file;
        let unread_settings = document
            .project_tracks_mut()
            .map_or(0, |tracks| tracks.read_project(&json));
        let (notes, unread) = NoteFormat::new(document, &json).read(&json);
        let mut project = Self {
            notes,
            hides_annotations: json["wavelens"]["hides_annotations"] == true,
            unread_entries: unread.bookmarks.len() + unread.annotations.len(),
            unread_settings,
            read: json,
            ..Self::default()
        };
        project.settled = project.snapshot(document);
        project.mark_saved(path, project.settled.clone());
        project
    }

    /// It lacks only the trace's path, which depends on where it is saved.
    pub(in crate::state) fn to_json(&self, document: &dyn Document) -> Value {
        let (_, unread) = NoteFormat::new(document, &self.read).read(&self.read);
        let own = json!({
            "general": { "version": self.read["general"]["version"].as_str().unwrap_or("1.0") },
            "wavelens": { "version": ProjectFile::VERSION, "hides_annotations": self.hides_annotations },
        });
        let notes = NoteFormat::new(document, &Value::Null).write(&self.notes, &self.read, unread);
        let tracks = document
            .project_tracks()
            .map(|tracks| tracks.write_project(&self.read));
        [own, notes]
            .into_iter()
            .chain(tracks)
            .fold(self.read.clone(), merged)
    }
}
