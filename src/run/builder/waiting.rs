//! Works out who waited for whom, once every processor's calls are known.

use std::io;

use foldhash::{HashMap, HashSet};

use super::calls::{Call, Handshake, ThreadBarrier, ending_in};
use super::regions::{Purpose, Region};
use super::spool::Spool;
use crate::run::{Band, Collective, Nanos, Operation, Wait, WaitState};

/// A time, and the processor that did something then.
type Arrival = (Nanos, u32);

/// The calls of one collective operation.
#[derive(Clone, Copy, Default)]
struct Meeting {
    last: Option<Arrival>,
    root: Option<Arrival>,
    callers: u32,
}

/// What became of one call.
pub(super) struct Verdict {
    pub wait: Wait,
    pub exit: Nanos,
    /// The band from the end of the wait to the exit.
    pub rest: Band,
}

/// What the processors tell each other. Rows are processors.
#[derive(Default)]
pub(super) struct Exchange {
    pub calls: Spool<Call>,
    pub collectives: Spool<Collective>,
    pub handshakes: Spool<Handshake>,
    meetings: Vec<Meeting>,
    /// Each with its process and its processor.
    thread_barriers: Vec<(u32, u32, ThreadBarrier)>,
    /// By process.
    releases: HashMap<u32, Vec<Arrival>>,
}

impl Exchange {
    pub fn meet(&mut self, processor: u32, call: Collective, is_root: bool) {
        let index = call.operation as usize;
        self.meetings.resize(self.meetings.len().max(index + 1), Meeting::default());
        let (meeting, arrival) = (&mut self.meetings[index], Some((call.enter, processor)));
        meeting.last = meeting.last.max(arrival);
        meeting.root = arrival.filter(|_| is_root).or(meeting.root);
        meeting.callers += 1;
        self.collectives.push(processor, call);
    }

    pub fn operations(&self) -> usize {
        self.meetings.len()
    }

    pub fn add_thread_barrier(&mut self, process: u32, processor: u32, barrier: ThreadBarrier) {
        self.thread_barriers.push((process, processor, barrier));
    }

    pub fn add_release(&mut self, process: u32, release: Arrival) {
        self.releases.entry(process).or_default().push(release);
    }

    pub fn spill_if_large(&mut self) -> io::Result<()> {
        self.calls.spill_if_large()?;
        self.collectives.spill_if_large()?;
        self.handshakes.spill_if_large()
    }

    /// Joins the barriers that threads are in together, and answers the handshakes.
    pub fn settle(&mut self, processors: u32) -> io::Result<()> {
        self.releases.values_mut().for_each(|releases| releases.sort_unstable());
        let mut barriers = std::mem::take(&mut self.thread_barriers);
        barriers.sort_by_key(|&(process, _, ThreadBarrier { call, .. })| (process, call.region, call.enter));
        // No thread leaves a barrier before all have entered it.
        let (mut open, mut team_so_far) = (None, HashSet::default());
        for (process, processor, ThreadBarrier { call, arrival }) in barriers {
            let (first_exit, operation) = match open {
                Some((team, first_exit, operation))
                    if team == (process, call.region)
                        && call.enter <= first_exit
                        && !team_so_far.contains(&processor) =>
                {
                    (call.exit.min(first_exit), operation)
                }
                _ => {
                    team_so_far.clear();
                    (call.exit, self.meetings.len() as u32)
                }
            };
            team_so_far.insert(processor);
            open = Some(((process, call.region), first_exit, operation));
            self.meet(processor, Collective { operation, ..call }, false);
            let last = &mut self.meetings[operation as usize].last;
            *last = Some((arrival, processor)).max(*last);
        }

        let mut questions = std::mem::take(&mut self.handshakes);
        for receiver in (0..processors).filter(|&receiver| questions.len(receiver) > 0).collect::<Vec<_>>() {
            let calls = self.calls.peek(receiver)?;
            for question in questions.take([receiver])?.unpack() {
                let mut next = calls.partition_point(|call| call.exit < question.time);
                let time = ending_in(&calls, &mut next, question.time).map_or(question.time, |call| calls[call].enter);
                self.handshakes.push(question.sender, Handshake { time, ..question });
            }
            self.handshakes.spill_if_large()?;
        }
        Ok(())
    }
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
        let (time, cause) = self.exchange.releases.get(&self.process).map_or(unknown, |releases| {
            let earlier = releases[..releases.partition_point(|release| release.0 <= call.exit)].last();
            earlier.copied().filter(|release| release.1 != self.processor).unwrap_or((call.enter, self.processor))
        });
        Some(Reason { time, cause, state: WaitState::Lock })
    }

    fn reason_in(&self, call: &Collective) -> Option<Reason> {
        let meeting = self.exchange.meetings[call.operation as usize];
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
