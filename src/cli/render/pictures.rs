//! The outputs that need the renderer.

use std::path::PathBuf;

use glam::UVec2;

use super::{Material, Render};
use crate::app::Offscreen;
use crate::cli::terminal;
use crate::output::{FilmFormat, Filming, Output, write_picture};
use crate::scene::{Shot, Viewport};

const PICTURE_SIZE: UVec2 = UVec2::new(1600, 900);

/// The files that shots are drawn into.
struct Screens {
    size: UVec2,
    /// What the shots must be taken on.
    viewport: Viewport,
    outputs: Vec<Output>,
}

impl Screens {
    /// Starts the renderer. The closure gives a shot's pixels for each output.
    fn start(&self) -> anyhow::Result<impl FnMut(&Shot) -> anyhow::Result<Vec<Vec<u8>>> + use<>> {
        let mut offscreen = Offscreen::new(self.size, true)?;
        Ok(move |shot: &Shot| Ok(vec![offscreen.picture(shot)?]))
    }

    fn paths(self) -> Vec<PathBuf> {
        self.outputs.into_iter().map(|output| output.path).collect()
    }
}

impl Render {
    fn screens(&self, usual_size: UVec2) -> Screens {
        let size = self.size.map_or(usual_size, |size| size.0);
        Screens { size, viewport: Offscreen::viewport(size), outputs: vec![Output::flat(&self.output, size)] }
    }

    pub(super) fn write_pictures(&self, material: &Material) -> anyhow::Result<Vec<PathBuf>> {
        let screens = self.screens(PICTURE_SIZE);
        let shot = self.shot(material, screens.viewport)?;
        for (output, pixels) in screens.outputs.iter().zip(screens.start()?(&shot)?) {
            write_picture(output, &material.inputs, &pixels)?;
        }
        Ok(screens.paths())
    }

    pub(super) fn write_films(&self, material: &Material, format: FilmFormat) -> anyhow::Result<Vec<PathBuf>> {
        let (usual_size, usual_fps) = match format {
            FilmFormat::Mp4 => (UVec2::new(1280, 720), 30.0),
            FilmFormat::Gif => (UVec2::new(800, 450), 15.0),
        };
        let screens = self.screens(usual_size);
        let (mut film, cut) = self.film(material, screens.viewport)?;
        let filming = Filming::new(format, cut, self.fps.unwrap_or(usual_fps))?;
        let draw = screens.start()?;
        terminal::with_progress(|progress| {
            filming.write(&mut film, &screens.outputs, &material.inputs, draw, progress)
        })?;
        Ok(screens.paths())
    }
}
