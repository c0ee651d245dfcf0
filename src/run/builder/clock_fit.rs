//! Finds corrections of clocks under which no message arrives before it is sent.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::clock_estimate::ramps;
use crate::run::{Nanos, TimeRange};

const MOST_SWEEPS: usize = 3000;
/// Bounds the time that is spent on messages that contradict each other.
const MOST_STEPS: usize = 60_000_000;
/// Going further than a message asks ends the search after finitely many steps, and in far fewer.
const OVERSHOOT: f64 = 1.8;
/// No real clock gains or loses this share of the time. NTP slews by half of it at most.
pub(super) const MOST_DRIFT: f64 = 0.001;

/// A message between two clocks, each end with its clock and its time on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Crossing {
    pub from: (u32, Nanos),
    pub to: (u32, Nanos),
}

impl Crossing {
    pub fn lead(&self) -> Nanos {
        self.from.1.saturating_sub(self.to.1)
    }
}

/// What to add to each clock: a constant, and values at evenly spaced times with straight lines between them.
#[derive(Clone)]
pub(super) struct Corrections {
    /// The times of the knots, on clocks to which the constants have been added.
    span: TimeRange,
    constants: Vec<Nanos>,
    knots: usize,
    at_knots: Vec<f64>,
}

impl Corrections {
    pub fn none(clocks: usize) -> Self {
        Self { span: TimeRange::new(0, 0), constants: vec![0; clocks], knots: 0, at_knots: Vec::new() }
    }

    /// Offsets and steady drift that come near to serving `crossings`, and keep the mean rate of the clocks.
    pub fn estimate(clocks: usize, crossings: &[Crossing]) -> Self {
        let ramps = ramps(clocks, crossings);
        let mut constants = vec![0; clocks];
        let ends = || crossings.iter().flat_map(|crossing| [crossing.from, crossing.to]);
        ends().for_each(|(clock, time)| constants[clock as usize] = ramps[clock as usize].at(time));
        let times = || ends().map(|(clock, time)| time.saturating_add(constants[clock as usize]));
        let from = times().min().unwrap_or(0);
        let span = TimeRange::new(from, times().max().unwrap_or(0).min(from.saturating_add(Nanos::MAX)));
        let at_ends = ramps.iter().zip(&constants).flat_map(|(ramp, &constant)| {
            [span.from, span.to].map(|time| ramp.at(time.saturating_sub(constant)).saturating_sub(constant) as f64)
        });
        let mut at_knots: Vec<_> = at_ends.collect();
        let mean_gain = at_knots.chunks(2).map(|ends| ends[1] - ends[0]).sum::<f64>() / clocks as f64;
        at_knots.chunks_mut(2).for_each(|ends| ends[1] -= mean_gain);
        Self { span, constants, knots: 2, at_knots }
    }

    /// The smallest constants that serve all `crossings`, which are sorted, unless the clocks drift.
    pub fn with_constants(mut self, crossings: &[Crossing]) -> Option<Self> {
        let clocks = self.constants.len();
        let mut queue: VecDeque<_> = (0..clocks as u32).collect();
        // For each clock: whether it is in the queue, and the length of the chain of messages that pushed it.
        let mut states = vec![(true, 0); clocks];
        let mut steps = 0;
        while let Some(clock) = queue.pop_front() {
            states[clock as usize].0 = false;
            let sent = &crossings[crossings.partition_point(|crossing| crossing.from.0 < clock)..];
            for crossing in sent.iter().take_while(|crossing| crossing.from.0 == clock) {
                let (needed, to) = (self.constants[clock as usize].checked_add(crossing.lead())?, crossing.to.0);
                steps += 1;
                if needed > self.constants[to as usize] {
                    self.constants[to as usize] = needed;
                    let chain = states[clock as usize].1 + 1;
                    if chain >= clocks || steps > MOST_STEPS {
                        return None;
                    }
                    if !std::mem::replace(&mut states[to as usize], (true, chain)).0 {
                        queue.push_back(to);
                    }
                }
            }
        }
        Some(self)
    }

    /// The same corrections, free to bend at `knots` times.
    pub fn with_knots(&self, knots: usize) -> Self {
        let clocks = 0..self.constants.len() as u32;
        let times = || (0..knots).map(|knot| self.span.at(knot as f64 / (knots - 1) as f64));
        let at_knots = clocks.flat_map(|clock| times().map(move |time| self.drift_at(clock, time))).collect();
        Self { span: self.span, constants: self.constants.clone(), knots, at_knots }
    }

    /// Motzkin's relaxation: each message that arrives early pushes the knots around its ends, in turn.
    pub fn relax(&mut self, crossings: &[Crossing]) {
        for _ in 0..MOST_SWEEPS.min(MOST_STEPS / 8 / crossings.len().max(1)).max(20) {
            let mut is_served = true;
            for crossing in crossings {
                let constant = |clock: u32| self.constants[clock as usize];
                let lead =
                    crossing.lead().saturating_add(constant(crossing.from.0).saturating_sub(constant(crossing.to.0)));
                // One nanosecond is to spare for rounding.
                let lead = lead as f64 + self.drift(crossing.from) - self.drift(crossing.to) + 1.0;
                if lead > 0.0 {
                    is_served = false;
                    let weights = |end: (u32, Nanos)| self.weights(end.0, self.shifted(end));
                    let ends = [(-1.0, weights(crossing.from)), (1.0, weights(crossing.to))];
                    let norm: f64 = ends.iter().flat_map(|end| end.1).map(|(_, weight)| weight * weight).sum();
                    for (sign, weights) in ends {
                        for (knot, weight) in weights {
                            self.at_knots[knot] += sign * weight * (lead * OVERSHOOT + 0.5) / norm;
                        }
                    }
                }
            }
            if is_served {
                return;
            }
        }
    }

    /// Whether real clocks could need this. If so, it also keeps the order of each clock's times.
    pub fn is_plausible(&self) -> bool {
        let most = MOST_DRIFT * self.span.length() as f64 / self.knots.saturating_sub(1).max(1) as f64;
        let pieces = self.at_knots.chunks(self.knots.max(1)).flat_map(|of_clock| of_clock.windows(2));
        pieces.into_iter().all(|piece| (piece[1] - piece[0]).abs() <= most)
    }

    fn shifted(&self, (clock, time): (u32, Nanos)) -> Nanos {
        time.saturating_add(self.constants[clock as usize])
    }

    /// The two knots nearest to a [shifted](Self::shifted) time, and the share of each.
    fn weights(&self, clock: u32, time: Nanos) -> [(usize, f64); 2] {
        let share = time.saturating_sub(self.span.from) as f64 / self.span.length().max(1) as f64;
        let along = share * (self.knots - 1) as f64;
        let piece = (along as usize).min(self.knots - 2);
        let (knot, later) = (clock as usize * self.knots + piece, along - piece as f64);
        [(knot, 1.0 - later), (knot + 1, later)]
    }

    fn drift(&self, end: (u32, Nanos)) -> f64 {
        self.drift_at(end.0, self.shifted(end))
    }

    fn drift_at(&self, clock: u32, time: Nanos) -> f64 {
        if self.knots == 0 {
            return 0.0;
        }
        let [(before, _), (after, later)] = self.weights(clock, time);
        self.at_knots[before] + (self.at_knots[after] - self.at_knots[before]) * later
    }

    /// A time on a clock, corrected.
    pub fn apply(&self, end: (u32, Nanos)) -> Nanos {
        self.shifted(end).saturating_add(self.drift(end).round() as Nanos)
    }

    /// By how much `crossing` is early once it is corrected.
    pub fn lead(&self, crossing: &Crossing) -> Nanos {
        self.apply(crossing.from).saturating_sub(self.apply(crossing.to))
    }

    /// The most by which two clocks are moved against each other, at the start and at the end of the run.
    pub fn spreads(&self) -> [Nanos; 2] {
        [self.span.from, self.span.to].map(|time| {
            let move_of =
                |(clock, constant): (u32, &Nanos)| constant.saturating_add(self.drift_at(clock, time) as Nanos);
            let moved = || (0..).zip(&self.constants).map(move_of);
            moved().max().unwrap_or(0).saturating_sub(moved().min().unwrap_or(0))
        })
    }
}
