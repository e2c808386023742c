//! The memory that PyTorch's allocator had handed out on each GPU, and what held it at the peak.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::operators::{Contexts, MODULE_SEPARATOR, operator_name};
use super::work::{CallTree, FrameKind, ThreadSweep};
use crate::table::{Spot, Table, Unit, cells};
use crate::trace::system::{ArgumentReader, MEMORY_EVENT, MemoryEvent, SystemTrace, TrackKind};
use crate::trace::{EventId, Span, Ticks, Time};

/// A curve is kept in this many stretches of time at most.
const COLUMNS: usize = 4096;

/// These only make room for the result of the operator around them.
const ALLOCATING_OPERATORS: [&str; 5] = [
    "aten::empty",
    "aten::empty_like",
    "aten::empty_strided",
    "aten::new_empty",
    "aten::resize_",
];

/// An allocation or its end. The time is on the shared clock.
#[derive(Clone, Copy)]
struct Change {
    time: Time,
    id: EventId,
    event: MemoryEvent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level {
    /// The most in its stretch, as is `reserved`.
    pub allocated: i64,
    pub reserved: i64,
}

impl Level {
    /// The greater of each figure.
    pub fn max(self, other: Self) -> Self {
        Self {
            allocated: self.allocated.max(other.allocated),
            reserved: self.reserved.max(other.reserved),
        }
    }
}

pub struct MemoryCurve {
    pub gpu: String,
    pub span: Span,
    /// In stretches of equal length.
    pub levels: Vec<Level>,
    pub peak: Level,
    pub peak_time: Time,
}

#[derive(Default)]
pub struct MemoryUse {
    pub curves: Vec<MemoryCurve>,
    /// The peaks, and what held them.
    pub tables: [Table; 2],
}

impl SystemTrace {
    pub fn has_memory_curves(&self) -> bool {
        self.tracks().any(|(_, track)| {
            track.kind() == TrackKind::BytesInUse && track.label.starts_with("Memory allocated on")
        })
    }
}

impl MemoryUse {
    /// The peaks are those within the range.
    pub fn of(system: &SystemTrace, range: Span) -> Self {
        let mut peaks = Table::new(
            "memory",
            "Memory",
            "As PyTorch's allocator counts it, with what was allocated before the recording.",
            &[
                ("gpu", "GPU", Unit::Text),
                ("peak_bytes", "Peak", Unit::Bytes),
                ("reserved_bytes", "Most reserved", Unit::Bytes),
                ("peak_time_ns", "", Unit::Instant),
                ("at_ns", "Peak at", Unit::Nanoseconds),
            ],
        );
        let mut curves = Vec::new();
        let all = changes_by_gpu(system);
        let mut holders = holder_table(all.len() > 1);
        for (gpu, changes) in all {
            let first = changes.partition_point(|change| change.time < range.start);
            let end = changes.partition_point(|change| change.time < range.end);
            let Some(at) = (first..end)
                .rev()
                .max_by_key(|&at| changes[at].event.allocated)
            else {
                continue;
            };
            let curve = curve_of(gpu, &changes[first..end], &changes[at]);
            let id = changes[at].id;
            let recorded = curve.peak_time - system.track(id.track).offset;
            let cells = cells![
                curve.gpu.as_str(),
                curve.peak.allocated,
                (curve.peak.reserved > 0).then_some(curve.peak.reserved),
                recorded.0,
                (curve.peak_time - system.details.span.start).0
            ];
            peaks.push(cells, Some(Spot::Event(id)));
            add_holders(system, &curve, &changes[..=at], &mut holders);
            curves.push(curve);
        }
        Self {
            curves,
            tables: [peaks, holders],
        }
    }
}

/// Each with its name, and in order of time.
fn changes_by_gpu(system: &SystemTrace) -> Vec<(String, Vec<Change>)> {
    let is_memory_event = |&name: &u32| system.name(name) == MEMORY_EVENT;
    let Some(name) = (0..system.name_count() as u32).find(is_memory_event) else {
        return Vec::new();
    };
    let ranks = &system.details.header.ranks;
    let mut arguments = ArgumentReader::new(system);
    let mut by_gpu = BTreeMap::<_, Vec<Change>>::new();
    for (thread, track) in system
        .tracks()
        .filter(|(_, track)| track.kind() == TrackKind::Thread)
    {
        system.for_each_on(thread, Span::ALL, |id, event, record| {
            if event.name != name {
                return;
            }
            let mut all = Vec::new();
            arguments.for_each(record, |key, value| all.push((key, value)));
            if let Some(memory) =
                MemoryEvent::on_gpu(all.into_iter()).filter(|memory| memory.allocated.is_some())
            {
                let change = Change {
                    time: event.start + track.offset,
                    id,
                    event: memory,
                };
                by_gpu
                    .entry((ranks.get(&track.place.source), track.branch, memory.device))
                    .or_default()
                    .push(change);
            }
        });
    }
    let is_one_process =
        by_gpu.keys().map(|key| key.1).min() == by_gpu.keys().map(|key| key.1).max();
    let named = by_gpu.into_iter().map(|((rank, process, _), mut changes)| {
        changes.sort_by_cached_key(|change| {
            (
                change.time,
                system.locate(change.id).map(|found| found.record),
            )
        });
        let device = changes[0].event.device_name();
        let gpu = match rank {
            _ if is_one_process => device,
            Some(rank) => format!("Rank {rank} · {device}"),
            None => format!("{} · {device}", system.branch(process).name),
        };
        (gpu, changes)
    });
    named.collect()
}

fn level_of(change: &Change) -> Level {
    Level {
        allocated: change.event.allocated.unwrap_or(0).max(0),
        reserved: change.event.reserved.unwrap_or(0).max(0),
    }
}

fn curve_of(gpu: String, changes: &[Change], peak: &Change) -> MemoryCurve {
    let span = Span::new(changes[0].time, changes[changes.len() - 1].time + Ticks(1));
    let column_of = |change: &Change| {
        ((change.time - span.start).as_f64() / span.length().as_f64() * COLUMNS as f64) as usize
    };
    let mut levels = Vec::<Level>::new();
    let mut held = level_of(&changes[0]);
    for change in changes {
        levels.resize(column_of(change).min(COLUMNS - 1) + 1, held);
        held = level_of(change);
        if let Some(level) = levels.last_mut() {
            *level = level.max(held);
        }
    }
    levels.resize(COLUMNS, held);
    let reserved = levels.iter().map(|level| level.reserved).max().unwrap_or(0);
    MemoryCurve {
        gpu,
        span,
        levels,
        peak: Level {
            reserved,
            ..level_of(peak)
        },
        peak_time: peak.time,
    }
}

fn holder_table(has_several_gpus: bool) -> Table {
    Table::new(
        "memory_holders",
        "Held at the peak",
        "What was allocated and not yet freed, by the operator that asked for it.",
        &[
            ("gpu", if has_several_gpus { "GPU" } else { "" }, Unit::Text),
            ("name", "Operator", Unit::Text),
            ("bytes", "Held", Unit::Bytes),
            ("percent", "Share", Unit::Percent),
            ("blocks", "Blocks", Unit::Number),
            ("module", "Module", Unit::Path),
            ("source", "Python", Unit::Path),
        ],
    )
}

#[derive(Default)]
struct Holding<'a> {
    /// The innermost module around all its blocks.
    module: Option<&'a str>,
    bytes: i64,
    blocks: u64,
    largest: Option<(i64, EventId)>,
}

/// `changes` end with the peak.
fn add_holders(system: &SystemTrace, curve: &MemoryCurve, changes: &[Change], table: &mut Table) {
    let mut live = FxHashMap::default();
    for change in changes {
        if change.event.bytes > 0 {
            live.insert(change.event.address, change);
        } else {
            live.remove(&change.event.address);
        }
    }
    let mut live = Vec::from_iter(live.into_values());
    live.sort_by_key(|change| (change.id.track, change.time, change.id));
    let mut tree = CallTree::default();
    let mut frames = Vec::new();
    for on_thread in live.chunk_by(|left, right| left.id.track == right.id.track) {
        let thread = on_thread[0].id.track;
        let mut sweep = ThreadSweep::new(system, thread);
        for change in on_thread {
            let time = change.time - system.track(thread).offset;
            frames.push(sweep.frame_around(Span::new(time, time), &mut tree));
        }
    }
    let contexts = Contexts::of(system, &mut tree, true);
    let mut holdings = BTreeMap::<_, Holding<'_>>::new();
    for (change, frame) in live.iter().zip(frames) {
        let context = contexts.get(frame);
        let operators = tree
            .stack(frame)
            .filter(|frame| frame.kind == FrameKind::Operator);
        let mut names = operators.map(|frame| operator_name(system.name(frame.name)));
        let name = names
            .clone()
            .find(|name| !ALLOCATING_OPERATORS.contains(name))
            .or(names.next());
        let module = contexts.module_of(context).map(|path| &**path);
        let holding = holdings
            .entry((
                name.unwrap_or("(no operator)"),
                context.source.map(|name| system.name(name)),
            ))
            .or_default();
        holding.bytes = holding.bytes.saturating_add(change.event.bytes);
        holding.module = if holding.blocks == 0 {
            module
        } else {
            holding.module.zip(module).and_then(shared_path)
        };
        holding.blocks += 1;
        holding.largest = holding.largest.max(Some((change.event.bytes, change.id)));
    }
    let earlier = holdings
        .values()
        .fold(curve.peak.allocated, |rest, holding| {
            rest.saturating_sub(holding.bytes)
        });
    if earlier > 0 {
        holdings.insert(
            ("(before the recording)", None),
            Holding {
                bytes: earlier,
                ..Holding::default()
            },
        );
    }
    let mut holdings = Vec::from_iter(holdings);
    holdings.sort_by_key(|(_, holding)| Reverse(holding.bytes));
    for ((name, source), holding) in holdings {
        let percent = 100.0 * holding.bytes as f64 / curve.peak.allocated.max(1) as f64;
        let cells = cells![
            curve.gpu.as_str(),
            name,
            holding.bytes,
            percent,
            (holding.blocks > 0).then_some(holding.blocks),
            holding.module,
            source
        ];
        table.push(cells, holding.largest.map(|(_, id)| Spot::Event(id)));
    }
}

fn shared_path<'a>((path, other): (&'a str, &str)) -> Option<&'a str> {
    let parts = path
        .split(MODULE_SEPARATOR)
        .zip(other.split(MODULE_SEPARATOR));
    let shared = parts.take_while(|(part, other)| part == other);
    let length: usize = shared
        .map(|(part, _)| part.len() + MODULE_SEPARATOR.len())
        .sum();
    Some(&path[..length.checked_sub(MODULE_SEPARATOR.len())?])
}
