//! Turns what a reader gave for one track into visits, by pairing the changes of its stack.

use bytemuck::{Pod, Zeroable};

use super::Line;
use super::nesting::nest;
use super::repair_log::RepairLog;
use super::spans::SEARCHED_DEPTH;
use crate::run::{Nanos, RepairKind};

#[derive(Clone, Copy)]
pub(super) enum Change {
    Enter(u32),
    Replace(u32),
    Leave(Option<u32>),
    Clear,
}

/// A change of state as it waits in the builder: 2 bits of kind, 24 of region and 38 of line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StateEvent {
    pub time: Nanos,
    packed: u64,
}

impl StateEvent {
    const REGION_MASK: u32 = (1 << 24) - 1;

    pub fn new(time: Nanos, change: Change, line: Line) -> Self {
        let (kind, region) = match change {
            Change::Enter(region) => (0, region),
            Change::Replace(region) => (1, region),
            Change::Leave(region) => (2, region.unwrap_or(Self::REGION_MASK)),
            Change::Clear => (3, 0),
        };
        Self { time, packed: line << 26 | u64::from(region & Self::REGION_MASK) << 2 | kind }
    }

    pub fn renumber(&mut self, region: impl Fn(u32) -> u32, lines_before: Line) {
        let change = match self.change() {
            Change::Enter(old) => Change::Enter(region(old)),
            Change::Replace(old) => Change::Replace(region(old)),
            Change::Leave(old) => Change::Leave(old.map(region)),
            Change::Clear => Change::Clear,
        };
        *self = Self::new(self.time, change, self.line() + lines_before);
    }

    fn change(self) -> Change {
        let region = (self.packed >> 2) as u32 & Self::REGION_MASK;
        match self.packed & 3 {
            0 => Change::Enter(region),
            1 => Change::Replace(region),
            2 => Change::Leave((region != Self::REGION_MASK).then_some(region)),
            _ => Change::Clear,
        }
    }

    fn line(self) -> Line {
        self.packed >> 26
    }
}

/// A span that came with both of its times, as it waits in the builder.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct WholeSpan {
    pub start: Nanos,
    /// Negative if it never ends.
    pub length: Nanos,
    pub region: u64,
}

impl WholeSpan {
    pub fn new(start: Nanos, end: Option<Nanos>, region: u32) -> Self {
        Self { start, length: end.map_or(-1, |end| end.saturating_sub(start).max(0)), region: region.into() }
    }
}

/// A span on the run's clock that has no place in the call tree yet.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub start: Nanos,
    pub end: Nanos,
    pub region: u32,
    pub depth: u32,
}

/// The visits of one track.
#[derive(Default)]
pub(super) struct Paired {
    pub visits: Vec<Visit>,
    /// Whether the visits are in order, each with its depth.
    pub is_nested: bool,
    /// The last time at which the track is known to change.
    pub ended: Nanos,
    /// The start and the region of each visit that never ends.
    pub endless: Vec<(Nanos, u32)>,
}

impl Paired {
    pub fn of(
        mut events: Vec<StateEvent>,
        whole: &[WholeSpan],
        (origin, duration): (Nanos, Nanos),
        repairs: &mut RepairLog,
    ) -> Self {
        let as_written = (!is_in_order(&events, repairs)).then(|| {
            let paired = Self::as_written(&events, origin);
            events.sort_by_key(|event| event.time);
            paired
        });
        let mut stack = Stack { events: &events, repairs, open: Vec::new(), passed: Vec::new(), is_balanced: None };
        let mut paired = as_written.flatten().unwrap_or_else(|| stack.replay(origin, duration));
        paired.is_nested &= whole.is_empty();
        paired.visits.extend(whole.iter().map(|span| {
            let start = span.start - origin;
            let end = if span.length < 0 { duration } else { start + span.length };
            paired.endless.extend((span.length < 0).then_some((start, span.region as u32)));
            paired.ended = paired.ended.max(end);
            Visit { start, end, region: span.region as u32, depth: 0 }
        }));
        paired
    }

    /// The pairs that the file's own order makes, if they nest. Sorting would swap those that begin together
    /// when a tracer writes each pair as its scope ends.
    #[cold]
    fn as_written(events: &[StateEvent], origin: Nanos) -> Option<Self> {
        let (mut visits, mut open) = (Vec::<Visit>::new(), Vec::new());
        for event in events {
            let time = event.time - origin;
            match event.change() {
                Change::Enter(region) => {
                    open.push(visits.len());
                    visits.push(Visit { start: time, end: time, region, depth: 0 });
                }
                Change::Leave(named) => {
                    let visit = &mut visits[open.pop()?];
                    if time < visit.start || named.is_some_and(|region| region != visit.region) {
                        return None;
                    }
                    visit.end = time;
                }
                Change::Replace(_) | Change::Clear => return None,
            }
        }
        let ended = visits.iter().map(|visit| visit.end).max().filter(|_| open.is_empty())?;
        let [visits] = nest(visits).try_into().ok()?;
        Some(Self { visits, is_nested: true, ended, endless: Vec::new() })
    }
}

fn is_in_order(events: &[StateEvent], repairs: &mut RepairLog) -> bool {
    let late = events.windows(2).filter(|pair| pair[1].time < pair[0].time);
    late.inspect(|pair| repairs.note(RepairKind::OutOfOrder, pair[1].line())).count() == 0
}

struct Stack<'a> {
    events: &'a [StateEvent],
    repairs: &'a mut RepairLog,
    /// Each open visit with the event that began it.
    open: Vec<(usize, StateEvent)>,
    /// Visits that were closed with their caller, and whose own end may still come.
    passed: Vec<(usize, StateEvent)>,
    is_balanced: Option<bool>,
}

impl Stack<'_> {
    fn replay(&mut self, origin: Nanos, duration: Nanos) -> Paired {
        let ended = self.events.last().map_or(0, |last| last.time - origin);
        let mut paired =
            Paired { visits: Vec::with_capacity(self.events.len() / 2), is_nested: true, ended, endless: Vec::new() };
        for &event in self.events {
            let (time, change) = (event.time - origin, event.change());
            let innermost = self.open.last().map(|&(visit, _)| paired.visits[visit].region);
            let kept = match change {
                Change::Enter(_) => self.open.len(),
                Change::Replace(_) | Change::Clear => 0,
                Change::Leave(named) if innermost.is_some() && named.or(innermost) == innermost => self.open.len() - 1,
                Change::Leave(named) => self.leave_oddly(named, time, event.line(), &mut paired),
            };
            for (visit, _) in self.open.drain(kept..) {
                paired.visits[visit].end = time;
            }
            if let Change::Enter(region) | Change::Replace(region) = change {
                let depth = self.open.len() as u32;
                self.open.push((paired.visits.len(), event));
                paired.visits.push(Visit { start: time, end: duration, region, depth });
            }
        }
        for &(visit, event) in self.open.iter().filter(|(_, event)| matches!(event.change(), Change::Enter(_))) {
            self.repairs.note(RepairKind::NeverEnded, event.line());
            paired.endless.push((paired.visits[visit].start, paired.visits[visit].region));
        }
        for (_, event) in &self.passed {
            self.repairs.note(RepairKind::EndedWithCaller, event.line());
        }
        paired
    }

    /// Deals with an end that is not that of the innermost visit, and returns how many stay open.
    #[cold]
    fn leave_oddly(&mut self, named: Option<u32>, time: Nanos, line: Line, paired: &mut Paired) -> usize {
        let find = |among: &[(usize, StateEvent)]| {
            let mut nearest = among.iter().enumerate().rev().take(SEARCHED_DEPTH);
            nearest.find(|(_, (visit, _))| Some(paired.visits[*visit].region) == named).map(|(index, _)| index)
        };
        if let Some(index) = find(&self.open) {
            self.passed.extend(&self.open[index + 1..]);
            return index;
        }
        if let Some(index) = find(&self.passed) {
            paired.visits[self.passed.remove(index).0].end = time;
            paired.is_nested = false;
            return self.open.len();
        }
        // With as many ends as beginnings, the end is wanted and only its name is wrong.
        let count = |wanted: fn(Change) -> bool| self.events.iter().filter(|event| wanted(event.change())).count();
        let is_balanced = || count(|c| matches!(c, Change::Enter(_))) >= count(|c| matches!(c, Change::Leave(_)));
        if !self.open.is_empty() && *self.is_balanced.get_or_insert_with(is_balanced) {
            self.repairs.note(RepairKind::MisnamedEnd, line);
            return self.open.len() - 1;
        }
        self.repairs.note(RepairKind::EndWithoutBegin, line);
        self.open.len()
    }
}
