//! Boxes and sides.

use glam::{BVec3, Vec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aabb {
    /// Its lowest corner.
    pub min: Vec3,
    /// Its highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// A box of `size` that stands on the origin.
    pub fn standing(size: Vec3) -> Self {
        Self { min: size * Vec3::new(-0.5, 0.0, -0.5), max: size * Vec3::new(0.5, 1.0, 0.5) }
    }

    /// Its eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), self.max, self.min))
    }

    /// Its middle.
    pub fn centre(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// How far along a ray the box begins, if the ray meets it.
    pub fn hit(self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let (a, b) = ((self.min - origin) / direction, (self.max - origin) / direction);
        let (near, far) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        (near <= far).then_some(near)
    }
}

/// A side from which something is seen, so that a room's near walls can stay clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    /// 0, 1 or 2, for x, y or z.
    pub axis: usize,
    /// Whether the eye must be further along that axis than the thing.
    pub positive: bool,
}

impl Side {
    /// Whether an eye at `eye` is on this side of `point`.
    pub fn holds(self, eye: Vec3, point: Vec3) -> bool {
        (eye[self.axis] > point[self.axis]) == self.positive
    }
}
