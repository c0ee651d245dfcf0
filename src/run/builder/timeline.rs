//! Makes one processor's spans, band checkpoints and profile from the visits of its tracks.

use std::cmp::Reverse;

use super::call_tree::CallTree;
use super::nesting::nest;
use super::pairing::{Paired, Visit};
use super::regions::Region;
use super::repair_log::RepairLog;
use crate::run::records::Checkpoint;
use crate::run::{Band, BandTimes, Collective, Nanos, ProfileEntry, Span, TimeRange};

/// The times at which something changes, and what it is from then on.
type Steps<T> = Vec<(Nanos, T)>;

/// What a timeline needs to know beside its visits.
pub(super) struct Setting<'a> {
    pub regions: &'a [Region],
    pub duration: Nanos,
    pub began: Option<Nanos>,
    pub gap: Option<Band>,
    pub is_gpu: bool,
}

/// One processor's timeline. Its intervals are those of its own call tree.
#[derive(Default)]
pub(super) struct Timeline {
    pub spans: Vec<Span>,
    pub checkpoints: Vec<Checkpoint>,
    /// The spans whose names are those of collective operations, numbered in order.
    pub collectives: Vec<Collective>,
    /// One entry for each interval, in their order.
    pub profile: Vec<ProfileEntry>,
    pub totals: BandTimes,
    pub call_tree: CallTree,
    pub repairs: RepairLog,
}

impl Timeline {
    /// Each track comes with whether the reader has chosen it to set the band.
    pub fn of(mut tracks: Vec<(bool, Paired)>, repairs: RepairLog, setting: &Setting<'_>) -> Self {
        let mut timeline = Self { repairs, ..Self::default() };
        tracks.retain(|(_, track)| !track.visits.is_empty());
        if tracks.len() > 1 {
            tracks.sort_by_cached_key(|(chosen, track)| Reverse((*chosen, claim_to_band(&track.visits, setting))));
        }
        timeline.spans.reserve(tracks.iter().map(|(_, track)| track.visits.len()).sum());
        let mut stacks_laid = 0;
        for (index, (_, Paired { visits, is_nested, ended })) in tracks.into_iter().enumerate() {
            let gap = setting.gap.unwrap_or_else(|| inferred_gap(&visits, setting));
            let stacks = if is_nested { vec![visits] } else { nest(visits) };
            let began = stacks[0][0].start.min(setting.began.unwrap_or(Nanos::MAX));
            let steps = stacks.iter().map(|stack| {
                stacks_laid += 1;
                timeline.add_stack(u16::try_from(stacks_laid - 1).unwrap_or(u16::MAX), stack, setting)
            });
            // Kernels that run side by side count as the most useful of them. Elsewhere the later span decides.
            let steps = steps.reduce(|below, above| {
                if setting.is_gpu {
                    overlay(&below, &above, |below, above| below.into_iter().chain(above).min())
                } else {
                    overlay(&below, &above, |below, above| above.or(below))
                }
            });
            if index == 0 {
                let gaps = [(0, Band::Idle), (began, gap), (ended, Band::Idle)];
                let steps = overlay(&steps.unwrap_or_default(), &gaps, Option::unwrap_or);
                timeline.lay_checkpoints(&steps, setting.duration);
            }
        }
        if stacks_laid > 1 {
            timeline.spans.sort_by_key(|span| span.start);
        }
        timeline
    }

    /// Adds the spans of one stack, and returns the band of its innermost span over time.
    fn add_stack(&mut self, track: u16, visits: &[Visit], setting: &Setting<'_>) -> Steps<Option<Band>> {
        let mut open: Vec<(Nanos, u32, Band)> = Vec::new();
        let mut steps = Vec::with_capacity(visits.len() * 2);
        steps.push((0, None));
        let close = |open: &mut Vec<(Nanos, u32, Band)>, steps: &mut Steps<_>, depth: u32, latest: Nanos| {
            while open.len() > depth as usize
                && let Some((end, ..)) = open.pop()
            {
                step_to(steps, end.min(latest), open.last().map(|caller| caller.2));
            }
        };
        for &Visit { start, end, region, depth } in visits {
            close(&mut open, &mut steps, depth, start);
            let caller = open.last().map(|caller| caller.1);
            let interval = self.interval(caller, region, setting);
            self.spans.push(Span { start, end, interval, track, depth: depth.try_into().unwrap_or(u16::MAX) });
            if let Some(caller) = caller {
                let exclusive = &mut self.profile[caller as usize].exclusive;
                *exclusive = exclusive.saturating_sub(end - start);
            }
            let entry = &mut self.profile[interval as usize];
            entry.calls += 1;
            entry.exclusive = entry.exclusive.saturating_add(end - start);
            open.push((end, interval, entry.band()));
            step_to(&mut steps, start, Some(entry.band()));
            if track == 0 && setting.regions[region as usize].is_collective {
                let operation = self.collectives.len() as u32;
                self.collectives.push(Collective { enter: start, exit: end, region, operation });
            }
        }
        close(&mut open, &mut steps, 0, Nanos::MAX);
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
        self.checkpoints.clear();
        for group in steps.chunks(Checkpoint::STEPS) {
            let totals = self.checkpoints.last().map(|previous| previous.totals_at(group[0].0));
            let pack =
                |index| group.get(index).map_or(Checkpoint::NO_STEP, |&(time, band)| Checkpoint::pack(time, band));
            self.checkpoints.push(Checkpoint { totals: totals.unwrap_or_default(), steps: std::array::from_fn(pack) });
        }
        self.totals = self.checkpoints.last().map(|last| last.totals_at(duration)).unwrap_or_default();
    }

    fn steps(&self) -> Steps<Band> {
        self.checkpoints.iter().flat_map(Checkpoint::changes).collect()
    }

    /// Gives this stream the bands of its whole GPU, and returns the time from its first work to its last.
    pub fn unite<'a>(&mut self, other_streams: impl Iterator<Item = &'a Self>, duration: Nanos) -> TimeRange {
        let mut all: Vec<_> =
            other_streams.map(Self::steps).chain([self.steps()]).filter(|steps| !steps.is_empty()).collect();
        // In pairs, as a GPU can have thousands of streams.
        while all.len() > 1 {
            all = all.chunks(2).map(|pair| overlay(&pair[0], &pair[pair.len() - 1], Band::min)).collect();
        }
        let steps = all.pop().unwrap_or_default();
        self.lay_checkpoints(&steps, duration);
        let from = steps.iter().find(|step| step.1 != Band::Idle).map_or(duration, |first| first.0);
        TimeRange::new(from, steps.last().filter(|last| last.1 == Band::Idle).map_or(duration, |last| last.0.max(from)))
    }
}

/// How well a track can say what its processor does: its spans with a known band, then all of them.
fn claim_to_band(visits: &[Visit], setting: &Setting<'_>) -> (usize, usize) {
    (visits.iter().filter(|visit| setting.regions[visit.region as usize].band.is_some()).count(), visits.len())
}

/// A trace of communication calls alone leaves the computation between them unnamed.
fn inferred_gap(visits: &[Visit], setting: &Setting<'_>) -> Band {
    let regions = || visits.iter().map(|visit| &setting.regions[visit.region as usize]);
    let names_work = regions().any(|region| region.names_work);
    if !names_work && regions().any(|region| region.communicates) { Band::Compute } else { Band::Idle }
}

/// Appends a change, leaving out those that last no time or change nothing.
#[inline]
fn step_to<T: PartialEq>(steps: &mut Steps<T>, time: Nanos, value: T) {
    let time = steps.pop_if(|last| last.0 >= time).map_or(time, |replaced| replaced.0);
    if steps.last().is_none_or(|last| last.1 != value) {
        steps.push((time, value));
    }
}

/// What `combine` makes of two lists of steps that both begin at time 0.
fn overlay<A: Copy, B: Copy, T: PartialEq>(
    a: &[(Nanos, A)],
    b: &[(Nanos, B)],
    combine: impl Fn(A, B) -> T,
) -> Steps<T> {
    let mut steps = Vec::with_capacity(a.len() + b.len());
    let (mut in_a, mut in_b) = (0, 0);
    loop {
        step_to(&mut steps, a[in_a].0.max(b[in_b].0), combine(a[in_a].1, b[in_b].1));
        match (a.get(in_a + 1), b.get(in_b + 1)) {
            (None, None) => return steps,
            (Some(next), other) if other.is_none_or(|other| next.0 <= other.0) => in_a += 1,
            _ => in_b += 1,
        }
    }
}
