//! Where waves went on at another line than the next. With the hits of each line, that gives every
//! step that they took.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Jump {
    /// `None` where a wave began.
    pub from: Option<u32>,
    /// `None` where a wave ended.
    pub to: Option<u32>,
}

/// How often each was taken.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Jumps(FxHashMap<Jump, u64>);

impl Jumps {
    /// Tokens on line 0 were not matched to an instruction, and are passed over.
    pub(super) fn add_wave(&mut self, tokens: &[Token]) {
        let mut lines = tokens
            .iter()
            .map(|token| token.line)
            .filter(|&line| line != 0);
        let Some(mut previous) = lines.next() else {
            return;
        };
        self.add(None, Some(previous));
        for line in lines {
            if line != previous.wrapping_add(1) {
                self.add(Some(previous), Some(line));
            }
            previous = line;
        }
        self.add(Some(previous), None);
    }

    pub(super) fn absorb(&mut self, other: Self) {
        for (jump, count) in other.0 {
            *self.0.entry(jump).or_default() += count;
        }
    }

    /// In no order.
    pub fn counts(&self) -> impl Iterator<Item = (Jump, u64)> {
        self.0.iter().map(|(&jump, &count)| (jump, count))
    }

    fn add(&mut self, from: Option<u32>, to: Option<u32>) {
        *self.0.entry(Jump { from, to }).or_default() += 1;
    }
}
