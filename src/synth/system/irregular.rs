//! A system trace made to be awkward: bursts, long gaps, deep nesting, one huge lane, tens of
//! thousands of tiny ones, and a million names.

use std::fs::File;

use fastrand::Rng;

use crate::trace::cache::Cache;
use crate::trace::system::{
    Branch, BranchKind, DetailTableWriter, Domain, Feed, Field, Header, Slice, SystemBuilder,
    Track, TrackKind, TrackPlace,
};
use crate::trace::{BuildError, Progress, Span, Stage, Time};

const TINY_TRACKS: u64 = 50_000;
const EVENTS_IN_A_TINY_TRACK: u64 = 4;
const THREADS_IN_A_PROCESS: i64 = 100;
const NAMES: u64 = 1_000_000;
const DEEPEST: usize = 200;

struct Writer<'a> {
    feed: Feed,
    detail_table: DetailTableWriter<'a>,
    rng: Rng,
    /// Of the first names, which are used again once there are enough.
    names: Vec<u32>,
    progress: &'a Progress,
}

/// Writes the store of `events` events to a scratch file.
pub fn write_store(events: u64, cache: &Cache, progress: &Progress) -> Result<File, BuildError> {
    let (builder, feed) = SystemBuilder::new(cache.scratch_file()?, cache)?;
    let detail_table = builder.detail_table("Call", vec![Field::Hidden]);
    let mut writer = Writer {
        feed,
        detail_table,
        rng: Rng::with_seed(1),
        names: Vec::new(),
        progress,
    };
    let tiny_tracks = TINY_TRACKS.min(events / 4 / EVENTS_IN_A_TINY_TRACK);
    let tiny = tiny_tracks * EVENTS_IN_A_TINY_TRACK;
    let nested = events / 4;
    progress.begin(Stage::Reading, events);
    let end = writer.bursts(events - tiny - nested)?;
    writer.call_tree(nested, end)?;
    for index in 0..tiny {
        let start = writer.rng.i64(0..=end);
        let length = writer.rng.i64(0..=end >> 8);
        writer.push(
            TrackKind::Thread,
            1 + (index % tiny_tracks) as i64,
            start,
            length,
        )?;
    }
    let Writer {
        feed, detail_table, ..
    } = { writer };
    builder.finish_detail_table(detail_table)?;
    let header = Header {
        format: "rocpd".to_owned(),
        synthetic: true,
        ..Header::default()
    };
    builder.finish(feed, header, progress)
}

impl Writer<'_> {
    /// Each doubling is half as likely, up to `1 << most_bits` times `least`.
    fn heavy_tailed(&mut self, least: i64, most_bits: u32) -> i64 {
        self.rng.i64(least..2 * least) << self.rng.u64(..).trailing_zeros().min(most_bits)
    }

    /// Fills one queue, and returns its end.
    fn bursts(&mut self, events: u64) -> Result<i64, BuildError> {
        let mut time = 0;
        for _ in 0..events {
            let length = self.heavy_tailed(200, 12);
            self.push(TrackKind::Queue, 0, time, length)?;
            time += length
                + if self.rng.u32(..2000) == 0 {
                    self.heavy_tailed(100_000, 16)
                } else {
                    20
                };
        }
        Ok(time)
    }

    /// A thread whose depth wanders between none and [`DEEPEST`].
    fn call_tree(&mut self, events: u64, until: i64) -> Result<(), BuildError> {
        let mut open = Vec::new();
        let mut time = 0;
        let mut left = events;
        let step = (until / (events as i64 + 1) / 16).max(1);
        while left > 0 || !open.is_empty() {
            time += self.heavy_tailed(step, 8);
            if left > 0 && open.len() < DEEPEST && (open.is_empty() || self.rng.bool()) {
                open.push(time);
                left -= 1;
            } else if let Some(start) = open.pop() {
                self.push(TrackKind::Thread, 0, start, time - start)?;
            }
        }
        Ok(())
    }

    fn push(
        &mut self,
        kind: TrackKind,
        id: i64,
        start: i64,
        length: i64,
    ) -> Result<(), BuildError> {
        let name = match self.names.len() as u64 {
            NAMES => self.names[self.rng.usize(..self.names.len())],
            count => {
                self.names.push(self.feed.name(&format!(
                    "void step_{count}<float, {}>(float*)",
                    count % 512
                )));
                self.names[count as usize]
            }
        };
        let place = TrackPlace {
            kind,
            source: 0,
            ids: [id / THREADS_IN_A_PROCESS, id],
        };
        let track = self.feed.track(place, |feed| describe(feed, place));
        let domain = if kind == TrackKind::Queue {
            Domain::Kernel
        } else {
            Domain::Host
        };
        let span = Span::new(Time(start), Time(start + length));
        let record = self.detail_table.push(&[0])?;
        self.feed.slice(Slice {
            track,
            stream: None,
            span,
            name,
            domain,
            record,
        })?;
        self.progress.advance(1)
    }
}

fn describe(
    feed: &mut Feed,
    place @ TrackPlace {
        kind,
        ids: [process, id],
        ..
    }: TrackPlace,
) -> Track {
    let host = Some(feed.host(Branch::new(BranchKind::Host, None, "node0", "node0")));
    let (branch_kind, owner, label) = match kind {
        TrackKind::Queue => (BranchKind::Agent, "GPU 0".to_owned(), "Queue 0".to_owned()),
        _ => (
            BranchKind::Process,
            format!("Process {process}"),
            format!("Thread {id}"),
        ),
    };
    Track::new(
        place,
        feed.branch(Branch::new(branch_kind, host, &owner, &owner)),
        label,
    )
}
