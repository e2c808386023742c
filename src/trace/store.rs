//! A finished store, mapped into memory and verified page by page as it is used.
//!
//! The file is the body (blocks, arrays, then the catalog), a CRC-32 for each page of the body,
//! and a [`Trailer`].

use std::fs::File;
use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use bytemuck::{Pod, Zeroable};
use memmap2::Mmap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub const PAGE_BYTES: usize = 4096;
pub const MAGIC: [u8; 8] = *b"wavelens";

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the store is damaged")]
    Damaged,
}

/// A run of bytes in the body.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Blob {
    pub offset: u64,
    pub len: u64,
}

/// A short [`Blob`] in one word: the offset above a 16-bit length.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct BlockRef(u64);

impl BlockRef {
    pub const fn new(offset: usize, len: usize) -> Self {
        debug_assert!(len <= u16::MAX as usize);
        Self((offset as u64) << 16 | len as u64)
    }

    #[inline]
    pub fn blob(self) -> Blob {
        Blob {
            offset: self.0 >> 16,
            len: self.0 & 0xffff,
        }
    }

    /// Blocks are packed into a buffer before it is known where in the file that will land.
    pub fn move_by(&mut self, offset: u64) {
        self.0 += offset << 16;
    }
}

/// Fixed-size records in the body.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Array<T> {
    pub(super) offset: u64,
    pub(super) len: usize,
    pub(super) record: PhantomData<T>,
}

impl<T> Array<T> {
    pub fn len(&self) -> usize {
        self.len
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Trailer {
    /// The last thing in the body.
    pub catalog: Blob,
    pub magic: [u8; 8],
}

pub struct Store {
    map: Mmap,
    body_len: usize,
    verified_pages: Vec<AtomicU64>,
    damaged: AtomicBool,
}

impl Store {
    /// Maps a finished store and says where its catalog is.
    pub fn open(file: &File) -> Result<(Self, Blob), OpenError> {
        let map = map(file)?;
        let trailer_at = map
            .len()
            .checked_sub(size_of::<Trailer>())
            .ok_or(OpenError::Damaged)?;
        let trailer: Trailer = bytemuck::pod_read_unaligned(&map[trailer_at..]);
        let body_len = trailer.catalog.offset.saturating_add(trailer.catalog.len);
        let checksums_len = body_len.div_ceil(PAGE_BYTES as u64) * 4;
        if trailer.magic != MAGIC || body_len.saturating_add(checksums_len) != trailer_at as u64 {
            return Err(OpenError::Damaged);
        }
        Ok((Self::new(map, body_len as usize, 0), trailer.catalog))
    }

    /// Maps what this process has written so far, which has no checksums yet.
    pub fn unfinished(file: &File) -> io::Result<Self> {
        let map = map(file)?;
        let body_len = map.len();
        Ok(Self::new(map, body_len, u64::MAX))
    }

    fn new(map: Mmap, body_len: usize, verified: u64) -> Self {
        let words = body_len.div_ceil(PAGE_BYTES * 64);
        let verified_pages = (0..words).map(|_| AtomicU64::new(verified)).collect();
        Self {
            map,
            body_len,
            verified_pages,
            damaged: AtomicBool::new(false),
        }
    }

    pub fn file_len(&self) -> u64 {
        self.map.len() as u64
    }

    /// The whole file.
    pub fn content(&self) -> &[u8] {
        &self.map
    }

    /// Tells one store from another, by the checksums of all pages.
    pub fn stamp(&self) -> u64 {
        (self.map.len() as u64) << 32 | u64::from(crc32fast::hash(&self.map[self.body_len..]))
    }

    /// Verifies every page at once.
    pub fn is_whole(&self) -> bool {
        (0..self.body_len.div_ceil(PAGE_BYTES))
            .into_par_iter()
            .all(|page| self.is_sound(page))
    }

    /// Whether any read has failed its checksum. Whatever was computed since is then wrong.
    pub fn is_damaged(&self) -> bool {
        self.damaged.load(Relaxed)
    }

    /// The bytes of `blob`, or none if they are damaged.
    #[inline]
    pub fn bytes(&self, blob: Blob) -> &[u8] {
        let start = blob.offset as usize;
        let end = blob.offset.saturating_add(blob.len) as usize;
        if end <= self.body_len
            && (start / PAGE_BYTES..end.div_ceil(PAGE_BYTES)).all(|page| self.is_sound(page))
        {
            return &self.map[start..end];
        }
        self.damaged.store(true, Relaxed);
        &[]
    }

    /// A packed block and the bytes after it, which let its last column be unpacked in place.
    pub fn block(&self, block: BlockRef) -> &[u8] {
        match self.bytes(block.blob()) {
            [] => &[],
            _ => &self.map[block.blob().offset as usize..],
        }
    }

    /// One record, or zeros if it is damaged.
    #[inline]
    pub fn get<T: Pod>(&self, array: Array<T>, index: usize) -> T {
        let len = size_of::<T>() as u64;
        let bytes = self.bytes(Blob {
            offset: array.offset + index as u64 * len,
            len,
        });
        bytemuck::try_pod_read_unaligned(bytes).unwrap_or_else(|_| T::zeroed())
    }

    /// The index of the first record for which `is_before` is false.
    pub fn partition_point<T: Pod>(&self, array: Array<T>, is_before: impl Fn(T) -> bool) -> usize {
        partition_point(0..array.len as u64, |index| {
            is_before(self.get(array, index as usize))
        }) as usize
    }

    #[inline]
    fn is_sound(&self, page: usize) -> bool {
        self.verified_pages[page / 64].load(Relaxed) >> (page % 64) & 1 == 1 || self.verify(page)
    }

    #[cold]
    fn verify(&self, page: usize) -> bool {
        let start = page * PAGE_BYTES;
        let found = crc32fast::hash(&self.map[start..self.body_len.min(start + PAGE_BYTES)]);
        let sound = self.map[self.body_len + page * 4..][..4] == found.to_ne_bytes();
        self.verified_pages[page / 64].fetch_or(u64::from(sound) << (page % 64), Relaxed);
        sound
    }
}

pub fn stamp_of_store(file: &File) -> Result<u64, OpenError> {
    Ok(Store::open(file)?.0.stamp())
}

/// The first of `range` that `is_before` rejects, or else its end.
#[inline]
pub fn partition_point(range: Range<u64>, mut is_before: impl FnMut(u64) -> bool) -> u64 {
    let Range {
        start: mut low,
        end: mut high,
    } = range;
    while low < high {
        let middle = low.midpoint(high);
        if is_before(middle) {
            low = middle + 1
        } else {
            high = middle
        }
    }
    low
}

fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: a store is only ever appended to by the process that builds it, and is replaced or
    // removed by name, so the mapped bytes do not change.
    unsafe { Mmap::map(file) }
}
