//! Stores of arbitrary events, and the plain scan that they are held against.

use fastrand::Rng;
use proptest::prelude::*;
use wavelens::trace::{
    Busy, CLASSES, Clock, Event, Longest, NodeId, Progress, Span, Summary, Ticks, Time, Trace,
    TraceBuilder, Warnings,
};

pub fn new_builder() -> TraceBuilder {
    TraceBuilder::new(tempfile::tempfile().unwrap(), Clock::Nanoseconds).unwrap()
}

pub fn finish(mut builder: TraceBuilder) -> Trace {
    builder.summarize(&Progress::default()).unwrap();
    Trace::open::<()>(&builder.finish(Warnings::default(), &()).unwrap())
        .unwrap()
        .0
}

pub fn event(start: i64, duration: i64, class: u32) -> Event {
    Event {
        start: Time(start),
        duration: Ticks(duration),
        stall: Ticks(0),
        name: class,
        class,
    }
}

/// Lanes in one group.
pub struct Group {
    pub trace: Trace,
    pub lanes: Vec<NodeId>,
    pub id: NodeId,
}

impl Group {
    pub fn new(lanes: &[Vec<Event>], busy: Busy, offset: Ticks) -> Self {
        // Each clock has its own coding of blocks, and random lanes get both.
        let is_odd = lanes[0].len() % 2 == 1;
        let clock = if is_odd {
            Clock::Cycles
        } else {
            Clock::Nanoseconds
        };
        let mut builder = TraceBuilder::new(tempfile::tempfile().unwrap(), clock).unwrap();
        let add_lane = |events: &Vec<Event>| {
            let mut writer = builder.lane_writer();
            events.iter().for_each(|&event| writer.push(event).unwrap());
            let lane = writer.finish().unwrap();
            builder.add_lane("lane".to_owned(), lane, offset)
        };
        let lanes: Vec<_> = lanes.iter().map(add_lane).collect();
        let id = builder.add_group("group".to_owned(), lanes.clone(), busy);
        Self {
            trace: finish(builder),
            lanes,
            id,
        }
    }
}

/// What lanes are like. The events themselves come from `seed`, which keeps a failure short to
/// print.
#[derive(Clone, Debug)]
pub struct Shape {
    origin: i64,
    lengths: Vec<usize>,
    pub is_messy: bool,
    pub seed: u64,
}

pub fn shapes() -> impl Strategy<Value = Shape> {
    let origin = prop_oneof![
        Just(0),
        Just(-40_000),
        Just((1 << 53) + 1),
        Just(1_798_000_000_000_000_123)
    ];
    let length = prop_oneof![1 => Just(0_usize), 2 => 1..200_usize, 4 => 1000..6000_usize, 1 => 20_000..40_000_usize];
    (
        origin,
        prop::collection::vec(length, 1..4),
        any::<bool>(),
        any::<u64>(),
    )
        .prop_map(|(origin, lengths, is_messy, seed)| Shape {
            origin,
            lengths,
            is_messy,
            seed,
        })
}

impl Shape {
    /// Bursts, long gaps and events of no length. Messy lanes also overlap and go back in time.
    pub fn lanes(&self) -> Vec<Vec<Event>> {
        let mut rng = Rng::with_seed(self.seed);
        let lane = |&length: &usize| {
            let mut now = self.origin;
            let mut pace = 8;
            let next = |_| {
                if rng.u32(..1500) == 0 {
                    pace = 1 << rng.u32(0..12);
                    now += rng.i64(0..1 << rng.clone().u32(0..28));
                }
                let duration = match rng.u32(..100) {
                    0..10 => 0,
                    10 => rng.i64(0..=300 * pace),
                    _ => rng.i64(0..=pace),
                };
                let stall = if rng.bool() {
                    0
                } else {
                    rng.i64(0..=duration + i64::from(self.is_messy))
                };
                let name = rng.u32(..50);
                let class = rng.u32(..5) * 3;
                let event = Event {
                    start: Time(now),
                    duration: Ticks(duration),
                    stall: Ticks(stall),
                    name,
                    class,
                };
                now += if self.is_messy {
                    rng.i64(-pace / 4..=pace)
                } else {
                    duration + rng.i64(0..=pace / 2)
                };
                event
            };
            (0..length).map(next).collect()
        };
        self.lengths.iter().map(lane).collect()
    }
}

pub fn touches(event: &Event, span: Span) -> bool {
    event.start < span.end && (event.end() > span.start || event.start >= span.start)
}

pub fn scan<'a>(events: impl IntoIterator<Item = &'a Event>, span: Span, busy: Busy) -> Summary {
    let clipped = |from: Time, to: Time| (to.min(span.end) - from.max(span.start)).0.max(0) as u64;
    let mut summary = Summary::default();
    let mut touching: Vec<_> = events
        .into_iter()
        .filter(|event| touches(event, span))
        .collect();
    touching.sort_by_key(|event| event.start);
    let mut reach = span.start;
    for event in touching {
        summary.class_ticks[event.class as usize % CLASSES] += clipped(event.start, event.end());
        summary.stalled_ticks += clipped(event.start, event.start + event.stall);
        if busy == Busy::Union {
            summary.union_ticks += clipped(event.start.max(reach), event.end());
            reach = reach.max(event.end());
        }
        if event.start >= span.start {
            summary.count += 1;
            summary.longest = summary.longest.max(Longest {
                length: event.length(),
                name: event.name,
            });
        }
    }
    summary
}
