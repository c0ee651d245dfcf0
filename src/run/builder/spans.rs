//! The ways in which a reader can give spans: as changes of a stack, whole, or as ends that share a key.

use super::pairing::{Change, StateEvent, WholeSpan};
use super::{Builder, Line, RegionId, TrackId};
use crate::run::{Nanos, RepairKind};

/// How far below the innermost open span an end looks for its region.
pub(super) const SEARCHED_DEPTH: usize = 256;

pub(super) struct KeyedEnd {
    key: u64,
    time: Nanos,
    /// The track, if a span begins here.
    begins: Option<TrackId>,
    region: RegionId,
    line: Line,
}

impl Builder {
    #[inline(always)]
    fn change(&mut self, track: TrackId, time: Nanos, change: Change, line: Line) {
        self.see(time);
        self.tracks[track.0 as usize].has_spans |= matches!(change, Change::Enter(_) | Change::Replace(_));
        self.states.push(track.0, StateEvent::new(time, change, self.places.number(line)));
    }

    /// Begins a span inside the open ones.
    #[inline]
    pub fn enter(&mut self, track: TrackId, time: Nanos, region: RegionId, line: Line) {
        self.change(track, time, Change::Enter(region.0), line);
    }

    /// Ends the innermost open span.
    #[inline]
    pub fn leave(&mut self, track: TrackId, time: Nanos, line: Line) {
        self.change(track, time, Change::Leave(None), line);
    }

    /// Ends the innermost open span of `region`.
    #[inline]
    pub fn leave_region(&mut self, track: TrackId, time: Nanos, region: RegionId, line: Line) {
        self.change(track, time, Change::Leave(Some(region.0)), line);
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

    /// Adds a span that ends at `end`, or else never. Spans nest by their times.
    #[inline]
    pub fn span(&mut self, track: TrackId, start: Nanos, end: Option<Nanos>, region: RegionId, line: Line) {
        let line = self.places.number(line);
        self.add_whole(track, start, end, region, line);
    }

    #[inline(always)]
    fn add_whole(&mut self, track: TrackId, start: Nanos, end: Option<Nanos>, region: RegionId, line: Line) {
        match end {
            None => self.repairs.note(RepairKind::NeverEnded, line),
            Some(end) if end < start => self.repairs.note(RepairKind::EndsBeforeStart, line),
            Some(end) => self.see(end),
        }
        self.see(start);
        self.tracks[track.0 as usize].has_spans = true;
        self.whole_spans.push(track.0, WholeSpan::new(start, end, region.0));
    }

    /// Begins a span that [`Builder::leave_keyed`] ends.
    pub fn enter_keyed(&mut self, key: u64, track: TrackId, time: Nanos, region: RegionId, line: Line) {
        self.keyed_ends.push(KeyedEnd { key, time, begins: Some(track), region, line: self.places.number(line) });
    }

    /// Ends a span of the same `key`, which may have begun on any lane.
    pub fn leave_keyed(&mut self, key: u64, time: Nanos, region: RegionId, line: Line) {
        self.keyed_ends.push(KeyedEnd { key, time, begins: None, region, line: self.places.number(line) });
    }

    /// Turns keyed ends into whole spans. Those of one key form a stack.
    pub(super) fn pair_keyed_ends(&mut self) {
        let mut ends = std::mem::take(&mut self.keyed_ends);
        ends.sort_by_key(|end| (end.key, end.time));
        let (mut open, mut paired) = (Vec::new(), Vec::new());
        for of_key in ends.chunk_by(|a, b| a.key == b.key) {
            for end in of_key {
                if let Some(track) = end.begins {
                    open.push((track, end));
                    continue;
                }
                let named = open.iter().rev().take(SEARCHED_DEPTH).position(|(_, begin)| begin.region == end.region);
                let Some(index) = open.len().checked_sub(1 + named.unwrap_or(0)) else {
                    self.repairs.note(RepairKind::EndWithoutBegin, end.line);
                    continue;
                };
                paired.push((open.remove(index), Some(end.time)));
            }
            paired.extend(open.drain(..).map(|begun| (begun, None)));
        }
        // Keys are hashes, whose order differs from one reading to the next.
        paired.sort_by_key(|((_, begin), _)| begin.line);
        for ((track, begin), end) in paired {
            self.add_whole(track, begin.time, end, begin.region, begin.line);
        }
    }
}
