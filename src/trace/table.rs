//! Packed tables of integers, read by row or by the key in their first column.

use std::io;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::packing::{BLOCK_ROWS, Column, Unpacker};
use super::store::{Array, BlockRef, Store};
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
}

pub struct TableWriter<'a> {
    store: &'a StoreWriter,
    columns: Vec<Column>,
    rows: u64,
    blocks: BlockBuffer<TableBlock>,
}

impl<'a> TableWriter<'a> {
    pub fn new(store: &'a StoreWriter, width: usize) -> Self {
        Self { store, columns: vec![[0; BLOCK_ROWS]; width], rows: 0, blocks: BlockBuffer::default() }
    }

    /// Returns the number of the row.
    #[inline]
    pub fn push(&mut self, values: &[i64]) -> io::Result<u64> {
        debug_assert_eq!(values.len(), self.columns.len());
        let at = self.rows as usize % BLOCK_ROWS;
        self.columns.iter_mut().zip(values).for_each(|(column, value)| column[at] = value.cast_unsigned());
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
        Ok(Table { blocks, rows: self.rows, width: self.columns.len() })
    }

    fn end_block(&mut self, rows: usize) -> io::Result<()> {
        self.columns.iter().for_each(|column| self.blocks.push_column(&column[..rows]));
        let first_key = self.columns[0][0].cast_signed();
        self.blocks.end_block(self.store, TableBlock { first_key, block: BlockRef::default() })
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
        Self { store, table, block: None, columns: vec![[0; BLOCK_ROWS]; table.width] }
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
        let rows = (self.table.rows as usize - block * BLOCK_ROWS).min(BLOCK_ROWS);
        let mut unpacker = Unpacker::new(self.store.block(self.store.get(self.table.blocks, block).block));
        self.columns.iter_mut().for_each(|column| unpacker.unpack(rows, column));
    }

    pub fn row(&mut self, row: u64) -> Vec<i64> {
        (0..self.table.width).map(|column| self.get(row, column)).collect()
    }

    /// The first row that `is_before` rejects.
    pub fn partition_point(&mut self, is_before: impl Fn(&[i64]) -> bool) -> u64 {
        let (mut low, mut high) = (0, self.table.rows);
        while low < high {
            let middle = low.midpoint(high);
            if is_before(&self.row(middle)) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// A row with this key, in a table that is sorted by its first column. It is quick for keys near the last.
    pub fn find(&mut self, key: i64) -> Option<u64> {
        let rows = self.table.rows as usize;
        let search = |reader: &Self| {
            let first = reader.block? * BLOCK_ROWS;
            let keys = &reader.columns[0][..(rows - first).min(BLOCK_ROWS)];
            Some((first + keys.binary_search_by_key(&key, |it| it.cast_signed()).ok()?) as u64)
        };
        search(self).or_else(|| {
            let block = self
                .store
                .partition_point(self.table.blocks, |entry| entry.first_key <= key)
                .checked_sub(1)?;
            self.get((block * BLOCK_ROWS) as u64, 0);
            search(self)
        })
    }

    /// For a table that is sorted by its first column.
    pub fn rows_of(mut self, key: i64) -> impl Iterator<Item = Vec<i64>> {
        let before = self.store.partition_point(self.table.blocks, |entry| entry.first_key < key);
        let mut rows = (before.saturating_sub(1) * BLOCK_ROWS) as u64..self.table.rows;
        let first = rows.find(|&row| self.get(row, 0) >= key).unwrap_or(rows.end);
        (first..rows.end).map_while(move |row| (self.get(row, 0) == key).then(|| self.row(row)))
    }
}
