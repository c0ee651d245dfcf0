//! The plane that the table and the strip lie in. It faces the view's own camera, so that they read as if flat.

use glam::{EulerRot, Quat, Vec2, Vec3};

use crate::views::palette::Colour;
use crate::views::{Aabb, Drawing, Inscription, Look, Mark, Shape};

pub(super) const LOOK: Look = Look { yaw: -22.0, pitch: 25.0, field: 14.0, part: None };
/// From its middle to its corners.
pub(super) const REACH: Vec2 = Vec2::new(82.0, 36.0);
/// The size of its letters.
pub(super) const EM: f32 = 1.85;

fn facing() -> Quat {
    Quat::from_euler(EulerRot::YXZ, LOOK.yaw.to_radians(), -LOOK.pitch.to_radians(), 0.0)
}

/// The point that is so far `right` of its middle and so far `up`.
pub(super) fn point(right: f32, up: f32) -> Vec3 {
    facing() * Vec3::new(right, up, 0.0) + Vec3::Y * REACH.y
}

pub(super) fn corners() -> [Vec3; 4] {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| point(REACH.x * x, REACH.y * y))
}

/// The smallest box around `points`.
pub(super) fn around(points: impl IntoIterator<Item = Vec3>) -> Aabb {
    points.into_iter().map(|point| Aabb { min: point, max: point }).reduce(Aabb::union).unwrap_or_default()
}

/// Writes `text` with the point at `anchor` of its length, from 0 to 1, at a place.
pub(super) fn write(drawing: &mut Drawing, text: &str, [right, up]: [f32; 2], anchor: f32, colour: Colour) {
    let ems = text.chars().count() as f32 * Inscription::LETTER;
    drawing.inscriptions.push(Inscription {
        text: text.to_owned(),
        at: point(right - ems * EM * anchor, up),
        along: facing() * Vec3::X * EM,
        up: facing() * Vec3::Y * EM,
        colour,
        room: ems + 0.1,
    });
}

/// A level line between two distances from its middle.
pub(super) fn rule(drawing: &mut Drawing, [from, to]: [f32; 2], up: f32, width: f32, colour: Colour) {
    drawing.add(Shape::Line, Mark::line(point(from, up), point(to, up), width, colour));
}
