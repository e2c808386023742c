//! Parsing a long list on all cores. The list is cut where records seem to begin, and a piece
//! counts only if the one before it was read to its very end.

use std::borrow::Cow;

use rayon::prelude::*;
use serde_json::value::RawValue;

use super::{JsonStream, next_record, parse};
use crate::read::error::ReadError;

const PIECE_BYTES: usize = 64 << 10;
const PIECES_FOR_A_THREAD: usize = 6;
/// With hundreds of cores, a batch would otherwise pass for one overlong value.
const LARGEST_BATCH_BYTES: usize = super::LARGEST_VALUE_BYTES / 8;
/// How far a cut looks for a record.
const SEARCHED_BYTES: usize = 16 << 10;

/// Some records in a row, made ready for the reader.
pub trait Piece: Send + Sized {
    /// `None` unless the text is sound records, parted by commas, and nothing else.
    fn read(text: &str) -> Option<Self>;
}

impl JsonStream<'_> {
    /// Like [`Self::records`]. `add` gets the pieces in order, while the next are being parsed.
    pub fn pieces<P: Piece>(
        &mut self,
        key: &str,
        mut add: impl FnMut(P) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let is_list = self.enter(b'[')?;
        let mut ready = Vec::new();
        let batch_bytes = (PIECE_BYTES * PIECES_FOR_A_THREAD * rayon::current_num_threads())
            .min(LARGEST_BATCH_BYTES);
        // Up to this byte of the file, something is not sound.
        let mut careful_until = 0;
        while is_list && self.has_more()? {
            if self.passed + (self.at as u64) < careful_until {
                ready.drain(..).try_for_each(&mut add)?;
                self.record(key, &mut |bytes| {
                    let (record, length) = match parse::<&RawValue>(bytes) {
                        Ok(parsed) => parsed,
                        Err(cause) => return Ok(Err(cause)),
                    };
                    match P::read(record.get()) {
                        Some(piece) => add(piece).map(|()| Ok(length)),
                        None => Ok(Err(serde::de::Error::custom("it is no record"))),
                    }
                })?;
                continue;
            }
            while self.buffer.len() - self.at < batch_bytes && self.grow()? {}
            let rest = &self.buffer[self.at..];
            let mut parsed = Vec::new();
            let cut = |from: usize| {
                Some(from + next_record(&rest[from..rest.len().min(from + SEARCHED_BYTES)], key)?)
            };
            let cuts = Vec::from_iter(
                [0].into_iter().chain(
                    (PIECE_BYTES..rest.len())
                        .step_by(PIECE_BYTES)
                        .filter_map(cut),
                ),
            );
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    parsed = cuts
                        .par_windows(2)
                        .map(|it| P::read(as_text(&rest[it[0]..it[1]])?))
                        .collect()
                });
                ready.drain(..).try_for_each(&mut add)
            })?;
            ready.extend(parsed.into_iter().map_while(|piece| piece));
            if ready.is_empty() || ready.len() + 1 < cuts.len() {
                careful_until = self.passed + self.buffer.len() as u64;
            }
            self.at += cuts[ready.len()];
        }
        ready.into_iter().try_for_each(add)
    }
}

/// Several times as quick as `str::from_utf8`.
fn as_text(bytes: &[u8]) -> Option<&str> {
    match encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(bytes)? {
        Cow::Borrowed(text) => Some(text),
        Cow::Owned(_) => None,
    }
}
