//! Says what it means that some actors work longer than the rest: an imbalance, a serial section or a slow host.

use std::ops::Range;

use super::blame::{Blame, some_of};
use super::evidence::Evidence;
use super::finding::{Finding, Why};
use super::shape::{Shape, are_the_main_threads};
use super::wording::{length, mostly_in, quoted, times};
use crate::analysis::Iterations;
use crate::run::text::{capitalised, percent};
use crate::run::time::seconds;
use crate::run::{Band, Result, TimeRange, WaitState};

/// The time range comes from so many members.
const MOST_TIMED: usize = 64;

/// Some actors that work longer than the rest. Times are seconds.
pub(super) struct Excess {
    /// In order.
    pub members: Vec<usize>,
    /// Runs of iterations, in order.
    pub parts: Vec<Range<usize>>,
    /// The mean work there of a member, and of any other.
    pub high: f64,
    pub low: f64,
    /// What all others lose.
    pub lost: f64,
    /// How much sooner the run would end if all shared the extra work.
    pub gain: f64,
    /// Whether waits were followed back to the members.
    pub is_traced: bool,
    /// Whether no actor lies between the two groups.
    pub is_clear: bool,
}

impl Excess {
    /// Adds another time at which the same actors work longer.
    pub fn absorb(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.parts.sort_by_key(|parts| parts.start);
        self.parts.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
            touches
        });
        self.is_traced = if other.lost > self.lost { other.is_traced } else { self.is_traced };
        (self.high, self.low) = (self.high + other.high, self.low + other.low);
        (self.lost, self.gain) = (self.lost + other.lost, self.gain + other.gain);
    }

    /// When the actor `row` is in its parts.
    pub fn ranges(&self, iterations: &Iterations, row: usize) -> Vec<TimeRange> {
        self.parts.iter().map(|parts| iterations.range(row, parts.clone())).collect()
    }

    pub fn finding(&self, evidence: &Evidence<'_>) -> Result<Finding> {
        let Self { members, high, low, lost, gain, .. } = self;
        let blame = Blame::of(evidence, members, high - low, |row| self.ranges(&evidence.iterations, row))?;
        let mut finding = evidence.finding(Why::LoadImbalance, members, *lost, blame.suspects.clone());
        finding.when = self.busy_range(evidence)?.filter(|_| finding.when.is_some()).or(finding.when);
        finding.why = self.why(evidence, &finding, &blame);
        finding.stands_out = self.is_clear;

        let Finding { place, when, why, .. } = &finding;
        let lead = if self.is_clear { capitalised(&place.name) } else { format!("Work is uneven: {}", place.name) };
        let (is_alone, [own, others]) = (*high > 50.0 * low, blame.work);
        let how = if is_alone {
            "while the rest do not".to_owned()
        } else {
            format!("{} as long as the rest", times(high / low))
        };
        let what = match (&place.region, blame.suspects.first()) {
            (Some(region), _) if is_alone && own > 0.8 * high => format!("in {} {how}", quoted(region)),
            (Some(region), _) if (own * low / (others * high) - 1.0).abs() < 0.02 => {
                format!("{how} in {}", quoted(region))
            }
            (Some(region), Some((_, 0.99..))) => format!("{how}, with all the extra time in {}", quoted(region)),
            (Some(region), Some((_, share))) => {
                format!("{how}, with {} of the extra time in {}", percent(*share), quoted(region))
            }
            _ => how,
        };
        let repeats = (self.parts.len() > 1).then(|| format!(", in {} stretches", self.parts.len()));
        let cost = if self.is_traced {
            let waited = mostly_in(&evidence.waited_in(when.unwrap_or(evidence.run.whole())));
            format!("wait {} in all for {}{waited}", length(*lost), place.agreeing("it", "them"))
        } else {
            format!("lose {} in all by that", length(*lost))
        };
        let text = format!(
            "{lead} {} {what}{}{}. The others {cost}. {}, the run would end about {} ({}) sooner.",
            place.agreeing("computes", "compute"),
            repeats.unwrap_or_default(),
            evidence.during(*when),
            if *why == Why::SerialSection { "Shared out" } else { "Balanced" },
            length(*gain),
            percent(gain / seconds(evidence.studied.length())),
        );
        Ok(Finding { text, ..finding })
    }

    fn why(&self, evidence: &Evidence<'_>, finding: &Finding, blame: &Blame) -> Why {
        let Self { members, high, low, .. } = self;
        let others_idle = evidence.unclaimed(&[Band::Idle]) > evidence.unclaimed(&[Band::Wait, Band::Transfer]);
        let does_what_none_does = match finding.place.region {
            Some(_) => blame.work[0] > 0.5 * (high - low) && blame.work[1] <= 0.001 * blame.work[0],
            None => *high > 10.0 * low,
        };
        let is_alone = members.len() == 1 && (does_what_none_does || others_idle && *high > 2.0 * low);
        let are_the_mains =
            are_the_main_threads(evidence.run, evidence.actors, members) && (others_idle || !self.is_traced);
        match () {
            () if evidence.actors.are_gpus && evidence.waits.in_state(WaitState::Straggler) > 0.0 => {
                Why::Late(WaitState::Straggler)
            }
            () if self.is_clear && !evidence.actors.are_gpus && (is_alone || are_the_mains) => Why::SerialSection,
            () if finding.place.shape == Shape::Host => Why::SlowHost,
            () => Why::LoadImbalance,
        }
    }

    /// From the members' first computation in their parts to their last.
    fn busy_range(&self, evidence: &Evidence<'_>) -> Result<Option<TimeRange>> {
        let all_parts = self.parts[0].start..self.parts[self.parts.len() - 1].end;
        let mut busy: Option<TimeRange> = None;
        for row in some_of(&self.members, MOST_TIMED) {
            let range = evidence.iterations.range(row, all_parts.clone());
            let changes = evidence.run.band_changes(evidence.actors.processors[row])?;
            let mut last = (0, Band::Idle);
            for change in changes.take_while(|change| change.0 < range.to).chain([(range.to, Band::Idle)]) {
                let (since, band) = std::mem::replace(&mut last, change);
                if matches!(band, Band::Compute | Band::Io) && change.0 > range.from {
                    let piece = TimeRange::new(since.max(range.from), change.0);
                    busy = Some(
                        busy.map_or(piece, |busy| TimeRange::new(busy.from.min(piece.from), busy.to.max(piece.to))),
                    );
                }
            }
        }
        Ok(busy)
    }
}
