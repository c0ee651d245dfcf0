//! Hypotheses about who depends on whom: a master that all need, and a pipeline.

use super::evidence::{Evidence, capitalised, length, mostly_in};
use super::finding::{Finding, Outcome, Why};
use super::shape::{name_of, noun};
use crate::run::text::{grouped, percent};
use crate::run::time::seconds;
use crate::run::{Band, Result};

/// These follow from how the program is built, and are worth knowing from a smaller share on.
const LEAST_LOSS: f64 = 0.04;

pub(super) fn master(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let Evidence { run, actors, dealings, .. } = &*evidence;
    if run.catalog().messages.count == 0 || actors.count() < 4 {
        return Ok(Outcome::Untestable);
    }
    let hub = (0..actors.count()).max_by_key(|&index| dealings[index].senders.len()).unwrap_or(0);
    let is_worker = |index: &usize| dealings[*index].senders == [hub as u32];
    let workers = (0..actors.count()).filter(is_worker).count();
    let is_star = workers * 10 >= (actors.count() - 1) * 9 && dealings[hub].senders.len() >= workers;
    let lost = if is_star { evidence.delays.of_actor(hub) } else { 0.0 };
    if evidence.share(lost) < LEAST_LOSS {
        return Ok(Outcome::False(evidence.share(lost)));
    }
    let duration = seconds(run.catalog().duration);
    let busy = 1.0 - (evidence.own_time_in(hub, Band::Wait) + evidence.own_time_in(hub, Band::Idle)) / duration;
    let own = run.profile(actors.processors[hub])?.filter(|entry| entry.band().is_work());
    let own = own.map(|entry| (run.catalog().intervals[entry.interval as usize].region, seconds(entry.exclusive)));
    let suspects = evidence.ranked(own, Some(busy * duration));
    let kept_busy = (evidence.time_in(Band::Compute) - evidence.own_time_in(hub, Band::Compute)) / duration;
    let advice = if busy > 0.8 {
        format!(
            "It keeps about {kept_busy:.0} of them busy, so more workers will not help: give it less to do for each task, or make tasks larger."
        )
    } else {
        "Handing out the next task before it deals with a result would hide that.".to_owned()
    };
    let text = format!(
        "{} is a master that {} workers wait for, and is busy {} of the time{}. They wait {} in all for it{}. {advice}",
        capitalised(&name_of(run, actors, actors.processors[hub])),
        grouped(workers as u64),
        percent(busy),
        mostly_in(&suspects),
        length(lost),
        mostly_in(&evidence.waited_in(run.whole())),
    );
    let finding = Finding { text, ..evidence.finding(Why::MasterBottleneck, &[hub], lost, suspects) };
    evidence.claim(&[Band::Wait], lost);
    evidence.delays.costs[hub].fill(0.0);
    evidence.master = Some(hub);
    Ok(Outcome::True(vec![finding]))
}

pub(super) fn pipeline(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let Evidence { run, actors, .. } = *evidence;
    if run.catalog().messages.count == 0 {
        return Ok(Outcome::Untestable);
    }
    let Some(chain) = longest_chain(evidence).or_else(|| sweep(evidence)) else { return Ok(Outcome::False(0.0)) };
    let lost = evidence.unclaimed(&[Band::Wait]);
    if evidence.share(lost) < LEAST_LOSS {
        return Ok(Outcome::False(evidence.share(lost)));
    }
    let [first, last] = [chain.first, chain.last].map(|index| name_of(run, actors, actors.processors[index]));
    let suspects = evidence.waited_in(run.whole());
    let text = format!(
        "The {} form a pipeline of {} stages, from {first} to {last}, and wait {} in all while it fills and drains{}. \
         None of them is to blame: smaller pieces of work, or more of them in each sweep, would keep it full for longer.",
        noun(run, actors),
        grouped(chain.stages as u64),
        length(lost),
        mostly_in(&suspects),
    );
    evidence.claim(&[Band::Wait], lost);
    Ok(Outcome::True(vec![Finding { text, ..evidence.finding(Why::Pipeline, &[], lost, suspects) }]))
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
    chains.into_iter().max_by_key(|chain| chain.stages).filter(|chain| is_acyclic && chain.stages >= 3)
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
            .band_times(evidence.actors.processors[cause], crate::run::TimeRange::new(own.until, stall.until))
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
