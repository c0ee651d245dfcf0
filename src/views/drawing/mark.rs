//! The compact records that go to the GPU as they are.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Aabb, Sector, Side};
use crate::views::palette::Colour;

const IS_HAZY: u32 = 8;
const YIELDS: u32 = 16;
const IS_WEDGE: u32 = 32;
/// A wedge's start or end goes on into the next one, and has no face or edge.
const JOINTS: [u32; 2] = [64, 128];
/// The widest angle over which a straight rim looks round.
const WIDEST_FACET: f32 = 0.05;
/// A small wedge needs none narrower than this.
const LEAST_CHORD: f32 = 0.4;

/// The form of a mark. Solid forms come first, and the others are blended over them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A solid box.
    Box,
    /// A solid octahedron.
    Gem,
    /// A solid sector of a ring, made by [`Mark::wedge`].
    Wedge,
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
    pub const ALL: [Self; 7] = [Self::Box, Self::Gem, Self::Wedge, Self::Pane, Self::Line, Self::Spark, Self::Glow];

    /// Whether it hides what is behind it.
    pub fn is_solid(self) -> bool {
        matches!(self, Self::Box | Self::Gem | Self::Wedge)
    }
}

/// One small thing in a drawing. `marks.wgsl` reads the same layout.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Mark {
    /// Its middle.
    pub centre: Vec3,
    /// Its colour.
    pub colour: Colour,
    /// From its middle to a corner, or to an end of a line. A wedge has half its breadth, height and sweep.
    pub reach: Vec3,
    /// The processor that it stands for, plus 1. It is 0 for scenery.
    subject: u32,
    /// The width of a line, in points, or how far the middle of a wedge is from its hub.
    width: f32,
    /// From 0 to 1, how far it shines by itself instead of being shaded.
    radiance: f32,
    /// 1 if it is soft: see [`Mark::soft`]. A wedge has the angle of its middle here.
    softness: f32,
    /// In three bits, 0 or 1 plus the code of the side from which alone it is seen. Then whether it is hazy, and yields.
    /// Then whether it is a wedge, and its two joints. The upper half is how much a wedge flares.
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

    /// A wedge that fills `sector`.
    pub fn wedge(sector: Sector, colour: Colour) -> Self {
        Self { colour, ..Self::zeroed() }.reshaped(sector)
    }

    pub(super) fn reshaped(self, sector: Sector) -> Self {
        let Sector { hub, inner, outer: [first, last], angles, height } = sector;
        let reach = Vec3::new(first.midpoint(last) - inner, height, sector.sweep()) / 2.0;
        let (radius, angle) = (inner + reach.x, angles[0].midpoint(angles[1]));
        let flare = ((last - first) / (4.0 * reach.x) * f32::from(i16::MAX)).round() as i16;
        Self {
            centre: hub + Sector::direction(angle) * radius + Vec3::Y * reach.y,
            reach,
            width: radius,
            softness: angle,
            sight: self.sight & 0xffff | IS_WEDGE | u32::from(flare as u16) << 16,
            ..self
        }
    }

    /// What it fills, if it is a wedge.
    pub fn sector(&self) -> Option<Sector> {
        let Self { centre, reach, width: radius, softness: angle, sight, .. } = *self;
        let flare = f32::from((sight >> 16) as i16) / f32::from(i16::MAX);
        (sight & IS_WEDGE != 0).then(|| Sector {
            hub: centre - Sector::direction(angle) * radius - Vec3::Y * reach.y,
            inner: radius - reach.x,
            outer: [-2.0, 2.0].map(|end| radius + reach.x * (1.0 + end * flare)),
            angles: [angle - reach.z, angle + reach.z],
            height: reach.y * 2.0,
        })
    }

    /// Makes a wedge one body with those before and after it.
    pub fn joined(self) -> Self {
        Self { sight: self.sight | JOINTS[0] | JOINTS[1], ..self }
    }

    /// A wedge in parts that are narrow enough to draw with straight rims. Any other mark has none.
    pub fn facets(self) -> impl Iterator<Item = Self> {
        self.sector().into_iter().flat_map(move |sector| {
            let widest = (LEAST_CHORD / sector.outer[0].max(sector.outer[1])).clamp(WIDEST_FACET, 0.5);
            let count = (sector.sweep() / widest).ceil().clamp(1.0, 128.0) as u32;
            (0..count).map(move |index| {
                let joints = JOINTS[0] * u32::from(index > 0) + JOINTS[1] * u32::from(index + 1 < count);
                let part = sector.part([index, index + 1].map(|end| end as f32 / count as f32));
                Self { sight: self.sight | joints, ..self }.reshaped(part)
            })
        })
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
        Self { sight: self.sight | IS_HAZY, ..self }
    }

    /// Makes a blended mark faint, and clear where it is nearer than what the camera looks at.
    pub fn yielding(self) -> Self {
        Self { sight: self.sight | YIELDS, ..self }
    }

    /// The processor that it stands for.
    pub fn processor(&self) -> Option<u32> {
        self.subject.checked_sub(1)
    }

    /// The width of a line, in points.
    pub fn line_width(&self) -> f32 {
        self.width
    }

    /// From 0 to 1, how far it shines by itself.
    pub fn radiance(&self) -> f32 {
        self.radiance
    }

    /// Whether a pane or a line fades out towards its rim.
    pub fn is_soft(&self) -> bool {
        self.softness > 0.0
    }

    /// The side from which alone it is seen.
    pub fn side(&self) -> Option<Side> {
        (self.sight & 7).checked_sub(1).map(|code| Side { axis: code as usize / 2, positive: code % 2 == 1 })
    }

    /// Whether it fades quickly with depth.
    pub fn is_hazy(&self) -> bool {
        self.sight & IS_HAZY != 0
    }

    /// Whether it is faint, to let something else be seen.
    pub fn yields(&self) -> bool {
        self.sight & YIELDS != 0
    }

    /// Whether the start and the end of a wedge go on into another.
    pub fn joints(&self) -> [bool; 2] {
        JOINTS.map(|joint| self.sight & joint != 0)
    }

    /// The box around it.
    pub fn bounds(&self) -> Aabb {
        let upright = Aabb { min: self.centre - self.reach.abs(), max: self.centre + self.reach.abs() };
        self.sector().map_or(upright, |sector| sector.bounds())
    }

    /// How far along a ray it begins. All but a wedge count as boxes that are wider by `margin`.
    pub(super) fn hit(&self, origin: Vec3, direction: Vec3, margin: f32) -> Option<f32> {
        match self.sector() {
            Some(sector) => sector.hit(origin, direction),
            None => Self { reach: self.reach + margin, ..*self }.bounds().hit(origin, direction),
        }
    }
}
