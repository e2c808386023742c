//! The commands `metrics` and `roofline`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Subcommand, ValueEnum};
use serde_json::json;

use super::shared::ONLY_KERNELS;
use crate::analysis::profile::ceilings::Ceilings;
use crate::analysis::profile::roofline::{ceiling_table, point_table};
use crate::analysis::profile::{Metric, Metrics, Per, tables};
use crate::cli::Failure;
use crate::cli::args::Input;
use crate::cli::output::Format;
use crate::cli::remarks::say;
use crate::read::{Preference, read_text};
use crate::table::TableSource;
use crate::trace::AnyTrace;
use crate::trace::cache::Cache;
use crate::trace::profile::{Profile, Workload};

#[derive(Subcommand)]
pub enum Command {
    /// List the metrics of each kernel in a counter profile, with their peaks
    Metrics {
        #[command(flatten)]
        listing: Listing,
        /// What counts are divided by
        #[arg(long, value_enum, default_value_t = Per::Dispatch)]
        per: Per,
        /// Keep the metrics whose names hold this text
        #[arg(long, value_name = "TEXT")]
        metric: Vec<String>,
        /// A file of your own metrics, with `name := formula ; unit ; peak ; meaning` on each line
        #[arg(long, value_name = "FILE")]
        define: Option<PathBuf>,
    },
    /// List the ceilings of a counter profile's GPU, and where each kernel stands below them
    Roofline(Listing),
}

#[derive(clap::Args)]
pub struct Listing {
    #[command(flatten)]
    input: Input,
    #[arg(long, value_enum, default_value_t = By::Kernel)]
    by: By,
    /// Keep the N longest kernels
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum By {
    Kernel,
    Dispatch,
}

/// Returns what to print.
pub fn run(command: Command, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    match command {
        Command::Metrics {
            listing,
            per,
            metric,
            define,
        } => {
            let own = define
                .as_deref()
                .map(read_text)
                .transpose()?
                .unwrap_or_default();
            listing.ask(cache, |workload| {
                let metrics = Metrics::new(workload, &own);
                refuse_faults(&metrics, define.as_deref())?;
                let chosen = chosen_metrics(&metrics, &metric)?;
                let subjects = metrics.workload.subjects(listing.by == By::Dispatch);
                Ok(format.readable_table(
                    &tables::metric_table(&metrics, &chosen, &subjects, per),
                    usize::MAX,
                )?)
            })
        }
        Command::Roofline(listing) => listing.ask(cache, |workload| {
            roofline(&Metrics::new(workload, ""), listing.by, format)
        }),
    }
}

impl Listing {
    fn ask(
        &self,
        cache: &Cache,
        answer: impl Fn(Arc<Workload>) -> Result<Vec<u8>, Failure>,
    ) -> Result<Vec<u8>, Failure> {
        self.input
            .ask_for_sum(Preference::Profile, cache, |opened| {
                let AnyTrace::Profile(profile) = &opened.trace else {
                    return Err(self.input.wrong_kind(&opened.trace, "counter profiles"));
                };
                let workload = &profile.workloads[0];
                if self.by == By::Dispatch && workload.is_analysed {
                    return Err(ONLY_KERNELS.to_owned().into());
                }
                answer(match self.top {
                    Some(top) => {
                        let longest = &workload.kernels[..workload.kernels.len().min(top as usize)];
                        Arc::new(workload.only(|dispatch| {
                            longest.iter().any(|kernel| kernel.name == dispatch.kernel)
                        }))
                    }
                    None => Arc::clone(workload),
                })
            })
    }
}

fn refuse_faults(metrics: &Metrics, file: Option<&Path>) -> Result<(), String> {
    match metrics.faults.first().zip(file) {
        Some((fault, file)) => Err(format!(
            "{}, line {}, column {}: {}.",
            file.display(),
            fault.line,
            fault.column,
            fault.message
        )),
        None => Ok(()),
    }
}

fn chosen_metrics<'a>(metrics: &'a Metrics, wanted: &[String]) -> Result<Vec<&'a Metric>, String> {
    let is_wanted = |metric: &&Metric| {
        wanted.is_empty() || wanted.iter().any(|text| metric.name.contains(text))
    };
    let chosen = Vec::from_iter(metrics.list.iter().filter(is_wanted));
    if chosen.is_empty() {
        let names = Vec::from_iter(metrics.list.iter().map(|metric| metric.name.as_str()));
        return Err(format!(
            "No metric's name holds that. There are {}.",
            names.join(", ")
        ));
    }
    Ok(chosen)
}

/// CSV has room for only one table, which is that of the points.
fn roofline(metrics: &Metrics, by: By, format: Format) -> Result<Vec<u8>, Failure> {
    let ceilings = ceiling_table(&Ceilings::of(metrics));
    let points = point_table(metrics, by == By::Dispatch);
    say("note", ceilings.note);
    Ok(match format {
        Format::Json => {
            format.object(&json!({ "ceilings": ceilings.to_json(), "points": points.to_json() }))?
        }
        Format::Csv | Format::Parquet => format.table(&points)?,
        Format::Table => [
            format.readable_table(&ceilings, usize::MAX)?,
            format.readable_table(&points, usize::MAX)?,
        ]
        .join(&b'\n'),
    })
}

pub fn statistics(
    profile: &Profile,
    top: Option<usize>,
    format: Format,
) -> Result<Vec<u8>, Failure> {
    let mut table = tables::statistics(&profile.workloads[0]);
    table.rows.truncate(top.unwrap_or(usize::MAX));
    Ok(format.table(&table)?)
}
