//! The tracks and events of a trace, as every export needs them.

use std::io;

use serde_json::{Map, Value};

use crate::trace::{Counter, Event, EventId, NodeId, Progress, Sample, Span, Trace, TrackId};

/// The key among an event's arguments that the trace's own correlation id has.
pub const CORRELATION: &str = "correlation";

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
    pub arguments: Map<String, Value>,
    /// The name and value of each counter of a dispatch.
    pub counters: Vec<(&'a str, f64)>,
}

/// Names the event at an ordinal of a lane. The listing fills in its span and class.
pub type Describe<'a> = dyn Fn(NodeId, u64, Event) -> ListedEvent<'a> + 'a;

pub struct Listing<'a> {
    pub store: &'a Trace,
    /// What overlaps this is listed. It is on the shared clock.
    pub span: Span,
    pub tracks: Vec<ListedTrack<'a>>,
    pub describe: Box<Describe<'a>>,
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
        mut visit: impl FnMut(ListedEvent<'a>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut result = Ok(());
        for &lane in track.lanes {
            let offset = self.store.node(lane).offset;
            let mut list = |ordinal, event: Event| {
                self.progress.advance(1).map_err(io::Error::other)?;
                visit(ListedEvent {
                    span: Span::new(event.start, event.start + event.duration) + offset,
                    class: event.class,
                    ..(self.describe)(lane, ordinal, event)
                })
            };
            self.store
                .for_each_event(lane, self.span - offset, &mut |ordinal, event| {
                    if result.is_ok() {
                        result = list(ordinal, event);
                    }
                });
        }
        result?;
        // What was read from a damaged store is wrong, and must not become a file.
        if self.store.is_damaged() {
            return Err(io::Error::other("the trace's store was damaged"));
        }
        Ok(())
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
