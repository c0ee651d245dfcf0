//! What a processor had done by any instant, from the two readings around it.

use std::ops::Range;
use std::sync::Arc;

use super::{Reading, Slice, Sort, Sum};
use crate::run::store::{self, Bounds, Piece, Record, StoreFile};
use crate::run::{Band, BandTimes, Direction, Error, Event, Nanos, ProfileEntry, Result, TimeRange, Traffic};

enum Kept {
    Shared(Slice),
    Stored(Piece),
}

/// The slices of a run, in order.
pub(in crate::run) struct Slices {
    file: Arc<StoreFile>,
    bounds: Bounds,
    times: Vec<Nanos>,
    kept: Vec<Kept>,
    /// The events that belong to no processor.
    pub marks: Vec<Event>,
}

#[derive(Clone, Copy, Default)]
struct Row<'a> {
    reading: Reading,
    sums: &'a [Sum],
}

impl Row<'_> {
    fn sum_like(&self, other: &Sum) -> Sum {
        let found = self.sums.binary_search_by_key(&other.place(), Sum::place);
        found.map_or(Sum { count: 0, amount: 0, ..*other }, |index| self.sums[index])
    }
}

/// An instant between two rows. After the last, both are that one.
struct Between<'a> {
    before: Row<'a>,
    after: Row<'a>,
    share: f64,
}

impl Between<'_> {
    fn mix(&self, before: u64, after: u64) -> u64 {
        before.saturating_add((after.saturating_sub(before) as f64 * self.share) as u64)
    }

    fn sum_like(&self, other: &Sum) -> [u64; 2] {
        let [before, after] = [self.before, self.after].map(|row| row.sum_like(other));
        [self.mix(before.count, after.count), self.mix(before.amount, after.amount)]
    }

    /// When the work between the two began, which is later than the first if a silence ended there.
    fn start(&self) -> Nanos {
        let (before, after) = (&self.before.reading, &self.after.reading);
        let accounted = after.bands.total().saturating_sub(before.bands.total());
        after.resumed.min(after.time.saturating_sub(accounted)).max(before.time)
    }
}

fn share(from: Nanos, to: Nanos, time: Nanos) -> f64 {
    if to > from { (time.saturating_sub(from) as f64 / to.saturating_sub(from) as f64).clamp(0.0, 1.0) } else { 0.0 }
}

fn split(payload: &[u8], rows: u32) -> Option<(&[Reading], &[Sum])> {
    let (readings, sums) = payload.split_at_checked(rows as usize * size_of::<Reading>())?;
    Some((bytemuck::try_cast_slice(readings).ok()?, bytemuck::try_cast_slice(sums).ok()?))
}

impl Slices {
    /// Those in `file`, and then the `shared` ones.
    pub fn open(file: &Arc<StoreFile>, bounds: Bounds, shared: &[Slice]) -> Result<Self> {
        let section = file.section(store::MARKS)?;
        let marks = bytemuck::try_cast_slice::<_, Event>(&file.bytes[section.clone()]).ok();
        let marks = marks.filter(|marks| marks.iter().all(|mark| mark.is_within(&bounds)));
        let marks = marks.ok_or(Error::Damaged { offset: section.start, what: "its marks contradict themselves" })?;
        let stored = file.pieces(store::SLICE).map(|piece| (piece.until(), Kept::Stored(piece)));
        let (times, kept) = stored.chain(shared.iter().map(|slice| (slice.time, Kept::Shared(slice.clone())))).unzip();
        Ok(Self { file: Arc::clone(file), bounds, times, kept, marks: marks.to_vec() })
    }

    /// Nothing comes before the first slice, or in one from before the processor was known.
    fn row(&self, index: Option<usize>, processor: u32) -> Result<Row<'_>> {
        let (payload, rows) = match index.and_then(|index| self.kept.get(index)) {
            None => return Ok(Row::default()),
            Some(Kept::Shared(slice)) => (slice.bytes(), slice.rows),
            Some(Kept::Stored(piece)) => {
                let is_sound = |payload: &[u8]| {
                    split(payload, piece.rows()).is_some_and(|(readings, sums)| {
                        readings.iter().all(Reading::is_sound) && sums.iter().all(|sum| sum.is_within(&self.bounds))
                    })
                };
                (piece.payload(&self.file, is_sound)?, piece.rows())
            }
        };
        let row = || {
            let (readings, sums) = split(payload, rows)?;
            let reading = *readings.get(processor as usize)?;
            let start = processor.checked_sub(1).map_or(0, |previous| readings[previous as usize].sums_end);
            Some(Row { reading, sums: sums.get(start as usize..reading.sums_end as usize)? })
        };
        Ok(row().unwrap_or_default())
    }

    fn around(&self, next: usize, processor: u32) -> Result<Between<'_>> {
        let before = self.row(next.checked_sub(1), processor)?;
        let after = if next < self.kept.len() { self.row(Some(next), processor)? } else { before };
        Ok(Between { before, after, share: 0.0 })
    }

    /// By the times of the processor's own readings.
    fn at(&self, processor: u32, time: Nanos) -> Result<Between<'_>> {
        let (mut low, mut high, mut step) = (self.times.partition_point(|&end| end <= time), self.kept.len(), 0);
        // Unless the processor is silent, its next reading is in one of the next few slices.
        while low < high {
            let middle = (low + step).min(low.midpoint(high));
            if self.row(Some(middle), processor)?.reading.time > time {
                high = middle;
            } else {
                (low, step) = (middle + 1, 2 * step + 1);
            }
        }
        let between = self.around(low, processor)?;
        Ok(Between { share: share(between.start(), between.after.reading.time, time), ..between })
    }

    /// What a processor receives grows with the reports of others, so it goes by the times of the slices.
    fn at_for(&self, sort: u32, processor: u32, time: Nanos) -> Result<Between<'_>> {
        if sort != Sort::Traffic(Direction::Received).code() {
            return self.at(processor, time);
        }
        let next = self.times.partition_point(|&end| end <= time);
        let [from, to] = [next.wrapping_sub(1), next].map(|index| self.times.get(index).copied().unwrap_or(0));
        Ok(Between { share: share(from, to, time), ..self.around(next, processor)? })
    }

    pub fn bands_until(&self, processor: u32, time: Nanos) -> Result<BandTimes> {
        let (between, mut times) = (self.at(processor, time)?, BandTimes::default());
        for &band in &Band::ALL[..Band::Idle as usize] {
            let [before, after] = [&between.before, &between.after].map(|row| row.reading.bands[band] as u64);
            times[band] = between.mix(before, after) as Nanos;
        }
        times[Band::Idle] = time.saturating_sub(times.total()).max(0);
        Ok(times)
    }

    pub fn silence(&self, processor: u32, time: Nanos) -> Result<Nanos> {
        let between = self.at(processor, time)?;
        let has_resumed = between.after.reading.time > time && between.start() <= time;
        Ok(if has_resumed { 0 } else { time.saturating_sub(between.before.reading.time).max(0) })
    }

    pub fn traffic_until(&self, processor: u32, direction: Direction, time: Nanos) -> Result<Traffic> {
        let between = self.at_for(Sort::Traffic(direction).code(), processor, time)?;
        let [before, after] = [&between.before, &between.after].map(|row| row.reading.traffic[direction as usize]);
        Ok(Traffic { count: between.mix(before[0], after[0]), bytes: between.mix(before[1], after[1]) })
    }

    /// What the sums of some `sorts` gain in `range`.
    fn gains(&self, processor: u32, sorts: Range<u32>, range: TimeRange) -> Result<impl Iterator<Item = Sum>> {
        let first = self.at_for(sorts.start, processor, range.from)?;
        let last = self.at_for(sorts.start, processor, range.to)?;
        let gains = last.after.sums.iter().filter(move |sum| sorts.contains(&sum.sort)).map(move |sum| {
            let (before, after) = (first.sum_like(sum), last.sum_like(sum));
            Sum { count: after[0].saturating_sub(before[0]), amount: after[1].saturating_sub(before[1]), ..*sum }
        });
        Ok(gains.filter(|gain| gain.count > 0 || gain.amount > 0))
    }

    pub fn profile(&self, processor: u32, range: TimeRange) -> Result<impl Iterator<Item = ProfileEntry>> {
        Ok(self.gains(processor, Sort::TIMES, range)?.map(|Sum { sort, key, count, amount }| ProfileEntry {
            exclusive: amount as Nanos,
            calls: count,
            interval: key,
            band: sort,
        }))
    }

    pub fn flows(&self, processor: u32, direction: Direction, range: TimeRange) -> Result<Vec<(u32, Traffic)>> {
        let sort = Sort::Traffic(direction).code();
        let known = self.gains(processor, sort..sort + 1, range)?.filter(|gain| gain.key != Sum::ANYONE);
        Ok(known.map(|gain| (gain.key, Traffic { count: gain.count, bytes: gain.amount })).collect())
    }

    pub fn counter_mean(&self, processor: u32, counter: u32, range: TimeRange) -> Result<f64> {
        let wanted = Sum::empty(Sort::Counter, counter);
        // The value that holds at an instant, the integral up to it, and the reading before it.
        let at = |time: Nanos| -> Result<_> {
            let Between { before, after, .. } = self.at(processor, time)?;
            let [first, last] = [before, after].map(|row| row.sum_like(&wanted));
            let (integral, length) = (f64::from_bits(first.amount), after.reading.time - before.reading.time);
            let slope = (f64::from_bits(last.amount) - integral) / length as f64;
            let value = if length > 0 { slope } else { f64::from_bits(last.count) };
            Ok((value, integral + value * time.saturating_sub(before.reading.time) as f64, before.reading.time))
        };
        let (first, last) = (at(range.from)?, at(range.to)?);
        Ok(if first.2 == last.2 { first.0 } else { (last.1 - first.1) / range.length() as f64 })
    }
}
