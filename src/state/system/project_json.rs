//! The tracks of an `.rpv`, which lists them by Optiq's numbers.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::read::WholeNumber;
use crate::state::json_merge::{items, merged};
use crate::state::system::{Arrangement, Coloring, TrackStyle};
use crate::trace::system::{BranchId, SystemTrace, Track};
use crate::trace::{Ticks, TrackId};

const MARKS: [&str; 3] = ["min", "max", "mean"];
const TOPOLOGY_ORDER: u64 = 0;
const LOAD_ORDER: u64 = 1;
const CUSTOM_ORDER: u64 = 2;

/// The track behind each number, where the trace has it.
pub(super) struct Numbering(pub Vec<Option<TrackId>>);

impl Numbering {
    pub fn of_optiq(system: &SystemTrace) -> Self {
        let mut tracks = Vec::from_iter(system.tracks());
        tracks.sort_by_key(|(_, track)| track.place);
        Self(tracks.into_iter().map(|(id, _)| Some(id)).collect())
    }

    /// By the names that wavelens saved, if it did.
    pub fn of_file(json: &Value, system: &SystemTrace) -> Self {
        let named = items(&json["wavelens"]["tracks"]);
        if named.is_empty() {
            return Self::of_optiq(system);
        }
        let ids = FxHashMap::from_iter(system.tracks().map(|(id, track)| (track.key.as_str(), id)));
        let id_of = |entry: &Value| ids.get(entry["name"].as_str()?).copied();
        Self(named.iter().map(id_of).collect())
    }

    pub fn track(&self, number: &Value) -> Option<TrackId> {
        *self.0.get(number.whole_u64()? as usize)?
    }

    pub fn numbers(&self) -> FxHashMap<TrackId, usize> {
        self.0
            .iter()
            .zip(0..)
            .filter_map(|(id, number)| Some(((*id)?, number)))
            .collect()
    }

    fn order(&self) -> Vec<TrackId> {
        self.0.iter().flatten().copied().collect()
    }
}

pub(super) fn read(json: &Value, system: &SystemTrace) -> Arrangement {
    let timeline = &json["timeline"];
    let numbering = Numbering::of_file(json, system);
    let mut arrangement = Arrangement::first(system);
    for (id, number) in numbering.numbers() {
        let style = &mut arrangement.styles[id.0];
        *style = read_style(
            &timeline["tracks"][number],
            &json["wavelens"]["tracks"][number],
            *style,
        );
    }
    let listed = match timeline["sort_mode"].whole_u64() {
        Some(LOAD_ORDER) => numbering.order(),
        Some(CUSTOM_ORDER) => items(&timeline["order"])
            .iter()
            .filter_map(|number| numbering.track(number))
            .collect(),
        _ => Vec::new(),
    };
    arrangement.offsets = host_offsets(json, system);
    let positions = FxHashMap::from_iter(listed.into_iter().zip(0..));
    arrangement
        .order
        .sort_by_key(|id| positions.get(id).copied().unwrap_or(usize::MAX));
    arrangement
}

/// The offsets that a project has set by hand.
pub fn host_offsets(json: &Value, system: &SystemTrace) -> BTreeMap<BranchId, Ticks> {
    let stored = &json["wavelens"]["host_offsets_ns"];
    let offset_of =
        |&host: &BranchId| Some((host, Ticks(stored[&system.branch(host).key].whole_i64()?)));
    system.details.clocks.keys().filter_map(offset_of).collect()
}

/// How many settings are text, where [`read`] takes a number or a truth value.
pub(super) fn count_texts(json: &Value) -> usize {
    const KEYS: [&str; 7] = [
        "display",
        "height",
        "color",
        "compact_mode",
        "box_plot",
        "color_min",
        "color_max",
    ];
    let timeline = &json["timeline"];
    let styles = items(&timeline["tracks"])
        .iter()
        .flat_map(|entry| KEYS.iter().chain(&MARKS).map(|key| &entry[key]));
    let offsets = json["wavelens"]["host_offsets_ns"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    let settings = styles
        .chain(items(&timeline["order"]))
        .chain([&timeline["sort_mode"]])
        .chain(offsets);
    settings.filter(|setting| setting.is_string()).count()
}

fn read_style(entry: &Value, own: &Value, first: TrackStyle) -> TrackStyle {
    let bound = |key: &str, end: usize| entry[key].as_f64().unwrap_or(first.highlighted[end]);
    TrackStyle {
        is_hidden: entry["display"] == false,
        height: entry["height"]
            .as_f64()
            .filter(|_| own["fits_lanes"] != true)
            .map(|height| height as f32),
        coloring: match entry["color"].whole_u64() {
            Some(0) => Coloring::None,
            _ if own["colors_by_domain"] == true => Coloring::Domain,
            _ => Coloring::Name,
        },
        is_compact: entry["compact_mode"] == true,
        is_line: entry["box_plot"] == false,
        highlights: entry["color"] == true,
        highlighted: [bound("color_min", 0), bound("color_max", 1)],
        marks: MARKS.map(|key| entry[key] == true),
    }
}

pub(super) fn write(read: &Value, system: &SystemTrace, arrangement: &Arrangement) -> Value {
    let before = Numbering::of_file(read, system).numbers();
    let numbering = Numbering::of_optiq(system);
    let entries = |id: TrackId| {
        let track = system.track(id);
        let style = &arrangement.styles[id.0];
        let old = |section: &str| {
            before.get(&id).map_or(Value::Null, |&number| {
                read[section]["tracks"][number].clone()
            })
        };
        let own = json!({ "name": track.key, "fits_lanes": style.height.is_none(), "colors_by_domain": style.coloring == Coloring::Domain });
        (
            write_style(old("timeline"), track, style),
            merged(old("wavelens"), own),
        )
    };
    let (shared, own): (Vec<Value>, Vec<Value>) =
        numbering.order().into_iter().map(entries).unzip();
    let numbers = numbering.numbers();
    let (sort_mode, order) = match &arrangement.order {
        order if *order == system.details.order => (TOPOLOGY_ORDER, None),
        order if *order == numbering.order() => (LOAD_ORDER, None),
        order => (
            CUSTOM_ORDER,
            Some(Vec::from_iter(order.iter().map(|id| numbers[id]))),
        ),
    };
    let offsets = system.details.clocks.keys().map(|host| {
        (
            &system.branch(*host).key,
            arrangement.offsets.get(host).map(|it| it.0),
        )
    });
    let offsets = (!arrangement.offsets.is_empty()).then(|| Value::from_iter(offsets));
    json!({
        "timeline": { "tracks": shared, "sort_mode": sort_mode, "order": order },
        "wavelens": { "tracks": own, "host_offsets_ns": offsets },
    })
}

/// Optiq ignores an entry that lacks one of its keys, so those that wavelens has no use for get a
/// value too.
fn write_style(old: Value, track: &Track, style: &TrackStyle) -> Value {
    let (unused, own) = if track.counter.is_some() {
        let [min, max, mean] = style.marks;
        let [low, high] = style.highlighted;
        let own = json!({
            "color": style.highlights, "color_min": low, "color_max": high, "box_plot": !style.is_line, "min": min, "max": max, "mean": mean,
        });
        (
            json!({ "box_plot_stripes": false, "standard_deviation": false }),
            own,
        )
    } else {
        // Optiq has further ways to colour, which are shown by name and kept.
        let color = if style.coloring == Coloring::None {
            0
        } else {
            old["color"].whole_u64().unwrap_or(1).max(1)
        };
        (
            json!({ "queue_utilization": true }),
            json!({ "color": color, "compact_mode": style.is_compact }),
        )
    };
    let shared = json!({ "display": !style.is_hidden, "height": style.height_of(track) });
    let old = if old.is_object() { old } else { json!({}) };
    [old, shared, own].into_iter().fold(unused, merged)
}
