//! What can be made of events without knowing those before them, and so on any thread.

use std::ops::Range;

use serde_json::{Map, Value};

use super::event::Event;
use crate::read::system::json_stream::Piece;
use crate::read::system::members::{self, Member};
use crate::read::system::slices::domain_of;
use crate::read::system::track_spec::key_of;
use crate::trace::system::{Argument, Binding, Domain};

pub struct Prepared {
    /// 0 for one of several letters.
    pub phase: u8,
    /// `None` where one is missing or no number.
    pub times: [Option<i64>; 2],
    pub lacks_duration: bool,
    /// Of a flow or an asynchronous slice.
    pub identity: i64,
    pub binding: Binding,
    pub domain: Domain,
    pub correlation: Option<i64>,
    pub bytes: Option<i64>,
    texts: [Range<u32>; 5],
    members: Range<usize>,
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
    members: Vec<Member>,
}

impl Events {
    pub fn arguments(
        &self,
        event: &Prepared,
    ) -> impl Iterator<Item = (&str, Argument<'_>)> + Clone {
        self.members[event.members.clone()]
            .iter()
            .map(|member| member.read(&self.text))
    }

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
        Self {
            events: Vec::with_capacity(text.len() / 160),
            text: String::with_capacity(text.len()),
            members: Vec::with_capacity(text.len() / 64),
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
        let arguments = Some(event.args.json())
            .filter(|json| json.len() > 2)
            .unwrap_or_default();
        let arguments_at = self.text.len() as u32..(self.text.len() + arguments.len()) as u32;
        let first_member = self.members.len();
        members::split(arguments, &mut self.text, &mut self.members);
        let known = KnownArguments::of(
            self.members[first_member..]
                .iter()
                .map(|member| member.read(&self.text)),
        );
        let start = event.ts.scaled(3);
        let length = if phase == b'X' && !event.dur.json().is_empty() {
            event.dur.scaled(3)
        } else {
            Some(0)
        };
        let exact = known.begin_ns.zip(known.end_ns).filter(|_| phase == b'X');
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
        let is_next = phase == b'f' && event.bp.text() != "e";
        let [pid, tid, name_at, category_at] = [
            id_in(&event.pid.text()),
            id_in(&event.tid.text()),
            &name,
            &category,
        ]
        .map(|word| {
            self.text.push_str(word);
            (self.text.len() - word.len()) as u32..self.text.len() as u32
        });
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
            correlation: known.correlation.filter(|&id| id != 0),
            bytes: known.bytes,
            texts: [pid, tid, name_at, category_at, arguments_at],
            members: first_member..self.members.len(),
        });
        Ok(values.byte_offset())
    }
}

/// The arguments that decide where an event goes.
#[derive(Default)]
struct KnownArguments {
    begin_ns: Option<i64>,
    end_ns: Option<i64>,
    correlation: Option<i64>,
    bytes: Option<i64>,
}

impl KnownArguments {
    #[inline]
    fn of<'a>(arguments: impl Iterator<Item = (&'a str, Argument<'a>)>) -> Self {
        let mut known = Self::default();
        for (key, value) in arguments {
            match key {
                "BeginNs" => known.begin_ns = value.whole(),
                "EndNs" => known.end_ns = value.whole(),
                "correlation" => known.correlation = value.whole(),
                "bytes" => known.bytes = value.whole(),
                _ => {}
            }
        }
        known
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
