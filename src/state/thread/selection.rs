//! What is selected in a thread trace.

use std::ops::RangeInclusive;

use crate::analysis::thread::registers::DefUse;
use crate::analysis::thread::source::Place;
use crate::analysis::thread::waits::WaitGroup;
use crate::trace::thread::TokenId;

/// The line under the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hovered {
    /// A row of the ISA.
    Row(usize),
    Source(Place),
}

#[derive(Default)]
pub struct Selection {
    pub token: Option<TokenId>,
    /// Of `token`, if that is a wait.
    pub wait: Option<WaitGroup>,
    pub line: Option<u32>,
    /// Of an operand. It stays while its writers and readers are visited.
    pub def_use: Option<DefUse>,
    /// Of `token`. It stays when that goes, for the cost of one iteration.
    pub iteration: u64,
    /// A bin of Hotspot, or lines to copy.
    pub marked_lines: Option<RangeInclusive<u32>>,
    pub pinned: Option<Place>,
    pub hovered: Option<Hovered>,
    /// The earliest first.
    pub history: Vec<TokenId>,
    pub history_position: usize,
    pub search: String,
    /// The rows of the ISA that hold `search`, in order.
    pub matches: Vec<usize>,
}
