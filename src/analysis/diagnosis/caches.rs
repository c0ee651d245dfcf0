//! Hypotheses about the misses in a trace of memory accesses.

use super::evidence::Evidence;
use super::finding::{Finding, Outcome, Why};
use super::threads::named;
use super::wording::{listed, quoted};
use crate::analysis::{LineUsers, Tally};
use crate::run::memory::{Cell, LineUse, Memory, MissClass, Misses};
use crate::run::text::{capitalised, counted, elided, grouped, percent};

const MOST_FINDINGS: usize = 3;
/// Fewer misses say nothing, however short the run.
const LEAST_MISSES: u64 = 50;

/// The share of all accesses from which one object's misses are a finding. Reading an array of doubles from end to
/// end misses in an eighth of the accesses, and is as good as it gets.
fn noteworthy(class: MissClass) -> f64 {
    match class {
        MissClass::FalseSharing | MissClass::TrueSharing => 0.01,
        MissClass::Conflict => 0.05,
        MissClass::Cold | MissClass::Capacity => 0.15,
    }
}

/// One object's misses of one class.
struct Suspect<'a> {
    evidence: &'a Evidence<'a>,
    memory: &'a Memory,
    object: u32,
    tally: Tally,
    class: MissClass,
}

pub(super) fn test(evidence: &Evidence<'_>, class: MissClass) -> Outcome {
    let Some(memory) = evidence.run.memory() else { return Outcome::Untestable };
    let all = Tally::of_all(memory);
    let least = LEAST_MISSES.max((noteworthy(class) * all.accesses as f64) as u64);
    // Where threads use the same bytes, some misses look false by their order alone, and padding would not help.
    let is_guilty = |misses: Misses| {
        misses[class] >= least && (class != MissClass::FalseSharing || misses[class] > misses[MissClass::TrueSharing])
    };
    let unclaimed = Tally::by(memory, |cell| Some(cell.object).filter(|own| !evidence.claimed_objects.contains(own)));
    let guilty = unclaimed.into_iter().filter(|(_, tally)| is_guilty(tally.misses));
    let found = guilty.map(|(object, tally)| Suspect { evidence, memory, object, tally, class }.finding(all));
    Outcome::of(found.take(MOST_FINDINGS), evidence.share(all.misses.cost_of(class) / 1e9).min(1.0))
}

impl Suspect<'_> {
    /// Those with a part in the misses, each with its share, the largest first.
    fn shares(&self, key: fn(&Cell) -> u32) -> Vec<(u32, f64)> {
        let sums = Tally::by(self.memory, |cell| (cell.object == self.object).then(|| key(cell)));
        let share = |tally: Tally| tally.misses[self.class] as f64 / self.tally.misses[self.class] as f64;
        let mut shares: Vec<_> = sums.into_iter().map(|(key, tally)| (key, share(tally))).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let largest = shares.first().map_or(0.0, |first| first.1);
        shares.retain(|share| share.1 >= largest / 20.0);
        shares
    }

    fn finding(&self, all: Tally) -> Finding {
        let &Self { evidence, memory, class, .. } = self;
        let mut threads: Vec<_> = self.shares(|cell| cell.thread).into_iter().map(|share| share.0).collect();
        threads.sort_unstable();
        let sites = self.shares(|cell| cell.site).into_iter().take(3);
        let sites: Vec<_> = sites.map(|(site, share)| (memory.sites[site as usize].clone(), share)).collect();
        let count = self.tally.misses[class];
        let (why, what, advice) = self.explanation(&threads);
        let text = format!(
            "{}: {} of all misses. {advice} That is {} in {} accesses, most of all at {}.",
            capitalised(&what),
            percent(count as f64 / all.misses.total() as f64),
            grouped(count) + " misses",
            grouped(self.tally.accesses),
            sites.first().map(|site| elided(&site.0, 60)).unwrap_or_default(),
        );
        let guilty: Vec<_> = threads.iter().filter_map(|&thread| evidence.actors.index_of(thread)).collect();
        let mut finding = evidence.finding(why, &guilty, self.tally.misses.cost_of(class) / 1e9, sites);
        finding.place.name = named(evidence.run, &threads);
        finding.place.object = Some(memory.objects[self.object as usize].name.clone());
        let is_own = |(cell, _): (u32, u8), misses: Misses| {
            memory.cells[cell as usize].0.object == self.object && misses[class] > 0
        };
        Finding { text, when: memory.misses.extent(is_own).map(|when| evidence.run.whole().clip(when)), ..finding }
    }

    /// What happens, and what to do about it.
    fn explanation(&self, threads: &[u32]) -> (Why, String, String) {
        let (geometry, name) = (self.memory.geometry, quoted(&self.memory.objects[self.object as usize].name));
        let (who, line) = (named(self.evidence.run, threads), geometry.line());
        match self.class {
            MissClass::FalseSharing => {
                (Why::FalseSharing, self.false_sharing(threads), format!("Pad each thread's data to {line} bytes."))
            }
            MissClass::TrueSharing => (
                Why::TrueSharing,
                format!("the same bytes of {name} pass from thread to thread, and {who} must fetch them again"),
                "Update it less often, or let each thread work on its own and combine the results.".to_owned(),
            ),
            MissClass::Conflict => (
                Why::ConflictMisses,
                format!("lines of {name} push each other out of the same cache sets, though the cache has room"),
                format!(
                    "Addresses {} bytes apart share a set: lengthen each row by {line} bytes, or walk along the rows.",
                    grouped(geometry.sets() * line)
                ),
            ),
            MissClass::Cold | MissClass::Capacity => (
                Why::CapacityMisses,
                format!("lines of {name} leave the cache before they are used again"),
                format!("Use neighbouring bytes together, in blocks of under {} bytes.", grouped(geometry.size())),
            ),
        }
    }

    fn false_sharing(&self, threads: &[u32]) -> String {
        let (memory, run) = (self.memory, self.evidence.run);
        let all = memory.lines.iter().zip(LineUsers::of_each(memory, memory.uses.all()));
        let own = self.tally.misses[self.class];
        let hot: Vec<_> = all
            .filter(|(line, users)| line.objects.contains(&self.object) && users.misses()[self.class] > own / 50)
            .collect();
        let covered: u64 = hot.iter().map(|(_, users)| users.misses()[self.class]).sum();
        let name = |object: u32| (quoted(&memory.objects[object as usize].name), 1);
        let own_name = name(self.object).0;
        let (place, users) = match &hot[..] {
            _ if covered < own / 10 * 9 => (format!("the same lines of {own_name}"), None),
            [(line, users)] if !memory.objects[self.object as usize].is_named => {
                (format!("the line at {:#x}", line.address), Some(users))
            }
            [(line, users)] => (format!("one line of {}", listed(line.objects.iter().copied().map(name))), Some(users)),
            _ => (format!("{} of {own_name}", counted(hot.len() as u64, "line")), None),
        };
        // A thread that only writes may never miss, and one that sets the line up is no sharer.
        let busiest = users.and_then(|users| users.0.values().map(|used| used.accesses).max()).unwrap_or(0);
        let sharers = users.iter().flat_map(|users| &users.0).filter(|(_, used)| used.accesses > busiest / 20);
        let (sharers, uses): (Vec<u32>, Vec<&LineUse>) = sharers.unzip();
        let verb = if !uses.is_empty() && uses.iter().all(|used| used.written != 0) { "write" } else { "use" };
        let who = [&sharers[..], threads].into_iter().find(|some| some.len() > 1);
        format!("{} {verb} different bytes of {place}", who.map_or_else(|| "threads".to_owned(), |who| named(run, who)))
    }
}
