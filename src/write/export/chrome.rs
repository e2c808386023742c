//! Chrome's trace JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::listing::{CORRELATION, Listing};
use crate::read::DERIVED_MARK;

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
        let mut names = [("process_name", &line.group_name), ("thread_name", &line.label)]
            .into_iter()
            .zip([tid > 1, true]);
        names.try_for_each(|((what, name), follows)| {
            write!(
                out,
                "{}\n{{\"ph\":\"M\",{place},\"name\":\"{what}\",\"args\":{}}}",
                if follows { "," } else { "" },
                json!({ "name": name })
            )
        })?;
        listing.for_each_event(line, |mut event| {
            let [start, length] = [event.span.start.0, event.span.length().0].map(microseconds);
            // A trace's own ids repeat from process to process.
            event.arguments.shift_remove(CORRELATION);
            event.arguments.extend(event.flow.map(|(id, _)| (CORRELATION.to_owned(), id.into())));
            let (name, arguments) = (Value::from(event.name), Value::from(event.arguments));
            write!(out, ",\n{{\"ph\":\"X\",{place},\"cat\":\"{}\",\"name\":{name},\"ts\":{start},\"dur\":{length},\"args\":{arguments}}}", event.category)?;
            event.flow.into_iter().try_for_each(|(id, begins)| {
                let phase = if begins { "\"s\"" } else { "\"f\",\"bp\":\"e\"" };
                write!(out, ",\n{{\"ph\":{phase},{place},\"cat\":\"ac2g\",\"name\":\"launch\",\"id\":{id},\"ts\":{start}}}")
            })
        })?;
        for sample in listing.samples(line) {
            let (name, time) = (Value::from(&*line.label), microseconds(sample.time.0));
            write!(
                out,
                ",\n{{\"ph\":\"C\",{place},\"name\":{name},\"ts\":{time},\"args\":{}}}",
                json!({ "value": sample.value })
            )?;
        }
    }
    writeln!(out, "\n]}}")
}
