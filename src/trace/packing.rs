//! Bit-packing of one column of one block.
//!
//! A column is `width`, then `shift` if the width is not 0, then its least value as a varint, then
//! each `(value - least) >> shift` in `width` bits. The shift drops the low zero bits that all
//! differences share: gfx9 counts time in fours. A least value of 0 is a flag beside the shift.

use multiversion::multiversion;

pub const BLOCK_ROWS: usize = 64;
pub type Column = [u64; BLOCK_ROWS];

/// A bit for each row of a block. Going through those that are set spares a branch on every row.
pub type RowSet = u64;

#[inline(always)]
pub fn rows_where(test: impl Fn(usize) -> bool) -> RowSet {
    let mut rows = 0;
    for row in 0..BLOCK_ROWS {
        rows |= RowSet::from(test(row)) << row;
    }
    rows
}

/// The positions of those that are set, from the lowest.
#[inline(always)]
pub fn bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// What one 8-byte load holds at any bit offset. Wider values are stored whole.
const WORD_BITS: u32 = 56;

/// The padding lets the last value be one load too, with no bounds check.
type Payload = [u8; PAYLOAD_BYTES + 8];
const PAYLOAD_BYTES: usize = BLOCK_ROWS * 8;

const FROM_ZERO: u8 = 0x40;
const LONGEST_VARINT: usize = 10;

/// Width, shift and least value.
type Header = (u32, u32, u64);

/// Makes a copy of `$body` for each usual width, in which every shift and offset is a constant.
macro_rules! with_constant_width {
    ($value:expr, |$width:ident| $body:expr) => {
        with_constant_width!($value, $width, $body, 1 2 3 4 5 6 7 8 9 10 11 12 13 14)
    };
    ($value:expr, $width:ident, $body:expr, $($constant:literal)*) => {
        match $value {
            $($constant => { let $width = $constant; $body })*
            $width => $body,
        }
    };
}

/// Appends 1 to [`BLOCK_ROWS`] values.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
pub fn pack(values: &[u64], out: &mut Vec<u8>) {
    let first = values[0];
    let varying_bits = values.iter().fold(0, |bits, value| bits | (value ^ first));
    if varying_bits == 0 {
        out.push(0);
        push_varint(first, out);
        return;
    }
    let least = least_of(values, varying_bits);
    let shift = varying_bits.trailing_zeros();
    let mut offsets = [0; BLOCK_ROWS];
    offsets
        .iter_mut()
        .zip(values)
        .for_each(|(offset, value)| *offset = (value - least) >> shift);
    let width = match u64::BITS
        - offsets
            .iter()
            .fold(0, |bits, offset| bits | offset)
            .leading_zeros()
    {
        width @ ..=WORD_BITS => width,
        _ => u64::BITS,
    };
    if least == 0 {
        out.extend([width as u8, shift as u8 | FROM_ZERO]);
    } else {
        out.extend([width as u8, shift as u8]);
        push_varint(least, out);
    }

    let mut payload: Payload = [0; _];
    with_constant_width!(width, |width| pack_words(&offsets, width, &mut payload));
    out.extend_from_slice(&payload[..payload_len(values.len(), width)]);
}

/// Baseline x86-64 compares 32-bit lanes far faster than 64-bit ones, and most columns vary in few
/// bits.
#[inline(always)]
fn least_of(values: &[u64], varying_bits: u64) -> u64 {
    const LOW_BITS: u64 = i32::MAX as u64;
    if varying_bits > LOW_BITS {
        return values.iter().copied().fold(u64::MAX, u64::min);
    }
    let least_low = values
        .iter()
        .map(|value| (value & LOW_BITS) as i32)
        .fold(i32::MAX, i32::min);
    values[0] & !LOW_BITS | least_low as u64
}

/// How many values one load or store moves.
#[inline(always)]
fn values_per_word(width: u32) -> usize {
    1 << (WORD_BITS / width).clamp(1, 8).ilog2()
}

#[inline(always)]
fn pack_words(offsets: &Column, width: u32, payload: &mut Payload) {
    let mut leftover = 0_u64;
    let mut bit = 0;
    for group in offsets.chunks_exact(values_per_word(width)) {
        let joined = group
            .iter()
            .zip(0..)
            .fold(0, |word, (offset, index)| word | offset << (index * width));
        let word = leftover | joined << (bit % 8);
        let at = bit / 8 % PAYLOAD_BYTES;
        payload[at..at + 8].copy_from_slice(&word.to_le_bytes());
        bit += group.len() * width as usize;
        leftover = word.unbounded_shr(8 * (bit / 8 - at) as u32);
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn unpack_payload(payload: &Payload, (width, shift, least): Header, out: &mut Column) {
    let (width, mask) = (
        width.min(u64::BITS) as usize,
        !u64::MAX.unbounded_shl(width),
    );
    let value =
        |word: u64, place: usize| least.wrapping_add((word >> (place % 64) & mask) << (shift % 64));
    let word_at = |at: usize| {
        u64::from_le(bytemuck::pod_read_unaligned(
            &payload[at % PAYLOAD_BYTES..][..8],
        ))
    };
    if width < 16 {
        // Four values lie within one load, and one vector shift parts them.
        let places: [u64; 4] = std::array::from_fn(|nth| (nth * width) as u64);
        for (index, values) in out.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let bit = index * 4 * width;
            let word = word_at(bit / 8) >> (bit % 8);
            *values = places.map(|place| value(word, place as usize));
        }
    } else {
        // Eight values take `width` whole bytes, so every eight have the same offsets and shifts.
        for (values, at) in out
            .as_chunks_mut::<8>()
            .0
            .iter_mut()
            .zip((0..).map(|eight| eight * width))
        {
            *values =
                std::array::from_fn(|nth| value(word_at(at + nth * width / 8), nth * width % 8));
        }
    }
}

fn payload_len(rows: usize, width: u32) -> usize {
    (rows * width as usize).div_ceil(8)
}

fn push_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Reads the columns of a block one after another.
pub struct Unpacker<'a> {
    bytes: &'a [u8],
}

impl<'a> Unpacker<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes }
    }

    /// Reads a column of `rows` values. The rest of `out` is left meaningless.
    pub fn unpack(&mut self, rows: usize, out: &mut Column) {
        let (width, shift, least) = self.header();
        if width == 0 {
            out.fill(least);
            return;
        }
        let from_here = self.bytes;
        let packed = self.take(payload_len(rows, width));
        let mut padded: Payload;
        let payload = match from_here.first_chunk() {
            Some(payload) => payload,
            None => {
                padded = [0; _];
                padded[..packed.len()].copy_from_slice(packed);
                &padded
            }
        };
        unpack_payload(payload, (width, shift, least), out);
    }

    /// Reads one value of a column of `rows`.
    pub fn pick(&mut self, rows: usize, row: usize) -> u64 {
        let (width, shift, least) = self.header();
        let payload = self.take(payload_len(rows, width));
        let bit = row * width as usize;
        let word = payload
            .iter()
            .skip(bit / 8)
            .take(8)
            .rfold(0, |word, &byte| word << 8 | u64::from(byte));
        least.wrapping_add((word >> (bit % 8) & !u64::MAX.unbounded_shl(width)) << shift)
    }

    pub fn skip(&mut self, rows: usize) {
        let (width, ..) = self.header();
        self.take(payload_len(rows, width));
    }

    #[inline(always)]
    fn header(&mut self) -> Header {
        let width = u32::from(self.byte()).min(u64::BITS);
        let shift = if width == 0 { 0 } else { self.byte() };
        if shift & FROM_ZERO != 0 {
            return (width, (shift % 64).into(), 0);
        }
        let mut least = 0;
        let mut length = 0;
        for &byte in self.bytes.iter().take(LONGEST_VARINT) {
            least |= u64::from(byte & 0x7f) << (7 * length);
            length += 1;
            if byte < 0x80 {
                break;
            }
        }
        self.take(length);
        (width, (shift % 64).into(), least)
    }

    // A damaged store yields no bytes; reading them as zeros keeps the caller alive until it is
    // rebuilt.
    fn byte(&mut self) -> u8 {
        self.take(1).first().copied().unwrap_or(0)
    }

    fn take(&mut self, len: usize) -> &'a [u8] {
        let (head, rest) = self.bytes.split_at(len.min(self.bytes.len()));
        self.bytes = rest;
        head
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_width_comes_back_unchanged(
            raw in prop::collection::vec(any::<u64>(), 1..=BLOCK_ROWS),
            drop_high in 0..=64_u32,
            drop_low in 0..20_u32,
            base in any::<u64>(),
        ) {
            let values: Vec<u64> = raw.iter()
                .map(|value| base.saturating_add(value.unbounded_shr(drop_high) << drop_low))
                .collect();
            let mut bytes = Vec::new();
            pack(&raw, &mut bytes);
            pack(&values, &mut bytes);
            let mut unpacker = Unpacker::new(&bytes);
            unpacker.skip(raw.len());
            let mut out = [0; BLOCK_ROWS];
            unpacker.unpack(values.len(), &mut out);
            prop_assert_eq!(&out[..values.len()], &values[..]);
            prop_assert!(unpacker.bytes.is_empty());
            for row in 0..raw.len() {
                let mut unpacker = Unpacker::new(&bytes);
                prop_assert_eq!([(); 2].map(|()| unpacker.pick(raw.len(), row)), [raw[row], values[row]]);
            }
        }
    }

    #[test]
    fn multiples_of_four_pay_nothing_for_their_low_bits() {
        let values: Vec<u64> = (0..64).map(|row| 100 + 4 * row).collect();
        let mut bytes = Vec::new();
        pack(&values, &mut bytes);
        assert_eq!(bytes.len(), 3 + 64 * 6 / 8);
    }
}
