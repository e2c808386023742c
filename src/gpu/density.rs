//! The compute pass that builds the density histogram.

use wgpu::BufferUsages;

use super::buffer::GrowingBuffer;
use super::device::{Gpu, GpuError};
use crate::analysis::density::{MAX_BINS, Samples};

/// Enough work for a group to pay for merging its histogram into the whole.
const SAMPLES_PER_GROUP: u32 = 256 * 64;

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
        let module = gpu
            .device
            .create_shader_module(wgpu::include_wgsl!("../../shaders/density.wgsl"));
        let pipeline = gpu
            .device
            .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("density"),
                layout: None,
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            });
        Self {
            gpu: gpu.clone(),
            pipeline,
        }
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
            counts: self.gpu.buffer(
                "counts",
                COUNTS_BYTES,
                BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            ),
        }
    }
}

impl Histogram<'_> {
    /// 16 MiB a binding, an eighth of the default limit.
    pub const SAMPLES_PER_DISPATCH: usize = 1 << 22;

    pub fn add(&mut self, samples: Samples<'_>) {
        let mut weights = samples
            .weights
            .map(|weights| weights.chunks(Self::SAMPLES_PER_DISPATCH));
        for positions in samples.positions.chunks(Self::SAMPLES_PER_DISPATCH) {
            self.upload(Samples {
                positions,
                weights: weights.as_mut().and_then(Iterator::next),
            });
            self.dispatch();
        }
    }

    /// Replaces the samples on the GPU with those of one dispatch.
    pub fn upload(&mut self, Samples { positions, weights }: Samples<'_>) {
        let gpu = &self.pass.gpu;
        self.chunk.write(
            gpu,
            &[
                positions.len() as u32,
                self.position_shift,
                self.bins as u32,
                weights.is_some().into(),
            ],
        );
        self.positions.write(gpu, positions);
        self.weights.write(gpu, weights.unwrap_or_default());
    }

    pub fn finish(self) -> Result<Vec<u64>, GpuError> {
        let gpu = &self.pass.gpu;
        let readable = gpu.buffer(
            "counts",
            COUNTS_BYTES,
            BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        );
        let mut encoder = gpu.encoder();
        encoder.copy_buffer_to_buffer(&self.counts, 0, &readable, 0, COUNTS_BYTES);
        gpu.submit([encoder.finish()]);
        let bytes = gpu.read_back(&readable)?;
        Ok(bytes.as_chunks().0[..self.bins]
            .iter()
            .map(|&count| u64::from_le_bytes(count))
            .collect())
    }

    /// Bins the samples that were uploaded last.
    pub fn dispatch(&self) {
        let groups = self.positions.len().div_ceil(SAMPLES_PER_GROUP);
        let DensityPass { gpu, pipeline } = self.pass;
        let buffers = [
            self.chunk.buffer(),
            self.positions.buffer(),
            self.weights.buffer(),
            &self.counts,
        ];
        let entries = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            });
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
