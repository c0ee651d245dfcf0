//! Sums by key and by bin of time, in bounded memory.

use std::hash::Hash;
use std::ops::AddAssign;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::run::{Nanos, TimeRange};

const MOST_BINS: u32 = 512;
/// Past this, bins grow wider, down to one for the whole run.
const MOST_ENTRIES: usize = 1 << 17;
const WIDEST: u32 = 61;

/// Sums in bins of time that are all equally wide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timed<K, V> {
    /// A bin lasts two to the power of this many nanoseconds.
    shift: u32,
    /// In the order of their bins.
    entries: Vec<(u32, K, V)>,
}

impl<K: Copy, V: Copy> Timed<K, V> {
    /// Every entry.
    pub fn all(&self) -> impl Iterator<Item = (K, V)> {
        self.entries.iter().map(|&(_, key, value)| (key, value))
    }

    /// The entries of the bins that `range` touches.
    pub fn within(&self, range: TimeRange) -> impl Iterator<Item = (K, V)> {
        let before = |bin: Nanos| self.entries.partition_point(|entry| Nanos::from(entry.0) < bin);
        let last = (range.to - 1).max(range.from);
        let inside = &self.entries[before(range.from >> self.shift)..before((last >> self.shift) + 1)];
        inside.iter().map(|&(_, key, value)| (key, value))
    }

    /// From the first to the last bin with an entry that is `wanted`.
    pub fn extent(&self, wanted: impl Fn(K, V) -> bool) -> Option<TimeRange> {
        let mut bins = self.entries.iter().filter(|entry| wanted(entry.1, entry.2)).map(|entry| Nanos::from(entry.0));
        let first = bins.next()?;
        let start = |bin: Nanos| bin.saturating_mul(1 << self.shift);
        Some(TimeRange::new(start(first), start(bins.next_back().unwrap_or(first) + 1)))
    }

    /// `range` cut between bins into at most about `most` equal steps.
    pub fn steps(&self, range: TimeRange, most: i64) -> impl Iterator<Item = TimeRange> + use<K, V> {
        let width = ((range.length() >> self.shift) / most + 1) << self.shift;
        (range.from / width..=(range.to - 1) / width)
            .map(move |step| range.clip(TimeRange::new(step * width, (step + 1) * width)))
    }

    pub(super) fn is_sound(&self, is_known: impl Fn(K) -> bool) -> bool {
        self.shift <= WIDEST
            && self.entries.is_sorted_by_key(|entry| entry.0)
            && self.entries.iter().all(|entry| is_known(entry.1))
    }
}

/// Collects a [`Timed`] before the length of the run is known, by doubling the width of its bins.
pub struct Binner<K, V> {
    shift: u32,
    latest: Nanos,
    entries: HashMap<(u32, K), V>,
}

impl<K, V> Default for Binner<K, V> {
    fn default() -> Self {
        Self { shift: 0, latest: 0, entries: HashMap::default() }
    }
}

impl<K: Copy + Ord + Hash, V: Default + AddAssign> Binner<K, V> {
    /// The sum for `key` at `time`, which is from 0 to the longest duration of a run.
    #[inline]
    pub fn at(&mut self, time: Nanos, key: K) -> &mut V {
        self.reach(time);
        self.entries.entry(((time >> self.shift) as u32, key)).or_default()
    }

    /// The end of the bin that holds `time`.
    pub fn end_of_bin(&mut self, time: Nanos) -> Nanos {
        self.reach(time);
        ((time >> self.shift) + 1) << self.shift
    }

    #[inline]
    fn reach(&mut self, time: Nanos) {
        self.latest = self.latest.max(time);
        while self.latest >> self.shift >= if self.entries.len() > MOST_ENTRIES { 1 } else { MOST_BINS.into() } {
            self.widen();
        }
    }

    #[cold]
    fn widen(&mut self) {
        self.shift += 1;
        for ((bin, key), value) in std::mem::take(&mut self.entries) {
            *self.entries.entry((bin / 2, key)).or_default() += value;
        }
    }

    /// The sums of a run that ends at `end`.
    pub fn finish(mut self, end: Nanos) -> Timed<K, V> {
        self.reach(end);
        let mut entries: Vec<_> = self.entries.into_iter().map(|((bin, key), value)| (bin, key, value)).collect();
        entries.sort_unstable_by_key(|entry| (entry.0, entry.1));
        Timed { shift: self.shift, entries }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_widen_and_lose_nothing() {
        let mut binner = Binner::<u32, u64>::default();
        (0..4096).for_each(|time| *binner.at(time, 7) += 1);
        let timed = binner.finish(4095);
        let sum = |from, to| timed.within(TimeRange::new(from, to)).map(|entry| entry.1).sum::<u64>();
        assert_eq!([sum(0, 4096), sum(8, 16), sum(7, 17), sum(9, 9)], [4096, 8, 24, 8]);
        assert_eq!(timed.all().count(), 512);
    }
}
