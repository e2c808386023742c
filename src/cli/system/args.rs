//! The commands that only a system trace takes, and their flags.

use clap::Subcommand;

use crate::analysis::RangeSpec;
use crate::analysis::system::samples::By;
use crate::analysis::system::{Column, Filter, Subject, operators};
use crate::cli::args::{Destination, Input, StepNaming};

#[derive(Subcommand)]
pub enum Command {
    /// Add up the calls, markers and GPU work of a system trace by name, or the kernels of a counter profile
    Stats(Stretch),
    /// List the events of a system trace, or groups of them
    Events(Events),
    /// Add up GPU time by operator, shape, category, module or line of Python
    Operators {
        #[command(flatten)]
        stretch: Stretch,
        #[arg(long, value_enum, default_value_t = operators::Grouping::Operator)]
        by: operators::Grouping,
    },
    /// List the steps of a run, with the GPU's compute, communication, copies and idle time in each
    Steps {
        #[command(flatten)]
        stretch: Stretch,
        #[command(flatten)]
        naming: StepNaming,
        /// List the critical path of the step with this number, on the rank where it is longest
        #[arg(long, value_name = "STEP")]
        critical_path: Option<i64>,
    },
    /// List what held each GPU's memory at its peak, from PyTorch's allocation events
    Memory(Stretch),
    /// Count the PC samples of a system trace
    Samples {
        #[command(flatten)]
        stretch: Stretch,
        #[arg(long, value_enum, default_value_t = By::Instruction)]
        by: By,
    },
    /// Write a smaller trace with the events that overlap a range
    Trim {
        #[command(flatten)]
        input: Input,
        /// Times from the first event, as in 1.5ms..2ms or ..300us
        #[arg(long, value_name = "FROM..TO")]
        range: RangeSpec,
        #[command(flatten)]
        destination: Destination,
    },
}

/// A system trace, and the part of it to list.
#[derive(clap::Args)]
pub struct Stretch {
    #[command(flatten)]
    pub input: Input,
    /// Count what overlaps FROM..TO: times from the first event, as in 1.5ms..2ms or ..300us
    #[arg(long, value_name = "FROM..TO")]
    pub range: Option<RangeSpec>,
    /// Keep the first N rows
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
}

#[derive(clap::Args)]
pub struct Events {
    #[command(flatten)]
    pub stretch: Stretch,
    /// Keep only what lies wholly inside the range
    #[arg(long)]
    pub contained: bool,
    /// As in "duration > 2ms and name like '%gemm%'"
    #[arg(long = "where", value_name = "EXPR", value_parser = parse_filter)]
    pub filter: Option<Filter>,
    /// name, domain, track, process, start, end, duration, or an argument as in args.input_dims
    #[arg(long, value_name = "COLUMN", value_parser = parse_column)]
    pub group_by: Option<Column>,
    /// Amounts sort from the largest down, and texts and times from the first up
    #[arg(long, value_name = "COLUMN", value_parser = parse_column)]
    pub sort: Option<Column>,
    /// Sort the other way
    #[arg(long)]
    pub reverse: bool,
}

fn parse_filter(text: &str) -> Result<Filter, String> {
    Filter::parse(text, Subject::Events)
}

fn parse_column(name: &str) -> Result<Column, String> {
    Subject::Events.column(name)
}
