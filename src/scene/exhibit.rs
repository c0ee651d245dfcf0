//! Exhibits, and where they stand in the world.

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Pose, Scene, Viewport};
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
    /// The index of the run that it shows. Without it, and without a place, there is an exhibit for each run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<usize>,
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
        Self { view, run: None, at: None, turn: 0.0, scale: usual_scale() }
    }

    /// The same, with the settings that suit a run.
    pub fn fitted(mut view: View, subject: &Subject) -> Self {
        view.fit(subject);
        Self::new(view)
    }

    /// The index of its run.
    pub fn run_index(&self) -> usize {
        self.run.filter(|_| !self.view.spans_runs()).unwrap_or(0)
    }

    /// Its run, in a scene with this `first` one.
    pub fn subject<'a>(&self, first: &'a Subject) -> &'a Subject {
        first.member(self.run_index())
    }

    /// Whether it is the same view of another run.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.view.name() == other.view.name() && self.run_index() != other.run_index()
    }

    /// The direction from which it is best seen.
    fn direction(&self) -> Pose {
        self.view.look().map_or(Pose::HOME, |look| Pose {
            yaw: look.yaw + self.turn,
            pitch: look.pitch,
            field: look.field,
            ..Pose::HOME
        })
    }

    /// The points in the world that a camera on it must show.
    fn corners(&self, placed: Placed, first: &Subject) -> Vec<Vec3> {
        let corners = self.view.corners(&self.subject(first).run);
        corners.into_iter().map(|corner| placed.transform.transform_point3(corner)).collect()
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
    /// The direction from which the exhibits are seen, if they are all one view of several runs.
    fn direction_of_twins(&self) -> Option<Pose> {
        let (first, rest) = self.exhibits.split_first()?;
        (!rest.is_empty() && rest.iter().all(|each| each.is_twin_of(first))).then(|| first.direction())
    }

    /// Where each exhibit stands. The row runs from left to right as seen from home.
    pub fn arrange(&self, subject: &Subject) -> Vec<Placed> {
        let twins = self.direction_of_twins();
        let right = twins.unwrap_or(Pose::HOME).rotation() * Vec3::X;
        // A tall exhibit steps forward, so that the middles of all appear level. Twins stand on one line.
        let forward_per_height =
            right.cross(Vec3::Y) / Pose::HOME.pitch.to_radians().tan() * f32::from(twins.is_none());
        let mut row = Vec::new();
        let mut length = 0.0;
        for exhibit in &self.exhibits {
            let turn = Quat::from_rotation_y(exhibit.turn.to_radians());
            let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(exhibit.scale), turn, Vec3::ZERO);
            let placed = Placed { transform, bounds: exhibit.view.bounds(&exhibit.subject(subject).run) };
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

    /// The scene's camera, or else one that follows a part, or the one in the entered room, or the one at home.
    pub fn pose(&self, subject: &Subject, viewport: &Viewport) -> Pose {
        self.camera.or_else(|| self.following_pose(subject, viewport)).unwrap_or_else(|| {
            let entered =
                self.exhibits.iter().position(|each| each.view.look().is_some_and(|look| look.part.is_some()));
            if let Some(index) = entered.or((self.exhibits.len() == 1).then_some(0)) {
                return self.look_at(index, None, subject, viewport);
            }
            if let Some(direction) = self.direction_of_twins() {
                let each = self.exhibits.iter().zip(self.arrange(subject));
                let corners: Vec<_> = each.flat_map(|(exhibit, placed)| exhibit.corners(placed, subject)).collect();
                return direction.framing(&corners, viewport);
            }
            let corners: Vec<_> = self.arrange(subject).iter().flat_map(Placed::corners).collect();
            Pose::HOME.framing(&corners, viewport)
        })
    }

    /// A camera on the first part of an exhibit that asks to be followed.
    fn following_pose(&self, subject: &Subject, viewport: &Viewport) -> Option<Pose> {
        self.exhibits.iter().enumerate().find_map(|(index, exhibit)| {
            let part = exhibit.view.followed(&self.showing(exhibit, subject).inputs(subject))?;
            Some(self.look_at(index, Some(part), subject, viewport))
        })
    }

    /// The best look at the exhibit with this index, or at a `part` of it.
    pub fn look_at(&self, index: usize, part: Option<Aabb>, subject: &Subject, viewport: &Viewport) -> Pose {
        let (exhibit, placed) = (&self.exhibits[index], self.arrange(subject)[index]);
        let corners = part
            .or(exhibit.view.look().and_then(|look| look.part))
            .map_or_else(|| exhibit.corners(placed, subject), |bounds| Placed { bounds, ..placed }.corners().to_vec());
        exhibit.direction().framing(&corners, viewport)
    }

    /// A flat look straight at the exhibit with this index.
    pub fn head_on(&self, index: usize, subject: &Subject, viewport: &Viewport) -> Pose {
        let exhibit = &self.exhibits[index];
        let pitch = if exhibit.view.is_read_from_above(&exhibit.subject(subject).run) { 90.0 } else { 0.0 };
        let mut placed = self.arrange(subject)[index];
        placed.bounds = exhibit.view.look().and_then(|look| look.part).unwrap_or(placed.bounds);
        Pose { yaw: exhibit.turn, pitch, ..Pose::FLAT }.framing(&placed.corners(), viewport)
    }
}
