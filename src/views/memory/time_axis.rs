//! A floor along which time runs from left to right.

use glam::Vec3;

use super::{between, filling, shadow};
use crate::run::time::rounded;
use crate::run::{Nanos, TimeRange};
use crate::views::palette::{self, Colour};
use crate::views::{Aabb, Drawing, Label, LabelStyle, Look, Mark, Moment, Scale, Shape};

pub(super) const LENGTH: f32 = 92.0;
pub(super) const DEPTH: f32 = 62.0;
pub(super) const HEIGHT: f32 = 16.0;
/// The floor on either side that names lie on.
const ROOM_FOR_NAMES: f32 = 18.0;
pub(super) const LOOK: Look = Look { yaw: -14.0, pitch: 38.0, field: 20.0, part: None };

pub(super) fn bounds() -> Aabb {
    Aabb::standing(Vec3::new(LENGTH + 2.0 * ROOM_FOR_NAMES, HEIGHT, DEPTH + 6.0))
}

/// What a camera must show. Tall things stand at the back, and names at the ends of the floor.
pub(super) fn corners() -> Vec<Vec3> {
    let floor = Aabb::standing(Vec3::new(LENGTH + 2.0 * ROOM_FOR_NAMES, 0.0, DEPTH)).corners();
    let others =
        [Vec3::new(LENGTH / 4.0, HEIGHT * 0.85, -DEPTH / 2.0), Vec3::new(-LENGTH / 2.0, 0.0, DEPTH / 2.0 + 5.0)];
    floor.into_iter().chain(others).collect()
}

#[derive(Clone, Copy)]
pub(super) struct TimeAxis {
    pub range: TimeRange,
    pub moment: Moment,
}

/// The back and the front of a strip along the axis.
#[derive(Clone, Copy)]
pub(super) struct Strip {
    pub back: f32,
    pub front: f32,
}

impl Strip {
    /// Strips from the back to the front of the floor, as deep as their `weights` are large, but at most `deepest`.
    pub fn share_out(weights: &[f32], deepest: f32) -> Vec<Self> {
        const GAP: f32 = 1.6;
        let gaps = GAP * weights.len().saturating_sub(1) as f32;
        let (sum, largest) = (weights.iter().sum::<f32>(), weights.iter().copied().fold(0.0, f32::max));
        let unit = ((DEPTH - gaps) / sum).min(deepest / largest);
        let mut back = -(sum * unit + gaps) / 2.0;
        let strip = |weight: &f32| {
            let strip = Self { back, front: back + weight * unit };
            back = strip.front + GAP;
            strip
        };
        weights.iter().map(strip).collect()
    }

    pub fn at(self, share: f32) -> f32 {
        self.back + (self.front - self.back) * share
    }

    /// Its part between two shares of its depth.
    pub fn part(self, from: f32, to: f32) -> Self {
        Self { back: self.at(from), front: self.at(to) }
    }

    /// The box on it between two places along the axis, and two heights.
    pub fn block(self, [left, right]: [f32; 2], [low, high]: [f32; 2]) -> Aabb {
        between(Vec3::new(left, low, self.back), Vec3::new(right, high, self.front))
    }

    /// All of its length, up to `height`.
    pub fn whole(self, height: f32) -> Aabb {
        self.block([-LENGTH / 2.0, LENGTH / 2.0], [-0.6, height])
    }

    /// The middle of its left end for a `side` of -1, and of its right end for 1.
    pub fn end(self, side: f32) -> Vec3 {
        Vec3::new(side * (LENGTH / 2.0 + 1.0), 0.0, self.at(0.5))
    }

    pub fn draw_plinth(self, drawing: &mut Drawing) {
        drawing.add(Shape::Box, filling(self.whole(0.0), palette::PLINTH));
    }
}

impl TimeAxis {
    pub fn x(&self, time: Nanos) -> f32 {
        (self.range.share(self.range.clamp(time)) as f32 - 0.5) * LENGTH
    }

    pub fn ends(&self, range: TimeRange) -> [f32; 2] {
        [self.x(range.from), self.x(range.to)]
    }

    /// Whether the window of the clock holds any of `range`.
    pub fn is_present(&self, range: TimeRange) -> bool {
        range.from < self.moment.window.to && range.to > self.moment.window.from
    }

    /// `colour`, or its shadow outside the window.
    pub fn lit(&self, colour: Colour, range: TimeRange) -> Colour {
        if self.is_present(range) { colour } else { shadow(colour) }
    }

    /// Draws the ticks in front of `strips`, and the play head across them.
    pub fn draw(&self, drawing: &mut Drawing, strips: &[Strip]) {
        let (back, front) = (strips.first().map_or(0.0, |strip| strip.back), strips.last().map_or(0.0, |s| s.front));
        let scale = Scale::around(self.range.from as f64, self.range.to as f64, 1.0);
        for time in scale.ticks().map(|tick| tick as Nanos).filter(|&time| self.range.clamp(time) == time) {
            let [from, to] = [back, front + 1.5].map(|z| Vec3::new(self.x(time), 0.03, z));
            drawing.add(Shape::Line, Mark::line(from, to, 1.0, palette::STRUCTURE.faded(0.2)));
            drawing.labels.push(Label { axis: Vec3::X, ..Label::new(LabelStyle::Tick, rounded(time), to, Vec3::Z) });
        }
        let title = Label::new(LabelStyle::Name, "time", Vec3::new(0.0, 0.0, front + 1.5), Vec3::Z);
        drawing.labels.push(Label { gap: 26.0, axis: Vec3::X, ..title });
        let now = self.moment.window.to;
        if self.moment.moving_length.is_some() && self.range.clamp(now) == now {
            let head = Strip { back, front }.block([self.x(now); 2], [0.0, HEIGHT * 0.7]);
            drawing.add(Shape::Pane, filling(head, palette::SELECTED.faded(0.05)));
            drawing.add(Shape::Line, Mark::line(head.min, head.max.with_y(0.1), 1.6, palette::SELECTED.faded(0.8)));
        }
    }
}

/// The point at `share` of the way along an arc of `height` between two points.
pub(super) fn on_arc(from: Vec3, to: Vec3, height: f32, share: f32) -> Vec3 {
    let angle = share * std::f32::consts::PI;
    from.lerp(to, (1.0 - angle.cos()) / 2.0) + Vec3::Y * height * angle.sin()
}

/// An arc that grows brighter towards its end.
pub(super) fn draw_arc(drawing: &mut Drawing, [from, to]: [Vec3; 2], height: f32, colour: Colour, opacity: f32) {
    const PIECES: u8 = 10;
    for piece in 0..PIECES {
        let [start, end] = [piece, piece + 1].map(|at| f32::from(at) / f32::from(PIECES));
        let [a, b] = [start, end].map(|share| on_arc(from, to, height, share));
        drawing.add(Shape::Line, Mark::line(a, b, 1.5, colour.faded(opacity * (0.45 + 0.55 * end))));
    }
}
