//! Works out who waited for whom, once every processor's calls are known.

use super::calls::{Call, Handshake, ending_in};
use super::exchange::Exchange;
use super::regions::{Purpose, Region};
use crate::run::{Band, Collective, Nanos, Operation, Wait, WaitState};

/// What became of one call.
pub(super) struct Verdict {
    pub wait: Wait,
    pub exit: Nanos,
    /// The band from the end of the wait to the exit.
    pub rest: Band,
}

/// Judges the calls of one processor.
pub(super) struct Judge<'a> {
    pub exchange: &'a Exchange,
    pub regions: &'a [Region],
    pub operations: &'a [Operation],
    pub is_partial_job: bool,
    pub processor: u32,
    pub process: u32,
}

/// The latest thing that a call waited for.
#[derive(Clone, Copy)]
struct Reason {
    time: Nanos,
    cause: u32,
    state: WaitState,
}

impl Judge<'_> {
    /// Calls about which the trace says nothing get no verdict, and keep the band of their name.
    pub fn verdicts(&self, calls: &[Call], collectives: &[Collective], handshakes: &[Handshake]) -> Vec<Verdict> {
        let mut reasons: Vec<_> = calls.iter().map(|call| self.own_reason(call)).collect();
        let mut offer = |call: usize, reason: Reason| {
            reasons[call] = reasons[call].filter(|known| known.time >= reason.time).or(Some(reason));
        };
        for handshake in handshakes {
            let call = calls.partition_point(|call| call.enter < handshake.call_enter);
            // A send that ended before the receive began was buffered.
            let time = if handshake.time < calls[call].exit { handshake.time } else { calls[call].enter };
            offer(call, Reason { time, cause: handshake.receiver, state: WaitState::LateReceiver });
        }
        let (mut next, mut last_exit) = (0, 0);
        for collective in collectives.iter().filter(|collective| collective.exit > collective.enter) {
            let Some(reason) = self.reason_in(collective) else { continue };
            if collective.exit < std::mem::replace(&mut last_exit, collective.exit) {
                next = calls.partition_point(|call| call.exit < collective.exit);
            }
            if reason.state == WaitState::ThreadBarrier {
                // It may be in pieces, with waits for locks between them.
                let first = calls.partition_point(|call| call.exit <= collective.enter);
                let inside = (first..calls.len()).take_while(|&call| calls[call].enter < collective.exit);
                let is_lock = |call: usize| self.regions[calls[call].region as usize].purpose == Purpose::Locking;
                inside.filter(|&call| !is_lock(call)).for_each(|call| offer(call, reason));
            } else if let Some(call) = ending_in(calls, &mut next, collective.exit) {
                offer(call, reason);
            }
        }
        let verdict = |(call, reason): (&Call, Option<Reason>)| {
            let Reason { time, cause, state } = reason?;
            let cause = (time <= call.exit && cause != self.processor).then_some(cause);
            let wait = Wait::new((call.enter, time.clamp(call.enter, call.exit)), cause, call.region, state);
            let among_threads = matches!(state, WaitState::ThreadBarrier | WaitState::Lock);
            Some(Verdict { wait, exit: call.exit, rest: if among_threads { Band::System } else { Band::Transfer } })
        };
        calls.iter().zip(reasons).filter_map(verdict).collect()
    }

    fn own_reason(&self, call: &Call) -> Option<Reason> {
        if call.last_sent != Call::NOTHING {
            // What a processor sends to itself keeps it waiting for nobody.
            let time = if call.sender == self.processor { call.enter } else { call.last_sent };
            return Some(Reason { time, cause: call.sender, state: WaitState::LateSender });
        }
        if self.regions[call.region as usize].purpose != Purpose::Locking {
            return None;
        }
        // With no record of releases, all of the call counts as waiting for an unknown holder.
        let unknown = (Nanos::MAX, self.processor);
        let (time, cause) = self.exchange.threads.releases(self.process).map_or(unknown, |releases| {
            let earlier = releases[..releases.partition_point(|release| release.0 <= call.exit)].last();
            earlier.copied().filter(|release| release.1 != self.processor).unwrap_or((call.enter, self.processor))
        });
        Some(Reason { time, cause, state: WaitState::Lock })
    }

    fn reason_in(&self, call: &Collective) -> Option<Reason> {
        let meeting = self.exchange.meeting(call.operation, self.process);
        let state = self.regions[call.region as usize].wait_state;
        let (last, own) = (meeting.last?, (call.enter, self.processor));
        let has_root = self.operations.get(call.operation as usize).is_some_and(|known| known.root().is_some());
        let (time, cause) = match (state, meeting.root) {
            (WaitState::ThreadBarrier, _) if meeting.callers == 1 => own,
            // The others are not in the trace.
            _ if meeting.callers == 1 && self.is_partial_job => return None,
            (WaitState::LateBroadcast, Some(root)) => root,
            (WaitState::EarlyReduce, Some((_, root))) if root != self.processor => own,
            (WaitState::LateBroadcast, None) if has_root || last.0 > call.exit => return None,
            // With the root unknown, whoever left before the last arrival is none.
            (WaitState::EarlyReduce, None) if last.0 > call.exit => own,
            _ => last,
        };
        Some(Reason { time, cause, state })
    }
}
