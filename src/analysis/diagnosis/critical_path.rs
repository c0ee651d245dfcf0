//! The chain of activity, free of explained waiting, that decides how long a run takes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::evidence::Evidence;
use crate::analysis::tally_intervals;
use crate::run::time::seconds;
use crate::run::{Band, BandTimes, Result, TimeRange};

const MOST_LISTED: usize = 8;
/// The regions of a path with more legs come from a sample of them.
const MOST_READ: usize = 4096;

/// A stretch of the path on one processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leg {
    /// The processor.
    pub processor: u32,
    /// The stretch.
    pub range: TimeRange,
}

/// A rank's part in the path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RankOnPath {
    /// The rank.
    pub rank: u32,
    /// Its time on the path.
    pub time_s: f64,
}

/// A region's part in the path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RegionOnPath {
    /// The region.
    pub name: String,
    /// Its time on the path, without callees.
    pub time_s: f64,
    /// By how much that exceeds its mean time on a processor. This much is to be won by balancing it.
    pub imbalance_s: f64,
}

/// The critical path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CriticalPath {
    /// From the start of the run to the end of its last activity.
    pub length_s: f64,
    /// How often it passes from one processor to another.
    pub hand_overs: usize,
    /// Its time in each band. Waiting on it is what the trace does not explain.
    pub bands_s: BTreeMap<Band, f64>,
    /// The ranks with most time on it.
    pub ranks: Vec<RankOnPath>,
    /// The regions with most time on it.
    pub regions: Vec<RegionOnPath>,
    /// Its legs in order, each beginning where the one before ends.
    #[serde(skip)]
    pub legs: Vec<Leg>,
}

impl CriticalPath {
    pub(super) fn of(evidence: &Evidence<'_>) -> Result<Option<Self>> {
        let run = evidence.run;
        if run.catalog().waiting_s.is_none() || run.is_counters_only() {
            return Ok(None);
        }
        let legs = walk_back(evidence)?;
        let (mut bands, mut by_rank, mut by_region) =
            (BandTimes::default(), BTreeMap::<u32, f64>::new(), BTreeMap::<u32, f64>::new());
        let step = legs.len().div_ceil(MOST_READ).max(1);
        for (index, leg) in legs.iter().enumerate() {
            bands += run.band_times(leg.processor, leg.range)?;
            *by_rank.entry(run.processors()[leg.processor as usize].rank).or_default() += seconds(leg.range.length());
            if index % step == 0 {
                tally_intervals(run, leg.processor, leg.range, |interval, _, time| {
                    *by_region.entry(run.catalog().intervals[interval as usize].region).or_default() +=
                        time as f64 * 1e-9 * step as f64;
                })?;
            }
        }
        let longest = |times: BTreeMap<u32, f64>| {
            let mut times: Vec<_> = times.into_iter().filter(|&(_, time)| time > 1e-12).collect();
            times.sort_by(|a, b| b.1.total_cmp(&a.1));
            times.into_iter().take(MOST_LISTED)
        };
        let region = |(region, time_s): (u32, f64)| {
            let mean = evidence.regions.get(&region).filter(|sum| sum.band.is_work()).map_or(time_s, |sum| sum.time);
            RegionOnPath {
                name: run.catalog().regions[region as usize].clone(),
                time_s,
                imbalance_s: (time_s - mean).max(0.0),
            }
        };
        Ok(Some(Self {
            length_s: seconds(legs.last().map_or(0, |last| last.range.to)),
            hand_overs: legs.windows(2).filter(|pair| pair[0].processor != pair[1].processor).count(),
            bands_s: bands.each().map(|(band, time)| (band, seconds(time))).collect(),
            ranks: longest(by_rank).map(|(rank, time_s)| RankOnPath { rank, time_s }).collect(),
            regions: longest(by_region).map(region).collect(),
            legs,
        }))
    }
}

/// From the last actor to finish, back through the cause of each wait that is met.
fn walk_back(evidence: &Evidence<'_>) -> Result<Vec<Leg>> {
    let Evidence { run, actors, dealings, .. } = evidence;
    let ends = actors.processors.iter().map(|&actor| run.last_activity(actor)).collect::<Result<Vec<_>>>()?;
    let (mut actor, &(mut time)) = ends.iter().enumerate().rev().max_by_key(|&(_, end)| end).unwrap_or((0, &0));
    // Each wait is followed once, so waits that end at one instant cannot make a loop.
    let mut unused: Vec<_> = dealings.iter().map(|own| own.stalls.len()).collect();
    let mut legs = Vec::new();
    loop {
        let stalls = &dealings[actor].stalls[..dealings[actor].ended_by(time).min(unused[actor])];
        let found = stalls.iter().enumerate().rev().find_map(|(index, stall)| Some((index, stall.until, stall.cause?)));
        let from = found.map_or(0, |(_, until, _)| until);
        legs.extend(
            (from < time).then(|| Leg { processor: actors.processors[actor], range: TimeRange::new(from, time) }),
        );
        let Some((index, until, cause)) = found else { break };
        unused[actor] = index;
        (actor, time) = (cause as usize, until);
    }
    legs.reverse();
    Ok(legs)
}
