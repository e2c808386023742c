//! What a user adds to a trace: bookmarks, annotations and the arrangement of tracks.

mod annotation;
mod json;
mod notes;

use std::path::PathBuf;

use serde_json::Value;

use self::annotation::{Bookmark, Notes};
use super::document::Document;
use super::project_tracks::{ProjectTracks, SavedTracks};
use crate::trace::{Span, Ticks};

pub use annotation::{Annotation, Pin};

const MOST_UNDO_STEPS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum ProjectCommand {
    StoreBookmark(u8),
    RecallBookmark(u8),
    RemoveBookmark(u8),
    Annotate(Pin),
    /// Replaces the annotation that has its id.
    Edit(Box<Annotation>),
    Delete(u64),
    Reveal(u64),
    ShowAnnotations(bool),
    /// Makes one step to undo of the edits since the last, as a drag or some typing ends.
    EndEdit,
    Undo,
    Redo,
}

/// All that a project holds, at one moment.
#[derive(Clone, Default)]
pub struct Snapshot {
    notes: Notes,
    tracks: Option<SavedTracks>,
}

#[derive(Default)]
pub struct Project {
    pub path: Option<PathBuf>,
    pub notes: Notes,
    pub hides_annotations: bool,
    /// How many entries of the file could not be understood. A save keeps them.
    pub unread_entries: usize,
    /// Those of tracks, which took their usual values.
    pub unread_settings: usize,
    /// Its trace was found somewhere else than the file says.
    pub(super) is_relocated: bool,
    /// The file as it was read.
    read: Value,
    saved: Snapshot,
    /// As of the latest [`ProjectCommand::EndEdit`].
    settled: Snapshot,
    undone: Vec<Snapshot>,
    done: Vec<Snapshot>,
}

impl Project {
    pub(super) fn new(document: &dyn Document) -> Self {
        let mut project = Self::default();
        project.settled = project.snapshot(document);
        project.saved = project.settled.clone();
        project
    }

    pub fn is_unsaved(&self, document: &dyn Document) -> bool {
        self.is_relocated || self.differs_from(&self.saved, document)
    }

    pub fn is_being_edited(&self, document: &dyn Document) -> bool {
        self.differs_from(&self.settled, document)
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    fn differs_from(&self, other: &Snapshot, document: &dyn Document) -> bool {
        let tracks = document.project_tracks().zip(other.tracks.as_ref());
        self.notes != other.notes
            || tracks.is_some_and(|(tracks, saved)| !tracks.is_arranged_as(saved))
    }

    pub(super) fn snapshot(&self, document: &dyn Document) -> Snapshot {
        Snapshot {
            notes: self.notes.clone(),
            tracks: document.project_tracks().map(ProjectTracks::arrangement),
        }
    }

    pub(super) fn mark_saved(&mut self, path: PathBuf, saved: Snapshot) {
        self.path = Some(path);
        self.saved = saved;
        self.is_relocated = false;
    }

    /// Gives the tracks of a trace that was imported again the arrangement that they had.
    pub(super) fn restore(&mut self, document: &mut dyn Document) {
        if let Some(tracks) = document.project_tracks_mut()
            && let Some(saved) = &self.settled.tracks
        {
            tracks.arrange(saved);
        }
        self.settled = self.snapshot(document);
    }

    pub(super) fn apply(&mut self, command: ProjectCommand, document: &mut dyn Document) {
        let Notes {
            bookmarks,
            annotations,
        } = &mut self.notes;
        match command {
            ProjectCommand::StoreBookmark(key) => {
                if let Some(view_position) = document.view_position() {
                    bookmarks.insert(
                        key,
                        Bookmark {
                            view_position,
                            read: Value::Null,
                        },
                    );
                }
            }
            ProjectCommand::RecallBookmark(key) => {
                if let Some(bookmark) = bookmarks.get(&key) {
                    document.look_at(bookmark.view_position, None);
                }
            }
            ProjectCommand::RemoveBookmark(key) => {
                bookmarks.remove(&key);
            }
            ProjectCommand::Annotate(pin) => self.annotate(pin, document),
            ProjectCommand::Edit(edited) => {
                if let Some(note) = annotations.iter_mut().find(|note| note.id == edited.id) {
                    *note = *edited;
                }
            }
            ProjectCommand::Delete(id) => annotations.retain(|note| note.id != id),
            ProjectCommand::Reveal(id) => self.reveal(id, document),
            ProjectCommand::ShowAnnotations(shows) => self.hides_annotations = !shows,
            ProjectCommand::EndEdit => self.end_edit(document),
            ProjectCommand::Undo => {
                self.end_edit(document);
                if let Some(earlier) = self.done.pop() {
                    self.undone.push(self.settled.clone());
                    self.return_to(earlier, document);
                }
            }
            ProjectCommand::Redo => {
                self.end_edit(document);
                if let Some(later) = self.undone.pop() {
                    self.done.push(self.settled.clone());
                    self.return_to(later, document);
                }
            }
        }
    }

    fn annotate(&mut self, pin: Pin, document: &dyn Document) {
        let Some(view_position) = document.view_position() else {
            return;
        };
        let annotations = &mut self.notes.annotations;
        annotations.push(Annotation {
            id: annotation::free_id(annotations),
            title: format!("Note {}", annotations.len() + 1),
            text: String::new(),
            pin,
            view_position,
            is_hidden: false,
            is_minimized: false,
            read: Value::Null,
        });
        self.hides_annotations = false;
    }

    /// Returns to the view in which the note was made, or one as wide around its pin.
    fn reveal(&mut self, id: u64, document: &mut dyn Document) {
        let Some(note) = self.notes.annotations.iter_mut().find(|note| note.id == id) else {
            return;
        };
        let mut position = note.view_position;
        let pinned = Span::instant(note.pin.time);
        if !position.span.contains(pinned) {
            position.span = pinned.with_margin(Ticks(position.span.length().0 / 2));
        }
        position.scroll = document
            .scroll_of_rows(position.panel)
            .map_or(0.0, |scroll| scroll.top);
        document.look_at(position, note.pin.row.as_deref());
        note.is_hidden = false;
        self.hides_annotations = false;
    }

    fn end_edit(&mut self, document: &dyn Document) {
        if !self.is_being_edited(document) {
            return;
        }
        if self.done.len() == MOST_UNDO_STEPS {
            self.done.remove(0);
        }
        self.done.push(self.settled.clone());
        self.settled = self.snapshot(document);
        self.undone.clear();
    }

    fn return_to(&mut self, snapshot: Snapshot, document: &mut dyn Document) {
        self.notes = snapshot.notes.clone();
        self.settled = snapshot;
        self.restore(document);
    }
}
