//! What can be made of events without knowing those before them, and so on any thread.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::event::{Event, Key};
use crate::read::system::json_stream::{Cursor, Form, Piece, Token};
use crate::read::system::members::{Member, Splitter};
use crate::read::system::slices::domain_of;
use crate::read::system::track_spec::key_of;
use crate::trace::Argument;
use crate::trace::system::{Binding, Domain};

/// Where a word lies in the text of a piece.
type Place = Range<u32>;

pub struct Prepared {
    /// 0 for one of several letters.
    pub phase: u8,
    /// `None` where one is missing or no number.
    pub times: [Option<i64>; 2],
    pub lacks_duration: bool,
    /// Of a flow or an asynchronous slice.
    pub identity: i64,
    pub binding: Binding,
    pub correlation: Option<i64>,
    pub bytes: Option<i64>,
    /// Its position among the titles of the piece.
    pub title: u32,
    /// Its position among the pairs of pid and tid.
    pub thread: u32,
    arguments: Place,
    members: Range<u32>,
}

/// A name in a category. What follows from these is worked out once in a piece.
pub struct Title {
    name: Place,
    category: Place,
    pub domain: Domain,
    category_key: i64,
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

#[derive(Default)]
pub struct Events {
    pub events: Vec<Prepared>,
    pub titles: Vec<Title>,
    pub threads: Vec<[Place; 2]>,
    text: String,
    members: Vec<Member>,
}

impl Events {
    #[inline]
    pub fn arguments(
        &self,
        event: &Prepared,
    ) -> impl Iterator<Item = (&str, Argument<'_>)> + Clone {
        let members = &self.members[event.members.start as usize..event.members.end as usize];
        members.iter().map(|member| member.read(&self.text))
    }

    #[inline]
    pub fn words(&self, event: &Prepared) -> Words<'_> {
        let title = &self.titles[event.title as usize];
        let [pid, tid] = &self.threads[event.thread as usize];
        Words {
            pid: word(&self.text, pid),
            tid: word(&self.text, tid),
            name: word(&self.text, &title.name),
            category: word(&self.text, &title.category),
            arguments: word(&self.text, &event.arguments),
        }
    }
}

#[inline(always)]
fn word<'a>(text: &'a str, place: &Place) -> &'a str {
    &text[place.start as usize..place.end as usize]
}

impl Piece for Events {
    fn read(json: &str) -> Option<Self> {
        let mut reader = PieceReader {
            json,
            splitter: Splitter::new(json),
            piece: Self {
                events: Vec::with_capacity(json.len() / 128),
                ..Self::default()
            },
            titles: FxHashMap::default(),
            threads: FxHashMap::default(),
        };
        let mut cursor = Cursor::new(json);
        let mut event = Event::default();
        while cursor.peek().is_some() {
            let first_member = reader.splitter.members.len();
            event.read(json, &mut cursor, &mut reader.splitter)?;
            reader.add(&event, first_member);
            (cursor.take(b',') || cursor.peek().is_none()).then_some(())?;
        }
        Some(Self {
            text: reader.splitter.buffer,
            members: reader.splitter.members,
            ..reader.piece
        })
    }
}

struct PieceReader<'a> {
    json: &'a str,
    splitter: Splitter<'a>,
    piece: Events,
    /// Positions in the piece's lists, by two values as they were written.
    titles: FxHashMap<[&'a [u8]; 2], u32>,
    threads: FxHashMap<[&'a [u8]; 2], u32>,
}

impl<'a> PieceReader<'a> {
    #[inline(always)]
    fn written(&self, token: Token) -> &'a [u8] {
        &self.json.as_bytes()[token.start..token.end]
    }

    fn text(&mut self, token: Token) -> &str {
        let place = self.splitter.text(token);
        word(&self.splitter.buffer, &place)
    }

    #[inline(always)]
    fn add(&mut self, event: &Event, first_member: usize) {
        let phase = match *self.written(event.get(Key::Phase)) {
            [b'"', letter, b'"'] | [letter] => letter,
            _ => 0,
        };
        let members = self.splitter.members[first_member..].iter();
        let known = KnownArguments::of(members.map(|member| member.read(&self.splitter.buffer)));
        let start = event.nanoseconds(Key::Time, self.json);
        let length = if phase == b'X' && event.has(Key::Duration) {
            event.nanoseconds(Key::Duration, self.json)
        } else {
            Some(0)
        };
        let end = start
            .zip(length)
            .map(|(start, length)| start.saturating_add(length));
        let exact = known.begin_ns.zip(known.end_ns).filter(|_| phase == b'X');
        let times = match exact {
            Some((exact_start, exact_end)) if start.is_some() => {
                [Some(exact_start), Some(exact_end)]
            }
            _ => [start, end],
        };
        let title = self.title_of(event, phase);
        let is_linked = matches!(phase, b'b' | b'e' | b's' | b't' | b'f');
        let is_next = phase == b'f' && self.written(event.get(Key::BindingPoint)) != b"\"e\"";
        let arguments = event.get(Key::Arguments);
        let prepared = Prepared {
            phase,
            times,
            lacks_duration: exact.is_none() && !event.has(Key::Duration),
            identity: if is_linked {
                self.identity(event, title)
            } else {
                0
            },
            binding: if is_next {
                Binding::NextToStart
            } else {
                Binding::Enclosing
            },
            correlation: known.correlation.filter(|&id| id != 0),
            bytes: known.bytes,
            title,
            thread: self.thread_of(event),
            arguments: if event.has(Key::Arguments) {
                arguments.start as u32..arguments.end as u32
            } else {
                0..0
            },
            members: first_member as u32..self.splitter.members.len() as u32,
        };
        self.piece.events.push(prepared);
    }

    #[inline(always)]
    fn title_of(&mut self, event: &Event, phase: u8) -> u32 {
        let category = event.get(Key::Category);
        let mut name = event.get(Key::Name);
        // Only a counter may be named by what is no string.
        if phase != b'C' && !self.written(name).starts_with(b"\"") {
            name = Token::default();
        }
        let key = [self.written(category), self.written(name)];
        *self.titles.entry(key).or_insert_with(|| {
            let name = self.splitter.text(name);
            let category = self.splitter.text(category);
            let category_text = word(&self.splitter.buffer, &category);
            self.piece.titles.push(Title {
                domain: domain_of(category_text, word(&self.splitter.buffer, &name)),
                category_key: key_of(category_text),
                name,
                category,
            });
            self.piece.titles.len() as u32 - 1
        })
    }

    #[inline(always)]
    fn thread_of(&mut self, event: &Event) -> u32 {
        let ids = [event.get(Key::Pid), event.get(Key::Tid)];
        let key = ids.map(|id| self.written(id));
        *self.threads.entry(key).or_insert_with(|| {
            let places = ids.map(|id| {
                let place = self.splitter.text(id);
                place.start..place.start + id_in(word(&self.splitter.buffer, &place)).len() as u32
            });
            self.piece.threads.push(places);
            self.piece.threads.len() as u32 - 1
        })
    }

    /// What ties the events of a flow or of an asynchronous slice together. Ids that count up give
    /// keys that do, and those sort far more quickly.
    #[inline(always)]
    fn identity(&mut self, event: &Event, title: u32) -> i64 {
        let id = match event.get(Key::Id).form {
            Form::Whole(number) => number,
            _ => self.unusual_id(event),
        };
        self.piece.titles[title as usize]
            .category_key
            .wrapping_add(id)
            & (i64::MAX >> 1)
    }

    #[inline(never)]
    fn unusual_id(&mut self, event: &Event) -> i64 {
        let number_of = |text: &str| text.parse().unwrap_or_else(|_| key_of(text));
        if event.has(Key::Id) {
            return number_of(self.text(event.get(Key::Id)));
        }
        let ids: Map<String, Value> =
            serde_json::from_slice(self.written(event.get(Key::SecondId))).unwrap_or_default();
        let text = |id: &Value| id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        match ids.get("local") {
            Some(local) => key_of((text(local), self.text(event.get(Key::Pid)))),
            None => number_of(&ids.get("global").map(text).unwrap_or_default()),
        }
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
fn id_in(text: &str) -> &str {
    text.strip_suffix(".0")
        .filter(|number| number.parse::<i64>().is_ok())
        .unwrap_or(text)
}
