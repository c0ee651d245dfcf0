//! Uploads what has changed in the picture, and draws it in a pass of the `Core3d` schedule.

use std::ops::Range;
use std::sync::Arc;

use bevy::core_pipeline::core_3d::main_transparent_pass_3d;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::{RenderContext, RenderQueue, ViewQuery};
use bevy::render::view::{ViewDepthTexture, ViewTarget};
use bytemuck::{Pod, Zeroable};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BindingResource, BufferUsages};

use super::Picture;
use super::pipelines::{Pipelines, program_of};
use crate::scene::Placed;
use crate::scene::typeface::ATLAS_SIZE;
use crate::views::palette::{self, Colour};
use crate::views::{Drawing, Shape};

/// As many as 16-bit indexes reach.
const QUADS_PER_DRAW: u32 = 1 << 14;

/// `Frame` in `frame.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    clip_from_drawing: Mat4,
    eye: Vec3,
    hovered: u32,
    right: Vec3,
    haze_start: f32,
    up: Vec3,
    pixels_per_point: f32,
    half_pixels: Vec2,
    background: Colour,
    haze_per_unit: f32,
}

impl Frame {
    fn new(picture: &Picture, placed: &Placed) -> Self {
        let (lens, into_drawing) = (&picture.lens, placed.transform.inverse());
        let direction = |on_screen: Vec3| into_drawing.transform_vector3(lens.pose.rotation() * on_screen).normalize();
        Self {
            clip_from_drawing: lens.clip_from_world * Mat4::from(placed.transform),
            eye: into_drawing.transform_point3(lens.pose.eye()),
            hovered: picture.hovered.map_or(u32::MAX, |processor| processor + 1),
            right: direction(Vec3::X),
            haze_start: lens.pose.distance(),
            up: direction(Vec3::Y),
            pixels_per_point: picture.pixels_per_point,
            half_pixels: lens.viewport.size * picture.pixels_per_point / 2.0,
            background: palette::BACKGROUND,
            haze_per_unit: 1.0 / 130.0,
        }
    }
}

fn bind(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, resources: [BindingResource<'_>; 2]) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// A frame's uniform and a buffer of records.
struct Records {
    frame: wgpu::Buffer,
    storage: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

impl Records {
    fn new(device: &wgpu::Device, pipelines: &Pipelines, bytes: usize) -> Self {
        let buffer = |bytes: usize, usage| {
            let usage = usage | BufferUsages::COPY_DST;
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: bytes as u64,
                usage,
                mapped_at_creation: false,
            })
        };
        let frame = buffer(size_of::<Frame>(), BufferUsages::UNIFORM);
        let storage = buffer(bytes.max(1024).next_power_of_two(), BufferUsages::STORAGE);
        let bindings =
            bind(device, &pipelines.records_layout, [frame.as_entire_binding(), storage.as_entire_binding()]);
        Self { frame, storage, bindings }
    }

    fn upload(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, pipelines: &Pipelines, bytes: &[u8]) {
        if bytes.len() as u64 > self.storage.size() {
            *self = Self::new(device, pipelines, bytes.len());
        }
        queue.write_buffer(&self.storage, 0, bytes);
    }
}

struct Gpu {
    /// For each number of samples that has been used, the present one first.
    pipelines: Vec<Pipelines>,
    quad_indexes: wgpu::Buffer,
    /// Each with the drawing that it holds, and its number of records of each shape.
    drawings: Vec<(Records, Arc<Drawing>, [u32; Shape::ALL.len()])>,
    glyphs: Records,
    atlas: Option<(wgpu::BindGroup, Arc<Vec<u8>>)>,
}

impl Gpu {
    fn new(device: &wgpu::Device, pipelines: Pipelines) -> Self {
        let quads = (0..QUADS_PER_DRAW).map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| (quad * 4 + corner) as u16));
        let indexes: Vec<_> = quads.collect();
        let contents = bytemuck::cast_slice(&indexes);
        let quad_indexes =
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: BufferUsages::INDEX });
        Self {
            glyphs: Records::new(device, &pipelines, 0),
            pipelines: vec![pipelines],
            quad_indexes,
            drawings: Vec::new(),
            atlas: None,
        }
    }

    fn upload(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, picture: &Picture) {
        let pipelines = &self.pipelines[0];
        self.drawings
            .resize_with(picture.drawings.len(), || (Records::new(device, pipelines, 0), default(), default()));
        for ((records, held, counts), (placed, drawing)) in self.drawings.iter_mut().zip(&picture.drawings) {
            if !Arc::ptr_eq(held, drawing) {
                let facets: Vec<_> = drawing.marks(Shape::Wedge).iter().flat_map(|wedge| wedge.facets()).collect();
                let marks = Shape::ALL.map(|shape| if shape == Shape::Wedge { &facets } else { drawing.marks(shape) });
                records.upload(device, queue, pipelines, bytemuck::cast_slice(&marks.concat()));
                *counts = marks.map(|marks| marks.len() as u32);
                *held = Arc::clone(drawing);
            }
            queue.write_buffer(&records.frame, 0, bytemuck::bytes_of(&Frame::new(picture, placed)));
        }
        self.glyphs.upload(device, queue, pipelines, bytemuck::cast_slice(&picture.glyphs));
        queue.write_buffer(&self.glyphs.frame, 0, bytemuck::bytes_of(&Frame::new(picture, &Placed::default())));
        if !self.atlas.as_ref().is_some_and(|(_, held)| Arc::ptr_eq(held, &picture.atlas)) {
            self.atlas = Some((upload_atlas(device, queue, pipelines, &picture.atlas), Arc::clone(&picture.atlas)));
        }
    }

    fn draw(&self, pass: &mut wgpu::RenderPass<'_>, glyphs: u32) {
        pass.set_index_buffer(self.quad_indexes.slice(..), wgpu::IndexFormat::Uint16);
        let mut marks_drawn = vec![0; self.drawings.len()];
        for (shape, pipeline) in Shape::ALL.into_iter().zip(&self.pipelines[0].shapes) {
            pass.set_pipeline(pipeline);
            for ((records, _, counts), first) in self.drawings.iter().zip(&mut marks_drawn) {
                let (end, quads) = (*first + counts[shape as usize], program_of(shape).1);
                pass.set_bind_group(0, &records.bindings, &[]);
                draw_quads(pass, std::mem::replace(first, end) * quads..end * quads);
            }
        }
        pass.set_pipeline(&self.pipelines[0].glyphs);
        pass.set_bind_group(0, &self.glyphs.bindings, &[]);
        pass.set_bind_group(1, self.atlas.as_ref().map(|(bindings, _)| bindings), &[]);
        draw_quads(pass, 0..glyphs);
    }
}

fn draw_quads(pass: &mut wgpu::RenderPass<'_>, quads: Range<u32>) {
    for first in quads.clone().step_by(QUADS_PER_DRAW as usize) {
        pass.draw_indexed(0..(quads.end - first).min(QUADS_PER_DRAW) * 6, first as i32 * 4, 0..1);
    }
}

fn upload_atlas(device: &wgpu::Device, queue: &wgpu::Queue, pipelines: &Pipelines, texels: &[u8]) -> wgpu::BindGroup {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("glyphs"),
        size: wgpu::Extent3d { width: ATLAS_SIZE.x, height: ATLAS_SIZE.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let view = device.create_texture_with_data(queue, &descriptor, default(), texels).create_view(&default());
    let smooth = wgpu::FilterMode::Linear;
    let sampler =
        device.create_sampler(&wgpu::SamplerDescriptor { mag_filter: smooth, min_filter: smooth, ..default() });
    bind(device, &pipelines.atlas_layout, [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)])
}

pub(super) fn plugin(app: &mut App) {
    let pass = draw_marks.in_set(Core3dSystems::MainPass).after(main_transparent_pass_3d);
    app.sub_app_mut(RenderApp).add_systems(Core3d, pass);
}

fn draw_marks(
    view: ViewQuery<(&ViewTarget, &ViewDepthTexture, &Msaa)>,
    picture: If<Res<Picture>>,
    queue: Res<RenderQueue>,
    mut gpu: Local<Option<Gpu>>,
    mut context: RenderContext,
) {
    let (target, depth, msaa) = view.into_inner();
    let device = context.render_device().wgpu_device();
    let pipelines = || Pipelines::new(device, target.main_texture_format(), msaa.samples());
    let gpu = gpu.get_or_insert_with(|| Gpu::new(device, pipelines()));
    match gpu.pipelines.iter().position(|known| known.samples == msaa.samples()) {
        Some(known) => gpu.pipelines.swap(0, known),
        None => gpu.pipelines.insert(0, pipelines()),
    }
    gpu.upload(device, &queue, &picture);
    let mut pass = context.command_encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("marks"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(wgpu::StoreOp::Discard)),
        ..default()
    });
    gpu.draw(&mut pass, picture.glyphs.len() as u32);
}
