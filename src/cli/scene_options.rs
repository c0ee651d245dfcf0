//! The options by which the command line overrides a scene.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{anyhow, ensure};
use clap::builder::PossibleValuesParser;
use glam::UVec2;

use super::range_options::RangeOptions;
use super::{WrongUsage, terminal};
use crate::prepare::Options;
use crate::run::time::rounded;
use crate::run::{Block, TimeSpec};
use crate::scene::{Exhibit, Scene, Shows};
use crate::views::{Subject, View};

#[derive(Clone, clap::Args)]
pub(super) struct SceneOptions {
    /// A trace, a prepared run (.tscape) or a scene (.ron). Without it, the demo.
    pub trace: Option<PathBuf>,
    /// Shows this view. Repeat it for several. By default, all that fit the run.
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(View::all().iter().map(|view| view.name())))]
    view: Vec<String>,
    /// Shows the sliding window that ends at this time, in place of the totals.
    #[arg(long, value_name = "T")]
    at: Option<TimeSpec>,
    /// The length of the sliding window. By default, a tenth of the range.
    #[arg(long, value_name = "T")]
    window: Option<TimeSpec>,
    #[command(flatten)]
    range: RangeOptions,
    /// Selects processors: `rank:17`, `plane:z=3` or `block:x=2-3,y=4-6`.
    #[arg(long, value_name = "WHO")]
    select: Option<Block>,
    #[command(flatten)]
    reading: Options,
}

impl SceneOptions {
    pub fn is_demo(&self) -> bool {
        self.trace.is_none()
    }

    /// The scene as it is before its run has been read.
    pub fn scene(&self) -> anyhow::Result<Scene> {
        let has_unused_options = self.is_demo() && self.reading != Options::default();
        ensure!(!has_unused_options, WrongUsage("--grid, --time-unit and --bands need a trace".to_owned()));
        let mut scene = self.trace.as_ref().map_or_else(Scene::demo, |path| Scene::at(path, self.reading.clone()))?;
        let saved = |name: &String| scene.exhibits.iter().find(|exhibit| exhibit.view.name() == name).cloned();
        let fresh = |name: &String| View::all().into_iter().find(|view| view.name() == name).map(Exhibit::new);
        if !self.view.is_empty() {
            scene.exhibits = self.view.iter().filter_map(|name| saved(name).or_else(|| fresh(name))).collect();
            scene.camera = None;
        }
        Ok(scene)
    }

    /// Applies the options that depend on the run.
    pub fn fit(&self, scene: &mut Scene, subject: &Subject) -> anyhow::Result<()> {
        let run = &subject.run;
        for view in scene.exhibits.iter().map(|exhibit| &exhibit.view).filter(|_| !self.view.is_empty()) {
            view.misfit(run, &subject.metrics)
                .map_or(Ok(()), |reason| Err(anyhow!("{} does not fit the run: {reason}", view.name())))?;
        }
        let clock = &mut scene.clock;
        let range = self.range.resolve(run, clock.range(run))?;
        if range != clock.range(run) {
            clock.set_range(range, run);
        }
        clock.window = self.window.unwrap_or(clock.window);
        if let Some(at) = self.at.map(|at| at.resolve(run.catalog().duration)) {
            ensure!(
                range.clamp(at) == at,
                WrongUsage(format!("--at {} is outside the range from {range}", rounded(at)))
            );
            clock.seek(at, run);
        } else if self.window.is_some() && clock.shows == Shows::Totals {
            clock.seek(range.to, run);
        }
        if let Some(block) = &self.select {
            block.check_inside(run.grid()).map_err(WrongUsage)?;
            let is_inside = |&processor: &u32| block.contains(run.processors()[processor as usize].cell, run.grid());
            scene.selection = run.processor_ids().filter(is_inside).collect();
        }
        Ok(())
    }

    /// Reads the scene and its run, with a progress bar.
    pub fn load(&self) -> anyhow::Result<(Scene, Subject)> {
        let mut scene = self.scene()?;
        let subject = terminal::with_progress(|progress| scene.load(progress))?;
        terminal::note_repairs(&subject.run);
        self.fit(&mut scene, &subject)?;
        Ok((scene, subject))
    }
}

/// The width and height of a picture.
#[derive(Clone, Copy)]
pub(super) struct Size(pub UVec2);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (16..=8192).contains(side));
        let size =
            text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
        size.map(Self).ok_or_else(|| "write it as 1280x720, with 16 to 8192 pixels a side".to_owned())
    }
}
