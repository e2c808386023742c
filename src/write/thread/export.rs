//! The tokens of a thread trace, for other tools. Each wave slot becomes a track.

use std::io;

use crate::trace::thread::{ThreadTrace, TokenType};
use crate::trace::{Event, Progress, Span};
use crate::write::export::listing::{ListedEvent, ListedTrack, Listing};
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
        describe: Box::new(|_, _, token| describe(thread, token)),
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

fn describe(thread: &ThreadTrace, token: Event) -> ListedEvent<'_> {
    let instruction = thread.details.isa.get(token.name);
    let text = instruction.and_then(|row| row.text.as_deref());
    let mut event = ListedEvent {
        name: text.unwrap_or_default().trim(),
        category: TokenType::from_class(token.class).name(),
        ..ListedEvent::default()
    };
    event.arguments.insert("line".to_owned(), token.name.into());
    event
        .arguments
        .insert("stall".to_owned(), token.stall.0.into());
    event
}
