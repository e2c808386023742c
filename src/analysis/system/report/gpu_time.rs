//! Splitting a GPU's time into compute, exposed communication, exposed copies and idle.

use super::losses::{Losses, Rule};
use crate::analysis::report::GpuTime;
use crate::analysis::system::work::{Part, Work, with_gaps};
use crate::table::Spot;
use crate::trace::Span;

impl GpuTime {
    /// `work` is in order of start. Also adds what is exposed to `losses`.
    pub(super) fn of(agent: String, work: &[Work], losses: &mut Losses) -> Option<Self> {
        let mut span = work.first()?.span;
        let mut computing = Vec::new();
        let mut collectives = Vec::new();
        let mut copies = Vec::new();
        let mut idle = 0;
        for (own, gap) in with_gaps(work) {
            span = span.hull(own.span);
            if own.gap.counts() {
                idle += gap.length().0;
            }
            match own.part {
                Part::Compute => add_to_union(&mut computing, own.span),
                Part::Communication => collectives.push(own),
                Part::Copy => copies.push(own),
            }
        }
        let compute = computing.iter().map(|span| span.length().0).sum();
        let communication = exposed(&collectives, &computing, Rule::Communication, losses);
        let mut with_collectives = computing;
        with_collectives.extend(collectives.iter().map(|own| own.span));
        with_collectives.sort_by_key(|span| span.start);
        let copy = exposed(
            &copies,
            &union(with_collectives.into_iter()),
            Rule::Copies,
            losses,
        );
        let parts = [compute, communication, copy, idle];
        Some(Self {
            agent,
            span,
            parts,
            unknown: 0,
        })
    }
}

/// The time in which some of `work` runs and none of `cover`. Both are in order of start, and `cover` is a union.
fn exposed(work: &[&Work], mut cover: &[Span], rule: Rule, losses: &mut Losses) -> i64 {
    let mut sum = 0;
    let mut reached = Span::ALL.start;
    for own in work {
        let new = Span::new(own.span.start.max(reached), own.span.end.max(reached));
        let passed = cover
            .iter()
            .take_while(|span| span.end <= new.start)
            .count();
        cover = &cover[passed..];
        let beside = cover.iter().take_while(|span| span.start < new.end);
        let covered: i64 = beside.map(|span| span.intersection(new).length().0).sum();
        let ticks = new.length().0 - covered;
        losses.add(
            rule,
            Some(own.name),
            ticks,
            Spot::Event(own.id),
            String::new,
        );
        sum += ticks;
        reached = new.end;
    }
    sum
}

/// `spans` are in order of start.
pub(super) fn union(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut union = Vec::new();
    spans.for_each(|span| add_to_union(&mut union, span));
    union
}

fn add_to_union(union: &mut Vec<Span>, span: Span) {
    match union.last_mut().filter(|last| span.start <= last.end) {
        Some(last) => *last = last.hull(span),
        None => union.push(span),
    }
}
