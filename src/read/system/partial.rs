//! Which first parts of a large trace are imported by themselves, to be shown while it loads.

use std::path::Path;

use super::capture::Capture;
use super::matching::Match;
use crate::read::head::Head;

/// Each part is so many times the one before. Together they add a seventh to the import.
const GROWTH: f64 = 8.0;
/// A smaller trace is whole in about half a second.
const LEAST_BYTES: f64 = 192e6;
/// The first part is no larger.
const MOST_FIRST_BYTES: f64 = 40e6;
/// How much larger a compressed trace typically is once unpacked.
const EXPANSION: f64 = 12.0;

/// From the smallest up.
pub fn shares_of(capture: &Capture) -> Vec<f64> {
    let shares = shares_for(capture.files.iter().map(|file| content_bytes(file)).sum());
    let is_quick = |file: &Path| {
        let found = Head::of(file).and_then(|head| Match::of_named(file, &head));
        found.is_ok_and(|found| found.format.reads_a_part_quickly(file))
    };
    if shares.is_empty() || capture.files.iter().all(|file| is_quick(file)) {
        shares
    } else {
        Vec::new()
    }
}

fn content_bytes(file: &Path) -> f64 {
    let bytes = file.metadata().map_or(0, |metadata| metadata.len()) as f64;
    let is_packed = file.extension().is_some_and(|extension| {
        ["gz", "zst", "xz"]
            .iter()
            .any(|packed| extension == *packed)
    });
    if is_packed { bytes * EXPANSION } else { bytes }
}

fn shares_for(bytes: f64) -> Vec<f64> {
    let mut shares = Vec::new();
    let mut share = 1.0;
    while bytes >= LEAST_BYTES && share * bytes > MOST_FIRST_BYTES {
        share /= GROWTH;
        shares.insert(0, share);
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_part_is_small_whatever_the_size() {
        assert!(shares_for(100e6).is_empty());
        assert_eq!(shares_for(200e6), [1.0 / 8.0]);
        assert_eq!(shares_for(16e9), [1.0 / 512.0, 1.0 / 64.0, 1.0 / 8.0]);
    }
}
