//! Chooses whom a frame of a large run measures: a crowd, and all who might stand out.

use std::sync::Arc;

use super::memo::Memo;
use super::{Inputs, Moment, Subject};
use crate::analysis::{Cast, MOST_MEASURED, Metric, Sample, Unit, standouts};
use crate::run::{Result, TimeRange};

/// A range is searched in so many stretches, and a frame takes the standouts of up to so many.
const STRETCHES: u32 = 16;
const MOST_STRETCHES: usize = 4;
/// Of the selected and of the guilty, so many are measured.
const MOST_NAMED: usize = 2048;

/// For a metric, or for all shares of time, and for a range that is or is not cut into stretches.
pub(super) type Standouts = Memo<(Option<Metric>, TimeRange, bool), Arc<Vec<Vec<Vec<u32>>>>>;

/// An odd step, so that it does not fall in with the rows of a grid.
fn spread<T>(all: impl ExactSizeIterator<Item = T>, most: usize) -> impl Iterator<Item = T> {
    let step = all.len().div_ceil(most) | 1;
    all.step_by(step)
}

impl Subject {
    /// Those at the ends of `metric` over the range of `moment`, and in the stretches that its window touches.
    fn standouts(&self, metric: &Metric, moment: Moment) -> Result<Vec<u32>> {
        let is_share = |metric: &Metric| metric.unit() == Unit::Share;
        // All shares come from the same look at each processor.
        let together: Vec<_> = if is_share(metric) {
            [Metric::Work].into_iter().chain(self.bands.iter().copied().map(Metric::Band)).collect()
        } else {
            vec![metric.clone()]
        };
        let index = together.iter().position(|each| each == metric).unwrap_or(0);
        let end = |stretch: u32| moment.range.at(f64::from(stretch) / f64::from(STRETCHES));
        let stretches: Vec<_> = (0..STRETCHES).map(|stretch| TimeRange::new(end(stretch), end(stretch + 1))).collect();
        let in_each = |stretches: &[TimeRange]| {
            let key = ((!is_share(metric)).then(|| metric.clone()), moment.range, stretches.len() > 1);
            self.standouts.get(key, || standouts(&self.run, &together, stretches).map(Arc::new))
        };
        let mut found = in_each(&[moment.range])?[0][index].clone();
        if moment.moving_length.is_some() && !matches!(metric, Metric::Rank | Metric::Place(_) | Metric::Measure(_)) {
            let all = in_each(&stretches)?;
            let touched = all.iter().zip(&stretches).filter(|(_, stretch)| stretch.clip(moment.window).length() > 0);
            let latest_first: Vec<_> = touched.rev().map(|(found, _)| &found[index]).collect();
            found.extend(spread(latest_first.into_iter(), MOST_STRETCHES).flatten());
        }
        Ok(found)
    }

    /// Whom to measure at `moment` to see the ends of `metrics`. Inside an interval, each depends on all the others.
    pub(super) fn cast(&self, moment: Moment, metrics: &[Metric]) -> Result<Cast> {
        if self.run.processors().len() <= MOST_MEASURED || moment.interval.is_some() {
            return Ok(Cast::everyone(&self.run));
        }
        let found: Vec<_> = metrics.iter().map(|metric| self.standouts(metric, moment)).collect::<Result<_>>()?;
        Ok(Cast::of(&self.run, found.into_iter().flatten()))
    }

    /// A `cast` at `moment`.
    pub fn sample_of(&self, cast: Cast, Moment { window, interval, .. }: Moment) -> Result<Sample<'_>> {
        if cast.is_everyone() { self.sample(window, interval) } else { Sample::of_cast(&self.run, window, cast) }
    }
}

impl Inputs<'_> {
    /// Whom to measure to see the ends of work and of `metrics`, the guilty and the selected.
    pub fn cast(&self, metrics: &[Metric]) -> Result<Cast> {
        let findings = &self.subject.diagnosis.findings;
        let blaming = findings.iter().find(|finding| finding.why.blames_work());
        let told = [self.finding.and_then(|index| findings.get(index)), findings.first(), blaming];
        let guilty = told.into_iter().flatten().flat_map(|it| spread(it.place.processors.iter(), MOST_NAMED));
        let named = guilty.chain(spread(self.selection.iter(), MOST_NAMED)).copied();
        Ok(self.subject.cast(self.moment, &[&[Metric::Work], metrics].concat())?.with(&self.subject.run, named))
    }

    /// The same in play. Totals are drawn only once, so they measure everyone.
    pub(super) fn cast_in_play(&self, metrics: &[Metric]) -> Result<Cast> {
        if self.moment.moving_length.is_some() { self.cast(metrics) } else { Ok(Cast::everyone(&self.subject.run)) }
    }
}
