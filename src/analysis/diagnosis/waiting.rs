//! Hypotheses about the waiting and idleness that no imbalance or structure explains.

use super::evidence::{Evidence, NOTEWORTHY, capitalised, length, mostly_in};
use super::finding::{Finding, Outcome, Why};
use super::shape::noun;
use crate::run::text::percent;
use crate::run::time::seconds;
use crate::run::{Band, Result, WaitState};

/// The actors that cause most of the waiting that is left, if they are few.
pub(super) fn main_causes(evidence: &Evidence<'_>) -> Vec<usize> {
    let mut costs: Vec<_> =
        (0..evidence.actors.count()).map(|index| (evidence.delays.of_actor(index), index)).collect();
    costs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (all, count) = (costs.iter().map(|cost| cost.0).sum::<f64>(), costs.len() as f64);
    // Of two, one is to blame if it causes three quarters.
    let least = all * (3.0 / count).min(0.75);
    let mut few: Vec<_> = costs.iter().take_while(|cost| cost.0 > least.max(costs[0].0 / 4.0)).collect();
    if few.iter().map(|cost| cost.0).sum::<f64>() < all / 2.0 {
        few.clear();
    }
    let mut guilty: Vec<_> = few.into_iter().map(|cost| cost.1).collect();
    guilty.sort_unstable();
    guilty
}

/// The actors' seconds in each wait state.
fn by_state(evidence: &Evidence<'_>) -> [f64; WaitState::ALL.len()] {
    let mut times = [0.0; WaitState::ALL.len()];
    for stall in evidence.dealings.iter().flat_map(|own| &own.stalls) {
        times[stall.state as usize] += seconds(stall.lost);
    }
    times
}

pub(super) fn locks(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let lost = by_state(evidence)[WaitState::Lock as usize].min(evidence.unclaimed(&[Band::Wait]));
    if evidence.run.catalog().waiting_s.is_none() {
        return Ok(Outcome::Untestable);
    } else if evidence.share(lost) < NOTEWORTHY {
        return Ok(Outcome::False(evidence.share(lost)));
    }
    let mut times = foldhash::HashMap::default();
    for stall in evidence.dealings.iter().flat_map(|own| &own.stalls).filter(|stall| stall.state == WaitState::Lock) {
        *times.entry(stall.region).or_default() += seconds(stall.lost);
    }
    let suspects = evidence.ranked(times, None);
    let text = format!(
        "Threads wait {} in all for locks that others hold{}. Shorter critical sections, or more locks, would let them work side by side.",
        length(lost),
        mostly_in(&suspects),
    );
    evidence.claim(&[Band::Wait], lost);
    Ok(Outcome::True(vec![Finding { text, ..evidence.finding(Why::LockContention, &[], lost, suspects) }]))
}

pub(super) fn late_arrivals(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let (run, lost) = (evidence.run, evidence.unclaimed(&[Band::Wait]));
    let guilty = main_causes(evidence);
    let traced: f64 = guilty.iter().map(|&index| evidence.delays.of_actor(index)).sum::<f64>().min(lost);
    let least = if traced > lost / 2.0 { NOTEWORTHY / 2.0 } else { NOTEWORTHY };
    if evidence.share(lost) < least {
        return Ok(Outcome::False(evidence.share(lost)));
    }
    let times = by_state(evidence);
    let unexplained = evidence.time_in(Band::Wait) - times.iter().sum::<f64>();
    let who = capitalised(noun(run, evidence.actors));
    let finding = if unexplained > lost / 2.0 {
        let suspects = evidence.regions_in(&[Band::Wait]);
        let why_not = match () {
            () if !run.catalog().has_timeline => {
                "A profile does not tell waiting from transfer, nor who is waited for."
            }
            () if run.catalog().job_ranks.is_some() => {
                "Those that they wait for may be among the ranks that are not in the trace."
            }
            () => "The trace does not say for whom.",
        };
        let text = format!(
            "{who} spend {} of their time in calls that wait{}. {why_not}",
            percent(evidence.share(lost)),
            mostly_in(&suspects)
        );
        Finding { text, ..evidence.finding(Why::Waiting, &[], lost, suspects) }
    } else {
        let state = WaitState::ALL.into_iter().max_by(|&a, &b| times[a as usize].total_cmp(&times[b as usize]));
        let (state, suspects) = (state.unwrap_or(WaitState::LateSender), evidence.waited_in(run.whole()));
        let mut finding = evidence.finding(Why::Late(state), &guilty, lost, suspects);
        let passed_on = evidence.delays.indirect_s / times.iter().sum::<f64>();
        let cause = match guilty[..] {
            [] => "No few of them cause most of it.".to_owned(),
            _ => format!(
                "{} of that goes back to {}, which arrives late though it does not compute longer.",
                percent(traced / lost),
                finding.place.name
            ),
        };
        let chains =
            (passed_on > 0.3).then(|| format!(" {} reaches them through others that wait.", percent(passed_on)));
        finding.text = format!(
            "{who} wait {} in all for others to arrive ({}){}. {cause}{}",
            length(lost),
            state.name(),
            mostly_in(&finding.suspects),
            chains.unwrap_or_default(),
        );
        finding
    };
    evidence.claim(&[Band::Wait], lost);
    Ok(Outcome::True(vec![finding]))
}

pub(super) fn idle(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let lost = evidence.unclaimed(&[Band::Idle]);
    if evidence.actors.are_gpus {
        return Ok(Outcome::Untestable);
    } else if evidence.share(lost) < NOTEWORTHY {
        return Ok(Outcome::False(evidence.share(lost)));
    }
    let mut finding = evidence.finding(Why::Idle, &[], lost, evidence.regions_in(&[Band::Idle]));
    finding.when = super::costs::bulk_of(evidence, Band::Idle)?;
    let (count, busy) = (evidence.actors.count() as f64, 1.0 - evidence.share(evidence.time_in(Band::Idle)));
    finding.text = format!(
        "{} have nothing to do for {} of their time{}{}. On average {:.1} of the {count} are busy.",
        capitalised(noun(evidence.run, evidence.actors)),
        percent(evidence.share(lost)),
        mostly_in(&finding.suspects),
        evidence.during(finding.when),
        busy * count,
    );
    Ok(Outcome::True(vec![finding]))
}
