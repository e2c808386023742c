//! What can be made of events without knowing those before them, and so on any thread.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::{Map, Value};

use super::event::Event;
use crate::read::system::json_stream::Piece;
use crate::read::system::slices::domain_of;
use crate::read::system::track_spec::key_of;
use crate::trace::system::{Binding, Domain};

/// Among the arguments.
static KEYS: LazyLock<[Finder<'static>; 4]> =
    LazyLock::new(|| ["\"BeginNs\"", "\"EndNs\"", "\"correlation\"", "\"bytes\""].map(Finder::new));

pub struct Prepared {
    /// 0 for one of several letters.
    pub phase: u8,
    /// `None` where one is missing or no number.
    pub times: [Option<i64>; 2],
    /// Of a flow or an asynchronous slice.
    pub lacks_duration: bool,
    pub identity: i64,
    pub binding: Binding,
    pub domain: Domain,
    pub correlation: Option<i64>,
    pub bytes: Option<i64>,
    texts: [Range<u32>; 5],
}

#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub pid: &'a str,
    pub tid: &'a str,
    pub name: &'a str,
    pub category: &'a str,
    /// As JSON, or empty.
    pub arguments: &'a str,
}

pub struct Events {
    events: Vec<Prepared>,
    text: String,
    /// By [`KEYS`]. One search of the piece spares one in each event.
    has_key: [bool; 4],
}

impl Events {
    pub fn iter(&self) -> impl Iterator<Item = (&Prepared, Words<'_>)> {
        self.events.iter().map(|event| {
            let [pid, tid, name, category, arguments] = event
                .texts
                .clone()
                .map(|at| &self.text[at.start as usize..at.end as usize]);
            (
                event,
                Words {
                    pid,
                    tid,
                    name,
                    category,
                    arguments,
                },
            )
        })
    }
}

impl Piece for Events {
    fn new(text: &str) -> Self {
        let has_key = KEYS
            .each_ref()
            .map(|key| key.find(text.as_bytes()).is_some());
        Self {
            events: Vec::with_capacity(text.len() / 160),
            text: String::with_capacity(text.len()),
            has_key,
        }
    }

    fn read(&mut self, text: &str) -> serde_json::Result<usize> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Event<'_>>();
        let event = values.next().unwrap_or_else(|| serde_json::from_str(""))?;
        let phase = if let [letter] = *event.ph.text().as_bytes() {
            letter
        } else {
            0
        };
        let number = |key: usize| {
            self.has_key[key]
                .then(|| event.args.find(&KEYS[key]).scaled(0))
                .flatten()
        };
        let start = event.ts.scaled(3);
        let length = if phase == b'X' && !event.dur.json().is_empty() {
            event.dur.scaled(3)
        } else {
            Some(0)
        };
        let exact = number(0)
            .filter(|_| phase == b'X')
            .and_then(|begin| Some((begin, number(1)?)));
        let end = start
            .zip(length)
            .map(|(start, length)| start.saturating_add(length));
        let times = exact
            .filter(|_| start.is_some())
            .map_or([start, end], |(start, end)| [Some(start), Some(end)]);
        let name = if phase == b'C' {
            event.name.text()
        } else {
            event.name.string()
        };
        let category = event.cat.text();
        let arguments = Some(event.args.json())
            .filter(|json| json.len() > 2)
            .unwrap_or_default();
        let is_next = phase == b'f' && event.bp.text() != "e";
        self.events.push(Prepared {
            phase,
            times,
            lacks_duration: exact.is_none() && event.dur.json().is_empty(),
            identity: if b"bestf".contains(&phase) {
                identity(&event)
            } else {
                0
            },
            binding: if is_next {
                Binding::NextToStart
            } else {
                Binding::Enclosing
            },
            domain: domain_of(&category, &name),
            correlation: number(2).filter(|&id| id != 0),
            bytes: number(3),
            texts: [
                id_in(&event.pid.text()),
                id_in(&event.tid.text()),
                &name,
                &category,
                arguments,
            ]
            .map(|word| {
                self.text.push_str(word);
                (self.text.len() - word.len()) as u32..self.text.len() as u32
            }),
        });
        Ok(values.byte_offset())
    }
}

/// A script may have written 0 as 0.0.
#[inline]
fn id_in(text: &str) -> &str {
    text.strip_suffix(".0")
        .filter(|number| number.parse::<i64>().is_ok())
        .unwrap_or(text)
}

/// What ties the events of a flow or of an asynchronous slice together.
fn identity(event: &Event<'_>) -> i64 {
    let second = event
        .id
        .json()
        .is_empty()
        .then(|| serde_json::from_str::<Map<String, Value>>(event.id2.json()).ok())
        .flatten();
    let text = |id: &Value| id.as_str().map_or_else(|| id.to_string(), str::to_owned);
    match second
        .as_ref()
        .map(|ids| (ids.get("local"), ids.get("global")))
    {
        Some((Some(local), _)) => key_of((event.cat.text(), text(local), event.pid.text())),
        Some((_, Some(global))) => key_of((event.cat.text(), text(global))),
        _ => key_of((event.cat.text(), event.id.text())),
    }
}
