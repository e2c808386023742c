//! The commands for system traces.

use super::Failure;
use super::args::{Destination, Events, Input, Stretch};
use super::input::with_progress;
use super::output::Format;
use super::remarks::say;
use super::runs::note_sum_of_runs;
use crate::analysis::RangeSpec;
use crate::analysis::system::sampled_code::ranking_of_code;
use crate::analysis::system::samples::{By, SampleQuery};
use crate::analysis::system::{Column, Extract, Filter, Grouping, Query, Sort, Subject};
use crate::read::{Preference, Source};
use crate::state::Target;
use crate::table::{Table, Unit, cells};
use crate::trace::cache::Cache;
use crate::trace::system::{SystemTrace, TrackKind, Unmeasured};
use crate::trace::{AnyTrace, Progress, Span};
use crate::write::{self, Output, TrimError};

pub const SAMPLES_WITHOUT_TIMES: &str =
    "The samples of a ui_output folder have no times for --range.";

const NO_SAMPLES: &str = "There are no such samples. rocprofv3 --pc-sampling-beta-enabled records them, \
    and stall reasons need --pc-sampling-method stochastic.";

pub fn stats(stretch: &Stretch, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    stretch.list(
        Query {
            grouping: Some(Grouping::NameInDomain),
            ..Query::new(Extract::all(Subject::Events))
        },
        format,
        cache,
    )
}

pub fn events(events: &Events, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    let query = Query {
        filter: events.filter.clone().unwrap_or_default(),
        grouping: events.group_by.map(Grouping::By),
        sort: events.sort.map(|column| Sort {
            column,
            is_reversed: false,
        }),
        ..Query::new(Extract {
            is_contained: events.contained,
            ..Extract::all(Subject::Events)
        })
    };
    let sort = Some(Sort {
        is_reversed: events.reverse,
        ..query.order()
    });
    events.stretch.list(Query { sort, ..query }, format, cache)
}

pub fn parse_filter(text: &str) -> Result<Filter, String> {
    Filter::parse(text, Subject::Events)
}

pub fn parse_column(name: &str) -> Result<Column, String> {
    Subject::Events.column(name)
}

impl Stretch {
    fn list(&self, query: Query, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
        self.input.ask_system(cache, |system, opened| {
            note_sum_of_runs(&opened.trace);
            let span = self
                .range
                .map_or(Ok(Span::ALL), |range| range.resolve_in_system(system))?;
            let extract = Extract {
                span,
                ..query.extract.clone()
            };
            let table = Query {
                extract,
                limit: self.top.unwrap_or(usize::MAX),
                ..query.clone()
            }
            .run(system, &Progress::default())?;
            if table.count == 0 {
                say("note", "No event matches.");
            }
            let mut columns = query.columns();
            columns.retain(|&column| column != Column::Process || query.grouping.is_some());
            Ok(format.table(&table.table(system, &columns))?)
        })
    }
}

impl Destination {
    fn output(&self) -> Output {
        Output {
            path: self.output.clone(),
            force: self.force,
        }
    }
}

pub fn trim(
    input: &Input,
    range: RangeSpec,
    destination: &Destination,
    cache: &Cache,
) -> Result<(), Failure> {
    let output = &destination.output();
    input.refuse_run("trim")?;
    input.ask_system(cache, |system, opened| {
        input.spare(opened.loaded.source.as_ref(), output)?;
        let span = range.resolve_in_system(system)?;
        check_overlap(system, span)?;
        with_progress(|progress| write::trim(system, span, output, progress)).map_err(|error| {
            match error {
                TrimError::Io(cause) => Failure::of_output(output, cause),
                other => Failure::of_writing(&output.path, &other),
            }
        })
    })
}

pub fn check_overlap(system: &SystemTrace, span: Span) -> Result<(), String> {
    let refusal = || {
        format!(
            "The range lies outside the trace, which covers 0..{} ns.",
            system.details.span.length().0
        )
    };
    span.overlaps(system.details.extent)
        .then_some(())
        .ok_or_else(refusal)
}

impl Input {
    /// The input may be a project, which is none of its trace's files.
    pub fn spare(&self, source: Option<&Source>, output: &Output) -> Result<(), String> {
        if output.is_standard_output() {
            return Ok(());
        }
        let out = &output.path;
        let input = if self.path.as_os_str() == "-" {
            std::path::Path::new("/dev/stdin")
        } else {
            &self.path
        };
        source.map(|source| source.spares(out)).transpose()?;
        let is_input = out.is_file()
            && input
                .canonicalize()
                .is_ok_and(|input| out.canonicalize().is_ok_and(|out| out == input));
        if is_input {
            Err(format!(
                "{} is the input. Choose another name.",
                out.display()
            ))
        } else {
            Ok(())
        }
    }
}

pub fn export(
    input: &Input,
    target: Target,
    range: Option<RangeSpec>,
    destination: &Destination,
    cache: &Cache,
) -> Result<(), Failure> {
    let output = &destination.output();
    input.ask_any(Preference::System, cache, |opened| {
        input.spare(opened.loaded.source.as_ref(), output)?;
        if let AnyTrace::System(system) = &opened.trace
            && target == Target::Rocprofv3Csv
        {
            note_what_csv_lacks(system);
        }
        let span = range.map_or(Ok(Span::ALL), |range| resolve(range, &opened.trace))?;
        with_progress(|progress| {
            write::export::export((&opened.trace).into(), target, span, output, progress)
        })
        .map_err(|cause| Failure::of_output(output, cause))
    })
}

fn note_what_csv_lacks(system: &SystemTrace) {
    let has_open_ends = system
        .details
        .unmeasured
        .values()
        .any(|&cause| cause == Unmeasured::NeverEnds);
    let has_polled_counters = system
        .tracks()
        .any(|(_, track)| track.kind() == TrackKind::PolledCounter);
    for (is_lacking, what) in [
        (has_open_ends, "slices without an end"),
        (has_polled_counters, "polled counters"),
    ] {
        if is_lacking {
            say(
                "note",
                format!(
                    "CSV has no place for {what}, so those are left out. The other formats keep them."
                ),
            );
        }
    }
}

pub fn resolve(range: RangeSpec, trace: &AnyTrace) -> Result<Span, String> {
    match trace {
        AnyTrace::Thread(thread) => range.resolve(thread),
        AnyTrace::System(system) => range
            .resolve_in_system(system)
            .and_then(|span| check_overlap(system, span).map(|()| span)),
    }
}

pub fn samples(
    stretch: &Stretch,
    by: By,
    format: Format,
    cache: &Cache,
) -> Result<Vec<u8>, Failure> {
    stretch
        .input
        .ask_for_sum(Preference::System, cache, |opened| {
            let ranking = match &opened.trace {
                AnyTrace::Thread(_) if stretch.range.is_some() => {
                    return Err(SAMPLES_WITHOUT_TIMES.to_owned().into());
                }
                AnyTrace::Thread(thread) => ranking_of_code(&thread.details.isa, by),
                AnyTrace::System(system) => {
                    let span = stretch
                        .range
                        .map_or(Ok(Span::ALL), |range| range.resolve_in_system(system))?;
                    SampleQuery {
                        span,
                        dispatches: Vec::new(),
                        by,
                        focus: None,
                    }
                    .run(system, &Progress::default())
                    .ranking
                }
            };
            if ranking.is_empty() {
                say("note", NO_SAMPLES);
            }
            let columns = [
                (by.key(), by.key(), Unit::Text),
                ("samples", "Samples", Unit::Number),
            ];
            let mut table = Table::new("samples", "Samples", "", &columns);
            for row in ranking.into_iter().take(stretch.top.unwrap_or(usize::MAX)) {
                table.push(cells![row.name, row.samples], None);
            }
            Ok(format.table(&table)?)
        })
}
