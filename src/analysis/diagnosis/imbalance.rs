//! Hypotheses that some actors have more to do than others.

use foldhash::HashMap;

use super::clusters::{Cluster, Table};
use super::evidence::{Evidence, NOTEWORTHY, capitalised, length, mostly_in, quoted};
use super::finding::{Finding, Outcome, Why};
use super::shape::{self, Shape};
use crate::analysis::tally_intervals;
use crate::run::text::{percent, significant};
use crate::run::time::seconds;
use crate::run::{Band, Kind, Result, TimeRange, WaitState};

const MOST_CLUSTERS: usize = 3;
/// A clear cluster is worth naming from this share of all time on, and the first from a smaller one.
const LEAST_LOSS: [f64; 2] = [0.002, 0.01];
/// Work that differs with no clear groups is named from this share on.
const LEAST_UNEVEN: f64 = 0.04;
/// The regions of so many members are compared with those of so many others.
const MOST_COMPARED: usize = 16;
/// Names that only say that a processor works.
const GENERIC: [&str; 5] = ["Running", "Executing", "Working", "ProfilerStep#", "program"];

pub(super) fn load(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    if evidence.actors.count() < 2 {
        return Ok(Outcome::Untestable);
    }
    if let Some(master) = evidence.master {
        // Its work is of another kind, and has been explained.
        evidence.work[master] =
            (0..evidence.iterations.count()).map(|part| mean_of_others(evidence, master, part)).collect();
    }
    let mut table = Table::new(&evidence.work);
    while evidence.found.len() < MOST_CLUSTERS
        && let Some(cluster) = table.best_cluster()
        && evidence.share(loss(evidence, &cluster).0) >= LEAST_LOSS[evidence.found.len().min(1)]
    {
        explain(evidence, &cluster, true)?;
        table = Table::new(&evidence.work);
    }
    let (whole, rows) = (0..evidence.iterations.count(), 0..evidence.actors.count());
    let totals = || rows.clone().map(|row| table.work(row, &whole));
    let excess = totals().fold(0.0, f64::max) - totals().sum::<f64>() / rows.len() as f64;
    let uneven = evidence.share(evidence.unclaimed(evidence.held_up()).min(excess * rows.len() as f64));
    if let Some(cluster) =
        table.split(whole.clone(), false).filter(|_| uneven >= LEAST_UNEVEN && excess > table.chance(&whole))
    {
        explain(evidence, &cluster, false)?;
    }
    Ok(take(evidence, |why| !matches!(why, Why::SerialSection | Why::SlowHost), uneven))
}

pub(super) fn serial(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    Ok(if evidence.actors.count() < 2 {
        Outcome::Untestable
    } else {
        take(evidence, |why| why == Why::SerialSection, 0.0)
    })
}

pub(super) fn host(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    Ok(if evidence.run.catalog().hosts.len() < 2 {
        Outcome::Untestable
    } else {
        take(evidence, |why| why == Why::SlowHost, 0.0)
    })
}

fn take(evidence: &mut Evidence<'_>, wanted: fn(Why) -> bool, share_if_none: f64) -> Outcome {
    Outcome::of(evidence.found.extract_if(.., |finding| wanted(finding.why)), share_if_none)
}

/// Each iteration has a different slowest actor, and all wait for it.
pub(super) fn jitter(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    if !evidence.iterations.are_marked || evidence.actors.count() < 2 {
        return Ok(Outcome::Untestable);
    }
    let (count, excess) = (evidence.actors.count() as f64, excess_of_slowest(evidence, 0..evidence.iterations.count()));
    let lost = evidence.unclaimed(&[Band::Wait]).min(excess * count);
    // If the waiting has a few causes, they are no matter of chance.
    if evidence.share(lost) < NOTEWORTHY || !super::waiting::main_causes(evidence).is_empty() {
        return Ok(Outcome::False(evidence.share(lost)));
    }
    evidence.claim(&[Band::Wait], lost);
    let mean = evidence.work.iter().flatten().sum::<f64>() / count;
    let text = format!(
        "Work varies from one iteration to the next: the slowest of the {} takes {} longer than the mean, but it is a different one \
         each time. Waiting for it costs {} in all{}. Fewer points at which all meet would let the differences even out.",
        shape::noun(evidence.run, evidence.actors),
        percent(excess / mean),
        length(lost),
        mostly_in(&evidence.waited_in(evidence.run.whole())),
    );
    Ok(Outcome::True(vec![Finding { text, ..evidence.finding(Why::Jitter, &[], lost, Vec::new()) }]))
}

fn mean_of_others(evidence: &Evidence<'_>, index: usize, part: usize) -> f64 {
    (evidence.work.iter().map(|row| row[part]).sum::<f64>() - evidence.work[index][part])
        / (evidence.work.len() - 1) as f64
}

/// By how much the slowest actor of each of `parts` exceeds the mean, summed. Stretches of time count as one part.
fn excess_of_slowest(evidence: &Evidence<'_>, parts: std::ops::Range<usize>) -> f64 {
    let together = if evidence.iterations.are_marked { 1 } else { parts.len() };
    let excess = |first: usize| {
        let work = evidence.work.iter().map(|row| row[first..first + together].iter().sum::<f64>());
        let (most, sum) = work.fold((0.0_f64, 0.0), |(most, sum), work| (most.max(work), sum + work));
        most - sum / evidence.work.len() as f64
    };
    parts.step_by(together).map(excess).sum()
}

/// The time that `cluster` costs the others, and whether waits were followed back to it or it is worked out from the work.
fn loss(evidence: &Evidence<'_>, cluster: &Cluster) -> (f64, bool) {
    let traced: f64 = cluster.members.iter().flat_map(|&row| &evidence.delays.costs[row][cluster.parts.clone()]).sum();
    let estimate = (cluster.high - cluster.low) * (evidence.actors.count() - cluster.members.len()) as f64;
    let estimate = estimate.min(evidence.unclaimed(evidence.held_up()));
    if traced >= 0.75 * estimate { (traced, true) } else { (estimate, false) }
}

/// Makes a finding of `cluster`, and takes its work and its costs out of the evidence.
fn explain(evidence: &mut Evidence<'_>, cluster: &Cluster, is_clear: bool) -> Result<()> {
    let Cluster { members, parts, high, low, .. } = cluster;
    let (run, actors) = (evidence.run, evidence.actors);
    let ((lost, is_traced), gain) = (loss(evidence, cluster), excess_of_slowest(evidence, parts.clone()));
    let (suspects, is_their_own) = extra_regions(evidence, cluster)?;
    let mut finding = evidence.finding(Why::LoadImbalance, members, lost, suspects);
    finding.when = finding.when.and(busy_range(evidence, cluster)?);

    let is_main = |row: &usize| run.processors()[actors.processors[*row] as usize].kind() == Kind::Main;
    let are_the_mains = members.iter().all(is_main) && (0..actors.count()).filter(is_main).count() == members.len();
    let others_idle =
        evidence.unclaimed(&[Band::Idle]) > evidence.unclaimed(&[Band::Wait, Band::Transfer]) && *high > 2.0 * low;
    let is_alone =
        members.len() == 1 && (is_their_own || others_idle || finding.place.region.is_none() && *high > 4.0 * low);
    if actors.are_gpus {
        finding.why = Why::Late(WaitState::Straggler);
    } else if is_clear && (is_alone || are_the_mains) {
        finding.why = Why::SerialSection;
    } else if let Some((_, hosts)) =
        shape::hosts(run, actors, &finding.place.processors).filter(|_| finding.place.shape == Shape::Host)
    {
        finding.why = Why::SlowHost;
        finding.place.name = format!("{hosts} ({} of {} {})", members.len(), actors.count(), shape::noun(run, actors));
    }

    let is_plural = members.len() > 1
        && (finding.place.shape == Shape::Scattered
            || finding.place.shape == Shape::Rank
            || finding.place.name.starts_with("hosts"));
    let (verb, them) = if is_plural { ("compute", "them") } else { ("computes", "it") };
    let how = if *high > 50.0 * low {
        "while the rest do not".to_owned()
    } else {
        format!("{}× as long as the rest", significant(high / low, if high / low < 1.15 { 3 } else { 2 }))
    };
    let region = finding.place.region.as_ref().map(|region| format!(" in {}", quoted(region))).unwrap_or_default();
    let lead =
        if is_clear { capitalised(&finding.place.name) } else { format!("Work is uneven: {}", finding.place.name) };
    let waited = mostly_in(&evidence.waited_in(finding.when.unwrap_or(run.whole())));
    let cost = if is_traced {
        format!("wait {} in all for {them}{waited}", length(lost))
    } else {
        format!("lose {} in all by that", length(lost))
    };
    let remedy = if finding.why == Why::SerialSection { "Shared out" } else { "Balanced" };
    finding.text = format!(
        "{lead} {verb}{region} {how}{}. The others {cost}. {remedy}, the run would end about {} ({}) sooner.",
        evidence.during(finding.when),
        length(gain),
        percent(gain / seconds(run.catalog().duration)),
    );
    evidence.found.push(finding);

    evidence.claim(evidence.held_up(), lost);
    for part in parts.clone() {
        let inside: f64 = members.iter().map(|&row| evidence.work[row][part]).sum();
        let usual =
            (evidence.work.iter().map(|row| row[part]).sum::<f64>() - inside) / (actors.count() - members.len()) as f64;
        let scale = if inside > 0.0 { (usual * members.len() as f64 / inside).min(1.0) } else { 1.0 };
        for &row in members {
            evidence.work[row][part] *= scale;
            evidence.delays.costs[row][part] = 0.0;
        }
    }
    Ok(())
}

/// At most `most` of `rows`, evenly spread, and the last.
fn some_of(rows: &[usize], most: usize) -> impl Iterator<Item = usize> {
    let (last, rest) = rows.split_last().map_or((None, rows), |(last, rest)| (Some(last), rest));
    rest.iter().step_by(rows.len().div_ceil(most).max(1)).chain(last).copied()
}

/// From the members' first computation in the cluster's iterations to their last.
fn busy_range(evidence: &Evidence<'_>, cluster: &Cluster) -> Result<Option<TimeRange>> {
    let mut ends = Vec::new();
    for row in some_of(&cluster.members, 256) {
        let range = evidence.iterations.range(row, cluster.parts.clone());
        let changes: Vec<_> =
            evidence.run.band_changes(evidence.actors.processors[row])?.chain([(range.to, Band::Idle)]).collect();
        let working =
            changes.windows(2).filter(|pair| matches!(pair[0].1, Band::Compute | Band::Io) && pair[0].0 < pair[1].0);
        let mut inside =
            working.map(|pair| range.clip(TimeRange::new(pair[0].0, pair[1].0))).filter(|piece| piece.length() > 0);
        let first = inside.next();
        ends.extend(first.map(|first| (first.from, inside.next_back().unwrap_or(first).to)));
    }
    Ok(ends.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).map(|(from, to)| TimeRange::new(from, to)))
}

/// The regions that the extra work is in, and whether only the members run the first of them.
fn extra_regions(evidence: &Evidence<'_>, cluster: &Cluster) -> Result<(Vec<(String, f64)>, bool)> {
    let Evidence { run, actors, .. } = evidence;
    let others: Vec<_> = (0..actors.count()).filter(|row| cluster.members.binary_search(row).is_err()).collect();
    let mut times: HashMap<u32, [f64; 2]> = HashMap::default();
    for (side, rows) in [&cluster.members, &others].into_iter().enumerate() {
        let weight = 1e-9 / some_of(rows, MOST_COMPARED).count() as f64;
        for (row, lane) in some_of(rows, MOST_COMPARED).flat_map(|row| actors.lanes(row).map(move |lane| (row, lane))) {
            tally_intervals(run, lane, evidence.iterations.range(row, cluster.parts.clone()), |interval, _, time| {
                times.entry(run.catalog().intervals[interval as usize].region).or_default()[side] +=
                    time as f64 * weight;
            })?;
        }
    }
    times.retain(|region, _| {
        let name = &run.catalog().regions[*region as usize];
        // Where a profile splits a region into bands, the longest of them says nothing of the rest.
        let works = !run.catalog().has_timeline && run.catalog().format == "dvm"
            || evidence.regions.get(region).is_none_or(|sum| sum.band.is_work());
        works && !GENERIC.iter().any(|generic| name.starts_with(generic))
    });
    let first = times.values().max_by(|a, b| (a[0] - a[1]).total_cmp(&(b[0] - b[1])));
    let is_their_own = first.is_some_and(|[own, others]| *own > 0.5 * (cluster.high - cluster.low) && *others <= 0.0);
    let extra = times.iter().map(|(&region, [own, others])| (region, own - others));
    Ok((evidence.ranked(extra, Some(cluster.high - cluster.low)), is_their_own))
}
