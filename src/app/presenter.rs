//! Leads through the scene's tour, until the user takes the controls.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use bevy::window::{MonitorSelection, WindowMode};

use super::camera::Eye;
use super::composing::LastShot;
use super::exhibits::Exhibited;
use super::loading::Survey;
use super::pace::Pace;
use super::{Screen, Shown, Step, Trouble};
use crate::run::Progress;
use crate::scene::{Leg, Notch, Staged, Stop, Subtitle};

/// In a booth, the tour goes on after a visitor has left the controls alone for so long.
const BOOTH_PATIENCE_SECONDS: f32 = 30.0;

/// How a tour is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// Among the panels, going on by itself.
    Preview,
    /// On the whole screen, going on at a key.
    Present,
    /// On the whole screen, by itself and again and again.
    Booth,
}

type Prepared = anyhow::Result<(Leg, Option<Survey>)>;

/// A tour that is under way.
pub(super) struct Outing {
    pub manner: Manner,
    /// The index of the stop that is shown, or is wanted.
    pub stop: usize,
    /// Whether it goes on by itself.
    pub is_running: bool,
    /// Where the user has put the knob.
    notch: Option<Notch>,
    /// What to prepare next, and whether the user has turned the knob for it.
    wish: Option<bool>,
    preparing: Option<Task<Prepared>>,
    leg: Option<Leg>,
    seconds: f32,
    idle_seconds: f32,
}

/// What would be lost with the scene's tour.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum TourState {
    /// It is as in its file, or there is none.
    #[default]
    Saved,
    /// It was made to be watched, and goes when it ends.
    Automatic,
    /// The user has changed it.
    Edited,
}

#[derive(Resource, Default)]
pub(super) struct Presenter {
    pub outing: Option<Outing>,
    pub state: TourState,
}

impl Outing {
    /// Flies to the stop with this index, or back to it.
    pub fn go_to(&mut self, stop: usize) {
        (self.stop, self.wish) = (stop, Some(false));
    }

    /// Shows the present stop with the run that `notch` gives.
    pub fn turn_knob(&mut self, notch: Notch) {
        (self.notch, self.wish, self.is_running) = (Some(notch), Some(true), false);
    }

    /// Takes the controls back from the user.
    pub fn resume(&mut self) {
        self.go_to(self.stop);
        self.is_running = self.manner != Manner::Present;
    }

    /// Notes that the user is doing something.
    pub fn touch(&mut self) {
        self.idle_seconds = 0.0;
    }

    /// Has the subtitle follow an edit of the stop's words or place.
    pub fn reword(&mut self, Shown { scene, subject, .. }: &Shown) {
        if let Some((leg, stop)) = self.leg.as_mut().zip(scene.tour.get(self.stop)) {
            leg.visit.subtitle = scene.subtitle(stop, self.stop, subject).ok().or(leg.visit.subtitle.take());
        }
    }

    fn prepare(&self, is_turned: bool, shown: &Shown, last: &LastShot) -> Task<Prepared> {
        let (scene, subject, shot) = (shown.scene.clone(), Arc::clone(&shown.subject), last.0.clone());
        let (index, stop) = (self.stop, &scene.tour[self.stop]);
        // The words of a stop that sets the knob are only true at that value.
        let open = |stop: &&Stop| stop.knob.is_none();
        let stop = match scene.tour.iter().rfind(open).filter(|_| is_turned && !open(&stop)) {
            Some(free) => Stop { title: free.title.clone(), caption: free.caption.clone(), knob: None, ..stop.clone() },
            None if is_turned => Stop { knob: None, ..stop.clone() },
            None => stop.clone(),
        };
        let stop = Stop { knob: stop.knob.or(self.notch.clone()), ..stop };
        AsyncComputeTaskPool::get().spawn(async move {
            let visit = scene.visit_stop(&stop, index, &subject, &Progress::default())?;
            let survey = (!Arc::ptr_eq(&visit.subject, &subject)).then(|| Survey::of(&visit.subject)).transpose()?;
            Ok((Leg::new(&scene, &shot, visit)?, survey))
        })
    }
}

impl Presenter {
    /// Starts the scene's tour, or the automatic one if it has none. One that is under way goes on in this manner.
    pub fn start(&mut self, manner: Manner, Shown { scene, subject, is_demo }: &mut Shown) {
        if scene.tour.is_empty() {
            (scene.tour, self.state) = (scene.automatic_tour(subject), TourState::Automatic);
        }
        *is_demo = false;
        let outing = self.outing.get_or_insert_with(|| Outing {
            manner,
            stop: 0,
            is_running: false,
            notch: scene.notch().cloned(),
            wish: None,
            preparing: None,
            leg: None,
            seconds: 0.0,
            idle_seconds: 0.0,
        });
        outing.manner = manner;
        outing.resume();
    }

    /// Whether the panels are away.
    pub fn fills_screen(&self) -> bool {
        self.outing.as_ref().is_some_and(|outing| outing.manner != Manner::Preview)
    }

    pub fn subtitle(&self) -> Option<&Subtitle> {
        self.outing.as_ref()?.leg.as_ref()?.visit.subtitle.as_ref()
    }

    pub fn left_behind(&self) -> &[Staged] {
        self.outing
            .as_ref()
            .and_then(|outing| Some(outing.leg.as_ref()?.left_behind(outing.seconds)))
            .unwrap_or_default()
    }
}

pub(super) fn plugin(app: &mut App) {
    let lead = (set_out, lead).chain().run_if(resource_exists::<Shown>).after(Step::Load).before(Step::Move);
    app.init_resource::<Presenter>().add_systems(Update, fill_screen).add_systems(Last, lead);
}

fn set_out(
    mut commands: Commands,
    mut presenter: ResMut<Presenter>,
    mut shown: ResMut<Shown>,
    mut eye: Single<&mut Eye>,
    mut exhibits: Query<&mut Exhibited>,
    mut trouble: ResMut<Trouble>,
    last: If<Res<LastShot>>,
    mut pace: ResMut<Pace>,
) {
    if presenter.outing.is_none() && presenter.state == TourState::Automatic {
        (shown.scene.tour, presenter.state) = (Vec::new(), TourState::Saved);
    }
    presenter.outing.take_if(|_| shown.scene.tour.is_empty());
    let Some(outing) = &mut presenter.outing else { return };
    outing.stop = outing.stop.min(shown.scene.tour.len() - 1);
    if let Some(prepared) = outing.preparing.as_mut().and_then(check_ready) {
        (outing.preparing, pace.is_moving) = (None, true);
        match prepared {
            _ if outing.wish.is_some() => {}
            Ok((leg, survey)) => {
                let tour = std::mem::take(&mut shown.scene.tour);
                (shown.scene, shown.subject) = (leg.visit.scene.clone(), Arc::clone(&leg.visit.subject));
                (shown.scene.tour, shown.scene.clock.playing) = (tour, false);
                if let Some(survey) = survey {
                    commands.insert_resource(survey);
                }
                exhibits.iter_mut().for_each(|mut exhibited| exhibited.eases_next = true);
                (outing.leg, outing.seconds, eye.is_led) = (Some(leg), 0.0, true);
            }
            Err(_) if outing.manner == Manner::Booth && outing.stop + 1 < shown.scene.tour.len() => {
                outing.go_to(outing.stop + 1);
            }
            Err(_) if outing.manner == Manner::Booth && outing.leg.is_some() => outing.go_to(0),
            Err(error) => (trouble.0, outing.is_running) = (Some(error.to_string()), false),
        }
    }
    if let Some(is_turned) = outing.wish.take_if(|_| outing.preparing.is_none()) {
        outing.preparing = Some(outing.prepare(is_turned, &shown, &last));
    }
    pace.is_moving |= outing.preparing.is_some();
}

fn lead(
    mut presenter: ResMut<Presenter>,
    mut shown: ResMut<Shown>,
    mut eye: Single<&mut Eye>,
    mut pace: ResMut<Pace>,
    screen: Res<Screen>,
) {
    let Some(outing) = &mut presenter.outing else { return eye.release(&mut shown, &screen.viewport) };
    let Some(leg) = outing.leg.as_ref().filter(|_| outing.preparing.is_none()) else { return };
    let before = outing.seconds;
    outing.seconds += pace.seconds;
    if before < leg.flight_seconds() && outing.seconds >= leg.flight_seconds() {
        shown.scene.clock.playing |= leg.visit.scene.clock.playing;
    }
    if shown.scene.exhibits != leg.visit.scene.exhibits && eye.is_led {
        let camera = shown.scene.camera;
        eye.fly_to(&mut shown, camera);
    }
    if eye.is_led {
        let pose = leg.pose(&shown.scene, outing.seconds, &screen.viewport);
        eye.has_arrived = std::mem::replace(&mut eye.pose, pose) == pose && before > leg.flight_seconds();
        pace.is_moving |= !eye.has_arrived;
    }
    outing.is_running &= eye.is_led;
    pace.is_moving |= outing.is_running || outing.manner == Manner::Booth || before <= leg.flight_seconds();
    let (next, is_over) = ((outing.stop + 1) % shown.scene.tour.len(), outing.seconds >= leg.seconds());
    outing.idle_seconds += pace.seconds;
    if outing.is_running && is_over {
        outing.is_running = next > 0 || outing.manner == Manner::Booth;
        if outing.is_running {
            outing.go_to(next);
        }
    } else if !outing.is_running && outing.manner == Manner::Booth && outing.idle_seconds > BOOTH_PATIENCE_SECONDS {
        outing.resume();
    }
}

fn fill_screen(presenter: Res<Presenter>, mut window: Single<&mut Window, With<bevy::window::PrimaryWindow>>) {
    let full = WindowMode::BorderlessFullscreen(MonitorSelection::Current);
    let mode = if presenter.fills_screen() { full } else { WindowMode::Windowed };
    if window.mode != mode {
        window.mode = mode;
    }
}
