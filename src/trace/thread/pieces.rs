//! Cutting time into pieces with a bounded number of tokens, which can be worked on side by side.

use super::Slot;
use crate::trace::{Span, Time, Trace};

/// About how many tokens of some slots start in a span of the shared clock.
pub fn estimate_tokens(trace: &Trace, slots: &[Slot], span: Span) -> u64 {
    let of_slot = |slot: &Slot| {
        Some(
            trace
                .lane(slot.node)?
                .estimate(span - trace.node(slot.node).offset),
        )
    };
    slots.iter().filter_map(of_slot).sum()
}

/// Parts of `span`, in order and end to end, of which each holds about `most_tokens` or fewer.
pub fn cut_into_pieces(trace: &Trace, slots: &[Slot], span: Span, most_tokens: u64) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut pending = vec![span];
    while let Some(span) = pending.pop() {
        if span.length().0 <= 1 || estimate_tokens(trace, slots, span) <= most_tokens {
            pieces.push(span);
        } else {
            let middle = Time(span.start.0.midpoint(span.end.0));
            pending.push(Span::new(middle, span.end));
            pending.push(Span::new(span.start, middle));
        }
    }
    pieces
}

/// The slots of each engine. `slots` are in order.
pub fn by_engine(slots: &[Slot]) -> impl Iterator<Item = &[Slot]> {
    slots.chunk_by(|left, right| left.place.engine == right.place.engine)
}
