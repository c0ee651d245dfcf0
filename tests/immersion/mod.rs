//! Stills, stereo, spheres and displays: their geometry, their pixels and their options.

#[cfg(feature = "viewer")]
mod commands;
mod geometry;
#[cfg(feature = "viewer")]
mod pixels;

use std::sync::Arc;

use glam::UVec2;
use tracescape::scene::immersion::{Display, Form, Layout, Rig, Stereo};
use tracescape::scene::{Placed, Pose, Shot};
use tracescape::views::{Drawing, Theme};

const CAVE: &str = include_str!("../../displays/cave.ron");
const WALL: &str = include_str!("../../displays/wall.ron");

/// The CAVE with a fifth of its pixels: 300 by 240 on a wall.
fn small_cave() -> String {
    CAVE.replace("pixels: (1500, 1200)", "pixels: (300, 240)").replace("pixels: (1500, 1500)", "pixels: (300, 300)")
}

fn display(text: &str) -> Rig {
    Rig::of(Form::Display(Display::parse(text).unwrap()))
}

fn flat(width: u32, height: u32) -> Rig {
    Rig::of(Form::flat(UVec2::new(width, height)))
}

fn in_stereo(rig: Rig, layout: Layout) -> Rig {
    Rig { stereo: Some(Stereo { layout, eye_distance: 0.063, is_squeezed: false }), ..rig }
}

fn shot_of(drawing: Drawing, rig: &Rig) -> Shot {
    let drawings = vec![(Placed::default(), Arc::new(drawing))];
    Shot { drawings, pose: Pose::HOME, viewport: rig.viewport(), subtitle: None, theme: Theme::Dark }
}
