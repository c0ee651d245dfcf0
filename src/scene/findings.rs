//! Fits a scene to what the diagnosis has found.

use glam::Vec3;

use super::{Clock, Pose, Scene, Shows, Viewport};
use crate::analysis::{Actors, Answer, Finding, Lock, Why};
use crate::run::{Nanos, Result, TimeRange, TimeSpec};
use crate::views::{Aabb, BarMatrix, CacheLines, Forest, Locks, Mark, MissLandscape, Subject, Timeline, View};

/// The camera keeps this share of an exhibit's length around the guilty, so that one sees where they are.
const SURROUNDINGS: f32 = 0.16;

/// The view in which `finding` is plainest.
pub(super) fn suiting_view(finding: &Finding, subject: &Subject) -> View {
    match finding.why {
        Why::FalseSharing | Why::TrueSharing => return View::CacheLines(CacheLines::default()),
        Why::ConflictMisses | Why::CapacityMisses => return View::MissLandscape(MissLandscape::default()),
        why if subject.run.memory().is_some() || why == Why::LockContention && Lock::are_in(&subject.run) => {
            return View::Locks(Locks::default());
        }
        _ => {}
    }
    let is_about_code = matches!(
        finding.why,
        Why::Io
            | Why::Overhead
            | Why::FineTasks
            | Why::LockContention
            | Why::DuplicatedWork
            | Why::SlowTransfers
            | Why::SmallMessages
            | Why::ExposedCommunication
            | Why::GpuIdle
            | Why::LaunchGaps
            | Why::Waiting
    );
    if is_about_code && finding.place.processors.is_empty() || subject.run.processors().len() == 1 {
        View::BarMatrix(BarMatrix::default())
    } else {
        View::Forest(Forest::default())
    }
}

/// Whether the critical path is what explains it.
pub(super) fn is_on_the_path(why: Why) -> bool {
    matches!(why, Why::Pipeline | Why::Jitter | Why::Late(_))
}

/// The whole number of iterations that is nearest to `wanted`. Such a window does not flicker with their phases.
pub(super) fn whole_iterations(wanted: Nanos, subject: &Subject) -> TimeSpec {
    let period = subject.diagnosis.period.filter(|&period| period / 4 <= wanted).unwrap_or(wanted).max(1);
    TimeSpec::Time(((wanted + period / 2) / period).max(1) * period)
}

impl Clock {
    /// Makes the sliding window short enough for the first finding to fill it.
    pub(super) fn fit(&mut self, subject: &Subject) {
        let range = self.range(&subject.run).length();
        let fault =
            subject.diagnosis.findings.first().and_then(|finding| finding.when).map_or(range, TimeRange::length);
        self.window = whole_iterations((fault / 2).clamp(range / 100, range / 10), subject);
    }

    fn show_totals_of(&mut self, range: TimeRange, subject: &Subject) {
        let range = if range.length() > 0 { range } else { subject.run.whole() };
        [self.from, self.to, self.at] = [range.from, range.to, range.from].map(TimeSpec::Time);
        self.show(Shows::Totals);
    }
}

impl Scene {
    /// Moves the selection and the clock to the finding with this index, and lights its processors.
    pub fn choose_finding(&mut self, index: usize, subject: &Subject) {
        let finding = &subject.diagnosis.findings[index];
        (self.finding, self.interval) = (Some(index), None);
        self.selection = finding.place.processors.iter().copied().collect();
        self.clock.show_totals_of(finding.when.unwrap_or(subject.run.whole()), subject);
    }

    /// Chooses a finding and sets up the view that suits it. Returns the index of that exhibit.
    pub fn show_finding(&mut self, index: usize, subject: &Subject) -> usize {
        let finding = &subject.diagnosis.findings[index];
        self.choose_finding(index, subject);
        let exhibit = self.exhibit(suiting_view(finding, subject), subject);
        if let View::Forest(forest) = &mut self.exhibits[exhibit].view {
            forest.critical_path = is_on_the_path(finding.why);
        }
        exhibit
    }

    /// A camera on the selected processors in the exhibit with this index, or else on all of it.
    pub fn look_at_selection(&self, exhibit: usize, subject: &Subject, viewport: &Viewport) -> Result<Pose> {
        Ok(self.look_at(exhibit, self.around_selection(exhibit, subject)?, subject, viewport))
    }

    /// The part of the exhibit with this index that holds the selected processors.
    pub(super) fn around_selection(&self, exhibit: usize, subject: &Subject) -> Result<Option<Aabb>> {
        let placed = self.arrange(subject)[exhibit];
        let drawing = self.draw(exhibit, subject)?;
        let selected = drawing.solids().filter(|mark| mark.processor().is_some_and(|p| self.selection.contains(&p)));
        let around = Vec3::new(1.0, 0.1, 1.0) * SURROUNDINGS * (placed.bounds.max - placed.bounds.min).max_element();
        Ok(selected.map(Mark::bounds).reduce(Aabb::union).map(|bounds| Aabb {
            min: (bounds.min - around).max(placed.bounds.min),
            max: (bounds.max + around).min(placed.bounds.max),
        }))
    }

    /// Moves the selection and the clock to the node of the search with this index.
    pub fn visit(&mut self, index: usize, subject: &Subject) {
        let node = &subject.diagnosis.search[index];
        let Some(finding) = node.finding else {
            self.let_go();
            return self.clock.show_totals_of(subject.run.whole(), subject);
        };
        self.choose_finding(finding, subject);
        if let Some(when) = node.when {
            self.clock.show_totals_of(when, subject);
        }
        if node.answer == Answer::False {
            self.finding = None;
            if node.axis == "machine" {
                let others = Actors::of(&subject.run).processors.into_iter();
                self.selection = others.filter(|processor| !self.selection.contains(processor)).collect();
            }
        }
    }

    /// Whether any forest or timeline has the critical path drawn.
    pub fn draws_critical_path(&self) -> bool {
        self.exhibits.iter().any(|exhibit| {
            matches!(
                exhibit.view,
                View::Forest(Forest { critical_path: true, .. }) | View::Timeline(Timeline { critical_path: true, .. })
            )
        })
    }

    /// Switches the critical path on or off in forests and timelines. A forest is added if there is neither.
    pub fn draw_critical_path(&mut self, is_drawn: bool, subject: &Subject) {
        if !self.exhibits.iter().any(|exhibit| matches!(exhibit.view, View::Timeline(_))) {
            self.exhibit(View::Forest(Forest::default()), subject);
        }
        for exhibit in &mut self.exhibits {
            if let View::Forest(Forest { critical_path, .. }) | View::Timeline(Timeline { critical_path, .. }) =
                &mut exhibit.view
            {
                *critical_path = is_drawn;
            }
        }
    }

    /// The scene that was fitted to the `diagnosed` run, with what the user has since changed of the `glanced` one.
    pub fn carried_over(&self, glanced: &Self, diagnosed: Self) -> Self {
        fn newest<T: Clone + PartialEq>(now: &T, glanced: &T, diagnosed: T) -> T {
            if now == glanced { diagnosed } else { now.clone() }
        }
        Self {
            exhibits: newest(&self.exhibits, &glanced.exhibits, diagnosed.exhibits),
            camera: newest(&self.camera, &glanced.camera, diagnosed.camera),
            clock: newest(&self.clock, &glanced.clock, diagnosed.clock),
            selection: newest(&self.selection, &glanced.selection, diagnosed.selection),
            interval: newest(&self.interval, &glanced.interval, diagnosed.interval),
            finding: diagnosed.finding,
            ..self.clone()
        }
    }

    /// Clears the selection and the chosen finding.
    pub fn let_go(&mut self) {
        self.selection.clear();
        self.finding = None;
    }
}
