//! Collective operations, and how they are found from their calls.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::regions::Region;
use super::{Builder, LaneId, RegionId, Renumbering};
use crate::run::{Collective, Communicator, Nanos, Operation, TimeRange};

/// A group of ranks that make collective calls together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CommunicatorId(u32);

/// One lane's call of a collective operation.
#[derive(Clone, Copy, Debug)]
pub struct CollectiveCall {
    /// The group.
    pub communicator: CommunicatorId,
    /// From its entry to its exit.
    pub time: TimeRange,
    /// The name of the operation.
    pub region: RegionId,
    /// The rank that all send to or receive from.
    pub root: Option<u32>,
    /// What this lane sends.
    pub bytes: u64,
    /// Its number on the communicator, if the trace says. Otherwise each process's calls count in the order given.
    pub sequence: Option<u64>,
}

/// The collective operations of a run, and the means to find them from their calls.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Operations {
    pub communicators: Vec<Communicator>,
    /// For each of those, what all members of a team know it by.
    keys: Vec<u64>,
    pub list: Vec<Operation>,
    /// By communicator and number on it.
    indexes: HashMap<(u32, u64), u32>,
    /// By communicator and process.
    calls_made: HashMap<(u32, u32), u64>,
    /// One for each in `list`.
    overlaps: Vec<Overlap>,
}

/// When all callers of an operation are in it.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Overlap {
    last_entry: Nanos,
    first_exit: Nanos,
    region: RegionId,
    /// Whether the trace says which calls belong together.
    is_numbered: bool,
}

impl Operations {
    /// Adds a call, or the calls that another member has found, and returns the index of their operation.
    #[inline]
    fn add(&mut self, number: (u32, u64), (root, bytes): (Option<u32>, u64), calls: Overlap) -> u32 {
        let index = *self.indexes.entry(number).or_insert_with(|| {
            self.list.push(Operation::on(number.0));
            self.overlaps.push(calls);
            self.list.len() as u32 - 1
        });
        self.list[index as usize].add_call(root, bytes);
        let Overlap { last_entry, first_exit, .. } = &mut self.overlaps[index as usize];
        (*last_entry, *first_exit) = (calls.last_entry.max(*last_entry), calls.first_exit.min(*first_exit));
        index
    }

    pub fn renumber(&mut self, moved: &Renumbering) {
        self.overlaps.iter_mut().for_each(|overlap| overlap.region = moved.region(overlap.region));
        let made = self.calls_made.iter().map(|(&(on, process), &made)| ((on, moved.lane(LaneId(process)).0), made));
        self.calls_made = made.collect();
    }

    /// Those of all members of a team and, for each member, the indexes that its own have among them.
    pub fn united(members: Vec<Self>) -> (Self, Vec<Vec<u32>>) {
        let (mut all, mut by_key) = (Self::default(), HashMap::default());
        let absorb = |own: Self| {
            let place = |(key, communicator)| {
                *by_key.entry(key).or_insert_with(|| {
                    all.communicators.push(communicator);
                    all.communicators.len() as u32 - 1
                })
            };
            let places: Vec<_> = own.keys.into_iter().zip(own.communicators).map(place).collect();
            let made = own.calls_made.into_iter().map(|((on, process), made)| ((places[on as usize], process), made));
            all.calls_made.extend(made);
            let mut numbers: Vec<_> = own.indexes.into_iter().collect();
            numbers.sort_unstable_by_key(|&(_, index)| index);
            let add = |((on, number), index): ((u32, u64), u32)| {
                let (operation, overlap) = (own.list[index as usize], own.overlaps[index as usize]);
                all.add((places[on as usize], number), (operation.root(), operation.bytes), overlap)
            };
            numbers.into_iter().map(add).collect()
        };
        let indexes = members.into_iter().map(absorb).collect();
        (all, indexes)
    }

    /// Whether a rank leaves some operation before another enters it.
    pub fn has_early_exit(&self, regions: &[Region]) -> bool {
        let mut early = self.overlaps.iter().filter(|overlap| overlap.first_exit < overlap.last_entry);
        early.any(|overlap| regions[overlap.region.0 as usize].synchronises)
    }

    /// For each operation, whether its calls surely overlap in time. Calls that are matched by counting them
    /// may not, unless all ranks made as many.
    pub fn synchronising(&self, regions: &[Region]) -> Vec<bool> {
        let mut counts = vec![(u64::MAX, 0); self.communicators.len()];
        for (&(communicator, _), &made) in &self.calls_made {
            let (least, most) = &mut counts[communicator as usize];
            (*least, *most) = (made.min(*least), made.max(*most));
        }
        let synchronises = |(operation, overlap): (&Operation, &Overlap)| {
            let (least, most) = counts[operation.communicator as usize];
            regions[overlap.region.0 as usize].synchronises && (overlap.is_numbered || least == most)
        };
        self.list.iter().zip(&self.overlaps).map(synchronises).collect()
    }
}

impl Builder {
    /// Adds a group of `ranks`, which may be empty if the trace does not list them.
    pub fn add_communicator(&mut self, name: &str, ranks: Vec<u32>) -> CommunicatorId {
        self.add_communicator_as(self.operations.keys.len() as u64, name, ranks)
    }

    /// The same for a group that other members of the team may add too, with the same `key`.
    pub fn add_communicator_as(&mut self, key: u64, name: &str, ranks: Vec<u32>) -> CommunicatorId {
        self.operations.keys.push(key);
        self.operations.communicators.push(Communicator { name: name.to_owned(), ranks });
        CommunicatorId(self.operations.communicators.len() as u32 - 1)
    }

    /// Adds a collective call, but no span. In a run with none, they are known by the names of MPI's calls.
    pub fn collective(&mut self, lane: LaneId, call: CollectiveCall) {
        self.see(call.time.from);
        self.see(call.time.to);
        let (communicator, process) = (call.communicator.0, self.process_of(lane.0));
        let made = self.operations.calls_made.entry((communicator, process)).or_default();
        *made += 1;
        let (number, TimeRange { from: enter, to: exit }) = (call.sequence.unwrap_or(*made), call.time);
        let is_numbered = call.sequence.is_some();
        let overlap = Overlap { last_entry: enter, first_exit: exit, region: call.region, is_numbered };
        let operation = self.operations.add((communicator, number), (call.root, call.bytes), overlap);
        self.collectives.push(lane.0, Collective { enter, exit, region: call.region.0, operation });
    }
}
