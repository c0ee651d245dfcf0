//! Sends the scene's sound to the speakers, and sweeps through the layers of the grid.

use std::collections::BTreeSet;
use std::time::Instant;

use bevy::prelude::*;

use super::camera::Eye;
use super::exhibits::Exhibited;
use super::loading::Survey;
use super::pace::Pace;
use super::{Shown, Step};
use crate::scene::SECONDS_PER_LAYER;
use crate::sound::{NoSpeakers, Speakers, Voicing};

/// On a huge run, measuring for the sound waits this many times as long as it took.
const REST: u32 = 6;

struct Sweep {
    layers: Vec<Vec<u32>>,
    seconds: f64,
    selection_before: BTreeSet<u32>,
}

#[derive(Resource, Default)]
pub(super) struct Hearing {
    pub voicing: Voicing,
    /// Why nothing can be heard.
    pub fault: Option<String>,
    /// They are opened when the sound is first switched on, and again after a fault when it is next switched on.
    speakers: Option<Speakers>,
    was_on: bool,
    sweep: Option<Sweep>,
    next_turn: Option<Instant>,
}

impl Hearing {
    pub fn is_sweeping(&self) -> bool {
        self.sweep.is_some()
    }

    /// Starts a sweep, or ends it and brings the selection back.
    pub fn toggle_sweep(&mut self, Shown { scene, subject, .. }: &mut Shown) {
        if let Some(sweep) = self.sweep.take() {
            scene.selection = sweep.selection_before;
            return;
        }
        (scene.sound.on, scene.finding) = (true, None);
        self.sweep =
            Some(Sweep { layers: scene.layers(subject), seconds: 0.0, selection_before: scene.selection.clone() });
    }

    fn send(&mut self, is_on: bool) -> Result<(), NoSpeakers> {
        if !std::mem::replace(&mut self.was_on, is_on) && is_on && self.speakers.is_none() {
            (self.speakers, self.fault) = (Some(Speakers::open()?), None);
        }
        self.speakers.as_mut().map_or(Ok(()), |speakers| speakers.aim(&self.voicing))
    }
}

pub(super) fn plugin(app: &mut App) {
    let end_sweep = |mut hearing: ResMut<Hearing>| hearing.sweep = None;
    app.init_resource::<Hearing>().add_systems(
        Last,
        (
            (end_sweep.run_if(resource_exists_and_changed::<Survey>), sweep).chain().in_set(Step::Move),
            listen.in_set(Step::Compose),
        ),
    );
}

impl Sweep {
    fn layer(&self) -> Option<&[u32]> {
        self.layers.get((self.seconds / SECONDS_PER_LAYER) as usize).map(Vec::as_slice)
    }
}

fn sweep(mut hearing: ResMut<Hearing>, mut shown: If<ResMut<Shown>>, mut pace: ResMut<Pace>) {
    let Some(sweep) = &mut hearing.sweep else { return };
    sweep.seconds += f64::from(pace.seconds);
    pace.is_moving = true;
    match sweep.layer().filter(|_| shown.scene.sound.on) {
        Some(layer) => shown.scene.selection = layer.iter().copied().collect(),
        None => hearing.toggle_sweep(&mut shown),
    }
}

fn listen(
    mut hearing: ResMut<Hearing>,
    mut pace: ResMut<Pace>,
    shown: If<Res<Shown>>,
    eye: Single<&Eye>,
    exhibits: Query<&Exhibited>,
) {
    let (Shown { scene, subject, .. }, start) = (&**shown, Instant::now());
    // The last frame before a rest is always heard.
    if !(scene.sound.on || hearing.was_on) || pace.is_moving && hearing.next_turn.is_some_and(|turn| start < turn) {
        return;
    }
    let rooms = exhibits.iter().filter_map(|exhibited| Some((exhibited.placed, exhibited.drawing.room?)));
    // A damaged chunk is reported by the exhibits, which read the same ones.
    let voicing =
        scene.voicing(subject, eye.pose, rooms, hearing.sweep.as_ref().and_then(Sweep::layer)).unwrap_or_default();
    hearing.next_turn = Some(Instant::now() + start.elapsed() * REST);
    // The legend needs one more frame.
    pace.is_moving |= voicing.legend() != hearing.voicing.legend();
    hearing.voicing = voicing;
    if let Err(fault) = hearing.send(scene.sound.on) {
        (hearing.speakers, hearing.fault) = (None, Some(fault.to_string()));
        pace.is_moving = true;
    }
}
