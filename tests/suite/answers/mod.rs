//! Findings, comparisons, ranks, joins and SQL.

mod comparing;
mod joins;
mod page;
mod ranks;
mod sql;
mod system_findings;
mod thread_findings;
