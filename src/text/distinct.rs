//! Shortening names where they are alike, and never where they differ.
use super::names::{canonical, short};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

/// A kernel's name without parameters is left whole up to this many characters.
const LONGEST_PLAIN_KERNEL: usize = 48;
/// An ellipsis in place of fewer characters would save too little.
const SHORTEST_GAP: usize = 6;

/// Whether [`kernel_names`] can give this name as anything but itself.
pub fn may_be_shortened(name: &str) -> bool {
    name.len() > LONGEST_PLAIN_KERNEL || name.starts_with("_Z") || name.contains('(')
}

/// For each kernel, its own name and the words that tell it from others of that name, as in
/// `elementwise_kernel…AddFunctor…half`. Different kernels never get the same text.
pub fn kernel_names(names: &[&str]) -> Vec<String> {
    let full: Vec<String> = names.par_iter().map(|name| canonical(name)).collect();
    let own: Vec<String> = full.par_iter().map(|name| short(name)).collect();
    let mut shortened = labels(
        &Vec::from_iter(own.iter().map(String::as_str)),
        LONGEST_PLAIN_KERNEL,
    );
    for group in groups(own.iter().map(String::as_str)) {
        let members = Vec::from_iter(group.iter().map(|&index| Words::of_signature(&full[index])));
        for ((&index, words), telling) in group.iter().zip(&members).zip(telling_words(&members)) {
            for word in telling
                .into_iter()
                .map(|nth| words.word(nth))
                .filter(|word| *word != own[index])
            {
                shortened[index] += "…";
                shortened[index] += word;
            }
        }
    }
    // Names can differ in nothing but their punctuation.
    for group in groups(shortened.clone().iter().map(String::as_str)) {
        if group.iter().any(|&index| full[index] != full[group[0]]) {
            for index in group {
                shortened[index].clone_from(&full[index]);
            }
        }
    }
    shortened
}

/// Takes out of each label of over `longest_plain` characters the words that it has in common with
/// others. What differs then comes early, where cutting the label's end leaves it.
pub fn labels(names: &[&str], longest_plain: usize) -> Vec<String> {
    let mut shortened = Vec::from_iter(names.iter().map(|name| (*name).to_owned()));
    let long = Vec::from_iter(
        (0..names.len()).filter(|&index| names[index].chars().count() > longest_plain),
    );
    let all_words = Vec::from_iter(long.iter().map(|&index| Words::of_label(names[index])));
    for group in groups(all_words.iter().map(|words| words.word(0))) {
        let members = Vec::from_iter(group.iter().map(|&nth| all_words[nth].clone()));
        for ((&nth, words), telling) in group.iter().zip(&members).zip(telling_words(&members)) {
            shortened[long[nth]] = words.without_gaps(&telling);
        }
    }
    // Two labels can become one where words are taken out of both.
    for group in groups(shortened.clone().iter().map(String::as_str)) {
        if group.iter().any(|&index| names[index] != names[group[0]]) {
            for index in group {
                names[index].clone_into(&mut shortened[index]);
            }
        }
    }
    shortened
}

/// The positions of the keys that are equal, for each key that occurs more than once.
fn groups<'a>(keys: impl Iterator<Item = &'a str>) -> Vec<Vec<usize>> {
    let mut positions = BTreeMap::<&str, Vec<usize>>::new();
    for (position, key) in keys.enumerate() {
        positions.entry(key).or_default().push(position);
    }
    positions
        .into_values()
        .filter(|group| group.len() > 1)
        .collect()
}

#[derive(Clone)]
struct Words<'a> {
    text: &'a str,
    ranges: Vec<Range<usize>>,
}

impl<'a> Words<'a> {
    /// In C++ an underscore is part of a word, and so is the star of a pointer.
    fn of_signature(text: &'a str) -> Self {
        let mut words = Self::split(text, |letter| {
            letter.is_alphanumeric() || "_*&#-".contains(letter)
        });
        words
            .ranges
            .retain(|range| !matches!(&text[range.clone()], "anonymous" | "namespace"));
        words
    }

    fn of_label(text: &'a str) -> Self {
        Self::split(text, char::is_alphanumeric)
    }

    fn split(text: &'a str, is_in_word: impl Fn(char) -> bool) -> Self {
        let mut ranges = Vec::<Range<usize>>::new();
        for (start, letter) in text
            .char_indices()
            .filter(|&(_, letter)| is_in_word(letter))
        {
            let end = start + letter.len_utf8();
            match ranges.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => ranges.push(start..end),
            }
        }
        Self { text, ranges }
    }

    /// Empty after the last.
    fn word(&self, nth: usize) -> &'a str {
        self.ranges
            .get(nth)
            .map_or("", |range| &self.text[range.clone()])
    }

    /// The first word, the words at the positions `kept`, and all after the last of those.
    fn without_gaps(&self, kept: &[usize]) -> String {
        let mut end = self.ranges.first().map_or(0, |first| first.end);
        let mut text = self.text[..end].to_owned();
        for range in kept.iter().map(|&nth| self.ranges[nth].clone()) {
            let gap = &self.text[end..range.start];
            text += if gap.len() < SHORTEST_GAP { gap } else { "…" };
            text += &self.text[range.clone()];
            end = range.end;
        }
        text + &self.text[end..]
    }
}

/// For each name, the positions of the words at which it parts from others that were like it so far.
fn telling_words(names: &[Words<'_>]) -> Vec<Vec<usize>> {
    let mut telling = vec![Vec::new(); names.len()];
    // Each holds names that agree in so many words.
    let mut pending = vec![(Vec::from_iter(0..names.len()), 0)];
    while let Some((alike, nth)) = pending.pop() {
        let mut by_word = BTreeMap::<&str, Vec<usize>>::new();
        for index in alike {
            by_word
                .entry(names[index].word(nth))
                .or_default()
                .push(index);
        }
        let is_fork = by_word.len() > 1;
        by_word.remove("");
        for branch in by_word.into_values() {
            if is_fork {
                for &index in &branch {
                    telling[index].push(nth);
                }
            }
            if branch.len() > 1 {
                pending.push((branch, nth + 1));
            }
        }
    }
    telling
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn kernels_of_one_name_keep_the_words_in_which_they_differ() {
        let names = [
            "void ns::each<4, ns::Add<float>, ns::Array<char*, 3>>(int, ns::Add<float>)",
            "void ns::each<4, ns::Add<half>, ns::Array<char*, 3>>(int, ns::Add<half>)",
            "void ns::each<4, ns::Fill<half>, ns::Array<char*, 1>>(int, ns::Fill<half>) [clone .kd]",
            "void ns::each<4, ns::Fill<half>, ns::Array<char*, 1>>(int, ns::Fill<half>)",
            "_Z9fill_zeroPfi",
        ];
        let expected = [
            "each…Add…float",
            "each…Add…half",
            "each…Fill",
            "each…Fill",
            "fill_zero",
        ];
        assert_eq!(kernel_names(&names), expected);
    }

    #[test]
    fn a_long_label_loses_only_what_it_shares() {
        let names = [
            "Gemm_Row_Col_Half_Bias_Tile128x64_Depth32_Split1",
            "Gemm_Row_Col_Half_Bias_Tile256x64_Depth32_Split1",
            "Thread 17 of a pool with a long name",
            "Thread 18 of a pool with a long name",
            "Gemm_Row_Col",
        ];
        let expected = [
            "Gemm…Tile128x64_Depth32_Split1",
            "Gemm…Tile256x64_Depth32_Split1",
            names[2],
            names[3],
            names[4],
        ];
        assert_eq!(labels(&names, 20), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn different_names_never_become_one(names in prop::collection::btree_set("(k|é|f<|>|_common_word|, |::|int|\\(\\)){1,12}", 0..12)) {
            let names = Vec::from_iter(names.iter().map(String::as_str));
            for shortened in [kernel_names(&names), labels(&names, 4)] {
                prop_assert_eq!(std::collections::BTreeSet::from_iter(shortened).len(), names.len());
            }
        }
    }
}
