//! What a user adds to a trace: bookmarks, annotations and the arrangement of tracks.

mod annotation;
mod json;
mod merge;
mod notes;
mod tracks;

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use self::annotation::{Bookmark, Notes};
use super::content::{Content, ViewPosition};
use super::system::Arrangement;
use crate::trace::{Span, Ticks};

pub use annotation::{Annotation, Pin};
pub use tracks::host_offsets;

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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    notes: Notes,
    arrangement: Arc<Arrangement>,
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
    pub(super) fn new(content: &Content) -> Self {
        let mut project = Self::default();
        project.settled = project.snapshot(content);
        project.saved = project.settled.clone();
        project
    }

    pub fn is_unsaved(&self, content: &Content) -> bool {
        self.is_relocated || self.differs_from(&self.saved, content)
    }

    pub fn is_being_edited(&self, content: &Content) -> bool {
        self.differs_from(&self.settled, content)
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    fn differs_from(&self, other: &Snapshot, content: &Content) -> bool {
        let is_another =
            |own: &Arc<_>| !Arc::ptr_eq(own, &other.arrangement) && *own != other.arrangement;
        self.notes != other.notes || content.arrangement().is_some_and(is_another)
    }

    pub(super) fn snapshot(&self, content: &Content) -> Snapshot {
        Snapshot {
            notes: self.notes.clone(),
            arrangement: content.arrangement().cloned().unwrap_or_default(),
        }
    }

    pub(super) fn mark_saved(&mut self, path: PathBuf, saved: Snapshot) {
        self.path = Some(path);
        self.saved = saved;
        self.is_relocated = false;
    }

    /// Gives the tracks of a trace that was imported again the arrangement that they had.
    pub(super) fn restore(&mut self, content: &mut Content) {
        content.arrange(&self.settled.arrangement);
        self.settled = self.snapshot(content);
    }

    pub(super) fn apply(&mut self, command: ProjectCommand, content: &mut Content) {
        let Notes {
            bookmarks,
            annotations,
        } = &mut self.notes;
        match command {
            ProjectCommand::StoreBookmark(key) => drop(bookmarks.insert(
                key,
                Bookmark {
                    view_position: content.view_position(),
                    read: Value::Null,
                },
            )),
            ProjectCommand::RecallBookmark(key) => bookmarks
                .get(&key)
                .into_iter()
                .for_each(|it| content.look_at(it.view_position, None)),
            ProjectCommand::RemoveBookmark(key) => drop(bookmarks.remove(&key)),
            ProjectCommand::Annotate(pin) => {
                let id = annotation::free_id(annotations);
                let title = format!("Note {}", annotations.len() + 1);
                let text = String::new();
                let view_position = content.view_position();
                annotations.push(Annotation {
                    id,
                    title,
                    text,
                    pin,
                    view_position,
                    is_hidden: false,
                    is_minimized: false,
                    read: Value::Null,
                });
                self.hides_annotations = false;
            }
            ProjectCommand::Edit(edited) => annotations
                .iter_mut()
                .filter(|it| it.id == edited.id)
                .for_each(|it| it.clone_from(&edited)),
            ProjectCommand::Delete(id) => annotations.retain(|annotation| annotation.id != id),
            ProjectCommand::Reveal(id) => {
                let Some(Annotation {
                    pin,
                    view_position,
                    is_hidden,
                    ..
                }) = annotations.iter_mut().find(|it| it.id == id)
                else {
                    return;
                };
                let around =
                    Span::instant(pin.time).with_margin(Ticks(view_position.span.length().0 / 2));
                let span = if view_position.span.contains(Span::instant(pin.time)) {
                    view_position.span
                } else {
                    around
                };
                content.look_at(
                    ViewPosition {
                        span,
                        scroll: content.view_position().scroll,
                        ..*view_position
                    },
                    pin.row.as_deref(),
                );
                *is_hidden = false;
                self.hides_annotations = false;
            }
            ProjectCommand::ShowAnnotations(shows) => self.hides_annotations = !shows,
            ProjectCommand::EndEdit if self.is_being_edited(content) => {
                let now = self.snapshot(content);
                self.done
                    .drain(..(self.done.len() + 1).saturating_sub(MOST_UNDO_STEPS));
                self.done.push(std::mem::replace(&mut self.settled, now));
                self.undone.clear();
            }
            ProjectCommand::EndEdit => {}
            ProjectCommand::Undo | ProjectCommand::Redo => {
                self.apply(ProjectCommand::EndEdit, content);
                let (from, to) = if command == ProjectCommand::Undo {
                    (&mut self.done, &mut self.undone)
                } else {
                    (&mut self.undone, &mut self.done)
                };
                if let Some(snapshot) = from.pop() {
                    to.push(std::mem::replace(&mut self.settled, snapshot));
                    self.notes = self.settled.notes.clone();
                    self.restore(content);
                }
            }
        }
    }
}
