//! The events and counters of a system trace, for other tools.

use std::io;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::rocprofv3;
use crate::read::system::exported::ExportedTrack;
use crate::trace::system::{
    Domain, Field, LocatedEvent, Record, SystemTrace, TrackKind, Unmeasured, number_in, unstored,
};
use crate::trace::{Event, Progress, Span, Stage, TrackId};
use crate::write::export::listing::{CORRELATION, ListedEvent, ListedTrack, Listing};
use crate::write::export::{Target, write_chrome_json, write_perfetto};
use crate::write::output::Output;

/// Writes what overlaps `span`, which is on the shared clock.
pub fn export(
    system: &SystemTrace,
    target: Target,
    span: Span,
    output: &Output,
    progress: &Progress,
) -> io::Result<()> {
    let chain_starts = system.chain_starts();
    let describe = move |lane, ordinal, event: Event| {
        let mut listed = ListedEvent {
            name: system.name(event.name),
            category: Domain::from_class(event.class).name(),
            ..ListedEvent::default()
        };
        if let Some(found) = system.locate(system.id_at(lane, ordinal)) {
            listed.add_details(system, &found, &chain_starts);
        }
        listed
    };
    let tracks = system
        .tracks()
        .filter(|(_, track)| track.kind().has_own_events());
    let listing = Listing {
        store: &system.trace,
        span,
        tracks: tracks.map(|(id, _)| list_track(system, id)).collect(),
        describe: Box::new(describe),
        progress,
    };
    match target {
        Target::Rocprofv3Csv => {
            progress.begin(Stage::Writing, listing.event_count());
            output.write_folder(|folder| rocprofv3::write(system, &listing, folder))
        }
        Target::ChromeJson => write_chrome_json(&listing, output),
        Target::Perfetto => write_perfetto(&listing, output),
    }
}

fn list_track(system: &SystemTrace, id: TrackId) -> ListedTrack<'_> {
    let track = system.track(id);
    let branch = system.branch(track.branch);
    let group_name = match branch.parent {
        Some(host) if system.has_several_hosts() => {
            format!("{} on {}", branch.name, system.branch(host).name)
        }
        _ => branch.name.clone(),
    };
    let label = match track.name.rsplit_once(&format!("{} · ", branch.name)) {
        Some((_, own_part)) => own_part,
        None => &track.label,
    };
    ListedTrack {
        group: track.branch.0 + 1,
        group_name,
        label: label.to_owned(),
        id: Some(id),
        metadata: Some(serde_json::json!(ExportedTrack::of(system, track))),
        lanes: &track.lanes,
        counter: system.counter_of(track),
        unit: track.counter.as_ref().map(|counter| counter.unit.as_str()),
    }
}

impl<'a> ListedEvent<'a> {
    fn add_details(
        &mut self,
        system: &'a SystemTrace,
        event: &LocatedEvent,
        chain_starts: &FxHashMap<i64, i64>,
    ) {
        self.id = Some(event.id);
        self.record_number = Some(event.record.number());
        self.never_ends = system.details.unmeasured.get(&event.id) == Some(&Unmeasured::NeverEnds);
        let own = event.record.number();
        let call = system.first_call(event.record);
        let start = call
            .map(Record::number)
            .or_else(|| chain_starts.get(&own).copied());
        self.flow = start.map(|start| (start, start == own));
        let arguments = &mut self.arguments;
        let mut row_name = "";
        for cell in system.values(event.record) {
            let number = unstored(cell.value);
            let text = || Some(system.text(cell.value)).filter(|text| !text.is_empty());
            let (key, value): (&str, Option<Value>) = match cell.field {
                Field::Number(key) | Field::Bytes(key) => (key, number.map(Value::from)),
                Field::Moved => ("bytes", number.map(Value::from)),
                Field::Flow(_) => (CORRELATION, number.map(Value::from)),
                Field::Address(key) => {
                    (key, number.map(|address| format!("{address:#018x}").into()))
                }
                Field::Text(key) if key.is_empty() => {
                    (std::mem::take(&mut row_name), text().map(Value::from))
                }
                Field::Text(key) => (key, text().map(Value::from)),
                Field::Extent(key) => {
                    let earlier = arguments
                        .get(key)
                        .and_then(Value::as_array)
                        .into_iter()
                        .flatten()
                        .cloned();
                    (
                        key,
                        number.map(|size| earlier.chain([size.into()]).collect()),
                    )
                }
                Field::Argument(column) => (
                    &column.key,
                    Some(system.argument(column, cell.value).to_json()),
                ),
                Field::Object(_) => {
                    arguments.extend(
                        text()
                            .and_then(|text| serde_json::from_str::<Map<_, _>>(text).ok())
                            .unwrap_or_default(),
                    );
                    continue;
                }
                Field::Name => {
                    row_name = system.text(cell.value);
                    continue;
                }
                Field::Real => {
                    self.counters
                        .push((row_name, f64::from_bits(cell.value.cast_unsigned())));
                    (
                        row_name,
                        Some(f64::from_bits(cell.value.cast_unsigned()).into()),
                    )
                }
                _ => continue,
            };
            arguments.extend(
                value
                    .filter(|_| !key.is_empty())
                    .map(|value| (key.to_owned(), value)),
            );
        }
        if let Some(stream) = event
            .twin
            .map(|twin| system.track(twin))
            .filter(|twin| twin.kind() == TrackKind::Stream)
            .and_then(|stream| number_in(&stream.label))
        {
            arguments.insert("stream".to_owned(), stream.into());
        }
        // The profilers' exact times would overrule those of the export.
        arguments
            .retain(|key, _| !matches!(key.as_str(), "BeginNs" | "EndNs" | "begin_ns" | "end_ns"));
    }
}
