//! Asking for the report that Findings, GPU Time and Ranks each show a part of.

use std::sync::Arc;

use crate::analysis::report::Report;
use crate::state::system::SystemDocument;
use crate::state::{Asking, Memo};
use crate::trace::Span;

/// By the span that it is of.
pub type ReportMemo = Memo<Span, Arc<Report>>;

pub fn ask_for_report(memo: &mut ReportMemo, document: &SystemDocument, asking: &mut Asking<'_>) {
    let system = Arc::clone(&document.counted);
    let kept = Arc::clone(&document.report);
    asking.ask(memo, document.counted_span(), move |&span, progress| {
        kept.of(&system, span, progress)
    });
}
