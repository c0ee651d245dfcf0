//! Replays one processor's changes of state into spans, band checkpoints and a profile.

use bytemuck::{Pod, Zeroable};

use super::call_tree::CallTree;
use super::repair_log::RepairLog;
use super::{Line, Region};
use crate::run::records::Checkpoint;
use crate::run::{Band, BandTimes, Collective, Nanos, ProfileEntry, RepairKind, Span};

#[derive(Clone, Copy)]
pub(super) enum Change {
    Enter(u32),
    Replace(u32),
    Leave,
    Clear,
}

/// A change of state as it waits in the builder: 2 bits of kind, 24 of region and 38 of line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct StateEvent {
    time: Nanos,
    packed: u64,
}

impl StateEvent {
    const REGION_MASK: u32 = (1 << 24) - 1;

    pub fn new(time: Nanos, change: Change, line: Line) -> Self {
        let (kind, region) = match change {
            Change::Enter(region) => (0, region),
            Change::Replace(region) => (1, region),
            Change::Leave => (2, 0),
            Change::Clear => (3, 0),
        };
        Self { time, packed: line << 26 | u64::from(region & Self::REGION_MASK) << 2 | kind }
    }

    fn change(self) -> Change {
        let region = (self.packed >> 2) as u32 & Self::REGION_MASK;
        match self.packed & 3 {
            0 => Change::Enter(region),
            1 => Change::Replace(region),
            2 => Change::Leave,
            _ => Change::Clear,
        }
    }

    fn region(self) -> Option<u32> {
        match self.change() {
            Change::Enter(region) | Change::Replace(region) => Some(region),
            Change::Leave | Change::Clear => None,
        }
    }

    fn line(self) -> Line {
        self.packed >> 26
    }
}

/// What all processors of a run have in common.
pub(super) struct Setting<'a> {
    pub regions: &'a [Region],
    pub origin: Nanos,
    pub duration: Nanos,
    pub gap: Option<Band>,
}

/// One processor's timeline. Its intervals are those of its own call tree.
#[derive(Default)]
pub(super) struct Timeline {
    pub spans: Vec<Span>,
    pub checkpoints: Vec<Checkpoint>,
    pub collectives: Vec<Collective>,
    /// One entry for each interval, in their order.
    pub profile: Vec<ProfileEntry>,
    pub totals: BandTimes,
    pub call_tree: CallTree,
    pub repairs: RepairLog,
}

impl Timeline {
    /// Each track comes with whether the reader has chosen it to set the band.
    pub fn replay(mut tracks: Vec<(bool, Vec<StateEvent>)>, began: Option<Nanos>, setting: &Setting<'_>) -> Self {
        let mut timeline = Self::default();
        let several = tracks.len() > 1;
        if several {
            tracks.sort_by_cached_key(|(chosen, events)| std::cmp::Reverse((*chosen, claim_to_band(events, setting))));
        }
        timeline.spans.reserve(tracks.iter().map(|(_, events)| events.len()).sum::<usize>() / 2);
        for (track, (_, mut events)) in tracks.into_iter().enumerate() {
            timeline.sort(&mut events);
            let steps = timeline.replay_track(track.min(u16::MAX.into()) as u16, &events, began, setting);
            if track == 0 {
                timeline.lay_checkpoints(&steps, setting.duration);
            }
        }
        if several {
            timeline.spans.sort_by_key(|span| span.start);
        }
        timeline.tally(setting);
        timeline
    }

    fn sort(&mut self, events: &mut [StateEvent]) {
        let mut sorted = true;
        for pair in events.windows(2).filter(|pair| pair[1].time < pair[0].time) {
            self.repairs.note(RepairKind::OutOfOrder, pair[1].line());
            sorted = false;
        }
        if !sorted {
            events.sort_by_key(|event| event.time);
        }
    }

    /// Adds the spans of one track, and returns the times at which its band changes.
    fn replay_track(
        &mut self,
        track: u16,
        events: &[StateEvent],
        began: Option<Nanos>,
        setting: &Setting<'_>,
    ) -> Vec<(Nanos, Band)> {
        let mut open: Vec<(usize, StateEvent)> = Vec::new();
        let mut steps = vec![(0, Band::Idle)];
        let gap = setting.gap.unwrap_or_else(|| inferred_gap(events, setting));
        if let Some(began) =
            began.filter(|began| events.first().is_some_and(|first| (setting.origin..first.time).contains(began)))
        {
            step_to(&mut steps, began - setting.origin, gap);
        }
        for (index, event) in events.iter().enumerate() {
            let time = event.time - setting.origin;
            let kept = match event.change() {
                Change::Enter(_) => open.len(),
                Change::Replace(_) | Change::Clear => 0,
                Change::Leave => open.len().checked_sub(1).unwrap_or_else(|| {
                    self.repairs.note(RepairKind::EndWithoutBegin, event.line());
                    0
                }),
            };
            for (span, _) in open.drain(kept..) {
                self.spans[span].end = time;
            }
            if let Some(region) = event.region() {
                let parent = open.last().map(|&(span, _)| self.spans[span].interval);
                let interval = self.interval(parent, region, setting);
                let depth = open.len().min(u16::MAX.into()) as u16;
                open.push((self.spans.len(), *event));
                self.spans.push(Span { start: time, end: setting.duration, interval, track, depth });
            }
            let band = match open.last() {
                Some(&(span, _)) => self.profile[self.spans[span].interval as usize].band(),
                None if index + 1 < events.len() => gap,
                None => Band::Idle,
            };
            step_to(&mut steps, time, band);
        }
        for (_, event) in open.iter().filter(|(_, event)| matches!(event.change(), Change::Enter(_))) {
            self.repairs.note(RepairKind::NeverEnded, event.line());
        }
        steps
    }

    fn interval(&mut self, parent: Option<u32>, region: u32, setting: &Setting<'_>) -> u32 {
        let interval = self.call_tree.child(parent, region);
        if interval as usize == self.profile.len() {
            let inherited = parent.map_or(Band::Compute, |parent| self.profile[parent as usize].band());
            let band = setting.regions[region as usize].band.unwrap_or(inherited) as u32;
            self.profile.push(ProfileEntry { exclusive: 0, calls: 0, interval, band });
        }
        interval
    }

    fn lay_checkpoints(&mut self, steps: &[(Nanos, Band)], duration: Nanos) {
        for group in steps.chunks(Checkpoint::STEPS) {
            let totals = self.checkpoints.last().map(|previous| previous.totals_at(group[0].0));
            let pack =
                |index| group.get(index).map_or(Checkpoint::NO_STEP, |&(time, band)| Checkpoint::pack(time, band));
            self.checkpoints.push(Checkpoint { totals: totals.unwrap_or_default(), steps: std::array::from_fn(pack) });
        }
        self.totals = self.checkpoints.last().map(|last| last.totals_at(duration)).unwrap_or_default();
    }

    /// Fills the profile and the list of collectives from the finished spans.
    fn tally(&mut self, setting: &Setting<'_>) {
        for span in &self.spans {
            let interval = self.call_tree.intervals[span.interval as usize];
            let entry = &mut self.profile[span.interval as usize];
            entry.calls += 1;
            entry.exclusive = entry.exclusive.saturating_add(span.end - span.start);
            if let Some(parent) = interval.parent {
                self.profile[parent as usize].exclusive -= span.end - span.start;
            }
            if span.track == 0 && setting.regions[interval.region as usize].is_collective {
                let ordinal = self.collectives.len() as u32;
                self.collectives.push(Collective {
                    enter: span.start,
                    exit: span.end,
                    region: interval.region,
                    ordinal,
                });
            }
        }
    }
}

/// How well a track can say what its processor does: its spans with a known band, then all of them.
fn claim_to_band(events: &[StateEvent], setting: &Setting<'_>) -> (usize, usize) {
    let regions = || events.iter().filter_map(|event| event.region());
    let known = regions().filter(|&region| setting.regions[region as usize].band.is_some());
    (known.count(), regions().count())
}

/// A trace of communication calls alone leaves the computation between them unnamed.
fn inferred_gap(events: &[StateEvent], setting: &Setting<'_>) -> Band {
    let regions = || events.iter().filter_map(|event| event.region()).map(|region| &setting.regions[region as usize]);
    let names_work = regions().any(|region| region.band == Some(Band::Compute));
    if !names_work && regions().any(|region| region.communicates) { Band::Compute } else { Band::Idle }
}

/// Appends a change of band, leaving out those that last no time or change nothing.
fn step_to(steps: &mut Vec<(Nanos, Band)>, time: Nanos, band: Band) {
    steps.pop_if(|last| last.0 == time);
    if steps.last().is_none_or(|last| last.1 != band) {
        steps.push((time, band));
    }
}
