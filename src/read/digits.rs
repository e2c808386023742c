//! Decimal digits, read eight at a time as one word.

pub const fn each_byte(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// The value and the count of up to 16 leading digits.
#[inline(always)]
pub fn leading_number(bytes: &[u8]) -> (u64, usize) {
    if bytes[0].is_ascii_digit() && !bytes[1].is_ascii_digit() {
        return ((bytes[0] - b'0').into(), 1);
    }
    let digits = match count_digits(bytes) {
        8 => 8 + count_digits(&bytes[8..]),
        digits => digits,
    };
    (number_of(bytes, digits), digits)
}

/// Of the first 1 to 16 bytes, which are digits.
#[inline(always)]
pub fn number_of(bytes: &[u8], digits: usize) -> u64 {
    match digits {
        ..=8 => number_in_word(bytes, digits),
        _ => {
            number_in_word(bytes, digits - 8) * 100_000_000
                + number_in_word(&bytes[digits - 8..], 8)
        }
    }
}

#[inline(always)]
fn values_of(bytes: &[u8]) -> u64 {
    u64::from_le(bytemuck::pod_read_unaligned(&bytes[..8])) ^ each_byte(b'0')
}

/// Up to 8, with no branch on how many there are.
#[inline(always)]
fn count_digits(bytes: &[u8]) -> usize {
    let values = values_of(bytes);
    let above_nine = (values.wrapping_add(each_byte(0x76)) | values) & each_byte(0x80);
    above_nine.trailing_zeros() as usize / 8
}

#[inline(always)]
fn number_in_word(bytes: &[u8], digits: usize) -> u64 {
    // With the digits at the top, the bytes below them are leading zeros. Neighbours then join
    // three times.
    let values = values_of(bytes).wrapping_shl(64 - 8 * digits as u32);
    let pairs = values.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}
