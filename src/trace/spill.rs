//! Sorting more records than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};

use bytemuck::Pod;
use rayon::slice::ParallelSliceMut;

use super::cache::Cache;
use std::thread::JoinHandle;

pub struct SpillSorter<T> {
    run_len: usize,
    pending: Vec<T>,
    /// Sorted files, each with its number of records.
    runs: Vec<(File, usize)>,
    /// Sorts and writes the latest run while the next is gathered, and hands its room back.
    spilling: Option<JoinHandle<io::Result<Vec<T>>>>,
    cache: Cache,
}

impl<T: Pod + Ord + Send> SpillSorter<T> {
    /// At most twice `run_len` records are held in memory; the rest wait in the cache's folder.
    pub fn new(run_len: usize, cache: Cache) -> Self {
        Self { run_len, pending: Vec::new(), runs: Vec::new(), spilling: None, cache }
    }

    pub fn push(&mut self, record: T) -> io::Result<()> {
        self.pending.push(record);
        if self.pending.len() >= self.run_len { self.spill() } else { Ok(()) }
    }

    /// All records in order, if they fit in memory.
    pub fn take_unless_spilled(&mut self) -> Option<Vec<T>> {
        self.runs.is_empty().then(|| {
            // Records mostly come in long runs, which a merge sort takes as they are.
            self.pending.par_sort();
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
        self.finish_spilling()?;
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
        let (room, mut file) = (self.finish_spilling()?, self.cache.scratch_file()?);
        let mut run = std::mem::replace(&mut self.pending, room);
        self.runs.push((file.try_clone()?, run.len()));
        let write = move || {
            run.sort_unstable();
            file.write_all(bytemuck::cast_slice(&run))?;
            file.rewind()?;
            run.clear();
            Ok(run)
        };
        self.spilling = Some(std::thread::Builder::new().spawn(write)?);
        Ok(())
    }

    fn finish_spilling(&mut self) -> io::Result<Vec<T>> {
        self.spilling.take().map_or(Ok(Vec::new()), |thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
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
