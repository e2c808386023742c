//! Chrome's trace JSON, as PyTorch's profiler, rocprof v1 and `rpd2tracing` write it.

mod event;
mod lanes;
mod piece;

use std::path::Path;

use serde_json::{Map, Value};

use self::lanes::{Lanes, Use};
use self::piece::{Events, Prepared, Words};
use super::exported::ExportedTrack;
use super::import::Import;
use super::json_stream::JsonStream;
use super::slices::{Phase, SliceFacts, Slices};
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::foreign;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::system::format::SystemFormat;
use crate::read::whole_number::WholeNumber;
use crate::trace::system::{
    Domain, LinkPoint, LinkRole, MEMORY_EVENT, MemoryEvent, Recorder, TrackKind,
};
use crate::trace::{Argument, IndexWriter, Problem, Time};

/// The category of Kineto's flows from calls to their work, which correlation ids give more fully.
const LAUNCH_FLOWS: &str = "ac2g";

/// Keys that its writers put before their events.
const EARLY_KEYS: [&str; 4] = [
    "\"traceEvents\"",
    "\"deviceProperties\"",
    "\"distributedInfo\"",
    "\"otherData\"",
];

const UNREAD_PHASE: Problem = Problem {
    kind: "unread_table",
    effect: "Events of kinds that wavelens does not read were left out",
    remedy: "Slices, instants, flows and counters are shown.",
};

struct Reader<'a, 'b> {
    path: &'a Path,
    import: &'a mut Import<'b>,
    slices: Slices<'b>,
    lanes: Lanes,
    /// Lane, time, the event's number, and the bits of the value.
    samples: IndexWriter<[i64; 4]>,
    count: u64,
    /// Of the piece being added: the name of each title, and the lane of each thread.
    names: Vec<Option<u32>>,
    threads: Vec<Option<usize>>,
}

pub struct ChromeJson;

pub const CHROME_JSON: &str = "chrome-json";

impl SystemFormat for ChromeJson {
    fn name(&self) -> &'static str {
        CHROME_JSON
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn confidence(&self, head: &Head) -> Confidence {
        let is_list_of_events = head.opening() == [Some(b'['), Some(b'{')] && head.holds("\"ph\"");
        if is_list_of_events
            || (head.is_json_object() && EARLY_KEYS.iter().any(|key| head.holds(key)))
        {
            Confidence::Certain
        } else if head.is_json_object() && foreign::describe(head).is_none() {
            // Its events may lie further on.
            Confidence::Possible
        } else {
            Confidence::None
        }
    }

    fn read(&self, files: &[&Path], import: &mut Import<'_>) -> Result<(), ReadError> {
        read(files[0], import)
    }
}

fn read(path: &Path, import: &mut Import<'_>) -> Result<(), ReadError> {
    let builder = import.builder;
    let source = import.add_source(path, "", CHROME_JSON);
    let mut stream = JsonStream::open(path, &builder.warnings, import.progress)?;
    let samples = IndexWriter::new(&builder.cache);

    let mut reader = Reader {
        path,
        import,
        slices: Slices::new(builder),
        lanes: Lanes::default(),
        samples,
        count: 0,
        names: Vec::new(),
        threads: Vec::new(),
    };
    if stream.peek()? == Some(b'[') {
        // A bare list need not be closed.
        stream.may_end_in_a_list = true;
        reader.read_events(&mut stream)?;
    } else {
        let mut has_events = false;
        stream.object(|stream, key| {
            match key {
                "traceEvents" => {
                    has_events = stream.peek()? == Some(b'[');
                    reader.read_events(stream)?;
                }
                "deviceProperties" => reader.lanes.devices = stream.value()?.unwrap_or_default(),
                "distributedInfo" => {
                    let info = stream.value::<Value>()?.unwrap_or_default();
                    reader.lanes.rank = info["rank"].whole_i64();
                    reader.import.header.world_size = info["world_size"].whole_u64();
                }
                "host_name" => {
                    reader.lanes.host = stream
                        .value::<Value>()?
                        .and_then(|name| Some(name.as_str()?.to_owned()))
                }
                _ => stream.skip()?,
            }
            if matches!(key, "schemaVersion" | "deviceProperties") {
                reader.import.recorded_by(Some(Recorder::PyTorch));
            }
            Ok(())
        })?;
        if !has_events {
            return Err(stream.refusal(if stream.is_cut {
                "it ends before its traceEvents"
            } else {
                "it is JSON, but has no traceEvents"
            }));
        }
    }
    stream.finish()?;
    reader.finish(source)
}

impl Reader<'_, '_> {
    fn read_events(&mut self, stream: &mut JsonStream<'_>) -> Result<(), ReadError> {
        stream.pieces("ph", |events: Events| {
            self.names.clear();
            self.names.resize(events.titles.len(), None);
            self.threads.clear();
            self.threads.resize(events.threads.len(), None);
            events
                .events
                .iter()
                .try_for_each(|event| self.add(event, events.words(event), &events))
        })
    }

    fn lane_of(&mut self, event: &Prepared, words: Words<'_>, used_for: Use) -> usize {
        match used_for {
            Use::Thread => *self.threads[event.thread as usize]
                .get_or_insert_with(|| self.lanes.of(words, Use::Thread)),
            _ => self.lanes.of(words, used_for),
        }
    }

    #[inline(always)]
    fn add(
        &mut self,
        event: &Prepared,
        words: Words<'_>,
        events: &Events,
    ) -> Result<(), ReadError> {
        self.count += 1;
        let builder = self.import.builder;
        let place = || format!("{}, event {}", file_name(self.path), self.count);
        match event.phase {
            b'M' => {
                self.lanes.name(words);
                return Ok(());
            }
            b'X' | b'B' | b'E' | b'b' | b'e' | b'i' | b'I' | b'n' | b'R' | b'C' | b's' | b't'
            | b'f' => {}
            // rocprof v1 begins its list with an empty object.
            0 if words.name.is_empty() && event.times[0].is_none() => return Ok(()),
            _ => {
                builder.warnings.add(UNREAD_PHASE, 1, place());
                return Ok(());
            }
        }
        let Some(span) = builder.signed_span(event.times[0], event.times[1], place) else {
            return Ok(());
        };
        let domain = self
            .lanes
            .domain_in_section(words)
            .unwrap_or(events.titles[event.title as usize].domain);
        let usual = if domain == Domain::GpuAnnotation {
            Use::Annotations
        } else {
            Use::Thread
        };
        let (phase, used_for) = match event.phase {
            b's' | b't' | b'f' => return self.link(event, words, span.start),
            b'C' => return self.count_values(words, span.start),
            b'X' if event.lacks_duration => (Phase::Endless, usual),
            b'B' => (Phase::Begin, usual),
            b'E' => (Phase::End, usual),
            b'b' => (Phase::Begin, Use::Async(event.identity)),
            b'e' => (Phase::End, Use::Async(event.identity)),
            _ => (Phase::Whole(span.end), usual),
        };
        let lane = self.lane_of(event, words, used_for);
        let facts = SliceFacts {
            name: *self.names[event.title as usize]
                .get_or_insert_with(|| self.import.feed.name(words.name)),
            domain,
            category: words.category,
            correlation: event.correlation,
            bytes: event.bytes.filter(|_| domain.is_device_work()),
        };
        if words.name == MEMORY_EVENT {
            self.count_memory(words, span.start, events.arguments(event))?;
        }
        Ok(self
            .slices
            .add(lane, span.start, phase, facts, events.arguments(event))?)
    }

    fn link(&mut self, event: &Prepared, words: Words<'_>, time: Time) -> Result<(), ReadError> {
        let point = LinkPoint {
            key: event.identity,
            role: if event.phase == b's' {
                LinkRole::Start
            } else {
                LinkRole::Follower
            },
            time,
            binding: event.binding,
        };
        let lane = self.lane_of(event, words, Use::Thread);
        if words.category == LAUNCH_FLOWS {
            Ok(self.slices.link_launch(lane, point)?)
        } else {
            Ok(self.slices.link(lane, point)?)
        }
    }

    /// Makes curves of the totals that PyTorch notes at each allocation on a GPU.
    fn count_memory<'k>(
        &mut self,
        words: Words<'_>,
        time: Time,
        arguments: impl Iterator<Item = (&'k str, Argument<'k>)>,
    ) -> Result<(), ReadError> {
        // An export has the curves already.
        let Some(event) = MemoryEvent::on_gpu(arguments).filter(|_| self.lanes.exported.is_empty())
        else {
            return Ok(());
        };
        for (what, bytes) in [("allocated", event.allocated), ("reserved", event.reserved)] {
            if let Some(bytes) = bytes {
                let lane = self.lanes.of(
                    words,
                    Use::Memory(format!("Memory {what} on {}", event.device_name())),
                );
                self.add_sample(lane, time, bytes as f64)?;
            }
        }
        Ok(())
    }

    fn add_sample(&mut self, lane: usize, time: Time, value: f64) -> std::io::Result<()> {
        self.samples.push([
            lane as i64,
            time.0,
            self.count.cast_signed(),
            value.to_bits().cast_signed(),
        ])
    }

    fn count_values(&mut self, words: Words<'_>, time: Time) -> Result<(), ReadError> {
        for (key, value) in
            serde_json::from_str::<Map<String, Value>>(words.arguments).unwrap_or_default()
        {
            match value
                .as_f64()
                .or_else(|| value.as_str()?.parse().ok())
                .filter(|value| value.is_finite())
            {
                Some(value) => {
                    self.import.header.counter_samples += 1;
                    let lane = self.lanes.of(words, Use::Counter(key));
                    self.add_sample(lane, time, value)?;
                }
                None => self.import.builder.skip(format!(
                    "{}, {key} of event {}",
                    file_name(self.path),
                    self.count
                )),
            }
        }
        Ok(())
    }

    fn finish(self, source: usize) -> Result<(), ReadError> {
        let Self {
            import,
            slices,
            mut lanes,
            samples,
            ..
        } = self;
        import.recorded_by(lanes.recorder);
        ExportedTrack::add_sources(lanes.exported.values_mut(), source, import);
        import
            .header
            .ranks
            .extend(lanes.rank.map(|rank| (source, rank)));
        import.header.has_wall_clock |= lanes.rank.is_some() || lanes.host.is_some();
        slices.place(import, source, true, |lane, has_work| {
            lanes.track_spec(lane, has_work)
        })?;
        for rows in samples
            .finish()?
            .rows()
            .chunk_by(|left, right| left[0] == right[0])
        {
            let lane = rows[0][0] as usize;
            let spec = lanes.track_spec(lane, false);
            let track = if lanes.is_of_memory(lane) {
                spec.track(&mut import.feed, source, TrackKind::BytesInUse, Some("B"))
            } else {
                spec.track(&mut import.feed, source, TrackKind::PolledCounter, Some(""))
            };
            rows.iter().try_for_each(|&[_, time, _, bits]| {
                import
                    .feed
                    .sample(track, Time(time), f64::from_bits(bits.cast_unsigned()))
            })?;
        }
        Ok(())
    }
}
