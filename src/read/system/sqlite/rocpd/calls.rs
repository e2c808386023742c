//! What threads did: calls, markers, sampled frames and instants.

use rustc_hash::FxHashMap;

use super::set_reader::SetReader;
use crate::read::error::ReadError;
use crate::read::system::sqlite::strings::Strings;
use crate::trace::system::{Domain, Slice, TrackKind};
use crate::trace::{Index, IndexWriter};

/// The table `sample`, which times counter values, marks sampled frames, and holds instants.
pub struct Samples {
    /// Event, time, track and id. A missing event or time is -1.
    pub by_event: Index<[i64; 4]>,
    /// By position of an event's first row: whether a region or a counter uses it.
    is_used: Vec<bool>,
    near: usize,
}

impl Samples {
    /// The time of an event's samples, which are then no instants.
    #[inline]
    pub fn claim(&mut self, event: Option<i64>) -> Option<i64> {
        let position = self.by_event.position_near(event?, &mut self.near)?;
        self.is_used[position] = true;
        Some(self.by_event.rows()[position][1])
    }
}

impl SetReader<'_> {
    pub(super) fn read_samples(&self) -> Result<Samples, ReadError> {
        let mut rows = IndexWriter::new(&self.builder.cache);
        self.set
            .scan("sample", "event_id? timestamp track_id? id", "", |row| {
                Ok(rows.push([0, 1, 2, 3].map(|it| row.id(it)))?)
            })?;
        let by_event = rows.finish()?;
        Ok(Samples {
            is_used: vec![false; by_event.rows().len()],
            by_event,
            near: 0,
        })
    }

    pub(super) fn read_regions(&mut self, samples: &mut Samples) -> Result<(), ReadError> {
        let set = self.set;
        let mut detail_table = self.event_detail_table("Call", Vec::new());
        let mut cells = Vec::new();
        let mut calls = Strings::new(set.database, &set.table("string"), "string")?;
        set.scan(
            "region",
            "id start end name_id event_id? pid tid",
            "",
            |row| {
                let event = self.event(row.int(4));
                let kind = if samples.claim(event.id).is_some() {
                    TrackKind::SampledThread
                } else {
                    TrackKind::Thread
                };
                let place = || set.database.place("region", row.int(0));
                let Some(span) = self.builder.span(row.int(1), row.int(2), place) else {
                    return Ok(());
                };
                let (name, domain) = match event.message {
                    Some(message) => (message, Domain::Marker),
                    None => calls.get(row.id(3), |text| {
                        Ok((self.feed.name(text), Domain::of_call(text)))
                    })?,
                };
                let track = self.topology.track(self.feed, kind, [row.id(5), row.id(6)]);
                let domain = event.domain.unwrap_or(domain);
                let record = detail_table.push(event.cells(&[], &mut cells))?;
                self.add(
                    Slice {
                        track,
                        stream: None,
                        span,
                        name,
                        domain,
                        record,
                    },
                    &event,
                    self.feed.role_of_call(name),
                )
            },
        )?;
        Ok(self.builder.finish_detail_table(detail_table)?)
    }

    /// `rocprofv3` writes a call or marker of no length as a sample.
    pub(super) fn read_instants(&mut self, samples: &Samples) -> Result<(), ReadError> {
        let set = self.set;
        let mut detail_table = self.event_detail_table("Instant", Vec::new());
        let mut cells = Vec::new();
        let mut tracks = FxHashMap::default();
        set.scan("track", "id pid? tid? name_id?", "", |row| {
            tracks.insert(row.id(0), [1, 2, 3].map(|column| row.id(column)));
            Ok(())
        })?;
        let mut position = 0;
        for rows in samples
            .by_event
            .rows()
            .chunk_by(|left, right| left[0] == right[0])
        {
            let is_used = samples.is_used[position];
            position += rows.len();
            for &[event, time, track, id] in rows.iter().filter(|_| !is_used) {
                let event = self.event(Some(event).filter(|&event| event >= 0));
                let place = || set.database.place("sample", Some(id));
                let Some(span) = self.builder.span(Some(time), Some(time), place) else {
                    continue;
                };
                let [process, thread, name] = tracks.get(&track).copied().unwrap_or([-1; 3]);
                let (name, domain) = match event.message {
                    Some(message) => (message, Domain::Marker),
                    None => (
                        self.names.get(name, |text| Ok(self.feed.name(text)))?,
                        Domain::Host,
                    ),
                };
                let track = self
                    .topology
                    .track(self.feed, TrackKind::Thread, [process, thread]);
                let domain = event.domain.unwrap_or(domain);
                let record = detail_table.push(event.cells(&[], &mut cells))?;
                self.feed.slice(Slice {
                    track,
                    stream: None,
                    span,
                    name,
                    domain,
                    record,
                })?;
            }
        }
        Ok(self.builder.finish_detail_table(detail_table)?)
    }
}
