//! Works out when each step of a message-passing program happens.
//!
//! Nothing here knows a schedule: a rank goes on when what it waits for has arrived, so a delay
//! spreads from rank to rank as it does on a machine.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::{Error, Nanos, Result, TimeRange, limits};

/// What moving data costs. Each rank has one link, which carries its messages one after another.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    /// The time from a message's last byte leaving to its arrival.
    pub latency: Nanos,
    /// The speed of a link.
    pub bytes_per_second: f64,
    /// The time that a send keeps its caller.
    pub send_overhead: Nanos,
}

impl Network {
    fn wire_time(&self, bytes: u64) -> Nanos {
        ((bytes as f64 * 1e9 / self.bytes_per_second).round() as Nanos).min(limits::DURATION)
    }
}

/// One thing that a rank does.
#[derive(Clone, Debug)]
pub enum Action {
    /// Works for a time.
    Work(Nanos),
    /// Hands a message to the network without waiting for its receiver.
    Send {
        /// The receiver.
        to: u32,
        /// The size.
        bytes: u64,
    },
    /// Waits for one message from each of these distinct ranks.
    Receive(Vec<u32>),
    /// Waits for the next message from anyone.
    ReceiveAny,
    /// Waits for all ranks, then for a tree of exchanges of this many bytes.
    Collective(u64),
}

/// A message that its receiver has taken.
#[derive(Clone, Copy, Debug)]
pub struct Delivery {
    /// The sender.
    pub from: u32,
    /// When the send began.
    pub sent: Nanos,
    /// When the data arrived.
    pub arrived: Nanos,
    /// The size.
    pub bytes: u64,
}

/// The steps of all ranks, made on demand, and the record of what became of them.
pub trait Program {
    /// What the program calls a step.
    type Label: Copy;

    /// The next step of `rank`, or `None` when it has finished.
    fn next(&mut self, rank: u32) -> Option<(Self::Label, Action)>;

    /// How far a rank may run ahead of the others. That changes no time, unless a rank receives from anyone, and keeps
    /// each rank in the cache for several steps.
    fn lead(&self) -> Nanos {
        1
    }

    /// Learns that `rank` took a step `during` a time, and what it received in it.
    fn done(&mut self, rank: u32, label: Self::Label, during: TimeRange, received: &[Delivery]) -> Result<()>;
}

struct RankState<L> {
    /// The step that cannot finish yet, and when it began.
    blocked: Option<(L, Action, Nanos)>,
    inbox: VecDeque<Delivery>,
    link_free: Nanos,
}

impl<L> RankState<L> {
    /// Takes the messages that `action` waits for, if all of them are on their way.
    fn take(&mut self, action: &Action) -> Option<Vec<Delivery>> {
        let first_from = |inbox: &VecDeque<Delivery>, from| inbox.iter().position(|message| message.from == from);
        match action {
            Action::ReceiveAny => Some(vec![self.inbox.pop_front()?]),
            Action::Receive(senders) if senders.iter().all(|&from| first_from(&self.inbox, from).is_some()) => {
                senders.iter().map(|&from| self.inbox.remove(first_from(&self.inbox, from)?)).collect()
            }
            _ => None,
        }
    }
}

struct Engine<'a, P: Program> {
    program: &'a mut P,
    network: Network,
    ranks: Vec<RankState<P::Label>>,
    /// Ranks that can take their next step, by the stretch of time that they are in, and with their time.
    ready: BinaryHeap<Reverse<(Nanos, u32, Nanos)>>,
    lead: Nanos,
    in_collective: usize,
    last_arrival: Nanos,
}

impl<P: Program> Engine<'_, P> {
    fn finish(&mut self, rank: u32, label: P::Label, start: Nanos, end: Nanos, received: &[Delivery]) -> Result<()> {
        if end > limits::DURATION {
            return Err(limits::TOO_LONG);
        }
        self.ready.push(Reverse((end / self.lead, rank, end)));
        self.program.done(rank, label, TimeRange::new(start, end), received)
    }

    fn try_to_receive(&mut self, rank: u32) -> Result<()> {
        let state = &mut self.ranks[rank as usize];
        let Some((label, action, start)) = state.blocked.take() else { return Ok(()) };
        let Some(received) = state.take(&action) else {
            state.blocked = Some((label, action, start));
            return Ok(());
        };
        let end = received.iter().map(|message| message.arrived).fold(start, Nanos::max);
        self.finish(rank, label, start, end, &received)
    }

    fn release_collective(&mut self, bytes: u64) -> Result<()> {
        let rounds = self.ranks.len().next_power_of_two().ilog2();
        let round = self.network.latency + self.network.wire_time(bytes);
        let end = self.last_arrival.saturating_add(round.saturating_mul(rounds.into()));
        self.in_collective = 0;
        for rank in 0..self.ranks.len() {
            if let Some((label, _, start)) = self.ranks[rank].blocked.take() {
                self.finish(rank as u32, label, start, end, &[])?;
            }
        }
        Ok(())
    }

    fn step(&mut self, rank: u32, now: Nanos) -> Result<()> {
        let Some((label, action)) = self.program.next(rank) else { return Ok(()) };
        let state = &mut self.ranks[rank as usize];
        match action {
            Action::Work(time) => self.finish(rank, label, now, now.saturating_add(time), &[]),
            Action::Send { to, bytes } => {
                let handed_over = now + self.network.send_overhead;
                state.link_free = state.link_free.max(handed_over).saturating_add(self.network.wire_time(bytes));
                let arrived = state.link_free.saturating_add(self.network.latency);
                self.ranks[to as usize].inbox.push_back(Delivery { from: rank, sent: now, arrived, bytes });
                self.finish(rank, label, now, handed_over, &[])?;
                self.try_to_receive(to)
            }
            Action::Receive(_) | Action::ReceiveAny => {
                state.blocked = Some((label, action, now));
                self.try_to_receive(rank)
            }
            Action::Collective(bytes) => {
                state.blocked = Some((label, action, now));
                self.in_collective += 1;
                self.last_arrival = self.last_arrival.max(now);
                if self.in_collective < self.ranks.len() {
                    return Ok(());
                }
                self.release_collective(bytes)
            }
        }
    }
}

/// Runs `program` on `ranks` ranks to its end. A deadlock is an error.
pub fn execute<P: Program>(program: &mut P, ranks: u32, network: Network) -> Result<()> {
    let idle = |_| RankState { blocked: None, inbox: VecDeque::new(), link_free: 0 };
    let mut engine = Engine {
        lead: program.lead().max(1),
        program,
        network,
        ranks: (0..ranks).map(idle).collect(),
        ready: (0..ranks).map(|rank| Reverse((0, rank, 0))).collect(),
        in_collective: 0,
        last_arrival: 0,
    };
    while let Some(Reverse((_, rank, now))) = engine.ready.pop() {
        engine.step(rank, now)?;
    }
    match engine.ranks.iter().position(|state| state.blocked.is_some()) {
        Some(rank) => Err(Error::Invalid(format!("rank {rank} waits for ever"))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fixed steps for each rank, and when each of them ended.
    struct Script(Vec<VecDeque<Action>>, Vec<Vec<Nanos>>);

    impl Program for Script {
        type Label = ();

        fn next(&mut self, rank: u32) -> Option<((), Action)> {
            Some(((), self.0[rank as usize].pop_front()?))
        }

        fn done(&mut self, rank: u32, (): (), during: TimeRange, _: &[Delivery]) -> Result<()> {
            self.1[rank as usize].push(during.to);
            Ok(())
        }
    }

    fn end_times(steps: Vec<Vec<Action>>) -> Result<Vec<Vec<Nanos>>> {
        let ranks = steps.len();
        let mut script = Script(steps.into_iter().map(VecDeque::from).collect(), vec![vec![]; ranks]);
        let network = Network { latency: 5, bytes_per_second: 1e9, send_overhead: 1 };
        execute(&mut script, ranks as u32, network).map(|()| script.1)
    }

    #[test]
    fn a_delay_passes_down_a_chain_and_into_a_collective() {
        let send = |to| Action::Send { to, bytes: 10 };
        let ends = end_times(vec![
            vec![Action::Work(100), send(1), Action::Collective(0)],
            vec![Action::Receive(vec![0]), send(2), Action::Collective(0)],
            vec![Action::ReceiveAny, Action::Collective(0)],
        ]);
        // Each hop costs 1 + 10 + 5, and three ranks need two rounds of 5.
        assert_eq!(ends.unwrap(), [vec![100, 101, 142], vec![116, 117, 142], vec![132, 142]]);
    }

    #[test]
    fn messages_queue_on_their_senders_link() {
        let sends = [1, 2].map(|to| Action::Send { to, bytes: 100 }).to_vec();
        let ends = end_times(vec![sends, vec![Action::ReceiveAny], vec![Action::ReceiveAny]]);
        assert_eq!(ends.unwrap()[1..], [[106], [206]]);
    }

    #[test]
    fn a_deadlock_is_an_error() {
        let error = end_times(vec![vec![Action::Receive(vec![1])], vec![Action::Collective(0)]]);
        assert_eq!(error.unwrap_err().to_string(), "rank 0 waits for ever");
    }
}
