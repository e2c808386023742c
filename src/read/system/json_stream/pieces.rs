//! Parsing a long list on all cores. The list is cut where records seem to begin, and a piece
//! counts only if the one before it was read to its very end.

use rayon::prelude::*;
use serde_json::value::RawValue;

use super::{JsonStream, may_be_too_deep, next_record, parse};
use crate::read::error::ReadError;

const PIECE_BYTES: usize = 128 << 10;
const PIECES_FOR_A_THREAD: usize = 8;
/// With hundreds of cores, a batch would otherwise pass for one overlong value.
const LARGEST_BATCH_BYTES: usize = super::LARGEST_VALUE_BYTES / 8;
/// How far a cut looks for a record.
const SEARCHED_BYTES: usize = 16 << 10;

/// Some records in a row, made ready for the reader.
pub trait Piece: Send {
    /// For the records of this text.
    fn new(text: &str) -> Self;

    /// Takes the record at the start of `text`, and says how long that is.
    fn read(&mut self, text: &str) -> serde_json::Result<usize>;
}

/// `None` unless the bytes are sound records and nothing else.
fn read_whole<P: Piece>(bytes: &[u8]) -> Option<P> {
    let mut rest = str::from_utf8(bytes).ok()?;
    let mut piece = P::new(rest);
    while !rest.is_empty() {
        let length = piece
            .read(rest)
            .ok()
            .filter(|&length| !may_be_too_deep(&rest.as_bytes()[..length]))?;
        rest = rest[length..]
            .trim_ascii_start()
            .strip_prefix(',')?
            .trim_ascii_start();
    }
    Some(piece)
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
                    let read = parse::<&RawValue>(bytes).and_then(|(record, length)| {
                        let mut piece = P::new(record.get());
                        piece.read(record.get()).map(|_| (piece, length))
                    });
                    read.map_or_else(
                        |cause| Ok(Err(cause)),
                        |(piece, length)| add(piece).map(|()| Ok(length)),
                    )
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
                        .map(|it| read_whole(&rest[it[0]..it[1]]))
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
