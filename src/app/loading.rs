//! Opens runs on another thread. The run that is shown stays until the new one is ready.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use bevy::winit::{UpdateMode, WinitSettings};

use super::camera::Eye;
use super::pace::Pace;
use super::presenter::{Manner, Presenter, TourState};
use super::watching::Watch;
use super::{Screen, Shown, Step, Trouble};
use crate::analysis::{Overview, Summary};
use crate::prepare::{self, Options};
use crate::run::{self, Progress};
use crate::scene::Scene;
use crate::scene::typeface::fonts;
use crate::views::Subject;

/// How often the window wakes by itself: to move the progress bar, and when there is nothing to do.
const WAKE_WHILE_LOADING: Duration = Duration::from_millis(100);
const WAKE_AT_REST: Duration = Duration::from_mins(1);

/// A run with more spans and processors is shown while it is being diagnosed.
const MOST_AWAITED: u64 = 3_000_000;

/// What the panels show of the whole run.
#[derive(Resource, Clone)]
pub(super) struct Survey {
    pub overview: Overview,
    pub summary: Summary,
    /// The fonts that its names need.
    pub faces: Vec<fonts::Face>,
}

impl Survey {
    pub fn of(subject: &Subject) -> run::Result<Self> {
        Self::with(Overview::of(&subject.run, subject.telling.first())?, subject)
    }

    fn with(overview: Overview, subject: &Subject) -> run::Result<Self> {
        Ok(Self {
            overview,
            summary: Summary::of(&subject.run, subject.run.whole())?,
            faces: subject.runs().into_iter().flat_map(fonts::needed_by).collect(),
        })
    }
}

/// What to open.
pub struct Opening {
    /// The scene, which names its run.
    pub scene: Scene,
    /// Whether to invite the user to fly, with words and a swaying camera.
    pub is_demo: bool,
    /// The file that it was read from, which is opened again whenever it is saved.
    pub file: Option<PathBuf>,
    /// How to show its tour at once. A lesson is previewed by default.
    pub tour: Option<Manner>,
    /// Changes the scene once its run has been read, and again once that has been diagnosed.
    pub finish: Box<dyn Fn(&mut Scene, &Subject) -> anyhow::Result<()> + Send>,
}

impl Opening {
    /// `scene`, just as it is.
    pub fn of(scene: Scene) -> Self {
        Self { scene, is_demo: false, file: None, tour: None, finish: Box::new(|_, _| Ok(())) }
    }
}

type Loaded = anyhow::Result<(Scene, Arc<Subject>, Survey)>;

/// A run that is being opened. Dropping the job cancels it.
pub(super) struct Job {
    pub title: String,
    pub progress: Progress,
    is_demo: bool,
    file: Option<PathBuf>,
    pub tour: Option<Manner>,
    /// The run before it is diagnosed, if that takes long.
    glance: Mutex<Receiver<(Scene, Arc<Subject>, Survey)>>,
    /// The scene that it was shown in.
    pub glanced: Option<Scene>,
    /// Whether the camera and the tour stay where they are.
    is_reload: bool,
    thread: Option<JoinHandle<Loaded>>,
    outcome: Option<Loaded>,
}

impl Job {
    pub fn start(opening: Opening) -> Self {
        Self::with(opening, None)
    }

    /// A `known` subject spares reading the scene's runs.
    fn with(Opening { mut scene, is_demo, file, tour, finish }: Opening, known: Option<Arc<Subject>>) -> Self {
        let (title, progress) = (scene.title(), Progress::default());
        let (reporter, tour) = (progress.clone(), tour.or(scene.lesson.as_ref().map(|_| Manner::Preview)));
        let (early, glance) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            let title = PathBuf::from(scene.title());
            let load = |scene: &mut Scene| -> anyhow::Result<_> {
                let run = scene.open_run(&reporter)?;
                if scene.others.is_empty() && run.catalog().spans + run.processors().len() as u64 > MOST_AWAITED {
                    let mut scene = scene.clone();
                    let subject = scene.glance_at(Arc::clone(&run))?;
                    let survey = Survey::with(Overview::default(), &subject).map_err(prepare::Error::at(&title))?;
                    // What needs the diagnosis, such as a finding, fails now and is done later.
                    _ = finish(&mut scene, &subject);
                    _ = early.send((scene, Arc::new(subject), survey));
                }
                Ok(Arc::new(scene.load_with(run, &reporter)?))
            };
            let subject = match known {
                Some(subject) => scene.fit_with_tour(&subject).map(|()| subject).map_err(prepare::Error::at(&title))?,
                None => load(&mut scene)?,
            };
            finish(&mut scene, &subject)?;
            let survey = Survey::of(&subject).map_err(prepare::Error::at(&title))?;
            Ok((scene, subject, survey))
        });
        Self {
            title,
            progress,
            is_demo,
            file,
            tour,
            glance: Mutex::new(glance),
            glanced: None,
            is_reload: false,
            thread: Some(thread),
            outcome: None,
        }
    }

    fn has_finished(&mut self) -> bool {
        if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
            self.outcome = Some(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        self.outcome.is_some()
    }

    /// Waits a little, so that a file that is plainly bad is reported before any window opens.
    pub fn check_start(&mut self) -> anyhow::Result<()> {
        let start = Instant::now();
        while !self.has_finished() && start.elapsed() < Duration::from_millis(250) {
            std::thread::sleep(Duration::from_millis(2));
        }
        self.outcome.take_if(|outcome| outcome.is_err()).transpose().map(drop)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

#[derive(Resource)]
pub(super) struct Loading(pub Option<Job>);

impl Loading {
    /// Starts on a trace, a prepared run or a scene file.
    pub fn open(&mut self, path: &Path, trouble: &mut Trouble) {
        self.start(Scene::at(path, Options::default()), trouble);
        if let Some(job) = self.0.as_mut().filter(|_| Scene::is_file(path) && trouble.0.is_none()) {
            job.file = Some(path.to_owned());
        }
    }

    /// Reads the scene file at `path` again, and its runs only if they are not those that are `shown`.
    pub fn reload(&mut self, path: &Path, shown: &Shown, trouble: &mut Trouble) {
        trouble.0 = None;
        match Scene::at(path, Options::default()) {
            Ok(scene) => {
                let known = scene.has_the_runs_of(&shown.scene).then(|| Arc::clone(&shown.subject));
                let mut job = Job::with(Opening { file: Some(path.to_owned()), ..Opening::of(scene) }, known);
                job.is_reload = true;
                self.0 = Some(job);
            }
            Err(error) => trouble.0 = Some(error.to_string()),
        }
    }

    /// Starts on the runs of `scene` and the one at `path`.
    pub fn compare(&mut self, mut scene: Scene, path: &Path, trouble: &mut Trouble) {
        self.start(scene.compare_with(path, Options::default()).map(|()| scene), trouble);
    }

    /// The job whose run is shown while it is being diagnosed.
    pub fn diagnosing(&mut self) -> Option<&mut Job> {
        self.0.as_mut().filter(|job| job.glanced.is_some())
    }

    pub fn start(&mut self, scene: Result<Scene, prepare::Error>, trouble: &mut Trouble) {
        trouble.0 = None;
        match scene {
            Ok(scene) => self.0 = Some(Job::start(Opening::of(scene))),
            Err(error) => trouble.0 = Some(error.to_string()),
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (open_dropped, set_title.run_if(resource_exists_and_changed::<Title>)))
        .add_systems(Last, (show_loaded, set_wake).chain().in_set(Step::Load));
}

#[derive(Resource)]
struct Title(String);

/// Bevy passes changes of a window on in `Last`, and loses one that comes after that if an event arrives first.
fn set_title(title: Res<Title>, mut window: Single<&mut Window, With<PrimaryWindow>>) {
    window.title.clone_from(&title.0);
}

fn open_dropped(mut drops: MessageReader<FileDragAndDrop>, mut loading: ResMut<Loading>, mut trouble: ResMut<Trouble>) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            loading.open(path_buf, &mut trouble);
        }
    }
}

fn show_loaded(
    mut commands: Commands,
    mut loading: ResMut<Loading>,
    mut trouble: ResMut<Trouble>,
    mut pace: ResMut<Pace>,
    mut eye: Single<&mut Eye>,
    mut presenter: ResMut<Presenter>,
    screen: Res<Screen>,
    watch: Res<Watch>,
    before: Option<Res<Shown>>,
) {
    let Some(job) = &mut loading.0 else { return };
    if job.glanced.is_none() && presenter.state == TourState::Edited {
        return;
    }
    let is_done = job.has_finished();
    let glance = job.glance.get_mut().ok().and_then(|glance| glance.try_recv().ok());
    let Some(outcome) = job.outcome.take().or(glance.map(Ok)) else { return };
    pace.is_moving = true;
    match outcome {
        Ok((scene, subject, survey)) => {
            let mut shown = Shown { scene, subject, is_demo: job.is_demo };
            if let Some((glanced, now)) = job.glanced.take().zip(before) {
                shown.scene = now.scene.carried_over(&glanced, shown.scene);
            } else if job.is_reload {
                presenter.state = TourState::Saved;
            } else {
                eye.arrive(shown.scene.pose(&shown.subject, &screen.viewport), job.is_demo);
                watch.follow(job.file.take());
                *presenter = Presenter::default();
            }
            job.glanced = (!is_done).then(|| shown.scene.clone());
            match (&mut presenter.outing, job.tour) {
                (Some(outing), _) => outing.go_to(outing.stop),
                (None, Some(manner)) if is_done && !job.is_reload => presenter.start(manner, &mut shown),
                _ => {}
            }
            commands.insert_resource(Title(format!("{} - tracescape", job.title)));
            commands.insert_resource(survey);
            commands.insert_resource(shown);
        }
        Err(error) => trouble.0 = Some(error.to_string()),
    }
    loading.0.take_if(|_| is_done);
}

fn set_wake(loading: Res<Loading>, mut settings: ResMut<WinitSettings>) {
    let mode = UpdateMode::reactive_low_power(if loading.0.is_some() { WAKE_WHILE_LOADING } else { WAKE_AT_REST });
    *settings = WinitSettings { focused_mode: mode, unfocused_mode: mode };
}
