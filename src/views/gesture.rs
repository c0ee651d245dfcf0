//! What the pointer and the keys ask of a view that has a time axis.

use glam::Vec2;

/// Points are across and up in the drawing's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture {
    /// Magnifying time, or the rows if the pointer is on their names.
    Zoom {
        /// The point that stays.
        at: Vec2,
        /// How many times larger things become.
        factor: f32,
    },
    /// Magnifying the rows.
    ZoomRows {
        /// The point that stays.
        at: Vec2,
        /// How many times larger they become.
        factor: f32,
    },
    /// Moving what is at one point to another.
    Pan {
        /// Where it is.
        from: Vec2,
        /// Where it goes.
        to: Vec2,
    },
    /// Measuring the time between two points.
    Measure {
        /// The first.
        from: Vec2,
        /// The second.
        to: Vec2,
    },
    /// Going to the next thing, or back if it is negative.
    Step(i32),
}
