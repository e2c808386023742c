//! The render pipelines of `shaders/canvas.wgsl`.

use wgpu::{PrimitiveTopology, VertexStepMode, vertex_attr_array};

pub struct Pipelines {
    pub bindings: wgpu::BindGroupLayout,
    pub quads: wgpu::RenderPipeline,
    pub strips: wgpu::RenderPipeline,
    pub strokes: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("../../shaders/canvas.wgsl"));
        let bindings = binding_layout(device);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("canvas"),
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        });
        let shader = Shader {
            device,
            module,
            layout: Some(layout),
            format,
        };
        let blended = Some(wgpu::BlendState::ALPHA_BLENDING);
        let quad = vertex_attr_array![0 => Float32x4, 1 => Uint32];
        let strip = vertex_attr_array![0 => Float32x4, 1 => Uint32, 2 => Uint32x2];
        let stroke = vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4];
        Self {
            quads: shader.pipeline("quad", VertexStepMode::Instance, &quad, blended),
            strips: shader.pipeline("strip", VertexStepMode::Instance, &strip, None),
            strokes: shader.pipeline("stroke", VertexStepMode::Vertex, &stroke, blended),
            bindings,
        }
    }
}

/// A module whose entry points come in pairs, `NAME_vertex` and `NAME_fragment`.
pub(super) struct Shader<'a> {
    pub device: &'a wgpu::Device,
    pub module: wgpu::ShaderModule,
    /// Without it, the layout follows from the module.
    pub layout: Option<wgpu::PipelineLayout>,
    pub format: wgpu::TextureFormat,
}

impl Shader<'_> {
    pub fn pipeline(
        &self,
        name: &str,
        step_mode: VertexStepMode,
        attributes: &[wgpu::VertexAttribute],
        blend: Option<wgpu::BlendState>,
    ) -> wgpu::RenderPipeline {
        let array_stride = attributes
            .iter()
            .map(|attribute| attribute.format.size())
            .sum();
        let topology = match step_mode {
            VertexStepMode::Instance => PrimitiveTopology::TriangleStrip,
            VertexStepMode::Vertex => PrimitiveTopology::TriangleList,
        };
        self.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: self.layout.as_ref(),
                vertex: wgpu::VertexState {
                    module: &self.module,
                    entry_point: Some(&format!("{name}_vertex")),
                    buffers: &[Some(wgpu::VertexBufferLayout {
                        array_stride,
                        step_mode,
                        attributes,
                    })],
                    compilation_options: wgpu::PipelineCompilationOptions::default(),
                },
                fragment: Some(wgpu::FragmentState {
                    module: &self.module,
                    entry_point: Some(&format!("{name}_fragment")),
                    targets: &[Some(wgpu::ColorTargetState {
                        format: self.format,
                        blend,
                        write_mask: wgpu::ColorWrites::ALL,
                    })],
                    compilation_options: wgpu::PipelineCompilationOptions::default(),
                }),
                primitive: wgpu::PrimitiveState {
                    topology,
                    ..wgpu::PrimitiveState::default()
                },
                depth_stencil: None,
                multisample: wgpu::MultisampleState::default(),
                multiview_mask: None,
                cache: None,
            })
    }
}

fn binding_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let entry = |binding, visibility, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let screen = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let cells = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: false },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("canvas"),
        entries: &[
            entry(0, wgpu::ShaderStages::VERTEX, screen),
            entry(1, wgpu::ShaderStages::FRAGMENT, cells),
        ],
    })
}
