//! Sorting more records than fit in memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use bytemuck::Pod;

use super::cache::Cache;
use super::sort::{Sortable, sort};
use super::store_writer::lock;

/// Runs grow with the input up to this many times their first length, so that a small trace takes
/// little memory and a large one has few runs to merge.
const MOST_GROWTH: usize = 16;
const READ_BYTES: usize = 1 << 15;

/// Sorts each of several groups by itself, so that they can be read back side by side.
pub struct SpillSorter<T> {
    first_run_len: usize,
    /// Counts down to the next spill.
    room: usize,
    pending: Vec<Vec<T>>,
    /// Sorts and writes the latest runs while the next are gathered.
    spilling: Option<JoinHandle<io::Result<Spilled<T>>>>,
    cache: Cache,
}

struct Spilled<T> {
    file: File,
    len: usize,
    /// By group: its sorted stretches of the file, and the last record of the latest.
    runs: Vec<(Vec<Range<usize>>, Option<T>)>,
    /// Emptied lists, whose pages are already paid for.
    spare: Vec<Vec<T>>,
}

/// The records of one group.
pub struct Group<T> {
    file: Option<Arc<Mutex<File>>>,
    runs: Vec<Range<usize>>,
    pending: Vec<T>,
}

impl<T: Sortable> SpillSorter<T> {
    /// Two runs are in memory at a time; the rest wait in the cache's folder.
    pub fn new(first_run_len: usize, cache: Cache) -> Self {
        Self {
            first_run_len,
            room: first_run_len,
            pending: Vec::new(),
            spilling: None,
            cache,
        }
    }

    pub fn add_group(&mut self) -> usize {
        self.pending.push(Vec::new());
        self.pending.len() - 1
    }

    #[inline]
    pub fn push(&mut self, group: usize, record: T) -> io::Result<()> {
        self.pending[group].push(record);
        self.room -= 1;
        if self.room == 0 { self.spill() } else { Ok(()) }
    }

    pub fn finish(mut self) -> io::Result<Vec<Group<T>>> {
        if self.spilling.is_some() {
            self.spill()?;
        }
        let Some(Spilled { file, runs, .. }) = self.finish_spilling()? else {
            let in_memory = |pending| Group {
                file: None,
                runs: Vec::new(),
                pending,
            };
            return Ok(self.pending.into_iter().map(in_memory).collect());
        };
        let file = Some(Arc::new(Mutex::new(file)));
        Ok(runs
            .into_iter()
            .map(|(runs, _)| Group {
                file: file.clone(),
                runs,
                pending: Vec::new(),
            })
            .collect())
    }

    fn spill(&mut self) -> io::Result<()> {
        let mut spilled = match self.finish_spilling()? {
            Some(spilled) => spilled,
            None => Spilled {
                file: self.cache.scratch_file()?,
                len: 0,
                runs: Vec::new(),
                spare: Vec::new(),
            },
        };
        self.room = (spilled.len / 32).clamp(self.first_run_len, self.first_run_len * MOST_GROWTH);
        spilled.spare.resize_with(self.pending.len(), Vec::new);
        std::mem::swap(&mut self.pending, &mut spilled.spare);
        self.spilling =
            Some(std::thread::Builder::new().spawn(move || spilled.write().map(|()| spilled))?);
        Ok(())
    }

    fn finish_spilling(&mut self) -> io::Result<Option<Spilled<T>>> {
        let join = |thread: JoinHandle<_>| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        self.spilling.take().map(join).transpose()
    }
}

impl<T: Sortable> Spilled<T> {
    fn write(&mut self) -> io::Result<()> {
        let mut file = BufWriter::with_capacity(1 << 16, &self.file);
        self.runs.resize(self.spare.len(), (Vec::new(), None));
        for (records, (runs, last)) in self.spare.iter_mut().zip(&mut self.runs) {
            sort(records);
            file.write_all(bytemuck::cast_slice(records))?;
            let range = self.len..self.len + records.len();
            self.len = range.end;
            match runs.last_mut() {
                _ if range.is_empty() => {}
                Some(run) if run.end == range.start && last.as_ref() <= records.first() => {
                    run.end = range.end
                }
                _ => runs.push(range),
            }
            *last = records.last().copied().or(*last);
            records.shrink_to(2 * records.len());
            records.clear();
        }
        file.flush()
    }
}

impl<T: Sortable> Group<T> {
    /// All its records in order, if none was spilled.
    pub fn take_unless_spilled(&mut self) -> Option<Vec<T>> {
        self.runs.is_empty().then(|| {
            sort(&mut self.pending);
            std::mem::take(&mut self.pending)
        })
    }

    /// The file, if it is the sorter's only group and came in order.
    pub fn file_if_sorted(&self) -> io::Result<Option<File>> {
        self.file
            .as_ref()
            .filter(|_| self.runs.len() == 1)
            .map(|file| lock(file).try_clone())
            .transpose()
    }

    pub fn for_each_sorted<E: From<io::Error>>(
        mut self,
        mut visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(file) = self.file.take() else {
            return self
                .take_unless_spilled()
                .into_iter()
                .flatten()
                .try_for_each(visit);
        };
        let reader = |unread| RunReader {
            file: &file,
            unread,
            buffer: Vec::new(),
            at: 0,
        };
        let mut runs = Vec::from_iter(self.runs.into_iter().map(reader));
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(run.next()?.map(|record| Reverse((record, index))));
        }
        while let Some(Reverse((first, mut index))) = heads.pop() {
            visit(first)?;
            // Runs seldom overlap much, so one is followed for as long as it leads.
            while let Some(record) = runs[index].next()? {
                match heads.peek_mut().filter(|head| head.0.0 < record) {
                    Some(mut head) => {
                        let (leader, run) = std::mem::replace(&mut head.0, (record, index));
                        index = run;
                        visit(leader)?;
                    }
                    None => visit(record)?,
                }
            }
        }
        Ok(())
    }
}

struct RunReader<'a, T> {
    file: &'a Mutex<File>,
    unread: Range<usize>,
    buffer: Vec<T>,
    at: usize,
}

impl<T: Pod> RunReader<'_, T> {
    #[inline]
    fn next(&mut self) -> io::Result<Option<T>> {
        if self.at == self.buffer.len() {
            self.refill()?;
        }
        self.at += 1;
        Ok(self.buffer.get(self.at - 1).copied())
    }

    fn refill(&mut self) -> io::Result<()> {
        self.buffer.resize(
            self.unread.len().min(READ_BYTES / size_of::<T>()),
            T::zeroed(),
        );
        let mut file = lock(self.file);
        file.seek(SeekFrom::Start((self.unread.start * size_of::<T>()) as u64))?;
        self.unread.start += self.buffer.len();
        self.at = 0;
        file.read_exact(bytemuck::cast_slice_mut(&mut self.buffer))
    }
}
