//! Message traffic: soft ticks at random times, like rain on leaves.

use std::f32::consts::TAU;

use fastrand::Rng;

/// A tick that falls due while this many sound is left out.
const AT_ONCE: usize = 4;
const SECONDS: f32 = 0.009;
const LOWEST_HZ: f32 = 1300.0;
const AMPLITUDE: f32 = 0.11;

#[derive(Clone, Copy)]
struct Tick {
    seconds: f32,
    hertz: f32,
    amplitude: f32,
}

pub(super) struct Clicks {
    random: Rng,
    ticks: [Option<Tick>; AT_ONCE],
}

impl Clicks {
    pub fn new() -> Self {
        Self { random: Rng::with_seed(1), ticks: [None; AT_ONCE] }
    }

    pub fn next(&mut self, per_second: f32, step: f32) -> f32 {
        if self.random.f32() < per_second * step
            && let Some(free) = self.ticks.iter_mut().find(|tick| tick.is_none())
        {
            // A dense shower is made of finer drops, so that it stays behind the chord.
            let amplitude = AMPLITUDE * (0.45 + 0.55 * self.random.f32()) / (1.0 + per_second / 60.0).sqrt();
            *free = Some(Tick { seconds: 0.0, hertz: LOWEST_HZ * self.random.f32().exp2(), amplitude });
        }
        let mut sum = 0.0;
        for slot in &mut self.ticks {
            let Some(tick) = slot else { continue };
            let through = tick.seconds / SECONDS;
            // It rises from zero and returns there, both with no slope, and peaks at 1 a quarter of the way.
            let envelope = (through * (1.0 - through).powi(3) * 256.0 / 27.0).powi(2);
            sum += tick.amplitude * envelope * (TAU * tick.hertz * tick.seconds).sin();
            tick.seconds += step;
            slot.take_if(|tick| tick.seconds >= SECONDS);
        }
        sum
    }
}
