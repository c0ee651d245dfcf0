//! The window's renderer, drawing shots into a texture.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use bevy::camera::{ManualTextureViewHandle, RenderTarget};
use bevy::prelude::*;
use bevy::render::render_resource::Texture;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::{ManualTextureView, ManualTextureViews};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

use super::engine::{self, Adapter};
use super::marks::{self, Composer};
use crate::scene::{Shot, Viewport};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// Text and lines grow with the picture, from their size at this one.
const REFERENCE_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const PATIENCE: Duration = Duration::from_mins(1);

fn pixels_per_point(size: UVec2) -> f32 {
    (size.as_vec2() / REFERENCE_SIZE).min_element().powf(0.8).max(0.77)
}

/// Draws shots with no display.
pub struct Offscreen {
    app: App,
    texture: Texture,
    adapter: String,
    composer: Composer,
    pixels_per_point: f32,
}

impl Offscreen {
    /// Starts the renderer. A `still` is always anti-aliased; frames are as they would be in the window.
    pub fn new(size: UVec2, still: bool) -> anyhow::Result<Self> {
        let adapter = Adapter::probe()?;
        let mut app = App::new();
        let windows = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
        app.add_plugins((engine::plugins(windows).disable::<WinitPlugin>(), marks::plugin));
        app.finish();
        app.cleanup();

        let device = app.world().resource::<RenderDevice>();
        let most = device.limits().max_texture_dimension_2d;
        ensure!(size.max_element() <= most, "{} draws pictures of at most {most} pixels a side", adapter.name);
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let target = ManualTextureView { texture_view: texture.create_view(&default()), size, view_format: FORMAT };
        let pixels_per_point = pixels_per_point(size);
        let msaa = if still { Msaa::Sample4 } else { adapter.motion_msaa() };

        let (world, handle) = (app.world_mut(), ManualTextureViewHandle(0));
        world.resource_mut::<ManualTextureViews>().insert(handle, target);
        world.spawn((engine::camera(msaa), RenderTarget::TextureView(handle)));
        Ok(Self { app, texture, adapter: adapter.name, composer: Composer::default(), pixels_per_point })
    }

    /// The viewport that shots of `size` pixels must be taken on.
    pub fn viewport(size: UVec2) -> Viewport {
        Viewport::whole(size.as_vec2() / pixels_per_point(size))
    }

    /// The name of the graphics adapter.
    pub fn adapter(&self) -> &str {
        &self.adapter
    }

    /// Draws `shot`, and waits until the GPU has finished it.
    pub fn frame(&mut self, shot: &Shot) -> anyhow::Result<()> {
        self.app.insert_resource(self.composer.picture(shot, self.pixels_per_point, None)).update();
        ensure!(self.app.should_exit().is_none(), "{} failed to draw the picture", self.adapter);
        self.app.world().resource::<RenderDevice>().poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// Draws `shot`, and returns its pixels as RGBA, row by row.
    pub fn picture(&mut self, shot: &Shot) -> anyhow::Result<Vec<u8>> {
        let start = Instant::now();
        loop {
            self.frame(shot)?;
            let pixels = self.read_back()?;
            // Bevy loads the shader that copies to the target in the background. Until then it stays clear.
            if pixels[3] > 0 {
                return Ok(pixels);
            }
            ensure!(start.elapsed() < PATIENCE, "{} draws nothing", self.adapter);
        }
    }

    fn read_back(&self) -> anyhow::Result<Vec<u8>> {
        let device = self.app.world().resource::<RenderDevice>();
        let row_bytes = self.texture.width() as usize * 4;
        let padded_row = RenderDevice::align_copy_bytes_per_row(row_bytes);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("pixels"),
            size: padded_row as u64 * u64::from(self.texture.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row as u32), ..default() };
        let mut encoder = device.create_command_encoder(&default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(self.texture.as_image_copy(), destination, self.texture.size());
        self.app.world().resource::<RenderQueue>().submit([encoder.finish()]);

        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.recv()?.context("the picture could not be read back from the GPU")?;
        let rows = buffer.get_mapped_range(..);
        Ok(rows.chunks(padded_row).map(|row| &row[..row_bytes]).collect::<Vec<_>>().concat())
    }
}
