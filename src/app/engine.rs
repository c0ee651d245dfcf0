//! Starts Bevy, after checking for what it would panic without.

use anyhow::Context;
use bevy::app::{PluginGroupBuilder, TerminalCtrlCHandlerPlugin};
use bevy::camera::Camera3dDepthLoadOp;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::render::view::NoIndirectDrawing;

/// The graphics adapter that Bevy will choose.
pub(super) struct Adapter {
    pub name: String,
    pub is_software: bool,
    handle: wgpu::Adapter,
}

impl Adapter {
    pub fn probe() -> anyhow::Result<Self> {
        let settings = WgpuSettings::default();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: settings.backends.unwrap_or_default(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let wishes = wgpu::RequestAdapterOptions { power_preference: settings.power_preference, ..default() };
        let adapter = bevy::tasks::block_on(instance.request_adapter(&wishes)).ok().context(
            "no graphics adapter was found. Install your GPU's Vulkan driver, or Mesa's, which also \
             draws without a GPU. On Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers",
        )?;
        let info = adapter.get_info();
        Ok(Self { name: info.name, is_software: info.device_type == wgpu::DeviceType::Cpu, handle: adapter })
    }

    /// Opens it for drawing without the engine.
    pub fn open(&self) -> anyhow::Result<(wgpu::Device, wgpu::Queue)> {
        let wishes = wgpu::DeviceDescriptor { required_limits: self.handle.limits(), ..default() };
        bevy::tasks::block_on(self.handle.request_device(&wishes))
            .with_context(|| format!("{} does not start", self.name))
    }

    /// The most pixels along a side of a window.
    pub fn longest_side(&self) -> u32 {
        self.handle.limits().max_texture_dimension_2d
    }

    /// The anti-aliasing for moving pictures. On a software driver it would double the frame time.
    pub fn motion_msaa(&self) -> Msaa {
        if self.is_software { Msaa::Off } else { Msaa::Sample4 }
    }
}

/// A camera for the mark renderer, which has its own lens and clears the picture itself.
pub(super) fn camera(msaa: Msaa) -> impl Bundle {
    let camera = Camera { clear_color: ClearColorConfig::None, ..default() };
    let depth = Camera3d { depth_load_op: Camera3dDepthLoadOp::Load, ..default() };
    // No tone mapping, so that colours stay those of the legend.
    (depth, camera, msaa, Tonemapping::None, DebandDither::Disabled, NoIndirectDrawing)
}

pub(super) fn plugins(windows: WindowPlugin) -> PluginGroupBuilder {
    DefaultPlugins
        .set(windows)
        .set(LogPlugin { level: Level::ERROR, filter: String::new(), ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        // A frame shows the scene as it is now, so the last frame before a rest is the right one.
        .disable::<PipelinedRenderingPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
}
