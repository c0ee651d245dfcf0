//! The parts that all voices are made of.

use std::f32::consts::TAU;

/// Far below the last bit of a 16-bit sample.
const INAUDIBLE: f32 = 1e-5;

/// A parameter that eases towards its target, through two filters so that not even its slope jumps.
#[derive(Clone, Copy, Default)]
pub(super) struct Glide {
    target: f32,
    halfway: f32,
    value: f32,
}

impl Glide {
    pub fn aim(&mut self, target: f32, at_once: bool) {
        self.target = target;
        if at_once {
            (self.halfway, self.value) = (target, target);
        }
    }

    /// Advances by `share` of its time constant. It gets nine tenths of the way in four of those.
    pub fn next(&mut self, share: f32) -> f32 {
        self.halfway += (self.target - self.halfway) * share;
        self.value += (self.halfway - self.value) * share;
        // Arriving makes silence exact, and keeps clear of slow subnormal numbers.
        self.aim(self.target, (self.target - self.value).abs() + (self.target - self.halfway).abs() < INAUDIBLE);
        self.value
    }

    pub fn is_zero(self) -> bool {
        self.value == 0.0
    }
}

/// The phase of an oscillator. It wraps by itself, and is as exact after hours as at the start.
#[derive(Clone, Copy, Default)]
pub(super) struct Phase(u32);

impl Phase {
    const TURN: f32 = 4_294_967_296.0;

    /// Advances by `turns`, and returns the share of a turn that it is at.
    pub fn next(&mut self, turns: f32) -> f32 {
        self.0 = self.0.wrapping_add((turns * Self::TURN) as u32);
        self.0 as f32 / Self::TURN
    }

    pub fn next_sine(&mut self, turns: f32) -> f32 {
        (self.next(turns) * TAU).sin()
    }
}

/// A signal's recent past.
pub(super) struct Delay {
    samples: Vec<f32>,
    oldest: usize,
}

impl Delay {
    pub fn new(frames: usize) -> Self {
        Self { samples: vec![0.0; frames.max(1)], oldest: 0 }
    }

    pub fn push(&mut self, sample: f32) {
        self.samples[self.oldest] = sample;
        self.oldest = if self.oldest + 1 == self.samples.len() { 0 } else { self.oldest + 1 };
    }

    pub fn oldest(&self) -> f32 {
        self.samples[self.oldest]
    }

    /// The signal `frames` before the last one pushed. That is at most its length less two.
    pub fn ago(&self, frames: f32) -> f32 {
        let at = |back: usize| self.samples[(self.oldest + self.samples.len() - 1 - back) % self.samples.len()];
        let (newer, older) = (at(frames as usize), at(frames as usize + 1));
        newer + (older - newer) * frames.fract()
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }
}

/// A gentle filter that takes off what is above a frequency.
#[derive(Clone, Copy)]
pub(super) struct LowPass {
    share: f32,
    value: f32,
}

impl LowPass {
    pub fn new(hertz: f32, step: f32) -> Self {
        Self { share: 1.0 - (-TAU * hertz * step).exp(), value: 0.0 }
    }

    pub fn next(&mut self, sample: f32) -> f32 {
        self.value += (sample - self.value) * self.share;
        self.value
    }
}
