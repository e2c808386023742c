//! The content of a file as a stream, unpacked if it is compressed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::error::ReadError;
use super::read_ahead::ReadAhead;
use crate::trace::{BuildError, Progress};

const BUFFER_BYTES: usize = 1 << 16;
/// So much may come out of any compressed file.
pub const FREE_BYTES: u64 = 64 << 20;
/// Deflated traces expand 10 to 60 times.
pub const GREATEST_DEFLATE_RATIO: u64 = 300;
/// xz and zstd look further back, and pack a thread trace of like waves up to 270 times.
pub const GREATEST_RATIO: u64 = 1000;
/// What an xz file may ask for as its dictionary. The strongest preset takes 65 MiB.
const MOST_DICTIONARY_BYTES: u64 = 2 << 30;

/// A smaller compressed file is not worth a thread.
const LEAST_READ_AHEAD_BYTES: u64 = 64 << 10;

struct Counted {
    file: io::Take<File>,
    bytes: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(out)?;
        self.bytes.fetch_add(length as u64, Relaxed);
        Ok(length)
    }
}

/// Tells `progress` of the bytes that have been taken from the file.
struct Reported<'a> {
    input: Box<dyn Read>,
    progress: &'a Progress,
    file_bytes: Arc<AtomicU64>,
    reported: u64,
}

impl Read for Reported<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(out)?;
        let taken = self.file_bytes.load(Relaxed);
        let earlier = std::mem::replace(&mut self.reported, taken);
        self.progress
            .advance(taken - earlier)
            .map_err(io::Error::other)?;
        Ok(length)
    }
}

/// A decoder that is held to the limit of expansion.
struct Limited {
    decoder: Box<dyn Read + Send>,
    ratio: u64,
    packed_bytes: Arc<AtomicU64>,
    bytes: u64,
}

impl Read for Limited {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(out)?;
        self.bytes += length as u64;
        check_expansion(self.bytes, self.packed_bytes.load(Relaxed), self.ratio)?;
        Ok(length)
    }
}

pub fn check_expansion(bytes: u64, packed_bytes: u64, ratio: u64) -> io::Result<()> {
    if bytes > FREE_BYTES.max(ratio.saturating_mul(packed_bytes)) {
        let cause = format!(
            "it expands more than {ratio} times, as no trace does. If it is one, unpack it first"
        );
        return Err(io::Error::other(cause));
    }
    Ok(())
}

/// Makes a cut stream end like a cut file, which each reader reports in its own terms.
struct UpToTheCut<R>(R);

impl<R: Read> Read for UpToTheCut<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.read(out) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(0),
            other => other,
        }
    }
}

/// Reading fails where a compressed file is cut short.
pub fn open_whole<'a>(path: &Path, progress: &'a Progress) -> io::Result<Box<dyn Read + 'a>> {
    open_with(path, progress, false)
}

fn open_with<'a>(
    path: &Path,
    progress: &'a Progress,
    reads_ahead: bool,
) -> io::Result<Box<dyn Read + 'a>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    let file_bytes = Arc::<AtomicU64>::default();
    let counted = Counted {
        file: file.take(
            progress
                .limit_of(length, BUFFER_BYTES as u64)
                .unwrap_or(u64::MAX),
        ),
        bytes: Arc::clone(&file_bytes),
    };
    let packed_bytes = Arc::clone(&file_bytes);
    let reported = |input| {
        Box::new(Reported {
            input,
            progress,
            file_bytes,
            reported: 0,
        })
    };
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, counted);
    let mut ratio = GREATEST_RATIO;
    let decoder: Box<dyn Read + Send> = match reader.fill_buf()? {
        [0x1f, 0x8b, ..] => {
            ratio = GREATEST_DEFLATE_RATIO;
            Box::new(flate2::bufread::MultiGzDecoder::new(reader))
        }
        // The second is the frame that a parallel zstd puts first.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(reader)?;
            decoder.window_log_max(MOST_DICTIONARY_BYTES.ilog2())?;
            Box::new(decoder)
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
            let stream = liblzma::stream::Stream::new_stream_decoder(
                MOST_DICTIONARY_BYTES,
                liblzma::stream::CONCATENATED,
            )?;
            Box::new(liblzma::bufread::XzDecoder::new_stream(reader, stream))
        }
        _ => return Ok(reported(Box::new(reader))),
    };
    let limited = Limited {
        decoder,
        ratio,
        packed_bytes,
        bytes: 0,
    };
    if reads_ahead && length >= LEAST_READ_AHEAD_BYTES {
        return Ok(reported(Box::new(ReadAhead::new(limited)?)));
    }
    Ok(reported(Box::new(limited)))
}

/// For a reader that goes through all of it.
pub fn open<'a>(path: &Path, progress: &'a Progress) -> Result<impl Read + use<'a>, ReadError> {
    open_with(path, progress, true)
        .map(UpToTheCut)
        .map_err(|cause| failure(path, cause))
}

/// A byte-order mark decides the encoding; without one the bytes pass as they are.
pub fn open_text<'a>(
    path: &Path,
    progress: &'a Progress,
) -> Result<impl Read + use<'a>, ReadError> {
    Ok(encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(open(path, progress)?))
}

pub fn failure(path: &Path, cause: io::Error) -> ReadError {
    cause
        .downcast::<BuildError>()
        .map_or_else(|cause| ReadError::of_path(path, cause), ReadError::Build)
}

/// A small file that the user wrote, such as one of definitions.
pub fn read_text(path: &Path) -> Result<String, ReadError> {
    let mut text = String::new();
    let read = open_text(path, &Progress::default())?
        .take(FREE_BYTES)
        .read_to_string(&mut text);
    read.map_err(|cause| failure(path, cause))?;
    Ok(text)
}
