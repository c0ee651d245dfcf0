//! Hypotheses that some actors have more to do than others.

use std::ops::Range;

use super::clusters::{Cluster, Table};
use super::evidence::{Evidence, NOTEWORTHY};
use super::excess::Excess;
use super::finding::{Finding, Outcome, Why};
use super::wording::{length, mostly_in};
use super::{shape, tasks, waiting};
use crate::run::text::percent;
use crate::run::time::seconds;
use crate::run::{Band, Result};

const MOST_NAMED: usize = 3;
/// Where there are no iterations, so many clusters are sought, as those of the same actors become one.
const MOST_SOUGHT: usize = 10;
/// The share of all time from which a clear cluster over iterations is named: the first, and any further one.
const LEAST_LOSS: [f64; 2] = [0.001, 0.01];
/// Stretches of time hold different parts of the program on each actor, so there a cluster must cost more.
const LEAST_LOSS_UNMARKED: f64 = 0.03;
/// Work that differs with no clear groups is named from this share and this ratio on.
const LEAST_UNEVEN: (f64, f64) = (0.04, 1.1);

pub(super) fn load(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let count = evidence.actors.count();
    if count < 2 {
        return Ok(Outcome::Untestable);
    }
    if let Some(master) = evidence.master {
        if let Some(finding) = tasks::slow_workers(evidence, master)? {
            return Ok(Outcome::True(vec![finding]));
        }
        // With no common iterations, the master decides who works when.
        if !evidence.iterations.are_marked {
            return Ok(Outcome::False(0.0));
        }
        // Its work is of another kind, and has been explained.
        for part in 0..evidence.iterations.count() {
            evidence.work[master][part] = usual_work(&evidence.work, &[master], part);
        }
    }
    for excess in clear_excesses(evidence) {
        explain(evidence, &excess)?;
    }

    let (table, whole) = (Table::new(&evidence.work), 0..evidence.iterations.count());
    let excess = excess_of_slowest(&evidence.work, whole.clone());
    let uneven = evidence.share(evidence.unclaimed(evidence.held_up()).min(excess * count as f64));
    let is_real = evidence.found.is_empty() && uneven >= LEAST_UNEVEN.0 && excess > table.chance(&whole);
    if let Some(cluster) = table.split(whole, false).filter(|split| is_real && split.high >= LEAST_UNEVEN.1 * split.low)
    {
        let excess = Excess { is_clear: false, ..weigh(evidence, &evidence.work, cluster) };
        if evidence.share(excess.lost) >= LEAST_UNEVEN.0 {
            explain(evidence, &excess)?;
        }
    }
    Ok(take(evidence, |why| !matches!(why, Why::SerialSection | Why::SlowHost), uneven))
}

pub(super) fn serial(evidence: &mut Evidence<'_>) -> Outcome {
    if evidence.actors.count() < 2 { Outcome::Untestable } else { take(evidence, |why| why == Why::SerialSection, 0.0) }
}

pub(super) fn host(evidence: &mut Evidence<'_>) -> Outcome {
    let has_several = evidence.run.catalog().hosts.len() > 1;
    if has_several { take(evidence, |why| why == Why::SlowHost, 0.0) } else { Outcome::Untestable }
}

fn take(evidence: &mut Evidence<'_>, wanted: fn(Why) -> bool, share_if_none: f64) -> Outcome {
    Outcome::of(evidence.found.extract_if(.., |finding| wanted(finding.why)), share_if_none)
}

/// Each iteration has a different slowest actor, and all wait for it.
pub(super) fn jitter(evidence: &mut Evidence<'_>) -> Outcome {
    let (count, parts) = (evidence.actors.count() as f64, evidence.iterations.count());
    if !evidence.iterations.are_marked || count < 2.0 || parts < 4 {
        return Outcome::Untestable;
    }
    let excess: f64 = (0..parts).map(|part| excess_of_slowest(&evidence.work, part..part + 1)).sum();
    let lost = evidence.unclaimed(&[Band::Wait]).min(excess * count);
    // If the waiting has a few causes, they are no matter of chance.
    if evidence.share(lost) < NOTEWORTHY || !waiting::main_causes(evidence).is_empty() {
        return Outcome::False(evidence.share(lost));
    }
    evidence.claim(&[Band::Wait], lost);
    let mean = evidence.work.iter().flatten().sum::<f64>() / count;
    let text = format!(
        "Work varies from one iteration to the next: the slowest of the {} takes {} longer than the mean, but it is \
         not always the same one. Waiting for it costs {} in all{}. Fewer points at which all meet would let the \
         differences even out.",
        shape::noun(evidence.run, evidence.actors),
        percent(excess / mean),
        length(lost),
        mostly_in(&evidence.waited_in(evidence.run.whole())),
    );
    Outcome::True(vec![Finding { text, ..evidence.finding(Why::Jitter, &[], lost, Vec::new()) }])
}

/// The clusters that are worth naming. Those of the same actors are one.
fn clear_excesses(evidence: &Evidence<'_>) -> Vec<Excess> {
    let (iterations, mut work) = (&evidence.iterations, evidence.work.clone());
    let mut found: Vec<Excess> = Vec::new();
    for _ in 0..if iterations.are_marked { MOST_NAMED } else { MOST_SOUGHT } {
        let Some(cluster) = Table::new(&work).best_cluster() else { break };
        let new = weigh(evidence, &work, cluster);
        if evidence.share(new.lost) < LEAST_LOSS[0] / 4.0 {
            break;
        }
        level(&mut work, &new);
        let is_beside = |known: &Excess| known.parts.iter().any(|parts| overlap(parts, &new.parts[0]));
        if let Some(known) = found.iter_mut().find(|known| known.members == new.members && !is_beside(known)) {
            known.absorb(new);
        } else if iterations.are_marked || !found.iter().any(is_beside) {
            found.push(new);
        }
    }
    found.sort_by(|a, b| b.lost.total_cmp(&a.lost));
    let largest = found.first().map_or(0.0, |first| evidence.share(first.lost));
    // Small ones that come in numbers are the machine's usual noise.
    let peers = found.iter().filter(|excess| evidence.share(excess.lost) > largest / 4.0);
    if largest < LEAST_LOSS[1] && peers.map(|excess| excess.parts.len()).sum::<usize>() > 1 {
        return Vec::new();
    }
    let least = |place: usize| if iterations.are_marked { LEAST_LOSS[place.min(1)] } else { LEAST_LOSS_UNMARKED };
    let matters = |(place, excess): &(usize, Excess)| {
        let lasts: f64 = excess.ranges(iterations, excess.members[0]).iter().map(|range| seconds(range.length())).sum();
        // Even a small one must be felt while it lasts.
        evidence.share(excess.lost) >= least(*place).max(largest / 8.0) && excess.high - excess.low >= 0.01 * lasts
    };
    found.into_iter().enumerate().filter(matters).take(MOST_NAMED).map(|(_, excess)| excess).collect()
}

/// Whether most of `new` lies in `known`.
fn overlap(known: &Range<usize>, new: &Range<usize>) -> bool {
    2 * (known.start.max(new.start)..known.end.min(new.end)).len() > new.len().min(known.len())
}

/// What `cluster` costs: the waiting that was followed back to it, or else what follows from the `work`.
fn weigh(evidence: &Evidence<'_>, work: &[Vec<f64>], Cluster { members, parts, high, low, .. }: Cluster) -> Excess {
    let traced: f64 = members.iter().flat_map(|&row| &evidence.delays.costs[row][parts.clone()]).sum();
    let expected = (high - low) * (work.len() - members.len()) as f64;
    let estimate = expected.min(evidence.unclaimed(evidence.held_up()));
    let is_traced = traced > 0.0 && traced >= 0.75 * estimate;
    // In a pipeline, waits go back to a rank's usual work as well.
    let lost = if is_traced { traced.min(1.5 * expected) } else { estimate };
    let gain = (high - low) * (1.0 - members.len() as f64 / work.len() as f64);
    Excess { members, parts: vec![parts], high, low, lost, gain, is_traced, is_clear: true }
}

/// Makes a finding of `excess`, and takes its work and its costs out of the evidence.
fn explain(evidence: &mut Evidence<'_>, excess: &Excess) -> Result<()> {
    let finding = excess.finding(evidence)?;
    // Threads with no part in a serial section are idle, and their waiting has other causes.
    let idle = if finding.why == Why::SerialSection { evidence.claim(&[Band::Idle], excess.lost) } else { 0.0 };
    evidence.claim(evidence.held_up(), excess.lost - idle);
    evidence.found.push(finding);
    level(&mut evidence.work, excess);
    for (&row, parts) in excess.members.iter().flat_map(|row| excess.parts.iter().map(move |parts| (row, parts))) {
        evidence.delays.costs[row][parts.clone()].fill(0.0);
    }
    Ok(())
}

/// Scales the work of the members of `excess` down to that of the others.
fn level(work: &mut [Vec<f64>], excess: &Excess) {
    let members = &excess.members;
    for part in excess.parts.iter().cloned().flatten() {
        let mean = members.iter().map(|&row| work[row][part]).sum::<f64>() / members.len() as f64;
        let scale = if mean > 0.0 { (usual_work(work, members, part) / mean).clamp(0.0, 1.0) } else { 1.0 };
        for &row in members {
            work[row][part] *= scale;
        }
    }
}

/// The mean work in `part` of all but some `rows`.
fn usual_work(work: &[Vec<f64>], rows: &[usize], part: usize) -> f64 {
    let (all, theirs): (f64, f64) =
        (work.iter().map(|row| row[part]).sum(), rows.iter().map(|&row| work[row][part]).sum());
    (all - theirs) / (work.len() - rows.len()) as f64
}

/// By how much the actor that works longest in `parts` exceeds the mean.
fn excess_of_slowest(work: &[Vec<f64>], parts: Range<usize>) -> f64 {
    let sums = work.iter().map(|row| row[parts.clone()].iter().sum::<f64>());
    let (most, all) = sums.fold((0.0_f64, 0.0), |(most, all), sum| (most.max(sum), all + sum));
    most - all / work.len() as f64
}
