//! A little reverberation, after Schroeder: echoes side by side, then diffusers in a row.

use super::signal::{Delay, LowPass};

const ECHO_SECONDS: [f32; 4] = [0.0313, 0.0379, 0.0431, 0.0497];
const DIFFUSER_SECONDS: [f32; 2] = [0.0051, 0.0017];
/// The right ear's room is this much larger, which gives the sound its width.
const STRETCH: f32 = 1.043;
const FEEDBACK: f32 = 0.72;
const DIFFUSION: f32 = 0.6;
const DAMPING_HZ: f32 = 3000.0;
/// Any more, and the room's resonances would move a held note from side to side.
const WET: f32 = 0.04;

/// The room as one ear hears it.
pub(super) struct Room {
    echoes: [(Delay, LowPass); ECHO_SECONDS.len()],
    diffusers: [Delay; DIFFUSER_SECONDS.len()],
}

impl Room {
    pub fn new(ear: i32, step: f32) -> Self {
        let delay = |seconds: f32| Delay::new((seconds * STRETCH.powi(ear) / step) as usize);
        Self {
            echoes: ECHO_SECONDS.map(|seconds| (delay(seconds), LowPass::new(DAMPING_HZ, step))),
            diffusers: DIFFUSER_SECONDS.map(delay),
        }
    }

    pub fn next(&mut self, dry: f32) -> f32 {
        let mut wet = 0.0;
        for (delay, damping) in &mut self.echoes {
            let echo = damping.next(delay.oldest());
            delay.push(dry + echo * FEEDBACK);
            wet += echo;
        }
        for delay in &mut self.diffusers {
            let (delayed, fed) = (delay.oldest(), wet + delay.oldest() * DIFFUSION);
            delay.push(fed);
            wet = delayed - fed * DIFFUSION;
        }
        dry + wet * WET
    }

    pub fn clear(&mut self) {
        self.echoes.iter_mut().map(|(delay, _)| delay).chain(&mut self.diffusers).for_each(Delay::clear);
    }
}
