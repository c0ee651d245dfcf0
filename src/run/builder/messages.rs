//! What passes between lanes: point-to-point messages and collective operations.

use foldhash::HashMap;

use super::matching::Half;
use super::regions::Region;
use super::rows::RawMessage;
use super::{Builder, LaneId, Line, RegionId, Whereabouts};
use crate::run::{Collective, Communicator, Direction, Nanos, Operation, TimeRange};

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
#[derive(Default)]
pub(super) struct Operations {
    pub communicators: Vec<Communicator>,
    pub list: Vec<Operation>,
    /// By communicator and number on it.
    indexes: HashMap<(u32, u64), u32>,
    /// By communicator and process.
    calls_made: HashMap<(u32, u32), u64>,
    /// One for each in `list`.
    overlaps: Vec<Overlap>,
}

/// When all callers of an operation are in it.
struct Overlap {
    last_entry: Nanos,
    first_exit: Nanos,
    region: RegionId,
    /// Whether the trace says which calls belong together.
    is_numbered: bool,
}

impl Operations {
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
    /// Adds a message whose two ends are known.
    #[inline]
    pub fn message(&mut self, from: (LaneId, Nanos), to: (LaneId, Nanos), bytes: Option<u64>, line: Line) {
        let line = self.places.number(line);
        self.add_message(from, to, bytes, line);
    }

    #[inline(always)]
    fn add_message(&mut self, from: (LaneId, Nanos), to: (LaneId, Nanos), bytes: Option<u64>, line: Line) {
        self.has_early_messages |= to.1 < from.1;
        self.has_message_sizes |= bytes.is_some();
        for (direction, (lane, time), peer) in [(Direction::Sent, from, to), (Direction::Received, to, from)] {
            self.see(time);
            self.messages[direction as usize].push(lane.0, RawMessage::new(time, peer, bytes, line));
        }
    }

    /// Adds one end of a message. Ends with the same `key` pair up in the order of the calls.
    #[inline]
    pub fn message_end(
        &mut self,
        direction: Direction,
        key: u64,
        (lane, time): (LaneId, Nanos),
        bytes: Option<u64>,
        place: impl Whereabouts,
    ) {
        self.named_message_end(direction, (key, 0), (lane, time), bytes, place);
    }

    /// As [`Builder::message_end`], but it pairs only with an end of the same `name`, until [`Builder::ignore_names`].
    #[inline(always)]
    pub fn named_message_end(
        &mut self,
        direction: Direction,
        (key, name): (u64, u16),
        (lane, time): (LaneId, Nanos),
        bytes: Option<u64>,
        place: impl Whereabouts,
    ) {
        self.see(time);
        let line = place.in_run(self).0;
        let half = Half { time, bytes: bytes.unwrap_or(0), line, lane, direction, is_sized: bytes.is_some(), name };
        self.offer(key ^ u64::from(name), half);
    }

    #[inline(always)]
    fn offer(&mut self, key: u64, half: Half) {
        if let Some(other) = self.matcher.offer(key, half) {
            let (send, receive) = if half.direction == Direction::Sent { (half, other) } else { (other, half) };
            if receive.time < send.time {
                self.matcher.note_early(key, send.lane, receive.lane);
            }
            let size = |half: Half| half.is_sized.then_some(half.bytes);
            let bytes = size(send).or(size(receive));
            self.add_message((send.lane, send.time), (receive.lane, receive.time), bytes, half.line);
        }
    }

    /// Pairs the ends that found no partner of their own name by their keys alone.
    pub fn ignore_names(&mut self) {
        for (key, half) in self.matcher.take_unmatched() {
            self.offer(key ^ u64::from(half.name), Half { name: 0, ..half });
        }
    }

    /// Whether a send with `key` has no receive yet.
    pub fn awaits_receive(&self, key: u64) -> bool {
        self.matcher.waiting(key) == Some(Direction::Sent)
    }

    /// Counts an arrow of the trace that is no message, such as a line of a platform's graph.
    pub fn count_other_link(&mut self) {
        self.other_links += 1;
    }

    /// For a format whose arrows may mean anything: one that has no size and stays in its process is no message.
    pub fn doubt_arrows_within_a_process(&mut self) {
        self.doubts_inner_arrows = true;
    }

    /// Adds a group of `ranks`, which may be empty if the trace does not list them.
    pub fn add_communicator(&mut self, name: &str, ranks: Vec<u32>) -> CommunicatorId {
        self.operations.communicators.push(Communicator { name: name.to_owned(), ranks });
        CommunicatorId(self.operations.communicators.len() as u32 - 1)
    }

    /// Adds a collective call, but no span. In a run with none, they are known by the names of MPI's calls.
    pub fn collective(&mut self, lane: LaneId, call: CollectiveCall) {
        self.see(call.time.from);
        self.see(call.time.to);
        let (communicator, process) = (call.communicator.0, self.process_of(lane.0));
        let Operations { list, indexes, calls_made, overlaps, .. } = &mut self.operations;
        let made = calls_made.entry((communicator, process)).or_default();
        *made += 1;
        let (enter, exit) = (call.time.from, call.time.to);
        let operation = *indexes.entry((communicator, call.sequence.unwrap_or(*made))).or_insert_with(|| {
            list.push(Operation::on(communicator));
            let is_numbered = call.sequence.is_some();
            overlaps.push(Overlap { last_entry: enter, first_exit: exit, region: call.region, is_numbered });
            list.len() as u32 - 1
        });
        list[operation as usize].add_call(call.root, call.bytes);
        let overlap = &mut overlaps[operation as usize];
        (overlap.last_entry, overlap.first_exit) = (enter.max(overlap.last_entry), exit.min(overlap.first_exit));
        self.collectives.push(lane.0, Collective { enter, exit, region: call.region.0, operation });
    }
}
