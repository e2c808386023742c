//! Chrome's trace JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::listing::{CORRELATION, Listing};
use crate::read::DERIVED_MARK;
use crate::read::exported::TRACK_METADATA;

/// Nanoseconds as exact microseconds, which a float could not hold.
fn microseconds(nanoseconds: i64) -> String {
    format!(
        "{}{}.{:03}",
        if nanoseconds < 0 { "-" } else { "" },
        nanoseconds.unsigned_abs() / 1000,
        nanoseconds.unsigned_abs() % 1000
    )
}

pub fn write(listing: &Listing<'_>, out: &mut dyn Write) -> io::Result<()> {
    write!(
        out,
        "{{\"otherData\":{{\"origin\":\"{DERIVED_MARK}\"}},\"displayTimeUnit\":\"ns\",\"traceEvents\":["
    )?;
    for (line, tid) in listing.lines.iter().zip(1..) {
        let place = format!("\"pid\":{},\"tid\":{tid}", line.group);
        let mut describe = |separator: &str, what: &str, arguments: Value| {
            write!(
                out,
                "{separator}\n{{\"ph\":\"M\",{place},\"name\":\"{what}\",\"args\":{arguments}}}"
            )
        };
        describe(
            if tid > 1 { "," } else { "" },
            "process_name",
            json!({ "name": line.group_name }),
        )?;
        describe(",", "thread_name", json!({ "name": line.label }))?;
        if let Some(track) = &line.exported {
            describe(",", TRACK_METADATA, json!(track))?;
        }
        listing.for_each_event(line, |mut event| {
            let [start, length] = [event.span.start.0, event.span.length().0].map(microseconds);
            // A trace's own ids repeat from process to process.
            let had_id = event.arguments.shift_remove(CORRELATION).is_some();
            // A launch keeps an id that no work has, which shows that its kernel was lost.
            let lone_id = event.located.filter(|_| had_id).map(|located| located.record.number());
            let id = event.flow.map(|(id, _)| id).or(lone_id);
            event.arguments.extend(id.map(|id| (CORRELATION.to_owned(), id.into())));
            let name = Value::from(event.name);
            let arguments = Value::from(event.arguments);
            let phase = if event.never_ends { "\"B\"".to_owned() } else { format!("\"X\",\"dur\":{length}") };
            write!(out, ",\n{{\"ph\":{phase},{place},\"cat\":\"{}\",\"name\":{name},\"ts\":{start},\"args\":{arguments}}}", event.category)?;
            event.flow.into_iter().try_for_each(|(id, begins)| {
                let phase = if begins { "\"s\"" } else { "\"f\",\"bp\":\"e\"" };
                write!(out, ",\n{{\"ph\":{phase},{place},\"cat\":\"ac2g\",\"name\":\"launch\",\"id\":{id},\"ts\":{start}}}")
            })
        })?;
        for sample in listing.samples(line) {
            let name = Value::from(&*line.label);
            let time = microseconds(sample.time.0);
            write!(
                out,
                ",\n{{\"ph\":\"C\",{place},\"name\":{name},\"ts\":{time},\"args\":{}}}",
                json!({ "value": sample.value })
            )?;
        }
    }
    writeln!(out, "\n]}}")
}
