//! The benchmark: whole frames along a fixed path, and the raw rates of the pipelines.

mod kinds;
mod path;
mod play;
mod presented;
mod rates;
pub mod system;
pub mod thread;

use serde::Serialize;

use self::kinds::OfKind;
use super::headless::Headless;
use super::memory::peak_resident_bytes;
use crate::gpu::GpuError;

pub use path::Path;
pub use play::{Play, play};
pub use presented::presented_ms;

#[derive(Debug, Serialize)]
pub struct Report {
    pub adapter: String,
    pub software: bool,
    pub width: u32,
    pub height: u32,
    pub items: u64,
    #[serde(flatten)]
    pub play: Play,
    #[serde(flatten)]
    pub of_kind: OfKind,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<ViewPlay>,
    /// In a real window, from the input until the frame has been presented and the GPU is idle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub presented_ms: Option<Spread>,
    /// Of quads one pixel wide.
    pub quads_per_s: u64,
    /// Of quads four pixels wide.
    pub wide_quads_per_s: u64,
    /// With upload and read-back.
    pub density_items_per_s: u64,
    /// With the starts already on the GPU.
    pub density_pass_items_per_s: u64,
    pub upload_bytes_per_s: u64,
    pub build_s: f64,
    pub preview_s: Option<f64>,
    pub build_anonymous_bytes: Option<u64>,
    pub store_bytes: u64,
    pub peak_rss_bytes: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct ViewPlay {
    pub view: String,
    pub fits_rows: bool,
    #[serde(flatten)]
    pub play: Play,
}

#[derive(Debug, Serialize)]
pub struct Spread {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

/// How the store came to be.
pub struct Build {
    pub seconds: f64,
    /// Until a window could draw it, if that is ahead of the rest.
    pub preview_seconds: Option<f64>,
    pub anonymous_bytes: Option<u64>,
}

impl Spread {
    /// By nearest rank, of at least one value.
    fn of(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let percentile =
            |percent: usize| thousandths(values[(values.len() * percent).div_ceil(100) - 1]);
        Self {
            p50: percentile(50),
            p99: percentile(99),
            max: percentile(100),
        }
    }
}

fn ms(time: std::time::Duration) -> f64 {
    thousandths(time.as_secs_f64() * 1e3)
}

fn thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// Adds to a play what changes cost in its window, and the raw rates.
pub fn report(window: &mut Headless, play: Play, build: &Build) -> Result<Report, GpuError> {
    // Taken before the raw rates, whose buffers are no part of viewing a trace.
    let peak_rss_bytes = peak_resident_bytes();
    let closed = || GpuError::failed("the trace was closed meanwhile");
    let any = window.session.state.timeline().ok_or_else(closed)?.trace();
    let of_kind = OfKind::measure(window, &any)?;
    let document = window.session.state.document().ok_or_else(closed)?;
    let gpu = window.gpu();
    let trace = any.trace();
    let bounds = document.axis().ok_or_else(closed)?.bounds;
    let roots = document.density_subject().ok_or_else(closed)?.roots;
    let [width, height] = window.target().size();
    let density = rates::density(gpu, trace, roots, bounds)?;
    Ok(Report {
        adapter: gpu.adapter.get_info().name,
        software: gpu.is_software(),
        width,
        height,
        items: trace.events_under(roots),
        play,
        of_kind,
        views: Vec::new(),
        presented_ms: None,
        quads_per_s: rates::quads_per_second(gpu, window.target(), 1)? as u64,
        wide_quads_per_s: rates::quads_per_second(gpu, window.target(), 4)? as u64,
        density_items_per_s: density.whole as u64,
        density_pass_items_per_s: density.pass as u64,
        upload_bytes_per_s: density.upload_bytes as u64,
        build_s: thousandths(build.seconds),
        preview_s: build.preview_seconds.map(thousandths),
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
