//! Uploads what has changed in a picture, and draws sights of it.

use std::ops::Range;
use std::sync::Arc;

use bevy::color::Color;
use bevy::utils::default;
use foldhash::HashMap;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::Picture;
use super::frame::Frame;
use super::pipelines::{Pipelines, Variant, program_of};
use super::records::{Layouts, Records};
use crate::scene::immersion::{Sight, Tint};
use crate::views::{Drawing, Shape, palette};

/// As many as 16-bit indexes reach.
const QUADS_PER_DRAW: u32 = 1 << 14;

/// What is drawn into.
pub(in crate::app) struct Target<'a> {
    pub colour: &'a wgpu::TextureView,
    /// Where several samples become one pixel.
    pub resolved: Option<&'a wgpu::TextureView>,
    pub depth: &'a wgpu::TextureView,
}

/// A drawing on the GPU.
struct Held {
    records: Records,
    drawing: Arc<Drawing>,
    tint: Tint,
    /// Its number of records of each shape.
    counts: [u32; Shape::ALL.len()],
}

pub(in crate::app) struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layouts: Layouts,
    pipelines: HashMap<Variant, Pipelines>,
    quad_indexes: wgpu::Buffer,
    /// What the three below hold.
    picture: Option<Arc<Picture>>,
    drawings: Vec<Held>,
    glyphs: Records,
    atlas: Option<wgpu::BindGroup>,
}

impl Painter {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let quads = (0..QUADS_PER_DRAW).map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| (quad * 4 + corner) as u16));
        let (indexes, layouts): (Vec<_>, _) = (quads.collect(), Layouts::new(device));
        let (contents, usage) = (bytemuck::cast_slice(&indexes), wgpu::BufferUsages::INDEX);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: default(),
            quad_indexes: device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage }),
            picture: None,
            drawings: Vec::new(),
            glyphs: Records::new(device, &layouts, 0),
            atlas: None,
            layouts,
        }
    }

    fn upload(&mut self, picture: &Arc<Picture>) {
        let Self { device, queue, layouts, .. } = self;
        let last = self.picture.replace(Arc::clone(picture));
        if last.as_ref().is_some_and(|last| Arc::ptr_eq(last, picture)) {
            return;
        }
        let empty = || Held {
            records: Records::new(device, layouts, 0),
            drawing: default(),
            tint: default(),
            counts: default(),
        };
        self.drawings.resize_with(picture.drawings.len(), empty);
        for (held, (_, drawing)) in self.drawings.iter_mut().zip(&picture.drawings) {
            if !Arc::ptr_eq(&held.drawing, drawing) || held.tint != picture.tint {
                let facets: Vec<_> = drawing.marks(Shape::Wedge).iter().flat_map(|wedge| wedge.facets()).collect();
                let marks = Shape::ALL.map(|shape| if shape == Shape::Wedge { &facets } else { drawing.marks(shape) });
                let mut all = marks.concat();
                if picture.tint != Tint::default() {
                    for mark in &mut all {
                        mark.colour = picture.tint.shown(mark.colour);
                    }
                }
                held.records.upload(device, queue, layouts, bytemuck::cast_slice(&all));
                (held.drawing, held.tint) = (Arc::clone(drawing), picture.tint);
                held.counts = marks.map(|marks| marks.len() as u32);
            }
        }
        self.glyphs.upload(device, queue, layouts, bytemuck::cast_slice(&picture.glyphs));
        if !last.is_some_and(|last| Arc::ptr_eq(&last.atlas, &picture.atlas)) {
            self.atlas = Some(layouts.bind_atlas(device, queue, &picture.atlas));
        }
    }

    /// Clears `target`, and draws `sights` of `picture` into it. The `encoder` must be sent before the next picture.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target<'_>,
        picture: &Arc<Picture>,
        sights: &[Sight],
    ) {
        self.upload(picture);
        let [red, green, blue, _] = picture.tint.shown(palette::BACKGROUND).0;
        let stage = if picture.tint.is_transparent { Color::NONE } else { Color::srgb_u8(red, green, blue) };
        let mut load = wgpu::LoadOp::Clear(stage.to_linear().into());
        for sight in sights {
            let variant = Variant {
                format: target.colour.texture().format(),
                samples: target.colour.texture().sample_count(),
                channels: sight.channels,
                is_surrounded: picture.head.is_surrounded,
                is_on_white: !picture.tint.theme.is_dark(),
            };
            self.pipelines.entry(variant).or_insert_with(|| Pipelines::new(&self.device, &self.layouts, variant));
            let ops = wgpu::Operations { load: std::mem::replace(&mut load, wgpu::LoadOp::Load), ..default() };
            let (view, resolve_target) = (target.colour, target.resolved);
            // Depth that was discarded would be cleared a second time, for Bevy's own passes.
            let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
            let depth = wgpu::RenderPassDepthStencilAttachment { view: target.depth, depth_ops, stencil_ops: None };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some("marks"),
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view,
                    resolve_target,
                    ops,
                    depth_slice: None,
                })],
                depth_stencil_attachment: Some(depth),
                ..default()
            });
            let (corner, size) = (sight.area.min, sight.area.size());
            pass.set_viewport(corner.x as f32, corner.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
            pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            self.draw_sight(&mut pass, &self.pipelines[&variant], picture, sight);
        }
    }

    fn draw_sight(&self, pass: &mut wgpu::RenderPass<'_>, pipelines: &Pipelines, picture: &Picture, sight: &Sight) {
        let frames = self.layouts.bind_frames(&self.device, &Frame::all(picture, sight).collect::<Vec<_>>());
        let bind = |pass: &mut wgpu::RenderPass<'_>, frame: usize, records: &Records| {
            pass.set_bind_group(0, &frames, &[(frame * size_of::<Frame>()) as u32]);
            pass.set_bind_group(1, &records.bindings, &[]);
        };
        pass.set_index_buffer(self.quad_indexes.slice(..), wgpu::IndexFormat::Uint16);
        let mut marks_drawn = vec![0; self.drawings.len()];
        for (shape, pipeline) in Shape::ALL.into_iter().zip(&pipelines.shapes) {
            pass.set_pipeline(pipeline);
            for (index, (held, first)) in self.drawings.iter().zip(&mut marks_drawn).enumerate() {
                let (end, quads) = (*first + held.counts[shape as usize], program_of(shape).1);
                bind(pass, index, &held.records);
                draw_quads(pass, std::mem::replace(first, end) * quads..end * quads);
            }
        }
        pass.set_pipeline(&pipelines.glyphs);
        bind(pass, self.drawings.len(), &self.glyphs);
        pass.set_bind_group(2, self.atlas.as_ref(), &[]);
        draw_quads(pass, 0..picture.glyphs.len() as u32);
    }
}

fn draw_quads(pass: &mut wgpu::RenderPass<'_>, quads: Range<u32>) {
    for first in quads.clone().step_by(QUADS_PER_DRAW as usize) {
        pass.draw_indexed(0..(quads.end - first).min(QUADS_PER_DRAW) * 6, first as i32 * 4, 0..1);
    }
}
