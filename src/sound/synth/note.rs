//! The pitch of one voice, as it follows the data.

use super::signal::Glide;
use crate::sound::Snap;

const GLIDE_SECONDS: f32 = 0.025;
/// Changes of up to this many semitones are followed slowly, or jitter would make a steady run warble.
const JITTER: f32 = 0.5;
const SETTLE_SECONDS: f32 = 0.6;

/// A note, in semitones above the lowest.
#[derive(Default)]
pub(super) struct Note {
    wanted: f32,
    /// How far it still is from `wanted`, on purpose.
    lag: f32,
    glide: Glide,
}

impl Note {
    pub fn aim(&mut self, pitch: f32, snap: Snap, at_once: bool) {
        let wanted = snap.note(pitch, (!at_once).then_some(self.wanted));
        let most_lag = if at_once || snap != Snap::Off { 0.0 } else { JITTER };
        self.lag = (self.lag + (self.wanted - wanted)).clamp(-most_lag, most_lag);
        self.wanted = wanted;
        self.glide.aim(wanted, at_once);
    }

    pub fn next(&mut self, step: f32) -> f32 {
        self.lag *= if self.lag.abs() > 1e-4 { 1.0 - step / SETTLE_SECONDS } else { 0.0 };
        self.glide.aim(self.wanted + self.lag, false);
        self.glide.next(step / GLIDE_SECONDS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jitter_is_steadied_and_a_lasting_change_is_reached() {
        let mut note = Note::default();
        note.aim(0.5, Snap::Off, true);
        let mut after = |semitones: f32, milliseconds| {
            note.aim(semitones / 24.0, Snap::Off, false);
            (0..milliseconds).fold(0.0, |_, _| note.next(0.001))
        };
        assert!(after(12.4, 200) < 12.12);
        assert!(after(20.0, 200) > 19.5);
        assert!((after(20.0, 3000) - 20.0).abs() < 0.01);
    }
}
