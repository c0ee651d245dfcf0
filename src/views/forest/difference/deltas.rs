//! A metric of a second run minus that of the first, on each processor.

use crate::analysis::{Alignment, Metric, Sample, Unit};
use crate::run::time::{seconds, signed};
use crate::run::{Band, Result};
use crate::views::subject::{extremes, probed_windows};
use crate::views::{Moment, Other, Subject};

/// The scale covers at least this share of what is measured, so that noise stays flat and grey.
const LEAST_REACH: f64 = 0.08;

/// What is subtracted from what.
pub(super) struct Subtraction<'a> {
    pub first: &'a Subject,
    pub other: &'a Other,
    /// The index of the other run.
    pub run: usize,
    pub metric: Metric,
    pub alignment: Alignment,
}

/// The differences at one moment.
pub(super) struct Deltas {
    /// One for each processor of the first run.
    pub values: Vec<f64>,
    /// The size of what is measured: the time shown, or the highest value.
    pub whole: f64,
}

impl Subtraction<'_> {
    /// Bands are in seconds, as a share of a longer run may be smaller and still be more time.
    fn measure(&self, sample: &Sample<'_>) -> Result<(Vec<f64>, f64)> {
        let mut values = sample.values(&self.metric)?;
        if self.metric.unit() != Unit::Share {
            let (low, high) = extremes(&values);
            return Ok((values, high.max(-low)));
        }
        values.iter_mut().zip(&sample.bands).for_each(|(share, times)| *share *= seconds(times.total()));
        Ok((values, seconds(sample.length())))
    }

    pub fn at(&self, moment: Moment) -> Result<Deltas> {
        let Moment { window, interval, .. } = self.first.moment_in(self.run, moment, self.alignment);
        let (after, whole_after) = self.measure(&self.other.subject.sample(window, interval)?)?;
        let (before, whole_before) = self.measure(&self.first.sample(moment.window, moment.interval)?)?;
        let delta =
            |(own, before): (u32, f64)| self.other.processors.forth(own).map_or(0.0, |p| after[p as usize] - before);
        Ok(Deltas { values: (0..).zip(before).map(delta).collect(), whole: whole_after.max(whole_before) })
    }

    /// The ends of a scale that holds 0, and holds still while the window of `moment` moves.
    pub fn ends(&self, moment: Moment) -> Result<(f64, f64)> {
        let key = (self.metric.clone(), moment.range, moment.moving_length, moment.interval, self.alignment);
        self.other.differences.get(key, || {
            let (mut low, mut high, mut least) = (0.0_f64, 0.0_f64, f64::MIN_POSITIVE);
            for window in probed_windows(moment) {
                let deltas = self.at(Moment { window, ..moment })?;
                let (lowest, highest) = extremes(&deltas.values);
                (low, high, least) = (low.min(lowest), high.max(highest), least.max(deltas.whole * LEAST_REACH));
            }
            Ok((low, high.max(low + least)))
        })
    }

    /// A difference for people.
    pub fn show(&self, delta: f64) -> String {
        match self.metric.unit() {
            Unit::Share => signed(delta),
            unit => format!("{}{}", if delta > 0.0 { "+" } else { "" }, unit.show(delta)),
        }
    }
}

/// The metrics that can be subtracted, the most telling first: computing if any ranks stand out by it, and else
/// the bands by their change.
pub(super) fn shared_metrics(first: &Subject, other: &Other) -> Vec<Metric> {
    let compute = other.comparison.changed.groups().next().map(|_| Band::Compute);
    let bands = compute.into_iter().chain(other.comparison.bands.iter().map(|change| change.band));
    let is_shared =
        |metric: &&Metric| other.subject.metrics.contains(metric) && !matches!(metric, Metric::Rank | Metric::Place(_));
    let mut metrics = Vec::new();
    for metric in bands.map(Metric::Band).chain(first.telling.iter().chain(&first.metrics).filter(is_shared).cloned()) {
        if !metrics.contains(&metric) {
            metrics.push(metric);
        }
    }
    metrics
}
