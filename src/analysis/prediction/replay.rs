//! Runs the actors again at their new pace, and lets each wait for what it needs.

use rayon::prelude::*;

use super::Changes;
use super::clock::Clock;
use super::needs::{Meetings, Need, Node, Planner};
use super::network::{Network, Rewiring};
use super::pace::{self, Pace};
use super::teams::Sharing;
use crate::analysis::Actors;
use crate::analysis::tracing_cost::event_times;
use crate::analysis::visits::{find_region, visits};
use crate::run::{Error, Nanos, Result, Run, TimeRange, limits};

/// When everything in a run with a timeline would happen after some changes.
pub struct Replay {
    /// How long the run would take.
    pub duration: Nanos,
    /// The measured network, unless the changes do away with it or the trace does not show it.
    pub network: Option<Network>,
    /// The share of the actors' time in which they rest for no reason that the trace gives.
    pub unexplained: f64,
    /// Among whom work was spread, if it was.
    pub sharing: Option<Sharing>,
    measured: Nanos,
    clocks: Vec<Clock>,
}

impl Replay {
    /// It fails if the run does not hold what the `changes` refer to.
    pub fn of(run: &Run, actors: &Actors, changes: &Changes) -> Result<Self> {
        let rewiring = Rewiring::of(run, actors, changes)?;
        let faster = changes.faster.iter().map(|(name, factor)| Ok((find_region(run, name)?, *factor)));
        let faster: Vec<_> = faster.collect::<Result<_>>()?;
        let pace_of = |index| {
            let mut pace = rewiring.pace(run, actors, index)?;
            for &(region, factor) in &faster {
                pace = pace.and(&Pace::within(visits(run, actors.lanes(index), region, run.whole())?, factor.recip()));
            }
            if let Some(cost) = changes.event_cost.filter(|_| !actors.are_gpus) {
                let times = event_times(run, actors.processors[index], usize::MAX)?.times;
                let tracing = times.into_iter().map(|from| TimeRange { from, to: from.saturating_add(cost) });
                pace = pace.and(&Pace::within(tracing, 0.0));
            }
            Ok(pace)
        };
        let mut paces: Vec<_> = (0..actors.count()).into_par_iter().map(pace_of).collect::<Result<_>>()?;
        let sharing = changes.is_balanced.then(|| pace::balance(run, actors, &mut paces)).transpose()?;
        let meetings = Meetings::of(run, actors)?;
        let planner = Planner { run, actors, meetings: &meetings, rewiring: &rewiring };
        let nodes = paces.into_par_iter().enumerate().map(|(index, pace)| planner.node(index, &pace));
        let mut nodes: Vec<_> = nodes.collect::<Result<_>>()?;
        nodes.extend(meetings.into_nodes());
        resolve(&mut nodes);
        nodes.truncate(actors.count());

        let measured = run.catalog().duration;
        let latest = |time: fn(&Node) -> Nanos| nodes.iter().map(time).max().unwrap_or(0);
        let duration = latest(|node| node.clock.at(node.end)) + measured - latest(|node| node.end);
        if duration >= limits::DURATION && duration > measured {
            return Err(Error::Invalid("the predicted run would last more than 36 years, which is the limit".into()));
        }
        let slack: f64 = nodes.iter().map(|node| node.slack as f64).sum();
        let unexplained = slack / (measured.max(1) as f64 * actors.count() as f64);
        let clocks = nodes.into_iter().map(|node| node.clock).collect();
        Ok(Self { duration, network: rewiring.measured, unexplained, sharing, measured, clocks })
    }

    /// When the actor at `index` would be where it was at `time`.
    pub fn time_of(&self, index: usize, time: Nanos) -> Nanos {
        if time >= self.measured { self.duration } else { self.clocks[index].at(time).min(self.duration) }
    }

    /// The same, but an actor's last call does not last to the end of the run because it once did.
    pub(super) fn own_time_of(&self, index: usize, time: Nanos) -> Nanos {
        self.clocks[index].at(time).min(self.duration)
    }
}

/// How far a node has come.
struct Progress {
    needs_met: usize,
    /// The time of its next need.
    next: Nanos,
    hint: usize,
    is_pending: bool,
}

/// Meets every need, depth first. Needs never point forward in time, so a cycle lies within one instant.
fn resolve(nodes: &mut [Node]) {
    let time_of = |node: &Node, need: usize| node.needs.get(need).map_or(Nanos::MAX, |need| need.at);
    let start = |node| Progress { needs_met: 0, next: time_of(node, 0), hint: 0, is_pending: false };
    let mut progress: Vec<_> = nodes.iter().map(start).collect();
    // Each is a node, and the time that it has to get past.
    let mut pending = Vec::new();
    for first in 0..nodes.len() {
        pending.push((first, Nanos::MAX - 1));
        while let Some(&(node, until)) = pending.last() {
            progress[node].is_pending = progress[node].next <= until;
            if !progress[node].is_pending {
                pending.pop();
                continue;
            }
            let Need { at, sent, ready, source } = nodes[node].needs[progress[node].needs_met];
            let other = &mut progress[source as usize];
            let is_behind = other.next <= sent && other.next < Nanos::MAX;
            if is_behind && !other.is_pending {
                pending.push((source as usize, sent.min(Nanos::MAX - 1)));
                continue;
            }
            // A cycle is cut by asking for the instant before.
            let before = Nanos::from(is_behind);
            let departure = nodes[source as usize].clock.departure(sent.saturating_sub(before), &mut other.hint);
            nodes[node].clock.delay(at, departure + before - ready);
            progress[node].needs_met += 1;
            progress[node].next = time_of(&nodes[node], progress[node].needs_met);
        }
    }
}
