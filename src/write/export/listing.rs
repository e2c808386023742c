//! The tracks and events of a trace, as every export needs them.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use rayon::prelude::*;
use serde_json::Value;

use super::value::ListedValue;

use crate::trace::{Counter, Event, EventId, NodeId, Progress, Sample, Span, Trace, TrackId};

/// The key among an event's arguments that the trace's own correlation id has.
pub const CORRELATION: &str = "correlation";

const EVENTS_IN_A_PIECE: u64 = 4096;
const PIECES_FOR_A_THREAD: usize = 2;

/// A track of the export.
#[derive(Default)]
pub struct ListedTrack<'a> {
    /// Counted from 1. Tracks of one process or agent share it.
    pub group: usize,
    pub group_name: String,
    pub label: String,
    pub id: Option<TrackId>,
    /// What wavelens needs to put the track back in its place when it opens the export.
    pub metadata: Option<Value>,
    pub lanes: &'a [NodeId],
    pub counter: Option<&'a Counter>,
    /// `None` unless the track is a counter.
    pub unit: Option<&'a str>,
}

#[derive(Default)]
pub struct ListedEvent<'a> {
    pub name: &'a str,
    pub category: &'static str,
    pub class: u32,
    /// On the shared clock.
    pub span: Span,
    pub never_ends: bool,
    pub id: Option<EventId>,
    /// No other event of the trace has the same.
    pub record_number: Option<i64>,
    /// The number of its flow, and whether it begins that.
    pub flow: Option<(i64, bool)>,
    /// No key is there twice.
    pub arguments: Vec<(Cow<'a, str>, ListedValue<'a>)>,
    /// The name and value of each counter of a dispatch.
    pub counters: Vec<(&'a str, f64)>,
}

impl<'a> ListedEvent<'a> {
    pub fn argument(&self, key: &str) -> Option<&ListedValue<'a>> {
        Some(&self.arguments.iter().find(|(own, _)| own == key)?.1)
    }

    /// Takes the place of an earlier one with this key.
    #[inline]
    pub fn set_argument(&mut self, key: impl Into<Cow<'a, str>>, value: ListedValue<'a>) {
        let key = key.into();
        match self.arguments.iter_mut().find(|(own, _)| *own == key) {
            Some((_, earlier)) => *earlier = value,
            None => self.arguments.push((key, value)),
        }
    }
}

/// Fills in the event at an ordinal, but for its span and class. Ordinals rise from call to call.
pub type Describe<'a> = Box<dyn FnMut(u64, Event, &mut ListedEvent<'a>) + 'a>;

/// Consecutive events of one lane.
struct Piece {
    lane: NodeId,
    ordinals: Range<u64>,
}

pub struct Listing<'a> {
    pub store: &'a Trace,
    /// What overlaps this is listed. It is on the shared clock.
    pub span: Span,
    pub tracks: Vec<ListedTrack<'a>>,
    /// For some events of a lane.
    pub describer: Box<dyn Fn(NodeId) -> Describe<'a> + Sync + 'a>,
    pub progress: &'a Progress,
}

impl<'a> Listing<'a> {
    pub fn event_count(&self) -> u64 {
        let counts = self
            .tracks
            .iter()
            .map(|track| self.store.events_under(track.lanes));
        counts.sum()
    }

    /// Lane by lane, from the top down.
    pub fn for_each_event(
        &self,
        track: &ListedTrack<'a>,
        mut visit: impl FnMut(&ListedEvent<'a>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.pieces(track)
            .iter()
            .try_for_each(|piece| self.for_each_of(piece, &mut visit))
    }

    /// The same events. All cores `add` them to chunks, while `take` gets earlier chunks in order.
    pub fn for_each_chunk<Chunk: Default + Send>(
        &self,
        track: &ListedTrack<'a>,
        add: impl Fn(&mut Chunk, &ListedEvent<'a>) -> io::Result<()> + Sync,
        mut take: impl FnMut(Chunk) -> io::Result<()>,
    ) -> io::Result<()> {
        let chunk_of = |piece: &Piece| {
            let mut chunk = Chunk::default();
            self.for_each_of(piece, |event| add(&mut chunk, event))?;
            Ok(chunk)
        };
        let mut ready = Vec::new();
        for batch in self
            .pieces(track)
            .chunks(PIECES_FOR_A_THREAD * rayon::current_num_threads())
        {
            let mut next: io::Result<Vec<Chunk>> = Ok(Vec::new());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = batch.par_iter().with_max_len(1).map(chunk_of).collect());
                ready.drain(..).try_for_each(&mut take)
            })?;
            ready = next?;
        }
        ready.into_iter().try_for_each(take)
    }

    fn pieces(&self, track: &ListedTrack<'a>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for &lane in track.lanes {
            let span = self.span - self.store.node(lane).offset;
            let all = self
                .store
                .lane(lane)
                .map_or(0..0, |reader| reader.ordinals_between(span.start, span.end));
            for first in all.clone().step_by(EVENTS_IN_A_PIECE as usize) {
                pieces.push(Piece {
                    lane,
                    ordinals: first..all.end.min(first + EVENTS_IN_A_PIECE),
                });
            }
        }
        pieces
    }

    fn for_each_of(
        &self,
        piece: &Piece,
        mut visit: impl FnMut(&ListedEvent<'a>) -> io::Result<()>,
    ) -> io::Result<()> {
        let offset = self.store.node(piece.lane).offset;
        let span = self.span - offset;
        let mut describe = (self.describer)(piece.lane);
        let mut listed = ListedEvent::default();
        let mut result = Ok(());
        if let Some(lane) = self.store.lane(piece.lane).filter(|_| !span.is_empty()) {
            lane.for_each_of(piece.ordinals.clone(), |ordinal, event| {
                if result.is_ok() && event.footprint().overlaps(span) {
                    listed.arguments.clear();
                    listed.counters.clear();
                    listed.span = Span::new(event.start, event.start + event.duration) + offset;
                    listed.class = event.class;
                    describe(ordinal, event, &mut listed);
                    result = visit(&listed);
                }
            });
        }
        result?;
        // What was read from a damaged store is wrong, and must not become a file.
        if self.store.is_damaged() {
            return Err(io::Error::other("the trace's store was damaged"));
        }
        self.progress
            .advance(piece.ordinals.end - piece.ordinals.start)
            .map_err(io::Error::other)
    }

    /// On the shared clock.
    pub fn samples(&self, track: &ListedTrack<'a>) -> impl Iterator<Item = Sample> {
        track.counter.into_iter().flat_map(|counter| {
            let samples = self.store.samples(counter, self.span - counter.offset);
            samples.map(|sample| Sample {
                time: sample.time + counter.offset,
                ..sample
            })
        })
    }
}
