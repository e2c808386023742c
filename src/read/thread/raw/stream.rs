//! Reading the file of one shader engine, a chunk at a time.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::header::{HEADER_BYTES, HeaderError, StreamHeader};
use crate::trace::{BuildError, Progress};

const CHUNK_BYTES: u64 = 1 << 18;
/// No packet is longer, and the loads that fetch one reach no further.
const MARGIN_BYTES: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("could not be read: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Header(#[from] HeaderError),
}

/// Why a stream was not read to its end.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("ends within the packet at byte {0}")]
    Cut(u64),
    #[error("has an impossible packet near byte {0}")]
    Damaged(u64),
    #[error("could not be read: {0}")]
    Unreadable(io::Error),
    /// Unlike the others, it ends the import.
    #[error(transparent)]
    Build(#[from] BuildError),
}

pub struct Chunk<'a> {
    /// Zeros follow those of the file, so that any packet can be fetched with one load.
    bytes: &'a [u8],
    /// How many are the file's.
    pub length: usize,
    /// A packet that begins here or later belongs to the next chunk.
    pub limit: usize,
    start_in_file: u64,
}

impl Chunk<'_> {
    /// `position` is below `limit`.
    #[inline(always)]
    pub fn word_at(&self, position: usize) -> u64 {
        let bytes = self.bytes[position..].first_chunk();
        bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }

    pub fn in_file(&self, position: usize) -> u64 {
        self.start_in_file + position as u64
    }
}

/// Cuts the chunks of one family of GPUs into packets.
pub trait PacketReader {
    /// Returns how many bytes it has dealt with, which is `limit` at least.
    fn read(&mut self, chunk: &Chunk<'_>) -> Result<usize, Stop>;

    /// Hands over the packets that it has held back.
    fn finish(&mut self) -> Result<(), Stop>;

    fn has_seen_enough(&self) -> bool;
}

pub struct Stream {
    pub header: StreamHeader,
    file: File,
}

impl Stream {
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let file = File::open(path)?;
        let mut first_bytes = Vec::new();
        (&file)
            .take(HEADER_BYTES as u64)
            .read_to_end(&mut first_bytes)?;
        Ok(Self {
            header: StreamHeader::parse(&first_bytes)?,
            file,
        })
    }

    /// `progress` advances by `weight` for each byte.
    pub fn read(
        self,
        reader: &mut impl PacketReader,
        progress: &Progress,
        weight: u64,
    ) -> Result<(), Stop> {
        let read = self.read_chunks(reader, progress, weight);
        let finished = reader.finish();
        read.and(finished)
    }

    fn read_chunks(
        self,
        reader: &mut impl PacketReader,
        progress: &Progress,
        weight: u64,
    ) -> Result<(), Stop> {
        let mut buffer = Vec::with_capacity(CHUNK_BYTES as usize + 2 * MARGIN_BYTES);
        let mut start_in_file = HEADER_BYTES as u64;
        while !reader.has_seen_enough() {
            let added = (&self.file)
                .take(CHUNK_BYTES)
                .read_to_end(&mut buffer)
                .map_err(Stop::Unreadable)? as u64;
            progress.advance(added * weight)?;
            let is_last = added < CHUNK_BYTES;
            let length = buffer.len();
            buffer.resize(length + MARGIN_BYTES, 0);
            let limit = if is_last {
                length
            } else {
                length - MARGIN_BYTES
            };
            let done = reader.read(&Chunk {
                bytes: &buffer,
                length,
                limit,
                start_in_file,
            })?;
            if is_last {
                break;
            }
            buffer.truncate(length);
            buffer.drain(..done);
            start_in_file += done as u64;
        }
        Ok(())
    }
}
