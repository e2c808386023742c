//! The events of one plane: a GPU's streams, or the host's threads.

use prost::Message;
use prost::bytes::Bytes;

use super::hlo::Operations;
use super::messages::{Event, Line, Plane, Stat};
use crate::read::error::ReadError;
use crate::read::system::import::Import;
use crate::read::system::json_stream::BROKEN_RECORD;
use crate::read::system::slices::{PYTHON_FRAME, Phase, SliceFacts, Slices};
use crate::read::system::track_spec::TrackSpec;
use crate::trace::Argument;
use crate::trace::system::{
    CAPABILITY, COMPUTE_UNITS, Domain, Facts, MEMORY_GIB, TrackRole, lossy,
};

const GPU_PLANE: &str = "/device:GPU:";
const HOST_PLANE: &str = "/host:CPU";

impl Plane {
    fn stat_name(&self, id: i64) -> &str {
        let name = self
            .stat_metadata
            .get(&id)
            .map(|metadata| &metadata.name[..]);
        name.and_then(|name| str::from_utf8(name).ok())
            .unwrap_or_default()
    }

    /// `None` for bytes, which are no argument.
    fn argument<'a>(&'a self, stat: &'a Stat) -> Option<(&'a str, Argument<'a>)> {
        let whole = stat
            .signed
            .or(stat.unsigned.map(u64::cast_signed))
            .map(Argument::Whole);
        let real = stat
            .real
            .filter(|real| real.is_finite())
            .map(Argument::Real);
        let written = stat
            .text
            .as_ref()
            .and_then(|text| str::from_utf8(text).ok());
        let text = written
            .or(stat.reference.map(|id| self.stat_name(id)))
            .map(Argument::Text);
        Some((self.stat_name(stat.metadata), whole.or(real).or(text)?))
    }

    /// A stat of the plane itself.
    pub fn number(&self, name: &str) -> Option<i64> {
        let mut stats = self.stats.iter().filter_map(|stat| self.argument(stat));
        stats.find(|&(key, _)| key == name)?.1.whole()
    }

    pub fn hlo_protos(&self) -> impl Iterator<Item = Bytes> {
        let stats = self
            .event_metadata
            .values()
            .flat_map(|metadata| &metadata.stats);
        stats
            .filter(|stat| self.stat_name(stat.metadata) == "Hlo Proto")
            .filter_map(|stat| stat.bytes.clone())
    }

    fn hardware(&self) -> Facts {
        let capability = self
            .number("compute_cap_major")
            .zip(self.number("compute_cap_minor"));
        let facts = [
            (
                COMPUTE_UNITS,
                self.number("core_count").map(|count| count.to_string()),
            ),
            (
                CAPABILITY,
                capability.map(|(major, minor)| format!("{major}.{minor}")),
            ),
            (
                MEMORY_GIB,
                self.number("memory_size")
                    .map(|bytes| (bytes >> 30).to_string()),
            ),
        ];
        let known = facts
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)));
        known.collect()
    }
}

pub struct PlaneReader<'a, 'b> {
    pub import: &'a mut Import<'b>,
    pub slices: Slices<'b>,
    /// By lane.
    pub specs: Vec<TrackSpec>,
    pub operations: Operations,
    pub host: Option<String>,
    /// When the profile began, in Unix time. It is 0 where the file does not say.
    pub start_ns: i64,
    pub file_name: String,
}

impl PlaneReader<'_, '_> {
    /// Passes over a plane of any other kind.
    pub fn read(&mut self, plane: &Plane) -> Result<(), ReadError> {
        let gpu = plane.name.strip_prefix(GPU_PLANE);
        if gpu.is_none() && plane.name != HOST_PLANE {
            return Ok(());
        }
        for (position, line) in plane.lines.iter().enumerate() {
            let Ok(line) = Line::decode(line.clone()) else {
                self.count_broken(plane);
                continue;
            };
            let name = lossy(&line.name);
            // Other lines of a GPU repeat the time of its streams.
            let is_stream = name.starts_with("Stream");
            self.specs.push(TrackSpec {
                host: self.host.clone(),
                process: "JAX".to_owned(),
                agent: gpu.map(|number| (format!("GPU {number}"), String::new())),
                label: if gpu.is_some() {
                    name.to_string()
                } else {
                    format!("Thread {} {name}", line.id).trim_end().to_owned()
                },
                role: if gpu.is_some() && !is_stream {
                    TrackRole::Bookkeeping
                } else {
                    TrackRole::Usual
                },
                order: [
                    gpu.and_then(|number| number.parse().ok()).unwrap_or(0),
                    position as i64,
                ],
                hardware: plane.hardware(),
                ..TrackSpec::default()
            });
            let place = match gpu {
                None => Place::Thread,
                Some(_) if is_stream => Place::Stream,
                Some(_) => Place::OverStreams,
            };
            for event in &line.events {
                match Event::decode(event.clone()) {
                    Ok(event) => self.add(plane, &line, place, &event)?,
                    Err(_) => self.count_broken(plane),
                }
            }
            self.import.progress.check()?;
        }
        Ok(())
    }

    fn count_broken(&self, plane: &Plane) {
        let place = format!("{}, {}", self.file_name, plane.name);
        self.import.builder.warnings.add(BROKEN_RECORD, 1, place);
    }

    fn add(
        &mut self,
        plane: &Plane,
        line: &Line,
        place: Place,
        event: &Event,
    ) -> Result<(), ReadError> {
        // Older profilers count from 1970 themselves.
        let origin = if line.start_ns < self.start_ns / 2 {
            self.start_ns
        } else {
            0
        };
        let start = origin
            .saturating_add(line.start_ns)
            .saturating_add(nanoseconds(event.offset_ps));
        let end = start.saturating_add(nanoseconds(event.duration_ps));
        let start = event.occurrences.is_none().then_some(start);
        let in_words = || format!("{}, {}", self.file_name, plane.name);
        let Some(span) = self.import.builder.signed_span(start, Some(end), in_words) else {
            return Ok(());
        };
        let metadata = plane.event_metadata.get(&event.metadata);
        let name = metadata
            .map(|metadata| lossy(&metadata.name))
            .unwrap_or_default();
        let stats = metadata
            .iter()
            .flat_map(|metadata| &metadata.stats)
            .chain(&event.stats);
        let mut arguments = Vec::from_iter(stats.filter_map(|stat| plane.argument(stat)));
        let get = |wanted: &str| Some(arguments.iter().rfind(|&&(key, _)| key == wanted)?.1);
        let text = |wanted: &str| get(wanted)?.text();
        let correlation = get("correlation_id").and_then(Argument::whole);
        let copy = text("memcpy_details").or(text("memset_details"));
        let launch = text("kernel_details").unwrap_or_default();
        let operation = text("hlo_module").zip(text("hlo_op"));
        let operation =
            operation.and_then(|(module, operation)| self.operations.get(module, operation));
        let is_python = place == Place::Thread && name.starts_with('$');
        let domain = match place {
            Place::Stream
                if copy.is_some() || name.starts_with("Memcpy") || name.starts_with("Memset") =>
            {
                Domain::Copy
            }
            Place::Stream => Domain::of_kernel(&name),
            Place::OverStreams => Domain::GpuAnnotation,
            Place::Thread if is_python => Domain::Host,
            // In older files a launch has the name of its kernel.
            Place::Thread if correlation.is_some() => Domain::Hip,
            Place::Thread => Domain::Marker,
        };
        for key in ["grid", "block"] {
            arguments.extend(detail(launch, key).map(|sizes| (key, Argument::Text(sizes))));
        }
        if let Some(operation) = operation {
            let facts = [
                ("hlo_shape", &operation.shape),
                ("hlo_source", &operation.source),
            ];
            let known = facts.into_iter().filter(|(_, text)| !text.is_empty());
            arguments.extend(known.map(|(key, text)| (key, Argument::Text(text))));
        }
        let facts = SliceFacts {
            name: self.import.feed.name(&name),
            domain,
            category: if is_python { PYTHON_FRAME } else { "" },
            correlation,
            bytes: copy
                .filter(|_| domain == Domain::Copy)
                .and_then(|copy| detail(copy, "size")?.parse().ok()),
        };
        let lane = self.specs.len() - 1;
        Ok(self.slices.add(
            lane,
            span.start,
            Phase::Whole(span.end),
            facts,
            arguments.into_iter(),
        )?)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Thread,
    Stream,
    OverStreams,
}

fn nanoseconds(picoseconds: i64) -> i64 {
    picoseconds.saturating_add(500).div_euclid(1000)
}

/// From a text such as `grid:1024,1,1 block:256,1,1`.
fn detail<'a>(details: &'a str, key: &str) -> Option<&'a str> {
    details
        .split_whitespace()
        .find_map(|word| word.strip_prefix(key)?.strip_prefix(':'))
}
