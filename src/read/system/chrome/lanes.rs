//! The processes and threads of a Chrome trace, some of which are GPUs and their streams.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::piece::Words;
use crate::read::system::exported::{ExportedTrack, TRACK_METADATA};
use crate::read::system::track_spec::TrackSpec;
use crate::read::whole_number::WholeNumber;
use crate::trace::system::{
    CAPABILITY, COMPUTE_UNITS, Domain, Facts, MEMORY_GIB, Recorder, TrackRole,
};

/// Of rocprof v1.
const MARKER_SECTION: &str = "Markers and Ranges";

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Use {
    Thread,
    /// Ranges that Kineto draws over a stream, which are no work.
    Annotations,
    /// With the identity whose begins and ends are matched.
    Async(i64),
    /// With the key of the series.
    Counter(String),
    /// A curve of the memory in use, with its label.
    Memory(String),
}

struct Lane {
    pid: String,
    /// The thread's id, an asynchronous slice's category, or a counter's name.
    own: String,
    used_for: Use,
}

#[derive(Default)]
pub struct Lanes {
    lanes: Vec<Lane>,
    ids: FxHashMap<(String, Use), usize>,
    /// Reused, so that finding a lane allocates nothing.
    key: String,
    latest: usize,
    /// Whether any process is a section of rocprof v1 or of `rpd2tracing`.
    has_sections: bool,
    /// By pid, and by pid and tid.
    process_names: FxHashMap<String, String>,
    thread_names: FxHashMap<(String, String), String>,
    /// By pid and tid.
    pub exported: FxHashMap<(String, String), ExportedTrack>,
    /// Where the sections tell.
    pub recorder: Option<Recorder>,
    pub devices: Value,
    pub rank: Option<i64>,
    pub host: Option<String>,
}

impl Lanes {
    pub fn of(&mut self, words: Words<'_>, used_for: Use) -> usize {
        let (pid, own) = match used_for {
            Use::Async(_) => (words.pid, words.category),
            Use::Memory(_) => (words.pid, ""),
            // Two counters of an export may have one name.
            Use::Counter(_) if self.exported.is_empty() => (words.pid, words.name),
            _ => (words.pid, words.tid),
        };
        // Events come in runs of one thread.
        if self
            .lanes
            .get(self.latest)
            .is_some_and(|it| it.used_for == used_for && it.pid == pid && it.own == own)
        {
            return self.latest;
        }
        self.key.clear();
        if !matches!(used_for, Use::Async(_)) {
            self.key.extend([pid, "\0", own]);
        }
        let key = (std::mem::take(&mut self.key), used_for);
        let id = self.ids.get(&key).copied().unwrap_or_else(|| {
            self.ids.insert(key.clone(), self.lanes.len());
            self.lanes.push(Lane {
                pid: pid.into(),
                own: own.into(),
                used_for: key.1.clone(),
            });
            self.lanes.len() - 1
        });
        self.key = key.0;
        self.latest = id;
        id
    }

    pub fn name(&mut self, words: Words<'_>) {
        let arguments: Value = serde_json::from_str(words.arguments).unwrap_or_default();
        if words.name == TRACK_METADATA {
            if let Ok(track) = serde_json::from_value(arguments) {
                self.exported
                    .insert((words.pid.into(), words.tid.into()), track);
            }
            return;
        }
        let Some(name) = arguments["name"]
            .as_str()
            .map(|name| name.trim().to_owned())
        else {
            return;
        };
        self.has_sections |= name == "COPY" || name == MARKER_SECTION || name.starts_with("GPU");
        if name == "COPY" {
            self.recorder = Some(Recorder::RocprofV1);
        }
        match words.name {
            "process_name" => _ = self.process_names.insert(words.pid.into(), name),
            "thread_name" => {
                _ = self
                    .thread_names
                    .insert((words.pid.into(), words.tid.into()), name)
            }
            _ => {}
        }
    }

    /// rocprof v1 and `rpd2tracing` have no categories, but name their sections before their
    /// events.
    #[inline]
    pub fn domain_in_section(&mut self, words: Words<'_>) -> Option<Domain> {
        if !self.has_sections || !words.category.is_empty() {
            return None;
        }
        let section = self.process_names.get(words.pid).map_or("", String::as_str);
        let is_gpu = section
            .strip_prefix("GPU")
            .is_some_and(|number| number.parse::<u32>().is_ok());
        // `rpd2tracing` gives the kind of work there, and the text of a marker a second time.
        let description = first_argument(words.arguments, "desc");
        if description.is_some() {
            self.recorder.get_or_insert(Recorder::Rpd);
        }
        match (section, description) {
            ("COPY", _) => Some(Domain::Copy),
            (MARKER_SECTION, _) => Some(Domain::Marker),
            (_, Some(kind)) if is_gpu && (kind.starts_with("Copy") || kind.starts_with("Fill")) => {
                Some(Domain::Copy)
            }
            // It also draws each graph over the kernels of that graph.
            _ if is_gpu && first_argument(words.arguments, "kernels").is_some() => {
                Some(Domain::GpuAnnotation)
            }
            _ if is_gpu => Some(Domain::of_kernel(words.name)),
            (_, Some(text)) if text == words.name => Some(Domain::Marker),
            _ => None,
        }
    }

    /// On ROCm a GPU's pid counts the CPUs too, and so is not its id among the devices.
    fn device_of(&self, pid: &str) -> Option<&Value> {
        let devices = self.devices.as_array()?;
        let first = devices.first()?;
        if devices
            .iter()
            .all(|other| other["name"] == first["name"] && other["numSms"] == first["numSms"])
        {
            return Some(first);
        }
        let own = devices
            .iter()
            .find(|device| device["id"].whole_i64() == pid.parse().ok())?;
        let name = own["name"].as_str()?;
        (name.contains("NVIDIA") || name.contains("Tesla")).then_some(own)
    }

    pub fn is_of_memory(&self, lane: usize) -> bool {
        matches!(self.lanes[lane].used_for, Use::Memory(_))
    }

    pub fn track_spec(&self, lane: usize, has_work: bool) -> TrackSpec {
        let Lane { pid, own, used_for } = &self.lanes[lane];
        let name = self.process_names.get(pid);
        let thread = self.thread_names.get(&(pid.clone(), own.clone()));
        let is_gpu = has_work
            || *used_for == Use::Annotations
            || name.is_some_and(|name| name.starts_with("GPU "));
        let numbered = |word: &str| match thread {
            Some(thread)
                if thread.contains(own.as_str()) || thread.starts_with(char::is_uppercase) =>
            {
                capitalised(thread)
            }
            _ if own.parse::<i64>().is_err() && !own.is_empty() => own.clone(),
            _ => format!("{word} {own} {}", thread.map_or("", String::as_str))
                .trim_end()
                .to_owned(),
        };
        let label = match used_for {
            Use::Thread => numbered(if is_gpu { "Stream" } else { "Thread" }),
            Use::Annotations => format!("Annotations of {}", numbered("Stream").to_lowercase()),
            Use::Async(_) => format!("Async {own}").trim_end().to_owned(),
            Use::Memory(label) => label.clone(),
            Use::Counter(key) if key == "value" || key == own => own.clone(),
            Use::Counter(key) => format!("{own} {key}").trim_start().to_owned(),
        };
        // The names that rocprof v1 and wavelens give stand for themselves.
        let given = name.filter(|name| {
            ["GPU", "CPU", "COPY", "Agent", "Process"]
                .iter()
                .any(|start| name.contains(start))
        });
        let process = match (self.rank, given) {
            (Some(rank), _) if is_gpu => format!("Rank {rank}"),
            (_, Some(given)) => given.clone(),
            _ if is_gpu => "Process".to_owned(),
            _ if pid.parse::<i64>().is_err() && !pid.is_empty() => pid.clone(),
            _ => format!("Process {pid} {}", name.map_or("", String::as_str))
                .trim_end()
                .to_owned(),
        };
        let device = self.device_of(pid).filter(|_| is_gpu);
        let agent = is_gpu.then(|| {
            match given.map(|name| (name, name.strip_prefix("GPU").map(str::trim))) {
                Some((_, Some(number))) => format!("GPU {number}"),
                Some((name, None)) => name.replace("COPY", "Copies"),
                // Ranks of one host may each call another GPU 0.
                None => format!(
                    "GPU {pid}{}",
                    self.rank
                        .filter(|_| self.host.is_some())
                        .map(|it| format!(" of rank {it}"))
                        .unwrap_or_default()
                ),
            }
        });
        let description = device
            .and_then(|device| device["name"].as_str())
            .unwrap_or_default();
        let rank = [pid, own].map(|id| id.parse().unwrap_or(i64::MAX));
        // Kineto's notes on itself lie in processes of these names.
        let is_of_profiler = !has_work
            && (matches!(pid.as_str(), "Spans" | "Traces")
                || pid.is_empty() && self.devices.is_array());
        let is_bookkeeping = is_of_profiler || *used_for == Use::Annotations && !self.has_sections;
        // Unless ranks name their hosts, nothing says that they share a clock.
        let host = self
            .host
            .clone()
            .or(self.rank.map(|rank| format!("Rank {rank}")));
        TrackSpec {
            host,
            hardware: device.map(hardware_of).unwrap_or_default(),
            role: if is_bookkeeping {
                TrackRole::Bookkeeping
            } else {
                TrackRole::Usual
            },
            process,
            agent: agent.map(|name| (name, description.to_owned())),
            label,
            order: rank,
            exported: self.exported.get(&(pid.clone(), own.clone())).cloned(),
            ..TrackSpec::default()
        }
    }
}

/// From an entry of Kineto's `deviceProperties`.
fn hardware_of(device: &Value) -> Facts {
    let number = |key: &str| device[key].whole_u64();
    let capability = number("computeMajor").zip(number("computeMinor"));
    let facts = [
        (
            COMPUTE_UNITS,
            number("numSms").map(|count| count.to_string()),
        ),
        ("Wave size", number("warpSize").map(|size| size.to_string())),
        (
            CAPABILITY,
            capability.map(|(major, minor)| format!("{major}.{minor}")),
        ),
        (
            MEMORY_GIB,
            number("totalGlobalMem").map(|bytes| (bytes >> 30).to_string()),
        ),
    ];
    let known = facts
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?)));
    known.collect()
}

/// The text under `key`, where that is the first argument.
fn first_argument<'a>(arguments: &'a str, key: &str) -> Option<&'a str> {
    let rest = arguments
        .strip_prefix('{')?
        .trim_start()
        .strip_prefix('"')?
        .strip_prefix(key)?
        .strip_prefix('"')?;
    rest.trim_start()
        .strip_prefix(':')?
        .trim_start()
        .strip_prefix('"')?
        .split('"')
        .next()
}

fn capitalised(text: &str) -> String {
    text.chars()
        .take(1)
        .flat_map(char::to_uppercase)
        .chain(text.chars().skip(1))
        .collect()
}
