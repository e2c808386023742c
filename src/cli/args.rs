//! The commands and their flags.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValue, TypedValueParser};
use clap::{Parser, Subcommand, ValueEnum};

use super::kinds::KindCommand;
use super::output::Format;
use crate::analysis::{RangeSpec, parse_offset};
use crate::draw::ThemeName;
use crate::panels::CATALOG;
use crate::read::is_pipe;
use crate::trace::Ticks;
use crate::write::Output;
use crate::write::export::Target;

/// wgpu's default limit on the side of a texture.
const LARGEST_SIDE: u32 = 8192;
const SMALLEST_SIZE: [u32; 2] = [320, 240];

const EXAMPLES: &str = "\
Examples:
  wavelens ui_output_agent_123_dispatch_4
  wavelens results.db
  wavelens report results.db -o report.html
  wavelens diff before.db after.db --fail-above 5
  wavelens stats results.db --top 10
  wavelens operators trace.json.gz --by shape
  wavelens metrics workloads/gemm/MI300X --kernel gemm
  wavelens events results.db --where \"duration > 2ms and name like '%gemm%'\"
  wavelens isa TRACE --sort latency --top 10
  wavelens waits TRACE --range 1000..5000
  wavelens render TRACE --view global -o global.png
  wavelens bench --tokens 100M";

/// A GPU-rendered viewer for the thread traces, system traces and counter profiles of AMD's ROCm profilers
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, override_usage = "wavelens [PATH]...\n       wavelens <COMMAND>")]
pub struct Args {
    /// Traces to open in the window: their files, folders or archives, projects, HOST:PATH, or - for
    /// standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Open the paths as one comparison, of which the first is the baseline
    #[arg(long, requires = "paths")]
    pub compare: bool,
    /// How results are printed
    #[arg(long, global = true, value_enum, default_value_t = Format::Table)]
    pub format: Format,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the window on built-in synthetic traces
    Demo,
    /// Say what a trace holds
    Info(Input),
    /// Say why a run is slow: findings, and where the GPUs' time went
    Report(Reporting),
    /// Compare two runs
    Diff(Diff),
    /// Run a read-only query over tables such as events, arguments, operators, steps, tokens and isa
    Sql {
        #[command(flatten)]
        input: Input,
        /// As in "SELECT name, count(*) FROM events GROUP BY name"
        query: String,
    },
    #[command(flatten)]
    OfKind(KindCommand),
    /// Write a trace in the format of another tool
    Export {
        #[command(flatten)]
        input: Input,
        #[arg(long, value_enum)]
        to: ExportFormat,
        /// For Parquet: the rank of a trace that states none
        #[arg(long, value_name = "N")]
        rank: Option<u32>,
        /// Keep what overlaps FROM..TO, from the first event
        #[arg(long, value_name = "FROM..TO")]
        range: Option<RangeSpec>,
        #[command(flatten)]
        destination: Destination,
    },
    /// List the counters of each CU, or of each agent
    Counters(Input),
    /// Draw the whole window to a PNG file
    Render(Render),
    /// Write a synthetic ui_output folder, or a rocpd database
    Generate {
        /// The folder or file to create
        out: PathBuf,
        /// A thread trace of N tokens, as in 5000, 10M or 1B
        #[arg(long, value_name = "N", value_parser = count, required_unless_present = "events")]
        tokens: Option<u64>,
        /// A system trace of N events
        #[arg(long, value_name = "N", value_parser = count, conflicts_with = "tokens")]
        events: Option<u64>,
        /// Write the thread trace as a raw capture (.att), and not as a decoded folder
        #[arg(long, requires = "tokens", conflicts_with = "events")]
        raw: bool,
        /// The same seed gives the same trace
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Time whole frames along a fixed path of zooms, pans, scrolls and hovers
    Bench(Bench),
    /// Say where the cache is and what it holds
    Cache {
        /// Remove every store from it
        #[arg(long)]
        clear: bool,
    },
    /// Print the completions for a shell
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// Write the manual pages, one for each command
    Manual {
        /// The folder to write them into, such as ~/.local/share/man/man1. Without it, print the
        /// reference of all commands as Markdown
        folder: Option<PathBuf>,
    },
    /// Answer a wavelens on another machine
    #[command(hide = true)]
    Serve { request: Option<String> },
}

#[derive(Clone, Copy)]
pub enum ExportFormat {
    Trace(Target),
    Parquet,
}

impl ValueEnum for ExportFormat {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::Trace(Target::Rocprofv3Csv),
            Self::Trace(Target::ChromeJson),
            Self::Trace(Target::Perfetto),
            Self::Parquet,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Trace(target) => target.to_possible_value(),
            Self::Parquet => Some(
                PossibleValue::new("parquet")
                    .help("A folder with each SQL table, partitioned by rank"),
            ),
        }
    }
}

#[derive(clap::Args)]
pub struct Destination {
    /// The file, or for CSV and Parquet the folder, to write; - is standard output, and a name in .gz is
    /// gzipped
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Replace a file of another kind
    #[arg(long)]
    pub force: bool,
}

/// What `--run` names.
#[derive(Clone, Copy)]
pub enum RunName {
    /// Counted from 1.
    Number(usize),
    Last,
    /// Of a comparison, counted from 0.
    Side(usize),
}

fn run_name(text: &str) -> Result<RunName, &'static str> {
    match text.to_ascii_lowercase().as_bytes() {
        b"last" => Ok(RunName::Last),
        &[letter @ b'a'..=b'z'] => Ok(RunName::Side(usize::from(letter - b'a'))),
        _ => text
            .parse()
            .map(RunName::Number)
            .map_err(|_| "expected a number, `last`, or a letter such as A"),
    }
}

#[derive(Clone, Default, clap::Args)]
pub struct Input {
    /// A trace's file, folder or archive, a project, HOST:PATH, - for standard input, or `demo`
    pub path: PathBuf,
    /// Which of several dispatches: its number, or its name
    #[arg(long)]
    pub dispatch: Option<String>,
    /// Which of several runs: its number, `last`, or in a comparison its letter
    #[arg(long, value_parser = run_name)]
    pub run: Option<RunName>,
    #[command(flatten)]
    pub counters: CounterChoice,
    /// The store of a trace on another host is not enough.
    #[arg(skip)]
    pub needs_files: bool,
}

/// The part of a counter profile to read.
#[derive(Clone, Default, clap::Args)]
pub struct CounterChoice {
    /// Of a counter profile: which of several workloads
    #[arg(long, value_name = "NAME")]
    pub workload: Option<String>,
    /// Of a counter profile: the kernels whose names hold this text
    #[arg(long, value_name = "TEXT")]
    pub kernel: Option<String>,
}

impl CounterChoice {
    pub fn is_given(&self) -> bool {
        self.workload.is_some() || self.kernel.is_some()
    }

    /// For another kind of trace.
    pub fn refuse(&self) -> Result<(), String> {
        if self.is_given() {
            Err("--workload and --kernel are for counter profiles.".to_owned())
        } else {
            Ok(())
        }
    }
}

#[derive(clap::Args)]
pub struct StepNaming {
    /// Take the ranges whose names hold this text as the steps
    #[arg(long = "step", value_name = "NAME")]
    name: Option<String>,
}

impl StepNaming {
    /// Empty where the steps are to be looked for.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }
}

#[derive(clap::Args)]
pub struct Reporting {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    pub naming: StepNaming,
    /// Look at FROM..TO alone, counted from the first event
    #[arg(long, value_name = "FROM..TO")]
    pub range: Option<RangeSpec>,
    /// Align a host by hand, as in node2=-1.5ms
    #[arg(long, value_name = "HOST=TIME", value_parser = host_offset)]
    pub offset: Vec<(String, Ticks)>,
    /// Also write it as one web page; with -, the page is all that is printed
    #[arg(short, long, value_name = "OUT.html")]
    pub output: Option<PathBuf>,
    /// Replace a file of another kind
    #[arg(long, requires = "output")]
    pub force: bool,
}

fn host_offset(text: &str) -> Result<(String, Ticks), String> {
    let (host, offset) = text
        .rsplit_once('=')
        .ok_or("expected HOST=TIME, such as node2=-1.5ms")?;
    Ok((host.to_owned(), parse_offset(offset)?))
}

#[derive(clap::Args)]
pub struct Diff {
    /// The baseline, or a project that compares two runs
    pub a: PathBuf,
    /// The run after the change
    pub b: Option<PathBuf>,
    /// Count what overlaps FROM..TO, from the first event of each
    #[arg(long, value_name = "FROM..TO")]
    pub range: Option<RangeSpec>,
    /// Join a name of A with one of B; a part of a name will do if no other has it
    #[arg(long, value_name = "NAME_A=NAME_B")]
    pub pair: Vec<String>,
    /// Exit with 3 if kernel time or a main kernel's median grew by more, and with 1 if the traces
    /// cannot tell
    #[arg(long, value_name = "PERCENT", value_parser = limit)]
    pub fail_above: Option<f64>,
    /// `operator` and `shape` are for system traces, `metric` for counter profiles, `stall` for PC samples, and the others are for those and thread traces
    #[arg(long, value_parser = ["operator", "shape", "metric", "instructions", "loop", "source", "type", "stall"])]
    pub by: Option<String>,
    #[command(flatten)]
    pub naming: StepNaming,
    /// Of both, where they hold several: its number, or its name
    #[arg(long)]
    pub dispatch: Option<String>,
    /// Of counter profiles: the workload of both, or given twice, that of A and that of B
    #[arg(long, value_name = "NAME")]
    pub workload: Vec<String>,
    /// Of counter profiles: the kernels whose names hold this text
    #[arg(long, value_name = "TEXT")]
    pub kernel: Option<String>,
    /// Of both, where they hold several runs: its number, or `last`
    #[arg(long, value_parser = run_name, requires = "b")]
    pub run: Option<RunName>,
}

fn limit(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent: &f64| (0.0..f64::MAX).contains(percent))
        .ok_or("expected a percentage such as 5")
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum RowsChoice {
    /// Tall enough for labels
    Readable,
    /// All rows share the height of the view
    Fit,
    /// One row for each shader engine
    Folded,
}

/// What the window shows.
#[derive(Clone, clap::Args)]
pub struct Showing {
    /// Left out, the view that the window opens on
    #[arg(long, value_parser = clap::builder::PossibleValuesParser::new(CATALOG.panel_names()))]
    pub view: Option<String>,
    /// Left out, as the view opens
    #[arg(long, value_enum)]
    pub rows: Option<RowsChoice>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size)]
    pub size: [u32; 2],
    /// Pixels in a point
    #[arg(long, default_value_t = 1.0, value_parser = scale)]
    pub scale: f32,
    #[arg(long, value_enum, default_value_t = ThemeName::Dark)]
    pub theme: ThemeName,
}

#[derive(clap::Args)]
pub struct Render {
    #[command(flatten)]
    pub input: Input,
    /// Hold this run against PATH
    #[arg(long, value_name = "OTHER", conflicts_with = "dispatch")]
    pub compare: Option<PathBuf>,
    /// The picture to write; - is standard output
    #[arg(short, long, value_name = "OUT.png", value_parser = PathBufValueParser::new().try_map(png))]
    pub output: PathBuf,
    /// Replace a file of another kind
    #[arg(long)]
    pub force: bool,
    /// Show FROM..TO: cycles or times from the first event, as in 1000..5000 or ..30us
    #[arg(long, value_name = "FROM..TO")]
    pub range: Option<RangeSpec>,
    #[command(flatten)]
    pub showing: Showing,
}

#[derive(clap::Args)]
pub struct Bench {
    /// A trace, which is imported anew
    #[arg(required_unless_present_any = ["tokens", "events"], conflicts_with_all = ["tokens", "events"])]
    pub path: Option<PathBuf>,
    /// Which of several dispatches: its number, or its name
    #[arg(long, requires = "path")]
    pub dispatch: Option<String>,
    /// A synthetic trace of N tokens, as in 10M or 1B
    #[arg(long, value_name = "N", value_parser = count)]
    pub tokens: Option<u64>,
    /// A synthetic system trace of N events
    #[arg(long, value_name = "N", value_parser = count, conflicts_with_all = ["tokens", "isa_lines"])]
    pub events: Option<u64>,
    /// Unroll the synthetic kernel to at least N lines, as in 100K
    #[arg(long, value_name = "N", value_parser = isa_lines, requires = "tokens")]
    pub isa_lines: Option<usize>,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: u32,
    /// Draw every event in view as its own quad
    #[arg(long)]
    pub no_lod: bool,
    /// Make the synthetic trace a worst case. Tokens then each differ from their neighbours. Events
    /// get bursts, gaps, 200 levels of calls, one huge lane, 50,000 tiny ones and a million names
    #[arg(long, conflicts_with = "path")]
    pub irregular: bool,
    /// Hold the zoom at this many cycles or nanoseconds, and only pan, scroll and hover
    #[arg(long, value_name = "N", value_parser = count)]
    pub hold_zoom: Option<u64>,
    /// Also play the path in a real window, and time each frame until it is presented
    #[arg(long)]
    pub window: bool,
    /// Also play the path in each view over time, and with all rows fitted to the screen
    #[arg(long)]
    pub every_view: bool,
    #[command(flatten)]
    pub showing: Showing,
}

fn count(text: &str) -> Result<u64, String> {
    let text = text.replace('_', "").to_uppercase();
    let units = [("K", 1e3), ("M", 1e6), ("B", 1e9), ("G", 1e9), ("", 1.0)];
    let count = units.iter().find_map(|(suffix, unit)| {
        Some((text.strip_suffix(suffix)?.parse::<f64>().ok()? * unit * 1e3).round() / 1e3)
    });
    let count = count.filter(|count| (1.0..=1e11).contains(count) && count.fract() == 0.0);
    count
        .map(|count| count as u64)
        .ok_or("expected a whole number from 1 to 100B, such as 5000, 10M or 1B".to_owned())
}

fn isa_lines(text: &str) -> Result<usize, String> {
    let lines = count(text).ok().filter(|&lines| lines <= 1_000_000);
    lines
        .map(|lines| lines as usize)
        .ok_or("expected a whole number from 1 to 1M, such as 100K".to_owned())
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let [min_width, min_height] = SMALLEST_SIZE;
    let side = |text: &str, least| {
        text.parse()
            .ok()
            .filter(|side| (least..=LARGEST_SIDE).contains(side))
    };
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width, min_width)?, side(height, min_height)?]));
    size.ok_or(format!(
        "expected WIDTHxHEIGHT, from {min_width}x{min_height} to {LARGEST_SIDE}x{LARGEST_SIDE}"
    ))
}

fn scale(text: &str) -> Result<f32, String> {
    text.parse()
        .ok()
        .filter(|scale| (1.0..=4.0).contains(scale))
        .ok_or("expected a number from 1 to 4".to_owned())
}

fn png(path: PathBuf) -> Result<PathBuf, &'static str> {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let is_png = name.trim_end_matches(".gz").ends_with(".png")
        || is_pipe(&path)
        || path.starts_with("/dev");
    if is_png {
        Ok(path)
    } else {
        Err("the picture is a PNG, so its name ends in .png")
    }
}

impl Destination {
    pub fn output(&self) -> Output {
        Output {
            path: self.output.clone(),
            force: self.force,
        }
    }
}
