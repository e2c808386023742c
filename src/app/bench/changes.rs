//! How long a new target wave, a new clock range and hiding a track take.

use std::time::Instant;

use rustc_hash::FxHashSet;

use crate::app::headless::Headless;
use crate::gpu::GpuError;
use crate::state::system::SystemCommand;
use crate::state::thread::{CostMode, DocumentCommand, ListingOptions};
use crate::trace::{Span, Ticks, TrackId, WaveId};

const CHANGES: u32 = 9;

/// The milliseconds from each of some waves being chosen until a frame has shown its costs and
/// arrows.
pub fn target_wave_ms(window: &mut Headless) -> Result<Vec<f64>, GpuError> {
    let Some((waves, options)) = window
        .session
        .state
        .document()
        .map(|it| (it.thread.wave_count(), it.listing.options))
    else {
        return Ok(Vec::new());
    };
    window
        .session
        .apply(DocumentCommand::SetListing(ListingOptions {
            mode: CostMode::WaveSum,
            ..options
        }));
    let time = |change: u32| {
        let start = Instant::now();
        window.session.apply(DocumentCommand::SetTarget(WaveId(
            waves / (CHANGES + 1) * change,
        )));
        window.frame(Vec::new());
        window
            .gpu()
            .finish()
            .map(|()| start.elapsed().as_secs_f64() * 1e3)
    };
    let times = (1..=CHANGES).map(time).collect();
    window.session.apply(DocumentCommand::SetListing(options));
    times
}

/// The milliseconds until all figures follow each of some ranges, from a tenth of the trace to nine
/// tenths.
pub fn clock_range_ms(window: &mut Headless) -> Vec<f64> {
    let whole = window
        .session
        .state
        .document()
        .map(|it| it.thread.details.span)
        .unwrap_or_default();
    let time = |change: u32| {
        let start = Instant::now();
        let margin = Ticks(whole.length().0 / 2 / i64::from(CHANGES + 1) * i64::from(change));
        window.session.apply(DocumentCommand::SetRange(Span::new(
            whole.start + margin,
            whole.end - margin,
        )));
        window.session.finish_jobs();
        start.elapsed().as_secs_f64() * 1e3
    };
    (1..=CHANGES).map(time).collect()
}

/// The milliseconds until the density strip is right again, after hiding and showing each of the
/// largest tracks.
pub fn hide_track_ms(window: &mut Headless) -> Vec<f64> {
    let Some(document) = window.session.state.system() else {
        return Vec::new();
    };
    let system = &document.system;
    let counted = FxHashSet::from_iter(document.tracks.density_roots());
    let is_counted = |&id: &TrackId| {
        system
            .track(id)
            .node
            .is_some_and(|node| counted.contains(&node))
    };
    let mut tracks = Vec::from_iter(document.tracks.shown().filter(is_counted));
    tracks.sort_by_key(|&id| {
        std::cmp::Reverse(
            system
                .track(id)
                .node
                .map(|node| system.trace.node(node).events),
        )
    });
    let mut times = Vec::new();
    for (track, is_shown) in tracks
        .into_iter()
        .take(CHANGES as usize)
        .flat_map(|it| [(it, false), (it, true)])
    {
        let start = Instant::now();
        window
            .session
            .apply(SystemCommand::ShowTracks(vec![track], is_shown));
        window.session.finish_density();
        times.push(start.elapsed().as_secs_f64() * 1e3);
        window.session.finish_jobs();
    }
    times
}
