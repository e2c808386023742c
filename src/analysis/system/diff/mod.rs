//! Two system traces, name by name.

mod kernel_time;
mod operators;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::kernel_time::KernelTime;
use super::column::Subject;
use super::report::Launched;
use super::row::EventRow;
use super::samples::{By, SampleQuery};
use super::scan::Extract;
use crate::analysis::diff::{Comparison, change};
use crate::analysis::rank_test;
use crate::analysis::thread::diff::compare_samples;
use crate::table::{Spot, Table, Unit, cells};
use crate::text::names::{canonical, short};
use crate::trace::system::{Domain, RunChoice, SystemTrace};
use crate::trace::thread::Isa;
use crate::trace::{EventId, Progress, Span};

/// A kernel with less of the kernel time on both sides cannot fail a limit.
const REAL_SHARE: f64 = 0.05;
const LEAST_LIKENESS: f32 = 0.6;
/// Of those that went, and of those that came.
const MOST_CANDIDATES: usize = 30;

/// One run: a whole trace, or one side of a trace that holds several.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub system: &'a SystemTrace,
    pub side: usize,
    /// On the shared clock.
    pub span: Span,
}

#[derive(Default)]
struct Calls {
    /// As the trace spells it.
    name: String,
    count: u64,
    total: i128,
    /// Sorted. Statistics without a trace have none.
    durations: Vec<i64>,
    longest: Option<(i64, EventId)>,
    /// Of a range: the time of the GPU work that was launched inside it.
    gpu_ns: Option<i64>,
}

impl Calls {
    fn median(&self) -> Option<f64> {
        let count = self.durations.len();
        let at = |position: usize| self.durations[position] as f64;
        (count > 0).then(|| at((count - 1) / 2).midpoint(at(count / 2)))
    }

    fn join(&mut self, other: Self) {
        self.count += other.count;
        self.total += other.total;
        self.longest = self.longest.max(other.longest);
        self.durations.extend(other.durations);
        self.gpu_ns = self
            .gpu_ns
            .into_iter()
            .chain(other.gpu_ns)
            .reduce(i64::saturating_add);
    }
}

/// By domain, and by a spelling of the name that all formats share.
type Run = BTreeMap<(Domain, String), Calls>;

impl Side<'_> {
    fn run(self, progress: &Progress) -> (Run, KernelTime) {
        let system = &self.system.only(RunChoice::Side(self.side));
        let header = &system.details.header;
        let extract = Extract {
            span: self.span,
            ..Extract::all(Subject::Events)
        };
        let add = |names: &mut FxHashMap<(u32, u32), Calls>, row: EventRow| {
            if row.amount == EventRow::UNMEASURED {
                return;
            }
            let calls = names.entry((row.class, row.name)).or_default();
            calls.count += 1;
            calls.total += i128::from(row.amount);
            calls.longest = calls.longest.max(Some((row.amount, row.id)));
            calls.durations.push(row.amount);
        };
        let shares = extract.fold(system, progress, add);
        let launched = Launched::of(system, self.span);
        let traced = BTreeSet::from_iter(
            shares
                .iter()
                .flat_map(|names| names.keys().map(|&(class, _)| class)),
        );
        let recorded = header
            .statistics
            .iter()
            .filter(|it| !traced.contains(&it.class) && self.span == Span::ALL);
        let recorded = recorded.map(|it| {
            (
                (it.class, it.name),
                Calls {
                    count: it.calls,
                    total: it.total.into(),
                    ..Calls::default()
                },
            )
        });
        let mut by_id = BTreeMap::<_, Calls>::new();
        let mut run = Run::new();
        for (key, calls) in shares.into_iter().flatten().chain(recorded) {
            by_id.entry(key).or_default().join(calls);
        }
        for ((class, name), mut calls) in by_id {
            if class == Domain::Marker as u32 {
                calls.gpu_ns = launched.by_range.get(&name).copied();
            }
            let new = || Calls {
                name: system.name(name).to_owned(),
                ..Calls::default()
            };
            run.entry((Domain::from_class(class), canonical(system.name(name))))
                .or_insert_with(new)
                .join(calls);
        }
        run.par_iter_mut()
            .for_each(|(_, calls)| calls.durations.par_sort_unstable());
        let time = self.kernel_time(system, &run, &launched);
        (run, time)
    }

    /// Without rows for a run without PC samples.
    fn sampled_code(self, progress: &Progress) -> Isa {
        let query = SampleQuery {
            span: self.span,
            dispatches: Vec::new(),
            by: By::Kernel,
            focus: None,
        };
        query
            .run(&self.system.only(RunChoice::Side(self.side)), progress)
            .code
    }

    fn kernel_time(self, system: &SystemTrace, run: &Run, launched: &Launched) -> KernelTime {
        let kernels = || {
            run.iter()
                .filter(|((domain, _), _)| *domain <= Domain::Collective)
                .map(|(_, calls)| calls)
        };
        // A range may cut the steps at its edges.
        let steps = run.iter().filter(|((domain, name), _)| {
            *domain == Domain::Marker && name.starts_with("ProfilerStep#") && self.span == Span::ALL
        });
        let lost = system
            .details
            .lost_launches
            .iter()
            .map(|(&source, launches)| {
                let track = system
                    .details
                    .tracks
                    .iter()
                    .find(|track| track.place.source == source);
                let span = self.span - track.map(|track| track.offset).unwrap_or_default();
                launches
                    .iter()
                    .filter(|&&time| span.overlaps(Span::instant(time)))
                    .count() as u64
            });
        let count_of = |kinds: &[&str]| {
            let warnings = system
                .trace
                .warnings()
                .iter()
                .filter(|warning| kinds.contains(&warning.kind.as_str()));
            warnings.map(|warning| warning.count).sum::<u64>()
        };
        KernelTime {
            lost_records: count_of(&["broken_record", "unfit_row", "invalid_record"]),
            is_incomplete: count_of(&[
                "cut_file",
                "unreadable_file",
                "unfit_table",
                "packet_loss",
                "lost_chunks",
            ]) > 0,
            total_ns: kernels().map(|calls| calls.total).sum::<i128>() as f64,
            kernels: kernels().map(|calls| calls.count).sum(),
            lost_kernels: lost.sum(),
            earlier_ns: launched.earlier_kernel_ns as f64,
            steps: steps
                .filter(|(_, calls)| calls.gpu_ns.is_some())
                .map(|(_, calls)| calls.count)
                .sum(),
            runs: system
                .runs()
                .filter(|&run| system.details.runs[run].extent.overlaps(self.span))
                .count(),
        }
    }
}

/// The name itself, or else the only one with this own part, or else the only one that holds it.
fn find(run: &Run, wanted: &str) -> Option<(Domain, String)> {
    let whole = canonical(wanted);
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = run
            .keys()
            .filter(|(_, name)| name.contains(&whole) && fits(name));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    run.keys()
        .find(|(_, name)| *name == whole)
        .or_else(|| only(&|name| short(name) == whole))
        .or_else(|| only(&|_| true))
        .cloned()
}

/// Each of `pairs` is `NAME_A=NAME_B`. `step_name` is as in [`Scope`](super::breakdown::Scope).
pub fn compare_systems(
    sides: [Side<'_>; 2],
    pairs: &[String],
    step_name: &str,
    progress: &Progress,
) -> Result<Comparison, String> {
    let [(mut a, time_of_a), (mut b, time_of_b)] = sides.map(|side| side.run(progress));
    let mut rows = Vec::new();
    for pair in pairs {
        // A name may hold an `=` itself.
        let found = pair
            .match_indices('=')
            .find_map(|(at, _)| find(&a, &pair[..at]).zip(find(&b, &pair[at + 1..])));
        let (of_a, of_b) = found.ok_or_else(|| format!("The pair {pair} is not a name of A, `=` and a name of B. A part of a name will do if no other has it."))?;
        if of_a.0.max(Domain::Collective) != of_b.0.max(Domain::Collective) {
            return Err(format!(
                "The pair {pair} joins the domains {} and {}.",
                of_a.0.name(),
                of_b.0.name()
            ));
        }
        rows.push((
            of_a.0,
            [a.remove(&of_a), b.remove(&of_b)].map(Option::unwrap_or_default),
        ));
    }
    rows.extend(
        a.into_iter()
            .map(|(key, calls)| (key.0, [calls, b.remove(&key).unwrap_or_default()])),
    );
    rows.extend(
        b.into_iter()
            .map(|(key, calls)| (key.0, [Calls::default(), calls])),
    );
    rows.sort_by_key(|(domain, [a, b])| (*domain, Reverse(a.total.max(b.total))));

    let kernels = || {
        rows.iter()
            .filter(|(domain, _)| *domain <= Domain::Collective)
            .map(|(_, both)| both)
    };
    let before = time_of_a.total_ns;
    let after = time_of_b.total_ns;
    let briefly = |side: usize, name: &str| {
        let own = short(name);
        let namesakes = rows
            .iter()
            .filter(|(_, both)| both[side].name.contains(&own) && short(&both[side].name) == own);
        if namesakes.count() == 1 {
            own
        } else {
            name.to_owned()
        }
    };
    let mut comparison = kernel_time::compare(&time_of_a, &time_of_b);
    comparison.suggested = suggestions(kernels())
        .iter()
        .map(|[went, came]| [briefly(0, went), briefly(1, came)])
        .collect();
    let work_of_b = time_of_b.work_against(&time_of_a);
    let has_gpu_times = rows
        .iter()
        .flat_map(|(_, both)| both)
        .any(|calls| calls.gpu_ns.is_some());
    let if_any = |title| if has_gpu_times { title } else { "" };
    let mut table = Table::new(
        "names",
        "Names",
        "Kernels come first. A range has its time on the host, and that of the GPU work launched in it. Significance is by a Mann-Whitney test at 5%.",
        &[
            ("domain", "Domain", Unit::Text),
            ("name", "Name", Unit::Kernel),
            ("calls_a", "Calls A", Unit::Number),
            ("calls_b", "Calls B", Unit::Number),
            ("total_ns_a", "Total A", Unit::Nanoseconds),
            ("total_ns_b", "Total B", Unit::Nanoseconds),
            ("median_ns_a", "Median A", Unit::Nanoseconds),
            ("median_ns_b", "Median B", Unit::Nanoseconds),
            ("significant", "Significant", Unit::Number),
            ("total_change_percent", "Total", Unit::Change),
            ("median_change_percent", "Median", Unit::Change),
            ("status", "Status", Unit::Text),
            ("name_b", "", Unit::Text),
            ("time_on", "Time on", Unit::Text),
            ("gpu_ns_a", if_any("Its GPU work, A"), Unit::Nanoseconds),
            ("gpu_ns_b", if_any("Its GPU work, B"), Unit::Nanoseconds),
            ("gpu_change_percent", if_any("Its GPU work"), Unit::Change),
        ],
    );
    for (domain, [a, b]) in &rows {
        let is_significant = rank_test::differ(&a.durations, &b.durations);
        let of_median = a.median().zip(b.median()).and_then(|(a, b)| change(a, b));
        let status = match (a.count, b.count) {
            (0, _) => "came",
            (_, 0) => "went",
            _ if canonical(&a.name) != canonical(&b.name) => "paired",
            _ => "",
        };
        let name = if a.count > 0 { &a.name } else { &b.name };
        let is_real = a.total as f64 >= before * REAL_SHARE || b.total as f64 >= after * REAL_SHARE;
        let mut gauge =
            of_median.filter(|_| *domain <= Domain::Collective && is_significant && is_real);
        // Fewer calls may each do more of the work, so then their sum must have grown too.
        if (b.count as f64) < a.count as f64 * work_of_b {
            gauge = gauge
                .zip(change(a.total as f64 * work_of_b, b.total as f64))
                .map(|(median, total)| median.min(total));
        }
        comparison
            .gauges
            .extend(gauge.map(|change| (format!("The median of {}", short(name)), change)));
        let [total_a, total_b] = [a, b].map(|calls| i64::try_from(calls.total).unwrap_or(i64::MAX));
        let [median_a, median_b] =
            [a, b].map(|calls| calls.median().map(|median| median.round() as i64));
        let of_total = change(total_a as f64, total_b as f64);
        let name_b = (status == "paired").then_some(&*b.name);
        let cells = cells![
            domain.name(),
            name.as_str(),
            a.count,
            b.count,
            total_a,
            total_b,
            median_a,
            median_b,
            is_significant,
            of_total,
            of_median,
            status,
            name_b,
            if domain.is_device_work() || *domain == Domain::GpuAnnotation {
                "GPU"
            } else {
                "host"
            },
            a.gpu_ns,
            b.gpu_ns,
            a.gpu_ns
                .zip(b.gpu_ns)
                .and_then(|(a, b)| change(a as f64, b as f64))
        ];
        table.push(
            cells,
            b.longest.or(a.longest).map(|(_, id)| Spot::Event(id)),
        );
    }
    comparison.tables.push(table);
    if sides
        .iter()
        .all(|side| side.system.has_domain(Domain::Marker))
    {
        operators::add_to(&mut comparison, sides, step_name, progress);
    }
    let codes = sides.map(|side| side.sampled_code(progress));
    if codes.iter().all(|code| !code.rows().is_empty()) {
        comparison
            .tables
            .extend(compare_samples(codes.each_ref()).tables);
    }
    Ok(comparison)
}

/// Like kernels have like names, or the same calls and a like time.
fn suggestions<'a>(kernels: impl Iterator<Item = &'a [Calls; 2]>) -> Vec<[String; 2]> {
    let lone = Vec::from_iter(kernels.filter(|both| both.iter().any(|calls| calls.count == 0)));
    let [went, came] = [0, 1].map(|side| {
        Vec::from_iter(
            lone.iter()
                .map(|both| &both[side])
                .filter(|calls| calls.count > 0)
                .take(MOST_CANDIDATES),
        )
    });
    let likeness = |a: &Calls, b: &Calls| {
        let [of_a, of_b] = [a, b].map(|calls| canonical(&calls.name));
        let [of_a, of_b] = [&of_a, &of_b].map(|name| {
            Vec::from_iter(
                name.split(|it: char| !it.is_alphanumeric())
                    .filter(|it| !it.is_empty())
                    .take(200),
            )
        });
        let of_names = similar::diff_ratio(
            &similar::capture_diff_slices(similar::Algorithm::Myers, &of_a, &of_b),
            of_a.len(),
            of_b.len(),
        );
        let runs_alike = a.count == b.count && a.total.max(b.total) <= 2 * a.total.min(b.total);
        of_names
            + if runs_alike {
                if went.len() * came.len() == 1 {
                    LEAST_LIKENESS
                } else {
                    LEAST_LIKENESS / 2.0
                }
            } else {
                0.0
            }
    };
    let mut candidates = Vec::from_iter(went.iter().flat_map(|a| {
        came.iter()
            .map(|b| (likeness(a, b), [a.name.clone(), b.name.clone()]))
    }));
    candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut pairs = Vec::<[String; 2]>::new();
    for (_, pair) in candidates
        .into_iter()
        .filter(|&(likeness, _)| likeness >= LEAST_LIKENESS)
    {
        pairs.extend(
            pairs
                .iter()
                .all(|other| other[0] != pair[0] && other[1] != pair[1])
                .then_some(pair),
        );
    }
    pairs
}
