//! One render pipeline for each shape, and one for glyphs.

use bevy::core_pipeline::core_3d::CORE_3D_DEPTH_FORMAT;
use bevy::utils::default;
use wgpu::{ColorWrites, CompareFunction};

use super::records::Layouts;
use crate::scene::immersion::Channels;
use crate::views::Shape;

const MARKS: &str = concat!(include_str!("frame.wgsl"), include_str!("marks.wgsl"), include_str!("veils.wgsl"));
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

/// All that pipelines differ in. The last two are constants in the shaders, so that they cost a plain frame nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub format: wgpu::TextureFormat,
    pub samples: u32,
    pub channels: Channels,
    pub is_surrounded: bool,
    pub is_on_white: bool,
}

pub(super) struct Pipelines {
    pub shapes: [wgpu::RenderPipeline; Shape::ALL.len()],
    pub glyphs: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, variant: Variant) -> Self {
        let Variant { format, samples, channels, is_surrounded, is_on_white } = variant;
        let write_mask = match channels {
            Channels::All => ColorWrites::ALL,
            Channels::Red => ColorWrites::RED,
            Channels::Cyan => ColorWrites::GREEN | ColorWrites::BLUE,
        };
        let groups = [&layouts.frames, &layouts.records, &layouts.atlas].map(Some);
        let [marks, glyphs] = [MARKS, GLYPHS].map(|source| {
            let source = format!("const SURROUNDED = {is_surrounded};\nconst ON_WHITE = {is_on_white};\n{source}");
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
                    targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let shapes = Shape::ALL.map(|shape| {
            // Glows shine through whatever stands before them, so that a hidden outlier still shows.
            let depth_compare =
                if shape == Shape::Glow { CompareFunction::Always } else { CompareFunction::GreaterEqual };
            let name = if shape == Shape::Line && is_surrounded { "band" } else { program_of(shape).0 };
            pipeline(name, &marks, &groups[..2], shape.is_solid(), depth_compare)
        });
        Self { shapes, glyphs: pipeline("glyph", &glyphs, &groups, false, CompareFunction::GreaterEqual) }
    }
}
