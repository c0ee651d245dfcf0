//! What is tested on a trace of memory accesses. Its times say too little for the usual hypotheses.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::evidence::{Evidence, NOTEWORTHY};
use super::finding::{Finding, Outcome, Why};
use super::wording::{length, listed, listed_numbers, quoted, times};
use super::{Test, caches};
use crate::analysis::{Lock, Tally};
use crate::run::memory::{Memory, MissClass};
use crate::run::text::{capitalised, counted, grouped, percent, shortened};
use crate::run::time::seconds;
use crate::run::{Band, Result, Run};

/// A thread with so many times the mean of the accesses has too much to do.
const UNEVEN: f64 = 1.3;
/// The bytes of a mutex, padded to a usual line.
const LARGEST_LOCK: u64 = 64;

pub(super) const HYPOTHESES: [(&str, Test); 6] = [
    ("lock contention", locks),
    ("false sharing", |evidence| Ok(caches::test(evidence, MissClass::FalseSharing))),
    ("true sharing", |evidence| Ok(caches::test(evidence, MissClass::TrueSharing))),
    ("conflict misses", |evidence| Ok(caches::test(evidence, MissClass::Conflict))),
    ("capacity misses", |evidence| Ok(caches::test(evidence, MissClass::Capacity))),
    ("load imbalance", imbalance),
];

/// Such as `threads 1-4`. The `processors` are in order.
pub(super) fn named(run: &Run, processors: &[u32]) -> String {
    let names = || processors.iter().map(|&processor| run.processor_name(processor));
    let numbers: Option<Vec<u32>> = names().map(|name| name.strip_prefix("thread ")?.parse().ok()).collect();
    match numbers {
        Some(numbers) if numbers.len() > 1 => format!("threads {}", listed_numbers(&numbers)),
        _ => listed(names().map(|name| (shortened(name, 40), 1))),
    }
}

pub(super) fn verdict(memory: &Memory, findings: &[Finding]) -> String {
    let all = Tally::of_all(memory);
    let rate = percent(all.misses.total() as f64 / all.accesses.max(1) as f64);
    let fact = format!("{rate} of its {} accesses miss", grouped(all.accesses));
    let opening = if findings.is_empty() { "No object or lock stands out in the run" } else { "The run loses time" };
    format!("{opening}: {fact}. {}", memory.order.caveat())
}

fn locks(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let mut locks = Lock::all(evidence.run)?;
    locks.retain(|lock| !lock.is_barrier);
    let Some(memory) = evidence.run.memory().filter(|_| !locks.is_empty()) else { return Ok(Outcome::Untestable) };
    // A lock that is a variable of its own costs the misses in that too, and around short sections mostly those.
    let small =
        Tally::by(memory, |cell| Some(cell.object).filter(|&at| memory.objects[at as usize].size <= LARGEST_LOCK));
    let by_name: HashMap<_, _> = small.into_iter().map(|sum| (&memory.objects[sum.0 as usize].name, sum)).collect();
    let fetching = |lock: &Lock| by_name.get(&lock.name).map_or(0.0, |sum| sum.1.misses.cost() / 1e9);
    let all: f64 = locks.iter().map(|lock| seconds(lock.waiting()) + fetching(lock)).sum();
    let mut findings = Vec::new();
    for lock in &locks {
        let lost = seconds(lock.waiting()) + fetching(lock);
        if evidence.share(lost) < NOTEWORTHY / 2.0 || lock.contended() == 0 {
            continue;
        }
        let moving = format!(" {} of that passes while its cache line moves between them.", length(fetching(lock)));
        let text = format!(
            "{} wait {} in all for {}{}: {} of all waiting for locks.{} It is already held at {} of {}. Shorter critical \
             sections, or more locks, would let them work side by side.",
            capitalised(&named(evidence.run, &lock.users())),
            length(lost),
            quoted(&lock.name),
            lock.site.as_ref().map(|site| format!(" ({})", shortened(site, 60))).unwrap_or_default(),
            percent(lost / all),
            if fetching(lock) > 0.0 { &moving } else { "" },
            grouped(lock.contended()),
            counted(lock.turns.len() as u64, "request"),
        );
        let sites = Vec::from_iter(lock.site.clone().map(|site| (site, 1.0)));
        let mut finding = evidence.finding(Why::LockContention, &[], lost, sites);
        finding.place.object = Some(lock.name.clone());
        findings.push(Finding { text, ..finding });
        evidence.claimed_objects.extend(by_name.get(&lock.name).map(|sum| sum.0));
    }
    Ok(Outcome::of(findings, evidence.share(all)))
}

/// The first thread sets things up, and counts only while others run, and if it meets them at a barrier.
fn imbalance(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let run = evidence.run;
    let Some(memory) = run.memory() else { return Ok(Outcome::Untestable) };
    let joins_in = Lock::all(run)?.iter().any(|lock| lock.is_barrier && lock.users().contains(&0));
    let together = memory.accesses.extent(|thread, _| thread > 0).unwrap_or(run.whole());
    let mut work = BTreeMap::<u32, f64>::new();
    for (thread, accesses) in memory.accesses.within(together).filter(|entry| entry.0 > 0 || joins_in) {
        *work.entry(thread).or_default() += accesses as f64;
    }
    let work = Vec::from_iter(work);
    let Some(&(busiest, most)) = work.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| work.len() > 1) else {
        return Ok(Outcome::Untestable);
    };
    let mean = work.iter().map(|member| member.1).sum::<f64>() / work.len() as f64;
    let longest = seconds(run.band_times(busiest, together)?[Band::Compute]);
    let lost = longest * (1.0 - mean / most) * work.len() as f64;
    if most < UNEVEN * mean || evidence.share(lost) < NOTEWORTHY {
        return Ok(Outcome::False(evidence.share(lost)));
    }
    let threads: Vec<_> = work.iter().filter(|member| member.1 > mean.midpoint(most)).map(|member| member.0).collect();
    let guilty: Vec<_> = threads.iter().filter_map(|&thread| evidence.actors.index_of(thread)).collect();
    let mut finding = evidence.finding(Why::LoadImbalance, &guilty, lost, Vec::new());
    finding.place.name = named(run, &threads);
    finding.text = format!(
        "{} {} {} as many accesses as the mean of {}. Share the work out more evenly.",
        capitalised(&finding.place.name),
        finding.place.agreeing("makes", "make up to"),
        times(most / mean),
        counted(work.len() as u64, "thread"),
    );
    Ok(Outcome::True(vec![finding]))
}
