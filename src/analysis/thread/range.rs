//! A typed range as a span of a thread trace.

use crate::analysis::range::RangeSpec;
use crate::trace::Span;
use crate::trace::thread::ThreadTrace;

impl RangeSpec {
    pub fn resolve_in_thread(&self, thread: &ThreadTrace) -> Result<Span, String> {
        let details = &thread.details;
        self.counted_from(details.span.start, details.shader_hz, details.span)
    }
}
