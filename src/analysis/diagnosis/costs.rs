//! Hypotheses that a band other than computation simply takes too long.

use super::evidence::{Evidence, NOTEWORTHY, RegionSum};
use super::finding::{Finding, Outcome, Why};
use super::wording::{length, mostly_in, quoted};
use crate::run::text::{grouped, percent, prefixed};
use crate::run::{Band, Result, TimeRange, WaitState};

/// Paradyn's bound for an operation that is small.
const SMALL_BYTES: f64 = 4096.0;
/// Below this many seconds, a task takes about as long as runtimes need to make and schedule it.
const FINE_TASK: f64 = 100e-6;
const BINS: usize = 50;

/// The shortest time that holds nine tenths of the actors' time in `band`.
pub(super) fn bulk_of(evidence: &Evidence<'_>, band: Band) -> Result<Option<TimeRange>> {
    let Evidence { run, actors, .. } = evidence;
    let edge = |bin: usize| run.whole().at(bin as f64 / BINS as f64);
    let mut sums = [0.0; BINS + 1];
    for &actor in actors.processors.iter().step_by(actors.count().div_ceil(256)) {
        for (bin, sum) in sums.iter_mut().enumerate() {
            *sum += run.band_times(actor, TimeRange::new(0, edge(bin)))?[band] as f64;
        }
    }
    let enough = |from: usize| Some((from, (from..=BINS).find(|&to| sums[to] - sums[from] >= 0.9 * sums[BINS])?));
    let shortest = (0..BINS).filter_map(enough).min_by_key(|(from, to)| to - from);
    // What is spread evenly is there throughout.
    let range = shortest
        .filter(|(from, to)| to - from < BINS * 3 / 4)
        .map_or(run.whole(), |(from, to)| TimeRange::new(edge(from), edge(to)));
    Ok(run.catalog().has_timeline.then_some(range))
}

/// The actors that have most of `band`, if they are few.
fn holders(evidence: &Evidence<'_>, band: Band) -> Vec<usize> {
    let (all, count) = (evidence.time_in(band), evidence.actors.count());
    let few: Vec<_> =
        (0..count).filter(|&index| evidence.own_time_in(index, band) > 3.0 * all / count as f64).collect();
    let held: f64 = few.iter().map(|&index| evidence.own_time_in(index, band)).sum();
    if held > 0.7 * all { few } else { Vec::new() }
}

/// Tests whether what is left of `band` is noteworthy. The finding says that actors spend it `doing`, then the `advice`.
fn test_band(evidence: &mut Evidence<'_>, (why, band): (Why, Band), doing: &str, advice: &str) -> Result<Outcome> {
    let lost = evidence.unclaimed(&[band]);
    if evidence.share(lost) < NOTEWORTHY {
        return Ok(Outcome::False(evidence.share(lost)));
    }
    let suspects = regions_of(evidence, band);
    let mut finding = evidence.finding(why, &holders(evidence, band), lost, suspects);
    finding.when = bulk_of(evidence, band)?;
    let lead = evidence.spend(evidence.time_in(band));
    let whose = (!finding.place.ranks.is_empty()).then(|| format!(" Most of that is on {}.", finding.place.name));
    let (regions, during) = (mostly_in(&finding.suspects), evidence.during(finding.when));
    let advice = if advice.is_empty() { String::new() } else { format!(" {advice}") };
    finding.text =
        format!("{lead} {doing}{regions}{during}.{}{}{advice}", whose.unwrap_or_default(), evidence.claimed_note(band));
    evidence.claim(&[band], lost);
    Ok(Outcome::True(vec![finding]))
}

/// The regions that have the time in `band`. What follows the wait in a call counts as transfer, or among threads as
/// the runtime's.
fn regions_of(evidence: &Evidence<'_>, band: Band) -> Vec<(String, f64)> {
    let count = evidence.actors.count() as f64;
    let rest_of =
        |state| if matches!(state, WaitState::ThreadBarrier | WaitState::Lock) { Band::System } else { Band::Transfer };
    let time_in = |region: u32, sum: &RegionSum, also_unsure: bool| {
        let waited: f64 = evidence.waits.states(region).map(|(_, time)| time).sum();
        let rest = evidence.waits.states(region).next().map(|(state, _)| rest_of(state));
        let unsure = (also_unsure && (sum.band, band) == (Band::Wait, Band::Transfer)).then_some(band);
        (rest.or(unsure).unwrap_or(sum.band) == band).then_some((region, sum.time - waited / count))
    };
    let times =
        |also_unsure| evidence.regions.iter().filter_map(move |(&region, sum)| time_in(region, sum, also_unsure));
    // A call with no wait in it is either one that never had to wait, or one about which the trace says nothing.
    let whole = evidence.time_in(band) / count;
    let is_split = evidence.run.catalog().waiting_s.is_some();
    evidence.ranked(times(is_split && times(false).map(|(_, time)| time).sum::<f64>() < whole / 2.0), Some(whole))
}

fn mean_message(evidence: &Evidence<'_>) -> Option<(u64, f64)> {
    let (catalog, sent) = (evidence.run.catalog(), evidence.run.catalog().messages);
    (catalog.has_message_sizes && sent.count > 0).then(|| (sent.count, sent.bytes as f64 / sent.count as f64))
}

pub(super) fn small_messages(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let Some((count, bytes)) = mean_message(evidence) else { return Ok(Outcome::Untestable) };
    if bytes >= SMALL_BYTES || count < evidence.run.catalog().collectives.max(20 * evidence.actors.count() as u64) {
        return Ok(Outcome::False(0.0));
    }
    let doing = format!("sending {} messages of {} on average", grouped(count), prefixed(bytes, "B"));
    test_band(
        evidence,
        (Why::SmallMessages, Band::Transfer),
        &doing,
        "Fewer, larger messages would pay the latency less often.",
    )
}

pub(super) fn slow_transfers(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let catalog = evidence.run.catalog();
    if evidence.actors.are_gpus {
        let hidden = evidence.training.as_ref().map_or(0.0, |training| training.hidden_communication_s);
        let advice = format!("Another {} on each GPU is hidden behind computation.", length(hidden));
        let doing = "on collectives and copies that no computation hides";
        return test_band(
            evidence,
            (Why::ExposedCommunication, Band::Transfer),
            doing,
            if hidden > 0.0 { &advice } else { "" },
        );
    }
    let moving = if evidence.waits.total() > 0.0 { "moving data, waiting aside" } else { "moving data" };
    let (doing, advice) = match mean_message(evidence) {
        _ if catalog.is_sliced && catalog.waiting_s.is_none() => {
            ("communicating", "Sums per slice do not tell waiting from transfer.".to_owned())
        }
        _ if catalog.waiting_s.is_none() => {
            ("communicating", "A profile does not tell waiting from transfer.".to_owned())
        }
        Some((count, bytes)) if count >= catalog.collectives => {
            let speed = prefixed(count as f64 * bytes / evidence.time_in(Band::Transfer), "B/s");
            (
                moving,
                format!("Messages have {} on average, and each rank moves {speed} in that time.", prefixed(bytes, "B")),
            )
        }
        _ => (moving, String::new()),
    };
    test_band(evidence, (Why::SlowTransfers, Band::Transfer), doing, &advice)
}

pub(super) fn io(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    test_band(evidence, (Why::Io, Band::Io), "on I/O", "")
}

pub(super) fn overhead(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let main = regions_of(evidence, Band::System).into_iter().next().filter(|first| first.1 > 0.5);
    let advice = match main.map(|first| first.0.to_lowercase()) {
        Some(name) if name.contains("init") || name.contains("finalize") => {
            "That is paid once, so a longer run would hide it."
        }
        Some(name) if name.contains("barrier") => {
            "That is after the last thread has arrived, as when there are more threads than cores."
        }
        _ => "",
    };
    test_band(evidence, (Why::Overhead, Band::System), "in the runtime", advice)
}

pub(super) fn duplicated(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    if evidence.time_in(Band::Duplicated) == 0.0 {
        return Ok(Outcome::Untestable);
    }
    test_band(
        evidence,
        (Why::DuplicatedWork, Band::Duplicated),
        "on work that the others do as well",
        "More processors will not shorten that.",
    )
}

pub(super) fn fine_tasks(evidence: &mut Evidence<'_>) -> Outcome {
    let name = |region: &u32| &evidence.run.catalog().regions[*region as usize];
    let is_task = |region| name(region) == "Executing" || name(region).to_lowercase().contains("task");
    let tasks = || evidence.regions.iter().filter(|(region, sum)| sum.band == Band::Compute && is_task(region));
    let Some((region, _)) = tasks().max_by(|a, b| a.1.calls.total_cmp(&b.1.calls).then(b.0.cmp(a.0))) else {
        return Outcome::Untestable;
    };
    let (calls, time) = tasks().fold((0.0, 0.0), |(calls, time), (_, sum)| (calls + sum.calls, time + sum.time));
    let lost = evidence.unclaimed(&[Band::System]);
    if time / calls >= FINE_TASK || calls < 50.0 || evidence.share(lost) < NOTEWORTHY {
        return Outcome::False(0.0);
    }
    let count = calls * evidence.actors.count() as f64;
    let text = format!(
        "Tasks are too fine: {} of them, such as {}, take {} on average, and the runtime spends {} on each. \
         Larger tasks would save up to {} of the time.",
        grouped(count.round() as u64),
        quoted(name(region)),
        length(time / calls),
        length(lost / count),
        percent(evidence.share(lost)),
    );
    let finding = Finding { text, ..evidence.finding(Why::FineTasks, &[], lost, vec![(name(region).clone(), 1.0)]) };
    evidence.claim(&[Band::System], lost);
    Outcome::True(vec![finding])
}
