//! Draws frames only while something moves, so that a still scene costs next to nothing.

use bevy::prelude::*;
use bevy::window::RequestRedraw;

use super::Step;

/// After a rest, the time since the last frame says nothing about how far things should move.
const FIRST_STEP_SECONDS: f32 = 1.0 / 60.0;
const LONGEST_STEP_SECONDS: f32 = 0.25;

#[derive(Resource, Default)]
pub(super) struct Pace {
    /// The real time that this frame stands for.
    pub seconds: f32,
    /// Any system sets this to get another frame at once.
    pub is_moving: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Pace>().add_systems(PreUpdate, begin_frame).add_systems(Last, end_frame.in_set(Step::Pace));
}

fn begin_frame(mut pace: ResMut<Pace>, time: Res<Time<Real>>) {
    let seconds = if pace.is_moving { time.delta_secs().min(LONGEST_STEP_SECONDS) } else { FIRST_STEP_SECONDS };
    *pace = Pace { seconds, is_moving: false };
}

fn end_frame(pace: Res<Pace>, mut redraws: MessageWriter<RequestRedraw>) {
    if pace.is_moving {
        redraws.write(RequestRedraw);
    }
}
