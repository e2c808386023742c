//! Adding up PC samples. A count is a share of the waves' time, not of executions.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::sampled_code::code_of;
use crate::isa::Kind;
use crate::text::names::innermost_source;
use crate::trace::system::{
    FigureReader, LocatedEvent, PIPES, PcSample, Site, SystemTrace, unstored,
};
use crate::trace::thread::{Isa, Sampled};
use crate::trace::{Progress, Span, Time, TrackId};

pub const ISSUED: &str = "ISSUED";
pub const LISTED: usize = 100_000;
/// Each with what holds the wave, and what to try.
pub const REASONS: [(&str, &str); 10] = [
    ("NONE", "No reason was recorded."),
    (
        "NO_INSTRUCTION_AVAILABLE",
        "The next instruction is still being fetched. Unroll and inline less, or give each wave more work.",
    ),
    (
        "ALU_DEPENDENCY",
        "An earlier result is not ready. Interleave independent work, or use several accumulators.",
    ),
    (
        "WAITCNT",
        "It waits for memory operations that began earlier. Start those sooner, coalesce them, or raise the occupancy.",
    ),
    (
        "INTERNAL_INSTRUCTION",
        "It runs an instruction without a pipe, such as s_nop. Give the compiler other work to put there.",
    ),
    (
        "BARRIER_WAIT",
        "Other waves of its workgroup have not arrived. Even out their work, or use fewer barriers.",
    ),
    (
        "ARBITER_NOT_WIN",
        "Another wave got the pipe. That pipe is the limit, and more waves will not help.",
    ),
    (
        "ARBITER_WIN_EX_STALL",
        "The pipe is full. Use fewer and wider memory operations, and avoid LDS bank conflicts.",
    ),
    (
        "OTHER_WAIT",
        "Something else holds it, such as a page fault. Check whether managed memory migrates.",
    ),
    (
        "SLEEP_WAIT",
        "It sleeps. Look at the spin loop around the s_sleep.",
    ),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    #[default]
    Instruction,
    /// Of stochastic samples; those that issued count as ISSUED
    Stall,
    /// The innermost source line
    Source,
    Kernel,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SampleQuery {
    /// On the shared clock.
    pub span: Span,
    /// By source and id. None stands for all.
    pub dispatches: Vec<(usize, i64)>,
    pub by: By,
    /// The name in the ranking whose samples are looked into, or else all are.
    pub focus: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ranked {
    pub name: String,
    pub samples: u64,
    pub stalled: u64,
}

#[derive(Default)]
pub struct SampleReport {
    pub total: u64,
    pub ranking: Vec<Ranked>,
    /// The sampled instructions, for the panes of instructions and source.
    pub code: Isa,
    /// From here on, of the focus.
    pub focused: u64,
    pub issued: u64,
    pub reasons: Vec<Ranked>,
    pub kinds: Vec<Ranked>,
    /// Of vector instructions: the samples, their active lanes, and the lanes that they have, if
    /// each's is known.
    pub lanes: (u64, u64, Option<u64>),
    /// The samples that tell, and their sum.
    pub waves_on_cu: (u64, u64),
    /// The samples that tell, and for each of [`PIPES`] those in which it took an instruction.
    pub pipes: (u64, [u64; PIPES.len()]),
    /// By die and engine, then array and compute unit.
    pub chip: BTreeMap<[i64; 2], BTreeMap<[i64; 2], u64>>,
    /// The first [`LISTED`] of the files, in order of time.
    pub listed: Vec<PcSample>,
}

impl By {
    pub fn key(self) -> &'static str {
        ["instruction", "stall", "source", "kernel"][self as usize]
    }

    /// Empty where it is not known.
    fn name_of<'a>(self, system: &'a SystemTrace, site: &'a Site) -> &'a str {
        match self {
            Self::Kernel => site.kernel.map_or("", |name| system.name(name)),
            // The comment of a sample that was not decoded holds its address.
            Self::Source if site.instruction.is_empty() => "",
            Self::Source => innermost_source(&site.comment),
            _ => &site.instruction,
        }
    }
}

pub fn ranked<'a>(counts: impl IntoIterator<Item = (&'a str, [u64; 2])>) -> Vec<Ranked> {
    let mut sums = BTreeMap::<&str, [u64; 2]>::new();
    for (name, [samples, stalled]) in counts.into_iter().filter(|(_, [samples, _])| *samples > 0) {
        let sum = sums.entry(name).or_default();
        *sum = [sum[0] + samples, sum[1] + stalled];
    }
    let mut rows = Vec::from_iter(sums.into_iter().map(|(name, [samples, stalled])| Ranked {
        name: name.to_owned(),
        samples,
        stalled,
    }));
    rows.sort_by_key(|row| Reverse(row.samples));
    rows
}

/// The source and the id of a dispatch.
pub fn dispatch_of(system: &SystemTrace, event: &LocatedEvent) -> Option<(usize, i64)> {
    Some((
        system.track(event.id.track).place.source,
        FigureReader::new(system).read(event.record).dispatch?,
    ))
}

impl SampleQuery {
    pub fn run(&self, system: &SystemTrace, progress: &Progress) -> SampleReport {
        let sites = &system.details.sites;
        let mut report = SampleReport {
            lanes: (0, 0, Some(0)),
            ..SampleReport::default()
        };
        let is_focused = Vec::from_iter(sites.iter().map(|site| {
            self.focus
                .as_ref()
                .is_none_or(|name| name == self.by.name_of(system, site))
        }));
        // Scalar instructions ignore the mask of lanes.
        let has_lanes = Vec::from_iter(
            sites
                .iter()
                .map(|site| Kind::of_text(&site.instruction).has_lanes()),
        );
        let mut by_site = vec![Sampled::default(); sites.len()];
        let mut reasons = FxHashMap::<i64, u64>::default();
        let mut kinds = FxHashMap::<i64, u64>::default();
        for sample in system.pc_samples().take_while(|_| !progress.is_cancelled()) {
            let track = system.track(TrackId(sample.track as usize));
            let site = sample.site as usize;
            let issued = unstored(sample.issued);
            let is_chosen = |&(source, id): &(usize, i64)| {
                source == track.place.source && unstored(sample.dispatch) == Some(id)
            };
            if !self
                .span
                .overlaps(Span::instant(Time(sample.time) + track.offset))
                || !(self.dispatches.is_empty() || self.dispatches.iter().any(is_chosen))
            {
                continue;
            }
            report.total += 1;
            count_in(&mut by_site[site], issued, system.text(sample.reason));
            if is_focused[site] {
                report.add(&sample, has_lanes[site]);
                if let Some(issued) = issued {
                    *if issued == 0 {
                        reasons.entry(sample.reason)
                    } else {
                        kinds.entry(sample.kind)
                    }
                    .or_default() += 1;
                }
            }
        }
        report.issued = kinds.values().sum();
        [report.reasons, report.kinds] = [reasons, kinds].map(|counts| {
            ranked(
                counts
                    .into_iter()
                    .map(|(text, count)| (system.text(text), [count, 0])),
            )
        });
        report.ranking = match self.by {
            By::Stall => ranked(
                report
                    .reasons
                    .iter()
                    .map(|it| (&*it.name, [it.samples; 2]))
                    .chain([(ISSUED, [report.issued, 0])]),
            ),
            by => ranked(
                sites
                    .iter()
                    .map(|site| by.name_of(system, site))
                    .zip(by_site.iter().map(|it| [it.count(), it.stalled])),
            ),
        };
        report.code = code_of(system, by_site);
        report.listed.sort_by_key(|sample| sample.time);
        report
    }
}

fn count_in(sampled: &mut Sampled, issued: Option<i64>, reason: &str) {
    match issued {
        None => sampled.unexplained += 1,
        Some(0) => {
            sampled.stalled += 1;
            sampled.reasons.resize(REASONS.len(), 0);
            sampled.reasons[REASONS
                .iter()
                .position(|&(name, _)| name == reason)
                .unwrap_or(0)] += 1;
        }
        Some(_) => sampled.issued += 1,
    }
}

impl SampleReport {
    fn add(&mut self, sample: &PcSample, has_lanes: bool) {
        self.focused += 1;
        self.listed
            .extend((self.listed.len() < LISTED).then_some(*sample));
        if let Some(size) = unstored(sample.wave_size).filter(|_| has_lanes) {
            let (count, active, all) = self.lanes;
            self.lanes = (
                count + 1,
                active + u64::from(sample.exec_mask.count_ones()),
                all.filter(|_| size > 0)
                    .map(|all| all + size.cast_unsigned()),
            );
        }
        if let Some(waves) = unstored(sample.waves_on_cu) {
            self.waves_on_cu = (
                self.waves_on_cu.0 + 1,
                self.waves_on_cu.1.saturating_add_signed(waves),
            );
        }
        if let Some(issuing) = unstored(sample.pipes_issuing) {
            let taking = issuing & !unstored(sample.pipes_refusing).unwrap_or(0);
            self.pipes.0 += 1;
            for (count, bit) in self.pipes.1.iter_mut().zip(0..) {
                *count += (taking >> bit & 1).cast_unsigned();
            }
        }
        if let [Some(die), Some(engine), Some(array), Some(unit), ..] = sample.place.map(unstored) {
            *self
                .chip
                .entry([die, engine])
                .or_default()
                .entry([array, unit])
                .or_default() += 1;
        }
    }
}
