//! From the values of a metric to notes and frequencies.

use serde::{Deserialize, Serialize};

use crate::analysis::Unit;

/// D3. Two octaves above it a held tone is still easy on the ear, and small speakers carry its chord.
const LOWEST_HZ: f32 = 146.83;
const SEMITONES: f32 = 24.0;
/// Another note must be this many semitones nearer before it takes over, or a value between two would trill.
const RELUCTANCE: f32 = 0.4;
/// Two octaves span at least this share of a metric's size, so that noise is not a melody.
const LEAST_SPAN: f64 = 0.5;
/// A share of time that is always small is still judged against this much of the window.
const LEAST_SHARE: f64 = 0.6;

/// The musical scale that pitches keep to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Snap {
    /// None: pitch glides freely.
    #[default]
    Off,
    /// D, E, F♯, A and B.
    Pentatonic,
    /// D major.
    Major,
    /// Every semitone.
    Chromatic,
}

impl Snap {
    pub(super) const ALL: [Self; 4] = [Self::Off, Self::Pentatonic, Self::Major, Self::Chromatic];

    pub(super) fn name(self) -> &'static str {
        ["off", "pentatonic", "major", "chromatic"][self as usize]
    }

    /// The note for `pitch`, in semitones above the lowest, of a voice that may be holding a note.
    pub(super) fn note(self, pitch: f32, held: Option<f32>) -> f32 {
        let degrees: &[u8] = match self {
            Self::Off => &[],
            Self::Pentatonic => &[0, 2, 4, 7, 9],
            Self::Major => &[0, 2, 4, 5, 7, 9, 11],
            Self::Chromatic => &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11],
        };
        let free = pitch * SEMITONES;
        let cost = |&note: &f32| (note - free).abs() - if held == Some(note) { RELUCTANCE } else { 0.0 };
        let notes = (0..=SEMITONES as u8).filter(|note| degrees.contains(&(note % 12))).map(f32::from);
        notes.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(free)
    }
}

pub(super) fn hertz(note: f32) -> f32 {
    LOWEST_HZ * (note / 12.0).exp2()
}

/// The values of a metric that the two octaves stand for.
pub(super) struct Compass {
    middle: f64,
    span: f64,
    /// What a difference between two values is large or small against.
    pub size: f64,
}

impl Compass {
    pub fn new(unit: Unit, (low, high): (f64, f64)) -> Self {
        let least = if unit == Unit::Share { LEAST_SHARE } else { f64::MIN_POSITIVE };
        let size = low.abs().max(high.abs()).max(least);
        Self { middle: low.midpoint(high), span: (high - low).max(size * LEAST_SPAN), size }
    }

    /// From 0 to 1.
    pub fn pitch(&self, value: f64) -> f32 {
        (0.5 + (value - self.middle) / self.span).clamp(0.0, 1.0) as f32
    }
}

#[cfg(test)]
#[expect(clippy::float_cmp, reason = "these values are exact")]
mod tests {
    use super::*;

    #[test]
    fn a_wide_range_fills_the_octaves_and_noise_does_not() {
        let pitches = |ends: [f64; 2]| ends.map(|end| Compass::new(Unit::Plain, ends.into()).pitch(end));
        assert_eq!(pitches([10.0, 100.0]), [0.0, 1.0]);
        assert_eq!(pitches([99.0, 100.0]), [0.49, 0.51]);
        assert_eq!(pitches([0.0, 0.0]), [0.5, 0.5]);
    }

    #[test]
    fn a_value_between_two_notes_stays_with_the_one_it_has() {
        let notes = [(5.6, 4.0), (5.4, 7.0), (5.8, 4.0), (23.9, 0.0)];
        assert_eq!(notes.map(|(free, held)| Snap::Pentatonic.note(free / 24.0, Some(held))), [4.0, 7.0, 7.0, 24.0]);
    }
}
