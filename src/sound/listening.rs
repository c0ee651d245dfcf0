//! Where the listener is, whom they attend to, and how time passes for them.

use glam::Vec3;

use crate::views::Motion;

/// How the clock moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pace {
    /// It stands still, or is moved by hand. Each change sounds for a moment, and then fades.
    #[default]
    Paused,
    /// It runs, and the sound is sustained.
    Playing {
        /// How much of the run passes in a real second. At 0 there are no clicks.
        nanos_per_second: f64,
    },
}

/// Everything about the listener that the sound depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listening<'a> {
    /// Where the sound comes from: x to the listener's right, y up and -z ahead, in half widths of
    /// a room. Without it the sound is centred.
    pub source: Option<Vec3>,
    /// Only these processors are heard. They are still compared with all.
    pub among: Option<&'a [u32]>,
    /// From 1 down to 0, when all processors have aged away.
    pub presence: f32,
    /// How the clock moves.
    pub pace: Pace,
    /// How the springs move, if they are shown. The chord then follows them in place of the metric.
    pub motion: Option<Motion>,
}

impl Default for Listening<'_> {
    fn default() -> Self {
        Self { source: None, among: None, presence: 1.0, pace: Pace::Paused, motion: None }
    }
}
