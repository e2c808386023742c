//! Chrome's trace JSON, as PyTorch's profiler and rocprof v1 write it.

mod event;
mod lanes;

use std::path::Path;

use memchr::memmem::Finder;
use serde_json::{Map, Value};

use self::event::Event;
use self::lanes::{Lanes, Use};
use super::ReadError;
use super::json_stream::{JsonStream, parse};
use super::slices::{Mark, Phase, Slices, domain_of, key_of};
use super::system::{Import, file_name};
use crate::trace::system::{Binding, LinkPoint, LinkRole, TrackKind};
use crate::trace::{IndexWriter, Time};

/// The category of Kineto's flows from calls to their work, which correlation ids give more fully.
const LAUNCH_FLOWS: &str = "ac2g";

struct Reader<'a, 'b> {
    path: &'a Path,
    import: &'a mut Import<'b>,
    slices: Slices<'b>,
    lanes: Lanes,
    /// Lane, time, and the bits of the value.
    samples: IndexWriter<[i64; 3]>,
    /// The key of each launch flow's point, and whether it follows a start.
    launches: IndexWriter<[i64; 2]>,
    /// For `BeginNs`, `EndNs`, `correlation` and `bytes`.
    keys: [Finder<'static>; 4],
    count: u64,
}

pub fn read(path: &Path, import: &mut Import<'_>) -> Result<(), ReadError> {
    let (builder, source) = (import.builder, import.add_source(path, "", "chrome-json"));
    let mut stream = JsonStream::open(path, &builder.warnings, import.progress)?;
    let (samples, launches) = (IndexWriter::new(&builder.cache), IndexWriter::new(&builder.cache));
    let keys = ["\"BeginNs\"", "\"EndNs\"", "\"correlation\"", "\"bytes\""].map(Finder::new);
    let mut reader = Reader {
        path,
        import,
        slices: Slices::new(builder),
        lanes: Lanes::default(),
        samples,
        launches,
        keys,
        count: 0,
    };
    if stream.peek()? == Some(b'[') {
        // A bare list need not be closed.
        stream.may_end_in_a_list = true;
        reader.read_events(&mut stream)?;
    } else {
        let mut has_events = false;
        stream.object(|stream, key| match key {
            "traceEvents" => (has_events = true, reader.read_events(stream)).1,
            "deviceProperties" => {
                stream.value().map(|devices| reader.lanes.devices = devices.unwrap_or_default())
            }
            "distributedInfo" => stream
                .value::<Value>()
                .map(|info| reader.lanes.rank = info.and_then(|info| info["rank"].as_i64())),
            _ => stream.skip(),
        })?;
        if !has_events {
            return Err(stream.refusal(if stream.is_cut {
                "it ends before its traceEvents"
            } else {
                "it is JSON, but has no traceEvents"
            }));
        }
    }
    stream.finish();
    reader.finish(source)
}

impl Reader<'_, '_> {
    fn read_events(&mut self, stream: &mut JsonStream<'_>) -> Result<(), ReadError> {
        stream.records("ph", |bytes| match parse(bytes) {
            Ok((event, length)) => self.add(&event).map(|()| Ok(length)),
            Err(cause) => Ok(Err(cause)),
        })
    }

    fn add(&mut self, event: &Event<'_>) -> Result<(), ReadError> {
        self.count += 1;
        let (builder, phase, category) = (self.import.builder, event.ph.text(), event.cat.text());
        if phase == "M" {
            self.lanes.name(event);
            return Ok(());
        } else if !matches!(
            &*phase,
            "X" | "B" | "E" | "b" | "e" | "i" | "I" | "n" | "R" | "C" | "s" | "t" | "f"
        ) {
            return Ok(());
        }
        let (start, length) = (event.ts.scaled(3), event.dur.scaled(3).filter(|_| phase == "X"));
        let exact = (phase == "X").then(|| event.args.find(&self.keys[0]).scaled(0)).flatten();
        let exact = exact.and_then(|begin| Some((begin, event.args.find(&self.keys[1]).scaled(0)?)));
        let times =
            start.map(|start| exact.unwrap_or((start, start.saturating_add(length.unwrap_or(0))))).unzip();
        let (path, count) = (self.path, self.count);
        let Some(span) =
            builder.signed_span(times.0, times.1, || format!("{}, event {count}", file_name(path)))
        else {
            return Ok(());
        };
        let is_annotation = category == "gpu_user_annotation";
        let usual = if is_annotation { Use::Annotations } else { Use::Thread };
        let (phase, lane) = match &*phase {
            "s" | "t" | "f" => return self.link(event, span.start),
            "C" => return self.count_values(event, span.start),
            "B" => (Phase::Begin, self.lanes.of(event, usual)),
            "E" => (Phase::End, self.lanes.of(event, usual)),
            "b" => (Phase::Begin, self.lanes.of(event, Use::Async(identity(event)))),
            "e" => (Phase::End, self.lanes.of(event, Use::Async(identity(event)))),
            _ => (Phase::Whole(span.end), self.lanes.of(event, usual)),
        };
        let (name, arguments) =
            (event.name.string(), Some(event.args.json()).filter(|json| json.len() > 2).unwrap_or_default());
        let domain = self.lanes.work_of(lane, &name).unwrap_or_else(|| domain_of(&category, &name));
        let number = |key: usize| event.args.find(&self.keys[key]).scaled(0);
        let mark = Mark {
            name: self.import.feed.name(&name),
            domain,
            category: self.slices.texts.add(category.as_bytes())?,
            arguments: self.slices.texts.add(arguments.as_bytes())?,
            correlation: number(2).filter(|&id| id != 0),
            bytes: domain.is_device_work().then(|| number(3)).flatten(),
        };
        Ok(self.slices.add(lane, span.start, phase, mark)?)
    }

    fn link(&mut self, event: &Event<'_>, time: Time) -> Result<(), ReadError> {
        let (phase, key) = (event.ph.text(), identity(event));
        if event.cat.text() == LAUNCH_FLOWS {
            self.launches.push([key, (phase != "s").into()])?;
        }
        let binding =
            if phase == "f" && event.bp.text() != "e" { Binding::NextToStart } else { Binding::Enclosing };
        let point = LinkPoint {
            key,
            role: if phase == "s" { LinkRole::Start } else { LinkRole::Follower },
            time,
            binding,
        };
        Ok(self.slices.link(self.lanes.of(event, Use::Thread), point)?)
    }

    fn count_values(&mut self, event: &Event<'_>, time: Time) -> Result<(), ReadError> {
        for (key, value) in serde_json::from_str::<Map<String, Value>>(event.args.json()).unwrap_or_default()
        {
            if let Some(value) =
                value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|value| value.is_finite())
            {
                self.import.header.counter_samples += 1;
                self.samples.push([
                    self.lanes.of(event, Use::Counter(key)) as i64,
                    time.0,
                    value.to_bits().cast_signed(),
                ])?;
            }
        }
        Ok(())
    }

    fn finish(self, source: usize) -> Result<(), ReadError> {
        let Self { import, slices, lanes, samples, launches, .. } = self;
        let placed = slices.place(import, source, true, |lane, has_work| lanes.seat(lane, has_work))?;
        let (mut started, mut launched) = (None, 0);
        launches.for_each_sorted(|[key, follows]| {
            if follows == 0 {
                started = Some(key)
            } else {
                launched += u64::from(started == Some(key))
            }
            std::io::Result::Ok(())
        })?;
        // A launch that both its flow and its correlation id give counts once.
        import.header.further_flows += placed.links - launched.min(placed.correlated_pairs);
        for rows in samples.finish()?.rows().chunk_by(|left, right| left[0] == right[0]) {
            let track = lanes.seat(rows[0][0] as usize, false).track(
                &mut import.feed,
                source,
                TrackKind::PolledCounter,
                Some(""),
            );
            rows.iter().try_for_each(|&[_, time, bits]| {
                import.feed.sample(track, Time(time), f64::from_bits(bits.cast_unsigned()))
            })?;
        }
        Ok(())
    }
}

/// What ties the events of a flow or of an asynchronous slice together.
fn identity(event: &Event<'_>) -> i64 {
    let second = event
        .id
        .json()
        .is_empty()
        .then(|| serde_json::from_str::<Map<String, Value>>(event.id2.json()).ok())
        .flatten();
    let text = |id: &Value| id.as_str().map_or_else(|| id.to_string(), str::to_owned);
    match second.as_ref().map(|ids| (ids.get("local"), ids.get("global"))) {
        Some((Some(local), _)) => key_of((event.cat.text(), text(local), event.pid.text())),
        Some((_, Some(global))) => key_of((event.cat.text(), text(global))),
        _ => key_of((event.cat.text(), event.id.text())),
    }
}
