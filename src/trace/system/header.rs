//! What a reader says of a system trace as a whole.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Header {
    pub format: String,
    /// `None` where no file tells.
    pub recorder: Option<Recorder>,
    pub synthetic: bool,
    /// Of the input's names, sizes and times.
    pub fingerprint: u64,
    /// The file and the suffix of each table set.
    pub sources: Vec<(PathBuf, String)>,
    pub left_out: Vec<LeftOutFile>,
    /// As recorded, before the values of one dispatch are added up.
    pub counter_samples: u64,
    /// Links that no table of flows counts.
    pub further_flows: u64,
    /// Where one file holds several sources: for each, the source under which the file's flows are
    /// kept.
    pub shared_flows: BTreeMap<usize, usize>,
    /// From files of statistics. They are shown if there are no events to add up.
    pub statistics: Vec<RecordedStatistic>,
    /// By source, where its file states one.
    pub ranks: BTreeMap<usize, i64>,
    /// The number of ranks in the job, where a file states it.
    pub world_size: Option<u64>,
    /// Its times are those of the day, which hosts roughly share.
    pub has_wall_clock: bool,
    /// An export has put the times of all hosts on one clock already.
    pub is_aligned: bool,
    /// The traces that are compared, if any: the name and the first source of each.
    pub sides: Vec<(String, usize)>,
    pub thread_traces: Vec<TracedCode>,
}

impl Header {
    pub fn side_of(&self, source: usize) -> usize {
        self.sides
            .iter()
            .rposition(|&(_, first)| first <= source)
            .unwrap_or(0)
    }

    pub(super) fn source_of_flows(&self, source: usize) -> usize {
        self.shared_flows.get(&source).copied().unwrap_or(source)
    }
}

/// The tool that wrote a trace, which decides what advice on recording helps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recorder {
    Rocprofv3,
    RocprofV1,
    RocprofV2,
    Rpd,
    PyTorch,
    Jax,
    RocprofSystems,
}

impl Recorder {
    /// Whether its traces name operators.
    pub fn is_framework(self) -> bool {
        matches!(self, Self::PyTorch | Self::Jax)
    }
}

/// A file of the opened folder that is no part of the trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LeftOutFile {
    /// Below the folder.
    pub path: String,
    /// Goes on from the path, as in "is not a trace".
    pub reason: String,
    /// Whether a warning names it too.
    pub is_warned_of: bool,
}

/// A thread trace that lies beside the trace's files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TracedCode {
    /// Where it was read, which is a temporary place if it came from an archive.
    pub folder: PathBuf,
    /// As the user knows it.
    pub path: PathBuf,
    /// Its path below the folder that was opened.
    pub name: String,
    /// That in its name, which may be a dispatch id.
    pub number: Option<u64>,
    pub kernels: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RecordedStatistic {
    pub side: usize,
    pub name: u32,
    pub class: u32,
    pub calls: u64,
    pub total: u64,
    /// rocprof v1 records none.
    pub spread: Option<Spread>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spread {
    pub least: i64,
    pub most: i64,
    pub deviation: Option<f64>,
}
