//! The benchmark: whole frames along a fixed path, and the raw rates of the pipelines.

mod changes;
mod path;
mod queries;
mod rates;

use std::time::Instant;

use serde::Serialize;

use super::headless::Headless;
use super::memory::peak_resident_bytes;
use crate::gpu::GpuError;
use crate::state::DocumentCommand;
use crate::trace::AnyTrace;
use crate::trace::Span;
use path::Path;

#[derive(Debug, Serialize)]
pub struct Report {
    pub adapter: String,
    pub software: bool,
    pub width: u32,
    pub height: u32,
    pub items: u64,
    pub frames: usize,
    pub frame_ms: Spread,
    pub cpu_ms: Spread,
    pub quads_per_frame: QuadSpread,

    /// Until the view's figures are there, which happens in the background.
    pub view_ready_ms: f64,
    #[serde(flatten)]
    pub of_kind: OfKind,
    /// The length of the view at the path's deepest zoom.
    pub closest_view_ticks: i64,
    /// Of quads one pixel wide.
    pub quads_per_s: u64,
    /// Of quads four pixels wide.
    pub wide_quads_per_s: u64,
    pub density_items_per_s: u64,
    pub build_s: f64,
    pub build_anonymous_bytes: Option<u64>,
    pub store_bytes: u64,
    pub peak_rss_bytes: Option<u64>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum OfKind {
    Thread { isa_lines: usize, target_wave_ms: Spread, clock_range_ms: Spread },
    System { tracks: usize, query_ms: queries::QueryTimes },
}

#[derive(Debug, Serialize)]
pub struct Spread {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

#[derive(Debug, Serialize)]
pub struct QuadSpread {
    pub p50: u64,
    pub max: u64,
}

/// How the store came to be.
pub struct Build {
    pub seconds: f64,
    pub anonymous_bytes: Option<u64>,
}

impl Spread {
    /// By nearest rank, of at least one value.
    fn of(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let percentile = |percent: usize| thousandths(values[(values.len() * percent).div_ceil(100) - 1]);
        Self { p50: percentile(50), p99: percentile(99), max: percentile(100) }
    }
}

fn thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// Plays `frames` frames, at least one, over the view that `window` shows.
pub fn run(window: &mut Headless, frames: usize, build: &Build) -> Result<Report, GpuError> {
    let start = Instant::now();
    window.session.finish_jobs();
    let view_ready_ms = thousandths(start.elapsed().as_secs_f64() * 1e3);
    let path = Path::new(frames);
    let (mut frame_ms, mut cpu_ms, mut quads) = (Vec::new(), Vec::new(), Vec::new());
    let mut closest_view_ticks = i64::MAX;
    for frame in 0..frames {
        let (events, scroll) = (path.events(frame, &window.session), path.scroll(frame, &window.session));
        let start = Instant::now();
        window.session.apply(scroll);
        window.frame(events);
        cpu_ms.push(start.elapsed().as_secs_f64() * 1e3);
        window.gpu().finish()?;
        frame_ms.push(start.elapsed().as_secs_f64() * 1e3);
        quads.push(window.session.shell.quads as f64);
        if let Some(content) = window.session.state.content() {
            closest_view_ticks = closest_view_ticks.min(content.axis().shown.length().round() as i64);
        }
    }
    // Taken before the raw rates, whose buffers are no part of viewing a trace.
    let peak_rss_bytes = peak_resident_bytes();
    let closed = || GpuError::failed("the trace was closed meanwhile");
    let any = window.session.state.content().ok_or_else(closed)?.trace();
    let of_kind = match &any {
        AnyTrace::Thread(thread) => OfKind::Thread {
            isa_lines: thread.details.isa.rows().len(),
            target_wave_ms: Spread::of(changes::target_wave_ms(window)?),
            clock_range_ms: Spread::of(changes::clock_range_ms(window)),
        },
        AnyTrace::System(system) => {
            OfKind::System { tracks: system.details.tracks.len(), query_ms: queries::time(window) }
        }
    };
    window.session.apply(DocumentCommand::SetRange(Span::ALL));
    let content = window.session.state.content().ok_or_else(closed)?;
    let (gpu, trace, timeline, (_, roots)) =
        (window.gpu(), any.trace(), content.axis(), content.density_roots());
    let ([width, height], quads) = (window.target().size(), Spread::of(quads));
    Ok(Report {
        adapter: gpu.adapter.get_info().name,
        software: gpu.is_software(),
        width,
        height,
        items: trace.events_under(&roots),
        frames,
        frame_ms: Spread::of(frame_ms),
        cpu_ms: Spread::of(cpu_ms),
        quads_per_frame: QuadSpread { p50: quads.p50 as u64, max: quads.max as u64 },
        view_ready_ms,
        of_kind,
        closest_view_ticks,
        quads_per_s: rates::quads_per_second(gpu, window.target(), 1)? as u64,
        wide_quads_per_s: rates::quads_per_second(gpu, window.target(), 4)? as u64,
        density_items_per_s: rates::density_items_per_second(gpu, trace, &roots, timeline.bounds)? as u64,
        build_s: thousandths(build.seconds),
        build_anonymous_bytes: build.anonymous_bytes,
        store_bytes: trace.store_bytes(),
        peak_rss_bytes,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p99_of_600_frames_is_the_seventh_slowest() {
        let spread = Spread::of((1..=600).rev().map(f64::from).collect());
        assert_eq!((spread.p50, spread.p99, spread.max), (300.0, 594.0, 600.0));
    }
}
