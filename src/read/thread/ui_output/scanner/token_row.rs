//! The row of one token, parsed with vector instructions. Such rows are four fifths of a thread
//! trace.

use std::arch::x86_64::*;

use super::digits::number_of;

/// A row lies within its first 35 bytes; the rest lets loads run past its end.
type Window = [u8; 64];

/// The four numbers after the first fit one 16-byte load, and so none of them has over 8 digits.
const MOST_TAIL_BYTES: u32 = 15;

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

/// Visits the rows that `bytes` begins with for as long as each is usual and a comma follows.
/// Returns the bytes that they take.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn leading_rows(bytes: &[u8], visit: &mut impl FnMut(Option<[i64; 5]>)) -> usize {
    let mut rest = bytes;
    while let Some(window) = rest.first_chunk()
        && let Some((row, len)) = token_row(window)
    {
        visit(Some(row));
        rest = &rest[len..];
    }
    bytes.len() - rest.len()
}

/// Reads `[n,n,n,n,n],` as the profiler writes it, and says how long it is.
#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn token_row(window: &Window) -> Option<([i64; 5], usize)> {
    let text: __m256i = bytemuck::pod_read_unaligned(&window[1..33]);
    let values = _mm256_sub_epi8(text, _mm256_set1_epi8(b'0'.cast_signed()));
    let mask = |bytes| _mm256_movemask_epi8(bytes).cast_unsigned();
    let digits = mask(_mm256_cmpeq_epi8(
        _mm256_min_epu8(values, _mm256_set1_epi8(9)),
        values,
    ));
    let commas = mask(_mm256_cmpeq_epi8(
        text,
        _mm256_set1_epi8(b','.cast_signed()),
    ));
    let len = (digits | commas).trailing_ones();
    let commas = _bzhi_u32(commas, len);
    let first_len = commas.trailing_zeros();
    let ends = u64::from(commas) | 1 << len;
    let has_empty_number = ends & (ends << 1 | 1) != 0;
    if window[0] != b'['
        || window[1 + len as usize..][..2] != *b"],"
        || commas.count_ones() != 4
        || has_empty_number
        || first_len > 16
        || len - first_len > MOST_TAIL_BYTES
    {
        return None;
    }
    let tail = bytemuck::pod_read_unaligned(&window[1 + first_len as usize..][..16]);
    let [kind, stall, duration, line] = four_numbers(tail, ends >> first_len).map(i64::from);
    let time = number_of(&window[1..], first_len as usize).cast_signed();
    Some(([time, kind, stall, duration, line], len as usize + 3))
}

/// `separators` has a bit before each number of `text`, and one after the last.
#[inline]
#[target_feature(enable = "avx2,bmi1")]
fn four_numbers(text: __m128i, mut separators: u64) -> [u32; 4] {
    let mut places = 0;
    for nth in 1..=4 {
        separators &= separators.wrapping_sub(1);
        places |= i64::from(separators.trailing_zeros()) << (8 * nth);
    }
    // Each number gets 8 bytes: those before its end, with zeros for any before its start.
    let places_from = |nth: u8| {
        let picks = [nth, nth + 1, nth + 2, nth + 3].map(|pick| [pick; 8]);
        _mm256_shuffle_epi8(_mm256_set1_epi64x(places), bytemuck::cast(picks))
    };
    let sources = _mm256_sub_epi8(
        places_from(1),
        bytemuck::cast([[8_u8, 7, 6, 5, 4, 3, 2, 1]; 4]),
    );
    let values = _mm256_broadcastsi128_si256(_mm_sub_epi8(text, _mm_set1_epi8(b'0'.cast_signed())));
    let digits = _mm256_and_si256(
        _mm256_shuffle_epi8(values, sources),
        _mm256_cmpgt_epi8(sources, places_from(0)),
    );

    let pairs = _mm256_maddubs_epi16(digits, bytemuck::cast([[10_u8, 1]; 16]));
    let fours = _mm256_madd_epi16(pairs, bytemuck::cast([[100_u16, 1]; 8]));
    let fours = _mm_packus_epi32(
        _mm256_castsi256_si128(fours),
        _mm256_extracti128_si256::<1>(fours),
    );
    bytemuck::cast(_mm_madd_epi16(fours, bytemuck::cast([[10_000_u16, 1]; 4])))
}
