//! The whole run as stacked bands over time, for the strip under the world.

use rayon::prelude::*;

use super::{Metric, Sample};
use crate::run::{Band, Nanos, Result, Run, TimeRange};

const BINS: usize = 400;
/// More processors would not change a pixel of the strip, only the wait for it.
const MOST_PROCESSORS: usize = 4096;
const MOST_EVENTS: usize = 200;

/// A run at a glance.
#[derive(Clone, Default)]
pub struct Overview {
    /// For equal stretches of time, the share of the processors' time in each band.
    pub bins: Vec<[f32; Band::ALL.len()]>,
    /// For a run that has only counters: the sum of one of them in each stretch, from 0 to 1.
    pub curve: Vec<f32>,
    /// The first of the events that belong to no processor, such as a program's own marks.
    pub events: Vec<(Nanos, String)>,
}

impl Overview {
    /// Surveys `run`. Of very many processors it takes a fixed random sample.
    /// `counter` is shown if the run has no bands.
    pub fn of(run: &Run, counter: Option<&Metric>) -> Result<Self> {
        Self::of_sample(run, counter, MOST_PROCESSORS)
    }

    /// The same from up to `most` processors.
    pub fn of_sample(run: &Run, counter: Option<&Metric>, most: usize) -> Result<Self> {
        let processors = fastrand::Rng::with_seed(1).choose_multiple(run.processor_ids(), most);
        let edge = |index: usize| run.whole().at(index as f64 / BINS as f64);
        let windows = || (0..BINS).into_par_iter().map(|index| TimeRange::new(edge(index), edge(index + 1)));
        let sums: Vec<f64> = match counter.filter(|_| run.is_counters_only()) {
            Some(counter) => windows()
                .map(|window| Ok(Sample::take(run, window)?.values(counter)?.iter().sum()))
                .collect::<Result<_>>()?,
            None => Vec::new(),
        };
        let highest = sums.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let bin = |window| {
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
            curve: sums.iter().map(|sum| (sum / highest).max(0.0) as f32).collect(),
            bins: windows().map(bin).collect::<Result<_>>()?,
            events: run.events(None, run.whole())?.take(MOST_EVENTS).map(named).collect(),
        })
    }
}
