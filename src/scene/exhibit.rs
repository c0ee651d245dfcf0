//! Exhibits, and where they stand in the world.

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Pose, Scene, Viewport};
use crate::run::Run;
use crate::views::{Aabb, Subject, Topic, View};

/// The room between two exhibits that arrange themselves.
const GAP: f32 = 10.0;
/// How far to the right and forward each of three exhibits stands, if they make a wedge.
const WEDGE: [(f32, f32); 3] = [(-112.0, -26.0), (-2.0, 46.0), (108.0, -54.0)];
/// Positions stay where an `f32` is still fine enough to draw with.
pub(super) const WORLD_REACH: f32 = 1e5;

/// A view with a place in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exhibit {
    /// The view and its settings.
    pub view: View,
    /// Where the middle of its base is. Without it, the exhibit stands in a row with the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Vec3>,
    /// How far it is turned about the vertical, in degrees.
    #[serde(default)]
    pub turn: f32,
    /// Its size, where 1 is usual.
    #[serde(default = "usual_scale")]
    pub scale: f32,
}

fn usual_scale() -> f32 {
    1.0
}

impl Exhibit {
    /// `view` in the row of exhibits.
    pub fn new(view: View) -> Self {
        Self { view, at: None, turn: 0.0, scale: usual_scale() }
    }

    /// The same, with the settings that suit a run.
    pub fn fitted(mut view: View, subject: &Subject) -> Self {
        view.fit(subject);
        Self::new(view)
    }

    pub(super) fn fault(&self) -> Option<&'static str> {
        let is_near = self.at.is_none_or(|at| at.length() <= WORLD_REACH);
        let is_sound = is_near && self.turn.is_finite() && (0.001..=1000.0).contains(&self.scale);
        (!is_sound)
            .then_some("an exhibit must be within 100000 of the origin, with a scale from 0.001 to 1000")
            .or(self.view.fault())
    }
}

/// The room that an exhibit takes up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placed {
    /// From the drawing's units to the world.
    pub transform: Affine3A,
    /// The room, in the drawing's units.
    pub bounds: Aabb,
}

impl Placed {
    /// The corners of the room in the world.
    pub fn corners(&self) -> [Vec3; 8] {
        self.bounds.corners().map(|corner| self.transform.transform_point3(corner))
    }

    /// How long one unit of the drawing is in the world.
    pub fn scale(&self) -> f32 {
        self.transform.matrix3.x_axis.length()
    }
}

impl Scene {
    /// Where each exhibit stands. The row runs from left to right as seen from home.
    pub fn arrange(&self, run: &Run) -> Vec<Placed> {
        let right = Pose::HOME.rotation() * Vec3::X;
        // A tall exhibit steps forward, so that the middles of all appear level.
        let forward_per_height = right.cross(Vec3::Y) / Pose::HOME.pitch.to_radians().tan();
        let mut row = Vec::new();
        let mut length = 0.0;
        for exhibit in &self.exhibits {
            let turn = Quat::from_rotation_y(exhibit.turn.to_radians());
            let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(exhibit.scale), turn, Vec3::ZERO);
            let placed = Placed { transform, bounds: exhibit.view.bounds(run) };
            // One that is looked at by itself keeps its neighbours out of that picture.
            let clearance = if exhibit.view.look().is_some() { 2.5 * GAP } else { 0.0 };
            let [before, after] = [-right, right]
                .map(|side| placed.corners().iter().map(|corner| corner.dot(side)).fold(0.0, f32::max) + clearance);
            row.push((placed, exhibit.at, length + before));
            length += before + after + GAP;
        }
        // The three wide views of memory would be tiny in a row, so the middle one stands in front of the others.
        let is_wedge =
            matches!(&self.exhibits[..], all @ [_, _, _] if all.iter().all(|each| each.view.topic() == Topic::Memory));
        let place = |(index, (mut placed, at, along)): (usize, (Placed, Option<Vec3>, f32))| {
            let height = placed.transform.transform_point3(placed.bounds.centre()).y;
            let in_row = right * (along - (length - GAP) / 2.0) + forward_per_height * height;
            let in_wedge = |(across, forward): (f32, f32)| right * across + right.cross(Vec3::Y) * forward;
            let in_row = if is_wedge { in_wedge(WEDGE[index]) } else { in_row };
            placed.transform.translation = at.unwrap_or(in_row).into();
            placed
        };
        row.into_iter().enumerate().map(place).collect()
    }

    /// The scene's camera, or else the one in the room that has been entered, or else the one at home.
    pub fn pose(&self, run: &Run, viewport: &Viewport) -> Pose {
        self.camera.unwrap_or_else(|| {
            let entered =
                self.exhibits.iter().position(|each| each.view.look().is_some_and(|look| look.part.is_some()));
            if let Some(index) = entered.or((self.exhibits.len() == 1).then_some(0)) {
                return self.look_at(index, None, run, viewport);
            }
            let corners: Vec<_> = self.arrange(run).iter().flat_map(Placed::corners).collect();
            Pose::HOME.framing(&corners, viewport)
        })
    }

    /// The best look at the exhibit with this index, or at a `part` of it.
    pub fn look_at(&self, index: usize, part: Option<Aabb>, run: &Run, viewport: &Viewport) -> Pose {
        let (exhibit, placed) = (&self.exhibits[index], self.arrange(run)[index]);
        let look = exhibit.view.look();
        let pose = look.map_or(Pose::HOME, |look| Pose {
            yaw: look.yaw + exhibit.turn,
            pitch: look.pitch,
            field: look.field,
            ..Pose::HOME
        });
        let corners = part
            .or(look.and_then(|look| look.part))
            .map_or_else(|| exhibit.view.corners(run), |part| part.corners().to_vec());
        pose.framing(
            &corners.into_iter().map(|corner| placed.transform.transform_point3(corner)).collect::<Vec<_>>(),
            viewport,
        )
    }

    /// A flat look straight at the exhibit with this index.
    pub fn head_on(&self, index: usize, run: &Run, viewport: &Viewport) -> Pose {
        let exhibit = &self.exhibits[index];
        let pitch = if exhibit.view.is_read_from_above(run) { 90.0 } else { 0.0 };
        let mut placed = self.arrange(run)[index];
        placed.bounds = exhibit.view.look().and_then(|look| look.part).unwrap_or(placed.bounds);
        Pose { yaw: exhibit.turn, pitch, ..Pose::FLAT }.framing(&placed.corners(), viewport)
    }
}
