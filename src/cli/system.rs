//! The commands for system traces.

use std::path::Path;

use super::args::{Events, Stretch};
use super::input::with_progress;
use super::output::Format;
use super::{Failure, say};
use crate::analysis::RangeSpec;
use crate::analysis::system::{Column, Extract, Filter, Grouping, Query, Sort, Subject};
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::{Progress, Span};
use crate::write;

pub fn stats(stretch: &Stretch, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    stretch.list(
        Query { grouping: Some(Grouping::NameInDomain), ..Query::new(Extract::all(Subject::Events)) },
        format,
        cache,
    )
}

pub fn events(events: &Events, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    let query = Query {
        filter: events.filter.clone().unwrap_or_default(),
        grouping: events.group_by.map(Grouping::By),
        sort: events.sort.map(|column| Sort { column, is_reversed: false }),
        ..Query::new(Extract { is_contained: events.contained, ..Extract::all(Subject::Events) })
    };
    let sort = Some(Sort { is_reversed: events.reverse, ..query.order() });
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
        self.input.ask_system(cache, |system, _| {
            let span = self.range.map_or(Ok(Span::ALL), |range| range.resolve_in_system(system))?;
            let extract = Extract { span, ..query.extract.clone() };
            let table = Query { extract, limit: self.top.unwrap_or(usize::MAX), ..query.clone() }
                .run(system, &Progress::default())?;
            if table.count == 0 {
                say("note", "No event matches.");
            }
            let mut columns = query.columns();
            columns.retain(|&column| column != Column::Process || query.grouping.is_some());
            let header =
                Vec::from_iter(columns.iter().map(|column| (column.key(Subject::Events), column.is_text())));
            Ok(format.lines(&header, table.lines(system, &columns, 0..table.listed()))?)
        })
    }
}

pub fn trim(input: &super::args::Input, range: RangeSpec, out: &Path, cache: &Cache) -> Result<(), Failure> {
    input.ask_system(cache, |system, source| {
        source.map(|source| source.spares(out)).transpose()?;
        if input.path.canonicalize().is_ok_and(|input| out.canonicalize().is_ok_and(|out| out == input)) {
            return Err(format!("{} is the input. Choose another name.", out.display()).into());
        }
        let span = range.resolve_in_system(system)?;
        check_overlap(system, span)?;
        with_progress(|progress| write::trim(system, span, out, progress))
            .map_err(|cause| Failure::of_writing(out, &cause))
    })
}

pub fn check_overlap(system: &SystemTrace, span: Span) -> Result<(), String> {
    let refusal = || {
        format!("The range lies outside the trace, which covers 0..{} ns.", system.details.span.length().0)
    };
    span.overlaps(system.details.extent).then_some(()).ok_or_else(refusal)
}
