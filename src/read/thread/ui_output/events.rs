//! The `events` of `occupancy.json`: dispatches, flushes, and lost packets.

use serde_json::Value;

use super::context::{INVALID_RECORD, Import, checked_time};
use crate::read::thread::events::EventType;
use crate::read::thread::problems::PACKET_LOSS;
use crate::read::whole_number::WholeNumber;
use crate::trace::thread::{Mark, MarkKind, ThreadBuilder};

const DISPATCH_FLAGS: &[&str] = &[
    "scalar cache invalidated",
    "vector cache invalidated",
    "context restore",
    "scratch enabled",
    "realtime stamp",
];
const EVENT_FLAGS: &[&str] = &["per pipe", "bottom of pipe"];

/// The keys that are shown as they are, each with its name.
const FACTS: [(&str, &str); 7] = [
    ("vgprs", "VGPRs"),
    ("sgprs", "SGPRs"),
    ("user_sgprs", "User SGPRs"),
    ("lds_size", "LDS bytes"),
    ("payload", "Payload"),
    ("me_id", "Micro engine"),
    ("pipe_id", "Pipe"),
];

pub fn read(import: &Import<'_>, builder: &ThreadBuilder<'_>, file: &str, events: &Value) {
    for (engine, events) in events.as_object().into_iter().flatten() {
        let events = events.as_array().map_or(&[][..], Vec::as_slice);
        let losses = events
            .iter()
            .filter(|event| mark(event).kind == MarkKind::PacketLoss)
            .count();
        import
            .warnings
            .add(PACKET_LOSS, losses as u64, format_args!("SE {engine}"));
        for event in events {
            match engine
                .parse()
                .ok()
                .zip(event["time"].whole_i64().and_then(checked_time))
            {
                Some((engine, time)) => builder.add_event(engine, time, mark(event)),
                None => import.warnings.add(INVALID_RECORD, 1, file),
            }
        }
    }
}

fn mark(event: &Value) -> Mark {
    let is_dispatch = event["kind"] == "dispatch";
    let flag_names = if is_dispatch {
        DISPATCH_FLAGS
    } else {
        EVENT_FLAGS
    };
    let mut facts = Vec::new();
    if let [Some(x), Some(y), Some(z)] =
        ["x", "y", "z"].map(|axis| event[format!("thread_dim_{axis}")].whole_u64())
    {
        facts.push(("Workgroup".to_owned(), format!("{x} × {y} × {z}")));
    }
    facts.extend(
        FACTS.iter().filter_map(|&(key, name)| {
            Some((name.to_owned(), event[key].whole_u64()?.to_string()))
        }),
    );
    let flags = event["flags"].whole_u64().unwrap_or(0);
    let set = flag_names
        .iter()
        .enumerate()
        .filter(|(bit, _)| flags >> bit & 1 == 1);
    facts.extend(set.map(|(_, &name)| ("Flag".to_owned(), name.to_owned())));
    if is_dispatch {
        let name = event["kernel_name"]
            .as_str()
            .unwrap_or("dispatch")
            .to_owned();
        Mark {
            kind: MarkKind::Dispatch,
            name,
            facts,
        }
    } else {
        Mark {
            facts,
            ..EventType(event["type"].whole_u64().unwrap_or(0)).mark()
        }
    }
}
