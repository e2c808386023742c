//! Appending to a store from many threads.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;

use super::packing::pack;
use super::store::{Array, Blob, BlockRef, MAGIC, PAGE_BYTES, Store, Trailer};

/// Locks a mutex whose data stays usable even if another thread panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct StoreWriter {
    body: Mutex<Body>,
}

struct Body {
    file: BufWriter<File>,
    len: u64,
    checksums: Vec<u32>,
    /// Kept whole, since a checksum is far slower in small pieces.
    open_page: Vec<u8>,
}

impl Body {
    fn append(&mut self, bytes: &[u8]) -> io::Result<Blob> {
        self.file.write_all(bytes)?;
        let blob = Blob {
            offset: self.len,
            len: bytes.len() as u64,
        };
        let mut rest = bytes;
        while !rest.is_empty() {
            let room = PAGE_BYTES - self.len as usize % PAGE_BYTES;
            let (head, tail) = rest.split_at(room.min(rest.len()));
            self.len += head.len() as u64;
            if head.len() == PAGE_BYTES {
                self.checksums.push(crc32fast::hash(head));
            } else {
                self.open_page.extend_from_slice(head);
                if head.len() == room {
                    self.close_page();
                }
            }
            rest = tail;
        }
        Ok(blob)
    }

    fn close_page(&mut self) {
        self.checksums.push(crc32fast::hash(&self.open_page));
        self.open_page.clear();
    }
}

impl StoreWriter {
    /// `file` is empty, and open for reading as well as writing.
    pub fn new(file: File) -> io::Result<Self> {
        let mut body = Body {
            file: BufWriter::with_capacity(1 << 16, file),
            len: 0,
            checksums: Vec::new(),
            open_page: Vec::new(),
        };
        body.append(&MAGIC)?;
        Ok(Self {
            body: Mutex::new(body),
        })
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<Blob> {
        lock(&self.body).append(bytes)
    }

    pub fn append_array<T: Pod>(&self, records: &[T]) -> io::Result<Array<T>> {
        let blob = self.append(bytemuck::cast_slice(records))?;
        Ok(Array {
            offset: blob.offset,
            len: records.len(),
            record: PhantomData,
        })
    }

    /// What has been written so far, for the passes that summarise it.
    pub fn snapshot(&self) -> io::Result<Store> {
        let mut body = lock(&self.body);
        body.file.flush()?;
        Store::unfinished(body.file.get_ref())
    }

    pub fn finish(self, catalog: &[u8]) -> io::Result<File> {
        let mut body = self
            .body
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let catalog = body.append(catalog)?;
        if !(body.len as usize).is_multiple_of(PAGE_BYTES) {
            body.close_page();
        }
        body.file.write_all(bytemuck::cast_slice(&body.checksums))?;
        body.file.write_all(bytemuck::bytes_of(&Trailer {
            catalog,
            magic: MAGIC,
        }))?;
        body.file
            .into_inner()
            .map_err(io::IntoInnerError::into_error)
    }
}

/// An index record that points at a packed block.
pub trait BlockEntry {
    fn block(&mut self) -> &mut BlockRef;
}

/// Gathers packed blocks so that they reach the file side by side, and keeps their index.
pub struct BlockBuffer<E> {
    bytes: Vec<u8>,
    block_start: usize,
    entries: Vec<E>,
    flushed_entries: usize,
}

impl<E> Default for BlockBuffer<E> {
    fn default() -> Self {
        Self {
            bytes: Vec::new(),
            block_start: 0,
            entries: Vec::new(),
            flushed_entries: 0,
        }
    }
}

impl<E: BlockEntry> BlockBuffer<E> {
    /// With the block that passes it, a buffer mostly stays within 64 KiB.
    const FLUSH_BYTES: usize = 48 << 10;

    pub fn push_column(&mut self, values: &[u64]) {
        pack(values, &mut self.bytes);
    }

    /// For what writes its own bytes. They stay in place until the next block ends.
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }

    /// Leaves the bytes so far out of the next block.
    pub fn begin_block(&mut self) {
        self.block_start = self.bytes.len();
    }

    /// Closes the block of the columns pushed since the last one, and points `entry` at it.
    pub fn end_block(&mut self, store: &StoreWriter, mut entry: E) -> io::Result<()> {
        *entry.block() = BlockRef::new(self.block_start, self.bytes.len() - self.block_start);
        self.entries.push(entry);
        self.block_start = self.bytes.len();
        if self.bytes.len() >= Self::FLUSH_BYTES {
            self.flush(store)?;
        }
        Ok(())
    }

    pub fn finish(mut self, store: &StoreWriter) -> io::Result<Vec<E>> {
        self.flush(store)?;
        Ok(self.entries)
    }

    fn flush(&mut self, store: &StoreWriter) -> io::Result<()> {
        let written = store.append(&self.bytes)?;
        for entry in &mut self.entries[self.flushed_entries..] {
            entry.block().move_by(written.offset);
        }
        self.flushed_entries = self.entries.len();
        self.bytes.clear();
        self.block_start = 0;
        Ok(())
    }
}
