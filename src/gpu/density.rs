//! The compute pass that builds the density histogram.

use wgpu::BufferUsages;

use super::buffer::GrowingBuffer;
use super::device::{Gpu, GpuError};
use crate::analysis::density::{MAX_BINS, Samples};

/// Enough work for a group to pay for merging its histogram into the whole.
const SAMPLES_PER_GROUP: usize = 256 * 64;

/// 16 MiB a binding, an eighth of the default limit.
const SAMPLES_PER_DISPATCH: usize = 1 << 22;

const COUNTS_BYTES: u64 = (MAX_BINS * size_of::<u64>()) as u64;

#[derive(Clone)]
pub struct DensityPass {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
}

/// A histogram on the GPU, to which samples are being added.
pub struct Histogram<'a> {
    pass: &'a DensityPass,
    bins: usize,
    position_shift: u32,
    chunk: GrowingBuffer,
    positions: GrowingBuffer,
    weights: GrowingBuffer,
    counts: wgpu::Buffer,
}

impl DensityPass {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("../../shaders/density.wgsl"));
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("density"),
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        });
        Self { gpu: gpu.clone(), pipeline }
    }

    /// `bins` is at most [`MAX_BINS`].
    pub fn begin(&self, bins: usize, position_shift: u32) -> Histogram<'_> {
        Histogram {
            pass: self,
            bins,
            position_shift,
            chunk: GrowingBuffer::new(&self.gpu, BufferUsages::UNIFORM),
            positions: GrowingBuffer::new(&self.gpu, BufferUsages::STORAGE),
            weights: GrowingBuffer::new(&self.gpu, BufferUsages::STORAGE),
            counts: self.gpu.buffer("counts", COUNTS_BYTES, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        }
    }
}

impl Histogram<'_> {
    pub fn add(&mut self, samples: Samples<'_>) {
        let gpu = &self.pass.gpu;
        let mut weights = samples.weights.unwrap_or_default().chunks(SAMPLES_PER_DISPATCH);
        for positions in samples.positions.chunks(SAMPLES_PER_DISPATCH) {
            let chunk = [
                positions.len() as u32,
                self.position_shift,
                self.bins as u32,
                samples.weights.is_some().into(),
            ];
            self.chunk.write(gpu, &chunk);
            self.positions.write(gpu, positions);
            self.weights.write(gpu, weights.next().unwrap_or_default());
            self.dispatch(positions.len().div_ceil(SAMPLES_PER_GROUP) as u32);
        }
    }

    pub fn finish(self) -> Result<Vec<u64>, GpuError> {
        let gpu = &self.pass.gpu;
        let readable = gpu.buffer("counts", COUNTS_BYTES, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let mut encoder = gpu.encoder();
        encoder.copy_buffer_to_buffer(&self.counts, 0, &readable, 0, COUNTS_BYTES);
        gpu.submit([encoder.finish()]);
        let bytes = gpu.read_back(&readable)?;
        Ok(bytes.as_chunks().0[..self.bins].iter().map(|&count| u64::from_le_bytes(count)).collect())
    }

    fn dispatch(&self, groups: u32) {
        let DensityPass { gpu, pipeline } = self.pass;
        let buffers = [self.chunk.buffer(), self.positions.buffer(), self.weights.buffer(), &self.counts];
        let entries = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("density"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        let mut encoder = gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(groups, 1, 1);
        drop(pass);
        gpu.submit([encoder.finish()]);
    }
}
