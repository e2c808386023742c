//! A few of a file's records, which are enough to tell whether another file has them all.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

const RECORDS_KEPT: usize = 256;

/// The hashes of a record's times and of the rest.
pub type RecordHash = [u64; 2];

/// Keeps the records whose times have the lowest hashes, so that two files keep the same ones in
/// any order.
#[derive(Clone, Debug)]
pub struct Sketch {
    kept: BTreeSet<RecordHash>,
    /// It has kept every record with a lower hash of its times.
    bound: u64,
    /// A file that was cut early may share no other.
    first: Option<RecordHash>,
    pub records: u64,
}

impl Default for Sketch {
    fn default() -> Self {
        Self {
            kept: BTreeSet::new(),
            bound: u64::MAX,
            first: None,
            records: 0,
        }
    }
}

impl Sketch {
    /// `rest` is called for few records.
    #[inline]
    pub fn add<Rest: Hash>(&mut self, times: [i64; 2], rest: impl FnOnce() -> Rest) {
        let hash = FxBuildHasher.hash_one((times[0], times[1]));
        self.records += 1;
        if hash < self.bound {
            self.keep([hash, FxBuildHasher.hash_one(rest())]);
        }
    }

    #[cold]
    fn keep(&mut self, record: RecordHash) {
        self.first.get_or_insert(record);
        self.kept.insert(record);
        if self.kept.len() > RECORDS_KEPT
            && let Some([highest, _]) = self.kept.pop_last()
        {
            self.bound = highest;
        }
    }

    pub fn hashes(&self) -> impl Iterator<Item = RecordHash> {
        self.kept.iter().copied().chain(self.first)
    }

    /// Whether `whole` has its records. A cut may have spoilt a few.
    pub fn is_within(&self, whole: &Self) -> bool {
        let comparable = || self.kept.iter().filter(|&&[hash, _]| hash < whole.bound);
        let shared = comparable()
            .filter(|record| whole.kept.contains(*record))
            .count();
        match comparable().count() {
            0 => self.first.is_some() && self.first == whole.first,
            count => shared * 10 >= count * 9,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(starts: impl Iterator<Item = i64>) -> Sketch {
        let mut sketch = Sketch::default();
        starts.for_each(|start| sketch.add([1000 * start, 1000 * start + 7], || "gemm"));
        sketch
    }

    #[test]
    fn a_part_is_within_the_whole_in_any_order_and_another_run_is_not() {
        let whole = of(0..100_000);
        for part in [of(0..3), of(50_000..60_000), of((0..100_000).rev())] {
            assert!(part.is_within(&whole));
        }
        for other in [
            of(100_000..100_003),
            of(100_000..150_000),
            of(50_000..150_000),
        ] {
            assert!(!other.is_within(&whole));
        }
    }
}
