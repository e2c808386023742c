//! The bookmarks and annotations of an `.rpv`.

use serde_json::{Map, Value, json};

use super::annotation::{Annotation, Bookmark, Notes, Pin, free_id};
use super::merge::{items, merged};
use super::tracks::Numbering;
use crate::read::WholeNumber;
use crate::state::content::{Content, ViewPosition};
use crate::trace::{Span, Ticks, Time, TrackId};

/// Optiq writes this key with a space at its end.
const BOOKMARK_START: &str = "view_start_ns ";
const NOTE_SIZE: [f32; 2] = [240.0, 140.0];

/// The bookmarks and the annotations that could not be understood.
type Unread = [Vec<Value>; 2];

/// What a file's times and track numbers refer to.
pub(super) struct Frame<'a> {
    pub content: &'a Content,
    pub numbering: Numbering,
}

pub(super) fn time(origin: Time, value: &Value) -> Option<Time> {
    Some(
        (origin
            + Ticks(
                value
                    .as_i64()
                    .or(value.as_f64().map(|it| it.round() as i64))?,
            ))
        .clamp(Span::ALL.start, Span::ALL.end),
    )
}

pub(super) fn view_position(origin: Time, entry: &Value, own: &Value) -> Option<ViewPosition> {
    let start = time(origin, &entry[BOOKMARK_START]).or(time(origin, &entry["view_start_ns"]))?;
    let span = Span::between(start, time(origin, &entry["view_end_ns"])?);
    let scroll = entry["y"].as_f64().unwrap_or(0.0);
    Some(ViewPosition {
        view: serde_json::from_value(own["view"].clone()).ok(),
        span,
        scroll,
    })
}

impl Frame<'_> {
    /// Optiq starts each process at 0.
    fn origin_of(&self, track: Option<TrackId>) -> Time {
        let of_process =
            self.content.system().zip(track).and_then(|(document, id)| {
                let tracks =
                    document.system.details.tracks.iter().filter(|other| {
                        other.place.source == document.system.track(id).place.source
                    });
                tracks
                    .filter_map(|track| Some(track.extent?.start + track.offset))
                    .min()
            });
        of_process.unwrap_or(self.content.project_origin())
    }

    pub fn read(&self, json: &Value) -> (Notes, Unread) {
        let mut notes = Notes::default();
        let mut unread = Unread::default();
        for entry in items(&json["timeline"]["bookmarks"]) {
            let key = entry["key"]
                .whole_u64()
                .filter(|&key| key <= 9)
                .map(|key| key as u8)
                .filter(|key| !notes.bookmarks.contains_key(key));
            match key.and_then(|key| {
                Some((
                    key,
                    view_position(
                        self.origin_of(None),
                        entry,
                        &json["wavelens"]["bookmarks"][key.to_string()],
                    )?,
                ))
            }) {
                Some((key, view_position)) => drop(notes.bookmarks.insert(
                    key,
                    Bookmark {
                        view_position,
                        read: entry.clone(),
                    },
                )),
                None => unread[0].push(entry.clone()),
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
            match self.annotation(id, entry, own) {
                Some(annotation) => notes.annotations.push(annotation),
                None => unread[1].push(entry.clone()),
            }
        }
        (notes, unread)
    }

    fn annotation(&self, id: u64, entry: &Value, own: &Value) -> Option<Annotation> {
        // A default in place of one of these would overwrite it at the next save.
        let numbers =
            ["track_id", "y_offset", "view_start_ns", "view_end_ns"].map(|key| &entry[key]);
        if !numbers
            .iter()
            .all(|value| value.is_number() || value.is_null())
        {
            return None;
        }
        let track = self.numbering.track(&entry["track_id"]);
        let origin = self.origin_of(track);
        let text = |key: &str| entry[key].as_str().unwrap_or_default().to_owned();
        let row = match self.content.system() {
            Some(document) => track.map(|id| document.system.track(id).key.clone()),
            None => own["row"].as_str().map(str::to_owned),
        };
        Some(Annotation {
            id,
            title: text("title"),
            text: text("text"),
            pin: Pin {
                time: time(origin, &entry["time_ns"])?,
                row,
                y: entry["y_offset"].as_f64().unwrap_or(0.0).clamp(0.0, 1e4) as f32,
            },
            view_position: view_position(origin, entry, own).unwrap_or(ViewPosition {
                span: self.content.axis().bounds,
                ..self.content.view_position()
            }),
            is_hidden: own["hidden"] == true,
            is_minimized: entry["is_minimized"] != false,
            read: entry.clone(),
        })
    }

    pub fn write(
        &self,
        notes: &Notes,
        read: &Value,
        [mut bookmarks, mut annotations]: Unread,
    ) -> Value {
        // The entries of what has been deleted go too.
        let gone = |section: &str| {
            Map::from_iter(
                read["wavelens"][section]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(key, _)| (key.clone(), Value::Null)),
            )
        };
        let mut own_bookmarks = gone("bookmarks");
        let mut own_annotations = gone("annotations");
        let count = |origin: Time, time: Time| (time - origin).as_f64();
        for (
            key,
            Bookmark {
                view_position: ViewPosition { view, span, scroll },
                read,
            },
        ) in &notes.bookmarks
        {
            let origin = self.origin_of(None);
            let zoom =
                self.content.axis().bounds.length().as_f64() / span.length().as_f64().max(1.0);
            let entry = json!({ "key": key, BOOKMARK_START: count(origin, span.start), "view_end_ns": count(origin, span.end), "y": scroll, "z": zoom });
            bookmarks.push(merged(read.clone(), entry));
            own_bookmarks.insert(key.to_string(), json!({ "view": view }));
        }
        let numbers = self.numbering.numbers();
        for Annotation {
            id,
            title,
            text,
            pin,
            view_position,
            is_hidden,
            is_minimized,
            read,
        } in &notes.annotations
        {
            let mut tracks = self
                .content
                .system()
                .into_iter()
                .flat_map(|document| document.system.tracks());
            let track = tracks
                .find(|(_, track)| Some(&track.key) == pin.row.as_ref())
                .map(|(id, _)| id);
            let origin = self.origin_of(track);
            let number = track.map_or(-1, |id| numbers[&id] as i64);
            let entry = json!({
                "id": id, "title": title, "text": text, "time_ns": count(origin, pin.time), "track_id": number, "y_offset": pin.y,
                "view_start_ns": count(origin, view_position.span.start), "view_end_ns": count(origin, view_position.span.end), "is_minimized": is_minimized,
            });
            let unused =
                json!({ "size_x": NOTE_SIZE[0], "size_y": NOTE_SIZE[1], "is_locked": false });
            annotations.push(merged(
                if read.is_object() {
                    read.clone()
                } else {
                    unused
                },
                entry,
            ));
            let row = pin.row.as_ref().filter(|_| self.content.system().is_none());
            own_annotations.insert(
                id.to_string(),
                json!({ "hidden": is_hidden, "view": view_position.view, "row": row }),
            );
        }
        json!({
            "timeline": { "bookmarks": bookmarks },
            "annotations": annotations,
            "wavelens": { "bookmarks": own_bookmarks, "annotations": own_annotations },
        })
    }
}
