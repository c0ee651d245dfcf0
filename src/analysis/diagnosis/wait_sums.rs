//! The explained waiting of all actors, by call and wait state.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::stalls::Dealings;
use crate::run::WaitState;
use crate::run::time::seconds;

/// Seconds by region and state.
#[derive(Default)]
pub(super) struct WaitSums(BTreeMap<(u32, WaitState), f64>);

impl WaitSums {
    pub fn of(dealings: &[Dealings]) -> Self {
        let of_some = |some: &[Dealings]| {
            let mut sums = Self::default();
            for stall in some.iter().flat_map(|own| &own.stalls) {
                *sums.0.entry((stall.region, stall.state)).or_default() += seconds(stall.lost);
            }
            sums
        };
        let mut all = Self::default();
        for (key, time) in dealings.par_chunks(32).map(of_some).collect::<Vec<_>>().into_iter().flat_map(|sums| sums.0)
        {
            *all.0.entry(key).or_default() += time;
        }
        all
    }

    pub fn total(&self) -> f64 {
        self.0.values().sum()
    }

    /// The regions in which actors wait in `state`, each with its seconds.
    pub fn regions(&self, state: WaitState) -> impl Iterator<Item = (u32, f64)> {
        self.0.iter().filter(move |(key, _)| key.1 == state).map(|(key, &time)| (key.0, time))
    }

    pub fn in_state(&self, state: WaitState) -> f64 {
        self.regions(state).map(|(_, time)| time).sum()
    }

    /// The states in which actors wait in `region`, each with its seconds.
    pub fn states(&self, region: u32) -> impl Iterator<Item = (WaitState, f64)> {
        let all = (region, WaitState::ALL[0])..;
        self.0.range(all).take_while(move |(key, _)| key.0 == region).map(|(key, &time)| (key.1, time))
    }
}
