//! The registers of a listing: how many are live at each line, what that allows, and the spills.

mod def_use;
mod lds;
mod liveness;

pub use def_use::{DefUse, def_use};
pub use lds::LdsOccupancy;
pub use liveness::RegisterCounts;

use std::cmp::Reverse;

use crate::analysis::thread::flow::Flow;
use crate::isa::{Access, Bank, Kind, RegisterSet, VectorKind};
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::counted;
use crate::trace::thread::KernelResources;
use crate::trace::thread::{Isa, Origin, ThreadTrace};

/// On MI200 and later, a wave's AGPRs begin at a multiple of this.
const AGPR_ALIGNMENT: u32 = 4;

pub const NO_WHOLE_LISTING: &str = "Live registers need every instruction with its operands, which this trace does not list. For a raw capture, install llvm-objdump.";

#[derive(Debug, Default)]
pub struct RegisterUse {
    /// For each row, on entering it. Empty where the listing cannot tell.
    pub live: Vec<RegisterCounts>,
    /// Those of the functions that ran.
    pub rows: Vec<usize>,
    /// Of those, the one with most VGPRs and AGPRs.
    pub peak_row: Option<usize>,
    /// One more than the highest that those functions name, which is what a wave is given.
    pub allocated: RegisterCounts,
    /// The rows that spill a register or load one back, in order.
    pub spill_rows: Vec<usize>,
    pub wave_size: u32,
    /// `None` for a GPU whose register file is not known.
    pub occupancy: Option<RegisterOccupancy>,
}

/// Waves are those of one SIMD. Registers are VGPRs, with the AGPRs where those share their file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterOccupancy {
    pub wave_slots: u32,
    pub allocated: u32,
    pub waves: u32,
    pub live_at_peak: u32,
    /// If no more were allocated than are live at the peak.
    pub waves_at_peak: u32,
    /// How many more could be allocated without losing a wave.
    pub free: u32,
    /// The most with which one more wave fits. `None` once all slots are filled.
    pub for_one_more_wave: Option<u32>,
    /// `None` unless the trace tells what a workgroup takes.
    pub lds: Option<LdsOccupancy>,
}

impl RegisterUse {
    pub fn of(thread: &ThreadTrace, flow: &Flow) -> Self {
        let isa = &thread.details.isa;
        let has_operands = isa
            .operations()
            .iter()
            .any(|operation| !operation.operands.is_empty());
        if thread.details.origin == Origin::Samples || !has_operands {
            let unknown = RegisterCounts::default();
            let occupancy =
                only_kernel(isa).and_then(|_| RegisterOccupancy::of(isa, unknown, unknown));
            return Self {
                occupancy,
                ..Self::default()
            };
        }
        let live = liveness::live_registers(isa, &flow.graph);
        let has_any_run = flow.ran.contains(&true);
        let functions = isa
            .functions()
            .filter(|rows| !has_any_run || flow.ran[rows.clone()].contains(&true));
        let rows = Vec::from_iter(functions.flatten());
        let peak_row = rows
            .iter()
            .copied()
            .min_by_key(|&row| Reverse(live[row].vector()));
        let allocated = highest_named(isa, &rows);
        Self {
            occupancy: peak_row.and_then(|row| RegisterOccupancy::of(isa, allocated, live[row])),
            spill_rows: spill_rows(isa, &rows),
            wave_size: isa.wave_size(),
            live,
            rows,
            peak_row,
            allocated,
        }
    }

    pub fn is_spill(&self, row: usize) -> bool {
        self.spill_rows.binary_search(&row).is_ok()
    }

    /// At most `count`, with most VGPRs and AGPRs first.
    pub fn fullest_rows(&self, count: usize) -> impl Iterator<Item = usize> {
        let mut rows = self.rows.clone();
        rows.sort_by_key(|&row| Reverse(self.live[row].vector()));
        rows.into_iter().take(count)
    }

    /// The peak, the allocation, and the waves that each allows.
    pub fn in_words(&self, isa: &Isa) -> Option<String> {
        let peak = self.peak_row?;
        let mut text = format!(
            "At the peak, on line {}, {} are live. The code names {}.",
            isa.rows()[peak].line,
            self.live[peak].in_words(),
            self.allocated.in_words()
        );
        match self.occupancy {
            Some(occupancy) => {
                if only_kernel(isa).is_some() && occupancy.allocated != self.allocated.vector() {
                    text += &format!(
                        " Its metadata asks for {}.",
                        counted(occupancy.allocated, "vector register")
                    );
                }
                text += &format!(" {}", occupancy.in_words());
                text.extend(
                    occupancy
                        .lds_limit_in_words()
                        .map(|limit| format!(" {limit}")),
                );
            }
            None => {
                text += " The capture does not name the GPU, so the waves that fit are not known."
            }
        }
        if !self.spill_rows.is_empty() {
            text += &format!(
                " Spills take {}.",
                counted(self.spill_rows.len() as u64, "instruction")
            );
        }
        Some(text)
    }

    /// `rows` are of the listing.
    pub fn table(&self, isa: &Isa, rows: impl Iterator<Item = usize>) -> Table {
        let mut table = Table::new(
            "registers",
            "Live registers",
            "Those that hold a value which is still needed, on entering the line.",
            &[
                ("line", "Line", Unit::Id),
                ("vgprs", "VGPRs", Unit::Number),
                ("agprs", "AGPRs", Unit::Number),
                ("sgprs", "SGPRs", Unit::Number),
                ("spill", "Spill", Unit::Text),
                ("text", "Instruction", Unit::Code),
            ],
        );
        for row in rows {
            let instruction = &isa.rows()[row];
            let line = instruction.line;
            let live = self.live[row];
            let cells = cells![
                line,
                live.vgprs,
                live.agprs,
                live.sgprs,
                self.is_spill(row),
                instruction.text.clone()
            ];
            table.push(
                cells,
                Some(Spot::Lines {
                    first: line,
                    last: line,
                }),
            );
        }
        table
    }
}

impl RegisterOccupancy {
    fn of(isa: &Isa, allocated: RegisterCounts, peak: RegisterCounts) -> Option<Self> {
        let architecture = isa.target.architecture()?;
        let wave_size = isa.wave_size();
        let wave_slots = architecture.wave_slots;
        let taken = |counts: RegisterCounts| {
            let vgprs = if counts.agprs > 0 {
                counts.vgprs.next_multiple_of(AGPR_ALIGNMENT)
            } else {
                counts.vgprs
            };
            architecture.registers_taken(vgprs.into(), counts.agprs.into()) as u32
        };
        let waves_with = |registers: u32| {
            (architecture.waves_in_register_file(registers.into(), wave_size) as u32)
                .min(wave_slots)
        };
        let allocated = only_kernel(isa).map_or(taken(allocated), |kernel| kernel.registers);
        let waves = waves_with(allocated);
        Some(Self {
            lds: only_kernel(isa).and_then(|kernel| LdsOccupancy::of(kernel, architecture)),
            wave_slots,
            allocated,
            waves,
            live_at_peak: taken(peak),
            waves_at_peak: waves_with(taken(peak)),
            free: architecture
                .registers_for(waves, wave_size)
                .saturating_sub(allocated),
            for_one_more_wave: (waves < wave_slots)
                .then(|| architecture.registers_for(waves + 1, wave_size)),
        })
    }

    /// `None` unless the LDS allows fewer waves than the registers do.
    pub fn lds_limit_in_words(self) -> Option<String> {
        self.lds
            .filter(|lds| lds.waves() < f64::from(self.waves))
            .map(LdsOccupancy::in_words)
    }

    fn in_words(self) -> String {
        let Some(fewer) = self.for_one_more_wave else {
            return format!(
                "That leaves room for all {} waves of a SIMD.",
                self.wave_slots
            );
        };
        let at_peak = if self.waves_at_peak > self.waves {
            format!(", and the peak alone would allow {}", self.waves_at_peak)
        } else {
            String::new()
        };
        format!(
            "That allows {} a SIMD{at_peak}. One more fits with {fewer} registers.",
            counted(self.waves, "wave")
        )
    }
}

/// With several kernels in the listing, no one figure holds.
fn only_kernel(isa: &Isa) -> Option<KernelResources> {
    let first = *isa.resources.first()?;
    isa.resources
        .iter()
        .all(|&kernel| kernel == first)
        .then_some(first)
}

fn highest_named(isa: &Isa, rows: &[usize]) -> RegisterCounts {
    let mut counts = RegisterCounts::default();
    for operand in rows.iter().flat_map(|&row| &isa.operations()[row].operands) {
        let count = match operand.registers.bank {
            Bank::Vector => &mut counts.vgprs,
            Bank::Accumulator => &mut counts.agprs,
            Bank::Scalar => &mut counts.sgprs,
        };
        *count = (*count).max(u32::from(operand.registers.last) + 1);
    }
    counts
}

/// A move from a lane to an SGPR is a reload only if SGPRs were spilled into that VGPR.
fn spill_rows(isa: &Isa, rows: &[usize]) -> Vec<usize> {
    let moves = || {
        rows.iter()
            .map(|&row| &isa.operations()[row])
            .filter(|operation| operation.kind == Kind::Vector(VectorKind::Move))
    };
    let spill_lanes = moves()
        .filter(|operation| operation.is_spill)
        .fold(RegisterSet::default(), |set, operation| {
            set.union(operation.registers(Access::writes))
        });
    let is_spill = |&row: &usize| {
        let operation = &isa.operations()[row];
        let is_reload = operation.kind == Kind::Vector(VectorKind::Move)
            && operation.registers(Access::writes).count(Bank::Scalar) > 0
            && !operation
                .registers(Access::reads)
                .intersection(spill_lanes)
                .is_empty();
        operation.is_spill || is_reload
    };
    rows.iter().copied().filter(is_spill).collect()
}
