//! How a counter profile answers the commands that take any trace.

use std::io;
use std::sync::Arc;

use crate::analysis::RangeSpec;
use crate::analysis::counter_row::CounterRow;
use crate::analysis::diff::Comparison;
use crate::analysis::profile::diff::Matching;
use crate::analysis::profile::report::report;
use crate::analysis::profile::{Metrics, tables};
use crate::analysis::report::Report;
use crate::analysis::sql::SqlTables;
use crate::cli::args::Input;
use crate::cli::output::Format;
use crate::cli::remarks::say;
use crate::cli::trace_commands::TraceCommands;
use crate::read::ProjectFile;
use crate::text::names::demangled;
use crate::trace::profile::{Profile, Subject, Workload};
use crate::trace::{AnyTrace, Span, Ticks};
use crate::write::Output;
use crate::write::export::Target;

pub(super) const ONLY_KERNELS: &str = "An analysis database has values for whole kernels only. Its workload folder has them for each dispatch.";
const WORKLOADS_NAMED: usize = 12;

/// A profile, of which commands read the first workload.
pub struct ChosenWorkload {
    profile: Arc<Profile>,
    metrics: Arc<Metrics>,
}

impl ChosenWorkload {
    pub fn of(profile: Arc<Profile>) -> Self {
        let metrics = Arc::new(Metrics::new(Arc::clone(&profile.workloads[0]), ""));
        Self { profile, metrics }
    }
}

fn names_in(profile: &Profile) -> String {
    let names = profile
        .workloads
        .iter()
        .take(WORKLOADS_NAMED)
        .map(|workload| workload.name.as_str());
    Vec::from_iter(names.chain((profile.workloads.len() > WORKLOADS_NAMED).then_some("…")))
        .join(", ")
}

/// The one with this name, or else the only one whose name holds it.
fn find_workload<'a>(profile: &'a Profile, wanted: &str) -> Result<&'a Arc<Workload>, String> {
    let holding = Vec::from_iter(
        profile
            .workloads
            .iter()
            .filter(|workload| workload.name.contains(wanted)),
    );
    let found = match holding[..] {
        [only] => Some(only),
        _ => holding.into_iter().find(|workload| workload.name == wanted),
    };
    found.ok_or_else(|| {
        format!(
            "{wanted} names no single workload. There are {}.",
            names_in(profile)
        )
    })
}

/// With only the dispatches that `--kernel` and `--dispatch` leave.
fn filtered(workload: &Arc<Workload>, input: &Input) -> Result<Arc<Workload>, String> {
    let mut workload = Arc::clone(workload);
    if let Some(text) = &input.counters.kernel {
        let names = workload.kernels.iter().map(|kernel| &kernel.name);
        let names = Vec::from_iter(
            names.filter(|name| name.contains(text) || demangled(name).contains(text)),
        );
        if names.is_empty() {
            return Err(format!(
                "No kernel's name holds {text}. `wavelens stats` lists them."
            ));
        }
        workload = Arc::new(workload.only(|dispatch| names.contains(&&dispatch.kernel)));
    }
    if let Some(text) = &input.dispatch {
        if workload.is_analysed {
            return Err(ONLY_KERNELS.to_owned());
        }
        workload = Arc::new(workload.only(|dispatch| text.parse() == Ok(dispatch.id)));
        if workload.dispatches.is_empty() {
            return Err(format!(
                "There is no dispatch {text}. `wavelens roofline --by dispatch` lists them."
            ));
        }
    }
    Ok(workload)
}

impl TraceCommands for ChosenWorkload {
    fn caveats(&self) -> Vec<String> {
        self.metrics.caveats()
    }

    fn narrowed(
        self: Arc<Self>,
        _: Option<&ProjectFile>,
        input: &Input,
    ) -> Result<AnyTrace, String> {
        if input.run.is_some() {
            return Err(
                "--run is for system traces. --workload chooses among the workloads of a profile."
                    .to_owned(),
            );
        }
        let mut profile = Profile::clone(&self.profile);
        if let Some(wanted) = &input.counters.workload {
            profile.workloads = vec![Arc::clone(find_workload(&profile, wanted)?)];
        }
        let results = Vec::from_iter(
            profile
                .workloads
                .iter()
                .map(|workload| filtered(workload, input)),
        );
        profile.workloads = results.iter().flatten().cloned().collect();
        if profile.workloads.is_empty() {
            results[0].clone()?;
        }
        Ok(AnyTrace::Profile(Arc::new(profile)))
    }

    fn with_offsets(&self, _: &[(String, Ticks)]) -> Result<AnyTrace, String> {
        Err("--offset is for the hosts of a system trace.".to_owned())
    }

    fn span_of(&self, _: RangeSpec) -> Result<Span, String> {
        Err(
            "A counter profile has no timeline for --range. Narrow it with --kernel or --dispatch."
                .to_owned(),
        )
    }

    fn note_sum_of_runs(&self) {
        if self.profile.workloads.len() > 1 {
            say(
                "note",
                format!(
                    "This is of {}. Choose with --workload from {}.",
                    self.metrics.workload.name,
                    names_in(&self.profile)
                ),
            );
        }
    }

    fn has_pc_samples(&self) -> bool {
        false
    }

    fn sql_tables(self: Arc<Self>) -> Arc<dyn SqlTables> {
        self.metrics.clone()
    }

    fn info(&self, format: Format) -> io::Result<Vec<u8>> {
        format.object(&tables::info(&self.profile))
    }

    fn counters(&self) -> Vec<CounterRow<'_>> {
        tables::counter_rows(&self.metrics.workload)
    }

    fn report(&self, _: Span, _: &str) -> Report {
        report(&self.metrics, Subject::default())
    }

    fn export(&self, _: Target, _: Span, _: &Output) -> io::Result<()> {
        Err(io::Error::other(
            "a counter profile has no events. `wavelens metrics --format csv` writes its figures",
        ))
    }
}

/// Without `b`, the first two workloads of `a` are compared, or else the pairs of kernels in it.
pub fn compare(a: &Profile, b: Option<&Profile>, pairs: &[String]) -> Result<Comparison, String> {
    let workloads = match (b, &a.workloads[..]) {
        (Some(b), [first, ..]) => {
            if let Some(several) = [a, b]
                .into_iter()
                .find(|profile| profile.workloads.len() > 1)
            {
                return Err(format!(
                    "Choose one workload with --workload from {}.",
                    names_in(several)
                ));
            }
            [first, &b.workloads[0]]
        }
        (None, [only]) if !pairs.is_empty() => [only, only],
        (None, [first, second]) => {
            say(
                "note",
                format!("A is {}, and B is {}.", first.name, second.name),
            );
            [first, second]
        }
        _ => return Err(
            "Name a second profile, two workloads with --workload, or two kernels with --pair A=B."
                .to_owned(),
        ),
    };
    let [before, after] = workloads.map(|workload| Metrics::new(Arc::clone(workload), ""));
    let mut comparison = Matching::new([&before, &after], pairs)?.compare();
    let is_lost = |profile: &Profile| {
        profile.warnings.iter().any(|warning| {
            matches!(
                warning.kind.as_str(),
                "unfit_row" | "cut_file" | "without_time"
            )
        })
    };
    if [Some(a), b].into_iter().flatten().any(is_lost) {
        comparison.doubt = Some("parts of one are lost, as its warnings say".to_owned());
    }
    Ok(comparison)
}
