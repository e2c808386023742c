//! A typed range as a span of a system trace.

use crate::analysis::range::RangeSpec;
use crate::trace::Span;
use crate::trace::system::SystemTrace;

impl RangeSpec {
    /// An open end is no bound, since counters can be sampled before the first event and after the
    /// last.
    pub fn resolve_in_system(&self, system: &SystemTrace) -> Result<Span, String> {
        let span = self.counted_from(system.details.span.start, Some(1e9), Span::ALL)?;
        Ok(span.intersection(Span::ALL))
    }
}
