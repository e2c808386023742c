//! The vector steps for x86-64.

use std::arch::x86_64::*;

use super::{Masks, Row, rows_with};

/// Those of [`leading_rows`](super::leading_rows), if the CPU has what they need.
#[inline]
pub fn leading_rows(bytes: &[u8], visit: &mut impl FnMut(Row)) -> usize {
    let is_supported = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    // SAFETY: the CPU has the features.
    if is_supported {
        unsafe { rows(bytes, visit) }
    } else {
        0
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn rows(bytes: &[u8], visit: &mut impl FnMut(Row)) -> usize {
    rows_with(
        bytes,
        visit,
        |text| masks(text),
        |text, places| four_numbers(text, places),
    )
}

#[inline]
#[target_feature(enable = "avx2")]
fn masks(text: &[u8; 32]) -> Masks {
    // SAFETY: it has the bytes.
    let text = unsafe { _mm256_loadu_si256(text.as_ptr().cast()) };
    let values = _mm256_sub_epi8(text, _mm256_set1_epi8(b'0'.cast_signed()));
    let digits = _mm256_cmpeq_epi8(_mm256_min_epu8(values, _mm256_set1_epi8(9)), values);
    let commas = _mm256_cmpeq_epi8(text, _mm256_set1_epi8(b','.cast_signed()));
    Masks {
        digits: _mm256_movemask_epi8(digits).cast_unsigned(),
        commas: _mm256_movemask_epi8(commas).cast_unsigned(),
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn four_numbers(text: &[u8; 16], places: u64) -> [u32; 4] {
    // SAFETY: it has the bytes. A safe cast gets compiled to a load of each.
    let text = unsafe { _mm_loadu_si128(text.as_ptr().cast()) };
    let places = places.cast_signed();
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
