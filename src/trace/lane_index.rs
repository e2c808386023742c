//! The index of a lane that is still being written. The lanes of a billion tokens are written side
//! by side, and their records would take a gigabyte unpacked.

use super::lane::LaneBlock;
use super::packing::{BLOCK_ROWS, Column, Unpacker, pack};
use super::store::BlockRef;
use super::time::Time;

const COLUMNS: usize = 5;

/// Records without their `reach`, and with a count in place of their ordinals.
#[derive(Default)]
pub struct PackedIndex {
    bytes: Vec<u8>,
    /// The records in each group of columns.
    group_sizes: Vec<u8>,
}

impl PackedIndex {
    pub fn extend(&mut self, records: &[LaneBlock]) {
        for group in records.chunks(BLOCK_ROWS) {
            let mut columns: [Column; COLUMNS] = [[0; BLOCK_ROWS]; COLUMNS];
            let [floors, lengths, counts, offsets, sizes] = &mut columns;
            for (row, record) in group.iter().enumerate() {
                floors[row] = record.floor.0.cast_unsigned();
                lengths[row] = record.end.0.wrapping_sub(record.floor.0).cast_unsigned();
                counts[row] = record.ordinals;
                offsets[row] = record.block.blob().offset;
                sizes[row] = record.block.blob().len;
            }
            for column in &columns {
                pack(&column[..group.len()], &mut self.bytes);
            }
            self.group_sizes.push(group.len() as u8);
        }
    }

    pub fn unpack_into(&self, records: &mut Vec<LaneBlock>) {
        let mut unpacker = Unpacker::new(&self.bytes);
        let mut columns: [Column; COLUMNS] = [[0; BLOCK_ROWS]; COLUMNS];
        for size in self.group_sizes.iter().copied().map(usize::from) {
            for column in &mut columns {
                unpacker.unpack(size, column);
            }
            let [floors, lengths, counts, offsets, sizes] = &columns;
            records.extend((0..size).map(|row| LaneBlock {
                floor: Time(floors[row].cast_signed()),
                end: Time(floors[row].wrapping_add(lengths[row]).cast_signed()),
                ordinals: counts[row],
                block: BlockRef::new(offsets[row] as usize, sizes[row] as usize),
                ..LaneBlock::default()
            }));
        }
    }
}
