//! Opens runs on another thread. The run that is shown stays until the new one is ready.

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use bevy::winit::{UpdateMode, WinitSettings};

use super::camera::Eye;
use super::pace::Pace;
use super::{Screen, Shown, Step, Trouble, fonts};
use crate::analysis::{Overview, Summary};
use crate::prepare::{self, Options};
use crate::run::{self, Progress};
use crate::scene::Scene;
use crate::views::Subject;

/// How often the window wakes by itself: to move the progress bar, and when there is nothing to do.
const WAKE_WHILE_LOADING: Duration = Duration::from_millis(100);
const WAKE_AT_REST: Duration = Duration::from_mins(1);

/// What the panels show of the whole run.
#[derive(Resource)]
pub(super) struct Survey {
    pub overview: Overview,
    pub summary: Summary,
    /// The fonts that its names need.
    pub faces: Vec<fonts::Face>,
}

/// What to open.
pub struct Opening {
    /// The scene, which names its run.
    pub scene: Scene,
    /// Whether to invite the user to fly, with words and a swaying camera.
    pub is_demo: bool,
    /// Changes the scene once its run has been read.
    pub finish: Box<dyn FnOnce(&mut Scene, &Subject) -> anyhow::Result<()> + Send>,
}

type Loaded = anyhow::Result<(Scene, Subject, Survey)>;

/// A run that is being opened. Dropping the job cancels it.
pub(super) struct Job {
    pub title: String,
    pub progress: Progress,
    is_demo: bool,
    thread: Option<JoinHandle<Loaded>>,
    outcome: Option<Loaded>,
}

impl Job {
    pub fn start(Opening { mut scene, is_demo, finish }: Opening) -> Self {
        let (title, progress) = (scene.title(), Progress::default());
        let reporter = progress.clone();
        let thread = std::thread::spawn(move || {
            let subject = scene.load(&reporter)?;
            finish(&mut scene, &subject)?;
            let survey = |run| -> run::Result<_> {
                Ok(Survey {
                    overview: Overview::of(run, subject.telling.first())?,
                    summary: Summary::of(run, run.whole())?,
                    faces: subject.runs().into_iter().flat_map(fonts::needed_by).collect(),
                })
            };
            let survey = survey(&subject.run).map_err(prepare::Error::at(scene.title().as_ref()))?;
            Ok((scene, subject, survey))
        });
        Self { title, progress, is_demo, thread: Some(thread), outcome: None }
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
    }

    /// Starts on the runs of `scene` and the one at `path`.
    pub fn compare(&mut self, mut scene: Scene, path: &Path, trouble: &mut Trouble) {
        self.start(scene.compare_with(path, Options::default()).map(|()| scene), trouble);
    }

    pub fn start(&mut self, scene: Result<Scene, prepare::Error>, trouble: &mut Trouble) {
        trouble.0 = None;
        match scene {
            Ok(scene) => self.0 = Some(Job::start(Opening { scene, is_demo: false, finish: Box::new(|_, _| Ok(())) })),
            Err(error) => trouble.0 = Some(error.to_string()),
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, open_dropped).add_systems(Last, (show_loaded, set_wake).chain().in_set(Step::Load));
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
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    screen: Res<Screen>,
) {
    let Some(mut job) = loading.0.take_if(Job::has_finished) else { return };
    pace.is_moving = true;
    match job.outcome.take() {
        Some(Ok((scene, subject, survey))) => {
            eye.arrive(scene.pose(&subject, &screen.viewport), job.is_demo);
            window.title = format!("{} - tracescape", job.title);
            commands.insert_resource(survey);
            commands.insert_resource(Shown { scene, subject: Arc::new(subject), is_demo: job.is_demo });
        }
        outcome => trouble.0 = outcome.and_then(Result::err).map(|error| error.to_string()),
    }
}

fn set_wake(loading: Res<Loading>, mut settings: ResMut<WinitSettings>) {
    let mode = UpdateMode::reactive_low_power(if loading.0.is_some() { WAKE_WHILE_LOADING } else { WAKE_AT_REST });
    *settings = WinitSettings { focused_mode: mode, unfocused_mode: mode };
}
