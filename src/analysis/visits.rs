//! Finds a region by name, and where in the call tree and in time it lies.

use std::ops::Range;

use crate::run::text::shortened;
use crate::run::{Error, Result, Run, TimeRange};

/// The region called `name`, or else the only one with `name` in its own, in any letter case.
pub(super) fn find_region(run: &Run, name: &str) -> Result<u32> {
    let catalog = run.catalog();
    let mut visited: Vec<_> = catalog.intervals.iter().map(|interval| interval.region).collect();
    visited.sort_unstable();
    visited.dedup();
    let (name_of, wanted) = (|region: u32| &catalog.regions[region as usize], name.to_lowercase());
    visited.retain(|&region| name_of(region).to_lowercase().contains(&wanted));
    match (visited.iter().find(|&&region| name_of(region) == name), &visited[..]) {
        (Some(&region), _) | (None, &[region]) => Ok(region),
        (None, []) => Err(Error::Invalid(format!("it has no region called {name:?}. `summary` lists its regions"))),
        (None, several) => {
            let some: Vec<_> = several.iter().take(4).map(|&region| shortened(name_of(region), 48)).collect();
            Err(Error::Invalid(format!("{name:?} is in the names of {} regions, such as {some:?}", several.len())))
        }
    }
}

/// For each interval, whether it is one of `region` or is called from one.
pub(super) fn intervals_within(run: &Run, region: u32) -> Vec<bool> {
    let mut within = Vec::with_capacity(run.catalog().intervals.len());
    for interval in &run.catalog().intervals {
        within.push(interval.region == region || interval.parent.is_some_and(|parent| within[parent as usize]));
    }
    within
}

/// The parts of `range` in which any of `lanes` is in `region`, in order and with no overlap.
pub(super) fn visits(run: &Run, lanes: Range<u32>, region: u32, range: TimeRange) -> Result<Vec<TimeRange>> {
    let (intervals, mut visits) = (&run.catalog().intervals, Vec::new());
    for lane in lanes {
        let spans = run.spans(lane, range)?.filter(|span| intervals[span.interval as usize].region == region);
        visits.extend(spans.map(|span| range.clip(TimeRange::new(span.start, span.end))));
    }
    visits.sort_by_key(|visit| visit.from);
    visits.dedup_by(|later, kept| {
        let joins = later.from <= kept.to;
        kept.to = if joins { kept.to.max(later.to) } else { kept.to };
        joins
    });
    Ok(visits)
}
