//! Buffers and textures on the GPU, and how the shaders find them.

use bevy::utils::default;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, ShaderStages};

use super::frame::Frame;
use crate::scene::typeface::ATLAS_SIZE;

/// The three groups of bindings, in order.
pub(super) struct Layouts {
    pub frames: wgpu::BindGroupLayout,
    pub records: wgpu::BindGroupLayout,
    pub atlas: wgpu::BindGroupLayout,
}

fn bind(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, resources: &[BindingResource<'_>]) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |visibility, types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let texture = BindingType::Texture { sample_type: default(), view_dimension: default(), multisampled: false };
        Self {
            frames: layout(ShaderStages::VERTEX_FRAGMENT, &[buffer(BufferBindingType::Uniform, true)]),
            records: layout(ShaderStages::VERTEX, &[buffer(BufferBindingType::Storage { read_only: true }, false)]),
            atlas: layout(
                ShaderStages::FRAGMENT,
                &[texture, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)],
            ),
        }
    }

    /// They get a buffer of their own, as several screens are drawn before anything is sent to the GPU.
    pub fn bind_frames(&self, device: &wgpu::Device, frames: &[Frame]) -> wgpu::BindGroup {
        let (contents, usage) = (bytemuck::cast_slice(frames), BufferUsages::UNIFORM);
        let buffer = &device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        let one = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(size_of::<Frame>() as u64) };
        bind(device, &self.frames, &[BindingResource::Buffer(one)])
    }

    pub fn bind_atlas(&self, device: &wgpu::Device, queue: &wgpu::Queue, texels: &[u8]) -> wgpu::BindGroup {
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
        bind(device, &self.atlas, &[BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)])
    }
}

/// A buffer of marks or glyphs, which grows as needed.
pub(super) struct Records {
    storage: wgpu::Buffer,
    pub bindings: wgpu::BindGroup,
}

impl Records {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, bytes: usize) -> Self {
        let storage = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.max(1024).next_power_of_two() as u64,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { bindings: bind(device, &layouts.records, &[storage.as_entire_binding()]), storage }
    }

    pub fn upload(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, layouts: &Layouts, bytes: &[u8]) {
        if bytes.len() as u64 > self.storage.size() {
            *self = Self::new(device, layouts, bytes.len());
        }
        queue.write_buffer(&self.storage, 0, bytes);
    }
}
