//! Buffers that are refilled often, and reallocated only when they must grow.

use bytemuck::Pod;

use super::device::Gpu;

/// Well below the default limits on the size of a buffer and of a binding.
const MAX_PART_BYTES: usize = 64 << 20;

pub struct GrowingBuffer {
    buffer: wgpu::Buffer,
    /// In records.
    len: u32,
}

impl GrowingBuffer {
    pub fn new(gpu: &Gpu, usage: wgpu::BufferUsages) -> Self {
        Self {
            buffer: gpu.buffer("records", 4096, usage | wgpu::BufferUsages::COPY_DST),
            len: 0,
        }
    }

    pub fn write<T: Pod>(&mut self, gpu: &Gpu, records: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(records);
        if bytes.len() as u64 > self.buffer.size() {
            self.buffer = gpu.buffer(
                "records",
                bytes.len().next_power_of_two() as u64,
                self.buffer.usage(),
            );
        }
        if !bytes.is_empty() {
            gpu.queue.write_buffer(&self.buffer, 0, bytes);
        }
        self.len = records.len() as u32;
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    pub fn len(&self) -> u32 {
        self.len
    }
}

/// Any number of four-vertex instances, in as many buffers as they need.
#[derive(Default)]
pub struct Instances {
    parts: Vec<GrowingBuffer>,
}

impl Instances {
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, instances: &[T]) {
        let mut chunks = instances.chunks(MAX_PART_BYTES / size_of::<T>());
        let needed = chunks.len().max(self.parts.len());
        self.parts.resize_with(needed, || {
            GrowingBuffer::new(gpu, wgpu::BufferUsages::VERTEX)
        });
        for part in &mut self.parts {
            part.write(gpu, chunks.next().unwrap_or_default());
        }
    }

    pub fn draw(&self, pipeline: &wgpu::RenderPipeline, pass: &mut wgpu::RenderPass<'_>) {
        for part in self.parts.iter().filter(|part| part.len > 0) {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, part.buffer.slice(..));
            pass.draw(0..4, 0..part.len);
        }
    }
}
