//! The files that can be written from an open system trace.

use std::sync::Arc;

use super::document::SystemDocument;
use crate::analysis::system::report::report;
use crate::state::purpose::Writer;
use crate::trace::AnyTrace;
use crate::write::export::Target;
use crate::write::system::{export, trim};
use crate::write::write_report;

const NO_RANGE: &str =
    "Mark a time range first: Shift+drag over the timeline, or press R for what is in view.";

impl SystemDocument {
    pub(super) fn selection_writer(&self) -> Result<Writer, &'static str> {
        let system = Arc::clone(&self.system);
        let span = self.range.span().ok_or(NO_RANGE)?;
        Ok(Arc::new(move |output, progress| {
            trim(&system, span, output, progress).map_err(|cause| cause.to_string())
        }))
    }

    pub(super) fn export_writer(&self, target: Target) -> Writer {
        let system = Arc::clone(&self.system);
        let span = self.counted_span();
        Arc::new(move |output, progress| {
            export(&system, target, span, output, progress).map_err(|cause| cause.to_string())
        })
    }

    pub(super) fn report_writer(&self, title: &str) -> Writer {
        let system = Arc::clone(&self.counted);
        let scope = self.scope();
        let title = if self.choices.is_empty() {
            title.to_owned()
        } else {
            format!("{title} · {}", self.system.name_of_choice(self.choice))
        };
        Arc::new(move |output, progress| {
            let report = report(&system, &scope, progress);
            let trace = AnyTrace::System(Arc::clone(&system));
            write_report(&title, &trace, &report, output).map_err(|cause| cause.to_string())
        })
    }
}
