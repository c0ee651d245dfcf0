//! The upright sheet on which time runs from left to right.

use glam::{Vec2, Vec3};

use crate::run::time::{TimeUnit, exact};
use crate::run::{Nanos, TimeRange};
use crate::views::palette::{self, Colour};
use crate::views::{Aabb, Drawing, Gesture, Label, LabelStyle, Look, Mark, Moment, Scale, Shape};

pub const LEFT: f32 = -78.0;
pub const RIGHT: f32 = 88.0;
pub const BOTTOM: f32 = 4.0;
pub const TOP: f32 = 68.0;
pub const WIDTH: f32 = RIGHT - LEFT;
pub const LOOK: Look = Look::FRONT;
/// About a pixel of a small window.
pub const HAIR: f32 = 0.15;
const SHORTEST_RANGE: Nanos = 10;

pub fn bounds() -> Aabb {
    Aabb::standing(Vec3::new(2.0 * RIGHT, TOP + 3.0, 1.0))
}

pub fn area([left, right]: [f32; 2], [bottom, top]: [f32; 2]) -> Aabb {
    Aabb { min: Vec3::new(left, bottom, 0.0), max: Vec3::new(right, top, 0.0) }
}

/// Later fills lie over earlier ones.
pub fn fill(drawing: &mut Drawing, area: Aabb, colour: Colour) {
    let reach = (area.max - area.min) / 2.0;
    if reach.x > 0.0 && reach.y > 0.0 {
        drawing.add(Shape::Pane, Mark::new(area.centre(), reach, colour));
    }
}

pub fn stroke(drawing: &mut Drawing, [from, to]: [Vec2; 2], width: f32, colour: Colour) {
    drawing.add(Shape::Line, Mark::line(from.extend(0.0), to.extend(0.0), width, colour));
}

/// Words in the margin at the left.
pub fn side_label(text: impl Into<String>, y: f32) -> Label {
    Label { is_flush: true, ..Label::new(LabelStyle::Tick, text, Vec3::new(LEFT - 1.6, y, 0.0), Vec3::NEG_X) }
}

pub fn foot_label(text: impl Into<String>, x: f32) -> Label {
    Label::new(LabelStyle::Tick, text, Vec3::new(x, BOTTOM - 0.6, 0.0), Vec3::NEG_Y)
}

pub fn sheet() -> Drawing {
    let mut drawing = Drawing::default();
    drawing.jumps = true;
    let back = area([LEFT, RIGHT], [BOTTOM, TOP]);
    let reach = ((back.max - back.min) / 2.0).with_z(0.2);
    drawing.add(Shape::Box, Mark::new(back.centre() - Vec3::Z * 0.3, reach, palette::PAPER).radiant(1.0));
    drawing
}

/// Round times in `range`, about `count` of them.
pub fn ticks(range: TimeRange, count: f64) -> impl Iterator<Item = Nanos> {
    let step = Scale::round_step((range.length() as f64 / count).max(1.0)) as Nanos;
    ((range.from + step - 1) / step..=range.to / step).map(move |index| index * step)
}

/// The range that spans the sheet.
#[derive(Clone, Copy)]
pub struct TimeAxis(pub TimeRange);

impl TimeAxis {
    /// Where `time` is, or the edge beyond which it lies.
    pub fn x(self, time: Nanos) -> f32 {
        LEFT + self.0.share(self.0.clamp(time)) as f32 * WIDTH
    }

    pub fn time(self, x: f32) -> Nanos {
        self.0.at(f64::from((x - LEFT) / WIDTH))
    }

    /// The two ends of `range`, far enough apart to be seen.
    pub fn ends(self, range: TimeRange) -> [f32; 2] {
        let left = self.x(range.from).min(RIGHT - HAIR);
        [left, self.x(range.to).max(left + HAIR)]
    }

    /// The range with every digit, as a rounded one says nothing at a deep zoom.
    pub fn in_words(self) -> String {
        if self.0.length() > self.0.to / 100 {
            return self.0.to_string();
        }
        format!("{} from {}", exact(self.0.length()), exact(self.0.from))
    }

    /// The ticks, and the play head with its window.
    pub fn draw(self, drawing: &mut Drawing, moment: Moment) {
        for time in ticks(self.0, 11.0) {
            let x = self.x(time);
            stroke(drawing, [BOTTOM - 0.8, TOP].map(|y| Vec2::new(x, y)), 1.0, palette::TEXT.faded(0.06));
            let unit = TimeUnit::suiting(self.0.to).symbol();
            drawing.labels.push(foot_label(if time == 0 { format!("0 {unit}") } else { exact(time) }, x));
        }
        if moment.moving_length.is_some() {
            let ends = self.ends(moment.window);
            fill(drawing, area(ends, [TOP + 0.2, TOP + 0.8]), palette::SELECTED.faded(0.3));
            stroke(drawing, [BOTTOM, TOP + 1.4].map(|y| Vec2::new(ends[1], y)), 2.0, palette::SELECTED);
        }
    }

    /// The range after a `gesture`, inside the `whole` run.
    pub fn steered(self, gesture: Gesture, whole: TimeRange) -> TimeRange {
        match gesture {
            Gesture::Zoom { at, factor } if at.x >= LEFT => {
                let wanted = self.0.length() as f64 / f64::from(factor);
                // Rounding to the nearest would hold a short range still under a gentle wheel.
                let length = (if factor > 1.0 { wanted.floor() } else { wanted.ceil() } as Nanos).max(SHORTEST_RANGE);
                let before = f64::from((at.x - LEFT) / WIDTH) * length.min(whole.length()) as f64;
                placed(self.time(at.x) - before.round() as Nanos, length, whole)
            }
            Gesture::Pan { from, to } => {
                let offset = |x: f32| (f64::from((x - LEFT) / WIDTH) * self.0.length() as f64).round() as Nanos;
                placed(self.0.from.saturating_add(offset(from.x).saturating_sub(offset(to.x))), self.0.length(), whole)
            }
            _ => self.0,
        }
    }
}

/// A range of `length` that begins as near to `from` as the `whole` run allows.
pub fn placed(from: Nanos, length: Nanos, whole: TimeRange) -> TimeRange {
    let length = length.min(whole.length());
    let from = from.clamp(0, whole.to - length);
    TimeRange::new(from, from + length)
}
