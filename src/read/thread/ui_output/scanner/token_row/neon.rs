//! The vector steps for 64-bit ARM, where every CPU has them.

use std::arch::aarch64::*;

use super::{Masks, Row, rows_with};

#[inline]
pub fn leading_rows(bytes: &[u8], visit: &mut impl FnMut(Row)) -> usize {
    // SAFETY: the target has NEON.
    unsafe { rows(bytes, visit) }
}

#[target_feature(enable = "neon")]
fn rows(bytes: &[u8], visit: &mut impl FnMut(Row)) -> usize {
    rows_with(
        bytes,
        visit,
        |text| masks(text),
        |text, places| four_numbers(text, places),
    )
}

#[inline]
#[target_feature(enable = "neon")]
fn masks(text: &[u8; 32]) -> Masks {
    let [low, high]: [uint8x16_t; 2] = bytemuck::cast(*text);
    // Each byte keeps the bit of its place among eight, and three rounds of sums join those.
    let places: uint8x16_t = bytemuck::cast([[1_u8, 2, 4, 8, 16, 32, 64, 128]; 2]);
    let digits = |half| {
        vandq_u8(
            vcleq_u8(vsubq_u8(half, vdupq_n_u8(b'0')), vdupq_n_u8(9)),
            places,
        )
    };
    let commas = |half| vandq_u8(vceqq_u8(half, vdupq_n_u8(b',')), places);
    let fours = vpaddq_u8(
        vpaddq_u8(digits(low), digits(high)),
        vpaddq_u8(commas(low), commas(high)),
    );
    let [digits, commas, ..]: [u32; 4] = bytemuck::cast(vpaddq_u8(fours, fours));
    Masks { digits, commas }
}

#[inline]
#[target_feature(enable = "neon")]
fn four_numbers(text: &[u8; 16], places: u64) -> [u32; 4] {
    let values = vsubq_u8(bytemuck::cast(*text), vdupq_n_u8(b'0'));
    let places = vreinterpretq_u8_u64(vdupq_n_u64(places));
    // Each number gets 8 bytes: those before its end, with zeros for any before its start.
    let two_numbers = |nth: u8| {
        let starts = vqtbl1q_u8(places, bytemuck::cast([[nth; 8], [nth + 1; 8]]));
        let ends = vqtbl1q_u8(places, bytemuck::cast([[nth + 1; 8], [nth + 2; 8]]));
        let sources = vsubq_u8(ends, bytemuck::cast([[8_u8, 7, 6, 5, 4, 3, 2, 1]; 2]));
        // A source that has wrapped around lies outside the table, and gives 0.
        let digits = vandq_u8(vqtbl1q_u8(values, sources), vcgtq_u8(sources, starts));
        let pairs = vpaddlq_u8(vmulq_u8(digits, bytemuck::cast([[10_u8, 1]; 8])));
        let fours = vpaddlq_u16(vmulq_u16(pairs, bytemuck::cast([[100_u16, 1]; 4])));
        vmulq_u32(fours, bytemuck::cast([[10_000_u32, 1]; 2]))
    };
    bytemuck::cast(vpaddq_u32(two_numbers(0), two_numbers(2)))
}
