//! Bit-packing of one column of one block.
//!
//! A column is `width`, then `shift` if the width is not 0, then its least value as a varint, then
//! each `(value - least) >> shift` in `width` bits. The shift drops the low zero bits that all
//! differences share: gfx9 counts time in fours. A least value of 0 is a flag beside the shift.
//!
//! A column in which most values are the least is sparse: it has a bit for each row, and only the
//! values of the rows that differ.

use multiversion::multiversion;

pub const BLOCK_ROWS: usize = 64;
pub type Column = [u64; BLOCK_ROWS];

/// A bit for each row of a block. Going through those that are set spares a branch on every row.
pub type RowSet = u64;

#[inline(always)]
pub fn rows_where(mut test: impl FnMut(usize) -> bool) -> RowSet {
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

/// Beside the width.
const SPARSE: u8 = 0x80;
/// Beside the shift.
const FROM_ZERO: u8 = 0x40;
const LONGEST_VARINT: usize = 10;

/// With more rows that differ, a sparse column is slower to unpack than a dense one.
const MOST_SPARSE_ROWS: u32 = 36;

#[derive(Clone, Copy)]
struct Header {
    width: u32,
    shift: u32,
    least: u64,
    /// Of a sparse column, the rows that have a value.
    present: Option<RowSet>,
}

impl Header {
    #[inline(always)]
    fn payload_len(self, rows: usize) -> usize {
        let values = self
            .present
            .map_or(rows, |present| present.count_ones() as usize);
        (values * self.width as usize).div_ceil(8)
    }

    /// `word` begins with the bits of a value.
    #[inline(always)]
    fn value(self, word: u64) -> u64 {
        let offset = word & !u64::MAX.unbounded_shl(self.width);
        self.least.wrapping_add(offset << (self.shift % 64))
    }

    #[inline(always)]
    fn write(self, out: &mut Vec<u8>) {
        let width = self.width as u8 | self.present.map_or(0, |_| SPARSE);
        if self.least == 0 {
            out.extend([width, self.shift as u8 | FROM_ZERO]);
        } else {
            out.extend([width, self.shift as u8]);
            push_varint(self.least, out);
        }
        if let Some(present) = self.present {
            out.extend(present.to_le_bytes());
        }
    }
}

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
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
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
    let differing = rows_where(|row| offsets[row] != 0);
    let spared_bits = (values.len() as u32 - differing.count_ones()) * width;
    let is_sparse = differing.count_ones() <= MOST_SPARSE_ROWS && spared_bits > RowSet::BITS + 8;
    let header = Header {
        width,
        shift,
        least,
        present: is_sparse.then_some(differing),
    };
    header.write(out);

    let mut kept = values.len();
    if is_sparse {
        kept = 0;
        for row in bits(differing) {
            offsets[kept % BLOCK_ROWS] = offsets[row % BLOCK_ROWS];
            kept += 1;
        }
    }
    // Whole eights end on a byte, and what they write past the payload is cut off again.
    let eights = &offsets[..kept.next_multiple_of(8).min(BLOCK_ROWS)];
    let start = out.len();
    out.resize(start + eights.len() * width as usize / 8 + 8, 0);
    with_constant_width!(width, |width| pack_words(eights, width, &mut out[start..]));
    out.truncate(start + header.payload_len(values.len()));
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
fn pack_words(offsets: &[u64], width: u32, payload: &mut [u8]) {
    let mut leftover = 0_u64;
    let mut bit = 0;
    for group in offsets.chunks_exact(values_per_word(width)) {
        let joined = group
            .iter()
            .zip(0..)
            .fold(0, |word, (offset, index)| word | offset << (index * width));
        let word = leftover | joined << (bit % 8);
        let at = bit / 8;
        payload[at..at + 8].copy_from_slice(&word.to_le_bytes());
        bit += group.len() * width as usize;
        leftover = word.unbounded_shr(8 * (bit / 8 - at) as u32);
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn unpack_payload(payload: &Payload, header: &Header, out: &mut Column) {
    let header = *header;
    let width = header.width.min(u64::BITS) as usize;
    let value = |word: u64, place: usize| header.value(word >> (place % 64));
    let word_at = |at: usize| {
        u64::from_le(bytemuck::pod_read_unaligned(
            &payload[at % PAYLOAD_BYTES..][..8],
        ))
    };
    if let Some(present) = header.present {
        out.fill(header.least);
        let mut bit = 0;
        for row in bits(present) {
            out[row % BLOCK_ROWS] = value(word_at(bit / 8), bit % 8);
            bit += width;
        }
    } else if width < 16 {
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

#[cold]
fn unpack_near_the_end(packed: &[u8], header: &Header, out: &mut Column) {
    let mut padded: Payload = [0; _];
    padded[..packed.len()].copy_from_slice(packed);
    unpack_payload(&padded, header, out);
}

fn push_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Reads the columns of a block one after another.
#[derive(Clone)]
pub struct Unpacker<'a> {
    bytes: &'a [u8],
}

impl<'a> Unpacker<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes }
    }

    /// Reads a column of `rows` values. The rest of `out` is left meaningless.
    #[inline]
    pub fn unpack(&mut self, rows: usize, out: &mut Column) {
        let header = self.header();
        if header.width == 0 {
            out.fill(header.least);
            return;
        }
        let from_here = self.bytes;
        let packed = self.take(header.payload_len(rows));
        match from_here.first_chunk() {
            Some(payload) => unpack_payload(payload, &header, out),
            None => unpack_near_the_end(packed, &header, out),
        }
    }

    /// Reads one value of a column of `rows`.
    pub fn pick(&mut self, rows: usize, row: usize) -> u64 {
        let header = self.header();
        let payload = self.take(header.payload_len(rows));
        let position = match header.present {
            Some(present) if present >> (row % BLOCK_ROWS) & 1 == 0 => return header.least,
            Some(present) => (present & !(RowSet::MAX << (row % BLOCK_ROWS))).count_ones() as usize,
            None => row,
        };
        let bit = position * header.width as usize;
        let rest = payload.get(bit / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => rest
                .iter()
                .rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        header.value(word >> (bit % 8))
    }

    pub fn skip(&mut self, rows: usize) {
        let header = self.header();
        self.take(header.payload_len(rows));
    }

    #[inline(always)]
    fn header(&mut self) -> Header {
        let first = self.byte();
        let width = u32::from(first & !SPARSE).min(u64::BITS);
        let second = if width == 0 { 0 } else { self.byte() };
        let least = if second & FROM_ZERO == 0 {
            self.varint()
        } else {
            0
        };
        let present = (first & SPARSE != 0).then(|| {
            self.take(size_of::<RowSet>())
                .try_into()
                .map_or(0, RowSet::from_le_bytes)
        });
        Header {
            width,
            shift: (second % 64).into(),
            least,
            present,
        }
    }

    #[inline(always)]
    fn varint(&mut self) -> u64 {
        let mut value = 0;
        let mut length = 0;
        for &byte in self.bytes.iter().take(LONGEST_VARINT) {
            value |= u64::from(byte & 0x7f) << (7 * length);
            length += 1;
            if byte < 0x80 {
                break;
            }
        }
        self.take(length);
        value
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
            differing in any::<[u64; 2]>(),
            is_sparse in any::<bool>(),
        ) {
            let kept = if is_sparse { differing[0] & differing[1] } else { u64::MAX };
            let values: Vec<u64> = raw.iter()
                .zip(0..)
                .map(|(value, row)| value * (kept >> row & 1))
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
    fn a_few_outliers_do_not_widen_the_other_rows() {
        let mut values = [0; BLOCK_ROWS];
        values[5] = 1001;
        values[40] = 700;
        let mut bytes = Vec::new();
        pack(&values, &mut bytes);
        assert_eq!(bytes.len(), 2 + 8 + 3);
    }

    #[test]
    fn multiples_of_four_pay_nothing_for_their_low_bits() {
        let values: Vec<u64> = (0..64).map(|row| 100 + 4 * row).collect();
        let mut bytes = Vec::new();
        pack(&values, &mut bytes);
        assert_eq!(bytes.len(), 3 + 64 * 6 / 8);
    }
}
