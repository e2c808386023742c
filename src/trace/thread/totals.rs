//! Sums over tokens: by line and type, and by wait and the operation that it retired.

use std::hash::Hash;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::isa::Isa;
use super::kinds::TokenType;
use super::walk::Waited;
use crate::trace::{Event, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Cost {
    pub hits: u64,
    /// The sum of the tokens' durations, stall included.
    pub latency: u64,
    pub stall: u64,
    /// The sum of the gaps before the tokens.
    pub idle: u64,
    /// The sum of the lengths that the tokens are drawn at, which a stall past the duration
    /// extends.
    pub cycles: u64,
}

impl Cost {
    #[inline(always)]
    pub fn of(token: &Event, idle: u64) -> Self {
        let [latency, stall, cycles] =
            [token.duration, token.stall, token.length()].map(|ticks| ticks.0.cast_unsigned());
        Self {
            hits: 1,
            latency,
            stall,
            idle,
            cycles,
        }
    }

    pub fn latency_and_idle(&self) -> u64 {
        self.latency.saturating_add(self.idle)
    }

    pub fn issue(&self) -> u64 {
        self.latency.saturating_sub(self.stall)
    }
}

/// Of one wait and one operation that it retired, or of that wait where it retired nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct WaitCost {
    pub count: u64,
    /// How often the operation was the last-issued of its group. The other figures are of those
    /// times.
    pub times_last: u64,
    pub stall: u64,
    /// The cycles from the operation's start to the wait's.
    pub lead: u64,
}

/// Applies `operation` to each figure of two structs of `u64`s.
#[inline(always)]
pub fn combine<T: Pod>(total: &mut T, other: &T, operation: impl Fn(u64, u64) -> u64) {
    let other: &[u64] = bytemuck::cast_slice(std::slice::from_ref(other));
    for (total, &figure) in bytemuck::cast_slice_mut(std::slice::from_mut(total))
        .iter_mut()
        .zip(other)
    {
        *total = operation(*total, figure);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    /// By line and class.
    pub(super) lines: FxHashMap<(u32, u32), Cost>,
    pub(super) waits: FxHashMap<(u32, Option<u32>), WaitCost>,
}

impl Totals {
    pub(super) fn add_cost(&mut self, line: u32, class: u32, cost: &Cost) {
        combine(
            self.lines.entry((line, class)).or_default(),
            cost,
            u64::wrapping_add,
        );
    }

    pub(super) fn add_wait(&mut self, line: u32, start: Time, wait: Waited<'_>) {
        let last = wait.retired.last();
        for earlier in &wait.retired[..wait.retired.len().saturating_sub(1)] {
            self.waits
                .entry((line, Some(earlier.line)))
                .or_default()
                .count += 1;
        }
        let lead = last.map_or(0, |last| (start - last.time).0.max(0).cast_unsigned());
        let charged = WaitCost {
            count: 1,
            times_last: 1,
            stall: wait.cycles,
            lead,
        };
        combine(
            self.waits
                .entry((line, last.map(|last| last.line)))
                .or_default(),
            &charged,
            u64::wrapping_add,
        );
    }

    /// Wrapping operations keep the difference of two running totals right even if they overflowed.
    pub(super) fn merge(&mut self, other: &Self, operation: fn(u64, u64) -> u64) {
        fn merge<K: Copy + Eq + Hash, V: Pod + Default>(
            totals: &mut FxHashMap<K, V>,
            other: &FxHashMap<K, V>,
            operation: fn(u64, u64) -> u64,
        ) {
            totals.reserve(other.len().saturating_sub(totals.len()));
            other.iter().for_each(|(&key, figures)| {
                combine(totals.entry(key).or_default(), figures, operation)
            });
        }
        merge(&mut self.lines, &other.lines, operation);
        merge(&mut self.waits, &other.waits, operation);
    }

    pub(super) fn plus(mut self, other: Self) -> Self {
        self.merge(&other, u64::wrapping_add);
        self
    }

    /// Each line with each type that it ran as, in no order.
    pub fn lines(&self) -> impl Iterator<Item = (u32, TokenType, &Cost)> {
        self.lines
            .iter()
            .map(|(&(line, class), cost)| (line, TokenType::from_class(class), cost))
    }

    /// One for each row of the ISA.
    pub fn by_row(&self, isa: &Isa) -> Vec<Cost> {
        let mut rows = vec![Cost::default(); isa.rows().len()];
        for (position, cost) in self
            .lines()
            .filter_map(|(line, _, cost)| Some((isa.position_of(line)?, cost)))
        {
            combine(&mut rows[position], cost, u64::wrapping_add);
        }
        rows
    }

    pub fn sum(&self) -> Cost {
        let mut sum = Cost::default();
        self.lines
            .values()
            .for_each(|cost| combine(&mut sum, cost, u64::saturating_add));
        sum
    }

    /// The line of each wait, with that of each operation that it retired, in no order.
    pub fn waits(&self) -> impl Iterator<Item = (u32, Option<u32>, &WaitCost)> {
        self.waits
            .iter()
            .filter(|(_, cost)| cost.count > 0)
            .map(|(&(wait, load), cost)| (wait, load, cost))
    }
}
