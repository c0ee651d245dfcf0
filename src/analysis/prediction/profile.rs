//! What can be predicted with no timeline: the run changes by as much as its busiest actor's work.

use super::Changes;
use crate::analysis::Actors;
use crate::analysis::visits::{find_region, intervals_within};
use crate::run::{Error, Nanos, Result, Run};

pub(super) fn duration(run: &Run, actors: &Actors, changes: &Changes) -> Result<Nanos> {
    if *changes != (Changes { is_balanced: changes.is_balanced, faster: changes.faster.clone(), ..Changes::default() })
    {
        let what = if run.catalog().is_sliced { "a run of sums per slice" } else { "a profile" };
        let why = "which has no messages or events to replay. Only --balanced and --faster apply";
        return Err(Error::Invalid(format!("it is {what}, {why}")));
    }
    let mut rates = vec![1.0; run.catalog().intervals.len()];
    for (name, factor) in &changes.faster {
        let within = rates.iter_mut().zip(intervals_within(run, find_region(run, name)?));
        within.filter(|(_, is_within)| *is_within).for_each(|(rate, _)| *rate /= factor);
    }
    let (mut most_before, mut most, mut sum, mut workers) = (0.0_f64, 0.0_f64, 0.0, 0.0_f64);
    for &actor in &actors.processors {
        let (mut before, mut after) = (0.0, 0.0);
        for entry in run.profile(actor)?.filter(|entry| entry.band().is_work()) {
            before += entry.exclusive as f64;
            after += entry.exclusive as f64 * rates[entry.interval as usize];
        }
        (most_before, most) = (most_before.max(before), most.max(after));
        (sum, workers) = (sum + after, workers + f64::from(after > 0.0));
    }
    let most = if changes.is_balanced { sum / workers.max(1.0) } else { most };
    Ok(run.catalog().duration.saturating_add((most - most_before).round() as Nanos).max(0))
}
