//! The compact records that go to the GPU as they are.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Aabb, Side};
use crate::views::palette::Colour;

/// The form of a mark. Solid forms come first, and the others are blended over them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A solid box.
    Box,
    /// A solid octahedron.
    Gem,
    /// A flat, see-through rectangle: a box of which one size is 0.
    Pane,
    /// A line of constant width on screen.
    Line,
    /// A point of light, which solid marks hide.
    Spark,
    /// A ball of light that shines through everything.
    Glow,
}

impl Shape {
    /// Every shape, in order.
    pub const ALL: [Self; 6] = [Self::Box, Self::Gem, Self::Pane, Self::Line, Self::Spark, Self::Glow];
}

/// One small thing in a drawing. `marks.wgsl` reads the same layout.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Mark {
    /// Its middle.
    pub centre: Vec3,
    /// Its colour.
    pub colour: Colour,
    /// From its middle to a corner, or to an end of a line.
    pub reach: Vec3,
    /// The processor that it stands for, plus 1. It is 0 for scenery.
    subject: u32,
    /// The width of a line, in points.
    width: f32,
    /// From 0 to 1, how far it shines by itself instead of being shaded.
    radiance: f32,
    /// 1 if it is soft: see [`Mark::soft`].
    softness: f32,
    /// In three bits, 0 or 1 plus the code of the side from which alone it is seen. Then whether it is hazy, and yields.
    sight: u32,
}

impl Mark {
    /// A mark around `centre`.
    pub fn new(centre: Vec3, reach: Vec3, colour: Colour) -> Self {
        Self { centre, colour, reach, ..Self::zeroed() }
    }

    /// A line between two points.
    pub fn line(from: Vec3, to: Vec3, width: f32, colour: Colour) -> Self {
        Self { width, ..Self::new(from.midpoint(to), (to - from) / 2.0, colour) }
    }

    /// Makes it stand for `processor`, for hover and selection.
    pub fn of(self, processor: u32) -> Self {
        Self { subject: processor + 1, ..self }
    }

    /// Makes it shine.
    pub fn radiant(self, radiance: f32) -> Self {
        Self { radiance, ..self }
    }

    /// Makes a pane or a line fade out towards its rim. Soft boxes that are thinner than a pixel
    /// are thinned out at random, as a lattice of them would make false stripes.
    pub fn soft(self) -> Self {
        Self { softness: 1.0, ..self }
    }

    /// Hides it from all but one side.
    pub fn seen_from(self, side: Side) -> Self {
        Self { sight: self.sight | (1 + side.axis as u32 * 2 + u32::from(side.positive)), ..self }
    }

    /// Makes a blended mark fade quickly with depth, so that of many behind each other the first is read.
    pub fn hazy(self) -> Self {
        Self { sight: self.sight | 8, ..self }
    }

    /// Makes a blended mark faint, and clear where it is nearer than what the camera looks at.
    pub fn yielding(self) -> Self {
        Self { sight: self.sight | 16, ..self }
    }

    /// The processor that it stands for.
    pub fn processor(&self) -> Option<u32> {
        self.subject.checked_sub(1)
    }

    /// The box around it.
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.centre - self.reach.abs(), max: self.centre + self.reach.abs() }
    }
}
