//! The figures of each row of the ISA, in each way of adding its executions up.

use bytemuck::{Pod, Zeroable};

use crate::trace::thread::{Cost, Isa, Sampled, ThreadTrace, Totals, combine};
use crate::trace::{Span, WaveId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct LineCost {
    pub cost: Cost,
    /// The stall of waits that is charged to this line.
    pub charged: u64,
    /// The part of its own latency that is charged to some line, which may be itself.
    pub waited: u64,
}

impl LineCost {
    /// With waits moved to the loads that they waited for.
    pub fn charged_latency(&self) -> u64 {
        self.cost.latency.saturating_sub(self.waited) + self.charged
    }

    /// Each figure but the hits, for one hit.
    pub fn mean(mut self) -> Self {
        let hits = self.cost.hits;
        combine(&mut self, &Self::default(), |sum, _| mean(sum, hits));
        self.cost.hits = hits;
        self
    }
}

/// Rounded to the nearest.
pub fn mean(sum: u64, count: u64) -> u64 {
    sum.saturating_add(count / 2)
        .checked_div(count)
        .unwrap_or(0)
}

pub fn line_costs(totals: &Totals, isa: &Isa) -> Vec<LineCost> {
    let mut rows: Vec<_> = totals
        .by_row(isa)
        .into_iter()
        .map(|cost| LineCost {
            cost,
            ..LineCost::default()
        })
        .collect();
    for (wait, load, cost) in totals.waits() {
        if let Some((wait, load)) = isa
            .position_of(wait)
            .zip(isa.position_of(load.unwrap_or(wait)))
        {
            rows[wait].waited += cost.stall;
            rows[load].charged += cost.stall;
        }
    }
    rows
}

/// A sample stands in for a cycle.
pub fn sample_costs(isa: &Isa) -> Vec<LineCost> {
    let cost = |sampled: &Sampled| Cost {
        hits: sampled.count(),
        latency: sampled.count(),
        stall: sampled.stalled,
        ..Cost::default()
    };
    isa.rows()
        .iter()
        .map(|row| LineCost {
            cost: row.samples.as_deref().map(cost).unwrap_or_default(),
            ..LineCost::default()
        })
        .collect()
}

/// How the executions of a line in one wave become one figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// Of those that overlap this span of the shared clock.
    Sum(Span),
    Max(Span),
    /// Counted from 0.
    Iteration(u64),
}

pub fn wave_line_costs(thread: &ThreadTrace, wave: WaveId, fold: Fold) -> Vec<LineCost> {
    let isa = &thread.details.isa;
    let offset = thread.trace.node(thread.wave(wave).0.node).offset;
    let operation = if let Fold::Max(_) = fold {
        u64::max
    } else {
        u64::wrapping_add
    };
    let mut rows = vec![LineCost::default(); isa.rows().len()];
    let mut runs = vec![0_u32; rows.len()];
    let mut is_counted = Vec::new();
    thread.walk_wave(wave, |step| {
        let row = step.position.unwrap_or(0);
        let counts = match fold {
            Fold::Sum(span) | Fold::Max(span) => step.token.footprint().overlaps(span - offset),
            Fold::Iteration(iteration) => u64::from(runs[row]) == iteration,
        };
        runs[row] += 1;
        is_counted.push(counts);
        if counts {
            let own = LineCost {
                cost: Cost::of(&step.token, step.idle),
                charged: 0,
                waited: step.wait.map_or(0, |wait| wait.cycles),
            };
            let hits = rows[row].cost.hits + 1;
            combine(&mut rows[row], &own, operation);
            rows[row].cost.hits = hits;
        }
        if let Some(wait) = step.wait {
            let (line, ordinal) = wait
                .retired
                .last()
                .map_or((step.token.name, step.ordinal), |it| (it.line, it.ordinal));
            // A range counts the waits that lie in it, and an iteration the loads that it issued.
            if if let Fold::Iteration(_) = fold {
                is_counted[ordinal as usize]
            } else {
                counts
            } {
                let charged = &mut rows[isa.position_of(line).unwrap_or(0)].charged;
                *charged = operation(*charged, wait.cycles);
            }
        }
    });
    rows
}
