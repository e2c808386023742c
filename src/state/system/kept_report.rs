//! The latest report on a system trace, which several panels show parts of.

use std::sync::{Arc, Mutex};

use crate::analysis::report::Report;
use crate::analysis::system::report::report;
use crate::trace::system::SystemTrace;
use crate::trace::{Progress, Span, lock};

#[derive(Default)]
pub struct KeptReport(Mutex<Option<(Span, Arc<Report>)>>);

impl KeptReport {
    /// Works it out unless the latest one is of this span. `system` must always be the same.
    pub fn of(&self, system: &SystemTrace, span: Span, progress: &Progress) -> Arc<Report> {
        if let Some((kept_span, kept)) = &*lock(&self.0)
            && *kept_span == span
        {
            return Arc::clone(kept);
        }
        // The lock is not held meanwhile, as the pool may run another caller on this very thread.
        let report = Arc::new(report(system, span, progress));
        if !progress.is_cancelled() {
            *lock(&self.0) = Some((span, Arc::clone(&report)));
        }
        report
    }
}
