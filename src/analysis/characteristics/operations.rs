//! Communication, synchronisation, variation and overlap, by operation.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::scope::{Focus, Share};
use crate::run::{Band, Direction, Nanos, Result};

/// The operation that has the overlap of all messages.
const MESSAGES: &str = "point-to-point messages";

/// One kind of call that communicates. Times are summed over processors.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct OperationTimes {
    /// The region, or one of DVM's five kinds of operation.
    pub name: String,
    /// The most calls that one processor makes.
    pub calls: u64,
    /// The time in it.
    pub communication_s: f64,
    /// From each processor's entry to the last one's.
    pub synchronisation_s: Option<f64>,
    /// From each processor's exit to the last one's.
    pub variation_s: Option<f64>,
    /// How long data was under way before its receiver began to wait for it.
    pub overlap_s: Option<f64>,
}

/// The operations in `focus` with the most communication first, and their sums.
pub(super) fn of(focus: &Focus<'_>) -> Result<(Vec<OperationTimes>, [Option<f64>; 3])> {
    let measures = focus.measures()?;
    let stated = |name: &str| measures.get(name).map(|measure| measure.0);
    let mut sums = ["synchronisation", "variation", "overlap"].map(stated);
    let mut all: Vec<_> = if sums[0].is_some() {
        let named = measures.iter().filter_map(|(name, calls)| Some((name.strip_suffix(" calls")?, calls.1)));
        let times = |(name, calls): (&str, f64)| OperationTimes {
            name: name.to_owned(),
            calls: calls.round() as u64,
            communication_s: stated(&format!("{name} communication")).unwrap_or(0.0),
            synchronisation_s: stated(&format!("{name} synchronisation")),
            variation_s: stated(&format!("{name} variation")),
            overlap_s: stated(&format!("{name} overlap")),
        };
        named.map(times).filter(|operation| operation.calls > 0 || operation.communication_s > 0.0).collect()
    } else {
        let mut by_region = communication(focus)?;
        if focus.run.catalog().collectives > 0 {
            add_collectives(focus, &mut by_region)?;
            sums[0] =
                Some(by_region.values().filter_map(|each| each.synchronisation_s).fold(0.0, |sum, own| sum + own));
            sums[1] = Some(by_region.values().filter_map(|each| each.variation_s).fold(0.0, |sum, own| sum + own));
        }
        let name_of = |region: u32| focus.run.catalog().regions[region as usize].clone();
        by_region.into_iter().map(|(region, times)| OperationTimes { name: name_of(region), ..times }).collect()
    };
    if focus.run.catalog().has_events() && focus.run.catalog().messages.count > 0 {
        let each: Vec<_> = focus.shares.par_iter().map(|share| overlap(focus, share)).collect::<Result<_>>()?;
        sums[2] = Some(each.iter().sum::<f64>() / 1e9);
        all.push(OperationTimes { name: MESSAGES.to_owned(), overlap_s: sums[2], ..OperationTimes::default() });
    }
    all.sort_by(|a, b| b.communication_s.total_cmp(&a.communication_s).then_with(|| a.name.cmp(&b.name)));
    Ok((all, sums))
}

fn communication(focus: &Focus<'_>) -> Result<BTreeMap<u32, OperationTimes>> {
    let mut all: BTreeMap<u32, OperationTimes> = BTreeMap::new();
    for share in &focus.shares {
        let mut own: HashMap<u32, (u64, f64)> = HashMap::default();
        focus.tally(share, |interval, band, calls, time| {
            if matches!(band, Band::Transfer | Band::Wait) {
                let sums = own.entry(focus.run.catalog().intervals[interval as usize].region).or_default();
                *sums = (sums.0.saturating_add(calls), sums.1 + time);
            }
        })?;
        for (region, (calls, time)) in own {
            let times = all.entry(region).or_default();
            (times.calls, times.communication_s) = (times.calls.max(calls), times.communication_s + time / 1e9);
        }
    }
    Ok(all)
}

/// Calls count where they end. They are compared with all members, in the scope or not.
fn add_collectives(focus: &Focus<'_>, all: &mut BTreeMap<u32, OperationTimes>) -> Result<()> {
    let run = focus.run;
    let mut latest: HashMap<u32, (Nanos, Nanos)> = HashMap::default();
    for processor in run.processor_ids() {
        for call in run.collectives(processor, run.whole())? {
            let latest = latest.entry(call.operation).or_default();
            *latest = (latest.0.max(call.enter), latest.1.max(call.exit));
        }
    }
    let mut sums: HashMap<u32, (f64, f64)> = HashMap::default();
    for share in &focus.shares {
        for lane in focus.actors.lanes(share.index) {
            for call in run.collectives(lane, run.whole())?.filter(|call| share.holds_end(call.exit)) {
                let ((enter, exit), sums) = (latest[&call.operation], sums.entry(call.region).or_default());
                sums.0 += enter.saturating_sub(call.enter) as f64;
                sums.1 += exit.saturating_sub(call.exit) as f64;
            }
        }
    }
    for (region, (synchronisation, variation)) in sums {
        let times = all.entry(region).or_default();
        (times.synchronisation_s, times.variation_s) = (Some(synchronisation / 1e9), Some(variation / 1e9));
    }
    Ok(())
}

/// For each instant at which messages arrive: from the last of their sends until the receiver stopped working.
fn overlap(focus: &Focus<'_>, share: &Share) -> Result<f64> {
    let (run, mut sum) = (focus.run, 0.0);
    for lane in focus.actors.lanes(share.index) {
        let mut changes = run.band_changes(focus.actors.processors[share.index])?.peekable();
        let mut messages = run.messages(lane, Direction::Received, focus.range)?.peekable();
        let (mut communicating_since, mut previous) = (None, 0);
        while let Some(first) = messages.next() {
            let (mut sent, received) = (first.sent, first.received);
            while let Some(other) = messages.next_if(|other| other.received == received) {
                sent = sent.max(other.sent);
            }
            while let Some((time, band)) = changes.next_if(|change| change.0 < received) {
                let communicates = matches!(band, Band::Transfer | Band::Wait);
                communicating_since = communicating_since.or(Some(time)).filter(|_| communicates);
            }
            let entry = communicating_since.unwrap_or(received).max(std::mem::replace(&mut previous, received));
            if entry > sent && share.holds_end(received) {
                sum += entry.saturating_sub(sent) as f64;
            }
        }
    }
    Ok(sum)
}

/// The calls that communicate in a profile, summed over processors. DVM counts them apart from its intervals.
pub(super) fn calls_in_profile(focus: &Focus<'_>) -> Result<u64> {
    let measures = focus.measures()?;
    if measures.contains_key("synchronisation") {
        return Ok(
            measures.iter().filter(|(name, _)| name.ends_with(" calls")).map(|(_, calls)| calls.0).sum::<f64>() as u64
        );
    }
    // A message counts where it is sent, and not each time that it is asked after.
    let only_awaits =
        |name: &str| ["test", "probe", "wait", "recv"].iter().any(|word| name.contains(word)) && !name.contains("send");
    let starts_one: Vec<_> =
        focus.run.catalog().regions.iter().map(|name| !only_awaits(&name.to_lowercase())).collect();
    let mut sum = 0_u64;
    for share in &focus.shares {
        focus.tally(share, |interval, band, calls, _| {
            let is_transfer = matches!(band, Band::Transfer | Band::Wait)
                && starts_one[focus.run.catalog().intervals[interval as usize].region as usize];
            sum = sum.saturating_add(if is_transfer { calls } else { 0 });
        })?;
    }
    Ok(sum)
}
