//! Events, one by one and as the columns of a block.

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use super::packing::{BLOCK_ROWS, Column, RowSet, rows_where};
use super::time::{Span, Ticks, Time};

/// A token, a wave state, a wave on its slot, or a slice of a system trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Event {
    pub start: Time,
    pub duration: Ticks,
    /// The leading part in which the event waited.
    pub stall: Ticks,
    /// An ISA line, a kernel id or an interned name.
    pub name: u32,
    /// What summaries add time up by; below [`CLASSES`](super::CLASSES).
    pub class: u32,
}

impl Event {
    /// How long the event is drawn. A recorded stall can exceed its duration.
    pub fn length(&self) -> Ticks {
        self.duration.max(self.stall)
    }

    pub fn end(&self) -> Time {
        Time(self.start.0.wrapping_add(self.length().0))
    }

    /// The ticks at which a query finds the event. One of no length is found at its start.
    pub fn footprint(&self) -> Span {
        Span::new(
            self.start,
            Time(self.start.0.wrapping_add(self.length().0.max(1))),
        )
    }
}

/// The columns of one block, in the order in which they are packed.
#[repr(align(64))]
pub struct EventColumns {
    pub start: Column,
    pub duration: Column,
    pub stall: Column,
    pub name: Column,
    pub class: Column,
}

impl EventColumns {
    pub const EMPTY: Self = Self {
        start: [0; BLOCK_ROWS],
        duration: [0; BLOCK_ROWS],
        stall: [0; BLOCK_ROWS],
        name: [0; BLOCK_ROWS],
        class: [0; BLOCK_ROWS],
    };

    pub fn each(&mut self) -> [&mut Column; 5] {
        [
            &mut self.start,
            &mut self.duration,
            &mut self.stall,
            &mut self.name,
            &mut self.class,
        ]
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, event: Event) {
        self.start[row] = event.start.0.cast_unsigned();
        self.duration[row] = event.duration.0.cast_unsigned();
        self.stall[row] = event.stall.0.cast_unsigned();
        self.name[row] = event.name.into();
        self.class[row] = event.class.into();
    }

    #[inline(always)]
    pub fn length(&self, row: usize) -> i64 {
        self.duration[row]
            .cast_signed()
            .max(self.stall[row].cast_signed())
    }

    #[inline(always)]
    pub fn event(&self, row: usize) -> Event {
        Event {
            start: Time(self.start[row].cast_signed()),
            duration: Ticks(self.duration[row].cast_signed()),
            stall: Ticks(self.stall[row].cast_signed()),
            name: self.name[row] as u32,
            class: self.class[row] as u32,
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn rows_overlapping(columns: &EventColumns, span: Span) -> RowSet {
    rows_where(|row| {
        let start = columns.start[row].cast_signed();
        (start < span.end.0) & (start.wrapping_add(columns.length(row).max(1)) > span.start.0)
    })
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn rows_starting_in(columns: &EventColumns, span: Span) -> RowSet {
    rows_where(|row| {
        let start = columns.start[row].cast_signed();
        (span.start.0 <= start) & (start < span.end.0)
    })
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn rows_at_least(columns: &EventColumns, length: Ticks) -> RowSet {
    rows_where(|row| columns.length(row) >= length.0)
}
