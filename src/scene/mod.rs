//! The scene: the single state of what is shown. Panels edit it, "Save scene" writes it as RON, and
//! `render` draws it with the same code as the window.

mod actions;
mod camera;
mod clock;
mod exhibit;
mod file;
mod findings;
mod following;
pub mod immersion;
mod leads;
pub mod lettering;
mod listening;
mod rooms;
mod runs;
mod shot;
mod showing;
mod tour;
pub mod typeface;
mod walking;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::camera::{Lens, Pose, Viewport};
pub use self::clock::{Clock, Shows};
pub use self::exhibit::{Exhibit, Placed};
pub use self::leads::Lead;
pub use self::lettering::Subtitle;
pub use self::listening::SECONDS_PER_LAYER;
pub use self::shot::{Shot, Staged};
pub use self::showing::Showing;
pub use self::tour::{Film, Knob, Leg, Lesson, MOST_STOPS, Notch, Stop, Visit, Words};
use crate::analysis::Diagnosis;
use crate::import::simulate::Simulation;
use crate::prepare::{self, Error, GridOption, Options};
use crate::run::{self, Progress, Run};
use crate::sound;
use crate::views::{Ageing, Inputs, Library, Moment, Subject, Theme};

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

impl Source {
    /// What an error calls it.
    fn path(&self) -> &Path {
        match self {
            Self::Trace { path, .. } => path,
            Self::Simulation(_) => Path::new("simulation"),
        }
    }

    fn open(&self, progress: &Progress) -> Result<Run, Error> {
        match self {
            Self::Trace { path, options } => prepare::open(path, options, progress),
            Self::Simulation(simulation) => prepare::simulate(simulation, progress).map_err(Error::at(self.path())),
        }
    }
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
    /// The runs that it is compared with. The clock, the selection and the interval are those of the first run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Source>,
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
    /// The colours of the stage.
    #[serde(default, skip_serializing_if = "Theme::is_dark")]
    pub theme: Theme,
    /// What is heard.
    #[serde(default)]
    pub sound: sound::Settings,
    /// The question and the knob, if it is a lesson.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lesson: Option<Lesson>,
    /// The stops of its tour.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tour: Vec<Stop>,
}

impl Scene {
    /// The opening scene for a run.
    pub fn of(source: Source) -> Self {
        Self {
            version: file::VERSION,
            source,
            source_folders: Vec::new(),
            others: Vec::new(),
            exhibits: Vec::new(),
            camera: None,
            clock: Clock::default(),
            selection: BTreeSet::new(),
            finding: None,
            interval: None,
            ageing: Ageing::default(),
            theme: Theme::default(),
            sound: sound::Settings::default(),
            lesson: None,
            tour: Vec::new(),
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
            peers: None,
            sight: None,
        }
    }

    /// What a newcomer sees.
    pub fn demo() -> Result<Self, Error> {
        Self::parse(include_str!("../../scenes/demo.ron")).map_err(Error::at("demo".as_ref()))
    }

    /// Whether `path` is the name of a scene file.
    pub fn is_file(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
    }

    /// The scene in a `.ron` file, or else the opening scene for the trace at `path`. What `options`
    /// give goes before what a scene file says.
    pub fn at(path: &Path, options: Options) -> Result<Self, Error> {
        if !Self::is_file(path) {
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
            Source::Simulation(simulation) => match options.grid {
                Some(GridOption::Shape(shape)) => simulation.grid = shape,
                Some(GridOption::Table(_)) => {
                    let misplaced = "it holds a simulation, whose --grid is a shape and not a file";
                    return Err(Error::at(path)(run::Error::Invalid(misplaced.to_owned())));
                }
                None => {}
            },
        }
        Ok(scene)
    }

    /// A short name for the run.
    pub fn title(&self) -> String {
        match &self.source {
            _ if let Some(lesson) = &self.lesson => run::text::shortened(&lesson.title, 80),
            _ if !self.others.is_empty() => run::text::shortened(&self.run_names().join("  |  "), 80),
            Source::Trace { path, .. } => {
                run::text::shortened(&path.file_name().unwrap_or_default().to_string_lossy(), 80)
            }
            Source::Simulation(simulation) => format!("Simulated {} on {:#}", simulation.pattern, simulation.grid),
        }
    }

    fn survey(
        &self,
        run: Arc<Run>,
        source: &Source,
        diagnosis: Option<Diagnosis>,
        progress: &Progress,
    ) -> Result<Subject, Error> {
        let subject = match diagnosis {
            Some(diagnosis) => Subject::diagnosed(run, diagnosis),
            None => Subject::new(run, progress),
        };
        let mut subject = subject.map_err(Error::at(source.path()))?;
        subject.library = Library::new(self.source_folders.clone(), source.path());
        Ok(subject)
    }

    /// Opens its first run.
    pub fn open_run(&self, progress: &Progress) -> Result<Arc<Run>, Error> {
        self.source.open(progress).map(Arc::new)
    }

    fn open_runs(&self, first: Arc<Run>, progress: &Progress) -> Result<Subject, Error> {
        let mut subject = self.survey(first, &self.source, None, progress)?;
        self.load_others(&mut subject, progress)?;
        Ok(subject)
    }

    /// Opens the scene's runs, and fits the scene to them. It returns the first, which holds the others.
    pub fn load(&mut self, progress: &Progress) -> Result<Subject, Error> {
        self.load_with(self.open_run(progress)?, progress)
    }

    /// The same, if the `first` run is open.
    pub fn load_with(&mut self, first: Arc<Run>, progress: &Progress) -> Result<Subject, Error> {
        let subject = self.open_runs(first, progress)?;
        self.fit_with_tour(&subject).map_err(Error::at(self.source.path()))?;
        Ok(subject)
    }

    /// Fits a scene of one `run` to it with no diagnosis. That reads next to none of its events.
    pub fn glance_at(&mut self, run: Arc<Run>) -> Result<Subject, Error> {
        let subject = self.survey(run, &self.source, Some(Diagnosis::absent()), &Progress::default())?;
        self.fit(&subject).map_err(Error::at(self.source.path()))?;
        Ok(subject)
    }

    /// Fills in what is left to the run, and drops what the run does not have.
    pub fn fit(&mut self, subject: &Subject) -> run::Result<()> {
        let run = &subject.run;
        if self.clock.range(run).length() == 0 && run.whole().length() > 0 {
            let outside = format!("the scene's range holds no part of the run, which is from {}", run.whole());
            return Err(run::Error::Invalid(outside));
        }
        if self.exhibits.is_empty() {
            self.exhibits = Self::opening_views(subject).into_iter().map(Exhibit::new).collect();
        }
        for exhibit in std::mem::take(&mut self.exhibits) {
            self.add(&exhibit, subject);
        }
        if self.clock.window == Clock::default().window {
            self.clock.fit(subject);
        }
        self.finding.take_if(|&mut index| index >= subject.diagnosis.findings.len());
        self.interval.take_if(|&mut index| index as usize >= subject.run.catalog().intervals.len());
        self.selection.retain(|processor| subject.run.processor_ids().contains(processor));
        Ok(())
    }
}
