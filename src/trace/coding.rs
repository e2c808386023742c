//! How the events of a block become packed columns.

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::event::{Event, EventColumns};
use super::packing::{BLOCK_ROWS, Column, Unpacker, pack};
use super::time::{Clock, Ticks, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coding {
    /// Each column holds the values themselves, so one event can be read alone.
    #[default]
    Plain,
    /// Each event is told by how it differs from the one before. A token mostly starts where that
    /// ends, on the next line, and does not stall.
    Chained,
}

impl Coding {
    pub fn of(clock: Clock) -> Self {
        match clock {
            Clock::Cycles => Self::Chained,
            Clock::Nanoseconds => Self::Plain,
        }
    }

    /// Appends the first `rows` events, and leaves `columns` meaningless. `floor` is their least
    /// start.
    pub fn pack(self, columns: &mut EventColumns, rows: usize, floor: Time, out: &mut Vec<u8>) {
        if self == Self::Chained {
            pack(&columns.name[..1], out);
            chain(columns, rows, floor);
        }
        for column in columns.each() {
            pack(&column[..rows], out);
        }
    }

    #[inline]
    pub fn unpack(self, bytes: &[u8], rows: usize, floor: Time, columns: &mut EventColumns) {
        let mut unpacker = Unpacker::new(bytes);
        let first_name = (self == Self::Chained).then(|| unpacker.pick(1, 0));
        for column in columns.each() {
            unpacker.unpack(rows, column);
        }
        if let Some(first_name) = first_name {
            unchain(columns, floor, first_name);
        }
    }

    pub fn pick(self, bytes: &[u8], rows: usize, floor: Time, row: usize) -> Event {
        if self == Self::Chained {
            let mut columns = EventColumns::EMPTY;
            self.unpack(bytes, rows, floor, &mut columns);
            return columns.event(row % BLOCK_ROWS);
        }
        let mut unpacker = Unpacker::new(bytes);
        let mut next = || unpacker.pick(rows, row).cast_signed();
        Event {
            start: Time(next()),
            duration: Ticks(next()),
            stall: Ticks(next()),
            name: next() as u32,
            class: next() as u32,
        }
    }

    /// Fills at least the starts.
    #[inline]
    pub fn unpack_starts(self, bytes: &[u8], rows: usize, floor: Time, columns: &mut EventColumns) {
        match self {
            Self::Plain => Unpacker::new(bytes).unpack(rows, &mut columns.start),
            Self::Chained => self.unpack(bytes, rows, floor, columns),
        }
    }
}

/// Makes small numbers of small differences of either sign.
#[inline(always)]
fn zigzag(difference: u64) -> u64 {
    difference << 1 ^ (difference >> 63).wrapping_neg()
}

#[inline(always)]
fn unzigzag(value: u64) -> u64 {
    value >> 1 ^ (value & 1).wrapping_neg()
}

/// A start becomes the gap since the end before it, a duration what it has beyond the stall, and a
/// name how far the next lies from the following one.
#[multiversion(targets("x86_64+avx2"))]
fn chain(columns: &mut EventColumns, rows: usize, floor: Time) {
    let mut ends = [floor.0.cast_unsigned(); BLOCK_ROWS + 1];
    for row in 0..BLOCK_ROWS {
        ends[row + 1] = columns.start[row].wrapping_add(columns.duration[row]);
    }
    for (row, &end_before) in ends[..BLOCK_ROWS].iter().enumerate() {
        columns.start[row] = zigzag(columns.start[row].wrapping_sub(end_before));
        columns.duration[row] = zigzag(columns.duration[row].wrapping_sub(columns.stall[row]));
    }
    let names: Column = columns.name;
    for row in 0..BLOCK_ROWS - 1 {
        columns.name[row] = zigzag(names[row + 1].wrapping_sub(names[row]).wrapping_sub(1));
    }
    // Nothing follows the last row. Repeating its neighbour keeps a constant column constant.
    columns.name[rows - 1] = columns.name[rows.saturating_sub(2)];
}

#[multiversion(targets("x86_64+avx2"))]
fn unchain(columns: &mut EventColumns, floor: Time, first_name: u64) {
    for row in 0..BLOCK_ROWS {
        columns.start[row] = unzigzag(columns.start[row]);
        columns.duration[row] = unzigzag(columns.duration[row]).wrapping_add(columns.stall[row]);
        columns.name[row] = unzigzag(columns.name[row]).wrapping_add(1);
    }
    let mut end = floor.0.cast_unsigned();
    let mut name = first_name;
    for row in 0..BLOCK_ROWS {
        let gap = columns.start[row];
        columns.start[row] = end.wrapping_add(gap);
        end = end.wrapping_add(gap.wrapping_add(columns.duration[row]));
        let step = std::mem::replace(&mut columns.name[row], name);
        name = name.wrapping_add(step);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn packed(coding: Coding, events: &[Event], floor: Time) -> Vec<u8> {
        let mut columns = EventColumns::EMPTY;
        for (row, &event) in events.iter().enumerate() {
            columns.set(row, event);
        }
        let mut bytes = Vec::new();
        coding.pack(&mut columns, events.len(), floor, &mut bytes);
        bytes
    }

    fn any_event() -> impl Strategy<Value = Event> {
        let length = || prop_oneof![Just(0), 0..50_i64, 0..1_i64 << 59];
        let start = prop_oneof![-100..100_i64, -1_i64 << 59..1 << 59];
        (
            start,
            length(),
            length(),
            prop_oneof![0..4_u32, any::<u32>()],
            0..16_u32,
        )
            .prop_map(|(start, duration, stall, name, class)| Event {
                start: Time(start),
                duration: Ticks(duration),
                stall: Ticks(stall),
                name,
                class,
            })
    }

    proptest! {
        #[test]
        fn any_events_come_back_in_either_coding(events in prop::collection::vec(any_event(), 1..=BLOCK_ROWS)) {
            let floor = events.iter().map(|event| event.start).min().unwrap();
            for coding in [Coding::Plain, Coding::Chained] {
                let bytes = packed(coding, &events, floor);
                let mut columns = EventColumns::EMPTY;
                coding.unpack(&bytes, events.len(), floor, &mut columns);
                for (row, &event) in events.iter().enumerate() {
                    prop_assert_eq!(columns.event(row), event);
                    prop_assert_eq!(coding.pick(&bytes, events.len(), floor, row), event);
                }
            }
        }
    }

    #[test]
    fn straight_code_without_a_stall_takes_no_bits_for_each_token() {
        let token = |row: u32| Event {
            start: Time(1000 + 4 * i64::from(row)),
            duration: Ticks(4),
            stall: Ticks(0),
            name: 20 + row,
            class: 6,
        };
        let tokens = Vec::from_iter((0..64).map(token));
        assert_eq!(packed(Coding::Chained, &tokens, Time(1000)).len(), 12);
    }
}
