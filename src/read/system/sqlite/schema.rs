//! Telling which profiler's tables a database has.

use super::database::Database;
use crate::read::error::ReadError;
use crate::read::system::rocprof;

pub enum Schema {
    /// With the suffix of each table set.
    Rocpd(Vec<String>),
    Rpd,
    RocprofV1,
}

impl Schema {
    pub fn of(database: &Database) -> Result<Self, ReadError> {
        let suffixes = database
            .tables
            .keys()
            .filter_map(|table| table.strip_prefix("rocpd_info_process"));
        let suffixes = Vec::from_iter(suffixes.map(str::to_owned));
        if database.has("rocpd_api") && database.has("rocpd_op") {
            return Ok(Self::Rpd);
        }
        if !suffixes.is_empty() {
            return Ok(Self::Rocpd(suffixes));
        }
        if rocprof::has_its_tables(database) {
            return Ok(Self::RocprofV1);
        }
        let what = if database.has("compute_metadata") {
            "an analysis of rocprof-compute, which opens by itself"
        } else if database.has("StringIds") {
            "an export of NVIDIA's Nsight Systems"
        } else if database.tables.is_empty() {
            "a SQLite database without tables"
        } else {
            "a SQLite database without the tables of rocpd, rpd or rocprof"
        };
        Err(ReadError::Foreign {
            path: database.path.clone(),
            what,
        })
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Rocpd(_) => "rocpd",
            Self::Rpd => "rpd",
            Self::RocprofV1 => "rocprof-db",
        }
    }

    pub fn suffixes(&self) -> Vec<String> {
        if let Self::Rocpd(suffixes) = self {
            suffixes.clone()
        } else {
            vec![String::new()]
        }
    }
}
