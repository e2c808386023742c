//! Counter values, which take their time from a sample or a dispatch.

use super::calls::Samples;
use super::set_reader::SetReader;
use super::work::DispatchRow;
use crate::read::error::ReadError;
use crate::trace::system::{DetailTableWriter, TrackKind};
use crate::trace::{Index, IndexWriter, Problem};

const WITHOUT_TIME: Problem = Problem {
    kind: "counter_without_time",
    effect: "Counter values that belong to no sample and no dispatch are on no track",
    remedy: "They show in the details of their event, if it has any.",
};

/// What the values of one sum share.
#[derive(Clone, Copy)]
enum Owner {
    Event,
    Sample,
}

impl SetReader<'_> {
    /// Returns the number of rows.
    pub(super) fn read_counters(
        &mut self,
        samples: &mut Samples,
        dispatches: &Index<DispatchRow>,
        mut detail_table: DetailTableWriter<'_>,
    ) -> Result<u64, ReadError> {
        let set = self.set;
        let mut count = 0;
        let mut parts = IndexWriter::new(&self.builder.cache);
        let mut counters = rustc_hash::FxHashMap::default();
        set.scan(
            "pmc_event",
            "id event_id? pmc_id value sample_id?",
            "",
            |row| {
                count += 1;
                let place = || set.database.place("pmc_event", row.int(0));
                let polled = samples.claim(row.int(1));
                let event = row.id(1);
                let counter = row.id(2);
                let Some(value) = row.real(3) else {
                    self.builder.skip(place());
                    return Ok(());
                };
                match (
                    row.int(4),
                    polled.filter(|_| dispatches.get(event).is_none()),
                ) {
                    (Some(sample), _) => parts.push([
                        Owner::Sample as i64,
                        sample,
                        counter,
                        value.to_bits().cast_signed(),
                    ])?,
                    (None, None) => parts.push([
                        Owner::Event as i64,
                        event,
                        counter,
                        value.to_bits().cast_signed(),
                    ])?,
                    (None, time) => {
                        let Some(span) = self.builder.span(time, time, place) else {
                            return Ok(());
                        };
                        let track = *counters.entry(counter).or_insert_with(|| {
                            self.topology.track(
                                self.feed,
                                TrackKind::PolledCounter,
                                [self.topology.agent_of_counter(counter), counter],
                            )
                        });
                        self.feed.sample(track, span.start, value)?;
                    }
                }
                Ok(())
            },
        )?;

        let parts = parts.finish()?;
        let mut times = IndexWriter::new(&self.builder.cache);
        if parts.get(Owner::Sample as i64).is_some() {
            samples
                .by_event
                .rows()
                .iter()
                .try_for_each(|&[_, time, _, id]| times.push([id, time]))?;
        }
        let times = times.finish()?;
        // The hardware has several instances of a counter, and each has a row.
        for rows in parts.rows().chunk_by(|left, right| left[..3] == right[..3]) {
            let ([owner, id, counter, _], place) =
                (rows[0], || set.database.place("counter", Some(rows[0][2])));
            let sum: f64 = rows
                .iter()
                .map(|row| f64::from_bits(row[3].cast_unsigned()))
                .sum();
            let found = if owner == Owner::Event as i64 {
                detail_table.push(&[
                    id,
                    self.texts
                        .add(self.topology.counter_name(counter).as_bytes())?,
                    sum.to_bits().cast_signed(),
                ])?;
                dispatches
                    .get(id)
                    .map(|&[_, start, agent]| (TrackKind::DispatchCounter, start, agent))
            } else {
                times.get(id).map(|&[_, time]| {
                    (
                        TrackKind::PolledCounter,
                        time,
                        self.topology.agent_of_counter(counter),
                    )
                })
            };
            match found {
                Some((kind, time, agent))
                    if let Some(span) = self.builder.span(
                        Some(time).filter(|_| sum.is_finite()),
                        Some(time),
                        place,
                    ) =>
                {
                    let track = self.topology.track(self.feed, kind, [agent, counter]);
                    self.feed.sample(track, span.start, sum)?;
                }
                Some(_) => {}
                None => self
                    .builder
                    .warnings
                    .add(WITHOUT_TIME, rows.len() as u64, place()),
            }
        }
        self.builder.finish_detail_table(detail_table)?;
        Ok(count)
    }
}
