//! The regions that take most time, and how that time is spread over the processors.

use foldhash::HashMap;

use crate::run::{Band, BandTimes, Nanos, Result, Run};

/// One region's own time over the whole run.
pub struct HotSpot {
    /// An index into the catalog's regions.
    pub region: u32,
    /// The band of most of that time.
    pub band: Band,
    /// Its time on each processor, without callees.
    pub times: Vec<Nanos>,
}

impl HotSpot {
    /// The `most` regions with the longest time, longest first. Regions that stand for doing nothing are left out.
    pub fn longest(run: &Run, most: usize) -> Result<Vec<Self>> {
        let catalog = run.catalog();
        let each_entry = |take: &mut dyn FnMut(u32, u32, Band, Nanos)| -> Result<()> {
            for processor in run.processor_ids() {
                for entry in run.profile(processor)?.filter(|entry| entry.band() != Band::Idle) {
                    take(processor, catalog.intervals[entry.interval as usize].region, entry.band(), entry.exclusive);
                }
            }
            Ok(())
        };
        let mut sums: HashMap<u32, BandTimes> = HashMap::default();
        each_entry(&mut |_, region, band, time| {
            let sum = &mut sums.entry(region).or_default()[band];
            *sum = sum.saturating_add(time);
        })?;
        let mut sums: Vec<_> = sums.into_iter().filter(|(_, sum)| sum.total() > 0).collect();
        sums.sort_by_key(|(region, sum)| (std::cmp::Reverse(sum.total()), *region));
        let spot = |(region, sum): (u32, BandTimes)| Self {
            region,
            band: sum.each().max_by_key(|&(_, time)| time).map_or(Band::Compute, |(band, _)| band),
            times: vec![0; run.processors().len()],
        };
        let mut spots: Vec<_> = sums.into_iter().take(most).map(spot).collect();
        each_entry(&mut |processor, region, _, time| {
            if let Some(spot) = spots.iter_mut().find(|spot| spot.region == region) {
                spot.times[processor as usize] = spot.times[processor as usize].saturating_add(time);
            }
        })?;
        Ok(spots)
    }
}
