//! The camera's way from one stop to the next, which rises over whatever stands between them.

use std::f32::consts::PI;

use glam::Vec3;

use crate::scene::{Pose, Staged, Viewport};
use crate::views::{FLOOR_SPACING, eased};

/// The straight pieces in which a way is tried.
const PIECES: u32 = 96;
/// The heights of the arcs that are tried, in heights of the tallest exhibit.
const LIFTS: [f32; 7] = [0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    from: Pose,
    lift: f32,
    pub seconds: f32,
}

impl Flight {
    /// The lowest way to `goal` that keeps clear of `obstacles`, or else the one that meets fewest.
    pub fn new(from: Pose, goal: Pose, obstacles: &[Staged]) -> Self {
        let top = obstacles.iter().flat_map(|(placed, _)| placed.corners()).map(|corner| corner.y).fold(1.0, f32::max);
        let turn = from.rotation().angle_between(goal.rotation());
        let way = from.target.distance(goal.target) / from.span.max(goal.span) + (from.span / goal.span).ln().abs();
        let level = Self { from, lift: 0.0, seconds: (1.0 + 0.7 * (way + turn)).min(3.0) };
        let mut best = (usize::MAX, level);
        for flight in LIFTS.map(|lift| Self { lift: lift * top, ..level }) {
            let collisions = flight.collisions(goal, obstacles);
            if collisions < best.0 {
                best = (collisions, flight);
            }
            if collisions == 0 {
                break;
            }
        }
        best.1
    }

    /// The camera at `share` of the time. An arc leaves and lands steeply, so that it clears what stands close by.
    pub fn pose(&self, goal: Pose, share: f32) -> Pose {
        let share = eased(share);
        let arc = (PI * share).sin().max(0.0);
        let pose = self.from.towards(goal, if self.lift > 0.0 { eased(share) } else { share });
        // On a long way it draws back, so that both ends are seen at once.
        let wide = 0.75 * self.from.target.distance(goal.target) * (Pose::HOME.field / pose.field).min(1.0).powi(2);
        Pose { span: pose.span + (wide - pose.span).max(0.0) * arc * arc, ..pose }.moved_by(Vec3::Y * self.lift * arc)
    }

    /// How many pieces of the way meet an exhibit. Where it starts or ends inside one, only the solid marks count.
    fn collisions(&self, goal: Pose, obstacles: &[Staged]) -> usize {
        let eyes: Vec<_> = (0..=PIECES).map(|piece| self.pose(goal, piece as f32 / PIECES as f32).eye()).collect();
        let with = |(placed, drawing): &Staged| {
            let inverse = placed.transform.inverse();
            let eyes: Vec<_> = eyes.iter().map(|&eye| inverse.transform_point3(eye)).collect();
            let is_inside = |eye: Vec3| eye.clamp(placed.bounds.min, placed.bounds.max) == eye;
            let is_entered = is_inside(eyes[0]) || is_inside(eyes[PIECES as usize]);
            let collides = |piece: &&[Vec3]| {
                let (direction, length) = (piece[1] - piece[0]).normalize_and_length();
                placed.bounds.hit(piece[0], direction).is_some_and(|distance| distance <= length)
                    && (!is_entered || drawing.pick(piece[0], direction, 0.0).is_some_and(|hit| hit.1 <= length))
            };
            eyes.windows(2).filter(collides).count()
        };
        obstacles.iter().map(with).sum()
    }
}

/// How far to move the `old` exhibits so that they stand to the left of the `new` ones, with each out of the other's
/// picture. It is whole squares of the floor, so that the lines of both floors agree.
pub(super) fn way_aside(old: (Pose, &[Staged]), new: (Pose, &[Staged]), viewport: &Viewport) -> Vec3 {
    let right = new.0.rotation() * Vec3::X;
    let reach = |(pose, staged): (Pose, &[Staged]), side: Vec3| {
        let seen = pose.target.dot(side) + pose.span * viewport.size.x / viewport.free().y / 2.0;
        staged.iter().flat_map(|(placed, _)| placed.corners()).map(|corner| corner.dot(side)).fold(seen, f32::max)
    };
    (-right * (reach(old, right) + reach(new, -right)) / FLOOR_SPACING).round() * FLOOR_SPACING
}
