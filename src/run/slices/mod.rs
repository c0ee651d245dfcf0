//! A run that is known only as sums per slice of time, as a running program reports it.
//!
//! A [`Slice`] holds the running totals of every processor. So the past is coarsened by leaving slices out, and
//! snapshots of a growing run share them. Between two readings of a processor, all is spread evenly.

mod query;
mod writing;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

pub(super) use self::query::Slices;
pub use self::writing::{Recorder, SlicedRun};
use super::store::{self, Bounds, EncodedChunk};
use super::{Band, BandTimes, Direction, Nanos, limits};

/// What a [`Sum`] adds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// The calls and the exclusive nanoseconds of an interval.
    Time(Band),
    /// The messages and bytes to or from a peer.
    Traffic(Direction),
    /// The value of a counter and its integral, as the bits of floats.
    Counter,
}

impl Sort {
    const TIMES: std::ops::Range<u32> = 0..7;

    fn code(self) -> u32 {
        match self {
            Self::Time(band) => band as u32,
            Self::Counter => 7,
            Self::Traffic(direction) => 8 + direction as u32,
        }
    }
}

/// One running total of a processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Sum {
    sort: u32,
    /// The interval, the peer or the counter.
    key: u32,
    /// The first of the two numbers that its [`Sort`] names.
    pub count: u64,
    /// The second.
    pub amount: u64,
}

impl Sum {
    /// The peer of messages whose receiver is not told.
    pub const ANYONE: u32 = u32::MAX;

    /// Nothing yet of this sort, for the interval, peer or counter `key`.
    pub fn empty(sort: Sort, key: u32) -> Self {
        Self { sort: sort.code(), key, count: 0, amount: 0 }
    }

    /// What a processor's sums are ordered by.
    pub fn place(&self) -> (u32, u32) {
        (self.sort, self.key)
    }

    /// What it adds up.
    pub fn sort(&self) -> Sort {
        match self.sort {
            7 => Sort::Counter,
            8 => Sort::Traffic(Direction::Sent),
            9 => Sort::Traffic(Direction::Received),
            band => Sort::Time(Band::from_code(band as usize)),
        }
    }

    /// The counter that it is of, if any.
    pub fn counter(&self) -> Option<u32> {
        (self.sort() == Sort::Counter).then_some(self.key)
    }

    fn receiver(&self) -> Option<usize> {
        (self.sort() == Sort::Traffic(Direction::Sent) && self.key != Self::ANYONE).then_some(self.key as usize)
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        match self.sort() {
            Sort::Time(_) => self.key < bounds.intervals && self.amount <= limits::DURATION as u64,
            Sort::Traffic(_) => self.key < bounds.processors || self.key == Self::ANYONE,
            Sort::Counter => true,
        }
    }
}

/// Where a processor stood when it last reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Reading {
    /// When that was.
    pub time: Nanos,
    /// The end of its last silence.
    pub resumed: Nanos,
    /// The time that it has accounted for. It is idle for the rest.
    pub bands: BandTimes,
    /// The count and the bytes in each direction.
    traffic: [[u64; 2]; 2],
    sums_end: u64,
}

impl Reading {
    fn add_traffic(&mut self, direction: Direction, sum: &Sum) {
        let [count, bytes] = &mut self.traffic[direction as usize];
        (*count, *bytes) = (count.saturating_add(sum.count), bytes.saturating_add(sum.amount));
    }

    fn is_sound(&self) -> bool {
        let times = self.bands.each().map(|(_, time)| time).chain([self.time, self.resumed]);
        times.into_iter().all(|time| (0..=limits::DURATION).contains(&time))
    }
}

/// The latest reading and sums of every processor. Clones share them.
#[derive(Clone)]
pub struct Slice {
    /// No reading is later.
    pub time: Nanos,
    rows: u32,
    /// The readings, and then the sums of each processor in turn.
    words: Arc<Vec<u64>>,
}

impl Slice {
    /// Each of `rows` has its sums in order. What a processor has received follows from what the others have sent.
    pub fn of(time: Nanos, rows: &[(Reading, &[Sum])]) -> Self {
        let mut next_received = vec![0; rows.len()];
        for receiver in rows.iter().flat_map(|row| row.1).filter_map(Sum::receiver) {
            next_received[receiver] += 1;
        }
        let count = rows.iter().map(|row| row.1.len()).chain(next_received.iter().copied()).sum::<usize>();
        let reading_words = rows.len() * size_of::<Reading>() / size_of::<u64>();
        let mut words = vec![0_u64; reading_words + count * size_of::<Sum>() / size_of::<u64>()];
        let (readings, sums) = words.split_at_mut(reading_words);
        let (readings, sums): (&mut [Reading], &mut [Sum]) =
            (bytemuck::cast_slice_mut(readings), bytemuck::cast_slice_mut(sums));
        let mut end = 0;
        for (row, &(reading, own)) in rows.iter().enumerate() {
            sums[end..][..own.len()].copy_from_slice(own);
            end += own.len();
            end += std::mem::replace(&mut next_received[row], end);
            readings[row] = Reading { traffic: Default::default(), sums_end: end as u64, ..reading };
        }
        for (sender, (_, own)) in rows.iter().enumerate() {
            for sum in own.iter().filter(|sum| sum.sort() == Sort::Traffic(Direction::Sent)) {
                readings[sender].add_traffic(Direction::Sent, sum);
                if let Some(receiver) = sum.receiver() {
                    readings[receiver].add_traffic(Direction::Received, sum);
                    let sort = Sort::Traffic(Direction::Received).code();
                    sums[next_received[receiver]] = Sum { sort, key: sender as u32, ..*sum };
                    next_received[receiver] += 1;
                }
            }
        }
        Self { time, rows: rows.len() as u32, words: Arc::new(words) }
    }

    /// The room that it takes.
    pub fn size(&self) -> usize {
        self.bytes().len()
    }

    pub(super) fn chunk(&self) -> EncodedChunk {
        EncodedChunk::piece(store::SLICE, self.rows, self.time, self.bytes().to_vec())
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }
}
