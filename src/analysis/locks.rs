//! Who held and who waited for each lock and barrier, from the events and spans of any trace that has them.

use std::collections::BTreeMap;

use crate::run::builder::is_locking;
use crate::run::{Nanos, Result, Run, Span, WaitState};

/// One thread's visit to a lock or a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// The thread.
    pub processor: u32,
    /// When it began to wait.
    pub asked: Nanos,
    /// When it got the lock, or left the barrier.
    pub got: Nanos,
    /// When it let go.
    pub left: Nanos,
}

/// A lock or a barrier.
#[derive(Clone, Debug, Default)]
pub struct Lock {
    /// What it is called.
    pub name: String,
    /// Whether it is a barrier, which nobody holds.
    pub is_barrier: bool,
    /// The first place in the code that uses it.
    pub site: Option<String>,
    /// In the order in which it was handed over.
    pub turns: Vec<Turn>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role<'a> {
    Acquire(&'a str),
    Release(&'a str),
    Barrier(&'a str),
    Locking,
    Other,
}

impl<'a> Role<'a> {
    fn of(region: &'a str) -> Self {
        let lock = |verb: &str| {
            let name = region.strip_prefix(verb)?;
            // A number says nothing without its kind.
            let own = name.strip_prefix("lock ").or(name.strip_prefix("mutex "))?;
            Some(if own.parse::<u64>().is_ok() { name } else { own })
        };
        lock("acquire ").map(Self::Acquire).or(lock("release ").map(Self::Release)).unwrap_or_else(|| match () {
            () if WaitState::in_collective(region) == WaitState::ThreadBarrier => {
                Self::Barrier(region.strip_prefix("thread barrier ").unwrap_or(region))
            }
            () if is_locking(region) => Self::Locking,
            () => Self::Other,
        })
    }
}

impl Lock {
    /// Whether `run` has any lock or barrier of threads.
    pub fn are_in(run: &Run) -> bool {
        let is_one = |name: &String| matches!(Role::of(name), Role::Acquire(_) | Role::Barrier(_));
        run.catalog().has_events() && run.catalog().regions.iter().any(is_one)
    }

    /// Those of `run`: the locks and then the barriers, each with the longest wait first.
    pub fn all(run: &Run) -> Result<Vec<Self>> {
        let catalog = run.catalog();
        let roles: Vec<_> = catalog.regions.iter().map(|name| Role::of(name)).collect();
        let region_of = |span: &Span| catalog.intervals[span.interval as usize].region;
        let mut locks = BTreeMap::<_, Self>::new();
        for processor in run.processor_ids() {
            // Each process has its own.
            let has_processes = !catalog.ranks_are_threads && run.ranks() > 1;
            let rank = has_processes.then(|| run.processors()[processor as usize].rank);
            let new = |name: &str, is_barrier, region: u32| Self {
                name: rank.map_or_else(|| name.to_owned(), |rank| format!("{name} of rank {rank}")),
                is_barrier,
                site: catalog.sources.get(&region).map(ToString::to_string),
                turns: Vec::new(),
            };
            let mut calls = Vec::new();
            for span in run.spans(processor, run.whole())? {
                match roles[region_of(span) as usize] {
                    Role::Locking => calls.push((span.start, span.end)),
                    Role::Barrier(name) => {
                        let barrier =
                            locks.entry((rank, name, true)).or_insert_with(|| new(name, true, region_of(span)));
                        barrier.turns.push(Turn { processor, asked: span.start, got: span.end, left: span.end });
                    }
                    _ => {}
                }
            }
            // By name, the index of the thread's turn and how often it has taken the lock.
            let (mut held, mut previous) = (BTreeMap::<&str, (usize, u32)>::new(), 0);
            for event in run.events(Some(processor), run.whole())? {
                match roles[event.name as usize] {
                    Role::Acquire(name) => {
                        let lock =
                            locks.entry((rank, name, false)).or_insert_with(|| new(name, false, event.name as u32));
                        let (_, depth) = held.entry(name).or_insert_with(|| {
                            let call = calls[..calls.partition_point(|call| call.0 < event.time)].last();
                            let call = call.filter(|call| call.0 >= previous && call.1 >= event.time);
                            let (asked, left) = (call.map_or(event.time, |call| call.0), catalog.duration);
                            lock.turns.push(Turn { processor, asked, got: event.time, left });
                            (lock.turns.len() - 1, 0)
                        });
                        *depth += 1;
                    }
                    Role::Release(name) => match (held.remove(name), locks.get_mut(&(rank, name, false))) {
                        (Some((turn, 1)), Some(lock)) => lock.turns[turn].left = event.time,
                        (Some((turn, depth)), _) => _ = held.insert(name, (turn, depth - 1)),
                        (None, _) => {}
                    },
                    _ => continue,
                }
                previous = event.time;
            }
        }
        let mut locks: Vec<_> = locks.into_values().collect();
        for lock in &mut locks {
            lock.turns.sort_by_key(|turn| (turn.got, turn.left));
        }
        locks.sort_by_cached_key(|lock| (lock.is_barrier, std::cmp::Reverse((lock.waiting(), lock.holding()))));
        Ok(locks)
    }

    /// The time that threads waited for it.
    pub fn waiting(&self) -> Nanos {
        self.turns.iter().fold(0, |sum, turn| sum.saturating_add(turn.got - turn.asked))
    }

    /// The time that they held it.
    pub fn holding(&self) -> Nanos {
        self.turns.iter().fold(0, |sum, turn| sum.saturating_add(turn.left - turn.got))
    }

    /// How often it was asked for while another thread held it.
    pub fn contended(&self) -> u64 {
        let finds_it_held = |turn: &&Turn| {
            let holder = self.turns[..self.turns.partition_point(|other| other.got <= turn.asked)].last();
            holder.is_some_and(|holder| holder.left > turn.asked && holder.processor != turn.processor)
        };
        self.turns.iter().filter(finds_it_held).count() as u64
    }

    /// How often it went from each thread to each other one.
    pub fn hand_overs(&self) -> BTreeMap<(u32, u32), u64> {
        let mut counts = BTreeMap::new();
        for pair in self.turns.windows(2).filter(|pair| !self.is_barrier && pair[0].processor != pair[1].processor) {
            *counts.entry((pair[0].processor, pair[1].processor)).or_default() += 1;
        }
        counts
    }

    /// The threads that use it, in order.
    pub fn users(&self) -> Vec<u32> {
        Vec::from_iter(self.turns.iter().map(|turn| turn.processor).collect::<std::collections::BTreeSet<_>>())
    }
}
