//! A first estimate of how clocks lie to each other, from the trend of the fastest messages between each two.

use std::collections::{BTreeMap, BinaryHeap};

use super::clock_fit::{Crossing, MOST_DRIFT};
use crate::run::Nanos;

/// Fewer messages show no trend.
const FEWEST_FOR_A_TREND: usize = 5;
/// A message is an outlier if it lies this many median deviations above the trend.
const MOST_DEVIATIONS: f64 = 10.0;

/// What to add to a clock: `offset` at `time` on it, and `rate` more in each nanosecond after.
#[derive(Clone, Copy, Default)]
pub(super) struct Ramp {
    pub time: Nanos,
    pub offset: Nanos,
    pub rate: f64,
}

impl Ramp {
    pub fn at(&self, time: Nanos) -> Nanos {
        self.offset.saturating_add((self.rate * time.saturating_sub(self.time) as f64) as Nanos)
    }

    /// The line along the greatest leads of `crossings`, which join the same two clocks and are in order.
    fn along(crossings: &[Crossing]) -> Self {
        let slopes = crossings.iter().zip(&crossings[crossings.len() / 2..]).map(|(early, late)| {
            late.lead().saturating_sub(early.lead()) as f64 / late.from.1.saturating_sub(early.from.1).max(1) as f64
        });
        let rate = if crossings.len() < FEWEST_FOR_A_TREND { 0.0 } else { median(slopes) };
        let rate = if rate.abs() <= MOST_DRIFT { rate } else { 0.0 };
        let flat = Self { time: crossings[crossings.len() / 2].from.1, offset: 0, rate };
        Self { offset: crossings.iter().map(|crossing| flat.excess(crossing)).max().unwrap_or(0), ..flat }
    }

    fn excess(&self, crossing: &Crossing) -> Nanos {
        crossing.lead().saturating_sub(self.at(crossing.from.1))
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

fn by_pair(crossings: &[Crossing]) -> BTreeMap<(u32, u32), Vec<Crossing>> {
    let mut pairs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &crossing in crossings {
        pairs.entry((crossing.from.0, crossing.to.0)).or_default().push(crossing);
    }
    pairs
}

/// Those of the sorted `crossings` that are far faster than the others between their clocks.
pub(super) fn outliers(crossings: &[Crossing]) -> Vec<Crossing> {
    let mut found = Vec::new();
    for pair in by_pair(crossings).values().filter(|pair| pair.len() >= FEWEST_FOR_A_TREND) {
        let trend = Ramp::along(pair);
        let excesses = || pair.iter().map(|crossing| trend.excess(crossing) as f64);
        let usual = median(excesses());
        let most = usual + MOST_DEVIATIONS * median(excesses().map(|excess| (excess - usual).abs())).max(1.0);
        found.extend(pair.iter().filter(|crossing| trend.excess(crossing) as f64 > most));
    }
    found
}

/// A correction for each clock, passed on along the tree of the links that say most.
pub(super) fn ramps(clocks: usize, crossings: &[Crossing]) -> Vec<Ramp> {
    let trends: BTreeMap<_, _> = by_pair(crossings).iter().map(|(&pair, all)| (pair, Ramp::along(all))).collect();
    // For each clock, its neighbours with the worth of the link and what they need more than it does.
    let mut links = vec![Vec::new(); clocks];
    for (&(from, to), &there) in &trends {
        if let Some(back) = trends.get(&(to, from)) {
            let lead_back = back.at(there.time.saturating_sub(there.offset));
            let rate = if there.rate * back.rate < 0.0 { (there.rate - back.rate) / 2.0 } else { 0.0 };
            let step = Ramp { offset: there.offset / 2 - lead_back / 2, rate, ..there };
            links[from as usize].push(((true, there.offset.saturating_add(lead_back)), to as usize, step));
        } else {
            let (worth, offset) = ((false, there.offset), there.offset.max(0));
            links[from as usize].push((worth, to as usize, Ramp { time: there.time, offset, rate: 0.0 }));
            let back = Ramp { time: there.time.saturating_sub(offset), offset: -offset, rate: 0.0 };
            links[to as usize].push((worth, from as usize, back));
        }
    }
    let mut ramps: Vec<Option<Ramp>> = vec![None; clocks];
    for root in 0..clocks {
        let (mut frontier, mut next) = (BinaryHeap::new(), Some((root, Ramp::default())));
        while let Some((clock, ramp)) = next {
            if ramps[clock].is_none() {
                ramps[clock] = Some(ramp);
                frontier.extend(links[clock].iter().enumerate().map(|(index, link)| (link.0, clock, index)));
            }
            next = frontier.pop().map(|(_, known, index)| {
                let ((_, neighbour, step), known) = (links[known][index], ramps[known].unwrap_or_default());
                let offset = known.at(step.time).saturating_add(step.offset);
                (neighbour, Ramp { time: step.time.saturating_sub(step.offset), offset, rate: known.rate + step.rate })
            });
        }
    }
    ramps.into_iter().flatten().collect()
}
