//! The numbers that steer the synthesiser.

use glam::Vec3;

use super::Snap;

/// How many selected processors have a voice of their own.
pub const SOLOS: usize = 4;

/// Past this, clicks merge into a hiss.
const MOST_CLICKS_PER_SECOND: f32 = 120.0;

/// What a [`Synth`](super::Synth) glides towards. The default is silence.
///
/// It owns no memory, so the audio thread can take one without allocating or freeing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mix {
    /// The amplitude of everything, from 0 to 1.
    pub gain: f32,
    /// The chord's root, from 0 to 1 over two octaves.
    pub pitch: f32,
    /// From 0, a pure chord, to 1.
    pub roughness: f32,
    /// The mean density of clicks.
    pub clicks_per_second: f32,
    /// The pitch of each solo voice that sounds, from 0 to 1.
    pub solos: [Option<f32>; SOLOS],
    /// As in [`Listening`](super::Listening).
    pub source: Option<Vec3>,
    /// The notes that pitches keep to.
    pub snap: Snap,
    /// While paused, a digest of what is heard. A new one sounds for a moment.
    pub cue: Option<u64>,
}

impl Mix {
    /// With every number in its range. A single NaN would stay in the filters for ever.
    pub(super) fn bounded(self) -> Self {
        let up_to = |most: f32, value: f32| if value > 0.0 { value.min(most) } else { 0.0 };
        Self {
            gain: up_to(1.0, self.gain),
            pitch: up_to(1.0, self.pitch),
            roughness: up_to(1.0, self.roughness),
            clicks_per_second: up_to(MOST_CLICKS_PER_SECOND, self.clicks_per_second),
            solos: self.solos.map(|solo| solo.map(|pitch| up_to(1.0, pitch))),
            source: self.source.filter(|source| source.length().is_finite()),
            ..self
        }
    }
}
