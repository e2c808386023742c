//! Telling which profiler's tables a database has.

pub enum Format {
    /// With the suffix of each table set.
    Rocpd(Vec<String>),
    Rpd,
    RocprofV1,
}

impl Format {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Rocpd(_) => "rocpd",
            Self::Rpd => "rpd",
            Self::RocprofV1 => "rocprof-db",
        }
    }

    pub fn suffixes(&self) -> Vec<String> {
        if let Self::Rocpd(suffixes) = self { suffixes.clone() } else { vec![String::new()] }
    }
}
