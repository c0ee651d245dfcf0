//! An open run, and exact answers about any range of its time.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::memory::Memory;
use super::records::{Checkpoint, CounterStep, MessageEnd};
use super::slices::{Slice, Slices};
use super::store::{self, Bounds, Record, StoreFile, Table};
use super::text::{counted, grouped};
use super::{
    Band, BandTimes, Catalog, Collective, Error, Event, Grid, GridShape, GridSource, Machine, MeasureEntry, Nanos,
    Operation, Processor, ProfileEntry, Result, Span, TimeRange, Traffic, UserGrid, Wait,
};

/// Which end of its messages a processor is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Messages count when they leave it.
    Sent,
    /// Messages count when they reach it.
    Received,
}

/// A point-to-point message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    /// The processor at the other end.
    pub peer: u32,
    /// When it left.
    pub sent: Nanos,
    /// When it arrived.
    pub received: Nanos,
    /// Its size, or 0 if the trace does not say.
    pub bytes: u64,
}

/// An unchanging view of a store. Processors are addressed by their index in [`Run::processors`].
///
/// A query fails only if it meets a damaged chunk. A range holds the instants from its start up to
/// its end, and the end too if the run ends there, so ranges side by side count everything once.
pub struct Run {
    catalog: Catalog,
    machine: OnceLock<Option<Machine>>,
    memory: Option<Box<Memory>>,
    file: Arc<StoreFile>,
    processors: Range<usize>,
    names: Range<usize>,
    operations: Range<usize>,
    spans: Table<Span>,
    checkpoints: Table<Checkpoint>,
    messages: [Table<MessageEnd>; 2],
    collectives: Table<Collective>,
    waits: Table<Wait>,
    counters: Table<CounterStep>,
    events: Table<Event>,
    profile: Table<ProfileEntry>,
    measures: Table<MeasureEntry>,
    /// If it has these, its tables are empty.
    slices: Option<Slices>,
}

fn read_memory(file: &StoreFile, processors: usize) -> Result<Box<Memory>> {
    let section = file.section(store::MEMORY)?;
    let memory = serde_json::from_slice::<Box<Memory>>(&file.bytes[section.clone()]).ok();
    let unsound = Error::Damaged { offset: section.start, what: "its cache results contradict themselves" };
    memory.filter(|memory| memory.is_sound(processors)).ok_or(unsound)
}

impl Run {
    /// Maps a `.tscape` file.
    pub fn open(file: &File) -> Result<Self> {
        Self::of(StoreFile::open(file)?, &[])
    }

    /// The run in `file`, with `shared` slices that are kept outside it.
    pub(super) fn of(file: StoreFile, shared: &[Slice]) -> Result<Self> {
        let file = Arc::new(file);
        let (catalog, processors) = (file.section(store::CATALOG)?, file.section(store::PROCESSORS)?);
        let unsound = || Error::Damaged { offset: catalog.start, what: "its catalog contradicts itself" };
        let listed: &[Processor] = bytemuck::try_cast_slice(&file.bytes[processors.clone()]).map_err(|_| unsound())?;
        let read: Catalog = serde_json::from_slice(&file.bytes[catalog.clone()]).map_err(|_| unsound())?;
        let on_grid = listed.last().is_some_and(|last| last.cell < read.grid.shape.cells());
        if !(on_grid && listed.is_sorted_by_key(|p| p.cell) && read.is_sound(listed.len())) {
            return Err(unsound());
        }
        let bounds = Bounds {
            processors: listed.len() as u32,
            regions: read.regions.len() as u32,
            intervals: read.intervals.len() as u32,
            measures: read.measures.len() as u32,
        };
        Ok(Self {
            slices: read.is_sliced.then(|| Slices::open(&file, bounds, shared)).transpose()?,
            catalog: read,
            machine: OnceLock::new(),
            memory: file.has(store::MEMORY).then(|| read_memory(&file, listed.len())).transpose()?,
            processors,
            names: file.section(store::NAMES)?,
            operations: if file.has(store::OPERATIONS) { file.section(store::OPERATIONS)? } else { 0..0 },
            spans: Table::open(&file, Span::TAG, bounds)?,
            checkpoints: Table::open(&file, Checkpoint::TAG, bounds)?,
            messages: [Table::open(&file, MessageEnd::TAG, bounds)?, Table::open(&file, store::RECEIVED, bounds)?],
            collectives: Table::open(&file, Collective::TAG, bounds)?,
            waits: Table::open(&file, Wait::TAG, bounds)?,
            counters: Table::open(&file, CounterStep::TAG, bounds)?,
            events: Table::open(&file, Event::TAG, bounds)?,
            profile: Table::open(&file, ProfileEntry::TAG, bounds)?,
            measures: Table::open(&file, MeasureEntry::TAG, bounds)?,
            file,
        })
    }

    /// Puts the ranks on the user's grid.
    pub fn set_grid(&mut self, grid: UserGrid) -> Result<()> {
        self.catalog.grid = Grid { shape: grid.holding(self.processors())?, source: GridSource::User };
        Ok(())
    }

    /// What the run is.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// What became of its memory accesses, if it is a trace of those.
    pub fn memory(&self) -> Option<&Memory> {
        self.memory.as_deref()
    }

    /// The shape of its grid.
    pub fn grid(&self) -> &GridShape {
        &self.catalog.grid.shape
    }

    /// Where its ranks ran, if the trace says.
    pub fn machine(&self) -> Option<&Machine> {
        self.machine.get_or_init(|| Machine::of(self.processors())).as_ref()
    }

    /// All of its time.
    pub fn whole(&self) -> TimeRange {
        TimeRange::new(0, self.catalog.duration)
    }

    /// Whether it says nothing of how time was spent, and holds only counters or messages.
    pub fn is_counters_only(&self) -> bool {
        self.catalog.intervals.is_empty()
    }

    /// Its processors. There is at least one.
    pub fn processors(&self) -> &[Processor] {
        bytemuck::cast_slice(&self.file.bytes[self.processors.clone()])
    }

    /// The indexes of its processors.
    pub fn processor_ids(&self) -> Range<u32> {
        0..self.processors().len() as u32
    }

    /// The processors of the rank at `cell`.
    pub fn lanes_of(&self, cell: u32) -> Range<u32> {
        let all = self.processors();
        let first = |cell: u32| match all.get(cell as usize) {
            // Most large runs have one processor to a rank, which needs no search.
            Some(guess) if guess.cell == cell && self.ranks() as usize == all.len() => cell,
            _ => all.partition_point(|processor| processor.cell < cell) as u32,
        };
        first(cell)..first(cell + 1)
    }

    /// The number of ranks.
    pub fn ranks(&self) -> u32 {
        self.processors().last().map_or(0, |last| last.cell + 1)
    }

    /// Such as `2 of 128 ranks`, if the run holds only some of its job's.
    pub fn share_of_job(&self) -> Option<String> {
        Some(format!("{} of {}", grouped(self.ranks().into()), counted(self.catalog.job_ranks?.into(), "rank")))
    }

    /// Such as `2 s to 3 s of 10 s, in steps of 50 ms`, if the run is a cut.
    pub fn share_of_time(&self) -> Option<String> {
        let cut = self.catalog.cut?;
        let range = TimeRange::new(cut.start, cut.start.saturating_add(self.catalog.duration));
        let part = if range.length() == cut.duration { "all".to_owned() } else { range.to_string() };
        let step = cut.step.map(|step| format!(", in steps of {}", super::time::rounded(step))).unwrap_or_default();
        Some(format!("{part} of {}{step}", super::time::rounded(cut.duration)))
    }

    /// What the trace calls `processor`.
    pub fn processor_name(&self, processor: u32) -> &str {
        let end = |processor: u32| self.processors()[processor as usize].name_end as usize;
        let name = self.file.bytes[self.names.clone()].get(processor.checked_sub(1).map_or(0, end)..end(processor));
        name.and_then(|name| str::from_utf8(name).ok()).unwrap_or("?")
    }

    /// The machine that `processor` ran on, if the trace says.
    pub fn host_name(&self, processor: u32) -> Option<&str> {
        self.catalog.hosts.get(self.processors()[processor as usize].host as usize).map(String::as_str)
    }

    /// The first instant that `range` does not hold.
    fn past(&self, range: TimeRange) -> Nanos {
        if range.to >= self.catalog.duration { Nanos::MAX } else { range.to }
    }

    /// Whether `time` is one of the instants of `range`.
    pub fn holds(&self, range: TimeRange, time: Nanos) -> bool {
        (range.from..self.past(range)).contains(&time)
    }

    /// How `processor` spent `range`. It takes two searches, however many events the range holds.
    /// A profile has only its totals, which stand for any range.
    pub fn band_times(&self, processor: u32, range: TimeRange) -> Result<BandTimes> {
        if !self.catalog.has_timeline {
            return Ok(self.processors()[processor as usize].totals);
        }
        Ok(self.bands_until(processor, range.to)? - self.bands_until(processor, range.from)?)
    }

    /// How `processor` spent all before `time`, by one search.
    pub fn bands_until(&self, processor: u32, time: Nanos) -> Result<BandTimes> {
        if time >= self.catalog.duration {
            return Ok(self.processors()[processor as usize].totals);
        }
        if let Some(slices) = &self.slices {
            return slices.bands_until(processor, time);
        }
        let checkpoint = self.checkpoints.last_before(processor, time)?;
        Ok(checkpoint.map(|checkpoint| checkpoint.totals_at(time)).unwrap_or_default())
    }

    /// The changes of band of `processor` in `range`, after a few that come just before it.
    pub fn bands_in(&self, processor: u32, range: TimeRange) -> Result<impl Iterator<Item = (Nanos, Band)>> {
        let first = self.checkpoints.last_before(processor, range.from)?.map_or(0, Record::time);
        let changes = self.checkpoints.touching(processor, first, range.to)?.flat_map(Checkpoint::changes);
        Ok(changes.take_while(move |change| change.0 < range.to))
    }

    /// Each time at which the band of `processor` changes, from 0 on, with the new band.
    pub fn band_changes(&self, processor: u32) -> Result<impl Iterator<Item = (Nanos, Band)>> {
        Ok(self.checkpoints.touching(processor, 0, Nanos::MAX)?.flat_map(Checkpoint::changes))
    }

    /// The end of the last time in which `processor` is not idle.
    pub fn last_activity(&self, processor: u32) -> Result<Nanos> {
        let last = self.checkpoints.last_before(processor, Nanos::MAX)?.and_then(|last| last.changes().last());
        Ok(last.map_or(0, |(time, band)| if band == Band::Idle { time } else { self.catalog.duration }))
    }

    /// For how long before `time` nothing is known of `processor`, up to `longest`: it is idle and in no span, or its
    /// records have stopped. A span that never ends says nothing after that.
    pub fn silence(&self, processor: u32, time: Nanos, longest: Nanos) -> Result<Nanos> {
        if let Some(slices) = &self.slices {
            return Ok(slices.silence(processor, time)?.min(longest));
        }
        let cut_off = &self.catalog.last_heard;
        if let Ok(index) = cut_off.binary_search_by_key(&processor, |entry| entry.0)
            && cut_off[index].1 < time
        {
            return Ok(time.saturating_sub(cut_off[index].1).min(longest));
        }
        let changes = self.checkpoints.last_before(processor, time)?.into_iter().flat_map(Checkpoint::changes);
        let (since, band) = changes.take_while(|change| change.0 < time).last().unwrap_or((0, Band::Idle));
        if band != Band::Idle || self.spans(processor, TimeRange::new(time - 1, time))?.next().is_some() {
            return Ok(0);
        }
        let since = since.max(time.saturating_sub(longest));
        let last_end = self.spans(processor, TimeRange::new(since, time))?.map(|span| span.end).fold(since, Nanos::max);
        Ok(time.saturating_sub(last_end).max(0))
    }

    /// The waits of `processor` that touch `range`, in order. Waiting that the trace does not explain is in none.
    pub fn waits(&self, processor: u32, range: TimeRange) -> Result<impl Iterator<Item = &Wait>> {
        self.waits.touching(processor, range.from, self.past(range))
    }

    fn traffic_before(&self, processor: u32, direction: Direction, time: Nanos) -> Result<Traffic> {
        if let Some(slices) = &self.slices {
            return slices.traffic_until(processor, direction, time.min(self.catalog.duration));
        }
        let last = self.messages[direction as usize].last_before(processor, time)?;
        let so_far = |end: &MessageEnd| Traffic { count: end.count_so_far.into(), bytes: end.bytes_so_far };
        Ok(last.map(so_far).unwrap_or_default())
    }

    /// How much `processor` sent or received in `range`, by two searches.
    pub fn traffic(&self, processor: u32, direction: Direction, range: TimeRange) -> Result<Traffic> {
        let before = self.traffic_before(processor, direction, range.from)?;
        let after = self.traffic_before(processor, direction, self.past(range))?;
        Ok(Traffic { count: after.count.wrapping_sub(before.count), bytes: after.bytes.wrapping_sub(before.bytes) })
    }

    /// The messages that `processor` sent or received in `range`, in order.
    pub fn messages(
        &self,
        processor: u32,
        direction: Direction,
        range: TimeRange,
    ) -> Result<impl Iterator<Item = Message>> {
        let mut bytes_before = self.traffic_before(processor, direction, range.from)?.bytes;
        let ends = self.messages[direction as usize].touching(processor, range.from, self.past(range))?;
        Ok(ends.map(move |end| {
            let (sent, received) = match direction {
                Direction::Sent => (end.time, end.peer_time),
                Direction::Received => (end.peer_time, end.time),
            };
            let bytes = end.bytes_so_far.wrapping_sub(std::mem::replace(&mut bytes_before, end.bytes_so_far));
            Message { peer: end.peer, sent, received, bytes }
        }))
    }

    /// How much `processor` sent to or received from each of its peers in `range`, in their order.
    pub fn flows(&self, processor: u32, direction: Direction, range: TimeRange) -> Result<Vec<(u32, Traffic)>> {
        if let Some(slices) = &self.slices {
            return slices.flows(processor, direction, self.whole().clip(range));
        }
        let mut flows = BTreeMap::<u32, Traffic>::new();
        for message in self.messages(processor, direction, range)? {
            *flows.entry(message.peer).or_default() += Traffic { count: 1, bytes: message.bytes };
        }
        Ok(flows.into_iter().collect())
    }

    /// The spans of `processor` that begin in `range` or last into it, callers before callees.
    pub fn spans(&self, processor: u32, range: TimeRange) -> Result<impl Iterator<Item = &Span>> {
        let touching = self.spans.touching(processor, range.from, self.past(range))?;
        Ok(touching.filter(move |span| span.end > range.from || span.start >= range.from))
    }

    /// The collective operations that `processor` entered in `range`.
    pub fn collectives(&self, processor: u32, range: TimeRange) -> Result<impl Iterator<Item = &Collective>> {
        self.collectives.touching(processor, range.from, self.past(range))
    }

    /// What the trace says of the operation that `call` is part of. If nothing, all ranks take part.
    pub fn operation(&self, call: &Collective) -> Option<Operation> {
        let all: &[Operation] = bytemuck::try_cast_slice(&self.file.bytes[self.operations.clone()]).ok()?;
        let operation = all.get(call.operation as usize).copied();
        operation.filter(|operation| (operation.communicator as usize) < self.catalog.communicators.len())
    }

    /// The events in `range` of one processor, or those that belong to none.
    pub fn events(&self, processor: Option<u32>, range: TimeRange) -> Result<impl Iterator<Item = &Event>> {
        let stored =
            self.events.touching(processor.unwrap_or(self.processor_ids().end), range.from, self.past(range))?;
        let marks = self.slices.iter().filter(move |_| processor.is_none()).flat_map(|slices| &slices.marks);
        Ok(stored.chain(marks.filter(move |mark| self.holds(range, mark.time))))
    }

    /// The mean over `range` of one of the catalog's series, which is 0 before its first value.
    /// For an empty range it is the value at that instant.
    pub fn counter_mean(&self, series: u32, range: TimeRange) -> Result<f64> {
        if let Some((slices, series)) = self.slices.as_ref().zip(self.catalog.series.get(series as usize)) {
            return slices.counter_mean(series.processor.unwrap_or(0), series.counter, range);
        }
        let first = self.counters.last_before(series, range.from.saturating_add(1))?;
        let last = self.counters.last_before(series, range.to)?;
        if range.length() == 0 || last.map(Record::time) == first.map(Record::time) {
            return Ok(first.map_or(0.0, |step| step.value));
        }
        let integral = |step: Option<&CounterStep>, time| step.map_or(0.0, |step| step.integral_at(time));
        Ok((integral(last, range.to) - integral(first, range.from)) / range.length() as f64)
    }

    /// The values that one of the catalog's series takes in `range`, each with the time from which it holds there.
    pub fn counter_steps(&self, series: u32, range: TimeRange) -> Result<impl Iterator<Item = (Nanos, f64)>> {
        let after_start = range.from.saturating_add(1);
        let first = self.counters.last_before(series, after_start)?.map(|step| (range.from, step.value));
        let later = self.counters.touching(series, after_start, self.past(range))?;
        Ok(first.into_iter().chain(later.map(|step| (step.time, step.value))))
    }

    /// Where `processor` spent the whole run.
    pub fn profile(&self, processor: u32) -> Result<impl Iterator<Item = ProfileEntry>> {
        self.profile_in(processor, self.whole())
    }

    /// Where `processor` spent `range`, in a run of slices. Any other has only its totals, which stand for any range.
    pub fn profile_in(&self, processor: u32, range: TimeRange) -> Result<impl Iterator<Item = ProfileEntry>> {
        let sliced = self.slices.as_ref().map(|slices| slices.profile(processor, self.whole().clip(range)));
        Ok(self.profile.touching(processor, 0, Nanos::MAX)?.copied().chain(sliced.transpose()?.into_iter().flatten()))
    }

    /// The further measures that a profile has for `processor`.
    pub fn measures(&self, processor: u32) -> Result<impl Iterator<Item = &MeasureEntry>> {
        self.measures.touching(processor, 0, Nanos::MAX)
    }
}
