//! A bounded number of a processor's messages or waits, each with the number that it stands for.

use crate::run::{Direction, Message, Result, Run, TimeRange, Traffic, Wait};

/// Events are read in runs of at least this many, so that a run holds each partner of an exchange.
const LEAST_RUN: usize = 24;
const MOST_PARTS: usize = 16;

/// Equal parts of `range`, each with its allowance out of `most`.
fn parts(range: TimeRange, most: usize) -> impl Iterator<Item = (TimeRange, usize)> {
    let count = (most / LEAST_RUN).clamp(1, MOST_PARTS).min(range.length().max(1) as usize);
    let end = move |part: usize| if part == count { range.to } else { range.at(part as f64 / count as f64) };
    (0..count).map(move |part| (TimeRange::new(end(part), end(part + 1)), most / count))
}

/// The messages of `processor` in `range`, each with a weight of 1. Of more than the `most`, it is some from all over
/// the range, with weights that add up to their number. Of a run of slices it is a mean message for each peer.
pub fn message_excerpt(
    run: &Run,
    processor: u32,
    direction: Direction,
    range: TimeRange,
    most: usize,
) -> Result<Vec<(Message, f64)>> {
    if run.catalog().is_sliced {
        let flows = run.flows(processor, direction, range)?.into_iter().filter(|flow| flow.1.count > 0);
        let mean = |(peer, Traffic { count, bytes })| {
            (Message { peer, sent: range.to, received: range.to, bytes: bytes / count }, count as f64)
        };
        return Ok(flows.map(mean).collect());
    }
    if run.traffic(processor, direction, range)?.count <= most as u64 {
        return Ok(run.messages(processor, direction, range)?.map(|message| (message, 1.0)).collect());
    }
    let mut excerpt = Vec::new();
    for (part, most) in parts(range, most) {
        let weight = (run.traffic(processor, direction, part)?.count as f64 / most as f64).max(1.0);
        excerpt.extend(run.messages(processor, direction, part)?.take(most).map(|message| (message, weight)));
    }
    Ok(excerpt)
}

/// The waits of `processor`, each with the nanoseconds that it loses in `range`, and whether that is exact. Of more
/// than the `most`, the first in each part of the range stand for all of that part.
pub fn wait_excerpt(run: &Run, processor: u32, range: TimeRange, most: usize) -> Result<(Vec<(Wait, f64)>, bool)> {
    let lost_in = |wait: &Wait, part: TimeRange| {
        let whole = TimeRange::new(wait.from, wait.until);
        wait.lost as f64 * part.clip(whole).length() as f64 / whole.length().max(1) as f64
    };
    if run.waits(processor, range)?.nth(most).is_none() {
        return Ok((run.waits(processor, range)?.map(|wait| (*wait, lost_in(wait, range))).collect(), true));
    }
    let mut excerpt = Vec::new();
    for (part, most) in parts(range, most) {
        let mut waits = run.waits(processor, part)?;
        let read: Vec<_> = waits.by_ref().take(most).collect();
        let covered = waits.next().map_or(part, |unread| part.clip(TimeRange::new(part.from, unread.from)));
        let weight = part.length() as f64 / covered.length().max(1) as f64;
        excerpt.extend(read.into_iter().map(|wait| (*wait, lost_in(wait, covered) * weight)));
    }
    Ok((excerpt, false))
}
