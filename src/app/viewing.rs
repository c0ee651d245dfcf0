//! How the main window shows the world: for one eye or for two, and as a picture to keep.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::Context;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};

use super::composing::LastShot;
use super::{Offscreen, Screen};
use crate::output::{Output, encode_picture};
use crate::scene::Viewport;
use crate::scene::immersion::{Form, Rig, Stereo};

/// How the eyes share the main window.
#[derive(Resource)]
pub(super) struct Eyes {
    pub stereo: Option<Stereo>,
    /// The window, and the part of it that no panel covers.
    pub window: Viewport,
}

impl Eyes {
    /// Takes note of the free part of `window`, and returns the viewport of the camera in it.
    pub fn share(&mut self, window: Viewport) -> Viewport {
        self.window = window;
        self.stereo.map_or(window, |stereo| stereo.stage(window))
    }

    pub fn rig(&self, &Screen { viewport, pixels_per_point }: &Screen) -> Rig {
        let size = (viewport.size * pixels_per_point).round().as_uvec2();
        Rig { stereo: self.stereo, ..Rig::of(Form::Flat { size, pixels_per_point }) }
    }
}

#[derive(SystemParam)]
pub(super) struct Viewing<'w> {
    pub eyes: ResMut<'w, Eyes>,
    last: Option<Res<'w, LastShot>>,
    device: Res<'w, RenderDevice>,
    queue: Res<'w, RenderQueue>,
}

impl Viewing<'_> {
    /// Saves the world as it was last shown, without the panels, to a new file in the working folder.
    pub fn save_picture(&self, screen: &Screen) -> anyhow::Result<PathBuf> {
        let (shot, rig) = (&self.last.as_ref().context("nothing is shown yet")?.0, self.eyes.rig(screen));
        let whole = rig.outputs()[0].size;
        let mut offscreen = Offscreen::on(self.device.wgpu_device().clone(), wgpu::Queue::clone(&self.queue), rig);
        let rgba = offscreen.pictures(shot)?.swap_remove(0);
        let Viewport { min, max, .. } = self.eyes.window;
        let [min, max] = [min, max.max(min)].map(|it| (it * screen.pixels_per_point).round().as_uvec2().min(whole));
        let rows = rgba.chunks(whole.x as usize * 4).take(max.y as usize).skip(min.y as usize);
        let free = rows.map(|row| &row[min.x as usize * 4..max.x as usize * 4]).collect::<Vec<_>>().concat();
        let folder = std::env::current_dir()?;
        let keep = || -> anyhow::Result<PathBuf> {
            // Made by `File`, so that its permissions follow the user's umask.
            let mut file =
                tempfile::Builder::new().prefix(".tracescape-").make_in(&folder, |it| std::fs::File::create_new(it))?;
            encode_picture(file.as_file(), &Output::flat(file.path(), max - min), &free)?;
            let mut number = 1;
            loop {
                let path = folder.join(format!("tracescape-{number:03}.png"));
                match file.persist_noclobber(&path) {
                    Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => {
                        (file, number) = (taken.file, number + 1);
                    }
                    outcome => return Ok(outcome.map(|_| path)?),
                }
            }
        };
        keep().with_context(|| format!("No picture could be saved in {}", folder.display()))
    }
}
