//! Who waits for whom in collectives, and how the hosts' clocks were related.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::messages::{Messages, message_table};
use crate::analysis::report::{Finding, Report, listed, percent, ratio};
use crate::analysis::system::steps::StepKey;
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::{counted, grouped, nanoseconds};
use crate::text::names;
use crate::trace::system::{Basis, Collectives, Series, SystemTrace};
use crate::trace::{EventId, Span};

/// A straggler is named in a finding if it causes this much of all waiting.
const STRAGGLER_SHARE: f64 = 0.6;

#[derive(Clone, Copy, Default)]
struct RankSum {
    collectives: u64,
    waiting: i64,
    transfer: i64,
    times_last: u64,
    /// The waiting of the others at those times.
    caused: i64,
    worst: Option<(i64, EventId)>,
}

pub fn basis_in_words(basis: Basis) -> String {
    match basis {
        Basis::Reference => "the reference".to_owned(),
        Basis::FirstEvents => "first events side by side".to_owned(),
        Basis::FirstKernels => "first kernels side by side".to_owned(),
        Basis::WallClock => "time of day, as recorded".to_owned(),
        Basis::Collectives(count) => format!("the ends of {}", counted(count as u64, "collective")),
        Basis::Exported => "as it was exported".to_owned(),
        Basis::Hand => "set by hand".to_owned(),
    }
}

/// `whole` is the time of all GPUs. Returns how long the other ranks waited for each step.
pub fn add_to(
    report: &mut Report,
    system: &SystemTrace,
    range: Span,
    whole: i128,
    messages: &Messages,
) -> FxHashMap<StepKey, i64> {
    let mut matches = Matches::default();
    let all = Collectives::of(system);
    let mut by_name = Table::new(
        "collectives",
        "Collectives",
        "Until the last rank arrives the others wait. The rest is transfer. Times are sums over the ranks.",
        &[
            ("name", "Collective", Unit::Kernel),
            ("group", "Group", Unit::Text),
            ("ranks", "Ranks", Unit::Number),
            ("calls", "Calls", Unit::Number),
            ("waiting_ns", "Waiting", Unit::Nanoseconds),
            ("transfer_ns", "Transfer", Unit::Nanoseconds),
            ("straggler", "Straggler", Unit::Text),
        ],
    );
    let mut sums = vec![RankSum::default(); all.ranks.len()];
    for series in all.series.iter().filter(|series| series.calls.len() > 1) {
        let own = match split(system, &all, series, range, &mut matches) {
            Ok(own) => own,
            Err(cause) => {
                report.notes.push(format!(
                    "No {} is matched: {cause}.",
                    names::short(&series.name)
                ));
                continue;
            }
        };
        let Some((&last, sum)) = own.iter().max_by_key(|(_, sum)| sum.caused) else {
            continue;
        };
        let total =
            |figure: fn(&RankSum) -> i64| own.values().map(figure).fold(0, i64::saturating_add);
        let straggler = (sum.caused > 0).then_some(&*all.ranks[last].name);
        let cells = cells![
            &*series.name,
            &*series.group,
            own.len(),
            sum.collectives,
            total(|it| it.waiting),
            total(|it| it.transfer),
            straggler
        ];
        by_name.push(cells, sum.worst.map(|(_, id)| Spot::Event(id)));
        for (rank, sum) in own {
            sums[rank].join(sum);
        }
    }
    let mut by_rank = Table::new(
        "ranks",
        "Ranks",
        "The straggler comes first: the rank that the others waited for most.",
        &[
            ("rank", "Rank", Unit::Text),
            ("host", "Host", Unit::Text),
            ("collectives", "Collectives", Unit::Number),
            ("waiting_ns", "Waiting", Unit::Nanoseconds),
            ("transfer_ns", "Transfer", Unit::Nanoseconds),
            ("times_last", "Times last", Unit::Number),
            ("caused_waiting_ns", "Others waited", Unit::Nanoseconds),
        ],
    );
    let mut ranks = Vec::from_iter(
        all.ranks
            .iter()
            .zip(sums)
            .filter(|(_, sum)| sum.collectives > 0),
    );
    ranks.sort_by_key(|(_, sum)| Reverse(sum.caused));
    for (rank, sum) in &ranks {
        let cells = cells![
            &*rank.name,
            &*system.branch(rank.host).name,
            sum.collectives,
            sum.waiting,
            sum.transfer,
            sum.times_last,
            sum.caused
        ];
        by_rank.push(cells, sum.worst.map(|(_, id)| Spot::Event(id)));
    }
    let waiting: i128 = ranks.iter().map(|(_, sum)| i128::from(sum.waiting)).sum();
    let straggler = ranks
        .first()
        .filter(|(_, sum)| ratio(sum.caused, waiting) >= STRAGGLER_SHARE);
    report.findings.extend(straggler.map(|(rank, sum)| Finding {
        id: "straggler",
        title: format!("The other ranks wait for {}", rank.name),
        share: ratio(sum.caused, whole),
        evidence: format!(
            "It was last in {} of {}, for which the others waited {} in all. That is {} of all waiting.",
            grouped(sum.times_last),
            counted(sum.collectives, "collective"),
            nanoseconds(sum.caused),
            percent(sum.caused, waiting)
        ),
        advice: "Compare its kernels and its host with another rank's: look for more work, \
            a slower GPU, or a late input.".to_owned(),
        spot: sum.worst.map(|(_, id)| Spot::Event(id)),
    }));
    let mut clocks = Table::new(
        "clocks",
        "Clocks",
        "Recorded times plus the offset give the timeline's.",
        &[
            ("host", "Host", Unit::Text),
            ("offset_ns", "Offset, ns", Unit::Number),
            ("aligned_by", "Aligned by", Unit::Text),
        ],
    );
    for (host, clock) in system
        .clocks()
        .into_iter()
        .filter(|_| system.has_several_hosts())
    {
        clocks.push(
            cells![
                &*system.branch(host).name,
                clock.offset.0,
                basis_in_words(clock.basis)
            ],
            None,
        );
    }
    let by_size = message_table(system, &all, &matches.kernels, messages, range);
    let mut waited = FxHashMap::<StepKey, i64>::default();
    for (id, ticks) in matches.caused {
        if let Some(step) = messages.get(&id).and_then(|message| message.step) {
            let sum = waited.entry(step).or_default();
            *sum = sum.saturating_add(ticks);
        }
    }
    report.rank_tables.extend(
        [by_rank, by_name, by_size, clocks]
            .into_iter()
            .filter(|table| !table.rows.is_empty()),
    );
    waited
}

/// The collectives that several ranks share.
#[derive(Default)]
struct Matches {
    /// For each, the kernel of every rank.
    kernels: Vec<Vec<EventId>>,
    /// The kernel of the last rank, and how long the others waited for it.
    caused: Vec<(EventId, i64)>,
}

impl RankSum {
    fn join(&mut self, other: Self) {
        self.collectives += other.collectives;
        self.times_last += other.times_last;
        self.waiting = self.waiting.saturating_add(other.waiting);
        self.transfer = self.transfer.saturating_add(other.transfer);
        self.caused = self.caused.saturating_add(other.caused);
        self.worst = self.worst.max(other.worst);
    }
}

/// By rank, over the collectives that overlap the range. Fails with the reason why none is matched.
fn split(
    system: &SystemTrace,
    all: &Collectives,
    series: &Series,
    range: Span,
    matches: &mut Matches,
) -> Result<BTreeMap<usize, RankSum>, String> {
    let Some(count) = series.matched() else {
        let mut by_count = BTreeMap::new();
        for (&rank, calls) in &series.calls {
            by_count.entry(calls.len()).or_insert(rank);
        }
        let counts = by_count
            .into_iter()
            .map(|(count, rank)| format!("{} has {}", all.ranks[rank].name, grouped(count as u64)));
        return Err(format!("the counts differ, as {}", listed(counts)));
    };
    let mut sums = BTreeMap::<usize, RankSum>::new();
    let mut apart = 0;
    let mut own = Matches::default();
    for nth in 0..count {
        let calls = series.calls.iter().map(|(&rank, calls)| {
            (
                rank,
                calls[nth].0 + system.track(calls[nth].1.track).offset,
                calls[nth].1,
            )
        });
        let Some((last, latest, id)) = calls.clone().max_by_key(|&(_, span, _)| span.start) else {
            break;
        };
        apart += usize::from(calls.clone().any(|(_, span, _)| span.end < latest.start));
        if calls.clone().any(|(_, span, _)| span.overlaps(range)) {
            own.kernels.push(calls.clone().map(|(.., id)| id).collect());
            let mut caused = 0_i64;
            for (rank, span, _) in calls {
                let waiting = (latest.start.min(span.end) - span.start).0;
                caused = caused.saturating_add(waiting);
                sums.entry(rank).or_default().join(RankSum {
                    collectives: 1,
                    waiting,
                    transfer: span.length().0 - waiting,
                    ..RankSum::default()
                });
            }
            own.caused.push((id, caused));
            sums.entry(last).or_default().join(RankSum {
                times_last: (caused > 0).into(),
                caused,
                worst: Some((caused, id)),
                ..RankSum::default()
            });
        }
    }
    if apart * 2 > count {
        Err(
            "most do not overlap in time, so the clocks are off or the runs are separate"
                .to_owned(),
        )
    } else {
        matches.kernels.extend(own.kernels);
        matches.caused.extend(own.caused);
        Ok(sums)
    }
}
