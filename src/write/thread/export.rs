//! The tokens of a thread trace, for other tools. Each wave slot becomes a track.

use std::io;

use crate::trace::thread::{ThreadTrace, TokenType};
use crate::trace::{Argument, Event, Progress, Span};
use crate::write::export::listing::{ListedEvent, ListedTrack, Listing};
use crate::write::export::value::ListedValue;
use crate::write::export::{Target, write_chrome_json, write_perfetto};
use crate::write::output::Output;

/// Writes what overlaps `span`, which is on the shared clock.
pub fn export(
    thread: &ThreadTrace,
    target: Target,
    span: Span,
    output: &Output,
    progress: &Progress,
) -> io::Result<()> {
    let tracks = thread.details.slots.iter().map(|slot| ListedTrack {
        group: slot.place.engine as usize + 1,
        group_name: format!("SE {}", slot.place.engine),
        label: format!("SIMD {} slot {}", slot.place.simd, slot.place.slot),
        lanes: std::slice::from_ref(&slot.node),
        ..ListedTrack::default()
    });
    let listing = Listing {
        store: &thread.trace,
        span,
        tracks: tracks.collect(),
        describer: Box::new(|_| Box::new(|_, token, event| describe(thread, token, event))),
        progress,
    };
    match target {
        Target::Rocprofv3Csv => Err(io::Error::other(
            "rocprofv3's CSV files have no place for a thread trace",
        )),
        Target::ChromeJson => write_chrome_json(&listing, output),
        Target::Perfetto => write_perfetto(&listing, output),
    }
}

fn describe<'a>(thread: &'a ThreadTrace, token: Event, event: &mut ListedEvent<'a>) {
    let instruction = thread.details.isa.get(token.name);
    let text = instruction.and_then(|row| row.text.as_deref());
    event.name = text.unwrap_or_default().trim();
    event.category = TokenType::from_class(token.class).name();
    event.set_argument(
        "line",
        ListedValue::Plain(Argument::Whole(token.name.into())),
    );
    event.set_argument("stall", ListedValue::Plain(Argument::Whole(token.stall.0)));
}
