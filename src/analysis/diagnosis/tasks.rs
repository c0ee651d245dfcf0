//! Finds a master's slow workers. They are no busier than the others, as they get fewer tasks, but each takes longer.
//!
//! Tasks differ in size in any way, so only their order by length is used. By chance, `-ln(share of tasks that are
//! longer)` has an exponential distribution, and a likelihood ratio tells whether two groups of workers differ in it.

use rayon::prelude::*;

use super::blame::Blame;
use super::evidence::Evidence;
use super::finding::{Finding, Why};
use super::master::{SATURATED, busy_share};
use super::wording::{length, times};
use crate::run::text::{capitalised, percent};
use crate::run::time::seconds;
use crate::run::{Band, Direction, Nanos, Result, TimeRange};

/// The logarithm of the odds against chance that a difference needs, beyond the number of ways to find one.
/// Equal workers reach it in about one run of a thousand.
const SURE: f64 = 6.0;
/// With so few workers, a task is compared with all others, and with more only with those of other workers.
const FEW: usize = 8;
const LEAST_RATIO: f64 = 1.1;

#[derive(Clone, Copy)]
struct Task {
    worker: usize,
    from: Nanos,
    work: Nanos,
}

struct Split {
    /// In order.
    members: Vec<usize>,
    /// Holds the starts of the tasks.
    range: TimeRange,
    /// The logarithm of the odds, less that of the number of such groups.
    odds: f64,
}

pub(super) fn slow_workers(evidence: &Evidence<'_>, master: usize) -> Result<Option<Finding>> {
    let (run, count) = (evidence.run, evidence.actors.count());
    let each = (0..count).into_par_iter().filter(|&worker| worker != master).map(|worker| tasks_of(evidence, worker));
    let mut tasks = each.collect::<Result<Vec<_>>>()?.concat();
    // Equal tasks are ordered by time, which favours no worker.
    tasks.par_sort_unstable_by_key(|task| (std::cmp::Reverse(task.work), task.from));
    let Some(split) = find(&tasks, count, run.whole()) else { return Ok(None) };

    let [own, others] = sides(&tasks, &split);
    let (high, low) = (mean(&own), mean(&others));
    let from = own.iter().map(|task| task.from).min().unwrap_or(0);
    let when = TimeRange::new(from, own.iter().map(|task| task.from + task.work).max().unwrap_or(from));
    let lost = (high - low) * own.len() as f64;
    // The others do more tasks in that time, so all of the members' work is weighed.
    let members = &split.members;
    let only_members = |row| members.binary_search(&row).map(|_| when).into_iter().collect();
    let blame = Blame::of(evidence, (members, &[]), high * own.len() as f64 / members.len() as f64, only_members)?;
    let finding = evidence.finding(Why::LoadImbalance, members, lost, blame.suspects);
    let gain = lost / (count - 1) as f64;
    let outlook = if busy_share(evidence, master) > SATURATED {
        "While the master sets the pace, that hardly lengthens the run.".to_owned()
    } else {
        let share = percent(gain / seconds(run.catalog().duration));
        format!("At the others' speed, the run would end about {} ({share}) sooner.", length(gain))
    };
    let text = format!(
        "{} {} {} as long for a task as the other workers ({} against {}){}. That is {} in all. {outlook}",
        capitalised(&finding.place.name),
        finding.place.agreeing("takes", "take"),
        times(high / low),
        length(high),
        length(low),
        evidence.during(Some(when)),
        length(lost),
    );
    Ok((high >= LEAST_RATIO * low).then_some(Finding { text, when: Some(when), stands_out: true, ..finding }))
}

/// What `worker` computes after each message and before the next.
fn tasks_of(evidence: &Evidence<'_>, worker: usize) -> Result<Vec<Task>> {
    let (run, processor) = (evidence.run, evidence.actors.processors[worker]);
    let received = run.messages(processor, Direction::Received, run.whole())?.map(|message| message.received);
    let mut tasks = Vec::new();
    for pair in received.collect::<Vec<_>>().windows(2) {
        let work = run.band_times(processor, TimeRange::new(pair[0], pair[1]))?[Band::Compute];
        tasks.extend((work > 0).then_some(Task { worker, from: pair[0], work }));
    }
    Ok(tasks)
}

/// The workers and the time whose `tasks`, which come longest first, are surely longer than the others'.
fn find(tasks: &[Task], workers: usize, whole: TimeRange) -> Option<Split> {
    let windows = (0..4).flat_map(|level| {
        let halves = 2 << level;
        let edge = move |half: i32| whole.at(f64::from(half) / f64::from(halves));
        (0..halves - 1).map(move |half| TimeRange::new(edge(half), edge(half + 2)))
    });
    let ways_to_choose_a_time = (2.0 * tasks.len() as f64 / workers as f64).ln().max(0.0);
    let margin = |split: &Split| split.odds - if split.range == whole { 0.0 } else { ways_to_choose_a_time };
    let refined = |rough: Split| split(tasks, workers, best_range(tasks, &rough, whole));
    let each = windows.collect::<Vec<_>>().into_par_iter().filter_map(|window| refined(split(tasks, workers, window)?));
    let best = each.chain(split(tasks, workers, whole)).max_by(|a, b| margin(a).total_cmp(&margin(b)))?;
    Some(best).filter(|best| margin(best) >= SURE).and_then(refined)
}

/// The division of the workers that best explains the order of the tasks that begin in `range`.
fn split(tasks: &[Task], workers: usize, range: TimeRange) -> Option<Split> {
    let inside = || tasks.iter().filter(|task| (range.from..=range.to).contains(&task.from));
    let count = inside().count() as f64;
    let mut sums: Vec<_> = (0..workers).map(|worker| (0.0, 0.0, worker)).collect();
    for (place, task) in inside().enumerate() {
        // Among many workers, one that has all the longest tasks should not hide behind itself.
        let own = if workers > FEW { sums[task.worker].1 } else { 0.0 };
        sums[task.worker].0 -= ((place as f64 - own + 0.5) / count).ln();
        sums[task.worker].1 += 1.0;
    }
    sums.retain(|sum| sum.1 > 0.0);
    sums.sort_by(|a, b| f64::total_cmp(&(b.0 / b.1), &(a.0 / a.1)));
    let total: f64 = sums.iter().map(|sum| sum.0).sum();
    let fit = |sum: f64, tasks: f64| -tasks * (sum / tasks).ln();
    let (mut upper, mut choices, mut best) = ((0.0, 0.0), 0.0, None::<(f64, usize)>);
    for (taken, sum) in (1..sums.len()).zip(&sums) {
        upper = (upper.0 + sum.0, upper.1 + sum.1);
        choices += ((sums.len() - taken + 1) as f64 / taken as f64).ln();
        let odds = fit(upper.0, upper.1) + fit(total - upper.0, count - upper.1) - fit(total, count) - choices;
        best = best.filter(|best| best.0 >= odds).or(Some((odds, taken)));
    }
    let (odds, taken) = best?;
    let mut members: Vec<_> = sums[..taken].iter().map(|sum| sum.2).collect();
    members.sort_unstable();
    Some(Split { members, range, odds })
}

/// The time in which the members' tasks are nearer to their own mean in `split` than to that of the others.
fn best_range(tasks: &[Task], split: &Split, whole: TimeRange) -> TimeRange {
    let [own, others] = sides(tasks, split);
    let (high, low) = (mean(&own), mean(&others));
    let variance = others.iter().map(|task| (seconds(task.work) - low).powi(2)).sum::<f64>() / others.len() as f64;
    // What a stretch at either end must lack for it not to be chance.
    let doubt = 3.0 * variance * (high / low) / (high - low);
    let mut own: Vec<_> = tasks.iter().filter(|task| split.members.binary_search(&task.worker).is_ok()).collect();
    own.sort_by_key(|task| task.from);
    let (mut best, mut run) = ((f64::MIN, whole), (doubt, whole.from));
    for (index, task) in own.iter().enumerate() {
        run = if run.0 < 0.0 { (0.0, task.from) } else { run };
        run.0 += seconds(task.work) - high.midpoint(low);
        let (merit, to) = if index + 1 == own.len() { (run.0 + doubt, whole.to) } else { (run.0, task.from) };
        if merit > best.0 {
            best = (merit, TimeRange::new(run.1, to));
        }
    }
    best.1
}

/// The tasks in the range of `split`: those of its members, and those of the others.
fn sides(tasks: &[Task], split: &Split) -> [Vec<Task>; 2] {
    let inside = tasks.iter().filter(|task| (split.range.from..=split.range.to).contains(&task.from));
    inside.partition(|task| split.members.binary_search(&task.worker).is_ok()).into()
}

fn mean(tasks: &[Task]) -> f64 {
    tasks.iter().map(|task| seconds(task.work)).sum::<f64>() / tasks.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    const END: Nanos = 100_000;

    /// Eight workers that go from task to task, each as long as `size` makes of a random number, the worker and the time.
    fn found(seed: u64, size: impl Fn(f64, usize, Nanos) -> f64) -> Option<Split> {
        let (mut random, mut tasks) = (fastrand::Rng::with_seed(seed), Vec::new());
        for worker in 0..8 {
            let mut from = 0;
            while from < END {
                let work = 1 + (1000.0 * size(random.f64(), worker, from)) as Nanos;
                tasks.push(Task { worker, from, work });
                from += work;
            }
        }
        tasks.sort_by_key(|task| -task.work);
        find(&tasks, 8, TimeRange::new(0, END))
    }

    #[test]
    fn slow_workers_are_found_with_their_time() {
        for seed in 0..20 {
            let is_slow = |worker, time| [2, 5].contains(&worker) && (30_000..80_000).contains(&time);
            let split =
                found(seed, |u, worker, time| (0.5 + u) * if is_slow(worker, time) { 2.0 } else { 1.0 }).unwrap();
            assert_eq!(split.members, [2, 5]);
            assert!((split.range.from - 30_000).abs() + (split.range.to - 80_000).abs() < 10_000, "{:?}", split.range);
        }
    }

    #[test]
    fn tasks_that_vary_for_all_blame_nobody() {
        for seed in 0..20 {
            assert!(found(seed, |u, _, _| 0.5 + u).is_none());
            assert!(found(seed, |u, _, _| 0.3 / (u + 0.01)).is_none(), "a few are huge");
            assert!(found(seed, |u, _, time| u + time as f64 / 3e4).is_none(), "all grow");
        }
    }
}
