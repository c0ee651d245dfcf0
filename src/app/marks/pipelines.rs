//! One render pipeline for each shape, and one for glyphs.

use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::utils::default;
use wgpu::{BindingType, BufferBindingType, CompareFunction, ShaderStages};

use crate::views::Shape;

const MARKS: &str = concat!(include_str!("frame.wgsl"), include_str!("marks.wgsl"));
const GLYPHS: &str = concat!(include_str!("frame.wgsl"), include_str!("glyphs.wgsl"));

/// The prefix of a shape's entry points, and the number of quads in one mark of it.
pub(super) fn program_of(shape: Shape) -> (&'static str, u32) {
    match shape {
        Shape::Box => ("box", 3),
        Shape::Gem => ("gem", 4),
        Shape::Wedge => ("wedge", 5),
        Shape::Pane => ("pane", 1),
        Shape::Line => ("line", 1),
        Shape::Spark => ("spark", 1),
        Shape::Glow => ("glow", 1),
    }
}

pub(super) struct Pipelines {
    pub samples: u32,
    /// A frame's uniform, and the records to draw.
    pub records_layout: wgpu::BindGroupLayout,
    pub atlas_layout: wgpu::BindGroupLayout,
    pub shapes: [wgpu::RenderPipeline; Shape::ALL.len()],
    pub glyphs: wgpu::RenderPipeline,
}

fn layout(device: &wgpu::Device, bindings: [(ShaderStages, BindingType); 2]) -> wgpu::BindGroupLayout {
    let entry = |(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat, samples: u32) -> Self {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let records = (ShaderStages::VERTEX, buffer(BufferBindingType::Storage { read_only: true }));
        let records_layout =
            layout(device, [(ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Uniform)), records]);
        let texture = BindingType::Texture { sample_type: default(), view_dimension: default(), multisampled: false };
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let atlas_layout = layout(device, [texture, sampler].map(|binding| (ShaderStages::FRAGMENT, binding)));
        let [marks, glyphs] = [MARKS, GLYPHS].map(|source| {
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            })
        });

        let pipeline = |name: &str,
                        module,
                        groups: &[Option<&wgpu::BindGroupLayout>],
                        is_solid: bool,
                        depth_compare| {
            let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..default() };
            let blend = (!is_solid).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&device.create_pipeline_layout(&layout)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(&format!("{name}_vertex")),
                    compilation_options: default(),
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState { cull_mode: (name == "gem").then_some(wgpu::Face::Back), ..default() },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: CORE_3D_DEPTH_FORMAT,
                    depth_write_enabled: Some(is_solid),
                    depth_compare: Some(depth_compare),
                    stencil: default(),
                    bias: default(),
                }),
                multisample: wgpu::MultisampleState { count: samples, ..default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(&format!("{name}_fragment")),
                    compilation_options: default(),
                    targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let shapes = Shape::ALL.map(|shape| {
            // Glows shine through whatever stands before them, so that a hidden outlier still shows.
            let depth_compare =
                if shape == Shape::Glow { CompareFunction::Always } else { CompareFunction::GreaterEqual };
            pipeline(program_of(shape).0, &marks, &[Some(&records_layout)], shape.is_solid(), depth_compare)
        });
        let glyphs = pipeline(
            "glyph",
            &glyphs,
            &[Some(&records_layout), Some(&atlas_layout)],
            false,
            CompareFunction::GreaterEqual,
        );
        Self { samples, records_layout, atlas_layout, shapes, glyphs }
    }
}
