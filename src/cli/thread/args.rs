//! The commands that only a thread trace takes, and their flags.

use clap::Subcommand;

use crate::analysis::RangeSpec;
use crate::analysis::thread::IsaColumn;
use crate::analysis::thread::hotspot::Binning;
use crate::cli::args::Input;

#[derive(Subcommand)]
pub enum Command {
    /// List the cost of each line of the ISA, over all waves
    Isa {
        #[command(flatten)]
        part: Part,
        /// Figures sort from the largest down
        #[arg(long, value_enum, value_name = "COLUMN", default_value_t = IsaColumn::Line, ignore_case = true)]
        sort: IsaColumn,
        /// Keep the first N rows
        #[arg(long, value_name = "N")]
        top: Option<usize>,
    },
    /// List the cycles of the ISA in bins of lines, over the waves that touch the range
    Hotspot {
        #[command(flatten)]
        part: Part,
        /// At most this many bins
        #[arg(long, value_name = "N", default_value_t = Binning::USUAL_BINS)]
        #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Binning::MOST_BINS)))]
        bins: u32,
        /// Left out, the first of the ISA
        #[arg(long, value_name = "LINE")]
        first_line: Option<u32>,
        /// Left out, the last of the ISA
        #[arg(long, value_name = "LINE")]
        last_line: Option<u32>,
    },
    /// List the memory operations that each wait retired, and the stall charged to them
    Waits(Part),
    /// Split the cost into idle, stall and issue, and say how busy each pipe was
    Summary {
        #[command(flatten)]
        part: Part,
        /// Also work out how much of the cost lies under other work of the same SIMD
        #[arg(long)]
        hidden: bool,
    },
    /// List the loops, with their iterations and cycles
    Loops(Part),
    /// List the registers that are live on entering each line
    Registers(Input),
    /// List the traced waves
    Waves(Input),
}

/// A trace, and the part of it to add up.
#[derive(clap::Args)]
pub struct Part {
    #[command(flatten)]
    pub input: Input,
    /// Count what overlaps FROM..TO: cycles or times from the first event, as in 1000..5000 or
    /// ..30us
    #[arg(long, value_name = "FROM..TO")]
    pub range: Option<RangeSpec>,
    /// Count this shader engine alone
    #[arg(long, value_name = "N")]
    pub se: Option<u32>,
}
