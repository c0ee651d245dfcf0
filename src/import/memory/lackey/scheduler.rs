//! Runs side by side the threads that valgrind ran one at a time.
//!
//! An instruction takes a nanosecond, and the thread whose clock is earliest has the next turn. Locks go to threads in
//! the order in which they ask here, not in that of the log.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use foldhash::HashMap;

use super::{Log, Step};
use crate::import::memory::{Event, Op, Recording};
use crate::run::{Nanos, Result};

/// A core keeps a line that it has won for about so many instructions.
const TURN: Nanos = 8;

#[derive(Clone, Default)]
struct Thread {
    clock: Nanos,
    /// The step at which it stood still. It is taken when the thread next runs.
    held_at: Option<Step>,
}

#[derive(Default)]
struct Lock {
    holder: usize,
    /// How often the holder has taken it.
    depth: u32,
    released: Nanos,
    queue: VecDeque<usize>,
}

struct Scheduler {
    threads: Vec<Thread>,
    ready: BinaryHeap<Reverse<(Nanos, usize)>>,
    /// For each gate, the posts that it lacks and the time of the latest.
    gates: Vec<(u32, Nanos)>,
    at_gates: HashMap<u64, Vec<usize>>,
    locks: HashMap<u64, Lock>,
}

impl Scheduler {
    fn wake(&mut self, thread: usize, time: Nanos) {
        let clock = &mut self.threads[thread].clock;
        *clock = time.max(*clock);
        self.ready.push(Reverse((*clock, thread)));
    }

    /// Does what `step` means for the order of threads, and returns whether `thread` may go on.
    fn passes(&mut self, thread: usize, Step { op, address, .. }: Step) -> bool {
        let clock = &mut self.threads[thread].clock;
        match op {
            Op::Post => {
                let gate = &mut self.gates[address as usize];
                *gate = (gate.0 - 1, gate.1.max(*clock));
                if let (0, time) = *gate {
                    self.at_gates.remove(&address).into_iter().flatten().for_each(|other| self.wake(other, time));
                }
            }
            Op::Await => {
                let (0, time) = self.gates[address as usize] else {
                    self.at_gates.entry(address).or_default().push(thread);
                    return false;
                };
                *clock = time.max(*clock);
            }
            Op::LockAcquire => {
                let lock = self.locks.entry(address).or_default();
                if lock.depth > 0 && lock.holder != thread {
                    lock.queue.push_back(thread);
                    return false;
                }
                (lock.holder, lock.depth, *clock) = (thread, lock.depth + 1, lock.released.max(*clock));
            }
            Op::LockRelease => {
                let (lock, now) = (self.locks.entry(address).or_default(), *clock);
                (lock.depth, lock.released) = (lock.depth.saturating_sub(1), now);
                if let Some(next) = (lock.depth == 0).then(|| lock.queue.pop_front()).flatten() {
                    (lock.holder, lock.depth) = (next, 1);
                    self.wake(next, now);
                }
            }
            _ => {}
        }
        true
    }

    /// The next thread to run. Another order of locks can deadlock, and then one of them is handed on regardless.
    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.ready.is_empty() {
            let wanted = self.locks.iter_mut().filter(|(_, lock)| !lock.queue.is_empty());
            let (_, lock) = wanted.min_by_key(|(address, _)| **address)?;
            let (next, now) = (lock.queue.pop_front()?, self.threads[lock.holder].clock);
            (lock.holder, lock.depth) = (next, 1);
            self.wake(next, now);
        }
        self.ready.pop().map(|Reverse((_, thread))| thread)
    }
}

impl Recording for Log {
    fn play(&self, mut listener: impl FnMut(&Event) -> Result<Nanos>) -> Result<()> {
        let mut reader = self.queues.reader()?;
        let mut scheduler = Scheduler {
            threads: vec![Thread::default(); self.queues.threads()],
            ready: (0..self.queues.threads()).map(|thread| Reverse((0, thread))).collect(),
            gates: self.gates.iter().map(|&posts| (posts, 0)).collect(),
            at_gates: HashMap::default(),
            locks: HashMap::default(),
        };
        while let Some(thread) = scheduler.next() {
            let (mut held_at, mut instructions) = (scheduler.threads[thread].held_at.take(), 0);
            while let Some(step) = held_at.map_or_else(|| reader.next(thread), |step| Ok(Some(step)))? {
                let Step { address, code, size, op, .. } = step;
                scheduler.threads[thread].clock += Nanos::from(step.instructions);
                instructions += Nanos::from(step.instructions);
                let is_access = !op.accesses().is_empty();
                if held_at.take().is_none() && !is_access && !scheduler.passes(thread, step) {
                    scheduler.threads[thread].held_at = Some(step);
                    break;
                }
                let clock = &mut scheduler.threads[thread].clock;
                if !matches!(op, Op::Post | Op::Await) {
                    let event = Event { thread: thread as u32, time: *clock, op, address, size: size.into(), code };
                    *clock += listener(&event)?;
                }
                // Blocks of the log end anywhere, so only an access ends a turn. A lock goes to who asks first.
                if is_access && instructions >= TURN || op == Op::LockRequest {
                    if scheduler.ready.peek().is_some_and(|next| next.0.0 < *clock) {
                        scheduler.wake(thread, 0);
                        break;
                    }
                    instructions = 0;
                }
            }
        }
        Ok(())
    }
}
