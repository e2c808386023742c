//! The content of a file as a stream, unpacked if it is gzipped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::ReadError;
use crate::trace::{BuildError, Progress};

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const BUFFER_BYTES: usize = 1 << 16;
/// Traces expand 10 to 60 times. Past the second figure, a file may not expand by more than the first.
const GREATEST_RATIO: u64 = 300;
pub const FREE_BYTES: u64 = 64 << 20;

struct Counted<'a> {
    file: File,
    progress: &'a Progress,
    bytes: u64,
}

impl Read for Counted<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(out)?;
        self.bytes += length as u64;
        self.progress.advance(length as u64).map_err(io::Error::other)?;
        Ok(length)
    }
}

struct Unpacked<'a> {
    decoder: MultiGzDecoder<BufReader<Counted<'a>>>,
    bytes: u64,
}

impl Read for Unpacked<'_> {
    /// A cut stream ends like a cut file, which each reader reports in its own terms.
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self
            .decoder
            .read(out)
            .or_else(|error| if error.kind() == io::ErrorKind::UnexpectedEof { Ok(0) } else { Err(error) })?;
        self.bytes += length as u64;
        if self.bytes > FREE_BYTES.max(GREATEST_RATIO * self.decoder.get_ref().get_ref().bytes) {
            return Err(io::Error::other(format!(
                "it expands more than {GREATEST_RATIO} times, as no trace does. If it is one, gunzip it first"
            )));
        }
        Ok(length)
    }
}

pub fn open<'a>(path: &Path, progress: &'a Progress) -> Result<Box<dyn Read + 'a>, ReadError> {
    let file = File::open(path).map_err(|cause| failure(path, cause))?;
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, Counted { file, progress, bytes: 0 });
    Ok(match reader.fill_buf().map_err(|cause| failure(path, cause))?.starts_with(GZIP_MAGIC) {
        true => Box::new(Unpacked { decoder: MultiGzDecoder::new(reader), bytes: 0 }),
        false => Box::new(reader),
    })
}

/// A byte-order mark decides the encoding; without one the bytes pass as they are.
pub fn open_text<'a>(path: &Path, progress: &'a Progress) -> Result<impl Read + use<'a>, ReadError> {
    Ok(encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(open(path, progress)?))
}

pub fn failure(path: &Path, cause: io::Error) -> ReadError {
    cause.downcast::<BuildError>().map_or_else(|cause| ReadError::of_path(path, cause), ReadError::Build)
}
