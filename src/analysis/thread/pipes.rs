//! How busy each pipe was, from the instructions that ran and how long each holds its pipe.

use serde::Serialize;

use crate::analysis::report::ratio;
use crate::isa::{PerPipe, Pipe};
use crate::table::{Table, Unit, cells};
use crate::trace::Span;
use crate::trace::thread::{Cost, Isa, Scope, Subset, ThreadTrace};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct PipeLoad {
    pub instructions: u64,
    /// Added up over the traced SIMDs, or over the traced CUs for a pipe that their SIMDs share.
    pub busy_cycles: u64,
    /// Of the time in which the CU had any traced wave. `None` where there is no such time.
    pub busy_percent: Option<f64>,
}

/// `costs` has one for each row, and is of `subset`.
pub fn pipe_loads(thread: &ThreadTrace, subset: Subset, costs: &[Cost]) -> PerPipe<PipeLoad> {
    let isa = &thread.details.isa;
    let mut loads = PerPipe::<PipeLoad>::default();
    for (row, cost) in costs.iter().enumerate().filter(|(_, cost)| cost.hits > 0) {
        let kind = isa.kind(row);
        let Some(pipe) = kind.pipe() else { continue };
        loads[pipe].instructions += cost.hits;
        loads[pipe].busy_cycles = loads[pipe]
            .busy_cycles
            .saturating_add(held_cycles(thread, row, cost));
        loads[Pipe::Valu].busy_cycles +=
            cost.hits * u64::from(kind.valu_cycles_beside(&isa.target));
    }
    let cu_cycles = busy_cu_cycles(thread, subset);
    let is_one_wave = matches!(subset.scope, Scope::Wave(_));
    for pipe in Pipe::ALL {
        let units = if pipe.is_shared() || is_one_wave {
            1
        } else {
            isa.target.traced_simds()
        };
        // Two simple vector instructions can issue in one turn, so the sum can exceed the time.
        let share = ratio(loads[pipe].busy_cycles, cu_cycles * i128::from(units)).min(1.0);
        loads[pipe].busy_percent = (cu_cycles > 0).then(|| (1e4 * share).round() / 100.0);
    }
    loads
}

/// How long the tokens behind `cost` held the pipe of their row.
pub fn held_cycles(thread: &ThreadTrace, row: usize, cost: &Cost) -> u64 {
    let isa = &thread.details.isa;
    isa.kind(row)
        .hold(&isa.target)
        .cycles(cost.hits, cost.issue())
}

/// The time in which a traced CU had any wave of the subset, added up over the CUs.
pub fn busy_cu_cycles(thread: &ThreadTrace, subset: Subset) -> i128 {
    let slots = thread.waves_in(subset);
    let mut cycles = 0;
    for engine in slots.chunk_by(|(left, _), (right, _)| left.place.engine == right.place.engine) {
        let waves = engine.iter().flat_map(|(_, waves)| waves);
        let mut spans =
            Vec::from_iter(waves.map(|&wave| thread.wave_span(wave).intersection(subset.span)));
        spans.sort_by_key(|span| span.start);
        let mut reached = Span::ALL.start;
        for span in spans {
            cycles += i128::from((span.end - span.start.max(reached)).0.max(0));
            reached = reached.max(span.end);
        }
    }
    cycles
}

/// What a reader must know of the busy shares, if anything.
pub fn pipe_caveat(isa: &Isa) -> Option<&'static str> {
    if isa.target.traced_simds() == 1 {
        Some("One SIMD is traced, so the LDS and vector memory count only its own instructions.")
    } else if isa.target.name.is_none() {
        Some(
            "The capture does not name its GPU, so the LDS has the rate of MI200 and MI300. That of MI350 reads twice as fast.",
        )
    } else {
        None
    }
}

pub fn pipe_table(loads: &PerPipe<PipeLoad>) -> Table {
    let mut table = Table::new(
        "pipes",
        "Pipes",
        "From how long each instruction holds its pipe. Bank conflicts and cache misses add to that.",
        &[
            ("pipe", "Pipe", Unit::Text),
            ("instructions", "Instructions", Unit::Number),
            ("busy_cycles", "Busy cycles", Unit::Cycles),
            ("busy_percent", "Busy, %", Unit::Number),
        ],
    );
    for pipe in Pipe::ALL
        .into_iter()
        .filter(|&pipe| loads[pipe].busy_percent.is_some())
    {
        let load = loads[pipe];
        table.push(
            cells![
                pipe.key(),
                load.instructions,
                load.busy_cycles,
                load.busy_percent
            ],
            None,
        );
    }
    table
}
