//! Rows that a reader joins by a key. Once they are many, a file holds them.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use bytemuck::Pod;
use memmap2::Mmap;

use super::cache::Cache;
use super::sort::Sortable;
use super::spill::{Group, SpillSorter};

const BYTES_IN_MEMORY: usize = 2 << 20;
const NEAR_ROWS: usize = 4;

/// Takes rows in any order.
pub struct IndexWriter<Row> {
    rows: SpillSorter<Row>,
    cache: Cache,
}

enum Rows<Row> {
    Few(Vec<Row>),
    Many(Mmap),
}

/// Sorted rows, whose key is their first value.
pub struct Index<Row>(Rows<Row>);

impl<Row: Sortable> IndexWriter<Row> {
    pub fn new(cache: &Cache) -> Self {
        Self::holding(BYTES_IN_MEMORY / size_of::<Row>(), cache)
    }

    pub fn holding(rows_in_memory: usize, cache: &Cache) -> Self {
        let mut rows = SpillSorter::new(rows_in_memory, cache.clone());
        rows.add_group();
        Self {
            rows,
            cache: cache.clone(),
        }
    }

    #[inline]
    pub fn push(&mut self, row: Row) -> io::Result<()> {
        self.rows.push(0, row)
    }

    pub fn for_each_sorted<E: From<io::Error>>(
        self,
        visit: impl FnMut(Row) -> Result<(), E>,
    ) -> Result<(), E> {
        Self::only_group(self.rows)?.for_each_sorted(visit)
    }

    pub fn finish(self) -> io::Result<Index<Row>> {
        let mut rows = Self::only_group(self.rows)?;
        if let Some(rows) = rows.take_unless_spilled() {
            return Ok(Index(Rows::Few(rows)));
        }
        let file = match rows.file_if_sorted()? {
            Some(file) => file,
            None => {
                let mut file = BufWriter::with_capacity(1 << 16, self.cache.scratch_file()?);
                rows.for_each_sorted(|row| file.write_all(bytemuck::bytes_of(&row)))?;
                file.into_inner()?
            }
        };
        // SAFETY: the file has no name, and nothing writes to it again.
        Ok(Index(Rows::Many(unsafe { Mmap::map(&file) }?)))
    }

    fn only_group(rows: SpillSorter<Row>) -> io::Result<Group<Row>> {
        Ok(rows.finish()?.swap_remove(0))
    }
}

impl<Row: Pod + AsRef<[i64]>> Index<Row> {
    pub fn rows(&self) -> &[Row] {
        match &self.0 {
            Rows::Few(rows) => rows,
            Rows::Many(map) => bytemuck::cast_slice(map),
        }
    }

    /// Of the first row with this key.
    #[inline]
    pub fn position_of(&self, key: i64) -> Option<usize> {
        let rows = self.rows();
        let key_at = |at: usize| rows.get(at).map(|row| row.as_ref()[0]);
        // Most ids count up by one, which spares the search.
        let guess = key.wrapping_sub(key_at(0)?) as usize;
        if key_at(guess) == Some(key) && key_at(guess.wrapping_sub(1)) != Some(key) {
            return Some(guess);
        }
        Some(rows.partition_point(|row| row.as_ref()[0] < key))
            .filter(|&at| key_at(at) == Some(key))
    }

    /// Like [`Self::position_of`], and quick while keys rise. `near` is kept from one call to the
    /// next.
    #[inline]
    pub fn position_near(&self, key: i64, near: &mut usize) -> Option<usize> {
        let rows = self.rows();
        let key_at = |at: usize| rows.get(at).map(|row| row.as_ref()[0]);
        let is_before = |at: usize| key_at(at).is_some_and(|own| own < key);
        let ahead = (*near..*near + NEAR_ROWS).find(|&at| !is_before(at));
        *near = match ahead.filter(|&at| at == 0 || is_before(at - 1)) {
            Some(at) => at,
            None => self
                .position_of(key)
                .unwrap_or_else(|| rows.partition_point(|row| row.as_ref()[0] < key)),
        };
        (key_at(*near) == Some(key)).then_some(*near)
    }

    pub fn positions_of(&self, key: i64) -> Range<usize> {
        let Some(first) = self.position_of(key) else {
            return 0..0;
        };
        first
            ..first
                + self.rows()[first..]
                    .iter()
                    .take_while(|row| row.as_ref()[0] == key)
                    .count()
    }

    #[inline]
    pub fn get(&self, key: i64) -> Option<&Row> {
        self.position_of(key).map(|at| &self.rows()[at])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_search_from_nearby_finds_the_first_row_of_a_key(
            mut rows in prop::collection::vec(prop::array::uniform1(0..40_i64), 0..60),
            keys in prop::collection::vec(-1..42_i64, 1..60),
        ) {
            rows.sort_unstable();
            let index = Index(Rows::Few(rows.clone()));
            let mut near = 0;
            for key in keys.into_iter().chain(0..40) {
                prop_assert_eq!(index.position_near(key, &mut near), rows.iter().position(|row| row[0] == key));
            }
        }
    }
}
