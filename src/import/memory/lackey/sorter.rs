//! Sorts the log's steps by thread, and notes what each thread has to wait for.
//!
//! A wait is a gate that opens after some posts. All of those come earlier in the log, so gates alone never deadlock.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use super::parser::is_valgrinds;
use super::{Log, Step};
use crate::import::memory::queues::Queues;
use crate::import::memory::{Cast, Op, hex};
use crate::run::memory::Order;
use crate::run::{Progress, Result};

/// Where valgrind 3.19 loads a position-independent program.
const USUAL_BASE: u64 = 0x10_8000;
const MAIN: usize = 0;

pub(super) struct Sorter {
    log: Log,
    running: usize,
    /// The thread in each of valgrind's slots, which are used again.
    slots: HashMap<u32, usize>,
    /// The gates of threads that were created and have not begun.
    created: VecDeque<u64>,
    /// While the main thread is in a system call, the gates of the threads that ended since.
    ended_meanwhile: Option<Vec<u64>>,
    /// The gate that each barrier is filling.
    filling: HashMap<u64, u64>,
    /// The gate of the barrier that each thread is in.
    entered: HashMap<usize, u64>,
    /// The gate of the latest signal to each address.
    signals: HashMap<u64, u64>,
    /// Where the program was loaded. Marks begin with that.
    base: Option<u64>,
    /// The code that writes the marks, which is no part of the program.
    recorder: Range<u64>,
}

impl Sorter {
    pub fn new(progress: &Progress) -> Result<Self> {
        let mut queues = Queues::new(progress)?;
        Ok(Self {
            running: queues.add_thread()?,
            log: Log { queues, gates: Vec::new() },
            slots: HashMap::default(),
            created: VecDeque::new(),
            ended_meanwhile: None,
            filling: HashMap::default(),
            entered: HashMap::default(),
            signals: HashMap::default(),
            base: None,
            recorder: 0..0,
        })
    }

    /// Gives `steps` to the running thread. Those at the start with no code belong to the instruction at `code`.
    pub fn run(&mut self, steps: &[Step], code: u64) -> Result<()> {
        let (orphans, others) = steps.split_at(steps.iter().take_while(|step| step.code == 0).count());
        let adopted: Vec<_> = orphans.iter().map(|&step| Step { code, ..step }).collect();
        let recorder = self.recorder.clone();
        let mut own =
            [&adopted, others].into_iter().flat_map(|steps| steps.split(|step| recorder.contains(&step.code)));
        own.try_for_each(|steps| self.push(steps))
    }

    fn push(&mut self, steps: &[Step]) -> Result<()> {
        self.log.queues.extend(self.running, steps)
    }

    /// Lets the running thread post to `gate` or else to a new one, and returns that gate.
    fn post(&mut self, gate: Option<u64>) -> Result<u64> {
        let gates = &mut self.log.gates;
        let gate = gate.unwrap_or(gates.len() as u64);
        gates.resize(gates.len().max(gate as usize + 1), 0);
        gates[gate as usize] += 1;
        self.push(&[Step::of(Op::Post, gate)]).map(|()| gate)
    }

    fn sleep_until(&mut self, gate: u64) -> Result<()> {
        self.push(&[Step::of(Op::Sleep, 0), Step::of(Op::Await, gate), Step::of(Op::Wake, 0)])
    }

    /// Takes in a line that is no access, and returns whether it was understood.
    pub fn note(&mut self, line: &[u8]) -> Result<bool> {
        let text = String::from_utf8_lossy(line.trim_ascii());
        if let Some((_, mark)) = text.split_once("** tracescape ") {
            return self.mark(mark);
        }
        let scheduled = text.split_once("SCHED[").and_then(|(_, rest)| rest.split_once("]:"));
        if let Some((Ok(slot), what)) = scheduled.map(|(slot, what)| (slot.parse(), what)) {
            self.schedule(slot, what)?;
        }
        Ok(is_valgrinds(text.as_bytes()) || text.starts_with("SB ") || text.starts_with("SCHEDSETJMP"))
    }

    fn schedule(&mut self, slot: u32, what: &str) -> Result<()> {
        if what.contains("acquired lock") {
            self.switch_to(slot, what.contains("starting new thread"))?;
        } else if what.contains("releasing lock (VG_(vg_yield))") {
            // Valgrind yields once after it has made a thread.
            let gate = self.post(None)?;
            self.created.push_back(gate);
        } else if what.contains("VgTs_WaitSys") && self.running == MAIN && self.base.is_none() {
            self.ended_meanwhile = Some(Vec::new());
        } else if what.contains("exiting VG_(scheduler)") && self.ended_meanwhile.is_some() {
            let gate = self.post(None)?;
            self.ended_meanwhile.get_or_insert_default().push(gate);
        }
        Ok(())
    }

    fn switch_to(&mut self, slot: u32, is_new: bool) -> Result<()> {
        match self.slots.get(&slot) {
            None if self.slots.is_empty() => {}
            Some(&known) if !is_new => self.running = known,
            _ => {
                self.running = self.log.queues.add_thread()?;
                if let Some(gate) = self.created.pop_front() {
                    self.push(&[Step::of(Op::Await, gate)])?;
                }
            }
        }
        self.slots.insert(slot, self.running);
        // With no marks, a main thread that slept while others ended is taken to have joined them.
        let joined = self.ended_meanwhile.take_if(|_| self.running == MAIN);
        joined.into_iter().flatten().try_for_each(|gate| self.sleep_until(gate))
    }

    /// A mark is a word, an address, a size and the address of the caller.
    fn mark(&mut self, mark: &str) -> Result<bool> {
        let mut fields = mark.split(' ').map(str::as_bytes);
        let word = fields.next().unwrap_or_default();
        let [Some(address), Some(size), Some(code)] = [(); 3].map(|()| fields.next().and_then(hex)) else {
            return Ok(false);
        };
        let step = |op| Step { code, size: size.try_into().unwrap_or(u32::MAX), ..Step::of(op, address) };
        match (word, Op::named(word)) {
            (b"base", _) => self.base = Some(address),
            (b"recorder", _) => self.recorder = address..address.saturating_add(size),
            (b"signal", _) => {
                let gate = self.post(None)?;
                self.signals.insert(address, gate);
            }
            (b"woken", _) => self.signals.get(&address).copied().map_or(Ok(()), |gate| self.sleep_until(gate))?,
            (_, Some(op @ (Op::Allocate | Op::LockRelease))) => self.push(&[step(op)])?,
            (_, Some(Op::LockAcquire)) => self.push(&[step(Op::LockRequest), step(Op::LockAcquire)])?,
            (_, Some(Op::BarrierEnter)) => {
                self.push(&[step(Op::BarrierEnter)])?;
                let gate = self.post(self.filling.get(&address).copied())?;
                self.filling.insert(address, gate);
                self.entered.insert(self.running, gate);
            }
            (_, Some(Op::BarrierLeave)) => {
                let Some(gate) = self.entered.remove(&self.running) else { return Ok(false) };
                // The first to leave shows that all have come.
                self.filling.retain(|_, filling| *filling != gate);
                self.push(&[Step::of(Op::Await, gate), step(Op::BarrierLeave)])?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn finish(self) -> (Log, Cast) {
        let order = match self.base {
            _ if self.slots.is_empty() => Order::Threadless,
            _ if self.log.queues.threads() == 1 => Order::Listed,
            Some(_) => Order::Synchronised,
            None => Order::Interleaved,
        };
        let threads = (0..self.log.queues.threads()).map(|thread| format!("thread {thread}")).collect();
        (self.log, Cast { threads, sites: Vec::new(), order, base: self.base.unwrap_or(USUAL_BASE) })
    }
}
