//! The barriers and locks at which the threads of a process wait for each other.

use std::collections::hash_map::Entry;
use std::io;

use bytemuck::{Pod, Zeroable};
use foldhash::{HashMap, HashSet};

use super::calls::ThreadBarrier;
use super::exchange::{Arrival, Meeting};
use super::spool::Spool;
use crate::run::{Collective, Nanos};

/// A barrier with all of its calls.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Joined {
    last_arrival: Nanos,
    first_exit: Nanos,
    last: u32,
    callers: u32,
    region: u32,
    operation: u32,
}

/// Rows are processes.
#[derive(Default)]
pub(super) struct AmongThreads {
    pub barrier_calls: Spool<ThreadBarrier>,
    /// Times at which locks were given up, and by which processor.
    pub releases: Spool<[i64; 2]>,
    barriers: Spool<Joined>,
    /// Both in order, for the processes that are being judged.
    at_hand: HashMap<u32, (Vec<Joined>, Vec<Arrival>)>,
}

impl AmongThreads {
    pub fn spill_if_large(&mut self) -> io::Result<()> {
        self.barrier_calls.spill_if_large()?;
        self.releases.spill_if_large()
    }

    /// Joins the calls in which threads are together, as operations from the number `first` on, and adds them to the
    /// `collectives` of their processors. Returns how many operations that makes.
    pub fn join_barriers(&mut self, first: u32, collectives: &mut Spool<Collective>) -> io::Result<u32> {
        let (mut next, mut callers) = (first, HashSet::default());
        for process in 0..self.barrier_calls.rows() {
            let (mut calls, mut open) = (self.barrier_calls.take([process])?.unpack(), None::<Joined>);
            calls.sort_by_key(|call| (call.region, call.enter));
            for ThreadBarrier { enter, exit, arrival, region, processor } in calls {
                // No thread leaves a barrier before all have entered it.
                let is_over = |open: &mut Joined| {
                    open.region != region || enter > open.first_exit || callers.contains(&processor)
                };
                if let Some(over) = open.take_if(is_over) {
                    self.barriers.push(process, over);
                }
                let joined = open.get_or_insert_with(|| {
                    callers.clear();
                    next += 1;
                    let (last_arrival, last, operation) = (arrival, processor, next - 1);
                    Joined { last_arrival, last, first_exit: exit, callers: 0, region, operation }
                });
                callers.insert(processor);
                (joined.last_arrival, joined.last) = (arrival, processor).max((joined.last_arrival, joined.last));
                (joined.first_exit, joined.callers) = (exit.min(joined.first_exit), joined.callers + 1);
                collectives.push(processor, Collective { enter, exit, region, operation: joined.operation });
            }
            if let Some(last) = open {
                self.barriers.push(process, last);
            }
            self.barriers.spill_if_large()?;
            collectives.spill_if_large()?;
        }
        Ok(next - first)
    }

    /// Makes ready to judge the processors of `processes`.
    pub fn fetch(&mut self, processes: impl Iterator<Item = u32>) -> io::Result<()> {
        let has_any = |&process: &u32| self.barriers.len(process) + self.releases.len(process) > 0;
        let wanted: HashSet<_> = processes.filter(has_any).collect();
        self.at_hand.retain(|process, _| wanted.contains(process));
        for process in wanted {
            if let Entry::Vacant(place) = self.at_hand.entry(process) {
                let releases = self.releases.peek(process)?.into_iter().map(|[time, who]| (time, who as u32));
                place.insert((self.barriers.peek(process)?, releases.collect())).1.sort_unstable();
            }
        }
        Ok(())
    }

    pub fn barrier(&self, process: u32, operation: u32) -> Meeting {
        let barriers = &self.at_hand[&process].0;
        let Joined { last_arrival, last, callers, .. } = barriers[(operation - barriers[0].operation) as usize];
        Meeting { last: Some((last_arrival, last)), root: None, callers }
    }

    /// In order, if the trace records any.
    pub fn releases(&self, process: u32) -> Option<&[Arrival]> {
        self.at_hand.get(&process).map(|(_, releases)| &releases[..]).filter(|releases| !releases.is_empty())
    }
}
