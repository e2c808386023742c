//! What either kind of document is asked beyond its pictures: findings, a comparison, and SQL.

use std::sync::Arc;

use super::memo::{Memo, Work};
use crate::analysis::diff::Comparison;
use crate::analysis::report::Report;
use crate::analysis::sql;
use crate::analysis::system::diff::{Side, compare_systems};
use crate::analysis::thread::diff::compare_threads;
use crate::table::{Spot, Table};
use crate::trace::AnyTrace;
use crate::trace::thread::{Subset, ThreadTrace};

pub const MOST_QUERY_ROWS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Findings,
    GpuTime,
    Ranks,
    Comparison,
    Query,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InquiryCommand {
    GoTo(Spot),
    Run(String),
    CancelQuery,
    /// Each is `NAME_A=NAME_B`.
    SetPairs(Vec<String>),
    /// The run that is held against the first, where a trace has more than two.
    CompareWith(usize),
}

#[derive(Default)]
pub struct Inquiry {
    pub report: Memo<Subset, Report>,
    pub comparison: Memo<(Subset, Vec<String>, usize), Result<Comparison, String>>,
    pub rows: Memo<String, Result<Table, String>>,
    /// The query that was run last, unless it was cancelled.
    pub sql: Option<String>,
    pub pairs: Vec<String>,
    compared: usize,
    /// What a thread trace is compared with.
    pub baseline: Option<Arc<ThreadTrace>>,
}

impl Inquiry {
    pub fn compared_side(&self) -> usize {
        self.compared.max(1)
    }

    /// Going to a spot is the document's part.
    pub(super) fn apply(&mut self, command: InquiryCommand) {
        match command {
            InquiryCommand::GoTo(_) => {}
            InquiryCommand::Run(sql) => self.sql = Some(sql),
            InquiryCommand::CancelQuery => {
                self.sql = None;
                self.rows = self.rows.succeeded();
            }
            InquiryCommand::SetPairs(pairs) => self.pairs = pairs,
            InquiryCommand::CompareWith(side) => {
                self.compared = side;
                self.pairs.clear();
            }
        }
    }

    /// For when the clocks have moved.
    pub(super) fn forget(&mut self) {
        self.report = self.report.succeeded();
        self.comparison = self.comparison.succeeded();
        self.rows = self.rows.succeeded();
    }

    pub(super) fn collect(&mut self) {
        self.report.collect();
        self.comparison.collect();
        self.rows.collect();
    }

    pub(super) fn ask(&mut self, topic: Topic, trace: AnyTrace, subset: Subset) -> Option<Work> {
        match (topic, trace) {
            (Topic::Query, trace) => self.rows.ask(self.sql.clone()?, move |sql, progress| {
                let tables: Arc<dyn sql::SqlTables> = match trace {
                    AnyTrace::Thread(it) => it,
                    AnyTrace::System(it) => it,
                };
                sql::query(&tables, sql, Some(MOST_QUERY_ROWS), progress)
            }),
            (Topic::Comparison, AnyTrace::System(system)) => self.comparison.ask(
                (subset, self.pairs.clone(), self.compared_side()),
                move |(subset, pairs, other), progress| {
                    compare_systems(
                        [0, *other].map(|side| Side {
                            system: &system,
                            side,
                            span: subset.span,
                        }),
                        pairs,
                        progress,
                    )
                },
            ),
            // A range of one trace means nothing in the other.
            (Topic::Comparison, AnyTrace::Thread(thread)) => {
                let baseline = self.baseline.clone()?;
                self.comparison
                    .ask((Subset::ALL, Vec::new(), 1), move |_, progress| {
                        Ok(compare_threads(
                            [(&baseline, Subset::ALL), (&thread, Subset::ALL)],
                            progress,
                        ))
                    })
            }
            (_, trace) => self
                .report
                .ask(subset, move |&subset, progress| match &trace {
                    AnyTrace::Thread(it) => {
                        crate::analysis::thread::report::report(it, subset, progress)
                    }
                    AnyTrace::System(it) => {
                        crate::analysis::system::report::report(it, subset.span, progress)
                    }
                }),
        }
    }
}
