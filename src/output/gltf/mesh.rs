//! Triangles with a colour at each corner.

use glam::{Vec2, Vec3, Vec4};

use crate::views::Aabb;

/// The corners of a quad in order round it, each from -1 to 1.
pub(super) const QUAD: [Vec2; 4] = [Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)];

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub at: Vec3,
    /// Linear, and not premultiplied.
    pub colour: Vec4,
    /// Its place in the texture, which solids do not use.
    pub texel: Vec2,
}

impl Corner {
    pub fn solid(at: Vec3, colour: Vec4) -> Self {
        Self { at, colour: colour.with_w(1.0), texel: Vec2::ZERO }
    }
}

#[derive(Default)]
pub(super) struct Mesh {
    pub positions: Vec<Vec3>,
    pub colours: Vec<[u16; 4]>,
    pub texels: Vec<Vec2>,
    pub indexes: Vec<u32>,
}

impl Mesh {
    /// Adds a flat, convex face that is seen from the side that `front` points to, or else from both.
    pub fn face<const N: usize>(&mut self, corners: [Corner; N], front: Option<Vec3>) {
        let normal = (corners[2].at - corners[0].at).cross(corners[N - 1].at - corners[1].at);
        if !normal.is_finite() || normal == Vec3::ZERO {
            return;
        }
        let first = self.positions.len() as u32;
        for Corner { at, colour, texel } in corners {
            self.positions.push(at);
            self.colours.push((colour * f32::from(u16::MAX)).round().as_u16vec4().to_array());
            self.texels.push(texel);
        }
        let is_anticlockwise = front.map(|front| normal.dot(front) > 0.0);
        for next in first + 1..first + N as u32 - 1 {
            if is_anticlockwise != Some(false) {
                self.indexes.extend([first, next, next + 1]);
            }
            if is_anticlockwise != Some(true) {
                self.indexes.extend([first, next + 1, next]);
            }
        }
    }

    pub fn bounds(&self) -> Option<Aabb> {
        super::around(self.positions.iter().copied())
    }
}

/// All that is see-through is one mesh, since a viewer blends the triangles of a mesh in their order, as the window does.
#[derive(Default)]
pub(super) struct Body {
    pub solid: Mesh,
    pub veil: Mesh,
}
