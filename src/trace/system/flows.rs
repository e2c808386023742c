//! Flows: calls and the GPU work that they caused, which share a key.

use std::io;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cold::{DetailTableId, Field, Record, unstored};
use super::model::{LocatedEvent, SystemTrace};
use crate::trace::index::IndexWriter;
use crate::trace::store_writer::StoreWriter;
use crate::trace::table::{Table, TableReader, TableWriter};
use crate::trace::{Span, Time, TrackId};

const ROW_BITS: u32 = 40;
const TRACK_BITS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlowsId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Call,
    /// A call that should have caused work.
    Launch,
    Work,
}

pub(super) struct Joined {
    /// Of the calls, and of their work.
    pub tables: [Table; 2],
    pub pairs: u64,
    /// The track and start of each launch without work.
    pub lone_launches: Vec<(TrackId, Time)>,
}

/// Takes the ends of one source's flows in any order.
pub struct FlowWriter {
    pub(super) id: FlowsId,
    /// Key, role and track, start, record, and the length of work.
    pub(super) ends: IndexWriter<[i64; 5]>,
}

impl FlowWriter {
    pub fn id(&self) -> FlowsId {
        self.id
    }

    #[inline]
    pub fn push(
        &mut self,
        key: i64,
        role: Role,
        track: TrackId,
        span: Span,
        record: Record,
    ) -> io::Result<()> {
        let record = (record.detail_table.0 as i64) << ROW_BITS | record.row.cast_signed();
        let length = if role == Role::Work {
            span.length().0
        } else {
            0
        };
        self.ends.push([
            key,
            (role as i64) << TRACK_BITS | track.0 as i64,
            span.start.0,
            record,
            length,
        ])
    }

    /// The tables leave out a call that caused nothing, and work without a call.
    pub(super) fn join(self, store: &StoreWriter) -> io::Result<Joined> {
        let mut calls = TableWriter::new(store, 6);
        let mut work = TableWriter::new(store, 6);
        let mut current_key = None;
        let mut waiting = Vec::new();
        let mut callers = 0;
        let mut pairs = 0;
        let mut lone_launches = Vec::new();
        let mut lone_before_key = 0;
        self.ends
            .for_each_sorted(|[key, role_and_track, start, record, length]| {
                if current_key != Some(key) {
                    current_key = Some(key);
                    waiting.clear();
                    callers = 0;
                    lone_before_key = lone_launches.len();
                }
                let low = |value: i64, bits: u32| value & ((1 << bits) - 1);
                let role = role_and_track >> TRACK_BITS;
                let track = low(role_and_track, TRACK_BITS);
                let row = [
                    key,
                    track,
                    start,
                    record >> ROW_BITS,
                    low(record, ROW_BITS),
                    length,
                ];
                if role == Role::Launch as i64 {
                    lone_launches.push((TrackId(track as usize), Time(start)));
                }
                if role != Role::Work as i64 {
                    waiting.push(row);
                    callers += 1;
                } else if callers > 0 {
                    lone_launches.truncate(lone_before_key);
                    waiting
                        .drain(..)
                        .try_for_each(|call| calls.push(&call).map(drop))?;
                    work.push(&row)?;
                    pairs += callers;
                }
                io::Result::Ok(())
            })?;
        // Without any pair, the kernels were not asked for.
        if pairs == 0 {
            lone_launches.clear();
        }
        Ok(Joined {
            tables: [calls.finish()?, work.finish()?],
            pairs,
            lone_launches,
        })
    }
}

/// The events that share a key, each kind in order of time.
#[derive(Clone, Debug, Default)]
pub struct Flows {
    pub calls: Vec<LocatedEvent>,
    pub work: Vec<LocatedEvent>,
}

impl SystemTrace {
    /// Those that an event is part of, with at most `limit` events of each kind.
    pub fn flows(&self, event: &LocatedEvent, limit: usize) -> Flows {
        let by_key =
            Some(self.flows_by_key(event.record, limit)).filter(|flows| !flows.calls.is_empty());
        by_key
            .or_else(|| self.linked(event, limit))
            .unwrap_or_default()
    }

    /// The record of the first call that shares a record's key, without a search for its event.
    pub fn first_call(&self, record: Record) -> Option<Record> {
        let ([calls, _], key) = self.flow_key(record)?;
        calls
            .rows_of(&self.trace.store, key)
            .next()
            .map(|row| record_in(&row))
    }

    /// Like [`Self::first_call`], from the cell of a record's flow. It is quick while keys rise.
    pub fn first_calls(&self) -> impl FnMut(FlowsId, i64) -> Option<Record> + use<'_> {
        let mut readers = FxHashMap::default();
        move |flows, key| {
            let calls = readers.entry(flows.0).or_insert_with(|| {
                TableReader::new(&self.trace.store, self.details.flow_tables[flows.0][0])
            });
            let row = calls.find_first(key)?;
            Some(record_in(
                &[0, 1, 2, 3, 4].map(|column| calls.get(row, column)),
            ))
        }
    }

    fn flows_by_key(&self, record: Record, limit: usize) -> Flows {
        let Some((tables, key)) = self.flow_key(record) else {
            return Flows::default();
        };
        let [calls, work] = tables.map(|table| {
            let locate =
                |row: Vec<i64>| self.find(TrackId(row[1] as usize), Time(row[2]), record_in(&row));
            let rows = table.rows_of(&self.trace.store, key);
            let mut events: Vec<LocatedEvent> = rows.take(limit).filter_map(locate).collect();
            events.sort_by_key(|found| found.span.start);
            events
        });
        Flows { calls, work }
    }

    fn flow_key(&self, record: Record) -> Option<([Table; 2], i64)> {
        self.own_values(record)
            .into_iter()
            .find_map(|cell| match cell.field {
                Field::Flow(id) => Some((self.details.flow_tables[id.0], unstored(cell.value)?)),
                _ => None,
            })
    }
}

fn record_in(row: &[i64]) -> Record {
    Record {
        detail_table: DetailTableId(row[3] as usize),
        row: row[4].cast_unsigned(),
    }
}
