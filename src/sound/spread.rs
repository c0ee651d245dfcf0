//! How far processors are from what is usual, and how rough that sounds.

use crate::analysis::{Each, median};
use crate::run::{Kind, Run};

/// Up to this share of a metric's size, spread is the jitter of a healthy run.
const CALM: f64 = 0.06;
/// With this much more, roughness is at about two thirds. It never quite saturates, so worse is heard as worse.
const ROUGH: f64 = 0.17;

/// The distances of some processors from the median of their kind.
pub(super) struct Spread {
    pub furthest: f64,
    mean: f64,
}

impl Spread {
    /// The medians are those of the whole run, so that a layer that is slow throughout is rough too. `fair` is an even
    /// sample of the `heard`.
    pub fn of(run: &Run, values: &Each<f64>, heard: &[u32], fair: &[u32]) -> Self {
        let processors = run.processors();
        let medians = Kind::ALL.map(|kind| {
            let own =
                values.pairs().filter(|&(id, _)| processors[id as usize].kind() == kind && values.cast.is_typical(id));
            median(&mut own.map(|(_, &value)| value).collect::<Vec<_>>())
        });
        let distance = |&id: &u32| (values[id as usize] - medians[processors[id as usize].kind() as usize]).abs();
        let mean = fair.iter().map(distance).map(|each| each / fair.len() as f64).sum();
        Self { furthest: heard.iter().map(distance).fold(0.0, f64::max), mean }
    }

    /// From 0 to 1. The furthest counts most, since one slow processor holds up any number of others.
    pub fn roughness(&self, size: f64) -> f32 {
        let spread = (0.75 * self.furthest + 0.5 * self.mean) / size;
        (1.0 - (-(spread - CALM).max(0.0) / ROUGH).exp()) as f32
    }
}
