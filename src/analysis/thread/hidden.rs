//! Hidden latency: the part of a token's cost during which its SIMD did other work anyway.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::trace::thread::{Cut, Scope, Slot, Subset, ThreadTrace, TokenType};
use crate::trace::{Event, Progress, Span, Ticks, Time, WaveId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Hidden {
    pub idle: u64,
    pub stall: u64,
    pub issue: u64,
}

impl Hidden {
    pub fn total(&self) -> u64 {
        self.idle + self.stall + self.issue
    }

    fn add(&mut self, other: Self) {
        *self = Self {
            idle: self.idle + other.idle,
            stall: self.stall + other.stall,
            issue: self.issue + other.issue,
        };
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HiddenLatency {
    /// By line. No part exceeds the line's own.
    pub lines: FxHashMap<u32, Hidden>,
    /// Over all lines, before that cap.
    pub uncapped: Hidden,
}

impl HiddenLatency {
    pub fn sum(&self) -> Hidden {
        let mut sum = Hidden::default();
        for &hidden in self.lines.values() {
            sum.add(hidden);
        }
        sum
    }
}

pub fn hidden_latency(thread: &ThreadTrace, subset: Subset, progress: &Progress) -> HiddenLatency {
    // One wave is hidden by all the others of its SIMD.
    let (engine, span) = thread.engine_and_span(subset);
    let slots = thread.waves_in(Subset {
        scope: engine.map_or(Scope::All, Scope::Engine),
        span,
    });
    let simd_of = |slot: &Slot| (slot.place.engine, slot.place.simd);
    let simds: Vec<_> = slots
        .chunk_by(|left, right| simd_of(left.0) == simd_of(right.0))
        .collect();
    let of_simd = |slots: &[(&Slot, Vec<WaveId>)]| {
        let waves: Vec<WaveId> = slots.iter().flat_map(|(_, waves)| waves).copied().collect();
        let is_counted =
            |&&wave: &&WaveId| !matches!(subset.scope, Scope::Wave(only) if only != wave);
        let mut lines = FxHashMap::default();
        if waves.iter().any(|wave| is_counted(&wave)) && !progress.is_cancelled() {
            let pipes = Pipes::of(thread, slots[0].0.place.engine, &waves);
            for &wave in waves.iter().filter(is_counted) {
                pipes.add_wave(thread, wave, subset.span, &mut lines);
            }
        }
        lines
    };
    let merge = |mut sum: FxHashMap<u32, Hidden>, more: FxHashMap<u32, Hidden>| {
        for (line, hidden) in more {
            sum.entry(line).or_default().add(hidden);
        }
        sum
    };
    let mut lines = simds
        .into_par_iter()
        .map(of_simd)
        .reduce(FxHashMap::default, merge);

    let isa = &thread.details.isa;
    let costs = thread.totals(subset, Cut::Tokens, progress).by_row(isa);
    let mut uncapped = Hidden::default();
    for (&line, hidden) in &mut lines {
        uncapped.add(*hidden);
        let cost = isa
            .position_of(line)
            .map(|position| costs[position])
            .unwrap_or_default();
        *hidden = Hidden {
            idle: hidden.idle.min(cost.idle),
            stall: hidden.stall.min(cost.stall),
            issue: hidden.issue.min(cost.issue()),
        };
    }
    HiddenLatency { lines, uncapped }
}

/// Stretches in which a pipe is busy, in order and apart.
struct Runs(Vec<Span>);

impl Runs {
    /// Work that arrives while the pipe is busy lengthens the run by all of its own length.
    fn queued(work: Vec<Span>) -> Self {
        Self::merged(work, |run, more| run.end + more.length())
    }

    fn union(&self, other: &Self) -> Self {
        Self::merged([self.0.as_slice(), &other.0].concat(), |run, more| {
            run.end.max(more.end)
        })
    }

    fn merged(mut spans: Vec<Span>, new_end: impl Fn(Span, Span) -> Time) -> Self {
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|more, run| {
            (more.start <= run.end)
                .then(|| run.end = new_end(*run, *more))
                .is_some()
        });
        spans.shrink_to_fit();
        Self(spans)
    }

    /// How much of each of a token's three parts lies in a run.
    fn cover(&self, parts: [Span; 3]) -> Hidden {
        let whole = parts[0].hull(parts[2]);
        let from = self.0.partition_point(|run| run.end <= whole.start);
        let runs = self.0[from..]
            .iter()
            .take_while(|run| run.start < whole.end);
        let [idle, stall, issue] = parts.map(|part| {
            runs.clone()
                .map(|run| run.intersection(part).length().0.max(0).cast_unsigned())
                .sum()
        });
        Hidden { idle, stall, issue }
    }
}

/// When the pipes of one SIMD are busy, alone and together.
struct Pipes {
    matrix: Runs,
    vector: Runs,
    memory: Runs,
    scalar: Runs,
    arithmetic: Runs,
    all_but_scalar: Runs,
    all: Runs,
}

impl Pipes {
    fn of(thread: &ThreadTrace, engine: u32, waves: &[WaveId]) -> Self {
        let [mut matrix, mut vector, mut memory, mut scalar] = std::array::from_fn(|_| Vec::new());
        let mut add = |token: Event| {
            let busy = Span::new(token.start + token.stall, token.end());
            match TokenType::from_class(token.class) {
                TokenType::Matrix => {
                    matrix.push(busy);
                    vector.push(Span::new(
                        busy.start,
                        busy.start + Ticks(busy.length().0 * 3 / 4),
                    ));
                }
                TokenType::Valu => vector.push(busy),
                TokenType::Vmem | TokenType::Flat | TokenType::Lds => memory.push(busy),
                TokenType::Salu | TokenType::Smem => scalar.push(busy),
                _ => {}
            }
        };
        for &wave in waves.iter() {
            thread.for_each_token(wave, |_, token| add(token));
        }
        if let Some(&neighbour) = thread.details.other_simd.get(&engine) {
            thread
                .trace
                .for_each_event(neighbour, Span::ALL, &mut |_, record| add(record));
        }
        let [matrix, vector, memory, scalar] = [matrix, vector, memory, scalar].map(Runs::queued);
        let arithmetic = matrix.union(&vector);
        let all_but_scalar = arithmetic.union(&memory);
        let all = all_but_scalar.union(&scalar);
        Self {
            matrix,
            vector,
            memory,
            scalar,
            arithmetic,
            all_but_scalar,
            all,
        }
    }

    fn add_wave(
        &self,
        thread: &ThreadTrace,
        id: WaveId,
        span: Span,
        lines: &mut FxHashMap<u32, Hidden>,
    ) {
        let (slot, wave) = thread.wave(id);
        let span = span - thread.trace.node(slot.node).offset;
        let mut previous_end = wave.begin;
        thread.for_each_token(id, |_, token| {
            let idle_from = std::mem::replace(&mut previous_end, token.end()).min(token.start);
            if token.footprint().overlaps(span) {
                let accepted = token.start + token.stall;
                let parts = [
                    Span::new(idle_from, token.start),
                    Span::new(token.start, accepted),
                    Span::new(accepted, token.end()),
                ];
                lines
                    .entry(token.name)
                    .or_default()
                    .add(self.hide(TokenType::from_class(token.class), parts));
            }
        });
    }

    fn hide(&self, kind: TokenType, parts: [Span; 3]) -> Hidden {
        // A token's own pipe is busy with it while it issues, which hides nothing.
        let own = |runs: &Runs| Hidden {
            issue: 0,
            ..runs.cover(parts)
        };
        let (first, second) = match kind {
            TokenType::Matrix => (own(&self.vector), own(&self.matrix)),
            TokenType::Valu => (own(&self.vector), self.matrix.cover(parts)),
            TokenType::Vmem | TokenType::Flat | TokenType::Lds => {
                (self.arithmetic.cover(parts), own(&self.memory))
            }
            TokenType::Salu | TokenType::Smem => {
                (self.all_but_scalar.cover(parts), own(&self.scalar))
            }
            _ => return self.all.cover(parts),
        };
        if first.total() > second.total() {
            first
        } else {
            second
        }
    }
}
