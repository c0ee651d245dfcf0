//! What the processors tell each other between the two rounds of writing.

use std::io;

use serde::{Deserialize, Serialize};

use super::calls::{Call, Handshake, ending_in};
use super::spool::Spool;
use super::threads::AmongThreads;
use crate::run::team::Team;
use crate::run::{Collective, Nanos, Result};

/// A time, and the processor that did something then.
pub(super) type Arrival = (Nanos, u32);

/// The calls of one collective operation.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Meeting {
    pub last: Option<Arrival>,
    pub root: Option<Arrival>,
    pub callers: u32,
}

/// Rows are processors.
#[derive(Default)]
pub(super) struct Exchange {
    pub calls: Spool<Call>,
    pub collectives: Spool<Collective>,
    pub handshakes: Spool<Handshake>,
    pub threads: AmongThreads,
    /// Barriers of threads have the numbers after these.
    meetings: Vec<Meeting>,
    /// How many barriers of threads the members before this one have.
    barriers_before: u32,
}

impl Exchange {
    pub fn meet(&mut self, processor: u32, call: Collective, is_root: bool) {
        let last = Some((call.enter, processor));
        self.add_calls(call.operation as usize, Meeting { last, root: last.filter(|_| is_root), callers: 1 });
        self.collectives.push(processor, call);
    }

    fn add_calls(&mut self, operation: usize, calls: Meeting) {
        self.meetings.resize(self.meetings.len().max(operation + 1), Meeting::default());
        let Meeting { last, root, callers } = &mut self.meetings[operation];
        (*last, *root, *callers) = (calls.last.max(*last), calls.root.or(*root), *callers + calls.callers);
    }

    /// Who came to `operation`, which a processor of `process` has called.
    pub fn meeting(&self, operation: u32, process: u32) -> Meeting {
        self.meetings.get(operation as usize).copied().unwrap_or_else(|| self.threads.barrier(process, operation))
    }

    /// The run's number for `operation`.
    pub fn number_in_run(&self, operation: u32) -> u32 {
        if (operation as usize) < self.meetings.len() { operation } else { operation + self.barriers_before }
    }

    pub fn spill_if_large(&mut self) -> io::Result<()> {
        self.calls.spill_if_large()?;
        self.collectives.spill_if_large()?;
        self.threads.spill_if_large()?;
        self.handshakes.spill_if_large()
    }

    /// Learns from the `team` who came last to each operation, joins the barriers that threads are in together, and
    /// answers the handshakes. `holders` has the member of each processor. Returns the number of operations.
    pub fn settle(&mut self, team: &Team, holders: &[u32]) -> Result<usize> {
        if !team.is_alone() {
            let own = std::mem::take(&mut self.meetings).into_iter().enumerate().filter(|(_, own)| own.callers > 0);
            team.concat(own)?.into_iter().for_each(|(operation, calls)| self.add_calls(operation, calls));
        }
        let own_barriers = self.threads.join_barriers(self.meetings.len() as u32, &mut self.collectives)?;
        let (before, barriers) = team.count_off(own_barriers as usize)?;
        self.barriers_before = before as u32;

        let address = |processor: u32| (holders[processor as usize], processor);
        let mut questions = std::mem::take(&mut self.handshakes);
        questions.ship(team, address)?;
        for receiver in (0..questions.rows()).filter(|&receiver| questions.len(receiver) > 0).collect::<Vec<_>>() {
            let calls = self.calls.peek(receiver)?;
            for question in questions.take([receiver])?.unpack() {
                let mut next = calls.partition_point(|call| call.exit < question.time);
                let time = ending_in(&calls, &mut next, question.time).map_or(question.time, |call| calls[call].enter);
                self.handshakes.push(question.sender, Handshake { time, ..question });
            }
            self.handshakes.spill_if_large()?;
        }
        self.handshakes.ship(team, address)?;
        Ok(self.meetings.len() + barriers)
    }
}
