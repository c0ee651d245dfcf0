//! `tracescape render`

use std::io::BufWriter;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;

use super::immersion_options::{PictureOptions, path_of};
use super::scene_options::SceneOptions;
use super::{WrongUsage, terminal};
use crate::app::{Offscreen, write_png};
use crate::prepare::{self, write_atomically};
use crate::run::text::counted;
use crate::scene::Film;

/// Draws a run or a scene into a PNG file, or plays it into a WAV file. It needs no display.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tracescape render run.paje.gz -o run.png
  tracescape render run.tscape --view forest --at 50% --size 2560x1440 -o forest.png
  tracescape render run.tscape --view skyscraper --room 1 --at 50% -o room.png
  tracescape render run.paje.gz run.tscape --view difference -o change.png
  tracescape render run.tscape --theme light --transparent --size 7200x4050 -o figure.png
  tracescape render run.tscape --sphere --stereo top-bottom -o headset.png
  tracescape render run.tscape -o run.wav
  tracescape render lecture.ron -o slide.png")]
pub(super) struct Render {
    /// The file to write: .png or .wav.
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// In a sound, plays each layer of the grid in turn, in place of the time.
    #[arg(long)]
    sweep: bool,
    /// Draws this stop of the tour, counted from 1, with its caption.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    stop: Option<u16>,
    #[command(flatten)]
    options: SceneOptions,
    #[command(flatten)]
    picture: PictureOptions,
}

impl Render {
    pub fn run(self) -> anyhow::Result<()> {
        let is = |kind: &str| self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(kind));
        let wrong = |why: &str| WrongUsage(format!("{}: {why}", self.output.display()));
        ensure!(is("png") || is("wav"), wrong("the output's name must end in .png or .wav"));
        ensure!(is("wav") || !self.sweep, wrong("--sweep needs a .wav file"));
        let rig = self.picture.rig()?;
        let (scene, subject) = self.options.load()?;
        let inputs: Vec<_> =
            scene.files().into_iter().chain(self.options.trace.clone()).chain(self.options.others.clone()).collect();
        if is("wav") {
            write_atomically(&self.output, &inputs, |file| {
                terminal::with_progress(|progress| {
                    scene.write_sound(&subject, self.sweep, BufWriter::new(file), progress)
                })
                .map_err(prepare::Error::at(&self.output))
            })?;
        } else {
            let viewport = rig.viewport();
            let shot = match self.stop {
                Some(number) => {
                    let mut film = terminal::with_progress(|progress| {
                        Film::of_tour(scene, &Arc::new(subject), viewport, progress)
                    })?;
                    let stays: Vec<_> = film.stays().collect();
                    let absent =
                        || WrongUsage(format!("--stop {number}: the tour has {}", counted(stays.len() as u64, "stop")));
                    let [from, to] = stays.get(usize::from(number) - 1).ok_or_else(absent)?;
                    film.shot(from.midpoint(*to))?
                }
                None => scene.shot(&subject, viewport)?,
            };
            for (output, rgba) in rig.outputs().iter().zip(Offscreen::new(rig.clone())?.pictures(&shot)?) {
                let path = path_of(output, &self.output);
                write_atomically(&path, &inputs, |file| {
                    write_png(file, output.size, &rgba, rig.is_transparent).map_err(prepare::Error::at(&path))
                })?;
            }
        }
        terminal::print(rig.outputs().iter().map(|output| path_of(output, &self.output).display().to_string()))
    }
}
