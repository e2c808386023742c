//! Finding the ranges of each process that are its steps.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use rustc_hash::FxHashMap;

use super::{Phase, Step, StepSource};
use crate::analysis::system::work::{STEP_PREFIX, is_operator_name};
use crate::trace::system::{
    ArgumentReader, BranchId, Domain, Record, Recorder, SystemTrace, TrackKind,
};
use crate::trace::{EventId, Span, Time};

/// Of the launches between the first range of a name and its last, those inside the ranges.
const LEAST_INNER_SHARE: f64 = 0.8;
/// Of all launches of the process.
const LEAST_WHOLE_SHARE: f64 = 0.3;
const MOST_CANDIDATES: usize = 32;
/// JAX's `StepTraceAnnotation` has this argument.
const STEP_NUMBER: &str = "step_num";

#[derive(Clone, Copy)]
struct Range {
    /// On the shared clock.
    span: Span,
    id: EventId,
    record: Record,
    name: u32,
}

/// By process, in order of time, and without their GPU work. `chosen_name` is a part of the name of
/// the ranges that the user takes as steps.
pub fn marked_steps(system: &SystemTrace, chosen_name: &str) -> BTreeMap<BranchId, Vec<Step>> {
    let mut steps = BTreeMap::new();
    if !system.has_domain(Domain::Marker) {
        return steps;
    }
    let has_step_numbers = system.argument_keys().contains(STEP_NUMBER);
    let mut launches = None;
    for (process, ranges) in ranges_by_process(system, chosen_name) {
        let named = |is_step: fn(&str) -> bool| {
            Vec::from_iter(
                ranges
                    .iter()
                    .copied()
                    .filter(|range| is_step(system.name(range.name))),
            )
        };
        let serving = named(|name| phase_of(name).is_some());
        let mut arguments = ArgumentReader::new(system);
        let mut number_of = |range: &Range| arguments.read(range.record, [STEP_NUMBER])[0]?.whole();
        let mut source = StepSource::Named;
        let mut found = ranges.clone();
        if chosen_name.is_empty() {
            source = StepSource::Marker;
            found = named(|name| name.starts_with(STEP_PREFIX));
            if found.is_empty() {
                source = StepSource::Range;
                found = serving.clone();
            }
            if found.is_empty() && has_step_numbers {
                found.extend(ranges.iter().filter(|range| number_of(range).is_some()));
            }
            // The ranges in a trace of JAX are those of its runtime.
            if found.is_empty() && system.details.header.recorder != Some(Recorder::Jax) {
                let launches = launches.get_or_insert_with(|| launch_times(system));
                found = repeating(
                    system,
                    &ranges,
                    launches.get(&process).map_or(&[], Vec::as_slice),
                );
            }
        }
        let step = |(range, position): (Range, i64)| {
            let name = system.name(range.name);
            let in_name = name
                .strip_prefix(STEP_PREFIX)
                .and_then(|rest| rest.split(',').next()?.parse().ok());
            let first_inside = serving.partition_point(|other| other.span.start < range.span.start);
            let inside = serving[first_inside..]
                .iter()
                .take_while(|other| other.span.start < range.span.end);
            let phases = inside.filter_map(|other| phase_of(system.name(other.name)));
            Step {
                number: in_name.or_else(|| number_of(&range)).unwrap_or(position),
                name: name.to_owned(),
                range: Some(range.id),
                host: Some(range.span),
                phase: phases.reduce(|one, other| if one == other { one } else { Phase::Mixed }),
                ..Step::new(
                    system.track(range.id.track).place.source,
                    Some(process),
                    source,
                )
            }
        };
        if !found.is_empty() {
            steps.insert(
                process,
                outermost(found).into_iter().zip(1..).map(step).collect(),
            );
        }
    }
    steps
}

/// Each list is in order of start.
fn ranges_by_process(system: &SystemTrace, chosen_name: &str) -> BTreeMap<BranchId, Vec<Range>> {
    let mut by_process = BTreeMap::<_, Vec<Range>>::new();
    let mut is_wanted = FxHashMap::default();
    let is_candidate = |name: &str| {
        if chosen_name.is_empty() {
            !is_operator_name(name)
        } else {
            name.contains(chosen_name)
        }
    };
    for (thread, track) in system
        .tracks()
        .filter(|(_, track)| track.kind() == TrackKind::Thread)
    {
        system.for_each_on(thread, Span::ALL, |id, event, record| {
            let is_range = event.class == Domain::Marker as u32
                || !chosen_name.is_empty() && event.class == Domain::Host as u32;
            if is_range
                && event.duration.0 > 0
                && *is_wanted
                    .entry(event.name)
                    .or_insert_with(|| is_candidate(system.name(event.name)))
            {
                let span = Span::new(event.start, event.end()) + track.offset;
                by_process.entry(track.branch).or_default().push(Range {
                    span,
                    id,
                    record,
                    name: event.name,
                });
            }
        });
    }
    for ranges in by_process.values_mut() {
        ranges.sort_unstable_by_key(|range| (range.span.start, Reverse(range.span.end), range.id));
    }
    by_process
}

/// Drops those that begin inside an earlier one.
fn outermost(mut ranges: Vec<Range>) -> Vec<Range> {
    // A profiler may begin a step a moment before it ends the one before.
    ranges.dedup_by(|later, earlier| {
        (earlier.span.end - later.span.start).0 > later.span.length().0 / 2
    });
    ranges
}

/// From the ranges of SGLang, `step[DECODE bs=32]`, and of vLLM,
/// `execute_context_1(128)_generation_3(3)`.
fn phase_of(name: &str) -> Option<Phase> {
    if let Some(mode) = name.strip_prefix("step[") {
        return Some(match mode.split([' ', ']']).next()? {
            "DECODE" => Phase::Decode,
            "EXTEND" | "PREFILL" | "SPLIT_PREFILL" => Phase::Prefill,
            "MIXED" => Phase::Mixed,
            _ => Phase::Other,
        });
    }
    let counts = name.strip_prefix("execute_")?;
    let has_requests = |word: &str| {
        let digits = counts
            .split_once(word)?
            .1
            .split(|letter: char| !letter.is_ascii_digit())
            .next()?;
        Some(digits.parse::<u64>().ok()? > 0)
    };
    Some(
        match (has_requests("context_")?, has_requests("generation_")?) {
            (true, true) => Phase::Mixed,
            (true, false) => Phase::Prefill,
            (false, true) => Phase::Decode,
            (false, false) => Phase::Other,
        },
    )
}

/// By process, in order and on the shared clock.
fn launch_times(system: &SystemTrace) -> BTreeMap<BranchId, Vec<Time>> {
    let mut by_process = BTreeMap::<_, Vec<Time>>::new();
    for source in BTreeSet::from_iter(system.tracks().map(|(_, track)| track.place.source)) {
        let Ok(()) = system.for_each_launch(source, |launch| {
            let thread = system.track(launch.thread);
            by_process
                .entry(thread.branch)
                .or_default()
                .push(launch.time + thread.offset);
            Ok::<_, Infallible>(())
        });
    }
    for times in by_process.values_mut() {
        times.sort_unstable();
    }
    by_process
}

/// The ranges of one name, numbers aside, that follow each other and hold nearly all launches.
fn repeating(system: &SystemTrace, ranges: &[Range], launches: &[Time]) -> Vec<Range> {
    let mut stems = FxHashMap::default();
    let mut positions = FxHashMap::default();
    let mut groups = Vec::<Vec<Range>>::new();
    for range in ranges {
        let group = *positions.entry(range.name).or_insert_with(|| {
            let stem = system
                .name(range.name)
                .replace(|letter: char| letter.is_ascii_digit(), "");
            *stems.entry(stem).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            })
        });
        groups[group].push(*range);
    }
    let is_named_a_step = |group: &[Range]| {
        let name = system.name(group[0].name).to_lowercase();
        name.contains("step") || name.contains("iter")
    };
    let mut groups = Vec::from_iter(groups.into_iter().map(outermost));
    groups.retain(|group| group.len() >= if is_named_a_step(group) { 2 } else { 3 });
    groups.sort_by_cached_key(|group| {
        Reverse(
            group
                .iter()
                .map(|range| i128::from(range.span.length().0))
                .sum::<i128>(),
        )
    });
    groups.truncate(MOST_CANDIDATES);
    let count_in = |span: Span| {
        launches.partition_point(|&time| time < span.end)
            - launches.partition_point(|&time| time < span.start)
    };
    let rate = |group: Vec<Range>| {
        let inside: usize = group.iter().map(|range| count_in(range.span)).sum();
        let between = count_in(group[0].span.hull(group[group.len() - 1].span));
        let least =
            (between as f64 * LEAST_INNER_SHARE).max(launches.len() as f64 * LEAST_WHOLE_SHARE);
        let launching = group
            .iter()
            .filter(|range| count_in(range.span) > 0)
            .count();
        (2 * launching > group.len() && inside as f64 >= least).then(|| {
            (
                Reverse((is_named_a_step(&group), inside)),
                group.len(),
                group,
            )
        })
    };
    let best = groups
        .into_iter()
        .filter_map(rate)
        .min_by_key(|&(rating, count, _)| (rating, count));
    best.map(|(.., group)| group).unwrap_or_default()
}
