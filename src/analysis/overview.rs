//! The whole run as stacked bands over time, for the strip under the world.

use rayon::prelude::*;

use crate::run::{Band, Nanos, Result, Run, TimeRange};

const BINS: usize = 400;
/// More processors would not change a pixel of the strip, only the wait for it.
const MOST_PROCESSORS: usize = 4096;
const MOST_EVENTS: usize = 200;

/// A run at a glance.
pub struct Overview {
    /// For equal stretches of time, the share of the processors' time in each band.
    pub bins: Vec<[f32; Band::ALL.len()]>,
    /// The first of the events that belong to no processor, such as a program's own marks.
    pub events: Vec<(Nanos, String)>,
}

impl Overview {
    /// Surveys `run`. Of very many processors it takes a fixed random sample.
    pub fn of(run: &Run) -> Result<Self> {
        let processors = fastrand::Rng::with_seed(1).choose_multiple(run.processor_ids(), MOST_PROCESSORS);
        let bin = |index: usize| {
            let edge = |index: usize| run.whole().at(index as f64 / BINS as f64);
            let window = TimeRange::new(edge(index), edge(index + 1));
            let mut shares = [0.0; Band::ALL.len()];
            for &processor in &processors {
                let times = run.band_times(processor, window)?;
                for (band, time) in times.each() {
                    shares[band as usize] += time as f32 / times.total().max(1) as f32 / processors.len() as f32;
                }
            }
            Ok(shares)
        };
        let named = |event: &crate::run::Event| (event.time, run.catalog().regions[event.name as usize].clone());
        Ok(Self {
            bins: (0..BINS).into_par_iter().map(bin).collect::<Result<_>>()?,
            events: run.events(None, run.whole())?.take(MOST_EVENTS).map(named).collect(),
        })
    }
}
