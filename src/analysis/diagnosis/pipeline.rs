//! The hypothesis that waiting comes from filling and draining a pipeline.

use super::evidence::Evidence;
use super::finding::{Finding, Outcome, Why};
use super::shape::{name_of, noun};
use super::wording::{length, mostly_in};
use crate::run::text::grouped;
use crate::run::time::seconds;
use crate::run::{Band, TimeRange};

/// The share of all time from which it is named: where messages go one way only, and where it is known by its waits.
const LEAST_LOSS: [f64; 2] = [0.005, 0.04];

pub(super) fn test(evidence: &mut Evidence<'_>) -> Outcome {
    let Evidence { run, actors, .. } = *evidence;
    if run.catalog().messages.count == 0 {
        return Outcome::Untestable;
    }
    let lost = evidence.unclaimed(&[Band::Wait]);
    let [one_way, both_ways] = LEAST_LOSS.map(|least| evidence.share(lost) >= least && evidence.master.is_none());
    let chain = longest_chain(evidence).filter(|_| one_way).or_else(|| both_ways.then(|| sweep(evidence))?);
    let Some(chain) = chain else { return Outcome::False(0.0) };
    let [first, last] = [chain.first, chain.last].map(|index| name_of(run, actors, actors.processors[index]));
    let suspects = evidence.waited_in(run.whole());
    let text = format!(
        "The {} form a pipeline of {} stages, from {first} to {last}, and wait {} in all while it fills and drains{}. \
         None of them is to blame for that: smaller pieces of work, or more of them in each sweep, would keep it full \
         for longer.",
        noun(run, actors),
        grouped(chain.stages as u64),
        length(lost),
        mostly_in(&suspects),
    );
    evidence.claim(&[Band::Wait], lost);
    Outcome::True(vec![Finding { text, ..evidence.finding(Why::Pipeline, &[], lost, suspects) }])
}

#[derive(Clone, Copy)]
struct Chain {
    stages: usize,
    first: usize,
    last: usize,
}

/// The longest chain of senders, if messages never come back round.
fn longest_chain(evidence: &Evidence<'_>) -> Option<Chain> {
    let count = evidence.actors.count();
    let mut receivers = vec![Vec::new(); count];
    for (index, own) in evidence.dealings.iter().enumerate() {
        own.senders.iter().for_each(|&sender| receivers[sender as usize].push(index));
    }
    let mut unplaced: Vec<_> = evidence.dealings.iter().map(|own| own.senders.len()).collect();
    let mut chains: Vec<_> = (0..count).map(|index| Chain { stages: 1, first: index, last: index }).collect();
    let mut ready: Vec<_> = (0..count).filter(|&index| unplaced[index] == 0).collect();
    while let Some(index) = ready.pop() {
        for &last in &receivers[index] {
            if chains[index].stages >= chains[last].stages {
                chains[last] = Chain { stages: chains[index].stages + 1, last, ..chains[index] };
            }
            unplaced[last] -= 1;
            ready.extend((unplaced[last] == 0).then_some(last));
        }
    }
    let is_acyclic = unplaced.iter().all(|&senders| senders == 0);
    let holds_most = 2 * chains.iter().filter(|chain| chain.stages > 1).count() >= count;
    chains.into_iter().max_by_key(|chain| chain.stages).filter(|chain| is_acyclic && holds_most && chain.stages >= 3)
}

/// Where sweeps go both ways: a chain through most of the waiting, in which each waits for a message that the one
/// before sends only when it has waited and then worked.
fn sweep(evidence: &Evidence<'_>) -> Option<Chain> {
    use crate::run::WaitState::LateSender;

    let dealings = &evidence.dealings;
    let is_long = |lost: i64, actor: usize| seconds(lost) > 1e-3 * evidence.own_time_in(actor, Band::Wait);
    let before = |&(actor, index): &(usize, usize)| {
        let stall = &dealings[actor].stalls[index];
        let cause = stall.cause.filter(|_| stall.state == LateSender)? as usize;
        let earlier = dealings[cause].ended_by(stall.until).checked_sub(1)?;
        let own = &dealings[cause].stalls[earlier];
        let work = evidence
            .run
            .band_times(evidence.actors.processors[cause], TimeRange::new(own.until, stall.until))
            .ok()?
            .work();
        (own.until > stall.from && own.state == LateSender && is_long(own.lost, cause) && is_long(work, cause))
            .then_some((cause, earlier))
    };
    let longest = |actor: usize| {
        let index = (0..dealings[actor].stalls.len()).max_by_key(|&index| dealings[actor].stalls[index].lost)?;
        let links: Vec<_> =
            std::iter::successors(Some((actor, index)), before).take(dealings.len().min(4096)).collect();
        let &(first, index) = links.last()?;
        Some(Chain { stages: links.len() + 1, first: dealings[first].stalls[index].cause? as usize, last: actor })
    };
    let chains: Vec<_> = (0..dealings.len()).step_by(dealings.len().div_ceil(64)).filter_map(longest).collect();
    let is_common = chains.iter().filter(|chain| chain.stages >= 3).count() * 3 >= chains.len();
    chains.into_iter().max_by_key(|chain| chain.stages).filter(|chain| is_common && chain.stages >= 4)
}
