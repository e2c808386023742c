//! A project as the JSON of an `.rpv`. A save writes over what was read, so that unknown keys
//! survive.

use serde_json::{Value, json};

use super::Project;
use super::merge::merged;
use super::notes::Frame;
use super::tracks::{self, Numbering};
use crate::read::ProjectFile;
use crate::state::content::Content;

impl Project {
    pub(in crate::state) fn open(
        ProjectFile { path, json }: ProjectFile,
        content: &mut Content,
    ) -> Self {
        let arrangement = content
            .system()
            .map(|document| tracks::read(&json, &document.system));
        arrangement
            .into_iter()
            .for_each(|arrangement| content.arrange(&arrangement));
        let frame = Frame {
            content,
            numbering: Numbering::of_file(&json, content.system().map(|it| &*it.system)),
        };
        let (notes, unread) = frame.read(&json);
        let mut project = Self {
            notes,
            hides_annotations: json["wavelens"]["hides_annotations"] == true,
            unread_entries: unread.iter().map(Vec::len).sum(),
            unread_settings: tracks::count_texts(&json),
            read: json,
            ..Self::default()
        };
        project.settled = project.snapshot(content);
        project.mark_saved(path, project.settled.clone());
        project
    }

    /// It lacks only the trace's path, which depends on where it is saved.
    pub(in crate::state) fn to_json(&self, content: &Content) -> Value {
        let system = content.system().map(|document| &*document.system);
        let (_, unread) = Frame {
            content,
            numbering: Numbering::of_file(&self.read, system),
        }
        .read(&self.read);
        let own = json!({
            "general": { "version": self.read["general"]["version"].as_str().unwrap_or("1.0") },
            "wavelens": { "version": ProjectFile::VERSION, "hides_annotations": self.hides_annotations },
        });
        let tracks = system
            .zip(content.arrangement())
            .map(|(system, arrangement)| tracks::write(&self.read, system, arrangement));
        let notes = Frame {
            content,
            numbering: Numbering::of_optiq(system),
        }
        .write(&self.notes, &self.read, unread);
        [own, notes]
            .into_iter()
            .chain(tracks)
            .fold(self.read.clone(), merged)
    }
}
