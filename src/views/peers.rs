//! The scales that exhibits of several runs share.

use super::{Inputs, Moment, Scale, Subject};
use crate::analysis::{Alignment, Metric, Sample};
use crate::run::{Nanos, Result};

/// The runs that one view shows side by side.
#[derive(Clone, Copy)]
pub struct Peers<'a> {
    /// The first run of the scene, which knows the others.
    pub first: &'a Subject,
    /// Its time, which theirs follows.
    pub moment: Moment,
    /// How it does.
    pub alignment: Alignment,
    /// The indexes of those beside the one that is drawn.
    pub runs: &'a [usize],
}

impl<'a> Inputs<'a> {
    /// The runs beside this one, each at its moment.
    pub(super) fn beside(&self) -> impl Iterator<Item = (&'a Subject, Moment)> {
        self.peers.into_iter().flat_map(|Peers { first, moment, alignment, runs }| {
            runs.iter().map(move |&run| (first.member(run), first.moment_in(run, moment, alignment)))
        })
    }

    /// The time that a full column or diagram of `sample` stands for. It is the same in runs side by side.
    pub fn full_time(&self, sample: &Sample<'_>) -> Result<Nanos> {
        self.beside().try_fold(sample.length(), |longest, (subject, Moment { window, interval, .. })| {
            let length = if interval.is_some() { subject.sample(window, interval)?.length() } else { window.length() };
            Ok(longest.max(length))
        })
    }

    fn probe(&self, metric: &Metric) -> Result<[f64; 3]> {
        let mut beside = self.beside().filter(|(subject, _)| subject.metrics.contains(metric));
        beside.try_fold(self.subject.probe(metric, self.moment)?, |[low, high, positive], (subject, moment)| {
            let other = subject.probe(metric, moment)?;
            Ok([low.min(other[0]), high.max(other[1]), positive.min(other[2])])
        })
    }

    /// As [`Subject::extremes`], over this run and those beside it.
    pub fn extremes(&self, metric: &Metric) -> Result<(f64, f64)> {
        self.probe(metric).map(|[low, high, _]| (low, high))
    }

    /// As [`Subject::axis`], holding this run and those beside it.
    pub fn axis(&self, metric: &Metric, is_log: bool) -> Result<Scale> {
        Ok(Subject::axis_over(metric, self.probe(metric)?, is_log))
    }
}
