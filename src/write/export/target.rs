//! The formats of other tools that a trace can be saved in.

use crate::read::{CHROME_JSON, PERFETTO};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    /// A folder of the files that rocprofv3 7 writes
    Rocprofv3Csv,
    ChromeJson,
    Perfetto,
}

impl Target {
    /// The nearest to a format that was read, unless that is a database that can be trimmed.
    pub fn of_format(format: &str) -> Option<Self> {
        match format {
            CHROME_JSON => Some(Self::ChromeJson),
            PERFETTO => Some(Self::Perfetto),
            _ => format.starts_with("rocprof").then_some(Self::Rocprofv3Csv),
        }
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Rocprofv3Csv => "-csv",
            Self::ChromeJson => ".json",
            Self::Perfetto => ".pftrace",
        }
    }
}
