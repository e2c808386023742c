//! How long a new target wave and a new clock range take.

use std::time::Instant;

use crate::app::headless::Headless;
use crate::gpu::GpuError;
use crate::state::{CostMode, DocumentCommand, ListingOptions};
use crate::trace::thread::WaveId;
use crate::trace::{Span, Ticks};

const CHANGES: u32 = 9;

/// The milliseconds from each of some waves being chosen until a frame has shown its costs and arrows.
pub fn target_wave_ms(window: &mut Headless) -> Result<Vec<f64>, GpuError> {
    let Some((waves, options)) =
        window.session.state.document().map(|it| (it.thread.wave_count(), it.listing.options))
    else {
        return Ok(Vec::new());
    };
    window.session.apply(DocumentCommand::SetListing(ListingOptions { mode: CostMode::WaveSum, ..options }));
    let time = |change: u32| {
        let start = Instant::now();
        window.session.apply(DocumentCommand::SetTarget(WaveId(waves / (CHANGES + 1) * change)));
        window.frame(Vec::new());
        window.gpu().finish().map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    let times = (1..=CHANGES).map(time).collect();
    window.session.apply(DocumentCommand::SetListing(options));
    times
}

/// The milliseconds until all figures follow each of some ranges, from a tenth of the trace to nine tenths.
pub fn clock_range_ms(window: &mut Headless) -> Vec<f64> {
    let whole = window.session.state.document().map(|it| it.thread.details.span).unwrap_or_default();
    let time = |change: u32| {
        let (start, margin) =
            (Instant::now(), Ticks(whole.length().0 / 2 / i64::from(CHANGES + 1) * i64::from(change)));
        window.session.apply(DocumentCommand::SetRange(Span::new(whole.start + margin, whole.end - margin)));
        window.session.finish_jobs();
        start.elapsed().as_secs_f64() * 1e3
    };
    (1..=CHANGES).map(time).collect()
}
