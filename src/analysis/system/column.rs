//! The columns of the tables of events and of samples, and the names that they go by.

use crate::table::Unit;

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
        let bare = ["_ns", "_duration", "_value"]
            .into_iter()
            .fold(&*lower, |rest, suffix| rest.trim_end_matches(suffix));
        let known = || self.columns().iter().chain(self.figures()).copied();
        let found = match bare {
            "avg" => Some(Column::Mean),
            "count" | "num_invocations" => Some(Column::Count),
            _ => known().find(|column| column.key(self).trim_end_matches("_ns") == bare),
        };
        let keys = || Vec::from_iter(known().map(|column| column.key(self))).join(", ");
        found.ok_or_else(|| format!("There is no column {name}. There are {}", keys()))
    }
}

impl Column {
    /// In JSON, CSV and filters.
    pub fn key(self, subject: Subject) -> &'static str {
        self.wording(subject).0
    }

    pub fn title(self, subject: Subject) -> &'static str {
        self.wording(subject).1
    }

    fn wording(self, subject: Subject) -> (&'static str, &'static str) {
        let either = |of_events, of_samples| {
            if subject == Subject::Events {
                of_events
            } else {
                of_samples
            }
        };
        match self {
            Self::Name => ("name", "Name"),
            Self::Domain => ("domain", "Domain"),
            Self::Track => ("track", "Track"),
            Self::Process => ("process", "Process"),
            Self::Unit => ("unit", "Unit"),
            Self::Start => (either("start_ns", "time_ns"), either("Start", "Time")),
            Self::End => ("end_ns", "End"),
            Self::Amount => (either("duration_ns", "value"), either("Duration", "Value")),
            Self::Count => (either("calls", "samples"), "Count"),
            Self::Total => (either("total_ns", "total"), "Total"),
            Self::Mean => (either("mean_ns", "mean"), "Mean"),
            Self::Percent => ("percent", "Share"),
            Self::Min => (either("min_ns", "min"), "Minimum"),
            Self::Max => (either("max_ns", "max"), "Maximum"),
            Self::Deviation => (either("stddev_ns", "stddev"), "Deviation"),
        }
    }

    pub fn is_text(self) -> bool {
        self <= Self::Unit
    }

    pub fn is_of_group(self) -> bool {
        self >= Self::Count
    }

    pub fn unit(self, subject: Subject) -> Unit {
        match self {
            Self::Name | Self::Domain | Self::Track | Self::Process | Self::Unit => Unit::Text,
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
