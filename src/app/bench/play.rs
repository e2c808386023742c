//! Timing the frames of one path.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::path::Path;
use super::{Spread, ms};
use crate::app::headless::{FRAMES_TO_SETTLE, Headless};
use crate::gpu::GpuError;

const MOST_EMPTY_FRAMES: usize = 120;

#[derive(Debug, Serialize)]
pub struct Play {
    pub frames: usize,
    pub frame_ms: Spread,
    pub cpu_ms: Spread,
    pub part_ms: FramePhases,
    /// The same panels and input, with nothing on the canvases.
    pub empty_frame_ms: Spread,
    pub quads_per_frame: QuadSpread,
    /// From before the store is mapped until the GPU has finished the first settled frame.
    pub first_picture_ms: f64,
    /// Until the view's figures are there too, which happens in the background.
    pub view_ready_ms: f64,
    /// The length of the view at the path's deepest zoom.
    pub closest_view_ticks: i64,
}

/// What a frame consists of, in order.
#[derive(Debug, Serialize)]
pub struct FramePhases {
    /// Input, commands and the layout of panels.
    pub overlay: Spread,
    /// Draw lists, and meanwhile tooltips and the panes of code.
    pub canvas: Spread,
    /// Tessellation, labels, uploads and the submit.
    pub encode: Spread,
    pub gpu: Spread,
}

#[derive(Debug, Serialize)]
pub struct QuadSpread {
    pub p50: u64,
    pub max: u64,
}

/// Each is since the frame's input.
struct FrameTimes {
    laid_out: Duration,
    submitted: Duration,
    finished: Duration,
    canvas: Duration,
    quads: usize,
    view_ticks: i64,
}

/// Plays `path` over the view that `window` began to open at `opening`.
pub fn play(window: &mut Headless, path: Path, opening: Instant) -> Result<Play, GpuError> {
    for _ in 0..FRAMES_TO_SETTLE {
        window.frame(Vec::new());
    }
    window.gpu().finish()?;
    let first_picture_ms = ms(opening.elapsed());
    window.session.finish_jobs();
    let view_ready_ms = ms(opening.elapsed());
    let full = follow_path(window, path)?;
    window.session.shell.skips_canvases = true;
    let empty = follow_path(
        window,
        Path {
            frames: path.frames.min(MOST_EMPTY_FRAMES),
            ..path
        },
    )?;
    window.session.shell.skips_canvases = false;
    let spread = |frames: &[FrameTimes], part: fn(&FrameTimes) -> Duration| {
        Spread::of(frames.iter().map(part).map(ms).collect())
    };
    let quads = Spread::of(full.iter().map(|it| it.quads as f64).collect());
    Ok(Play {
        frames: path.frames,
        frame_ms: spread(&full, |it| it.finished),
        cpu_ms: spread(&full, |it| it.submitted),
        part_ms: FramePhases {
            overlay: spread(&full, |it| it.laid_out.saturating_sub(it.canvas)),
            canvas: spread(&full, |it| it.canvas),
            encode: spread(&full, |it| it.submitted - it.laid_out),
            gpu: spread(&full, |it| it.finished - it.submitted),
        },
        empty_frame_ms: spread(&empty, |it| it.finished),
        quads_per_frame: QuadSpread {
            p50: quads.p50 as u64,
            max: quads.max as u64,
        },
        first_picture_ms,
        view_ready_ms,
        closest_view_ticks: full
            .iter()
            .map(|it| it.view_ticks)
            .min()
            .unwrap_or_default(),
    })
}

fn follow_path(window: &mut Headless, path: Path) -> Result<Vec<FrameTimes>, GpuError> {
    let time = |frame| {
        let events = path.events(frame, &window.session);
        let scroll = path.scroll(frame, &window.session.state);
        let start = Instant::now();
        window.session.apply(scroll);
        let output = window.lay_out(events);
        let laid_out = start.elapsed();
        window.submit(output);
        let submitted = start.elapsed();
        window.gpu().finish()?;
        let finished = start.elapsed();
        let session = &window.session;
        let view_ticks = session
            .state
            .document()
            .and_then(|document| document.axis())
            .map_or(i64::MAX, |axis| axis.shown.length().round() as i64);
        Ok(FrameTimes {
            laid_out,
            submitted,
            finished,
            canvas: session.canvas_time,
            quads: session.shell.quads,
            view_ticks,
        })
    };
    (0..path.frames).map(time).collect()
}
