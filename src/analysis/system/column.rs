//! The columns of the tables of events and of samples, and the names that they go by.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::table::Unit;
use crate::trace::lock;
use crate::trace::system::plain_key;

pub const ARGUMENT_PREFIX: &str = "args.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subject {
    #[default]
    Events,
    Samples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Column {
    Name,
    Domain,
    Track,
    Process,
    Unit,
    /// With its key, such as `args.input_dims`.
    Argument(&'static str),
    Start,
    End,
    /// An event's duration, or a sample's value. Those that follow add it up over a group.
    Amount,
    Count,
    Total,
    Mean,
    Percent,
    Min,
    Max,
    Deviation,
}

impl Subject {
    pub fn columns(self) -> &'static [Column] {
        use Column::*;
        match self {
            Self::Events => &[Name, Domain, Track, Process, Start, End, Amount],
            Self::Samples => &[Name, Track, Start, Amount, Unit],
        }
    }

    pub fn figures(self) -> &'static [Column] {
        use Column::*;
        match self {
            Self::Events => &[Count, Total, Mean, Percent, Min, Max, Deviation],
            Self::Samples => &[Count, Total, Mean, Min, Max, Deviation],
        }
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Events {
            "event"
        } else {
            "sample"
        }
    }

    /// Takes any letter case, a name without its `_ns`, and Optiq's names such as `avg_duration`.
    pub fn column(self, name: &str) -> Result<Column, String> {
        let lower = name.to_lowercase();
        if let Some(key) = lower
            .strip_prefix(ARGUMENT_PREFIX)
            .filter(|_| self == Self::Events)
        {
            return Ok(Column::argument(key));
        }
        let bare = ["_ns", "_duration", "_value"]
            .into_iter()
            .fold(&*lower, |rest, suffix| rest.trim_end_matches(suffix));
        let known = || self.columns().iter().chain(self.figures()).copied();
        let found = match bare {
            "avg" => Some(Column::Mean),
            "count" | "num_invocations" => Some(Column::Count),
            _ => known().find(|column| column.key(self).trim_end_matches("_ns") == bare),
        };
        let keys = || {
            Vec::from_iter(known().map(|column| column.key(self))).join(", ")
                + if self == Self::Events {
                    ", and args.KEY"
                } else {
                    ""
                }
        };
        found.ok_or_else(|| format!("There is no column {name}. There are {}", keys()))
    }
}

impl Column {
    /// For an argument's key in any spelling.
    pub fn argument(key: &str) -> Self {
        // Each key is kept for good, so that a column can be copied. They are as few as users type.
        static KEYS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let key = format!("{ARGUMENT_PREFIX}{}", plain_key(key));
        let mut keys = lock(&KEYS);
        let kept = keys
            .get(key.as_str())
            .copied()
            .unwrap_or_else(|| key.leak());
        keys.insert(kept);
        Self::Argument(kept)
    }

    /// In JSON, CSV and filters.
    pub fn key(self, subject: Subject) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Domain => "domain",
            Self::Track => "track",
            Self::Process => "process",
            Self::Unit => "unit",
            Self::Argument(key) => key,
            Self::Start if subject == Subject::Events => "start_ns",
            Self::Start => "time_ns",
            Self::End => "end_ns",
            Self::Amount if subject == Subject::Events => "duration_ns",
            Self::Amount => "value",
            Self::Count if subject == Subject::Events => "calls",
            Self::Count => "samples",
            Self::Total if subject == Subject::Events => "total_ns",
            Self::Total => "total",
            Self::Mean if subject == Subject::Events => "mean_ns",
            Self::Mean => "mean",
            Self::Percent => "percent",
            Self::Min if subject == Subject::Events => "min_ns",
            Self::Min => "min",
            Self::Max if subject == Subject::Events => "max_ns",
            Self::Max => "max",
            Self::Deviation if subject == Subject::Events => "stddev_ns",
            Self::Deviation => "stddev",
        }
    }

    pub fn title(self, subject: Subject) -> &'static str {
        match self {
            Self::Name => "Name",
            Self::Domain => "Domain",
            Self::Track => "Track",
            Self::Process => "Process",
            Self::Unit => "Unit",
            Self::Argument(key) => key,
            Self::Start if subject == Subject::Events => "Start",
            Self::Start => "Time",
            Self::End => "End",
            Self::Amount if subject == Subject::Events => "Duration",
            Self::Amount => "Value",
            Self::Count => "Count",
            Self::Total => "Total",
            Self::Mean => "Mean",
            Self::Percent => "Share",
            Self::Min => "Minimum",
            Self::Max => "Maximum",
            Self::Deviation => "Deviation",
        }
    }

    pub fn is_text(self) -> bool {
        matches!(
            self,
            Self::Name | Self::Domain | Self::Track | Self::Process | Self::Unit
        )
    }

    pub fn is_of_group(self) -> bool {
        self >= Self::Count
    }

    pub fn unit(self, subject: Subject) -> Unit {
        match self {
            Self::Name | Self::Domain | Self::Track | Self::Process | Self::Unit => Unit::Text,
            Self::Argument(_) => Unit::Text,
            Self::Start | Self::End => Unit::Instant,
            Self::Count | Self::Percent => Unit::Number,
            _ if subject == Subject::Events => Unit::Nanoseconds,
            _ => Unit::Number,
        }
    }

    pub fn is_time(self, subject: Subject) -> bool {
        matches!(self.unit(subject), Unit::Instant | Unit::Nanoseconds)
    }
}
