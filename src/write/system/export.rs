//! The events and counters of a system trace, for other tools.

use std::io;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::rocprofv3;
use crate::read::system::exported::ExportedTrack;
use crate::trace::system::{
    ArgumentReader, Domain, Field, Record, SystemTrace, Track, TrackKind, Unmeasured, number_in,
    unstored,
};
use crate::trace::{Argument, EventId, NodeId, Progress, Span, Stage, TrackId};
use crate::write::export::listing::{CORRELATION, Describe, ListedEvent, ListedTrack, Listing};
use crate::write::export::value::ListedValue;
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
    let tracks = system
        .tracks()
        .filter(|(_, track)| track.kind().has_own_events());
    let listing = Listing {
        store: &system.trace,
        span,
        tracks: tracks.map(|(id, _)| list_track(system, id)).collect(),
        describer: Box::new(|lane| describer(system, lane, &chain_starts)),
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
        metadata: Some(json!(ExportedTrack::of(system, track))),
        lanes: &track.lanes,
        counter: system.counter_of(track),
        unit: track.counter.as_ref().map(|counter| counter.unit.as_str()),
    }
}

fn describer<'a>(
    system: &'a SystemTrace,
    lane: NodeId,
    chain_starts: &'a FxHashMap<i64, i64>,
) -> Describe<'a> {
    let first = system.id_at(lane, 0);
    let mut record_of = system.records(first.track, first.lane);
    let mut twin_of = system.twins(first.track, first.lane);
    let mut first_call_of = system.first_calls();
    let mut reader = ArgumentReader::new(system);
    let mut streams = FxHashMap::default();
    Box::new(move |ordinal, event, listed| {
        let id = EventId { ordinal, ..first };
        let record = record_of(ordinal);
        listed.name = system.name(event.name);
        listed.category = Domain::from_class(event.class).name();
        listed.id = Some(id);
        listed.record_number = Some(record.number());
        listed.never_ends = system.details.unmeasured.get(&id) == Some(&Unmeasured::NeverEnds);
        let mut flow_key = None;
        let mut row_name = "";
        reader.for_each_value(record, |field, value| {
            if let Field::Flow(flows) = field {
                flow_key = flow_key.or(unstored(value).map(|key| (*flows, key)));
            }
            listed.add_cell(system, field, value, &mut row_name);
        });
        let call = flow_key.and_then(|(flows, key)| first_call_of(flows, key));
        let start = call
            .map(Record::number)
            .or_else(|| chain_starts.get(&record.number()).copied());
        listed.flow = start.map(|start| (start, start == record.number()));
        let stream = twin_of(ordinal).and_then(|twin| {
            *streams
                .entry(twin)
                .or_insert_with(|| stream_number(system.track(twin)))
        });
        if let Some(stream) = stream {
            listed.set_argument("stream", ListedValue::Plain(Argument::Whole(stream)));
        }
        // The profilers' exact times would overrule those of the export.
        listed
            .arguments
            .retain(|(key, _)| !matches!(&**key, "BeginNs" | "EndNs" | "begin_ns" | "end_ns"));
    })
}

fn stream_number(track: &Track) -> Option<i64> {
    number_in(&track.label).filter(|_| track.kind() == TrackKind::Stream)
}

impl<'a> ListedEvent<'a> {
    /// `row_name` is what the latest cell of a name has said.
    #[inline]
    fn add_cell(
        &mut self,
        system: &'a SystemTrace,
        field: &'a Field,
        cell: i64,
        row_name: &mut &'a str,
    ) {
        let number = unstored(cell);
        let whole = || number.map(|number| ListedValue::Plain(Argument::Whole(number)));
        let text = || {
            Some(system.text(cell))
                .filter(|text| !text.is_empty())
                .map(|text| ListedValue::Plain(Argument::Text(text)))
        };
        let (key, value): (&str, _) = match field {
            Field::Number(key) | Field::Bytes(key) => (key, whole()),
            Field::Moved => ("bytes", whole()),
            Field::Flow(_) => (CORRELATION, whole()),
            Field::Address(key) => (key, number.map(ListedValue::Address)),
            Field::Text(key) if key.is_empty() => (std::mem::take(row_name), text()),
            Field::Text(key) => (key, text()),
            Field::Extent(key) => return self.add_size(key, number),
            Field::Argument(column) => (
                &column.key,
                Some(ListedValue::Plain(system.argument(column, cell))),
            ),
            Field::Object(_) => return self.add_members(system.text(cell)),
            Field::Name => return *row_name = system.text(cell),
            Field::Real => {
                let value = f64::from_bits(cell.cast_unsigned());
                self.counters.push((row_name, value));
                (row_name, Some(ListedValue::Plain(Argument::Real(value))))
            }
            _ => return,
        };
        if let Some(value) = value.filter(|_| !key.is_empty()) {
            self.set_argument(key, value);
        }
    }

    fn add_size(&mut self, key: &'a str, size: Option<i64>) {
        let Some(size) = size else { return };
        match self.arguments.iter_mut().find(|(own, _)| own == key) {
            Some((_, ListedValue::Parsed(Value::Array(sizes)))) => sizes.push(size.into()),
            _ => self.set_argument(key, ListedValue::Parsed(json!([size]))),
        }
    }

    fn add_members(&mut self, json: &str) {
        if json.is_empty() {
            return;
        }
        let members: Map<String, Value> = serde_json::from_str(json).unwrap_or_default();
        // An object may have any number of keys, and a search for each would grow with the square.
        self.arguments
            .retain(|(key, _)| !members.contains_key(&**key));
        self.arguments.extend(
            members
                .into_iter()
                .map(|(key, value)| (key.into(), ListedValue::Parsed(value))),
        );
    }
}
