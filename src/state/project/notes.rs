//! The bookmarks and annotations of an `.rpv`.

use serde_json::{Map, Value, json};

use super::annotation::{Annotation, Bookmark, Notes, Pin, free_id};
use crate::read::WholeNumber;
use crate::state::document::{Document, ViewPosition};
use crate::state::json_merge::{items, merged};
use crate::state::panel::PanelId;
use crate::state::project_tracks::NumberedTrack;
use crate::state::timeline::Timeline;
use crate::trace::{Span, Ticks, Time};

/// Optiq writes this key with a space at its end.
const BOOKMARK_START: &str = "view_start_ns ";
const NOTE_SIZE: [f32; 2] = [240.0, 140.0];

/// The entries that could not be understood. A save writes them back as they were.
#[derive(Default)]
pub(super) struct Unread {
    pub bookmarks: Vec<Value>,
    pub annotations: Vec<Value>,
}

/// What the times and track numbers of one file refer to.
pub(super) struct NoteFormat<'a> {
    document: &'a dyn Document,
    origin: Time,
    /// `None` where a file names the rows, and has no numbers for them.
    tracks: Option<Vec<Option<NumberedTrack>>>,
}

fn time(origin: Time, value: &Value) -> Option<Time> {
    let rounded = value.as_f64().map(|ticks| ticks.round() as i64);
    let time = origin + Ticks(value.as_i64().or(rounded)?);
    Some(time.clamp(Span::ALL.start, Span::ALL.end))
}

fn span_in_view(origin: Time, entry: &Value) -> Option<Span> {
    let start = time(origin, &entry[BOOKMARK_START]).or(time(origin, &entry["view_start_ns"]))?;
    Some(Span::between(start, time(origin, &entry["view_end_ns"])?))
}

/// A null for each key of a section, so that the entries of what has been deleted go too.
fn removals(section: &Value) -> Map<String, Value> {
    let keys = section.as_object().into_iter().flat_map(Map::keys);
    keys.map(|key| (key.clone(), Value::Null)).collect()
}

impl<'a> NoteFormat<'a> {
    /// For the file with this JSON. With null, for a new file.
    pub fn new(document: &'a dyn Document, json: &Value) -> Self {
        Self {
            document,
            origin: document
                .timeline()
                .map_or(Time(0), Timeline::project_origin),
            tracks: document
                .project_tracks()
                .map(|tracks| tracks.numbered(json)),
        }
    }

    pub fn read(&self, json: &Value) -> (Notes, Unread) {
        let mut notes = Notes::default();
        let mut unread = Unread::default();
        for entry in items(&json["timeline"]["bookmarks"]) {
            match self.read_bookmark(entry, &json["wavelens"]["bookmarks"]) {
                Some((key, bookmark)) if !notes.bookmarks.contains_key(&key) => {
                    notes.bookmarks.insert(key, bookmark);
                }
                _ => unread.bookmarks.push(entry.clone()),
            }
        }
        for entry in items(&json["annotations"]) {
            let is_free = |&id: &u64| {
                id < u32::MAX.into() && notes.annotations.iter().all(|other| other.id != id)
            };
            let written = entry["id"].whole_u64();
            let id = written
                .filter(is_free)
                .unwrap_or_else(|| free_id(&notes.annotations));
            let own = written.map_or(&Value::Null, |id| {
                &json["wavelens"]["annotations"][id.to_string()]
            });
            match self.read_annotation(id, entry, own) {
                Some(annotation) => notes.annotations.push(annotation),
                None => unread.annotations.push(entry.clone()),
            }
        }
        (notes, unread)
    }

    /// `own` is what wavelens added to an entry. Without a panel there, it is the first over time.
    fn read_panel(&self, own: &Value) -> Option<PanelId> {
        let offered = self.document.stack().offered().iter();
        let mut over_time = offered
            .filter(|panel| panel.info.time.is_some())
            .map(|panel| panel.info.id);
        over_time
            .clone()
            .find(|id| own["view"] == id.0)
            .or(over_time.next())
    }

    fn read_bookmark(&self, entry: &Value, all_own: &Value) -> Option<(u8, Bookmark)> {
        let key = entry["key"].whole_u64().filter(|&key| key <= 9)?;
        let view_position = ViewPosition {
            panel: self.read_panel(&all_own[key.to_string()])?,
            span: span_in_view(self.origin, entry)?,
            scroll: entry["y"].as_f64().unwrap_or(0.0),
        };
        Some((
            key as u8,
            Bookmark {
                view_position,
                read: entry.clone(),
            },
        ))
    }

    fn read_annotation(&self, id: u64, entry: &Value, own: &Value) -> Option<Annotation> {
        // A default in place of one of these would overwrite it at the next save.
        let numbers =
            ["track_id", "y_offset", "view_start_ns", "view_end_ns"].map(|key| &entry[key]);
        if !numbers
            .iter()
            .all(|value| value.is_number() || value.is_null())
        {
            return None;
        }
        let track = self.track_numbered(&entry["track_id"]);
        let origin = track.map_or(self.origin, |track| track.origin);
        let row = match self.tracks {
            Some(_) => track.map(|track| track.key.as_str()),
            None => own["row"].as_str(),
        };
        let panel = self.read_panel(own)?;
        let whole = self.document.axis_of(panel)?.bounds;
        let text = |key: &str| entry[key].as_str().unwrap_or_default().to_owned();
        Some(Annotation {
            id,
            title: text("title"),
            text: text("text"),
            pin: Pin {
                time: time(origin, &entry["time_ns"])?,
                row: row.map(str::to_owned),
                y: entry["y_offset"].as_f64().unwrap_or(0.0).clamp(0.0, 1e4) as f32,
            },
            view_position: ViewPosition {
                panel,
                span: span_in_view(origin, entry).unwrap_or(whole),
                scroll: 0.0,
            },
            is_hidden: own["hidden"] == true,
            is_minimized: entry["is_minimized"] != false,
            read: entry.clone(),
        })
    }

    fn track_numbered(&self, number: &Value) -> Option<&NumberedTrack> {
        self.tracks
            .as_ref()?
            .get(number.whole_u64()? as usize)?
            .as_ref()
    }

    /// What to merge into `read`, the JSON that the project came from.
    pub fn write(&self, notes: &Notes, read: &Value, unread: Unread) -> Value {
        let Unread {
            mut bookmarks,
            mut annotations,
        } = unread;
        let mut own_bookmarks = removals(&read["wavelens"]["bookmarks"]);
        let mut own_annotations = removals(&read["wavelens"]["annotations"]);
        for (key, bookmark) in &notes.bookmarks {
            bookmarks.push(self.write_bookmark(*key, bookmark));
            let own = json!({ "view": self.name_of(bookmark.view_position.panel) });
            own_bookmarks.insert(key.to_string(), own);
        }
        for note in &notes.annotations {
            annotations.push(self.write_annotation(note));
            let own = json!({
                "hidden": note.is_hidden,
                "view": self.name_of(note.view_position.panel),
                "row": note.pin.row.as_ref().filter(|_| self.tracks.is_none()),
            });
            own_annotations.insert(note.id.to_string(), own);
        }
        json!({
            "timeline": { "bookmarks": bookmarks },
            "annotations": annotations,
            "wavelens": { "bookmarks": own_bookmarks, "annotations": own_annotations },
        })
    }

    /// A panel without a tab is always shown, and needs no name.
    fn name_of(&self, panel: PanelId) -> Option<&'static str> {
        self.document
            .stack()
            .find(panel.0)?
            .info
            .group
            .map(|_| panel.0)
    }

    fn write_bookmark(&self, key: u8, bookmark: &Bookmark) -> Value {
        let ViewPosition {
            panel,
            span,
            scroll,
        } = bookmark.view_position;
        let whole = self
            .document
            .axis_of(panel)
            .map_or(span, |axis| axis.bounds);
        let entry = json!({
            "key": key,
            BOOKMARK_START: (span.start - self.origin).as_f64(),
            "view_end_ns": (span.end - self.origin).as_f64(),
            "y": scroll,
            "z": whole.length().as_f64() / span.length().as_f64().max(1.0),
        });
        merged(bookmark.read.clone(), entry)
    }

    fn write_annotation(&self, note: &Annotation) -> Value {
        let mut tracks = self.tracks.iter().flatten().zip(0_i64..);
        let pinned = tracks.find_map(|(track, number)| {
            let track = track.as_ref()?;
            (Some(&track.key) == note.pin.row.as_ref()).then_some((number, track.origin))
        });
        let (number, origin) = pinned.unwrap_or((-1, self.origin));
        let count = |time: Time| (time - origin).as_f64();
        let entry = json!({
            "id": note.id,
            "title": note.title,
            "text": note.text,
            "time_ns": count(note.pin.time),
            "track_id": number,
            "y_offset": note.pin.y,
            "view_start_ns": count(note.view_position.span.start),
            "view_end_ns": count(note.view_position.span.end),
            "is_minimized": note.is_minimized,
        });
        // Optiq needs these keys, which wavelens has no use for.
        let unused = json!({ "size_x": NOTE_SIZE[0], "size_y": NOTE_SIZE[1], "is_locked": false });
        merged(
            if note.read.is_object() {
                note.read.clone()
            } else {
                unused
            },
            entry,
        )
    }
}
