//! Puts all lanes on one clock: by the time bases that readers state, then by the order of messages.

use std::io;

use foldhash::HashMap;

use super::clock_fit::{Corrections, Crossing};
use super::{Builder, Line, Names};
use crate::run::time::rounded;
use crate::run::{Direction, Nanos, Progress, RepairKind, Result, TimeRange};

/// Of the messages from one clock to another, only the tightest in each of so many stretches of time is fitted.
const STRETCHES: f64 = 32.0;
/// How often the messages that a fit leaves early are added to it.
const ROUNDS: usize = 6;

/// How the messages fare under some corrections.
struct Survey {
    early: u64,
    /// The early messages whose ends are on two clocks.
    curable: u64,
    first_early: Line,
    tightest: Vec<Crossing>,
}

impl Builder {
    pub(super) fn correct_clocks(&mut self, progress: &Progress) -> Result<()> {
        self.add_time_bases()?;
        if !self.has_early_messages || self.last.checked_sub(self.first).is_none_or(|length| length < 0) {
            return Ok(());
        }
        let (clock_of, clocks) = self.clock_of_lanes();
        let none = Corrections::none(clocks, TimeRange::new(self.first, self.last));
        let survey = |corrections: &Corrections| self.survey(&clock_of, corrections, progress);
        let mut found = survey(&none)?;
        if let Some((corrections, left)) = fit(none, &found, survey)? {
            let detail = match corrections.spreads() {
                [start, end] if start == end => format!("by up to {}", rounded(start)),
                [start, end] => format!("by up to {} at the start and {} at the end", rounded(start), rounded(end)),
            };
            self.repairs.add(RepairKind::ClocksCorrected, found.curable, found.first_early, Some(detail));
            self.move_times(|lane, time| corrections.apply((clock_of[lane as usize], time)))?;
            found = left;
        }
        if found.early > 0 {
            self.repairs.add(RepairKind::ReceiveBeforeSend, found.early, found.first_early, None);
        }
        Ok(())
    }

    fn add_time_bases(&mut self) -> io::Result<()> {
        let bases: Vec<_> = self.lanes.iter().map(|lane| lane.time_base).collect();
        let least = bases.iter().copied().min().unwrap_or(0);
        if bases.iter().any(|&base| base != least) {
            self.move_times(|lane, time| time.saturating_add(bases[lane as usize].saturating_sub(least)))?;
            self.has_early_messages = true;
        }
        Ok(())
    }

    /// The clock of each lane, and their number. A process on no known host has its own.
    fn clock_of_lanes(&self) -> (Vec<u32>, usize) {
        let mut clocks = Names::default();
        let mut host_of_process = HashMap::default();
        for (id, lane) in (0..).zip(&self.lanes) {
            host_of_process.extend(lane.host.as_ref().map(|host| (self.process_of(id), host)));
        }
        let clock = |lane: u32| match host_of_process.get(&self.process_of(lane)) {
            Some(host) => clocks.index_of(&format!("host {host}")),
            None => clocks.index_of(&self.process_of(lane).to_string()),
        };
        ((0..self.lanes.len() as u32).map(clock).collect(), clocks.0.len())
    }

    fn survey(&self, clock_of: &[u32], corrections: &Corrections, progress: &Progress) -> Result<Survey> {
        let (mut early, mut curable, mut first_early) = (0, 0, Line::MAX);
        let mut tightest: HashMap<_, (Nanos, Crossing)> = HashMap::default();
        let stretch_length = (self.last as f64 - self.first as f64 + 1.0) / STRETCHES;
        for (lane, &clock) in (0..).zip(clock_of) {
            progress.report("Clocks", lane.into(), clock_of.len() as u64)?;
            let sent = self.messages[Direction::Sent as usize].peek(lane)?;
            for message in sent.iter().filter(|message| !message.is_other_link(lane, self)) {
                let (from, to) = ((clock, message.time), (clock_of[message.peer_lane() as usize], message.peer_time));
                let lead = corrections.apply(from).saturating_sub(corrections.apply(to));
                if lead > 0 {
                    early += 1;
                    curable += u64::from(from.0 != to.0);
                    first_early = first_early.min(message.line());
                }
                if from.0 != to.0 {
                    let stretch = (from.1.saturating_sub(self.first) as f64 / stretch_length) as u8;
                    let candidate = (lead, Crossing { from, to });
                    let kept = tightest.entry((from.0, to.0, stretch)).or_insert(candidate);
                    *kept = candidate.max(*kept);
                }
            }
        }
        let mut tightest: Vec<_> = tightest.into_values().map(|(_, crossing)| crossing).collect();
        tightest.sort_unstable();
        Ok(Survey { early, curable, first_early, tightest })
    }

    /// Replaces each time by what `moved` makes of it and its lane. Times that no lane has are forgotten.
    fn move_times(&mut self, moved: impl Fn(u32, Nanos) -> Nanos) -> io::Result<()> {
        let (mut first, mut last) = (Nanos::MAX, Nanos::MIN);
        let mut shift = |lane: u32, time: &mut Nanos| {
            *time = moved(lane, *time);
            (first, last) = (first.min(*time), last.max(*time));
        };
        for (id, lane) in (0..).zip(&mut self.lanes) {
            lane.began.iter_mut().for_each(|began| shift(id, began));
        }
        self.states.rewrite(|track, event| shift(self.tracks[track].lane.0, &mut event.time))?;
        self.whole_spans.rewrite(|track, span| {
            let (lane, mut end) = (self.tracks[track].lane.0, span.start.saturating_add(span.length));
            shift(lane, &mut span.start);
            if span.length >= 0 {
                shift(lane, &mut end);
                span.length = end.saturating_sub(span.start);
            }
        })?;
        for messages in &mut self.messages {
            messages.rewrite(|lane, message| {
                shift(lane as u32, &mut message.time);
                shift(message.peer_lane(), &mut message.peer_time);
            })?;
        }
        self.collectives.rewrite(|lane, call| {
            shift(lane as u32, &mut call.enter);
            shift(lane as u32, &mut call.exit);
        })?;
        self.counters.rewrite(|series, reading| shift(self.series[series].lane.0, &mut reading.time))?;
        self.events.rewrite(|lane, event| shift(lane as u32, &mut event.time))?;
        (self.first, self.last) = (first, last);
        Ok(())
    }
}

/// The simplest corrections that cure all early messages: constants, then steady drift, then drift that changes.
/// Failing that, the best of them if it cures most.
fn fit(
    none: Corrections,
    found: &Survey,
    survey: impl Fn(&Corrections) -> Result<Survey>,
) -> Result<Option<(Corrections, Survey)>> {
    if found.curable == 0 {
        return Ok(None);
    }
    if let Some(constants) = none.clone().with_constants(&found.tightest) {
        let left = survey(&constants)?;
        return Ok(Some((constants, left)));
    }
    let (mut corrections, mut crossings) = (none, found.tightest.clone());
    let mut best: Option<(Corrections, Survey)> = None;
    for knots in [2, 17] {
        corrections = corrections.with_knots(knots);
        for _ in 0..ROUNDS {
            corrections.relax(&crossings);
            let mut left = survey(&corrections)?;
            crossings.append(&mut left.tightest);
            crossings.sort_unstable();
            crossings.dedup();
            let to_beat = best.as_ref().map_or(found.curable.div_ceil(2), |best| best.1.curable);
            if left.curable < to_beat && corrections.is_plausible() {
                best = Some((corrections.clone(), left));
            }
            if best.as_ref().is_some_and(|best| best.1.curable == 0) {
                return Ok(best);
            }
        }
    }
    Ok(best)
}
