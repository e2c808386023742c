//! Chrome's trace JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::listing::{CORRELATION, ListedEvent, Listing};
use crate::read::{DERIVED_MARK, TRACK_METADATA};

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
    for (track, tid) in listing.tracks.iter().zip(1..) {
        let place = format!("\"pid\":{},\"tid\":{tid}", track.group);
        let mut describe = |separator: &str, what: &str, arguments: &Value| {
            write!(
                out,
                "{separator}\n{{\"ph\":\"M\",{place},\"name\":\"{what}\",\"args\":{arguments}}}"
            )
        };
        let separator = if tid > 1 { "," } else { "" };
        describe(
            separator,
            "process_name",
            &json!({ "name": track.group_name }),
        )?;
        describe(",", "thread_name", &json!({ "name": track.label }))?;
        if let Some(metadata) = &track.metadata {
            describe(",", TRACK_METADATA, metadata)?;
        }
        listing.for_each_event(track, |event| write_event(event, &place, out))?;
        for sample in listing.samples(track) {
            let name = Value::from(&*track.label);
            let time = microseconds(sample.time.0);
            let arguments = json!({ "value": sample.value });
            write!(
                out,
                ",\n{{\"ph\":\"C\",{place},\"name\":{name},\"ts\":{time},\"args\":{arguments}}}"
            )?;
        }
    }
    writeln!(out, "\n]}}")
}

/// `place` holds the keys `pid` and `tid`.
fn write_event(mut event: ListedEvent<'_>, place: &str, out: &mut dyn Write) -> io::Result<()> {
    // A trace's own ids repeat from process to process.
    let had_id = event.arguments.shift_remove(CORRELATION).is_some();
    // A launch keeps an id that no work has, which shows that its kernel was lost.
    let lone_id = event.record_number.filter(|_| had_id);
    if let Some(id) = event.flow.map(|(id, _)| id).or(lone_id) {
        event.arguments.insert(CORRELATION.to_owned(), id.into());
    }
    let start = microseconds(event.span.start.0);
    let category = event.category;
    let name = Value::from(event.name);
    let arguments = Value::from(event.arguments);
    let phase = if event.never_ends {
        "\"B\"".to_owned()
    } else {
        format!("\"X\",\"dur\":{}", microseconds(event.span.length().0))
    };
    write!(
        out,
        ",\n{{\"ph\":{phase},{place},\"cat\":\"{category}\",\"name\":{name},\"ts\":{start},\"args\":{arguments}}}"
    )?;
    if let Some((id, begins)) = event.flow {
        let phase = if begins {
            "\"s\""
        } else {
            "\"f\",\"bp\":\"e\""
        };
        write!(
            out,
            ",\n{{\"ph\":{phase},{place},\"cat\":\"ac2g\",\"name\":\"launch\",\"id\":{id},\"ts\":{start}}}"
        )?;
    }
    Ok(())
}
