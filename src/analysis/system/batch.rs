//! A block of events with what their rows need, so that a filter can test them all at once.

use super::row::EventRow;
use crate::trace::system::SystemTrace;
use crate::trace::{BLOCK_ROWS, EventColumns, EventId, Ticks, Time};

pub(super) struct Batch<'a> {
    pub system: &'a SystemTrace,
    /// Of its first row.
    pub first: EventId,
    pub columns: &'a EventColumns,
    /// To the shared clock.
    pub offset: Ticks,
    /// Whether every event of its track has a known duration.
    pub is_all_measured: bool,
}

impl Batch<'_> {
    #[inline(always)]
    pub fn row(&self, row: usize) -> EventRow {
        let row = row % BLOCK_ROWS;
        let id = EventId {
            ordinal: self.first.ordinal + row as u64,
            ..self.first
        };
        let is_measured = self.is_all_measured || self.system.is_measured(id);
        EventRow {
            start: Time(self.columns.start[row].cast_signed()) + self.offset,
            id,
            amount: if is_measured {
                self.columns.duration[row].cast_signed()
            } else {
                EventRow::UNMEASURED
            },
            name: self.columns.name[row] as u32,
            class: self.columns.class[row] as u32,
        }
    }
}
