//! The content of a file as a stream, unpacked if it is compressed.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::rc::Rc;

use super::error::ReadError;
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

struct Counted<'a> {
    file: File,
    progress: &'a Progress,
    bytes: Rc<Cell<u64>>,
}

impl Read for Counted<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(out)?;
        self.bytes.update(|bytes| bytes + length as u64);
        self.progress
            .advance(length as u64)
            .map_err(io::Error::other)?;
        Ok(length)
    }
}

/// A decoder that is held to the limit of expansion.
struct Limited<'a> {
    decoder: Box<dyn Read + 'a>,
    ratio: u64,
    packed_bytes: Rc<Cell<u64>>,
    bytes: u64,
}

impl Read for Limited<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(out)?;
        self.bytes += length as u64;
        check_expansion(self.bytes, self.packed_bytes.get(), self.ratio)?;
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
    let packed_bytes = Rc::default();
    let counted = Counted {
        file: File::open(path)?,
        progress,
        bytes: Rc::clone(&packed_bytes),
    };
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, counted);
    let mut ratio = GREATEST_RATIO;
    let decoder: Box<dyn Read> = match reader.fill_buf()? {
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
        _ => return Ok(Box::new(reader)),
    };
    Ok(Box::new(Limited {
        decoder,
        ratio,
        packed_bytes,
        bytes: 0,
    }))
}

pub fn open<'a>(path: &Path, progress: &'a Progress) -> Result<impl Read + use<'a>, ReadError> {
    open_whole(path, progress)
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
