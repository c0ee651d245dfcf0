//! Where the sound comes from: the far ear hears it softer and later, and from behind it is darker.

use glam::Vec3;

use super::signal::{Delay, Glide, LowPass};

/// The share of its power that the far ear loses: 12 dB below the near one, but never deaf.
const SHADOW: f32 = 0.88;
const EAR_TO_EAR_SECONDS: f32 = 0.0006;
const DARK_HZ: f32 = 450.0;
/// A source nearer than this loses its direction, so that it can pass through the listener.
const HEAD: f32 = 0.2;
const GLIDE_SECONDS: f32 = 0.025;

pub(super) struct Place {
    /// From -1 on the left to 1 on the right.
    side: Glide,
    /// From 0 ahead or beside to 1 straight behind.
    behind: Glide,
    level: Glide,
    dark: LowPass,
    past: Delay,
}

impl Place {
    pub fn new(step: f32) -> Self {
        let [side, behind, level] = Default::default();
        let past = Delay::new((EAR_TO_EAR_SECONDS / step) as usize + 3);
        Self { side, behind, level, dark: LowPass::new(DARK_HZ, step), past }
    }

    pub fn aim(&mut self, source: Option<Vec3>, at_once: bool) {
        let source = source.unwrap_or(Vec3::ZERO);
        let direction = source / source.length().max(HEAD);
        self.side.aim(direction.x, at_once);
        self.behind.aim(direction.z.max(0.0), at_once);
        // Distance only softens it: a far source must still lead the way.
        self.level.aim(0.5 + 0.5 / source.length().max(1.0), at_once);
    }

    pub fn next(&mut self, sample: f32, step: f32) -> [f32; 2] {
        let share = step / GLIDE_SECONDS;
        let (side, behind, level) = (self.side.next(share), self.behind.next(share), self.level.next(share));
        self.past.push((sample + (self.dark.next(sample) * 0.85 - sample) * behind) * level);
        [side, -side]
            .map(|away| self.past.ago(away.max(0.0) * EAR_TO_EAR_SECONDS / step) * (1.0 - SHADOW * away).sqrt())
    }
}
