//! What holds a wave at each line, and which pipe the line keeps busy.

use rustc_hash::FxHashMap;

use crate::isa::{Hold, Kind, Pipe, Space};
use crate::trace::thread::{ThreadTrace, Totals};
use crate::trace::{Event, Ticks, Time};

/// The LDS and the scalar cache answer sooner. A longer wait for both those and vector memory is
/// one for vector memory.
const LONG_WAIT: Ticks = Ticks(300);
/// A token of rocprofv2 has no stall, and issues in its last cycles.
const ISSUE_WITHOUT_STALL: Ticks = Ticks(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    Matrix,
    Valu,
    Lds,
    MemoryLatency,
    MemoryIssue,
    Scalar,
    Barrier,
    InstructionFetch,
    Launch,
    /// A trap, or a token without an instruction.
    Unknown,
}

/// A figure for each of [`Cause::ALL`].
pub type ByCause = [f64; Cause::ALL.len()];

impl Cause {
    pub const ALL: [Self; 10] = [
        Self::Matrix,
        Self::Valu,
        Self::Lds,
        Self::MemoryLatency,
        Self::MemoryIssue,
        Self::Scalar,
        Self::Barrier,
        Self::InstructionFetch,
        Self::Launch,
        Self::Unknown,
    ];

    pub fn of_pipe(pipe: Pipe) -> Self {
        match pipe {
            Pipe::Matrix => Self::Matrix,
            Pipe::Valu => Self::Valu,
            Pipe::Scalar => Self::Scalar,
            Pipe::Lds => Self::Lds,
            Pipe::Vmem => Self::MemoryIssue,
        }
    }

    /// Of a wait for an operation in this space.
    pub fn of_waiting_for(space: Space) -> Self {
        match space {
            Space::Scalar => Self::Scalar,
            Space::Lds => Self::Lds,
            Space::Global | Space::Scratch => Self::MemoryLatency,
        }
    }

    /// In JSON.
    pub fn key(self) -> &'static str {
        match self {
            Self::Matrix => "matrix",
            Self::Valu => "valu",
            Self::Lds => "lds",
            Self::MemoryLatency => "memory_latency",
            Self::MemoryIssue => "memory_issue",
            Self::Scalar => "scalar",
            Self::Barrier => "barrier",
            Self::InstructionFetch => "instruction_fetch",
            Self::Launch => "launch",
            Self::Unknown => "unknown",
        }
    }

    /// What the time goes to.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Matrix => "matrix instructions",
            Self::Valu => "vector arithmetic",
            Self::Lds => "the LDS",
            Self::MemoryLatency => "waits for memory",
            Self::MemoryIssue => "issuing loads and stores",
            Self::Scalar => "scalar instructions and loads",
            Self::Barrier => "barriers",
            Self::InstructionFetch => "instruction fetch",
            Self::Launch => "missing or starting waves",
            Self::Unknown => "traps and unknown instructions",
        }
    }
}

/// The causes with any share, the largest first.
pub fn ranked(figures: &ByCause) -> Vec<(Cause, f64)> {
    let mut ranked = Vec::from_iter(
        Cause::ALL
            .into_iter()
            .zip(*figures)
            .filter(|&(_, figure)| figure > 0.0),
    );
    ranked.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    ranked
}

#[derive(Clone, Copy, Debug)]
pub struct RowModel {
    cause: Cause,
    /// In place of `cause` for a token that is a [`LONG_WAIT`].
    long_cause: Cause,
    pub pipe: Option<Pipe>,
    hold: Hold,
    /// That an MFMA takes of the vector ALU.
    pub valu_cycles_beside: u32,
    pub is_end: bool,
}

/// How a token uses its pipe.
#[derive(Clone, Copy, Debug)]
pub struct PipeUse {
    pub pipe: Pipe,
    pub from: Time,
    pub cycles: u32,
}

/// One for each row of the listing.
pub struct RowModels {
    rows: Vec<RowModel>,
    records_stall: bool,
}

impl RowModels {
    /// `totals` tell what each wait waits for.
    pub fn new(thread: &ThreadTrace, totals: &Totals) -> Self {
        let isa = &thread.details.isa;
        let waits = causes_of_waits(thread, totals);
        let model_of = |row: usize| {
            let kind = isa.kind(row);
            let waited = waits.get(&row);
            let cause = match kind {
                // A wait for nothing takes a turn, like any scalar instruction.
                Kind::Wait => waited
                    .and_then(|stalls| Some(ranked(stalls).first()?.0))
                    .unwrap_or(Cause::Scalar),
                Kind::Barrier => Cause::Barrier,
                // It lasts until the wave's stores are done.
                Kind::End => Cause::MemoryLatency,
                Kind::Branch(_) | Kind::Control => Cause::Scalar,
                _ => kind.pipe().map_or(Cause::Unknown, Cause::of_pipe),
            };
            let waits_for_memory =
                waited.is_some_and(|stalls| stalls[Cause::MemoryLatency as usize] > 0.0);
            RowModel {
                cause,
                long_cause: if waits_for_memory {
                    Cause::MemoryLatency
                } else {
                    cause
                },
                pipe: kind.pipe(),
                hold: kind.hold(&isa.target),
                valu_cycles_beside: kind.valu_cycles_beside(&isa.target),
                is_end: kind == Kind::End,
            }
        };
        Self {
            rows: (0..isa.rows().len()).map(model_of).collect(),
            records_stall: thread.details.records_stall,
        }
    }

    #[inline]
    pub fn at(&self, row: usize) -> &RowModel {
        &self.rows[row]
    }

    #[inline]
    pub fn cause_of(&self, row: usize, token: &Event) -> Cause {
        let model = &self.rows[row];
        if token.duration > LONG_WAIT {
            model.long_cause
        } else {
            model.cause
        }
    }

    /// When the token's pipe took it.
    #[inline]
    pub fn accepted(&self, token: &Event) -> Time {
        if self.records_stall {
            token.start + token.stall
        } else {
            (token.end() - ISSUE_WITHOUT_STALL).max(token.start)
        }
    }

    #[inline]
    pub fn pipe_use(&self, row: usize, token: &Event) -> Option<PipeUse> {
        let model = &self.rows[row];
        let from = self.accepted(token);
        let recorded = (token.end() - from).0.max(0).cast_unsigned();
        Some(PipeUse {
            pipe: model.pipe?,
            from,
            cycles: model.hold.cycles(1, recorded) as u32,
        })
    }
}

/// For each row that is a wait, its stall by what it retired. Anything that it retired has some.
fn causes_of_waits(thread: &ThreadTrace, totals: &Totals) -> FxHashMap<usize, ByCause> {
    let isa = &thread.details.isa;
    let mut waits = FxHashMap::<usize, ByCause>::default();
    for (wait, operation, cost) in totals.waits() {
        let memory = operation.and_then(|line| isa.kind(isa.position_of(line)?).memory());
        if let (Some(row), Some(memory)) = (isa.position_of(wait), memory) {
            waits.entry(row).or_default()[Cause::of_waiting_for(memory.space) as usize] +=
                1.0 + cost.stall as f64;
        }
    }
    waits
}
