//! How long memory instructions take, worked out from a counter of those in flight.

use rustc_hash::FxHashMap;

use super::counters::{Counters, Ending, short_name, with_zeros};
use crate::trace::thread::{Scope, Subset, ThreadTrace, TokenType};
use crate::trace::{Event, Ticks, Time, WaveId};

/// Each counter with the tokens that it counts.
const LEVELS: [(&str, &[TokenType]); 2] = [
    ("INST_LEVEL_VMEM", &[TokenType::Vmem, TokenType::Flat]),
    ("INST_LEVEL_LDS", &[TokenType::Lds]),
];

/// In cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MemoryLatency {
    pub count: usize,
    pub mean: f64,
    pub deviation: f64,
    /// Of the mean, with the sampling period's share.
    pub error: f64,
    pub mean_issue: f64,
    pub mean_stall: f64,
}

pub fn records_memory_levels(thread: &ThreadTrace) -> bool {
    let is_level = |name| LEVELS.iter().any(|&(level, _)| level == short_name(name));
    thread
        .trace
        .counters()
        .iter()
        .any(|counter| is_level(&counter.name))
}

struct Access {
    accepted: Time,
    token: Event,
    wave: WaveId,
}

/// By line. Empty without such a counter.
pub fn memory_latencies(thread: &ThreadTrace, subset: Subset) -> FxHashMap<u32, MemoryLatency> {
    let counters = Counters::of(thread);
    let only = thread.engine_of(subset.scope);
    let period = counters.period.as_f64();
    let mut lines = FxHashMap::<u32, Vec<(f64, Event)>>::default();
    for (name, kinds) in LEVELS {
        let all_series = counters
            .number_of(name)
            .into_iter()
            .flat_map(|number| counters.series_of(number));
        for series in
            all_series.filter(|series| only.is_none_or(|only| only == series.place.engine))
        {
            let accesses = accesses(thread, series.place.engine, series.place.cu, kinds);
            let mut issued = 0;
            let mut finished = 0;
            for (time, level) in with_zeros(&series.samples, counters.period, Ending::Zero) {
                issued += accesses[issued..].partition_point(|access| access.accepted <= time);
                if issued == accesses.len() {
                    break;
                }
                // They finish in order, on average half a period before the sample that shows it.
                let now_finished = issued.saturating_sub(level as usize).max(finished);
                for access in
                    &accesses[std::mem::replace(&mut finished, now_finished)..now_finished]
                {
                    let is_counted =
                        !matches!(subset.scope, Scope::Wave(wave) if wave != access.wave);
                    if is_counted && access.token.footprint().overlaps(subset.span) {
                        let age = (time - access.accepted).as_f64();
                        let latency = age - age.min(period) / 2.0;
                        lines
                            .entry(access.token.name)
                            .or_default()
                            .push((latency, access.token));
                    }
                }
            }
        }
    }
    lines
        .into_iter()
        .map(|(line, measured)| (line, statistics(&measured, period)))
        .collect()
}

/// Those of one CU, on the shared clock, in the order in which its pipe took them.
fn accesses(thread: &ThreadTrace, engine: u32, cu: u32, kinds: &[TokenType]) -> Vec<Access> {
    let mut accesses = Vec::new();
    for (slot, _) in thread.slots_in(Scope::Engine(engine)) {
        let offset = thread.trace.node(slot.node).offset;
        for wave in slot
            .wave_ids()
            .filter(|&wave| thread.wave(wave).1.cu() == Some(cu))
        {
            thread.for_each_token(wave, |_, token| {
                if kinds.contains(&TokenType::from_class(token.class)) {
                    let token = Event {
                        start: token.start + offset,
                        ..token
                    };
                    let accepted = token.start + token.stall + Ticks(slot.place.simd.into());
                    accesses.push(Access {
                        accepted,
                        token,
                        wave,
                    });
                }
            });
        }
    }
    accesses.sort_by_key(|access| access.accepted);
    accesses
}

fn statistics(measured: &[(f64, Event)], period: f64) -> MemoryLatency {
    let count = measured.len() as f64;
    let mean_of =
        |figure: &dyn Fn(&(f64, Event)) -> f64| measured.iter().map(figure).sum::<f64>() / count;
    let mean = mean_of(&|(latency, _)| *latency);
    let variance =
        mean_of(&|(latency, _)| (latency - mean).powi(2)) * count / (count - 1.0).max(1.0);
    let divisor = if measured.len() == 1 {
        0.1
    } else {
        (count - 1.5).sqrt()
    };
    MemoryLatency {
        count: measured.len(),
        mean,
        deviation: variance.sqrt(),
        error: (variance + period * period / 3.0).sqrt() / divisor,
        mean_issue: mean_of(&|(_, token)| token.duration.as_f64() - token.stall.as_f64()),
        mean_stall: mean_of(&|(_, token)| token.stall.as_f64()),
    }
}
