//! Packed tables of integers, read by row or by the key in their first column.

use std::io;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::packing::{BLOCK_ROWS, Column, Unpacker};
use super::store::{Array, BlockRef, Store, partition_point};
use super::store_writer::{BlockBuffer, BlockEntry, StoreWriter};

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct TableBlock {
    first_key: i64,
    block: BlockRef,
}

impl BlockEntry for TableBlock {
    fn block(&mut self) -> &mut BlockRef {
        &mut self.block
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Table {
    blocks: Array<TableBlock>,
    rows: u64,
    width: usize,
}

impl Table {
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The cells of one row, without unpacking its neighbours. Zeros past the end, where only a
    /// damaged store leads.
    pub fn cells(self, store: &Store, row: u64) -> impl Iterator<Item = i64> {
        let block = row as usize / BLOCK_ROWS;
        let mut unpacker = Unpacker::new(if row < self.rows {
            self.bytes_of(store, block)
        } else {
            &[]
        });
        (0..self.width).map(move |_| {
            unpacker
                .pick(self.rows_in(block), row as usize % BLOCK_ROWS)
                .cast_signed()
        })
    }

    /// For a table that is sorted by its first column.
    pub fn rows_of(self, store: &Store, key: i64) -> impl Iterator<Item = Vec<i64>> {
        let after = store.partition_point(self.blocks, |entry| entry.first_key < key);
        let candidates = (after.saturating_sub(1) * BLOCK_ROWS) as u64
            ..((after * BLOCK_ROWS) as u64).min(self.rows);
        let first = partition_point(candidates, |row| self.cells(store, row).next() < Some(key));
        (first..self.rows).map_while(move |row| {
            let mut cells = self.cells(store, row).peekable();
            (cells.peek() == Some(&key)).then(|| cells.collect())
        })
    }

    fn bytes_of(self, store: &Store, block: usize) -> &[u8] {
        store.block(store.get(self.blocks, block).block)
    }

    fn rows_in(self, block: usize) -> usize {
        (self.rows as usize)
            .saturating_sub(block * BLOCK_ROWS)
            .min(BLOCK_ROWS)
    }
}

pub struct TableWriter<'a> {
    store: &'a StoreWriter,
    columns: Vec<Column>,
    rows: u64,
    blocks: BlockBuffer<TableBlock>,
}

impl<'a> TableWriter<'a> {
    pub fn new(store: &'a StoreWriter, width: usize) -> Self {
        Self {
            store,
            columns: vec![[0; BLOCK_ROWS]; width],
            rows: 0,
            blocks: BlockBuffer::default(),
        }
    }

    /// Returns the number of the row.
    #[inline]
    pub fn push(&mut self, values: &[i64]) -> io::Result<u64> {
        debug_assert_eq!(values.len(), self.columns.len());
        let at = self.rows as usize % BLOCK_ROWS;
        self.columns
            .iter_mut()
            .zip(values)
            .for_each(|(column, value)| column[at] = value.cast_unsigned());
        self.rows += 1;
        if at + 1 == BLOCK_ROWS {
            self.end_block(BLOCK_ROWS)?;
        }
        Ok(self.rows - 1)
    }

    pub fn finish(mut self) -> io::Result<Table> {
        if let rest @ 1.. = self.rows as usize % BLOCK_ROWS {
            self.end_block(rest)?;
        }
        let blocks = self.store.append_array(&self.blocks.finish(self.store)?)?;
        Ok(Table {
            blocks,
            rows: self.rows,
            width: self.columns.len(),
        })
    }

    fn end_block(&mut self, rows: usize) -> io::Result<()> {
        self.columns
            .iter()
            .for_each(|column| self.blocks.push_column(&column[..rows]));
        let first_key = self.columns[0][0].cast_signed();
        self.blocks.end_block(
            self.store,
            TableBlock {
                first_key,
                block: BlockRef::default(),
            },
        )
    }
}

/// Keeps the block that it read last.
pub struct TableReader<'a> {
    store: &'a Store,
    table: Table,
    block: Option<usize>,
    columns: Vec<Column>,
}

impl<'a> TableReader<'a> {
    pub fn new(store: &'a Store, table: Table) -> Self {
        Self {
            store,
            table,
            block: None,
            columns: vec![[0; BLOCK_ROWS]; table.width],
        }
    }

    /// 0 past the table's end, where only a damaged store leads.
    #[inline]
    pub fn get(&mut self, row: u64, column: usize) -> i64 {
        if row >= self.table.rows {
            return 0;
        }
        let block = row as usize / BLOCK_ROWS;
        if self.block.replace(block) != Some(block) {
            self.unpack(block);
        }
        self.columns[column][row as usize % BLOCK_ROWS].cast_signed()
    }

    fn unpack(&mut self, block: usize) {
        let rows = self.table.rows_in(block);
        let mut unpacker = Unpacker::new(self.table.bytes_of(self.store, block));
        self.columns
            .iter_mut()
            .for_each(|column| unpacker.unpack(rows, column));
    }

    pub fn rows(&self) -> u64 {
        self.table.rows
    }

    pub fn row(&mut self, row: u64) -> Vec<i64> {
        (0..self.table.width)
            .map(|column| self.get(row, column))
            .collect()
    }

    /// The first row that `is_before` rejects.
    pub fn partition_point(&mut self, is_before: impl Fn(&[i64]) -> bool) -> u64 {
        partition_point(0..self.table.rows, |row| is_before(&self.row(row)))
    }

    /// The first row with this key. See [`Self::find`].
    pub fn find_first(&mut self, key: i64) -> Option<u64> {
        let mut row = self.find(key)?;
        while row > 0 && self.get(row - 1, 0) == key {
            row -= 1;
        }
        Some(row)
    }

    /// A row with this key, in a table that is sorted by its first column. It is quick for keys
    /// near the last.
    pub fn find(&mut self, key: i64) -> Option<u64> {
        let rows = self.table.rows as usize;
        let search = |reader: &Self| {
            let first = reader.block? * BLOCK_ROWS;
            let keys = &reader.columns[0][..(rows - first).min(BLOCK_ROWS)];
            Some(
                (first
                    + keys
                        .binary_search_by_key(&key, |it| it.cast_signed())
                        .ok()?) as u64,
            )
        };
        // A key between two of the latest block is in no other.
        let first = self.block.map_or(rows, |block| block * BLOCK_ROWS);
        if let [least, .., greatest] = self.columns[0][..(rows - first).min(BLOCK_ROWS)]
            && (least.cast_signed()..=greatest.cast_signed()).contains(&key)
        {
            return search(self);
        }
        search(self).or_else(|| {
            let block = self
                .store
                .partition_point(self.table.blocks, |entry| entry.first_key <= key)
                .checked_sub(1)?;
            self.get((block * BLOCK_ROWS) as u64, 0);
            search(self)
        })
    }
}
