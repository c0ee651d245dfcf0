//! The same world as in the window, drawn into a texture and stepped by hand.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use bevy::camera::{ManualTextureViewHandle, RenderTarget};
use bevy::prelude::*;
use bevy::render::render_resource::Texture;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::texture::{ManualTextureView, ManualTextureViews};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

use super::camera::Eye;
use super::engine::{self, Adapter};
use super::exhibits::{Exhibited, WaitForDrawings};
use super::{Screen, Shown, Trouble, world_plugin};
use crate::scene::{Scene, Viewport};
use crate::views::{Shape, Subject};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// Text and lines grow with the picture, from their size at this one.
const REFERENCE_SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const PATIENCE: Duration = Duration::from_mins(1);

/// A scene that is drawn with no display.
pub struct Offscreen {
    app: App,
    texture: Texture,
    adapter: String,
}

impl Offscreen {
    /// Sets the world up. A `still` is always anti-aliased; frames are as they would be in the window.
    pub fn new(mut scene: Scene, subject: Subject, size: UVec2, still: bool) -> anyhow::Result<Self> {
        let adapter = Adapter::probe()?;
        let mut app = App::new();
        let windows = WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
        app.add_plugins((engine::plugins(windows).disable::<WinitPlugin>(), world_plugin));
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
        let pixels_per_point = (size.as_vec2() / REFERENCE_SIZE).min_element().powf(0.8).max(0.77);
        let viewport = Viewport::whole(size.as_vec2() / pixels_per_point);
        let msaa = if still { Msaa::Sample4 } else { adapter.motion_msaa() };
        scene.clock.playing = false;

        let (world, handle) = (app.world_mut(), ManualTextureViewHandle(0));
        world.resource_mut::<ManualTextureViews>().insert(handle, target);
        world.spawn((Eye::bundle(scene.pose(&subject, &viewport), msaa), RenderTarget::TextureView(handle)));
        world.insert_resource(Screen { viewport, pixels_per_point });
        world.insert_resource(Shown { scene, subject: Arc::new(subject), is_demo: false });
        world.insert_resource(WaitForDrawings);
        Ok(Self { app, texture, adapter: adapter.name })
    }

    /// The name of the graphics adapter.
    pub fn adapter(&self) -> &str {
        &self.adapter
    }

    /// Puts the play head at `share` of the range.
    pub fn seek(&mut self, share: f64) {
        let Shown { scene, subject, .. } = &mut *self.app.world_mut().resource_mut::<Shown>();
        scene.clock.seek(scene.clock.range(&subject.run).at(share), &subject.run);
    }

    /// How many marks of `shape` the exhibits drew in the last frame.
    pub fn marks(&mut self, shape: Shape) -> usize {
        let world = self.app.world_mut();
        world.query::<&Exhibited>().iter(world).map(|exhibited| exhibited.drawing.marks(shape).len()).sum()
    }

    /// Draws a frame, and waits until the GPU has finished it.
    pub fn frame(&mut self) -> anyhow::Result<()> {
        self.app.update();
        ensure!(self.app.should_exit().is_none(), "{} failed to draw the picture", self.adapter);
        self.app.world().resource::<RenderDevice>().poll(wgpu::PollType::wait_indefinitely())?;
        self.app.world_mut().resource_mut::<Trouble>().0.take().map_or(Ok(()), |trouble| Err(anyhow!(trouble)))
    }

    /// Draws the scene, and returns its pixels as RGBA, row by row.
    pub fn picture(&mut self) -> anyhow::Result<Vec<u8>> {
        let start = Instant::now();
        loop {
            self.frame()?;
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
