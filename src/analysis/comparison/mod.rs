//! What changed from one run to another, by band, region and rank.

mod alignment;
mod changed;
mod matching;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use self::alignment::{Alignment, Milestones};
pub use self::changed::{Changed, LEAST_CHANGE};
pub use self::matching::Pairs;
use self::matching::common_name;
use super::{Actors, region_times};
use crate::run::time::seconds;
use crate::run::{Band, Result, Run};

/// The most runs that are compared at once.
pub const MOST_RUNS: usize = 16;

/// What the run with this index is called: A, B, C and so on.
pub fn run_letter(index: usize) -> char {
    ('A'..='Z').nth(index).unwrap_or('?')
}

/// One band in both runs, summed over processors.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BandChange {
    /// The band.
    pub band: Band,
    /// Its time in each run.
    pub time_s: [f64; 2],
    /// The second minus the first.
    pub delta_s: f64,
}

/// One region in both runs, summed over processors.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RegionChange {
    /// What the first run that has it calls it.
    pub name: String,
    /// The change in its time without callees, so that the code that changed comes before its callers.
    pub delta_s: f64,
    /// That time in each run.
    pub exclusive_s: [f64; 2],
    /// Its time with callees.
    pub inclusive_s: [f64; 2],
    /// Its visits.
    pub calls: [u64; 2],
    /// The letter of its run, if the other lacks it.
    pub only_in: Option<char>,
}

/// One rank in both runs, summed over its threads or GPUs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RankChange {
    /// The rank.
    pub rank: u32,
    /// The change in its time of computing.
    pub compute_delta_s: f64,
    /// That time in each run.
    pub compute_s: [f64; 2],
    /// The change in its time of transfer and waiting.
    pub communication_delta_s: f64,
}

/// A second run against a first. Its fields are those of `compare --json`, and its lists have the largest change first.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// What changed, in one sentence.
    pub verdict: String,
    /// The letters of the two runs.
    pub runs: [char; 2],
    /// How long each takes.
    pub duration_s: [f64; 2],
    /// How many processors each has.
    pub processors: [u32; 2],
    /// The processors whose computing changed clearly more than that of the others.
    pub changed: Changed,
    /// The bands that either run has. There are none if one has only counters.
    pub bands: Vec<BandChange>,
    /// The regions that either run has.
    pub regions: Vec<RegionChange>,
    /// The ranks, if both runs have the same processors.
    pub ranks: Vec<RankChange>,
}

fn largest_first<T>(changes: impl IntoIterator<Item = T>, delta: fn(&T) -> f64) -> Vec<T> {
    let mut changes = Vec::from_iter(changes);
    changes.sort_by(|a, b| delta(b).abs().total_cmp(&delta(a).abs()));
    changes
}

impl Comparison {
    /// Compares whole `runs`, which go by these `letters`.
    pub fn of(runs: [&Run; 2], letters: [char; 2]) -> Result<Self> {
        let ([first, second], pairs) = (runs, Pairs::of_processors(runs[0], runs[1]));
        let has_times = !first.is_counters_only() && !second.is_counters_only();
        let duration_s = runs.map(|run| seconds(run.catalog().duration));
        let mut comparison = Self {
            verdict: String::new(),
            runs: letters,
            duration_s,
            processors: runs.map(|run| run.processor_ids().end),
            changed: Changed::default(),
            bands: if has_times { bands(runs) } else { Vec::new() },
            regions: regions(runs, letters)?,
            ranks: Vec::new(),
        };
        let mut computing = Vec::new();
        if has_times && pairs.is_complete() {
            let both = |own: u32| [(first, pairs.back(own).unwrap_or(own)), (second, own)];
            let compute = |(run, processor): (&Run, u32)| run.processors()[processor as usize].totals[Band::Compute];
            computing = second.processor_ids().map(|processor| both(processor).map(compute).map(seconds)).collect();
            let deltas: Vec<_> = computing.iter().map(|[before, after]| after - before).collect();
            comparison.changed = Changed::among(second, &Actors::of(second), &deltas, duration_s[0].max(duration_s[1]));
            comparison.ranks = ranks(runs);
        }
        let working = [working_regions(first)?, working_regions(second)?];
        let works = |region: &&RegionChange| working.iter().all(|names| names.contains(&common_name(&region.name)));
        let work: Vec<_> = comparison.regions.iter().filter(works).collect();
        Ok(Self { verdict: verdict::of(&comparison, &computing, &work), ..comparison })
    }
}

fn bands(runs: [&Run; 2]) -> Vec<BandChange> {
    let change = |band: Band| {
        let sums = runs.map(|run| run.processors().iter().map(|each| i128::from(each.totals[band])).sum::<i128>());
        BandChange { band, time_s: sums.map(|sum| sum as f64 / 1e9), delta_s: (sums[1] - sums[0]) as f64 / 1e9 }
    };
    let present = Band::ALL.map(change).into_iter().filter(|change| change.time_s.iter().any(|&time| time > 0.0));
    largest_first(present, |change| change.delta_s)
}

fn regions(runs: [&Run; 2], letters: [char; 2]) -> Result<Vec<RegionChange>> {
    let mut changes = BTreeMap::new();
    for (side, run) in runs.into_iter().enumerate() {
        for region in region_times(run, run.processor_ids(), run.whole())? {
            let change = changes.entry(common_name(&region.name)).or_insert_with(|| RegionChange {
                name: region.name,
                only_in: Some(letters[side]),
                ..RegionChange::default()
            });
            change.only_in.take_if(|letter| *letter != letters[side]);
            change.exclusive_s[side] += region.exclusive_s;
            change.inclusive_s[side] += region.inclusive_s;
            change.calls[side] = change.calls[side].saturating_add(region.calls);
            change.delta_s = change.exclusive_s[1] - change.exclusive_s[0];
        }
    }
    Ok(largest_first(changes.into_values(), |change| change.delta_s))
}

/// The common names of the regions in which `run` computes.
fn working_regions(run: &Run) -> Result<BTreeSet<String>> {
    let catalog = run.catalog();
    let mut computes = vec![false; catalog.regions.len()];
    for processor in run.processor_ids() {
        for entry in run.profile(processor)?.filter(|entry| entry.band() == Band::Compute) {
            computes[catalog.intervals[entry.interval as usize].region as usize] = true;
        }
    }
    Ok(catalog.regions.iter().zip(computes).filter(|pair| pair.1).map(|(name, _)| common_name(name)).collect())
}

fn ranks(runs: [&Run; 2]) -> Vec<RankChange> {
    let mut changes = BTreeMap::new();
    for (side, (run, sign)) in runs.into_iter().zip([-1.0, 1.0]).enumerate() {
        for actor in Actors::of(run).processors {
            let (rank, totals) = (run.processors()[actor as usize].rank, run.processors()[actor as usize].totals);
            let change = changes.entry(rank).or_insert(RankChange { rank, ..RankChange::default() });
            change.compute_s[side] += seconds(totals[Band::Compute]);
            change.compute_delta_s = change.compute_s[1] - change.compute_s[0];
            change.communication_delta_s += sign * (seconds(totals[Band::Transfer]) + seconds(totals[Band::Wait]));
        }
    }
    largest_first(changes.into_values(), |change| change.compute_delta_s)
}
