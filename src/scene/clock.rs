//! The clock that all exhibits share.

use serde::{Deserialize, Serialize};

use crate::analysis::Alignment;
use crate::run::{Nanos, Run, TimeRange, TimeSpec};
use crate::views::Moment;

/// Which time the exhibits measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shows {
    /// The whole range.
    Totals,
    /// The range up to the play head.
    SoFar,
    /// A window that ends at the play head.
    Sliding,
}

/// The play head, and how it moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Clock {
    /// Which time the exhibits measure.
    pub shows: Shows,
    /// The play head.
    pub at: TimeSpec,
    /// The length of the sliding window. If it is 0, it is fitted when the run is opened.
    pub window: TimeSpec,
    /// The start of the range.
    pub from: TimeSpec,
    /// The end of the range.
    pub to: TimeSpec,
    /// At 1, the range plays in 20 seconds.
    pub speed: f64,
    /// Whether play starts again at the end.
    pub looping: bool,
    /// Whether the play head moves.
    pub playing: bool,
    /// How further runs follow it. By default, in the way that suits them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub align: Option<Alignment>,
    /// Whether the run is still growing, so that its end is the present.
    #[serde(skip)]
    pub is_live: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            shows: Shows::Totals,
            at: TimeSpec::Percent(0.0),
            window: TimeSpec::Time(0),
            from: TimeSpec::Percent(0.0),
            to: TimeSpec::Percent(100.0),
            speed: 1.0,
            looping: true,
            playing: false,
            align: None,
            is_live: false,
        }
    }
}

impl Clock {
    /// At speed 1 the range plays in this many seconds, however long it really took.
    pub const SECONDS_PER_PLAY: f64 = 20.0;

    pub(super) fn fault(&self) -> Option<&'static str> {
        (!(1e-6..=1e6).contains(&self.speed)).then_some("the clock's speed must be from 0.000001 to 1000000")
    }

    /// The part of the run that plays. A profile can only be shown whole.
    pub fn range(&self, run: &Run) -> TimeRange {
        let [from, to] = [self.from, self.to].map(|end| end.resolve(run.catalog().duration));
        if run.catalog().has_timeline { run.whole().clip(TimeRange::new(from, to)) } else { run.whole() }
    }

    /// Where the play head is.
    pub fn now(&self, run: &Run) -> Nanos {
        self.range(run).clamp(self.at.resolve(run.catalog().duration))
    }

    /// The length of the sliding window.
    pub fn window_length(&self, run: &Run) -> Nanos {
        let (chosen, range) = (self.window.resolve(run.catalog().duration), self.range(run).length());
        if chosen > 0 { chosen.min(range) } else { range / 10 }.max(1)
    }

    /// What the exhibits measure. At the very start it is the first instant.
    pub fn moment(&self, run: &Run) -> Moment {
        let range = self.range(run);
        let moving_length = match self.shows {
            Shows::SoFar if run.catalog().has_timeline => Some(range.length()),
            Shows::Sliding if run.catalog().has_timeline => Some(self.window_length(run)),
            _ => None,
        };
        let to = self.now(run).max(range.from + 1);
        let window = moving_length.map_or(range, |length| range.clip(TimeRange::new(to - length, to)));
        Moment { window, range, moving_length, interval: None }
    }

    /// Puts the play head at `time`. Totals do not follow it, so they give way to the sliding window.
    pub fn seek(&mut self, time: Nanos, run: &Run) {
        self.at = TimeSpec::Time(self.range(run).clamp(time));
        if self.shows == Shows::Totals {
            self.shows = Shows::Sliding;
        }
    }

    /// Plays `range` from now on. A sliding window keeps its proportion to the range.
    pub fn set_range(&mut self, range: TimeRange, run: &Run) {
        let proportion = self.window_length(run) as f64 / self.range(run).length().max(1) as f64;
        [self.from, self.to] = [range.from, range.to].map(TimeSpec::Time);
        self.window = TimeSpec::Time((range.length() as f64 * proportion).round() as Nanos);
        if self.is_live && range.to == run.whole().to {
            self.to = TimeSpec::Percent(100.0);
        }
    }

    /// Chooses which time is measured. Totals stand still.
    pub fn show(&mut self, shows: Shows) {
        self.shows = shows;
        self.playing &= shows != Shows::Totals;
    }

    /// Pauses, or plays on from the play head, or from the start if it is at the end.
    pub fn toggle(&mut self, run: &Run) {
        if self.follows() {
            return self.seek(self.now(run), run);
        }
        self.playing = !self.playing && run.catalog().has_timeline;
        if self.playing {
            let (range, now) = (self.range(run), self.now(run));
            self.seek(if now == range.to { range.from } else { now }, run);
        }
    }

    /// Starts to play. A sliding window first moves on until it is full, as its first instant would show nothing.
    pub(super) fn play_with_a_full_window(&mut self, run: &Run) {
        self.playing = false;
        self.toggle(run);
        if self.playing && self.shows == Shows::Sliding {
            let range = self.range(run);
            self.seek(self.now(run).max(range.from + self.window_length(run).min(range.length() / 10)), run);
        }
    }

    /// How much of the run a second of play covers.
    pub fn nanos_per_second(&self, run: &Run) -> f64 {
        if self.follows() { 1e9 } else { self.range(run).length() as f64 * self.speed / Self::SECONDS_PER_PLAY }
    }

    /// How long it takes to play from the play head to the end of the range.
    pub fn seconds_left(&self, run: &Run) -> f64 {
        (self.range(run).to - self.now(run)) as f64 / self.nanos_per_second(run).max(f64::MIN_POSITIVE)
    }

    /// Lets `seconds` of real time pass.
    pub fn advance(&mut self, seconds: f64, run: &Run) {
        if !self.playing {
            return;
        }
        let (range, now) = (self.range(run), self.now(run));
        let step = (self.nanos_per_second(run) * seconds).ceil() as Nanos;
        let next = if now == range.to && self.looping { range.from } else { now.saturating_add(step) };
        self.seek(next, run);
        self.playing = self.looping || next < range.to;
        if self.is_live && !self.playing && self.to == TimeSpec::Percent(100.0) {
            self.at = self.to;
        }
    }
}
