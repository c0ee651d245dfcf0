//! One stop of a tour and the flight to it, as a function of time.

use std::sync::Arc;

use super::Stop;
use super::flight::{Flight, way_aside};
use crate::prepare::Error;
use crate::run::{self, Progress};
use crate::scene::shot::staged;
use crate::scene::{Clock, Placed, Pose, Scene, Shot, Staged, Subtitle, Viewport};
use crate::views::{self, Aabb, Subject, eased};

/// A little slower than people read subtitles, as they have a picture to take in too.
const LETTERS_PER_SECOND: f32 = 17.0;
const SHORTEST_STAY_SECONDS: f32 = 3.0;

/// A stop, worked out for its run.
#[derive(Clone)]
pub struct Visit {
    /// What is shown on arrival.
    pub scene: Scene,
    /// Its run.
    pub subject: Arc<Subject>,
    /// What is said.
    pub subtitle: Option<Subtitle>,
    /// How long it lasts after the flight.
    pub seconds: f32,
    pub(super) orbit: f32,
    pub(super) close_up: Option<Aabb>,
}

impl Scene {
    /// What is said at `stop`, which has this index in the tour.
    pub fn subtitle(&self, stop: &Stop, index: usize, subject: &Subject) -> run::Result<Subtitle> {
        let [title, caption] = [&stop.title, &stop.caption].map(|words| words.said_of(self, subject));
        Ok(Subtitle { title: title?, caption: caption?, stop: index, stops: self.tour.len() })
    }

    /// Works out `stop`, which has this index in the tour. If it turns the knob, the run is simulated again.
    pub fn visit_stop(
        &self,
        stop: &Stop,
        index: usize,
        subject: &Arc<Subject>,
        progress: &Progress,
    ) -> Result<Visit, Error> {
        let blame = |error| Error::at(self.source.path())(run::Error::Invalid(format!("stop {}: {error}", index + 1)));
        let scene = self.with_stop(stop).map_err(blame)?;
        let subject = if scene.source == self.source {
            Arc::clone(subject)
        } else {
            Arc::new(scene.open_runs(scene.open_run(progress)?, progress)?)
        };
        Visit::of(stop, index, scene, subject).map_err(blame)
    }
}

impl Visit {
    fn of(stop: &Stop, index: usize, mut scene: Scene, subject: Arc<Subject>) -> run::Result<Self> {
        let run = &subject.run;
        scene.fit(&subject)?;
        if let Some(finding) = scene.finding.filter(|_| stop.selection.is_empty()) {
            let (clock, interval) = (scene.clock.clone(), scene.interval);
            scene.choose_finding(finding, &subject);
            scene.interval = interval;
            if stop.clock.is_some() {
                scene.clock = clock;
            }
        }
        if let Some(block) = &stop.select {
            scene.select(&block.on(run.grid()).map_err(run::Error::Invalid)?, run);
        }
        if scene.clock.playing {
            scene.clock.play_with_a_full_window(run);
        }
        let subtitle = scene.subtitle(stop, index, &subject)?;
        let reading = (subtitle.title.chars().count() + subtitle.caption.chars().count()) as f32 / LETTERS_PER_SECOND;
        let playing = if scene.clock.playing { scene.clock.seconds_left(run) as f32 } else { 0.0 };
        let is_close = stop.close_up && stop.camera.is_none() && !scene.exhibits.is_empty();
        Ok(Self {
            seconds: stop.seconds.unwrap_or((1.0 + reading).max(playing).max(SHORTEST_STAY_SECONDS)),
            orbit: stop.orbit,
            close_up: if is_close { scene.around_selection(0, &subject)? } else { None },
            subtitle: Some(subtitle),
            scene,
            subject,
        })
    }

    /// The part of `viewport` that the subtitle leaves to the world.
    pub fn stage(&self, viewport: Viewport) -> Viewport {
        self.subtitle.as_ref().map_or(viewport, |_| Subtitle::above(viewport))
    }

    /// The clock at `seconds` after arrival.
    pub fn clock(&self, seconds: f32) -> Clock {
        let (mut clock, run) = (self.scene.clock.clone(), &self.subject.run);
        let (mut seconds, left) = (f64::from(seconds.max(0.0)), clock.seconds_left(run));
        // A stop that lasts just as long as its range ends on the last moment, and not on the first.
        if clock.playing && clock.looping && seconds > left + 0.1 {
            clock.seek(clock.range(run).from, run);
            seconds = (seconds - left) % clock.seconds_left(run).max(f64::MIN_POSITIVE);
        }
        clock.advance(seconds, run);
        clock
    }

    /// The camera on `scene`, which is this stop at `seconds` after arrival.
    fn pose(&self, scene: &Scene, seconds: f32, stage: &Viewport) -> Pose {
        let pose = match self.close_up {
            Some(part) => scene.look_at(0, Some(part), &self.subject, stage),
            None => scene.pose(&self.subject, stage),
        };
        // A camera that is not given passes through the best look halfway.
        let start = if scene.camera.is_some() { 0.0 } else { -0.5 };
        let share = start + eased(seconds / self.seconds.max(f32::MIN_POSITIVE));
        Pose { yaw: pose.yaw + self.orbit * share, ..pose }
    }
}

/// A stop and the way to it. Its times count from the start of the flight.
#[derive(Clone)]
pub struct Leg {
    /// The stop.
    pub visit: Visit,
    flight: Option<Flight>,
    /// What was shown before: to be left behind, or to change into the new exhibits where they stand.
    before: Vec<Staged>,
    is_in_place: bool,
}

impl Leg {
    /// The leg that begins at the stop.
    pub fn first(visit: Visit) -> Self {
        Self { visit, flight: None, before: Vec::new(), is_in_place: true }
    }

    /// The leg from a `shot` of the scene `left`. Other exhibits stand beside the old ones, and the camera flies over.
    pub fn new(left: &Scene, shot: &Shot, visit: Visit) -> run::Result<Self> {
        let kinds =
            |scene: &Scene| -> Vec<_> { scene.exhibits.iter().map(|it| (it.view.name(), it.run_index())).collect() };
        let is_in_place = kinds(left) == kinds(&visit.scene);
        let goal = visit.pose(&visit.scene, 0.0, &shot.viewport);
        let mut obstacles = staged(&visit.scene.showings(&visit.subject, goal, shot.viewport), &visit.subject)?;
        let (mut from, mut before) = (shot.pose, shot.drawings.clone());
        if !is_in_place {
            let aside = way_aside((from, &before), (goal, &obstacles), &shot.viewport);
            from = from.moved_by(aside);
            before.push((Placed::default(), Arc::new(views::floor())));
            for (placed, drawing) in &mut before {
                // Two captions would jostle for the top of the picture.
                Arc::make_mut(drawing).caption = views::Caption::default();
                placed.transform.translation += glam::Vec3A::from(aside);
            }
        }
        obstacles.extend(before.iter().cloned());
        Ok(Self { flight: Some(Flight::new(from, goal, &obstacles)), visit, before, is_in_place })
    }

    /// How long the flight takes.
    pub fn flight_seconds(&self) -> f32 {
        self.flight.map_or(0.0, |flight| flight.seconds)
    }

    /// How long it lasts in all.
    pub fn seconds(&self) -> f32 {
        self.flight_seconds() + self.visit.seconds
    }

    /// The camera at `seconds`, when `scene` is shown on `stage`.
    pub fn pose(&self, scene: &Scene, seconds: f32, stage: &Viewport) -> Pose {
        let goal = self.visit.pose(scene, seconds - self.flight_seconds(), stage);
        self.flight.filter(|flight| seconds < flight.seconds).map_or(goal, |it| it.pose(goal, seconds / it.seconds))
    }

    /// The exhibits that the camera is leaving at `seconds`.
    pub fn left_behind(&self, seconds: f32) -> &[Staged] {
        if self.is_in_place || seconds >= self.flight_seconds() { &[] } else { &self.before }
    }

    /// The `new` drawings at `seconds`, as far as the old ones have changed into them, and those that are left behind.
    pub(super) fn blended(&self, mut new: Vec<Staged>, seconds: f32) -> Vec<Staged> {
        if self.is_in_place && seconds < self.flight_seconds() {
            let share = eased(seconds / self.flight_seconds());
            for ((placed, drawing), (old_place, old)) in new.iter_mut().zip(&self.before) {
                placed.transform.translation =
                    old_place.transform.translation.lerp(placed.transform.translation, share);
                if let Some(eased) = drawing.eased_from(old, share).filter(|_| old != drawing) {
                    *drawing = Arc::new(eased);
                }
            }
        }
        [&new, self.left_behind(seconds)].concat()
    }
}
