//! What a view makes: compact marks that go to the GPU as they are, and the words around them.

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, Vec3};

use super::palette::Colour;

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
    /// A ball of light.
    Glow,
}

impl Shape {
    /// Every shape, in order.
    pub const ALL: [Self; 5] = [Self::Box, Self::Gem, Self::Pane, Self::Line, Self::Glow];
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
    /// 0, or 1 plus the code of the side from which alone it is seen.
    side: u32,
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
        Self { side: 1 + side.axis as u32 * 2 + u32::from(side.positive), ..self }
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

/// How a label looks. Where two would overlap, the earlier style stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelStyle {
    /// The name of an axis or a part.
    Name,
    /// On a plate, with a line to its point. It looks for a free side.
    Callout,
    /// A number on an axis.
    Tick,
    /// The name of a mark. It is left out when another mark stands in front of its point.
    Tag,
}

/// Words that follow a point of a drawing, and keep their size on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// The words.
    pub text: String,
    /// The point.
    pub at: Vec3,
    /// The direction in which the words stand off from it.
    pub away: Vec3,
    /// How far they stand off, in points.
    pub gap: f32,
    /// Whether they begin or end level with the point, as the entries of a list do.
    pub is_flush: bool,
    /// How they look.
    pub style: LabelStyle,
    /// Their colour.
    pub colour: Colour,
    /// They are left out until one unit of the drawing is this many points long on screen.
    pub least_scale: f32,
    /// They are left out unless the eye is on these sides of the drawing's middle.
    pub seen_from: [Option<Side>; 2],
    /// The direction of the axis that they belong to, or zero. They are left out when it is seen end-on.
    pub axis: Vec3,
}

impl Label {
    /// A label that is always shown, room permitting.
    pub fn new(style: LabelStyle, text: impl Into<String>, at: Vec3, away: Vec3) -> Self {
        let (gap, colour) = match style {
            LabelStyle::Callout => (34.0, super::palette::TEXT),
            LabelStyle::Name | LabelStyle::Tag => (4.0, super::palette::TEXT),
            LabelStyle::Tick => (4.0, super::palette::QUIET_TEXT),
        };
        Self {
            text: text.into(),
            at,
            away,
            gap,
            is_flush: false,
            style,
            colour,
            least_scale: 0.0,
            seen_from: [None; 2],
            axis: Vec3::ZERO,
        }
    }
}

/// What one colour means, or a note if it has none.
#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    /// The colour.
    pub swatch: Option<Colour>,
    /// Its meaning.
    pub text: String,
}

impl LegendEntry {
    /// The meaning of `colour`.
    pub fn new(colour: Colour, text: impl Into<String>) -> Self {
        Self { swatch: Some(colour), text: text.into() }
    }

    /// Words with no colour.
    pub fn note(text: impl Into<String>) -> Self {
        Self { swatch: None, text: text.into() }
    }
}

/// The words above and below a drawing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// What the view is.
    pub title: String,
    /// Sentences under the title.
    pub lines: Vec<(String, Colour)>,
    /// What the colours mean.
    pub legend: Vec<LegendEntry>,
}

/// A view at one moment, in its own units, with y up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    marks: [Vec<Mark>; Shape::ALL.len()],
    /// Words that follow points.
    pub labels: Vec<Label>,
    /// Words above and below.
    pub caption: Caption,
}

impl Drawing {
    /// Adds a mark.
    pub fn add(&mut self, shape: Shape, mark: Mark) {
        self.marks[shape as usize].push(mark);
    }

    /// Its marks of one shape.
    pub fn marks(&self, shape: Shape) -> &[Mark] {
        &self.marks[shape as usize]
    }

    /// The boxes and gems.
    pub fn solids(&self) -> impl Iterator<Item = &Mark> {
        self.marks(Shape::Box).iter().chain(self.marks(Shape::Gem))
    }

    /// The first solid mark along a ray, and how far along it is. Marks count as wider by `slack`
    /// for each unit of distance, but only when the ray meets no processor without that help.
    pub fn pick(&self, origin: Vec3, direction: Vec3, slack: f32) -> Option<(&Mark, f32)> {
        let first = |slack: f32| {
            let hits = self.solids().filter(|mark| slack == 0.0 || mark.processor().is_some()).filter_map(|mark| {
                let wider = Mark { reach: mark.reach + slack * mark.centre.distance(origin), ..*mark };
                Some((mark, wider.bounds().hit(origin, direction)?))
            });
            hits.min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let exact = first(0.0);
        let in_front = |near: &(&Mark, f32)| exact.is_none_or(|exact| near.1 <= exact.1);
        exact.filter(|(mark, _)| mark.processor().is_some()).or_else(|| first(slack).filter(in_front)).or(exact)
    }
}
