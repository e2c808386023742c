//! What each collective moved, and the bandwidth that it reached.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::system::operators::{Element, Inputs, Signature};
use crate::analysis::system::steps::{Step, StepKey};
use crate::analysis::system::work::{CallTree, Part, Work};
use crate::table::{Spot, Table, Unit, cells};
use crate::trace::system::{ArgumentReader, Collectives, Record, SystemTrace};
use crate::trace::{Argument, EventId, Span};

/// A longer name comes before one that it holds.
const OPERATIONS: [&str; 9] = [
    "all_reduce",
    "all_gather",
    "reduce_scatter",
    "all_to_all",
    "broadcast",
    "barrier",
    "reduce",
    "send",
    "recv",
];

/// One rank's part in one collective.
#[derive(Clone, Copy, Debug, Default)]
pub struct Message {
    /// One of [`OPERATIONS`], or empty.
    pub operation: &'static str,
    /// Of the whole message, which for an all-gather is its output.
    pub bytes: Option<u64>,
    /// The older form records only the input of an all-gather.
    is_one_share: bool,
    group_size: Option<u64>,
    pub step: Option<StepKey>,
    /// On the shared clock.
    span: Span,
}

/// By the kernel's event.
pub type Messages = FxHashMap<EventId, Message>;

fn operation_in(name: &str) -> Option<&'static str> {
    let letters = name.to_lowercase().replace('_', "");
    OPERATIONS
        .into_iter()
        .find(|operation| letters.contains(&operation.replace('_', "")))
}

/// The kernel itself tells in newer traces, and else the operator or the range around its launch.
pub fn messages_of(
    system: &SystemTrace,
    work: &[Work],
    tree: &CallTree,
    steps: &[Step],
) -> Messages {
    let mut arguments = ArgumentReader::new(system);
    let mut messages = Messages::default();
    for own in work.iter().filter(|own| own.part == Part::Communication) {
        let frames = tree.stack(own.frame());
        let mut records = [own.record]
            .into_iter()
            .chain(frames.clone().map(|frame| frame.record));
        let mut annotations = frames.filter(|frame| {
            ["nccl:", "rccl:"]
                .iter()
                .any(|start| system.name(frame.name).starts_with(start))
        });
        let mut message = records
            .find_map(|record| stated(record, &mut arguments))
            .or_else(|| {
                let frame = annotations.next()?;
                let name = system.name(frame.name);
                let input =
                    Inputs::of(Signature::read(name, frame.record, &mut arguments)).tensor(0);
                let operation = operation_in(name)?;
                Some(Message {
                    operation,
                    bytes: input.and_then(|input| input.bytes()?.try_into().ok()),
                    is_one_share: operation == "all_gather",
                    ..Message::default()
                })
            })
            .unwrap_or_else(|| {
                // `SendRecv` runs several kinds of collective.
                let operation =
                    operation_in(system.name(own.name)).filter(|&operation| operation != "send");
                Message {
                    operation: operation.unwrap_or_default(),
                    ..Message::default()
                }
            });
        message.step = own.step.map(|step| steps[step as usize].key());
        message.span = own.span;
        messages.insert(own.id, message);
    }
    messages
}

fn stated(record: Record, arguments: &mut ArgumentReader<'_>) -> Option<Message> {
    let keys = [
        "Collective name",
        "dtype",
        "In msg nelems",
        "Out msg nelems",
        "Group size",
    ];
    let [name, element, input, output, group_size] = arguments.read(record, keys);
    let count = |value: Option<Argument<'_>>| u64::try_from(value?.whole()?).ok();
    let element = element.and_then(Argument::text).and_then(Element::named);
    Some(Message {
        operation: operation_in(name?.text()?)?,
        bytes: count(input)
            .max(count(output))
            .zip(element)
            .and_then(|(count, element)| count.checked_mul(element.bytes as u64)),
        group_size: count(group_size).filter(|&size| size > 0),
        ..Message::default()
    })
}

/// What turns the algorithm's bandwidth into that of the links, as in RCCL's own tests.
fn bus_factor(operation: &str, ranks: Option<u64>) -> Option<f64> {
    let others_share = ranks.map(|ranks| (ranks - 1) as f64 / ranks as f64);
    match operation {
        "all_reduce" => Some(2.0 * others_share?),
        "all_gather" | "reduce_scatter" | "all_to_all" => others_share,
        "broadcast" | "reduce" | "send" | "recv" => Some(1.0),
        _ => None,
    }
}

#[derive(Default)]
struct Transfers {
    calls: u64,
    ticks: i64,
    longest: Option<(i64, EventId)>,
}

/// `matched` holds the collectives that several ranks share, each with a kernel of every rank.
pub fn message_table(
    system: &SystemTrace,
    all: &Collectives,
    matched: &[Vec<EventId>],
    messages: &Messages,
    range: Span,
) -> Table {
    let mut table = Table::new(
        "messages",
        "Messages",
        "Bandwidth is the message over the shortest kernel of the ranks. Without all ranks, that may include waiting, and is a lower bound.",
        &[
            ("operation", "Collective", Unit::Text),
            ("group", "Group", Unit::Text),
            ("bytes", "Size", Unit::Bytes),
            ("group_size", "Ranks", Unit::Number),
            ("traced_ranks", "Traced", Unit::Number),
            ("calls", "Calls", Unit::Number),
            ("transfer_ns", "Transfer", Unit::Nanoseconds),
            ("algorithm_bytes_per_s", "Algorithm", Unit::BytesPerSecond),
            ("bus_bytes_per_s", "Bus", Unit::BytesPerSecond),
        ],
    );
    let groups = FxHashMap::from_iter(all.series.iter().flat_map(|series| {
        series
            .calls
            .values()
            .flatten()
            .map(|&(_, id)| (id, series.group.as_str()))
    }));
    let shared = FxHashSet::from_iter(matched.iter().flatten());
    let alone = messages
        .keys()
        .filter(|id| !shared.contains(id))
        .map(std::slice::from_ref);
    let mut rows = BTreeMap::<_, Transfers>::new();
    for kernels in matched.iter().map(Vec::as_slice).chain(alone) {
        let parts = kernels
            .iter()
            .filter_map(|id| Some((*id, messages.get(id)?)));
        let Some((id, shortest)) = parts
            .clone()
            .min_by_key(|(id, message)| (message.span.length(), *id))
            .filter(|(_, message)| message.span.overlaps(range))
        else {
            continue;
        };
        let traced = kernels.len() as u64;
        let group_size = shortest.group_size.or(system
            .details
            .header
            .world_size
            .filter(|&size| size == traced));
        // The ranks of an all-to-all may send different amounts.
        let largest = parts.filter_map(|(_, message)| message.bytes).max();
        let bytes = if shortest.is_one_share {
            largest
                .zip(group_size)
                .and_then(|(share, ranks)| share.checked_mul(ranks))
        } else {
            largest
        };
        let transfers = rows
            .entry((
                shortest.operation,
                groups.get(&id).copied(),
                bytes,
                group_size,
                traced,
            ))
            .or_default();
        let ticks = shortest.span.length().0;
        transfers.calls += 1;
        transfers.ticks = transfers.ticks.saturating_add(ticks);
        transfers.longest = transfers.longest.max(Some((ticks, id)));
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(_, transfers)| Reverse(transfers.ticks));
    if rows.iter().all(|((_, _, bytes, ..), _)| bytes.is_none()) {
        return table;
    }
    for ((operation, group, bytes, group_size, traced), transfers) in rows {
        let rate = bytes
            .filter(|_| transfers.ticks > 0)
            .map(|bytes| bytes as f64 * transfers.calls as f64 * 1e9 / transfers.ticks as f64);
        let bus_rate = rate
            .zip(bus_factor(operation, group_size))
            .map(|(rate, factor)| rate * factor);
        let cells = cells![
            (!operation.is_empty()).then_some(operation),
            group.filter(|group| !group.is_empty()),
            bytes,
            group_size,
            traced,
            transfers.calls,
            transfers.ticks,
            rate,
            bus_rate
        ];
        table.push(cells, transfers.longest.map(|(_, id)| Spot::Event(id)));
    }
    table
}
