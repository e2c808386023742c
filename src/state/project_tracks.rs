//! The interface of a document whose tracks can be arranged, and are saved in its project.

use std::any::Any;
use std::sync::Arc;

use serde_json::Value;

use crate::trace::Time;

/// An arrangement of tracks. Only the document that made it knows what it holds.
pub type SavedTracks = Arc<dyn Any + Send + Sync>;

pub trait ProjectTracks {
    fn arrangement(&self) -> SavedTracks;

    fn is_arranged_as(&self, saved: &SavedTracks) -> bool;

    /// One of another trace is ignored.
    fn arrange(&mut self, saved: &SavedTracks);

    /// Follows a project's JSON. Returns how many of its settings could not be used.
    fn read_project(&mut self, json: &Value) -> usize;

    /// What to merge into the JSON that the project was read from.
    fn write_project(&self, read: &Value) -> Value;

    /// The track behind each number in a project's JSON. With null, those that a save writes.
    fn numbered(&self, json: &Value) -> Vec<Option<NumberedTrack>>;
}

pub struct NumberedTrack {
    pub key: String,
    /// The times of its annotations count from here.
    pub origin: Time,
}
