//! Where a room stands, and which metric runs along each of its directions.

use glam::Vec3;

use crate::views::Aabb;

/// Keeps the points at the ends of a scale clear of the walls, as a share of the room.
const MARGIN: f32 = 0.045;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::views) struct Room {
    pub bounds: Aabb,
    /// The index of the cloud's axis along x, y and z.
    pub axes: [Option<usize>; 3],
}

impl Room {
    /// With a metric twice, the room holds a flat plot that faces the front. With one three times, its distribution.
    pub fn new(bounds: Aabb, [across, up, deep]: [usize; 3]) -> Self {
        let axes = match () {
            () if across == up && up == deep => [Some(up), None, None],
            () if across == up => [Some(deep), Some(up), None],
            () if deep == up || deep == across => [Some(across), Some(up), None],
            () => [across, up, deep].map(Some),
        };
        Self { bounds, axes }
    }

    pub fn dimensions(&self) -> usize {
        self.axes.iter().flatten().count()
    }

    pub fn size(&self) -> f32 {
        self.bounds.max.x - self.bounds.min.x
    }

    /// The point at these shares of the three directions.
    pub fn at(&self, shares: Vec3) -> Vec3 {
        self.bounds.min + (shares * (1.0 - 2.0 * MARGIN) + MARGIN) * self.size()
    }

    /// The place of something that lies at `share` of each of the cloud's axes.
    pub fn place(&self, share: impl Fn(usize) -> f32) -> Vec3 {
        let [x, y, z] = self.axes.map(|axis| axis.map(&share));
        self.at(Vec3::new(x.unwrap_or(0.5), y.unwrap_or(0.0), z.unwrap_or(0.5)))
    }
}
