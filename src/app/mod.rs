//! The only part that knows Bevy and egui: the window, and pictures without one.

mod camera;
mod clock;
mod composing;
mod engine;
mod exhibits;
mod gamepad;
mod hearing;
mod leaving;
mod live;
mod loading;
mod marks;
mod navigation;
mod offscreen;
mod pace;
mod panels;
mod presenter;
mod rehearsal;
mod screens;
mod shortcuts;
mod viewing;
mod watching;
mod window;

use std::sync::Arc;

use bevy::prelude::*;

pub use self::live::{Attending, Lags, attend};
pub use self::loading::Opening;
pub use self::offscreen::Offscreen;
pub use self::presenter::Manner;
pub use self::rehearsal::Rehearsal;
pub use self::window::{Display, explore};
use crate::scene::{Scene, Viewport};
use crate::views::Subject;

/// The open run and its scene. Everything in the world follows it.
#[derive(Resource)]
struct Shown {
    scene: Scene,
    subject: Arc<Subject>,
    is_demo: bool,
}

/// The picture that the world is drawn into.
#[derive(Resource, Clone, Copy)]
struct Screen {
    viewport: Viewport,
    pixels_per_point: f32,
}

/// What the user has to be told until they dismiss it.
#[derive(Resource, Default)]
struct Trouble(Option<String>);

/// The order of a frame. It runs in `Last`, after the panels have edited the scene.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    Load,
    Move,
    Draw,
    Compose,
    Pace,
}

/// The world behind the panels.
fn world_plugin(app: &mut App) {
    app.init_resource::<Trouble>()
        .configure_sets(Last, (Step::Load, Step::Move, Step::Draw, Step::Compose, Step::Pace).chain())
        .add_plugins((pace::plugin, clock::plugin, camera::plugin, exhibits::plugin, composing::plugin, marks::plugin));
}
