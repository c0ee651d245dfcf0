//! The waits of each actor, each with the time since which it and its cause have run apart.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::analysis::Actors;
use crate::run::{Band, Direction, Nanos, Result, Run, TimeRange, WaitState};

#[derive(Clone, Copy)]
pub(super) struct Stall {
    pub from: Nanos,
    pub until: Nanos,
    pub lost: Nanos,
    /// What the actor's earlier stalls lost.
    pub lost_before: Nanos,
    /// When the two last met: on the waiter's timeline, and on the cause's.
    pub since: [Nanos; 2],
    /// The index of an actor.
    pub cause: Option<u32>,
    pub region: u32,
    pub state: WaitState,
}

/// What one actor knows of the others.
#[derive(Default)]
pub(super) struct Dealings {
    /// In the order of their ends.
    pub stalls: Vec<Stall>,
    /// The actors that it receives messages from.
    pub senders: Vec<u32>,
}

impl Dealings {
    pub fn of_all(run: &Run, actors: &Actors) -> Result<Vec<Self>> {
        (0..actors.count()).into_par_iter().map(|index| Self::of(run, actors, index)).collect()
    }

    fn of(run: &Run, actors: &Actors, index: usize) -> Result<Self> {
        let other =
            |processor: u32| actors.index_of(processor).filter(|&other| other != index).map(|other| other as u32);
        let (mut waits, mut messages, mut meetings) = (Vec::new(), Vec::new(), Vec::new());
        for lane in actors.lanes(index) {
            waits.extend(run.waits(lane, run.whole())?.copied());
            messages.extend(run.messages(lane, Direction::Received, run.whole())?);
            meetings.extend(run.collectives(lane, run.whole())?.map(|call| call.exit));
        }
        waits.sort_by_key(|wait| wait.until);
        messages.sort_by_key(|message| message.received);
        meetings.sort_unstable();

        let (mut stalls, mut lost_before) = (Vec::with_capacity(waits.len()), 0 as Nanos);
        let (mut last_met, mut messages) = (HashMap::<u32, [Nanos; 2]>::default(), messages.iter().peekable());
        let mut meetings = meetings.iter().peekable();
        let mut last_meeting = 0;
        for wait in waits {
            while let Some(message) = messages.next_if(|message| message.received <= wait.from) {
                last_met.extend(other(message.peer).map(|sender| (sender, [message.received, message.sent])));
            }
            while let Some(&exit) = meetings.next_if(|&&exit| exit <= wait.from) {
                last_meeting = exit;
            }
            // A stream's wait costs nothing while another stream computes.
            let exposed =
                || Ok(run.band_times(actors.processors[index], TimeRange::new(wait.from, wait.until))?[Band::Wait]);
            let lost = if actors.are_gpus { exposed() as Result<_> } else { Ok(wait.lost) }?;
            let cause = wait.cause().and_then(other);
            let met = cause.and_then(|cause| last_met.get(&cause)).copied().unwrap_or_default();
            let since = met.map(|time| time.max(last_meeting));
            stalls.push(Stall {
                from: wait.from,
                until: wait.until,
                lost,
                lost_before,
                since,
                cause,
                region: wait.region(),
                state: wait.state(),
            });
            lost_before = lost_before.saturating_add(lost);
            if let Some(cause) = cause.filter(|_| matches!(wait.state(), WaitState::LateReceiver | WaitState::Lock)) {
                last_met.entry(cause).or_default().fill(wait.until);
            }
        }
        stalls.retain(|stall| stall.lost > 0);
        let mut senders: Vec<_> =
            last_met.into_keys().chain(messages.filter_map(|message| other(message.peer))).collect();
        senders.sort_unstable();
        senders.dedup();
        Ok(Self { stalls, senders })
    }

    /// How many stalls have ended by `time`.
    pub fn ended_by(&self, time: Nanos) -> usize {
        self.stalls.partition_point(|stall| stall.until <= time)
    }

    /// What the stalls with these indexes lost.
    pub fn lost_in(&self, indexes: std::ops::Range<usize>) -> Nanos {
        let within = self.stalls.get(indexes).unwrap_or_default();
        within
            .first()
            .zip(within.last())
            .map_or(0, |(first, last)| last.lost_before.saturating_add(last.lost) - first.lost_before)
    }
}
