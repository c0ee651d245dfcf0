//! The voice of one selected processor: a note that is struck again and again, an octave above the chord's range.

use std::f32::consts::TAU;

use super::note::Note;
use super::signal::{Glide, Phase};
use crate::sound::tuning::hertz;
use crate::sound::{SOLOS, Snap};

const AMPLITUDE: f32 = 0.13;
const FADE_SECONDS: f32 = 0.02;

struct Timbre {
    strokes_per_second: f32,
    /// The share of a stroke in which it rises.
    rise: f32,
    /// The amplitudes of the second and third harmonic.
    overtones: [f32; 2],
}

/// A bell, a reed, a flute and a harp, as the legend calls them. Each has its own rhythm too.
const TIMBRES: [Timbre; SOLOS] = [
    Timbre { strokes_per_second: 2.0, rise: 0.02, overtones: [0.25, 0.12] },
    Timbre { strokes_per_second: 3.0, rise: 0.2, overtones: [0.0, 0.3] },
    Timbre { strokes_per_second: 1.5, rise: 0.4, overtones: [0.06, 0.0] },
    Timbre { strokes_per_second: 4.0, rise: 0.04, overtones: [0.45, 0.05] },
];

pub(super) struct Solo {
    timbre: &'static Timbre,
    note: Note,
    level: Glide,
    tone: Phase,
    stroke: Phase,
}

impl Solo {
    pub fn new(index: usize) -> Self {
        let (note, level, tone, stroke) = Default::default();
        Self { timbre: &TIMBRES[index], note, level, tone, stroke }
    }

    pub fn aim(&mut self, pitch: Option<f32>, snap: Snap, at_once: bool) {
        let is_new = at_once || self.level.is_zero();
        if is_new {
            self.stroke = Phase::default();
        }
        if let Some(pitch) = pitch {
            self.note.aim(pitch, snap, is_new);
        }
        self.level.aim(f32::from(pitch.is_some()), at_once);
    }

    pub fn next(&mut self, step: f32) -> f32 {
        let level = self.level.next(step / FADE_SECONDS);
        if self.level.is_zero() {
            return 0.0;
        }
        let Timbre { strokes_per_second, rise, overtones: [second, third] } = *self.timbre;
        let note = self.note.next(step);
        let through = self.stroke.next(strokes_per_second * step);
        let risen = (through / rise).min(1.0);
        let fallen = ((through - rise) / (1.0 - rise)).max(0.0);
        let envelope = risen * risen * (3.0 - 2.0 * risen) * (1.0 - fallen).powi(2);
        let angle = self.tone.next(hertz(note + 12.0) * step) * TAU;
        // Overtones die first, as on a real instrument.
        let tone = angle.sin() + envelope * (second * (2.0 * angle).sin() + third * (3.0 * angle).sin());
        tone * envelope * level * AMPLITUDE * (1.15 - note / 45.0)
    }
}
