//! The rules about single kernels: outliers, small grids, scratch and occupancy.

use rustc_hash::FxHashMap;

use super::limits::{WaveLimits, registers_of};
use super::losses::{Losses, Rule};
use crate::analysis::system::work::{Part, Work};
use crate::isa::{Architecture, are_vgprs_halved};
use crate::table::Spot;
use crate::text::format::{bytes, counted, decimal, nanoseconds};
use crate::trace::system::{Branch, COMPUTE_UNITS, FigureReader, SystemTrace};

const LEAST_LIKE_CALLS: usize = 10;
/// A shorter kernel is all latency, whatever its grid and its registers.
const LEAST_KERNEL_NS: i64 = 10_000;
/// Less is a few saved values, not a loop that spills.
const LEAST_SCRATCH_BYTES: u64 = 64;
const LOW_OCCUPANCY: f64 = 0.25;
/// The tuned kernels of Tensile, Composable Kernel, MIOpen and AITER fill the registers on purpose.
const TUNED: [&str; 10] = [
    "Cijk_",
    "ck::",
    "ck_tile",
    "_ZN2ck",
    "igemm_",
    "miopen",
    "MIOpen",
    "aiter",
    "Custom_Cijk",
    "rocblas",
];

/// `work` is in order of start.
pub fn check(system: &SystemTrace, gpu: &Branch, work: &[Work], losses: &mut Losses) {
    let units = gpu
        .fact(COMPUTE_UNITS)
        .and_then(|count| count.parse::<u64>().ok())
        .filter(|&count| count > 0);
    let architecture = gpu.fact("Architecture").and_then(Architecture::named);
    let mut figures = FigureReader::new(system);
    let has_halved_vgprs = has_halved_vgprs(system, gpu, work);
    let mut alike = FxHashMap::<_, Vec<usize>>::default();
    let mut is_tuned = FxHashMap::default();
    let mut kernels = work
        .iter()
        .enumerate()
        .filter(|(_, it)| it.part == Part::Compute)
        .peekable();
    let mut reached = None;
    while let Some((at, own)) = kernels.next() {
        let mut launch = figures.read(own.record);
        let call = own.origin.and_then(|it| it.call).map(|(name, _)| name);
        let ticks = own.span.length().0;
        let is_alone = reached <= Some(own.span.start)
            && kernels
                .peek()
                .is_none_or(|(_, next)| next.span.start >= own.span.end);
        reached = reached.max(Some(own.span.end));
        if let Some(grid) = launch
            .work_items
            .or(launch.called_grid)
            .filter(|_| !own.is_cut)
        {
            alike
                .entry((own.name, grid, launch.workgroup, call))
                .or_default()
                .push(at);
        }
        if ticks < LEAST_KERNEL_NS {
            continue;
        }
        let mut add = |rule, share: f64, detail: &dyn Fn() -> String| {
            losses.add(
                rule,
                Some(own.name),
                (ticks as f64 * share) as i64,
                Spot::Event(own.id),
                detail,
            );
        };
        if launch.scratch_bytes >= LEAST_SCRATCH_BYTES {
            add(Rule::Scratch, 1.0, &|| {
                format!("{} for each work-item", bytes(launch.scratch_bytes))
            });
        }
        let grid = launch.grid(call.map_or("", |name| system.name(name)));
        let Some((grid, units)) = grid.zip(units) else {
            continue;
        };
        let groups = grid.workgroups.min(u32::MAX.into());
        launch.workgroup = grid.workgroup;
        if has_halved_vgprs {
            launch.vgprs[0] = launch.vgprs[0].saturating_mul(2);
        }
        if groups * 2 <= units && is_alone {
            add(Rule::SmallGrid, 1.0 - groups as f64 / units as f64, &|| {
                format!("{} for {units} compute units", counted(groups, "workgroup"))
            });
        }
        let Some(architecture) = architecture else {
            continue;
        };
        let Some(WaveLimits {
            by_registers,
            by_lds,
            by_grid: wanted,
        }) = WaveLimits::of(architecture, &launch, groups, units)
        else {
            continue;
        };
        let room = by_registers.min(by_lds);
        let slots = f64::from(architecture.wave_slots);
        let is_tuned = || {
            *is_tuned.entry(own.name).or_insert_with(|| {
                TUNED
                    .iter()
                    .any(|mark| system.name(own.name).contains(mark))
            })
        };
        if room <= slots * LOW_OCCUPANCY && wanted > room && !{ is_tuned }() {
            let cause = if by_lds < by_registers {
                format!("{} of LDS", bytes(launch.lds_bytes))
            } else if has_halved_vgprs {
                format!(
                    "{} VGPRs, of which this rocprofv3 records half,",
                    registers_of(architecture, &launch)
                )
            } else {
                // A halved count cannot always be told from a true one.
                format!("at least {} VGPRs", registers_of(architecture, &launch))
            };
            add(Rule::Occupancy, (wanted.min(slots) - room) / slots, &|| {
                format!("{cause} allow {} of {slots} waves on a SIMD", decimal(room))
            });
        }
    }
    let mut groups = Vec::from_iter(
        alike
            .into_values()
            .filter(|calls| calls.len() >= LEAST_LIKE_CALLS),
    );
    groups.sort_unstable_by_key(|calls| calls[0]);
    for calls in groups {
        check_outliers(work, calls, losses);
    }
}

fn has_halved_vgprs(system: &SystemTrace, gpu: &Branch, work: &[Work]) -> bool {
    let mut figures = FigureReader::new(system);
    let one_of_each = FxHashMap::from_iter(
        work.iter()
            .filter(|it| it.part == Part::Compute)
            .map(|it| (it.name, it.record)),
    );
    let counts = Vec::from_iter(
        one_of_each
            .into_values()
            .map(|record| figures.read(record).vgprs),
    );
    are_vgprs_halved(gpu.fact("Architecture").unwrap_or_default(), &counts)
}

fn check_outliers(work: &[Work], mut calls: Vec<usize>, losses: &mut Losses) {
    let length = |at: usize| work[at].span.length().0;
    let count = calls.len();
    let median = length(
        *calls
            .select_nth_unstable_by_key(count / 2, |&at| length(at))
            .1,
    );
    calls.retain(|&at| length(at) > median.saturating_add(median.max(LEAST_KERNEL_NS)));
    // More than a tenth are a second kind of call, whose arguments the trace does not show.
    for &at in calls.iter().filter(|_| calls.len() * 10 <= count) {
        let detail = || {
            format!(
                "up to {} against {}",
                nanoseconds(length(at)),
                nanoseconds(median)
            )
        };
        losses.add(
            Rule::Outliers,
            Some(work[at].name),
            length(at) - median,
            Spot::Event(work[at].id),
            detail,
        );
    }
}
