//! A run that ends while processors are blocked: a deadlock, or a job that was killed.

use std::collections::BTreeMap;

use super::evidence::{Evidence, capitalised, length, quoted};
use super::finding::{Finding, Outcome, Why};
use super::shape::{listed, name_of};
use crate::run::text::counted;
use crate::run::time::seconds;
use crate::run::{Direction, Result, TimeRange, Unfinished, is_collective};

struct Blocked {
    call: Unfinished,
    /// The actor that it waits for, and whether that is only known from its earlier calls.
    peer: Option<(usize, bool)>,
    is_collective: bool,
}

pub(super) fn test(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let Evidence { run, actors, .. } = *evidence;
    if run.catalog().waiting_s.is_none() {
        return Ok(Outcome::Untestable);
    }
    let mut blocked = BTreeMap::new();
    for &call in &run.catalog().unfinished {
        if let Some(index) =
            actors.index_of(call.processor).filter(|&index| actors.lanes(index).contains(&call.processor))
        {
            let is_collective = is_collective(&run.catalog().regions[call.region as usize]);
            let stated = call.peer.and_then(|peer| actors.index_of(peer)).map(|peer| (peer, false));
            let peer =
                if is_collective { None } else { stated.or(usual_peer(evidence, call)?.map(|peer| (peer, true))) };
            blocked.insert(index, Blocked { call, peer, is_collective });
        }
    }
    let Some(since) = blocked.values().map(|each| each.call.since).min() else { return Ok(Outcome::False(0.0)) };
    let name = |index: usize| name_of(run, actors, actors.processors[index]);
    let call_of = |index: &usize| quoted(&run.catalog().regions[blocked[index].call.region as usize]);
    // One in a collective waits for all that are not in it.
    let absent = |region: u32| {
        (0..actors.count())
            .filter(|index| blocked.get(index).is_none_or(|each| each.call.region != region))
            .collect::<Vec<_>>()
    };
    let mut absent_from = BTreeMap::new();
    for each in blocked.values().filter(|each| each.is_collective) {
        absent_from.entry(each.call.region).or_insert_with(|| absent(each.call.region));
    }
    let next = |index: usize| {
        let each = blocked.get(&index)?;
        let absent = absent_from.get(&each.call.region).filter(|_| each.is_collective);
        each.peer.map(|peer| peer.0).or_else(|| absent?.first().copied())
    };

    let all_blocked = counted(blocked.len() as u64, "processor");
    let (why, mut guilty, mut text) = if let Some(cycle) = cycle(blocked.keys().copied(), next) {
        let steps = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let steps: Vec<_> = steps
            .map(|(index, &next)| format!("{} waits in {} for {}", name(*index), call_of(index), name(next)))
            .collect();
        let text = format!(
            "The run ends in a deadlock of {}: {}.",
            counted(cycle.len() as u64, "processor"),
            listed(steps.into_iter())
        );
        (Why::Deadlock, cycle, text)
    } else {
        let awaited = blocked
            .values()
            .filter_map(|each| each.peer.map(|peer| peer.0))
            .chain(absent_from.values().flatten().copied());
        let mut missing: Vec<_> = awaited.filter(|index| !blocked.contains_key(index)).collect();
        if missing.is_empty() && blocked.values().any(|each| each.peer.is_none()) {
            missing.extend((0..actors.count()).filter(|index| !blocked.contains_key(index)));
        }
        missing.sort_unstable();
        missing.dedup();
        let first = blocked.iter().min_by_key(|(_, each)| each.call.since).map_or(0, |(&index, _)| index);
        if missing.is_empty() || missing.len() > blocked.len() {
            let text = format!(
                "The trace ends with {all_blocked} still in a call, first {} in {}. It does not say for whom.",
                name(first),
                call_of(&first)
            );
            (Why::EndsBlocked, Vec::new(), text)
        } else {
            let who = capitalised(&listed(missing.iter().map(|&index| name(index))));
            let text = format!(
                "{who} never arrived: the run ends with {all_blocked} waiting, first {} in {}.{}",
                name(first),
                call_of(&first),
                last_seen(evidence, missing[0])?
            );
            (Why::NeverArrived, missing, text)
        }
    };
    if why != Why::EndsBlocked && blocked.values().any(|each| each.peer.is_some_and(|peer| peer.1)) {
        text += " The trace does not name the partner of a call that has not returned, so it is taken from that processor's earlier calls.";
    }
    guilty.sort_unstable();
    let lost = blocked.values().map(|each| seconds(run.catalog().duration.saturating_sub(each.call.since))).sum();
    let mut calls: BTreeMap<u32, f64> = BTreeMap::new();
    blocked.values().for_each(|each| *calls.entry(each.call.region).or_default() += 1.0);
    let finding = evidence.finding(why, &guilty, lost, evidence.ranked(calls, None));
    evidence.claim(&[crate::run::Band::Wait, crate::run::Band::Transfer], lost);
    Ok(Outcome::True(vec![Finding { text, when: Some(TimeRange::new(since, run.catalog().duration)), ..finding }]))
}

/// A ring among the chains that lead on from `starts`.
fn cycle(starts: impl Iterator<Item = usize>, next: impl Fn(usize) -> Option<usize>) -> Option<Vec<usize>> {
    let mut reached_from = BTreeMap::new();
    for start in starts {
        let mut chain = std::iter::successors(Some(start), |&index| next(index));
        let Some(again) =
            chain.find(|&index| reached_from.get(&index).is_some() || reached_from.insert(index, start).is_some())
        else {
            continue;
        };
        if reached_from[&again] == start && next(again).is_some() {
            let ring = std::iter::successors(next(again), |&index| next(index)).take_while(|&index| index != again);
            return Some([again].into_iter().chain(ring).collect());
        }
    }
    None
}

/// The partner that followed the last one when that came up before, or else the last one.
fn usual_peer(evidence: &Evidence<'_>, call: Unfinished) -> Result<Option<usize>> {
    let name = evidence.run.catalog().regions[call.region as usize].to_lowercase();
    let direction = if name.contains("send") && !name.contains("recv") { Direction::Sent } else { Direction::Received };
    let peers: Vec<_> =
        evidence.run.messages(call.processor, direction, evidence.run.whole())?.map(|message| message.peer).collect();
    let follower = peers.windows(2).rev().find(|pair| Some(&pair[0]) == peers.last()).map(|pair| pair[1]);
    Ok(follower
        .or(peers.last().copied())
        .filter(|&peer| peer != call.processor)
        .and_then(|peer| evidence.actors.index_of(peer)))
}

fn last_seen(evidence: &Evidence<'_>, index: usize) -> Result<String> {
    let (run, processor) = (evidence.run, evidence.actors.processors[index]);
    Ok(run.spans(processor, run.whole())?.last().map_or_else(String::new, |span| {
        let region = quoted(&run.catalog().regions[run.catalog().intervals[span.interval as usize].region as usize]);
        format!(
            " The last thing that {} began was {region}, at {}.",
            name_of(run, evidence.actors, processor),
            length(seconds(span.start))
        )
    }))
}
