//! The voice of all processors together: a major chord in pure intervals, which spread makes beat.

use super::note::Note;
use super::signal::{Glide, Phase};
use crate::sound::Mix;
use crate::sound::tuning::hertz;

/// Each note's ratio to the root, its amplitude, and the seconds in which it swells and ebbs. The
/// swells share no period, so that a steady run never repeats itself. The root holds still.
const NOTES: [(f32, f32, f32); 7] = [
    (1.0, 0.17, f32::INFINITY),
    (0.5, 0.06, 17.9),
    (1.5, 0.075, 11.3),
    (2.0, 0.05, 7.7),
    (2.5, 0.036, 13.1),
    (3.0, 0.018, 9.7),
    (4.0, 0.007, 6.1),
];
const SWELL: f32 = 0.25;
/// At full roughness each note has a neighbour this loud beside it. The root remains the loudest.
const NEIGHBOUR: f32 = 0.8;
const ROUGHNESS_SECONDS: f32 = 0.04;

#[derive(Default)]
pub(super) struct Chord {
    note: Note,
    roughness: Glide,
    /// For each note: its own phase, its neighbour's and its swell's.
    phases: [[Phase; 3]; NOTES.len()],
}

impl Chord {
    pub fn aim(&mut self, mix: &Mix, at_once: bool) {
        self.note.aim(mix.pitch, mix.snap, at_once);
        self.roughness.aim(mix.roughness, at_once);
    }

    pub fn next(&mut self, step: f32) -> f32 {
        let note = self.note.next(step);
        let roughness = self.roughness.next(step / ROUGHNESS_SECONDS);
        let (root, beside) = (hertz(note), NEIGHBOUR * roughness.abs().sqrt().min(roughness * 4.0));
        let mut sum = 0.0;
        for ((ratio, amplitude, period), [own, neighbour, swell]) in NOTES.into_iter().zip(&mut self.phases) {
            let frequency = root * ratio;
            let mut tone = own.next_sine(frequency * step);
            if beside > 0.0 {
                tone += beside * neighbour.next_sine((frequency + beat(frequency, roughness)) * step);
            }
            sum += tone * amplitude * (1.0 + SWELL * swell.next_sine(step / period));
        }
        // The ear finds higher notes louder, and the neighbours add power. Neither should be heard as volume.
        sum * (1.15 - note / 55.0) / (1.0 + beside * beside).sqrt()
    }
}

/// From a slow waver to about a quarter of the ear's critical band, where two tones are roughest.
fn beat(frequency: f32, roughness: f32) -> f32 {
    2.0 + roughness * (16.0 + 0.02 * frequency)
}
