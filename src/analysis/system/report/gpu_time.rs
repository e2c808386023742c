//! Splitting a GPU's time into compute, exposed communication, exposed copies and idle.

use super::losses::{Losses, Rule};
use crate::analysis::report::GpuTime;
use crate::analysis::system::work::{Part, Work, with_gaps};
use crate::table::Spot;
use crate::trace::Span;

impl GpuTime {
    /// `work` is in order of start. Also adds what is exposed to `losses`.
    pub(super) fn of(agent: String, work: &[Work], losses: &mut Losses) -> Option<Self> {
        let span = work.iter().map(|it| it.span).reduce(Span::hull)?;
        let mut parts = [0; 4];
        let mut cover = Vec::new();
        for (part, rule) in [
            (Part::Compute, None),
            (Part::Communication, Some(Rule::Communication)),
            (Part::Copy, Some(Rule::Copies)),
        ] {
            let mut reached = span.start;
            let mut next = 0;
            for own in work.iter().filter(|it| it.part == part) {
                let new = Span::new(own.span.start.max(reached), own.span.end.max(reached));
                next += cover[next..]
                    .iter()
                    .take_while(|it: &&Span| it.end <= new.start)
                    .count();
                let over = cover[next..].iter().take_while(|it| it.start < new.end);
                let exposed =
                    new.length().0 - over.map(|it| it.intersection(new).length().0).sum::<i64>();
                if let Some(rule) = rule {
                    losses.add(
                        rule,
                        Some(own.name),
                        exposed,
                        Spot::Event(own.id),
                        String::new,
                    );
                }
                parts[part as usize] += exposed;
                reached = new.end;
            }
            if part != Part::Copy {
                cover = union(work.iter().filter(|it| it.part <= part).map(|it| it.span));
            }
        }
        parts[3] = with_gaps(work)
            .filter(|(next, _)| next.gap.counts())
            .map(|(_, gap)| gap.length().0)
            .sum();
        Some(Self {
            agent,
            span,
            parts,
            unknown: 0,
        })
    }
}

/// `spans` are in order of start.
pub(super) fn union(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut union = Vec::<Span>::new();
    for span in spans {
        match union.last_mut().filter(|last| span.start <= last.end) {
            Some(last) => *last = last.hull(span),
            None => union.push(span),
        }
    }
    union
}
