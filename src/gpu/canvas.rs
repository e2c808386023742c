//! Uploading and drawing `DrawList`s.

use std::collections::HashMap;

use wgpu::{BufferUsages, TextureUsages};

use super::buffer::{GrowingBuffer, Instances};
use super::device::Gpu;
use super::pipelines::Pipelines;
use super::strokes::StrokeMesher;
use super::target::new_texture;
use super::text::Text;
use crate::draw::{Cell, DrawList};

/// Names a canvas from frame to frame, by its kind and its number among those, so that it keeps its
/// buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CanvasId(pub &'static str, pub usize);

pub struct CanvasRenderer {
    gpu: Gpu,
    pipelines: Pipelines,
    screen: wgpu::Buffer,
    size: [u32; 2],
    text: Text,
    mesher: StrokeMesher,
    canvases: HashMap<CanvasId, Canvas>,
}

struct Canvas {
    backdrop: Instances,
    strips: Instances,
    quads: Instances,
    stroke_vertices: GrowingBuffer,
    stroke_indices: GrowingBuffer,
    labels: glyphon::TextRenderer,
    cells: CellTexture,
}

struct CellTexture {
    texture: wgpu::Texture,
    bindings: wgpu::BindGroup,
}

impl CellTexture {
    fn new(gpu: &Gpu, pipelines: &Pipelines, screen: &wgpu::Buffer, size: [u32; 2]) -> Self {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture = new_texture(
            gpu,
            size.map(u32::next_power_of_two),
            wgpu::TextureFormat::Rgba8Unorm,
            usage,
        );
        let view = texture.create_view(&wgpu::TextureViewDescriptor::default());
        let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("canvas"),
            layout: &pipelines.bindings,
            entries: &[
                wgpu::BindGroupEntry {
                    binding: 0,
                    resource: screen.as_entire_binding(),
                },
                wgpu::BindGroupEntry {
                    binding: 1,
                    resource: wgpu::BindingResource::TextureView(&view),
                },
            ],
        });
        Self { texture, bindings }
    }
}

impl CanvasRenderer {
    /// `format` is not sRGB: colours are blended as they are written, like the overlay's.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(&gpu.device, format),
            screen: gpu.buffer("screen", 16, BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            size: [0; 2],
            text: Text::new(gpu, format),
            mesher: StrokeMesher::default(),
            canvases: HashMap::new(),
        }
    }

    pub fn begin_frame(&mut self, size: [u32; 2]) {
        if std::mem::replace(&mut self.size, size) != size {
            let screen = [size[0] as f32, size[1] as f32, 0.0, 0.0];
            self.gpu
                .queue
                .write_buffer(&self.screen, 0, bytemuck::bytes_of(&screen));
        }
        self.text.begin_frame(&self.gpu, size);
    }

    /// Uploads a list. `scale` is the pixels in a point, which sizes its text.
    pub fn prepare(&mut self, id: CanvasId, list: &DrawList, scale: f32) {
        let gpu = &self.gpu;
        let new_cells = |size| CellTexture::new(gpu, &self.pipelines, &self.screen, size);
        let canvas = self.canvases.entry(id).or_insert_with(|| Canvas {
            backdrop: Instances::default(),
            strips: Instances::default(),
            quads: Instances::default(),
            stroke_vertices: GrowingBuffer::new(gpu, BufferUsages::VERTEX),
            stroke_indices: GrowingBuffer::new(gpu, BufferUsages::INDEX),
            labels: self.text.new_renderer(gpu),
            cells: new_cells([1, 1]),
        });
        canvas.backdrop.write(gpu, &list.backdrop);
        canvas.strips.write(gpu, &list.strips);
        canvas.quads.write(gpu, &list.quads);
        let mesh = self.mesher.tessellate(list);
        canvas.stroke_vertices.write(gpu, &mesh.vertices);
        canvas.stroke_indices.write(gpu, &mesh.indices);
        self.text.prepare(gpu, &mut canvas.labels, list, scale);
        if list.strips.is_empty() {
            return;
        }
        let width = list.cell_columns as u32;
        let height = (list.cells.len() / list.cell_columns) as u32;
        let room = canvas.cells.texture.size();
        if width > room.width || height > room.height {
            canvas.cells = new_cells([width.max(room.width), height.max(room.height)]);
        }
        let bytes_per_row = Some(width * size_of::<Cell>() as u32);
        gpu.queue.write_texture(
            canvas.cells.texture.as_image_copy(),
            bytemuck::cast_slice(&list.cells),
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row,
                rows_per_image: None,
            },
            wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
        );
    }

    /// Draws what was last prepared under `id`, within the pass's scissor rectangle.
    pub fn paint(&self, id: CanvasId, pass: &mut wgpu::RenderPass<'_>) {
        let Some(canvas) = self.canvases.get(&id) else {
            return;
        };
        pass.set_bind_group(0, &canvas.cells.bindings, &[]);
        canvas.backdrop.draw(&self.pipelines.quads, pass);
        canvas.strips.draw(&self.pipelines.strips, pass);
        canvas.quads.draw(&self.pipelines.quads, pass);
        if canvas.stroke_indices.len() > 0 {
            pass.set_pipeline(&self.pipelines.strokes);
            pass.set_vertex_buffer(0, canvas.stroke_vertices.buffer().slice(..));
            pass.set_index_buffer(
                canvas.stroke_indices.buffer().slice(..),
                wgpu::IndexFormat::Uint32,
            );
            pass.draw_indexed(0..canvas.stroke_indices.len(), 0, 0..1);
        }
        self.text.render(&canvas.labels, pass);
    }
}
