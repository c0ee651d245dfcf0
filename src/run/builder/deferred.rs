//! Ends of messages that are put aside and matched later, a bucket of keys at a time. That is done once too many
//! wait for a partner, as when processes are read one after another, and in a team, where each bucket is one member's.

use bytemuck::{Pod, Zeroable};

use super::joining::Renumbering;
use super::matching::Half;
use super::spool::{Spool, bucket_of};
use super::{Builder, LaneId, Place};
use crate::run::{Direction, Nanos, Progress, Result};

const MOST_WAITING: usize = if cfg!(test) { 20 } else { 1 << 20 };
const SIZE_BITS: u32 = 46;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DeferredEnd {
    time: Nanos,
    key: u64,
    /// 24 bits of lane, and 40 of line.
    whereabouts: u64,
    /// The size, and above it the name, whether there is a size, and the direction.
    rest: u64,
}

impl DeferredEnd {
    fn new(key: u64, Half { time, bytes, line, lane, direction, is_sized, name }: Half) -> Self {
        let marks = u64::from(name) | u64::from(is_sized) << 16 | (direction as u64) << 17;
        let rest = marks << SIZE_BITS | bytes.min((1 << SIZE_BITS) - 1);
        Self { time, key, whereabouts: line << 24 | u64::from(lane.0) & 0xff_ffff, rest }
    }

    fn half(self) -> Half {
        let marks = self.rest >> SIZE_BITS;
        Half {
            time: self.time,
            bytes: self.rest & ((1 << SIZE_BITS) - 1),
            line: self.whereabouts >> 24,
            lane: LaneId(self.whereabouts as u32 & 0xff_ffff),
            direction: if marks >> 17 == Direction::Sent as u64 { Direction::Sent } else { Direction::Received },
            is_sized: marks >> 16 & 1 == 1,
            name: marks as u16,
        }
    }

    pub fn renumber(&mut self, moved: &Renumbering) {
        let half = self.half();
        *self =
            Self::new(self.key, Half { lane: moved.lane(half.lane), line: moved.place(Place(half.line)).0, ..half });
    }
}

impl Spool<DeferredEnd> {
    pub fn defer(&mut self, key: u64, half: Half) {
        // Keys that differ only in the names that are mixed into them share a bucket.
        self.push(bucket_of(key >> u16::BITS), DeferredEnd::new(key, half));
    }
}

impl Builder {
    pub(super) fn defer_ends_if_many(&mut self) -> Result<()> {
        if self.deferred.is_none() && self.matcher.len() > MOST_WAITING {
            let deferred = self.deferred.insert(Spool::default());
            self.matcher.drain().for_each(|(key, half)| deferred.defer(key, half));
        }
        Ok(self.deferred.iter_mut().try_for_each(Spool::spill_if_large)?)
    }

    /// Matches all ends of messages so far. In a team it is an exchange, and those that are left over stay with the
    /// member that has their bucket.
    pub fn match_ends(&mut self, progress: &Progress) -> Result<()> {
        let Some(mut ends) = self.deferred.as_mut().map(std::mem::take) else { return Ok(()) };
        let (member, size) = (self.team.member() as u32, self.team.size() as u32);
        // A row for each sender keeps the ends of a key in the order of the input.
        ends.ship(&self.team, |bucket| (bucket % size, bucket / size * size + member))?;
        for row in 0..ends.rows() {
            progress.report("Matching", row.into(), ends.rows().into())?;
            for end in ends.take([row])?.unpack() {
                self.pair(end.key, end.half());
            }
            self.messages.iter_mut().try_for_each(Spool::spill_if_large)?;
        }
        Ok(())
    }
}
