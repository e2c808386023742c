//! The row of one token, parsed with vector instructions. Such rows are four fifths of a thread
//! trace. Two steps differ from one kind of CPU to another, and each has a portable twin.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "aarch64")]
mod neon;

#[cfg(target_arch = "x86_64")]
use self::avx2 as vectors;
#[cfg(target_arch = "aarch64")]
use self::neon as vectors;
use crate::read::digits::number_of;

pub type Row = [i64; 5];

/// A row lies within its first 35 bytes; the rest lets loads run past its end.
type Window = [u8; 64];

/// The four numbers after the first fit one 16-byte load, and so none of them has over 8 digits.
const MOST_TAIL_BYTES: u32 = 15;

/// A bit for each of 32 bytes.
struct Masks {
    digits: u32,
    commas: u32,
}

/// Visits the rows that `bytes` begins with for as long as each is usual and a comma follows.
/// Returns the bytes that they take.
#[inline]
pub fn leading_rows(bytes: &[u8], visit: &mut impl FnMut(Row)) -> usize {
    vectors::leading_rows(bytes, visit)
}

/// `four_numbers` gets a text, and in the bytes of a word the places of five separators in it.
#[inline(always)]
fn rows_with(
    bytes: &[u8],
    visit: &mut impl FnMut(Row),
    masks: impl Fn(&[u8; 32]) -> Masks,
    four_numbers: impl Fn(&[u8; 16], u64) -> [u32; 4],
) -> usize {
    let mut rest = bytes;
    while let Some::<&Window>(window) = rest.first_chunk() {
        // A row is `[n,n,n,n,n],` as the profiler writes it.
        let Masks { digits, commas } = masks(&window[1..].as_chunks().0[0]);
        let len = (digits | commas).trailing_ones();
        let commas = commas & !u32::MAX.unbounded_shl(len);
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
            break;
        }
        let tail = &window[1 + first_len as usize..].as_chunks().0[0];
        let [kind, stall, duration, line] = four_numbers(tail, places_of(ends >> first_len));
        let time = number_of(&window[1..], first_len as usize).cast_signed();
        visit([
            time,
            kind.into(),
            stall.into(),
            duration.into(),
            line.into(),
        ]);
        rest = &rest[len as usize + 3..];
    }
    bytes.len() - rest.len()
}

/// Of five bits, of which the first is bit 0.
#[inline(always)]
fn places_of(mut separators: u64) -> u64 {
    let mut places = 0;
    for nth in 1..=4 {
        separators &= separators.wrapping_sub(1);
        places |= u64::from(separators.trailing_zeros()) << (8 * nth);
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    fn portable_masks(text: &[u8; 32]) -> Masks {
        let mask = |test: fn(&u8) -> bool| {
            text.iter()
                .rfold(0, |mask, byte| mask << 1 | u32::from(test(byte)))
        };
        Masks {
            digits: mask(u8::is_ascii_digit),
            commas: mask(|&byte| byte == b','),
        }
    }

    fn portable_numbers(text: &[u8; 16], places: u64) -> [u32; 4] {
        let places = places.to_le_bytes().map(usize::from);
        std::array::from_fn(|nth| {
            let digits = &text[places[nth] + 1..places[nth + 1]];
            digits
                .iter()
                .fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
        })
    }

    #[test]
    fn the_vector_steps_read_what_their_portable_twins_read() {
        let mut random = fastrand::Rng::with_seed(11);
        let mut rows = 0;
        for _ in 0..20_000 {
            let mut number = |most_digits: u32| {
                let digits = random.u32(1..=most_digits);
                random.u64(..10_u64.pow(digits))
            };
            let row = |_| {
                format!(
                    "[{},{},{},{},{}],",
                    number(17),
                    number(2),
                    number(8),
                    number(3),
                    number(4)
                )
            };
            let mut text = (String::from_iter((0..3).map(row)) + &" ".repeat(64)).into_bytes();
            let spoilt = random.usize(..text.len());
            text[spoilt] = random.u8(..);
            let mut expected = Vec::new();
            let length = rows_with(
                &text,
                &mut |row| expected.push(row),
                portable_masks,
                portable_numbers,
            );
            let mut found = Vec::new();
            assert_eq!(leading_rows(&text, &mut |row| found.push(row)), length);
            assert_eq!(found, expected);
            rows += found.len();
        }
        assert!(rows > 10_000);
    }
}
