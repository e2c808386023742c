//! The arrows of one wave in the ISA: from memory operations to their waits, and along branches.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::isa::Kind;
use crate::trace::WaveId;
use crate::trace::thread::{Isa, ThreadTrace, TokenType};

/// More arrows than this beside one line share the outermost track.
const MOST_TRACKS: usize = 6;

/// All arrows that end on one row. Rows are positions in the ISA.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arrow {
    pub from: Vec<usize>,
    pub to: usize,
    pub first_row: usize,
    pub last_row: usize,
    /// Counted from the text. Arrows beside the same rows have different ones.
    pub track: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrows {
    pub waits: Vec<Arrow>,
    pub branches: Vec<Arrow>,
    /// How many the branches take, and the waits.
    pub tracks: [usize; 2],
}

pub fn arrows(thread: &ThreadTrace, wave: WaveId) -> Arrows {
    let isa = &thread.details.isa;
    let mut waits = FxHashSet::default();
    let mut branches = FxHashSet::default();
    let mut jumped_from = None;
    thread.walk_wave(wave, |step| {
        let line = step.token.name;
        let kind = TokenType::from_class(step.token.class);
        waits.extend(
            step.wait
                .iter()
                .flat_map(|wait| wait.retired)
                .map(|operation| (line, operation.line)),
        );
        branches.extend(jumped_from.map(|from| (line, from)));
        // A jump to an address in a register is recorded as a scalar token.
        let always_jumps =
            |row: usize| matches!(isa.kind(row), Kind::Branch(branch) if !branch.is_conditional);
        jumped_from =
            (kind == TokenType::Jump || step.position.is_some_and(always_jumps)).then_some(line);
    });
    let (waits, branches) = rayon::join(|| lay_out(isa, waits), || lay_out(isa, branches));
    let tracks = [&branches, &waits].map(|arrows| {
        arrows
            .iter()
            .map(|arrow| arrow.track + 1)
            .max()
            .unwrap_or(0)
    });
    Arrows {
        waits,
        branches,
        tracks,
    }
}

/// `pairs` are the lines that an arrow leads to and from. Short arrows get the inner tracks.
fn lay_out(isa: &Isa, pairs: FxHashSet<(u32, u32)>) -> Vec<Arrow> {
    let mut by_target = BTreeMap::<usize, Vec<usize>>::new();
    for (to, from) in pairs
        .into_iter()
        .filter_map(|(to, from)| isa.position_of(to).zip(isa.position_of(from)))
    {
        by_target.entry(to).or_default().push(from);
    }
    let arrow = |(to, mut from): (usize, Vec<usize>)| {
        from.sort_unstable();
        Arrow {
            first_row: from[0].min(to),
            last_row: from[from.len() - 1].max(to),
            from,
            to,
            track: 0,
        }
    };
    let mut arrows: Vec<Arrow> = by_target.into_iter().map(arrow).collect();
    arrows.sort_by_key(|arrow| arrow.last_row - arrow.first_row);
    // For each track, the last row of each arrow on it, by its first.
    let mut taken = vec![BTreeMap::new(); MOST_TRACKS];
    for arrow in &mut arrows {
        let is_free = |track: &BTreeMap<usize, usize>| {
            track
                .range(..=arrow.last_row)
                .next_back()
                .is_none_or(|(_, &last)| last < arrow.first_row)
        };
        arrow.track = taken.iter().position(is_free).unwrap_or(MOST_TRACKS - 1);
        taken[arrow.track].insert(arrow.first_row, arrow.last_row);
    }
    arrows
}
