//! Moves the play head.

use bevy::prelude::*;

use super::pace::Pace;
use super::{Shown, Step};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Last, play.in_set(Step::Move));
}

fn play(mut shown: If<ResMut<Shown>>, mut pace: ResMut<Pace>) {
    let Shown { scene, subject, .. } = &mut **shown;
    pace.is_moving |= scene.clock.playing;
    scene.clock.advance(pace.seconds.into(), &subject.run);
}
