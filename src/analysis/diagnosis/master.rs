//! The hypothesis that workers are held up by the one rank that gives them their tasks.

use rayon::prelude::*;

use super::evidence::Evidence;
use super::finding::{Finding, Outcome, Why};
use super::shape::{name_of, place};
use super::stalls::Dealings;
use super::waiting::main_causes;
use super::wording::{length, mostly_in};
use crate::analysis::Actors;
use crate::analysis::iterations::is_generic;
use crate::run::text::{capitalised, grouped, percent};
use crate::run::time::seconds;
use crate::run::{Band, Result, Run, TimeRange};

/// A master follows from how the program is built, and is worth knowing of from a smaller share on.
const LEAST_LOSS: f64 = 0.04;
/// A master that is busy for this share of the time sets the pace.
pub(super) const SATURATED: f64 = 0.8;

pub(super) fn test(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let Evidence { run, actors, .. } = *evidence;
    if !may_have_one(run, actors) {
        return Ok(Outcome::Untestable);
    }
    let Some((hub, workers)) = star(&evidence.dealings) else { return Ok(Outcome::False(0.0)) };
    // If it goes through the same iterations as the others, it may be one of them that also gathers their results.
    let only_serves = !evidence.iterations.are_marked;
    let (waited, resting) = (waiting_for(evidence, hub)?, evidence.own_time_in(hub, Band::Wait));
    let own_loss = if only_serves { waited + resting } else { waited };
    evidence.master = only_serves.then_some(hub);
    if evidence.share(own_loss) < LEAST_LOSS {
        return Ok(Outcome::False(evidence.share(own_loss)));
    }
    // Who gets the last tasks, and keeps the others waiting, is the master's choice too.
    let lost = if only_serves { own_loss.max(evidence.waits.total()) } else { own_loss };

    let (duration, busy) = (seconds(run.catalog().duration), busy_share(evidence, hub));
    let mut own = foldhash::HashMap::<u32, f64>::default();
    for entry in run.profile(actors.processors[hub])?.filter(|entry| entry.band().is_work()) {
        *own.entry(run.catalog().intervals[entry.interval as usize].region).or_default() += seconds(entry.exclusive);
    }
    own.retain(|region, _| !is_generic(&run.catalog().regions[*region as usize]));
    let suspects = evidence.ranked(own, Some(busy * duration));
    let kept_busy = (evidence.time_in(Band::Compute) - evidence.own_time_in(hub, Band::Compute)) / duration;
    let advice = if busy > SATURATED {
        format!(
            ". It keeps about {kept_busy:.0} of them busy, so more workers will not help: give it less to do for each \
             task, or make tasks larger."
        )
    } else {
        format!(
            ", and it waits {} for them. It could hand out the next task before it deals with a result, and take on \
             tasks itself.",
            length(resting)
        )
    };
    let text = format!(
        "{} is the master of {} workers, and is busy {} of the time{}. They wait {} in all for it{advice}{}",
        capitalised(&name_of(run, actors, actors.processors[hub])),
        grouped(workers as u64),
        percent(busy),
        mostly_in(&suspects),
        length(waited),
        last_tasks(evidence, hub, lost - own_loss),
    );
    let finding = Finding { text, ..evidence.finding(Why::MasterBottleneck, &[hub], lost, suspects) };
    evidence.claim(&[Band::Wait], lost);
    let explained = if only_serves { 0..actors.count() } else { hub..hub + 1 };
    for costs in &mut evidence.delays.costs[explained] {
        costs.fill(0.0);
    }
    evidence.master = Some(hub);
    Ok(Outcome::True(vec![finding]))
}

/// A sentence on the `time` that workers wait for each other, if that matters.
fn last_tasks(evidence: &Evidence<'_>, master: usize, time: f64) -> String {
    if evidence.share(time) < LEAST_LOSS {
        return String::new();
    }
    let mut causes = main_causes(evidence);
    causes.retain(|&cause| cause != master);
    let whose =
        (!causes.is_empty()).then(|| format!(", above all on {}", place(evidence.run, evidence.actors, &causes).name));
    format!(" Workers also wait {} for tasks that end late{}.", length(time), whose.unwrap_or_default())
}

pub(super) fn busy_share(evidence: &Evidence<'_>, master: usize) -> f64 {
    let resting = evidence.own_time_in(master, Band::Wait) + evidence.own_time_in(master, Band::Idle);
    1.0 - resting / seconds(evidence.run.catalog().duration)
}

/// The index of the actor that gives the others their tasks, if the messages show one.
pub(in crate::analysis) fn master_of(run: &Run, actors: &Actors) -> Result<Option<usize>> {
    Ok(if may_have_one(run, actors) { star(&Dealings::of_all(run, actors)?).map(|(hub, _)| hub) } else { None })
}

fn may_have_one(run: &Run, actors: &Actors) -> bool {
    run.catalog().messages.count > 0 && actors.count() >= 3
}

/// The actor that nearly all others hear from alone and answer, and how many do.
fn star(dealings: &[Dealings]) -> Option<(usize, usize)> {
    let hub = (0..dealings.len()).max_by_key(|&index| dealings[index].senders.len())?;
    let workers = dealings.iter().filter(|own| own.senders == [hub as u32]).count();
    let is_middle_of_a_line = (dealings.len(), hub) == (3, 1);
    let is_star = workers * 10 >= (dealings.len() - 1) * 9 && dealings[hub].senders.len() >= workers;
    (is_star && !is_middle_of_a_line).then_some((hub, workers))
}

/// The seconds that others wait for `master` while it is not waiting itself.
fn waiting_for(evidence: &Evidence<'_>, master: usize) -> Result<f64> {
    let (run, processor) = (evidence.run, evidence.actors.processors[master]);
    let each = evidence.dealings.par_iter().map(|own| {
        let stalls = own.stalls.iter().filter(|stall| stall.cause == Some(master as u32));
        let lost = stalls.map(|stall| {
            let its_own = run.band_times(processor, TimeRange::new(stall.from, stall.until))?[Band::Wait];
            Ok(seconds(stall.lost.saturating_sub(its_own).max(0)))
        });
        lost.sum::<Result<f64>>()
    });
    Ok(each.collect::<Result<Vec<_>>>()?.into_iter().sum())
}
