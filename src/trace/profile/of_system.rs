//! The counters that a system trace has for its dispatches, as a profile.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::machine::RecordedMachine;
use super::model::{Dispatch, LaunchSize, Profile, Values};
use super::recording::Recording;
use crate::trace::system::{
    Branch, BranchId, COMPUTE_UNITS, Domain, FigureReader, SystemTrace, Track, TrackKind,
};
use crate::trace::{Span, Time, Warnings};

/// The tracks of one process on one GPU.
type Origin = (usize, BranchId);

fn origin_of(track: &Track) -> Origin {
    (track.place.source, track.branch)
}

impl Profile {
    /// A workload for each kind of GPU. `None` unless a kernel has counters.
    pub fn of_system(system: &SystemTrace, name: &str) -> Option<Self> {
        let counted = system
            .tracks()
            .filter(|(_, track)| track.kind() == TrackKind::DispatchCounter);
        let origins = BTreeSet::from_iter(counted.map(|(_, track)| origin_of(track)));
        let mut by_gpu = BTreeMap::<&str, (&Branch, Vec<Recording>)>::new();
        for origin in origins {
            let gpu = system.branch(origin.1);
            let (_, passes) = by_gpu.entry(&gpu.description).or_insert((gpu, Vec::new()));
            add_pass(passes, recording_of(system, origin));
        }
        let has_several = by_gpu.len() > 1;
        let warnings = Warnings::default();
        let mut profile = Self::default();
        for (description, (gpu, passes)) in by_gpu {
            let mut passes = passes.into_iter();
            let Some(mut joined) = passes.next() else {
                continue;
            };
            for (pass, number) in passes.zip(2..) {
                joined.join(&pass, &warnings, &format!("pass {number}"));
            }
            let name = if has_several {
                format!("{name}/{description}")
            } else {
                name.to_owned()
            };
            profile.workloads.push(Arc::new(
                joined.into_workload(name, machine_of(gpu).checked()),
            ));
        }
        profile.warnings = [system.trace.warnings(), &warnings.list()].concat();
        profile.is_synthetic = system.details.header.synthetic;
        (!profile.workloads.is_empty()).then_some(profile)
    }
}

/// Processes with the same counters are parts of one pass, such as its ranks.
fn add_pass(passes: &mut Vec<Recording>, recording: Recording) {
    match passes
        .iter_mut()
        .find(|pass| pass.counters.names() == recording.counters.names())
    {
        Some(pass) => pass.dispatches.extend(recording.dispatches),
        None if recording.dispatches.is_empty() => {}
        None => passes.push(recording),
    }
}

fn recording_of(system: &SystemTrace, origin: Origin) -> Recording {
    let tracks_of = |kind| {
        system
            .tracks()
            .filter(move |(_, track)| track.kind() == kind && origin_of(track) == origin)
    };
    let mut recording = Recording::default();
    let mut counter_tracks =
        Vec::from_iter(tracks_of(TrackKind::DispatchCounter).map(|(_, track)| track));
    counter_tracks.sort_by_key(|track| &track.label);
    // A dispatch's values are samples at its start.
    let mut by_start = FxHashMap::<Time, Values>::default();
    for track in counter_tracks {
        let Some(counter) = system.counter_of(track) else {
            continue;
        };
        let position = recording.counters.add(&track.label);
        for sample in system.trace.samples_at(counter, 0..counter.samples) {
            let values = by_start.entry(sample.time).or_default();
            values.set(position, values.get(position).unwrap_or(0.0) + sample.value);
        }
    }
    let mut figures = FigureReader::new(system);
    let mut names = FxHashMap::<u32, Arc<str>>::default();
    for (queue, _) in tracks_of(TrackKind::Queue) {
        system.for_each_on(queue, Span::ALL, |id, event, record| {
            if Domain::from_class(event.class) > Domain::Collective {
                return;
            }
            let Some(values) = by_start.remove(&event.start) else {
                return;
            };
            let launch = figures.read(record);
            let duration_ns = (event.end() - event.start).as_f64();
            recording.dispatches.push(Dispatch {
                id: launch.dispatch.unwrap_or_default(),
                gpu: origin.1.0 as i64,
                kernel: Arc::clone(
                    names
                        .entry(event.name)
                        .or_insert_with(|| system.name(event.name).into()),
                ),
                size: LaunchSize {
                    grid: launch.work_items.unwrap_or(0),
                    workgroup: launch.workgroup.unwrap_or(0),
                    lds_bytes: launch.lds_bytes,
                    scratch_bytes: launch.scratch_bytes,
                    vgprs: launch.vgprs[0],
                    agprs: launch.vgprs[1],
                    sgprs: 0,
                },
                duration_ns: (system.is_measured(id) && duration_ns > 0.0).then_some(duration_ns),
                pass_durations_ns: None,
                values,
            });
        });
    }
    recording.dispatches.sort_by_key(|dispatch| dispatch.id);
    recording
}

fn machine_of(gpu: &Branch) -> RecordedMachine {
    let number = |fact: &str| {
        gpu.fact(fact)?
            .parse()
            .ok()
            .filter(|&number: &u32| number > 0)
    };
    RecordedMachine {
        model: gpu.description.clone(),
        architecture: gpu.fact("Architecture").unwrap_or_default().to_owned(),
        compute_units: number(COMPUTE_UNITS),
        dies: number("XCCs"),
        mhz: number("Highest clock, MHz"),
        ..RecordedMachine::default()
    }
}
