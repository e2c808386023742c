//! Bit-packing of one column of one block.
//!
//! A column is `width`, then `shift` if the width is not 0, then its least value as a varint, then
//! each `(value - least) >> shift` in `width` bits. The shift drops the low zero bits that all
//! differences share: gfx9 counts time in fours.

pub const BLOCK_ROWS: usize = 64;
pub type Column = [u64; BLOCK_ROWS];

/// Wider values would not fit one unaligned 8-byte load, so they are stored whole.
const WIDEST_PACKED: u32 = 56;
const PAYLOAD_BUFFER: usize = BLOCK_ROWS * 8 + 8;

/// Appends 1 to [`BLOCK_ROWS`] values.
pub fn pack(values: &[u64], out: &mut Vec<u8>) {
    let least = values.iter().copied().min().unwrap_or(0);
    let bits = values.iter().fold(0, |bits, value| bits | (value - least));
    if bits == 0 {
        out.push(0);
        push_varint(least, out);
        return;
    }
    let shift = bits.trailing_zeros();
    let width = match u64::BITS - (bits >> shift).leading_zeros() {
        width @ ..=WIDEST_PACKED => width,
        _ => u64::BITS,
    };
    out.extend([width as u8, shift as u8]);
    push_varint(least, out);

    let mut payload = [0_u8; PAYLOAD_BUFFER];
    let (mut word, mut filled, mut written) = (0_u64, 0, 0);
    for value in values {
        let packed = (value - least) >> shift;
        word |= packed << filled;
        filled += width;
        if filled >= u64::BITS {
            payload[written..written + 8].copy_from_slice(&word.to_le_bytes());
            written += 8;
            filled -= u64::BITS;
            word = packed.unbounded_shr(width - filled);
        }
    }
    payload[written..written + 8].copy_from_slice(&word.to_le_bytes());
    out.extend_from_slice(&payload[..payload_len(values.len(), width)]);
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

    /// Fills `out`, which is as long as the packed column was.
    pub fn unpack(&mut self, out: &mut [u64]) {
        let (width, shift, least) = self.header();
        if width == 0 {
            out.fill(least);
            return;
        }
        let packed = self.take(payload_len(out.len(), width));
        // The padded copy lets every value be one load, with no bounds check.
        let mut payload = [0_u8; PAYLOAD_BUFFER];
        payload[..packed.len()].copy_from_slice(packed);
        let mask = u64::MAX >> (u64::BITS - width);
        for (row, value) in out.iter_mut().enumerate() {
            let bit = row * width as usize;
            let at = (bit / 8) % (BLOCK_ROWS * 8);
            let word: u64 = bytemuck::pod_read_unaligned(&payload[at..at + 8]);
            *value = least.wrapping_add(((u64::from_le(word) >> (bit % 8)) & mask) << shift);
        }
    }

    pub fn skip(&mut self, rows: usize) {
        let (width, ..) = self.header();
        self.take(payload_len(rows, width));
    }

    fn header(&mut self) -> (u32, u32, u64) {
        let width = u32::from(self.byte()).min(u64::BITS);
        let shift = if width == 0 { 0 } else { self.byte() % 64 };
        let mut least = 0;
        for position in (0..u64::BITS).step_by(7) {
            let byte = self.byte();
            least |= u64::from(byte & 0x7f) << position;
            if byte < 0x80 {
                break;
            }
        }
        (width, shift.into(), least)
    }

    // A damaged store yields no bytes; reading them as zeros keeps the caller alive until it is rebuilt.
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
            let mut out = vec![0; values.len()];
            unpacker.unpack(&mut out);
            prop_assert_eq!(out, values);
            prop_assert!(unpacker.bytes.is_empty());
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
