//! Bookmarks and annotations.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::state::document::ViewPosition;
use crate::trace::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub view_position: ViewPosition,
    /// Its entry as it was read, with any keys of other programs.
    pub(super) read: Value,
}

/// Where an annotation is pinned.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub time: Time,
    /// The key of a track or a row. Without one, it stays put as the rows scroll.
    pub row: Option<String>,
    /// Points below the top of that row, or else of the view.
    pub y: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub id: u64,
    pub title: String,
    pub text: String,
    pub pin: Pin,
    /// The view to return to.
    pub view_position: ViewPosition,
    pub is_hidden: bool,
    pub is_minimized: bool,
    /// Its entry as it was read, with any keys of other programs.
    pub read: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// By the digit that recalls each.
    pub bookmarks: BTreeMap<u8, Bookmark>,
    pub annotations: Vec<Annotation>,
}

pub fn free_id(annotations: &[Annotation]) -> u64 {
    (annotations.len() as u64..)
        .find(|&id| annotations.iter().all(|other| other.id != id))
        .unwrap_or_default()
}
