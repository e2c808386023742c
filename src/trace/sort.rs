//! Sorting wide records by way of narrow keys, which are several times quicker to compare and move.

use bytemuck::Pod;

pub trait Sortable: Pod + Ord + Send {
    /// Of two records with different keys, that with the lesser comes first.
    fn key(&self) -> i64;
}

impl<const N: usize> Sortable for [i64; N] {
    fn key(&self) -> i64 {
        self[0]
    }
}

pub fn sort<T: Sortable>(records: &mut Vec<T>) {
    if records.is_sorted() {
        return;
    }
    let keys = || records.iter().map(T::key);
    let (least, most) = keys().fold((i64::MAX, i64::MIN), |(least, most), key| {
        (least.min(key), most.max(key))
    });
    // A word holds as many of a key's high bits as fit above the record's position.
    let position_bits = records.len().ilog2() + 1;
    let dropped_bits = position_bits.saturating_sub(most.abs_diff(least).leading_zeros());
    let word = |(key, position): (i64, u64)| {
        key.abs_diff(least) >> dropped_bits << position_bits | position
    };
    let mut words = Vec::from_iter(keys().zip(0..).map(word));
    // Records mostly come in long runs, which a merge sort takes as they are.
    words.sort();

    let mut sorted = Vec::with_capacity(records.capacity());
    for ties in words.chunk_by(|left, right| (left ^ right) >> position_bits == 0) {
        let first = sorted.len();
        sorted.extend(
            ties.iter()
                .map(|word| records[(word & ((1 << position_bits) - 1)) as usize]),
        );
        sorted[first..].sort();
    }
    *records = sorted;
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn agrees_with_a_plain_sort_whatever_the_range_of_keys(
            mut rows in prop::collection::vec([prop_oneof![4 => -9..9_i64, 1 => any::<i64>()].boxed(), (0..9_i64).boxed()], 0..70),
        ) {
            let mut expected = rows.clone();
            expected.sort_unstable();
            super::sort(&mut rows);
            prop_assert_eq!(rows, expected);
        }
    }
}
