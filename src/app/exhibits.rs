//! An entity for each exhibit of the scene, redrawn only when its inputs change.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};

use super::camera::FLYING;
use super::pace::Pace;
use super::{Shown, Step, Trouble};
use crate::run;
use crate::scene::Placed;
use crate::views::{Ageing, Drawing, Inputs, Moment, Subject, View};

/// A drawing that takes longer than this is made on another thread from then on.
const FRAME_SHARE: Duration = Duration::from_millis(6);

const CHANGE_SECONDS: f32 = 0.6;

/// When present, every drawing is finished within its frame, as pictures and films need.
#[derive(Resource)]
pub(super) struct WaitForDrawings;

/// All that a drawing depends on.
#[derive(Clone)]
struct Request {
    subject: Arc<Subject>,
    view: View,
    moment: Moment,
    selection: BTreeSet<u32>,
    finding: Option<usize>,
    ageing: Ageing,
}

type Outcome = (run::Result<Drawing>, Duration);

impl Request {
    /// Whether only the play head or the selection differ, so that the last cost is a fair guess.
    fn resembles(&self, other: &Self) -> bool {
        let scales = |moment: Moment| (moment.range, moment.moving_length, moment.interval);
        Arc::ptr_eq(&self.subject, &other.subject)
            && self.view == other.view
            && scales(self.moment) == scales(other.moment)
    }

    fn equals(&self, other: &Self) -> bool {
        self.resembles(other)
            && (self.moment, &self.selection, self.finding, self.ageing)
                == (other.moment, &other.selection, other.finding, other.ageing)
    }

    fn draw(&self) -> Outcome {
        let start = Instant::now();
        let Self { ref subject, moment, ref selection, finding, ageing, .. } = *self;
        let inputs = Inputs { subject, moment, selection, finding, ageing };
        (self.view.draw(&inputs), start.elapsed())
    }
}

/// An exhibit on its way from one arrangement to another.
struct Change {
    from: Arc<Drawing>,
    to: Arc<Drawing>,
    seconds: f32,
}

#[derive(Component, Default)]
pub(super) struct Exhibited {
    /// Its index in the scene.
    pub index: usize,
    pub placed: Placed,
    pub drawing: Arc<Drawing>,
    change: Option<Change>,
    /// Whether the next drawing has other settings or another interval.
    is_rearranged: bool,
    last_request: Option<Request>,
    last_cost: Duration,
    task: Option<Task<Outcome>>,
}

impl Exhibited {
    fn accept(&mut self, (drawing, cost): Outcome, trouble: &mut Trouble) {
        self.last_cost = cost;
        let new = Arc::new(drawing.unwrap_or_else(|error| {
            trouble.0 = Some(error.to_string());
            Drawing::default()
        }));
        match (std::mem::take(&mut self.is_rearranged), &mut self.change) {
            (true, change) => *change = Some(Change { from: Arc::clone(&self.drawing), to: new, seconds: 0.0 }),
            (false, Some(change)) => change.to = new,
            (false, None) => self.drawing = new,
        }
    }

    fn ease(&mut self, pace: &mut Pace) {
        let Some(mut change) = self.change.take() else { return };
        change.seconds += pace.seconds;
        let share = change.seconds / CHANGE_SECONDS;
        let eased = (share < 1.0).then(|| change.to.eased_from(&change.from, share * share * (3.0 - 2.0 * share)));
        (self.drawing, self.change) = match eased.flatten() {
            Some(eased) => (Arc::new(eased), Some(change)),
            None => (change.to, None),
        };
        pace.is_moving = true;
    }
}

/// New settings can give an exhibit another place in the row, and a jump there would spoil its easing.
fn glided(from: Placed, mut goal: Placed, pace: &mut Pace) -> Placed {
    let way_left = (from.transform.translation - goal.transform.translation) * (-FLYING * pace.seconds).exp();
    if way_left.length() > 0.05 {
        goal.transform.translation += way_left;
        pace.is_moving = true;
    }
    goal
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Last, (follow_scene, redraw).chain().in_set(Step::Draw).run_if(resource_exists::<Shown>));
}

/// An entity shows one kind of view of one run, and is replaced when either changes.
fn follow_scene(mut commands: Commands, shown: Res<Shown>, exhibits: Query<(Entity, &Exhibited)>) {
    let mut missing: BTreeSet<_> = (0..shown.scene.exhibits.len()).collect();
    for (entity, exhibited) in &exhibits {
        let pair = exhibited.last_request.as_ref().zip(shown.scene.exhibits.get(exhibited.index));
        if pair.is_some_and(|(last, now)| {
            Arc::ptr_eq(&last.subject, &shown.subject) && last.view.name() == now.view.name()
        }) {
            missing.remove(&exhibited.index);
        } else {
            commands.entity(entity).despawn();
        }
    }
    for index in missing {
        commands.spawn(Exhibited { index, ..default() });
    }
}

fn redraw(
    shown: Res<Shown>,
    mut exhibits: Query<&mut Exhibited>,
    mut trouble: ResMut<Trouble>,
    mut pace: ResMut<Pace>,
    wait: Option<Res<WaitForDrawings>>,
) {
    let Shown { scene, subject, .. } = &*shown;
    let (places, moment) = (scene.arrange(&subject.run), scene.inputs(subject).moment);
    for mut exhibited in &mut exhibits {
        let (goal, is_new) = (places[exhibited.index], exhibited.last_request.is_none());
        exhibited.placed = if is_new || wait.is_some() { goal } else { glided(exhibited.placed, goal, &mut pace) };
        if let Some(outcome) = exhibited.task.as_mut().and_then(check_ready) {
            exhibited.task = None;
            exhibited.accept(outcome, &mut trouble);
            pace.is_moving = true;
        }
        let view = scene.exhibits[exhibited.index].view.clone();
        let (selection, finding, ageing) = (scene.selection.clone(), scene.finding, scene.ageing);
        let request = Request { subject: Arc::clone(subject), view, moment, selection, finding, ageing };
        let last = exhibited.last_request.as_ref();
        if exhibited.task.is_none() && !last.is_some_and(|last| last.equals(&request)) {
            let is_quick = exhibited.last_cost < FRAME_SHARE && last.is_some_and(|last| last.resembles(&request));
            let differs = |last: &Request| last.view != request.view || last.moment.interval != moment.interval;
            exhibited.is_rearranged = wait.is_none() && last.is_some_and(differs);
            exhibited.last_request = Some(request.clone());
            if is_quick || wait.is_some() {
                exhibited.accept(request.draw(), &mut trouble);
            } else {
                exhibited.task = Some(AsyncComputeTaskPool::get().spawn(async move { request.draw() }));
            }
        }
        exhibited.ease(&mut pace);
        pace.is_moving |= exhibited.task.is_some();
    }
}
