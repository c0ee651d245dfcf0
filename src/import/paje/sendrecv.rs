//! Pairs the links of SimGrid's `MPI_Sendrecv`.
//!
//! A key is `FROM_TO_TAG_SERIAL`, with process ids. In this one call, some releases (3.32 is one)
//! write the peer's rank in place of its id, and take the serial from the wrong message. So these
//! links are paired in order by their two ends and their tag, as MPI pairs them.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::RandomState;

use crate::run::builder::{Builder, LaneId, Line, RegionId};
use crate::run::{Direction, Nanos, RepairKind};

pub(super) const CALL: &str = "PMPI_Sendrecv";

/// If so many ends have not shown that the peers are wrong, they are taken to be right.
const MOST_UNDECIDED: usize = 1 << 20;

pub(super) struct LinkEnd {
    pub direction: Direction,
    pub end: (LaneId, Nanos),
    pub bytes: Option<u64>,
    pub line: Line,
}

/// What a key says, as seen from one end.
#[derive(Clone, Copy)]
pub(super) struct Key {
    own_id: i64,
    peer: i64,
    tag: i64,
}

impl Key {
    pub fn parse(text: &[u8], direction: Direction) -> Option<Self> {
        let mut numbers = str::from_utf8(text).ok()?.split('_').map(|number| number.parse::<i32>().ok().map(i64::from));
        let (from, to, tag) = (numbers.next()??, numbers.next()??, numbers.next()??);
        let (own_id, peer) = if direction == Direction::Sent { (from, to) } else { (to, from) };
        numbers.next().map(|_| Self { own_id, peer, tag })
    }
}

#[derive(Default)]
pub(super) struct Sendrecv {
    /// The call's region, once the trace has used it.
    pub region: Option<RegionId>,
    /// The lanes that are in the call now.
    inside: HashSet<LaneId>,
    /// What to add to a peer to get its id, once a key has revealed it.
    correction: Option<i64>,
    undecided: Vec<(LinkEnd, Key)>,
    hashes: RandomState,
}

impl Sendrecv {
    /// Notes that `lane` has entered `region`, or has left one.
    pub fn follow(&mut self, lane: LaneId, region: Option<RegionId>) {
        if region == self.region {
            self.inside.insert(lane);
        } else {
            self.inside.remove(&lane);
        }
    }

    #[inline]
    pub fn holds(&self, lane: LaneId) -> bool {
        self.inside.contains(&lane)
    }

    /// Ids start above 0 and reach the number of `ranks`, so the first or the last rank's neighbour
    /// soon shows which of the two a peer is.
    pub fn add(&mut self, end: LinkEnd, key: Key, ranks: usize, builder: &mut Builder) {
        if self.correction.is_none() {
            let first_id = key.own_id - i64::from(builder.lane_mut(end.end.0).rank.unwrap_or(0));
            let are_ids = key.peer >= ranks as i64 || self.undecided.len() >= MOST_UNDECIDED;
            self.correction = (key.peer < first_id).then_some(first_id).or(are_ids.then_some(0));
        }
        self.undecided.push((end, key));
        if self.correction.is_some() {
            self.flush(builder);
        }
    }

    pub fn flush(&mut self, builder: &mut Builder) {
        let correction = self.correction.unwrap_or(0);
        for (LinkEnd { direction, end, bytes, line }, Key { own_id, peer, tag }) in self.undecided.drain(..) {
            let ends =
                if direction == Direction::Sent { (own_id, peer + correction) } else { (peer + correction, own_id) };
            builder.message_end(direction, self.hashes.hash_one((ends, tag)), end, bytes, line);
            if correction != 0 && direction == Direction::Sent {
                builder.repair(RepairKind::MisnamedPeer, line);
            }
        }
    }
}
