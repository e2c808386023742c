//! Finding the run of kernels that repeats, in a trace that marks no steps.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

const LEAST_REPEATS: usize = 3;
/// More are the launches of a loop, and no steps that a person would read.
const MOST_REPEATS: usize = 10_000;
const MOST_TRIALS: usize = 32;

/// The position at which each repeat begins, and then the end of the last. It is empty unless at
/// least half of the kernels lie in repeats that are alike.
///
/// A kernel that comes once in a repeat marks its place. The rarest that does so gives the longest
/// repeat, which is the step and not a layer in it.
pub fn boundaries(names: &[u32]) -> Vec<usize> {
    let mut counts = FxHashMap::<u32, usize>::default();
    for &name in names {
        *counts.entry(name).or_default() += 1;
    }
    // By count, the kernels that come first.
    let mut anchors = BTreeMap::<usize, Vec<u32>>::new();
    for name in names {
        if let Some(count @ LEAST_REPEATS..=MOST_REPEATS) = counts.remove(name) {
            anchors.entry(count).or_default().push(*name);
        }
    }
    let trials = anchors
        .values()
        .flat_map(|names| names.iter().take(2))
        .take(MOST_TRIALS);
    trials
        .into_iter()
        .find_map(|&anchor| cut_at(names, anchor))
        .unwrap_or_default()
}

fn cut_at(names: &[u32], anchor: u32) -> Option<Vec<usize>> {
    let places = Vec::from_iter((0..names.len()).filter(|&at| names[at] == anchor));
    // Streams may interleave differently from step to step, so the order does not count.
    let content_of = |&[start, end]: &[usize; 2]| {
        let hashes = names[start..end]
            .iter()
            .map(|name| FxBuildHasher.hash_one(name).rotate_left(17).wrapping_pow(3));
        (end - start, hashes.fold(0, u64::wrapping_add))
    };
    let contents = Vec::from_iter(places.array_windows().map(content_of));
    let mut counts = BTreeMap::<_, usize>::new();
    for &content in &contents {
        *counts.entry(content).or_default() += 1;
    }
    let (usual, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
    let length = usual.0;
    if length < 2
        || count < 2
        || 2 * count < contents.len()
        || 2 * (count + 1) * length < names.len()
    {
        return None;
    }
    // The anchor may lie in the middle of a repeat, which then begins where the likeness does.
    let first = places[0];
    let model = places[contents.iter().position(|&content| content == usual)? + 1];
    let lead = (1..length.min(first + 1))
        .take_while(|back| names[first - back] == names[model - back])
        .count();
    let mut starts = Vec::from_iter(places.iter().map(|place| place - lead));
    starts.push((starts[starts.len() - 1] + length).min(names.len()));
    Some(starts)
}

#[cfg(test)]
mod tests {
    use super::boundaries;

    #[test]
    fn a_step_is_found_from_its_first_kernel_and_its_layers_are_not() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let layer = Vec::from_iter((0..random.u32(1..5)).map(|kernel| 100 + kernel));
            let mut step = layer.repeat(random.usize(2..6));
            step.insert(random.usize(..=step.len()), 200);
            let start_up = Vec::from_iter(0..random.u32(..4));
            let steps = random.usize(3..9);
            let names = [start_up.clone(), step.repeat(steps)].concat();
            let expected = Vec::from_iter((0..=steps).map(|nth| start_up.len() + nth * step.len()));
            assert_eq!(boundaries(&names), expected, "{names:?}");
        }
    }

    #[test]
    fn kernels_in_no_order_have_no_steps() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let names = Vec::from_iter((0..300).map(|_| random.u32(..12)));
            assert!(boundaries(&names).is_empty());
        }
    }
}
