//! The report on a system trace. Each GPU is studied alone, and their sums are joined.

mod gaps;
mod gpu_time;
mod idle;
mod idle_lanes;
mod kernels;
mod launched;
mod limits;
mod losses;
mod ranks;
mod stretches;
mod work;

use crate::analysis::thread::report::samples;
use std::cmp::Reverse;

use rayon::prelude::*;

use self::idle::{Activity, Idle};
use self::losses::Losses;
use self::work::{Gpu, Launcher, RangeSums};
use super::advice::how_to_record_gpu_work;
use super::samples::{By, SampleQuery};
use crate::analysis::report::{GpuTime, Report, ratio};
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::nanoseconds;
use crate::trace::system::{Domain, SystemTrace};
use crate::trace::{Progress, Span};

pub use launched::Launched;
pub use ranks::basis_in_words;

const NO_KERNELS: &str = "No kernels were traced, so what looks idle may not be.";

#[derive(Default)]
struct Evidence {
    gpus: Vec<GpuTime>,
    idle: Idle,
    ranges: RangeSums,
    losses: Losses,
    busiest: Option<Span>,
}

impl Evidence {
    fn of(system: &SystemTrace, gpu: &Gpu, range: Span) -> Self {
        let mut evidence = Self::default();
        let branch = system.branch(gpu.branch);
        let work = gpu.work(system, range, &mut evidence.ranges);
        let host = branch
            .parent
            .filter(|_| system.has_several_hosts())
            .map(|host| format!("{} · ", system.branch(host).name));
        evidence.gpus.extend(GpuTime::of(
            host.unwrap_or_default() + &branch.name,
            &work,
            &mut evidence.losses,
        ));
        evidence.busiest = evidence
            .gpus
            .first()
            .and_then(|gpu| stretches::busiest_stretch(&work, gpu.length()));
        let mut of_kernels = Losses::default();
        (evidence.idle, ()) = rayon::join(
            || Idle::of(system, &work, &mut evidence.losses),
            || kernels::check(system, branch, &work, &mut of_kernels),
        );
        evidence.losses.join(of_kernels);
        if let Some(gpu) = evidence.gpus.first_mut() {
            gpu.unknown = evidence
                .idle
                .sums
                .get(&Activity::LostKernels)
                .map_or(0, |sum| sum.ticks);
        }
        evidence
    }

    fn join(mut self, other: Self) -> Self {
        self.gpus.extend(other.gpus);
        self.busiest = self.busiest.or(other.busiest);
        self.idle.join(other.idle);
        self.losses.join(other.losses);
        for (name, sum) in other.ranges {
            self.ranges.entry(name).or_default().join(sum);
        }
        self
    }
}

/// Once `progress` is cancelled, the result is incomplete.
pub fn report(system: &SystemTrace, range: Span, progress: &Progress) -> Report {
    let gpus = work::gpus(system);
    let of_each_gpu = gpus
        .par_iter()
        .filter(|_| !progress.is_cancelled())
        .map(|gpu| Evidence::of(system, gpu, range));
    let evidence = Evidence::default().join(of_each_gpu.reduce(Evidence::default, Evidence::join));
    let whole = evidence
        .gpus
        .iter()
        .map(|gpu| i128::from(gpu.length()))
        .sum::<i128>();
    let uncounted = evidence
        .gpus
        .iter()
        .map(|gpu| gpu.span.length().0 - gpu.length())
        .max()
        .unwrap_or(0);
    let mut report = Report {
        findings: evidence
            .losses
            .findings(system, &evidence.idle.gaps_by_rule, whole),
        basis: (!evidence.gpus.is_empty())
            .then_some("Shares are of the GPUs' time, from the first work of each to its last."),
        tables: vec![
            gpu_table(&evidence.gpus),
            idle_table(system, &evidence.idle),
            gap_table(system, &evidence.idle),
            range_table(system, &evidence.ranges),
        ],
        gpus: evidence.gpus,
        ..Report::default()
    };
    if !system.has_kernels() {
        report.findings = Vec::new();
        report.basis = None;
        let header = &system.details.header;
        // Statistics have kernels, and the trace's own caveat says that they have no times.
        if header.statistics.is_empty() || system.event_count() > 0 {
            report.notes.push(format!(
                "{NO_KERNELS} {}",
                how_to_record_gpu_work(header.recorder)
            ));
        }
    } else if let Some(busiest) = evidence.busiest {
        report.busiest = Some(busiest);
        let [from, to] =
            [busiest.start, busiest.end].map(|time| (time - system.details.span.start).0);
        report.notes.push(format!(
            "A few long pauses, such as those of start-up, take most of this time. Most work lies in the range {}us..{}us.",
            from / 1000, to / 1000 + 1
        ));
    }
    if uncounted > 0 {
        report.notes.push(format!(
            "A GPU's time leaves out the gaps between two processes and those to far times, which take {}.",
            nanoseconds(uncounted)
        ));
    }
    ranks::add_to(&mut report, system, range, whole);
    if system.details.pc_samples > 0 {
        let sampled = SampleQuery {
            span: range,
            dispatches: Vec::new(),
            by: By::Instruction,
            focus: None,
        }
        .run(system, progress);
        report.findings.extend(
            samples::stalls(&sampled.code, false)
                .into_iter()
                .chain(idle_lanes::idle_lanes(&sampled)),
        );
        report.basis = report.basis.filter(|_| sampled.total == 0).or((sampled.total > 0).then_some(
            "Shares are of the PC samples where a finding counts those, and else of the GPUs' time.",
        ));
    }
    report.ranked()
}

fn gpu_table(gpus: &[GpuTime]) -> Table {
    let mut table = Table::new(
        "gpu_time",
        "GPU time",
        "Communication counts where no other kernel runs, and copies where neither does.",
        &[
            ("agent", "GPU", Unit::Text),
            ("span_ns", "Span", Unit::Nanoseconds),
            ("compute_ns", "Compute", Unit::Nanoseconds),
            ("communication_ns", "Communication", Unit::Nanoseconds),
            ("copy_ns", "Copies", Unit::Nanoseconds),
            ("idle_ns", "Idle", Unit::Nanoseconds),
            (
                "unknown_ns",
                if gpus.iter().any(|gpu| gpu.unknown > 0) {
                    "Of that, unknown"
                } else {
                    ""
                },
                Unit::Nanoseconds,
            ),
        ],
    );
    for gpu in gpus {
        let [compute, communication, copies, idle] = gpu.parts;
        table.push(
            cells![
                gpu.agent.as_str(),
                gpu.length(),
                compute,
                communication,
                copies,
                idle,
                gpu.unknown
            ],
            Some(Spot::Span(gpu.span, None)),
        );
    }
    table
}

/// Its name and its domain.
fn in_words(system: &SystemTrace, activity: Activity) -> (&str, Option<&'static str>) {
    match activity {
        Activity::In(name, class) => (system.name(name), Some(Domain::from_class(class).name())),
        Activity::Untraced => ("(untraced code)", None),
        Activity::LostKernels => ("(unknown: lost kernels may have run)", None),
        Activity::UnknownThread => ("(no launching call)", None),
    }
}

fn idle_table(system: &SystemTrace, idle: &Idle) -> Table {
    let mut table = Table::new(
        "idle",
        "Idle time",
        "By the innermost call or range of the thread that launched the next work. After the launch, the host is not the cause.",
        &[
            ("name", "The host was in", Unit::Text),
            ("domain", "Domain", Unit::Text),
            ("idle_ns", "Idle", Unit::Nanoseconds),
            ("share", "Share", Unit::Share),
            ("gaps", "Gaps", Unit::Number),
            ("after_launch_ns", "After the launch", Unit::Nanoseconds),
        ],
    );
    let mut sums = Vec::from_iter(&idle.sums);
    let all = idle
        .sums
        .values()
        .map(|sum| i128::from(sum.ticks))
        .sum::<i128>();
    sums.sort_by_key(|&(&activity, sum)| (Reverse(sum.ticks), in_words(system, activity)));
    for (&activity, sum) in sums {
        let (name, domain) = in_words(system, activity);
        table.push(
            cells![
                name,
                domain,
                sum.ticks,
                ratio(sum.ticks, all),
                sum.gaps,
                sum.after_launch
            ],
            sum.longest.1,
        );
    }
    table
}

fn gap_table(system: &SystemTrace, idle: &Idle) -> Table {
    let mut table = Table::new(
        "gaps",
        "Longest gaps",
        "With what took most of each, and the work that ended it.",
        &[
            ("during", "The host was in", Unit::Text),
            ("next", "Next work", Unit::Kernel),
            ("track", "Track", Unit::Text),
            ("start_ns", "", Unit::Id),
            ("at_ns", "At", Unit::Nanoseconds),
            ("duration_ns", "Duration", Unit::Nanoseconds),
        ],
    );
    for gap in &idle.longest {
        let queue = system.track(gap.queue);
        let (during, _) = in_words(system, gap.during);
        let Span { start, end } = gap.span;
        let cells = cells![
            during,
            system.name(gap.next),
            &*queue.name,
            (start - queue.offset).0,
            (start - system.details.span.start).0,
            (end - start).0
        ];
        table.push(cells, Some(Spot::Span(gap.span, Some(gap.queue))));
    }
    table
}

fn range_table(system: &SystemTrace, ranges: &RangeSums) -> Table {
    let mut table = Table::new(
        "ranges",
        "Ranges",
        "The GPU work that each ROCTx range or operator launched itself, and with the ranges inside it.",
        &[
            ("name", "Range or operator", Unit::Text),
            ("launches", "Launches", Unit::Number),
            ("gpu_ns", "GPU time", Unit::Nanoseconds),
            ("share", "Share", Unit::Share),
            ("inclusive_ns", "With inner ranges", Unit::Nanoseconds),
        ],
    );
    let name_of = |launcher: &Launcher| match *launcher {
        Launcher::Range(name) => system.name(name),
        Launcher::OutsideRanges => "(outside all ranges)",
        Launcher::Unknown => "(launch not in the trace)",
    };
    let mut sums = Vec::from_iter(
        ranges
            .iter()
            .map(|(launcher, sum)| (name_of(launcher), sum)),
    );
    let has_ranges = ranges
        .keys()
        .any(|launcher| matches!(launcher, Launcher::Range(_)));
    sums.sort_by_key(|&(name, sum)| (Reverse((sum.own_ns, sum.inclusive_ns)), name));
    let all: i128 = sums.iter().map(|(_, sum)| i128::from(sum.own_ns)).sum();
    for (name, sum) in sums.into_iter().filter(|_| has_ranges) {
        table.push(
            cells![
                name,
                sum.launches,
                sum.own_ns,
                ratio(sum.own_ns, all),
                sum.inclusive_ns
            ],
            sum.longest.map(|(_, id)| Spot::Event(id)),
        );
    }
    table
}
