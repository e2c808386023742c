//! What the commands for system traces do.

use super::args::{Events, Stretch};
use super::runs::note_sum_of_runs;
use crate::analysis::RangeSpec;
use crate::analysis::system::sampled_code::ranking_of_code;
use crate::analysis::system::samples::{By, SampleQuery};
use crate::analysis::system::{Column, Extract, Grouping, Query, Sort, Subject};
use crate::cli::Failure;
use crate::cli::args::{Destination, Input};
use crate::cli::input::with_progress;
use crate::cli::kinds::span_or_all;
use crate::cli::output::Format;
use crate::cli::profile::statistics;
use crate::cli::remarks::say;
use crate::cli::thread::SAMPLES_WITHOUT_TIMES;
use crate::cli::trace_commands::TraceCommands;
use crate::read::Preference;
use crate::table::{Table, Unit, cells};
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::{AnyTrace, Progress, Span};
use crate::write;
use crate::write::system::TrimError;

const NO_SAMPLES: &str = "There are no such samples. rocprofv3 --pc-sampling-beta-enabled records them, \
    and stall reasons need --pc-sampling-method stochastic.";

pub fn stats(stretch: &Stretch, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    let query = Query {
        grouping: Some(Grouping::NameInDomain),
        ..Query::new(Extract::all(Subject::Events))
    };
    stretch
        .input
        .ask_for_sum(Preference::System, cache, |opened| match &opened.trace {
            AnyTrace::System(system) => stretch.list(system, &query, format),
            AnyTrace::Profile(profile) => {
                span_or_all(&opened.trace, stretch.range)?;
                statistics(profile, stretch.top, format)
            }
            other => Err(stretch.input.wrong_kind(other, "system traces")),
        })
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
    let query = Query { sort, ..query };
    events.stretch.input.ask_system(cache, |system, _| {
        note_sum_of_runs(system);
        events.stretch.list(system, &query, format)
    })
}

impl Stretch {
    pub fn span_in(&self, system: &SystemTrace) -> Result<Span, String> {
        self.range
            .map_or(Ok(Span::ALL), |range| range.resolve_in_system(system))
    }

    fn list(
        &self,
        system: &SystemTrace,
        query: &Query,
        format: Format,
    ) -> Result<Vec<u8>, Failure> {
        let span = self.span_in(system)?;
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
    let input = Input {
        needs_files: true,
        ..input.clone()
    };
    input.ask_system(cache, |system, opened| {
        input.refuse_to_overwrite(opened.loaded.source.as_ref(), output)?;
        let span = system.span_of(range)?;
        with_progress(|progress| write::system::trim(system, span, output, progress)).map_err(
            |error| match error {
                TrimError::Io(cause) => Failure::of_output(output, cause),
                other => Failure::of_writing(&output.path, &other),
            },
        )
    })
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
                AnyTrace::Profile(_) => Vec::new(),
                AnyTrace::System(system) => {
                    let span = stretch.span_in(system)?;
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
