//! The geometry of a wedge.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{FloatExt, Vec3, Vec3Swizzles};

use super::Aabb;

/// How far outside a face a point on it may be, for rounding.
const SKIN: f32 = 2e-3;

/// A part of a ring that lies flat. Angles are in radians, clockwise from the back as seen from above.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sector {
    /// The middle of the ring, level with its underside.
    pub hub: Vec3,
    /// The inner radius.
    pub inner: f32,
    /// The outer radius at the start and at the end. It changes evenly between them.
    pub outer: [f32; 2],
    /// The start, and the end, which is up to a full turn further.
    pub angles: [f32; 2],
    /// How thick it is.
    pub height: f32,
}

impl Sector {
    /// The direction from the hub at `angle`.
    pub fn direction(angle: f32) -> Vec3 {
        Vec3::new(angle.sin(), 0.0, -angle.cos())
    }

    /// The angle that it spans.
    pub fn sweep(&self) -> f32 {
        self.angles[1] - self.angles[0]
    }

    /// The part between two `shares` of its sweep.
    pub(super) fn part(self, shares: [f32; 2]) -> Self {
        let between = |[from, to]: [f32; 2]| shares.map(|share| from.lerp(to, share));
        Self { outer: between(self.outer), angles: between(self.angles), ..self }
    }

    pub(super) fn towards(self, other: Self, share: f32) -> Self {
        let both = |from: [f32; 2], to: [f32; 2]| [0, 1].map(|end| from[end].lerp(to[end], share));
        Self {
            hub: self.hub.lerp(other.hub, share),
            inner: self.inner.lerp(other.inner, share),
            outer: both(self.outer, other.outer),
            angles: both(self.angles, other.angles),
            height: self.height.lerp(other.height, share),
        }
    }

    fn turn_to(&self, angle: f32) -> f32 {
        (angle - self.angles[0]).rem_euclid(TAU)
    }

    pub(super) fn bounds(&self) -> Aabb {
        let quarters = [0.0, 1.0, 2.0, 3.0].map(|quarter| quarter * FRAC_PI_2);
        let angles = quarters.into_iter().filter(|&angle| self.turn_to(angle) < self.sweep()).chain(self.angles);
        let radii = [self.inner, self.outer[0].max(self.outer[1])];
        let points = angles.flat_map(|angle| radii.map(|radius| self.hub + Self::direction(angle) * radius));
        let uprights = points.map(|foot| Aabb { min: foot, max: foot + Vec3::Y * self.height });
        uprights.reduce(Aabb::union).unwrap_or_default()
    }

    /// Whether it holds the point at `offset` from the hub.
    fn holds(&self, offset: Vec3) -> bool {
        let radius = offset.xz().length();
        let slack = SKIN / radius.max(SKIN);
        let turn = self.turn_to(offset.x.atan2(-offset.z) + slack) - slack;
        let outer = self.outer[0].lerp(self.outer[1], turn / self.sweep().max(f32::EPSILON));
        (-SKIN..=self.height + SKIN).contains(&offset.y)
            && (self.inner - SKIN..=outer + SKIN).contains(&radius)
            && turn <= self.sweep() + slack
    }

    /// How far along a ray it begins, if the ray meets it. A rim that flares is met only on its flat faces.
    pub(super) fn hit(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        // From a far eye, the squares below would lose their digits.
        let skipped = (self.hub - origin).dot(direction) / direction.length_squared();
        let from = origin + direction * skipped - self.hub;
        let caps = [0.0, self.height].map(|level| (level - from.y) / direction.y);
        let ends = self.angles.map(|angle| Self::direction(angle + FRAC_PI_2));
        let ends = ends.map(|normal| -from.dot(normal) / direction.dot(normal));
        let (square, half) = (direction.xz().length_squared(), from.xz().dot(direction.xz()));
        let rims = [self.inner, self.outer[0]].into_iter().flat_map(|radius| {
            let root = (half * half - square * (from.xz().length_squared() - radius * radius)).sqrt();
            [(-half - root) / square, (-half + root) / square]
        });
        let on_faces = rims.chain(caps).chain(ends).filter(|&along| self.holds(from + direction * along));
        on_faces.map(|along| along + skipped).filter(|&along| along >= 0.0).reduce(f32::min)
    }
}
