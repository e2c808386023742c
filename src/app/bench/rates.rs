//! What the quad pipeline and the density pass can do on their own.

use std::time::Instant;

use crate::analysis::density::{Grid, Samples};
use crate::draw::{Color, DrawList, Rect};
use crate::gpu::{
    CanvasId, CanvasRenderer, DensityPass, Gpu, GpuError, Histogram, Target, begin_pass,
};
use crate::trace::{NodeId, Span, Trace};

const RUNS: usize = 5;

/// One alone is over before a GPU's submit and wait are.
const DISPATCHES: usize = 32;

/// That of a token in a readable row.
const QUAD_HEIGHT: u32 = 13;

/// The median rate of `RUNS` runs of `work`, after one that pays for uploads and compilation.
fn rate(items: usize, mut work: impl FnMut() -> Result<(), GpuError>) -> Result<f64, GpuError> {
    work()?;
    let timed = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    };
    let mut times = (0..RUNS).map(timed).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    Ok(items as f64 / times[RUNS / 2].as_secs_f64())
}

/// From submit until the GPU has finished, with the instances already on it.
pub fn quads_per_second(gpu: &Gpu, target: &Target, quad_width: u32) -> Result<f64, GpuError> {
    let count = if gpu.is_software() { 50_000 } else { 8_000_000 };
    let [width, height] = target.size();
    let columns = width / quad_width;
    let rows = height / QUAD_HEIGHT;
    let mut list = DrawList::default();
    for index in 0..count {
        let left = index % columns * quad_width;
        let top = index / columns % rows * QUAD_HEIGHT;
        let rect = Rect::new(
            left as f32,
            top as f32,
            (left + quad_width) as f32,
            (top + QUAD_HEIGHT) as f32,
        );
        list.fill(rect, Color([index as u8, 140, 255, 255]));
    }
    let mut renderer = CanvasRenderer::new(gpu, Target::FORMAT);
    let id = CanvasId("quads", 0);
    renderer.begin_frame(target.size());
    renderer.prepare(id, &list, 1.0);
    rate(list.quads.len(), || {
        let mut encoder = gpu.encoder();
        renderer.paint(
            id,
            &mut begin_pass(&mut encoder, &target.view, Color::default()),
        );
        gpu.submit([encoder.finish()]);
        gpu.finish()
    })
}

/// Each a second.
pub struct DensityRates {
    /// Starts, from their upload until their histogram is read back.
    pub whole: f64,
    /// Starts that are already on the GPU.
    pub pass: f64,
    pub upload_bytes: f64,
}

/// On raw starts of the trace.
pub fn density(
    gpu: &Gpu,
    trace: &Trace,
    roots: &[NodeId],
    span: Span,
) -> Result<DensityRates, GpuError> {
    let grid = Grid::covering(span);
    let limit = if gpu.is_software() { 1 << 20 } else { 16 << 20 };
    let mut positions = Vec::new();
    for &root in roots {
        let offset = trace.node(root).offset;
        trace.for_each_lane(root, grid.span() - offset, &mut |lane| {
            lane.for_each_of(0..(limit - positions.len()) as u64, |_, event| {
                positions.push(grid.position_of(event.start + offset))
            });
        });
    }
    let pass = DensityPass::new(gpu);
    let whole = rate(positions.len(), || {
        let mut histogram = pass.begin(grid.bins, grid.position_shift());
        histogram.add(Samples {
            positions: &positions,
            weights: None,
        });
        histogram.finish().map(drop)
    })?;
    let positions = &positions[..positions.len().min(Histogram::SAMPLES_PER_DISPATCH)];
    let mut histogram = pass.begin(grid.bins, grid.position_shift());
    let upload_bytes = rate(size_of_val(positions), || {
        histogram.upload(Samples {
            positions,
            weights: None,
        });
        gpu.submit([]);
        gpu.finish()
    })?;
    let repeats = if gpu.is_software() { 1 } else { DISPATCHES };
    let pass = rate(positions.len() * repeats, || {
        for _ in 0..repeats {
            histogram.dispatch();
        }
        gpu.finish()
    })?;
    Ok(DensityRates {
        whole,
        pass,
        upload_bytes,
    })
}
