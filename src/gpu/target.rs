//! Drawing without a window.

use wgpu::{BufferUsages, TextureUsages};

use super::device::{Gpu, GpuError};
use crate::draw::Color;
use crate::write::Picture;

pub struct Target {
    texture: wgpu::Texture,
    pub view: wgpu::TextureView,
}

impl Target {
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let texture = new_texture(
            gpu,
            size,
            Self::FORMAT,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        );
        Self {
            view: texture.create_view(&wgpu::TextureViewDescriptor::default()),
            texture,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }

    pub fn picture(&self, gpu: &Gpu) -> Result<Picture, GpuError> {
        let [width, height] = self.size();
        let row_bytes = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer(
            "picture",
            u64::from(row_bytes * height),
            BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        );
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row_bytes),
            rows_per_image: None,
        };
        let mut encoder = gpu.encoder();
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout,
        };
        encoder.copy_texture_to_buffer(
            self.texture.as_image_copy(),
            destination,
            self.texture.size(),
        );
        gpu.submit([encoder.finish()]);
        let bytes = gpu.read_back(&buffer)?;
        let rows = bytes.chunks(row_bytes as usize);
        let rgba = rows
            .flat_map(|row| &row.as_chunks().0[..width as usize])
            .copied()
            .collect();
        Ok(Picture {
            width,
            height,
            rgba,
        })
    }
}

pub fn new_texture(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

/// Begins a pass that first clears `view` to `background`.
pub fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    background: Color,
) -> wgpu::RenderPass<'static> {
    let [r, g, b, a] = background.0.map(|channel| f64::from(channel) / 255.0);
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
        store: wgpu::StoreOp::Store,
    };
    let attachment = wgpu::RenderPassColorAttachment {
        view,
        resolve_target: None,
        ops,
        depth_slice: None,
    };
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}
