//! Sorting more records than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};

use bytemuck::Pod;
use rayon::slice::ParallelSliceMut;

use super::cache::Cache;

pub struct SpillSorter<T> {
    run_len: usize,
    pending: Vec<T>,
    /// Sorted files, each with its number of records.
    runs: Vec<(File, usize)>,
    cache: Cache,
}

impl<T: Pod + Ord + Send> SpillSorter<T> {
    /// At most `run_len` records are held in memory; the rest wait in the cache's folder.
    pub fn new(run_len: usize, cache: Cache) -> Self {
        Self { run_len, pending: Vec::new(), runs: Vec::new(), cache }
    }

    pub fn push(&mut self, record: T) -> io::Result<()> {
        self.pending.push(record);
        if self.pending.len() >= self.run_len { self.spill() } else { Ok(()) }
    }

    /// All records in order, if they fit in memory.
    pub fn take_unless_spilled(&mut self) -> Option<Vec<T>> {
        self.runs.is_empty().then(|| {
            self.pending.par_sort_unstable();
            std::mem::take(&mut self.pending)
        })
    }

    pub fn for_each_sorted<E: From<io::Error>>(
        mut self,
        mut visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(records) = self.take_unless_spilled() {
            return records.into_iter().try_for_each(visit);
        }
        self.spill()?;
        drop(self.pending);
        let buffered = |(file, len)| (BufReader::with_capacity(1 << 16, file), len);
        let mut runs: Vec<_> = self.runs.into_iter().map(buffered).collect();
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(next_record::<T>(run)?.map(|record| Reverse((record, index))));
        }
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((record, index)) = *head;
            visit(record)?;
            match next_record(&mut runs[index])? {
                Some(next) => head.0.0 = next,
                None => drop(PeekMut::pop(head)),
            }
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        self.pending.par_sort_unstable();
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
