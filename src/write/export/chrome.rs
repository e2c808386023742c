//! Chrome's trace JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::listing::{CORRELATION, ListedEvent, Listing};
use super::value::{ListedValue, write_string};
use crate::read::{DERIVED_MARK, TRACK_METADATA};
use crate::trace::Argument;

/// Nanoseconds as exact microseconds, which a float could not hold.
fn write_microseconds(nanoseconds: i64, out: &mut Vec<u8>) -> io::Result<()> {
    let size = nanoseconds.unsigned_abs();
    out.extend((nanoseconds < 0).then_some(b'-'));
    serde_json::to_writer(&mut *out, &(size / 1000))?;
    out.push(b'.');
    out.extend([100, 10, 1].map(|place| b'0' + (size / place % 10) as u8));
    Ok(())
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
        listing.for_each_chunk(
            track,
            |chunk, event| write_event(event, &place, chunk),
            |chunk: Vec<u8>| out.write_all(&chunk),
        )?;
        let name = Value::from(&*track.label);
        let mut line = Vec::new();
        for sample in listing.samples(track) {
            line.clear();
            write!(line, ",\n{{\"ph\":\"C\",{place},\"name\":{name},\"ts\":")?;
            write_microseconds(sample.time.0, &mut line)?;
            write!(
                line,
                ",\"args\":{{\"value\":{}}}}}",
                Value::from(sample.value)
            )?;
            out.write_all(&line)?;
        }
    }
    writeln!(out, "\n]}}")
}

/// `place` holds the keys `pid` and `tid`.
fn write_event(event: &ListedEvent<'_>, place: &str, out: &mut Vec<u8>) -> io::Result<()> {
    if event.never_ends {
        out.write_all(b",\n{\"ph\":\"B\",")?;
    } else {
        out.write_all(b",\n{\"ph\":\"X\",\"dur\":")?;
        write_microseconds(event.span.length().0, out)?;
        out.push(b',');
    }
    out.write_all(place.as_bytes())?;
    out.write_all(b",\"cat\":")?;
    write_string(event.category, out)?;
    out.write_all(b",\"name\":")?;
    write_string(event.name, out)?;
    out.write_all(b",\"ts\":")?;
    write_microseconds(event.span.start.0, out)?;
    out.write_all(b",\"args\":{")?;
    write_arguments(event, out)?;
    out.write_all(b"}}")?;
    if let Some((id, begins)) = event.flow {
        out.write_all(if begins {
            b",\n{\"ph\":\"s\","
        } else {
            b",\n{\"ph\":\"f\",\"bp\":\"e\","
        })?;
        out.write_all(place.as_bytes())?;
        out.write_all(b",\"cat\":\"ac2g\",\"name\":\"launch\",\"id\":")?;
        serde_json::to_writer(&mut *out, &id)?;
        out.write_all(b",\"ts\":")?;
        write_microseconds(event.span.start.0, out)?;
        out.push(b'}');
    }
    Ok(())
}

fn write_arguments(event: &ListedEvent<'_>, out: &mut Vec<u8>) -> io::Result<()> {
    // A trace's own ids repeat from process to process, so the export has new ones. A launch keeps
    // an id that no work has, which shows that its kernel was lost.
    let lone_id = event
        .record_number
        .filter(|_| event.argument(CORRELATION).is_some());
    let id = event
        .flow
        .map(|(id, _)| id)
        .or(lone_id)
        .map(|id| ListedValue::Plain(Argument::Whole(id)));
    let own = event
        .arguments
        .iter()
        .map(|(key, value)| (&**key, value))
        .filter(|&(key, _)| key != CORRELATION);
    for (position, (key, value)) in own.chain(id.iter().map(|id| (CORRELATION, id))).enumerate() {
        out.extend((position > 0).then_some(b','));
        write_string(key, out)?;
        out.push(b':');
        value.write_json(out)?;
    }
    Ok(())
}
