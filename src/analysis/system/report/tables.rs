//! The tables of each GPU's time, and of its idle time.

use std::cmp::Reverse;

use super::idle::{Activity, Idle};
use crate::analysis::report::{GpuTime, ratio};
use crate::table::{Spot, Table, Unit, cells};
use crate::trace::Span;
use crate::trace::system::{Domain, SystemTrace};

pub fn gpu_table(gpus: &[GpuTime]) -> Table {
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

pub fn idle_table(system: &SystemTrace, idle: &Idle) -> Table {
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

pub fn gap_table(system: &SystemTrace, idle: &Idle) -> Table {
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
