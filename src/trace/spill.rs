//! Sorting more records than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};

use bytemuck::Pod;

use super::cache::Cache;

pub struct SpillSorter<T> {
    run_len: usize,
    pending: Vec<T>,
    /// Sorted files, each with its number of records.
    runs: Vec<(File, usize)>,
    cache: Cache,
}

impl<T: Pod + Ord> SpillSorter<T> {
    /// At most `run_len` records are held in memory; the rest wait in the cache's folder.
    pub fn new(run_len: usize, cache: Cache) -> Self {
        Self { run_len, pending: Vec::new(), runs: Vec::new(), cache }
    }

    pub fn push(&mut self, record: T) -> io::Result<()> {
        self.pending.push(record);
        if self.pending.len() >= self.run_len { self.spill() } else { Ok(()) }
    }

    pub fn for_each_sorted<E: From<io::Error>>(
        mut self,
        mut visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.runs.is_empty() {
            self.pending.sort_unstable();
            return self.pending.into_iter().try_for_each(visit);
        }
        self.spill()?;
        drop(self.pending);
        let buffered = |(file, len)| (BufReader::with_capacity(1 << 16, file), len);
        let mut runs: Vec<_> = self.runs.into_iter().map(buffered).collect();
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(next_record::<T>(run)?.map(|record| Reverse((record, index))));
        }
        while let Some(Reverse((record, index))) = heads.pop() {
            visit(record)?;
            heads.extend(next_record(&mut runs[index])?.map(|record| Reverse((record, index))));
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        self.pending.sort_unstable();
        let mut file = self.cache.scratch_file()?;
        file.write_all(bytemuck::cast_slice(&self.pending))?;
        file.rewind()?;
        self.runs.push((file, self.pending.len()));
        self.pending.clear();
        Ok(())
    }
}

fn next_record<T: Pod>((reader, left): &mut (BufReader<File>, usize)) -> io::Result<Option<T>> {
    if *left == 0 {
        return Ok(None);
    }
    *left -= 1;
    let mut record = T::zeroed();
    reader.read_exact(bytemuck::bytes_of_mut(&mut record))?;
    Ok(Some(record))
}
