//! The one place that sorts, nests, matches and repairs. Readers only translate into calls on it.
//!
//! Calls may come in any order of time, on any clock: [`Builder::finish`] sorts each track, keeping
//! the order of calls with equal times, and moves the first event to 0.

mod call_tree;
mod finish;
mod layout;
mod matching;
mod nesting;
mod packed;
mod repair_log;
mod rows;
mod spool;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

use self::call_tree::CallTree;
use self::matching::{Half, Matcher};
use self::nesting::{Change, StateEvent};
use self::repair_log::RepairLog;
use self::rows::{CounterChange, RawMessage};
use self::spool::Spool;
use super::band_rules::{is_collective, is_mpi_call};
use super::{
    Band, BandRules, Direction, Error, Event, GridShape, Kind, Nanos, ProfileEntry, RepairKind, Result, limits,
};

/// A line of the input, for reporting repairs.
pub type Line = u64;

/// Something in the trace that can carry spans, counters or events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaneId(u32);

/// One stack of spans on a lane.
#[derive(Clone, Copy, Debug)]
pub struct TrackId(u32);

/// A named piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionId(u32);

/// One counter on one lane.
#[derive(Clone, Copy, Debug)]
pub struct SeriesId(u32);

/// What a reader knows about a lane. Lanes with spans become processors.
#[derive(Clone, Debug, Default)]
pub struct Lane {
    /// What the trace calls it.
    pub name: String,
    /// Lanes that name the same lane here are one process, and share its grid cell.
    pub process: Option<LaneId>,
    /// The number of its process, which orders the grid.
    pub rank: Option<u32>,
    /// The machine that it ran on.
    pub host: Option<String>,
    /// What sort of lane it is.
    pub kind: Kind,
    /// When it came to be, if that is before its first span.
    pub began: Option<Nanos>,
}

struct Track {
    lane: LaneId,
    has_spans: bool,
    sets_band: bool,
}

struct Region {
    band: Option<Band>,
    is_collective: bool,
    communicates: bool,
}

/// The names of one sort of thing, each kept once.
#[derive(Default)]
struct Names(HashMap<Box<str>, u32>);

impl Names {
    fn index_of(&mut self, name: &str) -> u32 {
        let next = self.0.len() as u32;
        self.0.get(name).copied().unwrap_or_else(|| *self.0.entry(name.into()).or_insert(next))
    }

    fn into_list(self) -> Vec<String> {
        let mut names: Vec<_> = self.0.into_iter().collect();
        names.sort_unstable_by_key(|&(_, index)| index);
        names.into_iter().map(|(name, _)| name.into()).collect()
    }
}

/// Collects a run. What outgrows [`Builder::relieve`]'s budget waits in a temporary file.
pub struct Builder {
    format: &'static str,
    rules: BandRules,
    gap: Option<Band>,
    topology: Option<GridShape>,
    first: Nanos,
    last: Nanos,
    lanes: Vec<Lane>,
    tracks: Vec<Track>,
    regions: Vec<Region>,
    region_names: Names,
    counter_names: Names,
    series: Vec<(LaneId, u32)>,
    call_tree: CallTree,
    states: Spool<StateEvent>,
    messages: [Spool<RawMessage>; 2],
    counters: Spool<CounterChange>,
    events: Spool<Event>,
    profiles: Spool<ProfileEntry>,
    matcher: Matcher,
    has_message_sizes: bool,
    other_links: u64,
    repairs: RepairLog,
}

impl Builder {
    /// An empty run that will name `format` as its source.
    pub fn new(format: &'static str, rules: BandRules) -> Self {
        Self {
            format,
            rules,
            gap: None,
            topology: None,
            first: Nanos::MAX,
            last: Nanos::MIN,
            lanes: Vec::new(),
            tracks: Vec::new(),
            regions: Vec::new(),
            region_names: Names::default(),
            counter_names: Names::default(),
            series: Vec::new(),
            call_tree: CallTree::default(),
            states: Spool::default(),
            messages: Default::default(),
            counters: Spool::default(),
            events: Spool::default(),
            profiles: Spool::default(),
            matcher: Matcher::default(),
            has_message_sizes: false,
            other_links: 0,
            repairs: RepairLog::default(),
        }
    }

    /// Says what a processor does outside spans, from when it began to its last change of state.
    /// Unless told, one that communicates and never names its computation computes there, and any other is idle.
    pub fn set_gap(&mut self, band: Band) {
        self.gap = Some(band);
    }

    /// Gives the grid that the trace itself records.
    pub fn set_topology(&mut self, shape: GridShape) {
        self.topology = Some(shape);
    }

    /// Adds a lane.
    pub fn add_lane(&mut self, lane: Lane) -> LaneId {
        self.lanes.push(lane);
        LaneId(self.lanes.len() as u32 - 1)
    }

    /// Lets a reader add what it learns later about a lane.
    pub fn lane_mut(&mut self, lane: LaneId) -> &mut Lane {
        &mut self.lanes[lane.0 as usize]
    }

    /// Adds a stack of spans to `lane`. Of several, the one that band rules know best sets the band.
    pub fn add_track(&mut self, lane: LaneId) -> TrackId {
        self.tracks.push(Track { lane, has_spans: false, sets_band: false });
        TrackId(self.tracks.len() as u32 - 1)
    }

    /// Makes `track` the one that sets its processor's band.
    pub fn let_set_band(&mut self, track: TrackId) {
        self.tracks[track.0 as usize].sets_band = true;
    }

    /// The lane that `track` is on.
    pub fn lane_of(&self, track: TrackId) -> LaneId {
        self.tracks[track.0 as usize].lane
    }

    /// The region called `name`.
    pub fn region(&mut self, name: &str) -> RegionId {
        let index = self.region_names.index_of(name);
        if index as usize == self.regions.len() {
            let (band, is_collective) = (self.rules.band_of(name), is_collective(name));
            let communicates = matches!(band, Some(Band::Wait | Band::Transfer)) || is_mpi_call(name);
            self.regions.push(Region { band, is_collective, communicates });
        }
        RegionId(index)
    }

    /// The region called `name`, if there is one already.
    pub fn known_region(&self, name: &str) -> Option<RegionId> {
        self.region_names.0.get(name).copied().map(RegionId)
    }

    /// Notes that the run was under way at `time`.
    #[inline]
    pub fn see(&mut self, time: Nanos) {
        self.first = self.first.min(time);
        self.last = self.last.max(time);
    }

    #[inline(always)]
    fn change(&mut self, track: TrackId, time: Nanos, change: Change, line: Line) {
        self.see(time);
        self.tracks[track.0 as usize].has_spans |= matches!(change, Change::Enter(_) | Change::Replace(_));
        self.states.push(track.0, StateEvent::new(time, change, line));
    }

    /// Begins a span inside the open ones.
    #[inline]
    pub fn enter(&mut self, track: TrackId, time: Nanos, region: RegionId, line: Line) {
        self.change(track, time, Change::Enter(region.0), line);
    }

    /// Ends the innermost open span.
    #[inline]
    pub fn leave(&mut self, track: TrackId, time: Nanos, line: Line) {
        self.change(track, time, Change::Leave, line);
    }

    /// Ends all open spans and begins one, which may rightly last to the end of the run.
    #[inline]
    pub fn replace(&mut self, track: TrackId, time: Nanos, region: RegionId, line: Line) {
        self.change(track, time, Change::Replace(region.0), line);
    }

    /// Ends all open spans.
    pub fn clear(&mut self, track: TrackId, time: Nanos, line: Line) {
        self.change(track, time, Change::Clear, line);
    }

    /// Adds a message whose two ends are known.
    pub fn message(&mut self, from: (LaneId, Nanos), to: (LaneId, Nanos), bytes: Option<u64>, line: Line) {
        if to.1 < from.1 {
            self.repair(RepairKind::ReceiveBeforeSend, line);
        }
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
        end: (LaneId, Nanos),
        bytes: Option<u64>,
        line: Line,
    ) {
        self.see(end.1);
        let half =
            Half { time: end.1, bytes: bytes.unwrap_or(0), line, lane: end.0, direction, is_sized: bytes.is_some() };
        if let Some(other) = self.matcher.offer(key, half) {
            let (send, receive) = if direction == Direction::Sent { (half, other) } else { (other, half) };
            let size = |half: Half| half.is_sized.then_some(half.bytes);
            self.message((send.lane, send.time), (receive.lane, receive.time), size(send).or(size(receive)), line);
        }
    }

    /// Counts an arrow of the trace that is no message, such as a line of a platform's graph.
    pub fn count_other_link(&mut self) {
        self.other_links += 1;
    }

    /// Adds the counter `name` to `lane`.
    pub fn add_series(&mut self, lane: LaneId, name: &str) -> SeriesId {
        self.series.push((lane, self.counter_names.index_of(name)));
        SeriesId(self.series.len() as u32 - 1)
    }

    /// Gives a counter a new value or, if `relative`, adds to it.
    pub fn count(&mut self, series: SeriesId, time: Nanos, value: f64, relative: bool) {
        self.see(time);
        self.counters.push(series.0, CounterChange { time, value, relative: relative.into() });
    }

    /// Adds an instant with a name.
    pub fn event(&mut self, lane: LaneId, time: Nanos, name: RegionId) {
        self.see(time);
        self.events.push(lane.0, Event { time, name: name.0.into() });
    }

    /// For a run with no timeline: `lane` spent `exclusive` in `band`, over `calls` of the last
    /// region of `call_path`.
    pub fn profile(&mut self, lane: LaneId, call_path: &[RegionId], band: Band, calls: u64, exclusive: Nanos) {
        let descend = |parent, region: &RegionId| Some(self.call_tree.child(parent, region.0));
        if let Some(interval) = call_path.iter().fold(None, descend) {
            self.profiles.push(lane.0, ProfileEntry { exclusive, calls, interval, band: band as u32 });
        }
    }

    /// Counts a fault that the reader has worked around.
    pub fn repair(&mut self, kind: RepairKind, line: Line) {
        self.repairs.note(kind, line);
    }

    /// Checks the limits and keeps memory within budget. Readers call it after each block of input.
    pub fn relieve(&mut self) -> Result<()> {
        for (count, limit, what) in
            [(self.lanes.len(), limits::PROCESSORS, "lanes"), (self.regions.len(), limits::REGIONS, "region names")]
        {
            if count > limit {
                return Err(Error::TooLarge { what, limit });
            }
        }
        self.states.spill_if_large()?;
        self.counters.spill_if_large()?;
        self.events.spill_if_large()?;
        self.profiles.spill_if_large()?;
        Ok(self.messages.iter_mut().try_for_each(Spool::spill_if_large)?)
    }
}
