//! Moves the end of an arrow that only points at the receiving span to where that span ends.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::Builder;
use super::pairing::{Paired, Visit};
use super::repair_log::RepairLog;
use crate::run::{Direction, Nanos, Result};

/// What the time at which a message ends on a lane may stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arrivals {
    /// It is when the message arrives.
    #[default]
    Exact,
    /// A span that begins just then receives the message.
    AtSpan,
    /// The next span to begin receives it.
    BeforeSpan,
}

impl Builder {
    /// Only messages that would arrive before they are sent are moved.
    pub(super) fn defer_arrivals(&mut self) -> Result<()> {
        // By lane, time of arrival and time of sending.
        let mut deferred = Vec::new();
        for (index, track) in (0..).zip(&self.tracks) {
            let (lane, arrivals) = (track.lane.0, self.lanes[track.lane.0 as usize].arrivals);
            if arrivals == Arrivals::Exact || !track.sets_band {
                continue;
            }
            let mut early = self.messages[Direction::Received as usize].peek(lane)?;
            early.retain(|message| message.time < message.peer_time);
            if early.is_empty() {
                continue;
            }
            let (events, whole) = (self.states.peek(index)?, self.whole_spans.peek(index)?);
            let run = (self.first, self.last - self.first);
            let mut visits = Paired::of(events, &whole, run, &mut RepairLog::default()).visits;
            let communicates = |visit: &Visit| self.regions[visit.region as usize].communicates;
            visits.retain(|visit| visit.end > visit.start);
            visits.sort_by_key(|visit| (visit.start, !communicates(visit), visit.end));
            let ends_of_calls: HashSet<Nanos> = visits.iter().filter(|v| communicates(v)).map(|v| v.end).collect();
            for message in early {
                let (time, sent) = (message.time - self.first, message.peer_time - self.first);
                let Some(next) = visits.get(visits.partition_point(|visit| visit.start < time)) else { continue };
                let is_work = self.regions[next.region as usize].names_work;
                let points_at_next = next.start == time || arrivals == Arrivals::BeforeSpan && !is_work;
                // Where one call ends and another span begins, the message is more likely to be the call's.
                if points_at_next && (!ends_of_calls.contains(&time) || communicates(next) && next.end >= sent) {
                    deferred.push(((lane, message.time, message.peer_time), next.end + self.first));
                }
            }
        }
        let deferred: HashMap<_, _> = self.team.concat(deferred)?.into_iter().collect();
        if deferred.is_empty() {
            return Ok(());
        }
        let arrival = |lane, time, sent| deferred.get(&(lane, time, sent)).copied().unwrap_or(time);
        self.messages[Direction::Sent as usize]
            .rewrite(|_, sent| sent.peer_time = arrival(sent.peer_lane(), sent.peer_time, sent.time))?;
        self.messages[Direction::Received as usize]
            .rewrite(|lane, received| received.time = arrival(lane as u32, received.time, received.peer_time))?;
        Ok(())
    }
}
