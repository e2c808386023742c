//! The rules about the operators of a framework. Each case names an operator, its shape and its line
//! of Python.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::messages::Messages;
use crate::analysis::report::{Finding, listed, ratio, whole_percent};
use crate::analysis::system::operators::{
    Family, Inputs, Label, Labeller, Pass, ShapeRow, is_frame_of_program, operator_name,
};
use crate::analysis::system::work::{FrameKind, Part, Work, distinct, with_gaps};
use crate::table::Spot;
use crate::text::format::{self, counted, nanoseconds};
use crate::text::names;
use crate::trace::system::SystemTrace;
use crate::trace::{EventId, Span, Ticks};

const CASES_LISTED: usize = 3;
/// Tuned kernels reach about half of a data sheet's roof, and one under this share is far from it.
const FAR_SHARE: f64 = 0.3;
const REACHABLE_SHARE: f64 = 0.5;
/// A run has so many element-wise kernels in a row, each shorter than this and with shorter gaps.
const LEAST_RUN: usize = 4;
const SMALL_KERNEL_NS: i64 = 10_000;
const SHORT_GAP_NS: i64 = 150_000;

/// Operators that hand the host a value from the GPU, each as a user would write it.
const READS: [(&str, &str); 6] = [
    ("aten::item", ".item()"),
    ("aten::_local_scalar_dense", ".item()"),
    ("aten::nonzero", "nonzero()"),
    ("aten::equal", "torch.equal()"),
    ("aten::_to_copy", ".cpu()"),
    ("aten::copy_", "copy_() to the host"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Rule {
    BlockingRead,
    SmallKernels,
    DataLoader,
    ExposedAllReduce,
}

#[derive(Default)]
struct Case {
    ticks: i64,
    count: u64,
    /// The numbers of its steps.
    steps: BTreeSet<u32>,
    largest: Option<(i64, EventId)>,
}

/// By rule and by what the case is, in words.
#[derive(Default)]
pub struct Cases(FxHashMap<(Rule, String), Case>);

impl Cases {
    /// `work` is that of one GPU, in order of start.
    pub fn of(labeller: &mut Labeller<'_, '_>, work: &[Work], messages: &Messages) -> Self {
        let mut cases = Self::default();
        let loading = loader_waits(labeller.system, work);
        cases.check_gaps(labeller, work, &loading);
        cases.check_small_kernels(labeller, work);
        cases.check_all_reduces(labeller, work, messages);
        cases
    }

    pub fn join(&mut self, other: Self) {
        for (key, other) in other.0 {
            let case = self.0.entry(key).or_default();
            case.ticks = case.ticks.saturating_add(other.ticks);
            case.count += other.count;
            case.steps.extend(other.steps);
            case.largest = case.largest.max(other.largest);
        }
    }

    /// `step` is that of the work, and `id` is where the case leads.
    fn add(&mut self, rule: Rule, what: String, ticks: i64, step: Option<u32>, id: EventId) {
        if ticks > 0 {
            let case = self.0.entry((rule, what)).or_default();
            case.ticks = case.ticks.saturating_add(ticks);
            case.count += 1;
            case.steps.extend(step);
            case.largest = case.largest.max(Some((ticks, id)));
        }
    }

    fn check_gaps(
        &mut self,
        labeller: &mut Labeller<'_, '_>,
        work: &[Work],
        loading: &[LoaderWait],
    ) {
        let system = labeller.system;
        for (at, (next, gap)) in with_gaps(work)
            .enumerate()
            .filter(|(_, (next, gap))| !gap.is_empty() && next.gap.counts())
        {
            // Once the next work is launched, the host is not what the GPU waits for.
            let Some(waiting) = next
                .launch_time(system)
                .map(|time| Span::new(gap.start, time.min(gap.end)))
            else {
                continue;
            };
            let mut rest = waiting.length().0;
            let first = loading.partition_point(|wait| wait.span.end <= waiting.start);
            for wait in loading[first..]
                .iter()
                .take_while(|wait| wait.span.start < waiting.end)
            {
                let ticks = wait.span.intersection(waiting).length().0.max(0);
                self.add(
                    Rule::DataLoader,
                    wait.what.clone(),
                    ticks,
                    next.step,
                    wait.id,
                );
                rest -= ticks;
            }
            let before = &work[at - 1];
            if rest > 0
                && let Some((call, id)) = blocking_read(labeller, before)
            {
                let label = labeller.label(before);
                let sizes = Inputs::of(label.signature)
                    .tensor(0)
                    .map(|tensor| format!(" of {}", counted(tensor.count(), "value")));
                let what = format!(
                    "{call}{}{}",
                    sizes.unwrap_or_default(),
                    place_of(label.source.0)
                );
                self.add(
                    Rule::BlockingRead,
                    what,
                    rest + (gap.end - waiting.end).0,
                    before.step,
                    id,
                );
            }
        }
    }

    fn check_small_kernels(&mut self, labeller: &mut Labeller<'_, '_>, work: &[Work]) {
        let system = labeller.system;
        let mut families = FxHashMap::default();
        let mut is_small = |own: &Work| {
            own.part == Part::Compute && own.span.length().0 < SMALL_KERNEL_NS && {
                let label = labeller.label_without_inputs(own);
                let family = *families
                    .entry((label.signature.operator, own.name))
                    .or_insert_with(|| label.family(system));
                label.owner.is_operator()
                    && matches!(
                        family,
                        Family::Elementwise | Family::Reduction | Family::Copy
                    )
            }
        };
        let marked = Vec::from_iter(work.iter().map(|own| (own, is_small(own))));
        let goes_on = |&(earlier, is_earlier_small): &(&Work, bool),
                       &(later, is_small): &(&Work, bool)| {
            is_earlier_small
                && is_small
                && earlier.id.track == later.id.track
                && later.gap.counts()
                && (later.span.start - earlier.span.end).0 < SHORT_GAP_NS
        };
        for run in marked
            .chunk_by(goes_on)
            .filter(|run| run.len() >= LEAST_RUN)
        {
            let first = run[0].0;
            let span = first.span.hull(run[run.len() - 1].0.span);
            let longest = run
                .iter()
                .map(|(own, _)| own.span.length())
                .max()
                .unwrap_or(Ticks(0));
            let what = format!(
                "{} kernels from {}",
                run.len(),
                in_words(&labeller.label(first))
            );
            self.add(
                Rule::SmallKernels,
                what,
                span.length().0 - longest.0,
                first.step,
                first.id,
            );
        }
    }

    fn check_all_reduces(
        &mut self,
        labeller: &mut Labeller<'_, '_>,
        work: &[Work],
        messages: &Messages,
    ) {
        if messages.is_empty() {
            return;
        }
        let contexts = labeller.contexts;
        let is_backward = |own: &Work| contexts.get(own.frame()).pass != Pass::Forward;
        let training_steps = distinct(work, |own| is_backward(own).then_some(own.step));
        let computing = super::gpu_time::union(
            work.iter()
                .filter(|own| own.part == Part::Compute)
                .map(|own| own.span),
        );
        for own in work
            .iter()
            .filter(|own| own.part == Part::Communication && training_steps.contains(&own.step))
        {
            let Some(message) = messages
                .get(&own.id)
                .filter(|message| message.operation == "all_reduce")
            else {
                continue;
            };
            let first = computing.partition_point(|span| span.end <= own.span.start);
            let beside = computing[first..]
                .iter()
                .take_while(|span| span.start < own.span.end);
            let exposed = own.span.length().0
                - beside
                    .map(|span| span.intersection(own.span).length().0)
                    .sum::<i64>();
            if 2 * exposed > own.span.length().0 {
                let size = message
                    .bytes
                    .map(|bytes| format!(" of {}", format::bytes(bytes)));
                let what = format!(
                    "an all-reduce{}{}",
                    size.unwrap_or_default(),
                    place_of(labeller.label(own).source.0)
                );
                self.add(Rule::ExposedAllReduce, what, exposed, own.step, own.id);
            }
        }
    }

    /// `whole` is the time of all GPUs, and `steps` the most that one of them has.
    pub fn findings(&self, whole: i128, steps: usize) -> Vec<Finding> {
        let mut cases = Vec::from_iter(&self.0);
        cases.sort_by_key(|&((rule, what), case)| (rule, Reverse(case.ticks), what));
        let finding = |cases: &[(&(Rule, String), &Case)]| {
            let ticks: i128 = cases.iter().map(|(_, case)| i128::from(case.ticks)).sum();
            let time = nanoseconds(ticks);
            let described = cases.iter().take(CASES_LISTED).map(|((_, what), case)| {
                let in_steps = if steps > 1 && !case.steps.is_empty() {
                    format!(" in {} of {steps} steps", case.steps.len())
                } else {
                    String::new()
                };
                format!(
                    "{what} ({}, {}{in_steps})",
                    nanoseconds(case.ticks),
                    counted(case.count, "time")
                )
            });
            let list = with_others(described, cases.len());
            let (id, title, evidence, advice) = match cases[0].0.0 {
                Rule::BlockingRead => (
                    "blocking_read",
                    "Reading a value on the host stalls the GPU",
                    format!("The GPU ran dry for {time} after {list}."),
                    "Keep the value on the GPU, read it only every few steps, or copy it with non_blocking=True and read it later.",
                ),
                Rule::SmallKernels => (
                    "small_kernels",
                    "Runs of small element-wise kernels could be one",
                    format!(
                        "Each run takes longer than its longest kernel, by {time} in all: {list}."
                    ),
                    "Fuse them with torch.compile, or capture the step in a graph.",
                ),
                Rule::DataLoader => (
                    "data_loader",
                    "The GPU waits for the data loader",
                    format!("It idled for {time} while the host was in {list}."),
                    "Give the DataLoader more workers and pin_memory=True, and fetch the next batch while the GPU works.",
                ),
                Rule::ExposedAllReduce => (
                    "exposed_all_reduce",
                    "All-reduces do not overlap the backward pass",
                    format!(
                        "No kernel computes during {time} of {list}. That includes any wait for a later rank."
                    ),
                    "Reduce gradients as they become ready: use smaller buckets (bucket_cap_mb), and see in Ranks whether one rank is late.",
                ),
            };
            Finding {
                id,
                title: title.to_owned(),
                share: ratio(ticks, whole),
                evidence,
                advice: advice.to_owned(),
                spot: cases[0].1.largest.map(|(_, id)| Spot::Event(id)),
            }
        };
        cases
            .chunk_by(|left, right| left.0.0 == right.0.0)
            .map(finding)
            .collect()
    }
}

/// The GEMMs, attentions and convolutions that are far from their roofs.
pub fn far_from_roof(rows: &[ShapeRow<'_>], whole: i128) -> Option<Finding> {
    let is_far = |row: &&ShapeRow<'_>| {
        row.shape.family.uses_matrix_units()
            && row.share_of_roof().is_some_and(|share| share < FAR_SHARE)
    };
    let mut far = Vec::from_iter(rows.iter().filter(is_far));
    far.sort_by_key(|row| Reverse(row.saving_ns(REACHABLE_SHARE)));
    let worst = far.first()?;
    let saving: i128 = far
        .iter()
        .filter_map(|row| row.saving_ns(REACHABLE_SHARE))
        .map(i128::from)
        .sum();
    let described = far.iter().take(CASES_LISTED).map(|row| {
        let share = whole_percent(row.share_of_roof().unwrap_or(0.0));
        format!(
            "{}{} ({share} of its roof, {} in {})",
            row.shape.in_words(),
            place_of(row.source),
            nanoseconds(row.sum.gpu_ns),
            counted(row.sum.shape_calls, "call")
        )
    });
    let is_short = worst.shape.roof()?.seconds * 1e9 < SMALL_KERNEL_NS as f64;
    let is_one_family = far.iter().all(|row| row.shape.family == worst.shape.family);
    let subject = match worst.shape.family {
        _ if !is_one_family => "Matrix operators run",
        Family::Gemm => "GEMMs run",
        Family::Attention => "Attention runs",
        _ => "Convolutions run",
    };
    Some(Finding {
        id: "far_from_roof",
        title: format!("{subject} far from the GPU's roof"),
        share: ratio(saving, whole),
        evidence: format!("At half of their roofs these would save {}: {}.", nanoseconds(saving), with_others(described, far.len())),
        advice: if is_short {
            "At their roof these calls would take only microseconds, so fixed costs weigh much. Raise the batch size, or join them into fewer and larger calls."
        } else {
            "Tune the library for these shapes (PYTORCH_TUNABLEOP_ENABLED=1, MIOpen's find mode), pad sizes to multiples of 64, or try another attention backend."
        }
        .to_owned(),
        spot: worst.sum.longest.map(|(_, id)| Spot::Event(id)),
    })
}

fn with_others(first: impl Iterator<Item = String>, count: usize) -> String {
    let others = (count > CASES_LISTED).then(|| counted((count - CASES_LISTED) as u64, "other"));
    listed(first.chain(others))
}

/// ` in model.py(12): forward`, or nothing.
fn place_of(source: &str) -> String {
    if source.is_empty() {
        String::new()
    } else {
        format!(" in {}", names::last_parts(source))
    }
}

fn in_words(label: &Label<'_>) -> String {
    let call = format!(
        "{} {}",
        label.owner.name(),
        Inputs::of(label.signature).in_words()
    );
    format!("{}{}", call.trim_end(), place_of(label.source.0))
}

/// The call as a user would write it, and its event, if the host waited for this copy from the GPU.
fn blocking_read(labeller: &Labeller<'_, '_>, work: &Work) -> Option<(&'static str, EventId)> {
    let system = labeller.system;
    if work.part != Part::Copy {
        return None;
    }
    let name = system.name(work.name);
    let is_to_host = || {
        ["DtoH", "DeviceToHost", "DEVICE_TO_HOST"]
            .iter()
            .any(|word| name.contains(word))
    };
    let operators = labeller
        .tree
        .stack(work.frame())
        .filter(|frame| frame.kind == FrameKind::Operator && frame.span.end >= work.span.end);
    let reads = operators.filter_map(|frame| {
        let operator = operator_name(system.name(frame.name));
        let &(_, call) = READS.iter().find(|&&(name, _)| name == operator)?;
        // The others always read, whatever the profiler calls their copy.
        (!operator.contains("copy") || is_to_host()).then_some((call, frame.id))
    });
    reads.last()
}

struct LoaderWait {
    /// On the shared clock.
    span: Span,
    id: EventId,
    what: String,
}

/// On the threads that launched this work, in order of time.
fn loader_waits(system: &SystemTrace, work: &[Work]) -> Vec<LoaderWait> {
    let is_loader = |name: &str| {
        name.starts_with("enumerate(DataLoader)")
            || name.contains("utils/data/dataloader.py") && name.ends_with("__next__")
    };
    let names = BTreeSet::from_iter(
        (0..system.name_count() as u32).filter(|&name| is_loader(system.name(name))),
    );
    let mut waits = Vec::new();
    if names.is_empty() {
        return waits;
    }
    for thread in distinct(work, |own| Some(own.origin?.thread)) {
        let track = system.track(thread);
        system.for_each_on(thread, Span::ALL, |id, event, _| {
            if names.contains(&event.name) {
                let callers = system
                    .running_at(thread, event.start)
                    .filter(|caller| caller.id.lane < id.lane);
                let source = callers
                    .map(|caller| system.name(caller.event.name))
                    .filter(|name| is_frame_of_program(name))
                    .last();
                let span = Span::new(event.start, event.end()) + track.offset;
                waits.push(LoaderWait {
                    span,
                    id,
                    what: format!("the DataLoader{}", place_of(source.unwrap_or_default())),
                });
            }
        });
    }
    waits.sort_by_key(|wait| (wait.span.start, Reverse(wait.span.end)));
    // The range lies inside the Python frame.
    waits.dedup_by(|inner, outer| inner.span.start < outer.span.end);
    waits
}
