//! How long a new target wave and a new clock range take in a thread trace.

use std::hint::black_box;
use std::time::Instant;

use crate::analysis::thread::flow::Flow;
use crate::analysis::thread::iteration::Iteration;
use crate::analysis::thread::report::report;
use crate::app::headless::Headless;
use crate::gpu::GpuError;
use crate::state::thread::{CostMode, ListingOptions, ThreadCommand, ThreadDocument};
use crate::trace::thread::{Subset, ThreadTrace};
use crate::trace::{Progress, Span, Ticks, WaveId};

const CHANGES: u32 = 9;

/// The milliseconds from each of some waves being chosen until a frame has shown its costs and
/// arrows.
pub fn target_wave_ms(window: &mut Headless) -> Result<Vec<f64>, GpuError> {
    let Some((waves, options)) = window
        .session
        .state
        .document_as::<ThreadDocument>()
        .map(|it| (it.thread.wave_count(), it.listing.options))
    else {
        return Ok(Vec::new());
    };
    window
        .session
        .apply(ThreadCommand::SetListing(ListingOptions {
            mode: CostMode::WaveSum,
            ..options
        }));
    let time = |change: u32| {
        let start = Instant::now();
        window.session.apply(ThreadCommand::SetTarget(WaveId(
            waves / (CHANGES + 1) * change,
        )));
        window.frame(Vec::new());
        window
            .gpu()
            .finish()
            .map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    let times = (1..=CHANGES).map(time).collect();
    window.session.apply(ThreadCommand::SetListing(options));
    times
}

/// The milliseconds until all figures follow each of some ranges, from a tenth of the trace to nine
/// tenths.
pub fn clock_range_ms(window: &mut Headless) -> Vec<f64> {
    let whole = window
        .session
        .state
        .document_as::<ThreadDocument>()
        .map(|it| it.thread.details.span)
        .unwrap_or_default();
    let time = |change: u32| {
        let start = Instant::now();
        let margin = Ticks(whole.length().0 / 2 / i64::from(CHANGES + 1) * i64::from(change));
        window.session.apply(ThreadCommand::SetRange(Span::new(
            whole.start + margin,
            whole.end - margin,
        )));
        window.session.finish_jobs();
        start.elapsed().as_secs_f64() * 1e3
    };
    (1..=CHANGES).map(time).collect()
}

/// The milliseconds in which all is worked out that explains the kernel: its loops, registers and
/// limiter with the findings, and one trip through its main loop.
pub fn analysis_ms(thread: &ThreadTrace) -> f64 {
    let progress = &Progress::default();
    let start = Instant::now();
    black_box(report(thread, Subset::ALL, progress));
    let flow = Flow::of(thread);
    black_box(
        flow.main_loop
            .and_then(|index| Iteration::of(thread, &flow, index, Subset::ALL, progress)),
    );
    super::ms(start.elapsed())
}
