//! The scene: the single state of what is shown. Panels edit it, "Save scene" writes it as RON, and
//! `render` draws it with the same code as the window.

mod actions;
mod camera;
mod clock;
mod exhibit;
mod file;
mod findings;
pub mod lettering;
mod listening;
mod rooms;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::camera::{Lens, Pose, Viewport};
pub use self::clock::{Clock, Shows};
pub use self::exhibit::{Exhibit, Placed};
pub use self::listening::SECONDS_PER_LAYER;
use crate::import::simulate::Simulation;
use crate::prepare::{self, Error, Options};
use crate::run::{self, Progress};
use crate::sound;
use crate::views::{Ageing, Inputs, Moment, Subject, Topic, View};

/// Where a scene's run comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Source {
    /// A trace or a prepared run.
    Trace {
        /// In a file, it is relative to that file.
        path: PathBuf,
        /// How to read it.
        #[serde(default)]
        options: Options,
    },
    /// A run that is simulated when the scene opens.
    Simulation(Simulation),
}

/// What is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scene {
    /// The version of the file format.
    #[serde(default = "file::first_version")]
    version: u32,
    /// The run.
    pub source: Source,
    /// Folders with the source code of the program. In a file, they are relative to that file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source_folders: Vec<PathBuf>,
    /// The views and their places. With none, the views that suit the run are shown.
    #[serde(default)]
    pub exhibits: Vec<Exhibit>,
    /// The camera, unless it is at home, where it frames all exhibits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub camera: Option<Pose>,
    /// The time.
    #[serde(default)]
    pub clock: Clock,
    /// The selected processors, by index.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub selection: BTreeSet<u32>,
    /// The finding that is shown, by its place in the list, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<usize>,
    /// The interval that time is limited to, by index.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<u32>,
    /// When silent processors fade.
    #[serde(default)]
    pub ageing: Ageing,
    /// What is heard.
    #[serde(default)]
    pub sound: sound::Settings,
}

impl Scene {
    /// The opening scene for a run.
    pub fn of(source: Source) -> Self {
        Self {
            version: file::VERSION,
            source,
            source_folders: Vec::new(),
            exhibits: Vec::new(),
            camera: None,
            clock: Clock::default(),
            selection: BTreeSet::new(),
            finding: None,
            interval: None,
            ageing: Ageing::default(),
            sound: sound::Settings::default(),
        }
    }

    /// What its exhibits are drawn from.
    pub fn inputs<'a>(&'a self, subject: &'a Subject) -> Inputs<'a> {
        let Self { ref selection, finding, ageing, .. } = *self;
        Inputs {
            subject,
            moment: Moment { interval: self.interval, ..self.clock.moment(&subject.run) },
            selection,
            finding,
            ageing,
        }
    }

    /// What a newcomer sees.
    pub fn demo() -> Result<Self, Error> {
        Self::parse(include_str!("../../scenes/demo.ron")).map_err(Error::at("demo".as_ref()))
    }

    /// The scene in a `.ron` file, or else the opening scene for the trace at `path`. What `options`
    /// give goes before what a scene file says.
    pub fn at(path: &Path, options: Options) -> Result<Self, Error> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
            return Ok(Self::of(Source::Trace { path: path.to_owned(), options }));
        }
        let mut scene = Self::read(path).map_err(Error::at(path))?;
        match &mut scene.source {
            Source::Trace { options: saved, .. } => {
                saved.grid = options.grid.or(saved.grid.take());
                saved.time_unit = options.time_unit.or(saved.time_unit);
                saved.bands = options.bands.or(saved.bands.take());
                saved.symbols = options.symbols.or(saved.symbols.take());
                saved.program = options.program.or(saved.program.take());
                saved.cache = options.cache.or(saved.cache);
            }
            Source::Simulation(simulation) => simulation.grid = options.grid.unwrap_or(simulation.grid.clone()),
        }
        Ok(scene)
    }

    /// A short name for the run.
    pub fn title(&self) -> String {
        match &self.source {
            Source::Trace { path, .. } => {
                run::text::shortened(&path.file_name().unwrap_or_default().to_string_lossy(), 80)
            }
            Source::Simulation(simulation) => format!("Simulated {} on {:#}", simulation.pattern, simulation.grid),
        }
    }

    /// Opens the scene's run, and fits the scene to it.
    pub fn load(&mut self, progress: &Progress) -> Result<Subject, Error> {
        let (run, name) = match &self.source {
            Source::Trace { path, options } => (prepare::open(path, options, progress)?, path.as_path()),
            Source::Simulation(simulation) => {
                let name = Path::new("simulation");
                (prepare::simulate(simulation, progress).map_err(Error::at(name))?, name)
            }
        };
        if self.clock.range(&run).length() == 0 && run.whole().length() > 0 {
            let outside = format!("the scene's range holds no part of the run, which is from {}", run.whole());
            return Err(Error::at(name)(run::Error::Invalid(outside)));
        }
        let mut subject = Subject::new(run, progress).map_err(Error::at(name))?;
        subject.library.searched.clone_from(&self.source_folders);
        // A trace often lies in a folder of its own, beside the program.
        let beside = std::path::absolute(name).into_iter().flat_map(|path| {
            Vec::from_iter(path.ancestors().filter(|folder| folder.is_dir()).take(2).map(Path::to_owned))
        });
        subject.library.nearby = beside.chain(std::env::current_dir()).collect();
        subject.library.nearby.dedup();
        if self.exhibits.is_empty() {
            let fitting = View::all().into_iter().filter(|view| view.misfit(&subject.run, &subject.metrics).is_none());
            let is_for_it = |view: &View| subject.run.memory().is_none() || view.topic() == Topic::Memory;
            self.exhibits = fitting.filter(|view| is_for_it(view) && view.opens(&subject)).map(Exhibit::new).collect();
        }
        self.exhibits.iter_mut().for_each(|exhibit| exhibit.view.fit(&subject));
        if self.clock.window == Clock::default().window {
            self.clock.fit(&subject);
        }
        self.finding.take_if(|&mut index| index >= subject.diagnosis.findings.len());
        self.interval.take_if(|&mut index| index as usize >= subject.run.catalog().intervals.len());
        self.selection.retain(|processor| subject.run.processor_ids().contains(processor));
        Ok(subject)
    }
}
