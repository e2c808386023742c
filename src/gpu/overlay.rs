//! Drawing the overlay: one mesh for the whole window, with the atlas of its fonts.

use super::pipelines::Shader;
use std::ops::Range;

use egui::epaint::{ImageData, ImageDelta, Mesh};
use wgpu::{BufferUsages, TextureUsages};

use super::buffer::GrowingBuffer;
use super::device::Gpu;
use super::target::new_texture;

pub struct OverlayRenderer {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    screen: wgpu::Buffer,
    /// In points.
    size: [f32; 2],
    vertices: GrowingBuffer,
    indices: GrowingBuffer,
    atlas: Option<Atlas>,
}

struct Atlas {
    texture: wgpu::Texture,
    bindings: wgpu::BindGroup,
}

impl OverlayRenderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            gpu: gpu.clone(),
            pipeline: new_pipeline(&gpu.device, format),
            screen: gpu.buffer(
                "overlay",
                16,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            size: [0.0; 2],
            vertices: GrowingBuffer::new(gpu, BufferUsages::VERTEX),
            indices: GrowingBuffer::new(gpu, BufferUsages::INDEX),
            atlas: None,
        }
    }

    /// A change without a position replaces the whole atlas.
    pub fn update_atlas(&mut self, change: &ImageDelta) {
        let ImageData::Color(image) = &change.image;
        let [width, height] = image.size.map(|side| side as u32);
        if change.pos.is_none() {
            self.atlas = Some(self.new_atlas([width, height]));
        }
        let Some(atlas) = &self.atlas else { return };
        let [x, y] = change.pos.unwrap_or_default().map(|place| place as u32);
        self.gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..atlas.texture.as_image_copy()
            },
            bytemuck::cast_slice(&image.pixels),
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(4 * width),
                rows_per_image: None,
            },
            wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
        );
    }

    /// `size` is that of the target, in points.
    pub fn upload(&mut self, mesh: &Mesh, size: [f32; 2]) {
        if std::mem::replace(&mut self.size, size) != size {
            self.gpu
                .queue
                .write_buffer(&self.screen, 0, bytemuck::bytes_of(&[size, [0.0; 2]]));
        }
        self.vertices.write(&self.gpu, &mesh.vertices);
        self.indices.write(&self.gpu, &mesh.indices);
    }

    /// Draws a part of the mesh within the pass's scissor rectangle. `follows_itself` says that
    /// nothing else has been drawn since the last part.
    pub fn paint(
        &self,
        indices: Range<u32>,
        follows_itself: bool,
        pass: &mut wgpu::RenderPass<'_>,
    ) {
        let Some(atlas) = &self.atlas else { return };
        if !follows_itself {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &atlas.bindings, &[]);
            pass.set_vertex_buffer(0, self.vertices.buffer().slice(..));
            pass.set_index_buffer(self.indices.buffer().slice(..), wgpu::IndexFormat::Uint32);
        }
        pass.draw_indexed(indices, 0, 0..1);
    }

    fn new_atlas(&self, size: [u32; 2]) -> Atlas {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture = new_texture(&self.gpu, size, wgpu::TextureFormat::Rgba8Unorm, usage);
        let view = texture.create_view(&wgpu::TextureViewDescriptor::default());
        // Glyphs lie on whole pixels, so the nearest texel is the right one.
        let sampler = self
            .gpu
            .device
            .create_sampler(&wgpu::SamplerDescriptor::default());
        let resources = [
            self.screen.as_entire_binding(),
            wgpu::BindingResource::TextureView(&view),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        let entries = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let bindings = self
            .gpu
            .device
            .create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("overlay"),
                layout: &self.pipeline.get_bind_group_layout(0),
                entries: &Vec::from_iter(entries),
            });
        Atlas { texture, bindings }
    }
}

fn new_pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let shader = Shader {
        device,
        module: device.create_shader_module(wgpu::include_wgsl!("../../shaders/overlay.wgsl")),
        layout: None,
        format,
    };
    let attributes = wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4];
    let blend = wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING;
    shader.pipeline(
        "overlay",
        wgpu::VertexStepMode::Vertex,
        &attributes,
        Some(blend),
    )
}
