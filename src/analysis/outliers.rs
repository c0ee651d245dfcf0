//! Which processors stand clearly above the others of their kind.

use super::{Metric, Sample};
use crate::run::{Kind, Result, TimeRange};

/// An outlier is at least this share above the median, however alike the others are.
const LEAST_EXCESS: f64 = 0.08;
/// A difference in work below this share of the window is never worth a look.
const LEAST_SHARE: f64 = 0.01;
/// An outlier is also this many median deviations above: about four standard deviations of normal noise.
const LEAST_DEVIATIONS: f64 = 6.0;

/// Whoever works this share of what the busiest does holds the others up, whatever came before.
const NEAR_THE_TOP: f64 = 0.9;

/// How each processor's work compares with that of its kind.
pub struct Standing {
    /// Each processor's share of the window that was work.
    pub work: Vec<f64>,
    /// The processors that stand out, highest first.
    pub outliers: Vec<u32>,
    norms: [Norm; Kind::ALL.len()],
    is_outlier: Vec<bool>,
}

/// What is usual among some processors.
#[derive(Clone, Copy)]
struct Norm {
    median: f64,
    /// Above this, a processor works noticeably longer.
    noticeable: f64,
    /// Above this, it is also clear of the spread of the others.
    clear: f64,
    highest: f64,
}

/// The lower of two middle values, so that half of the processors can still stand out.
fn median(values: &mut [f64]) -> f64 {
    let middle = values.len().saturating_sub(1) / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

impl Norm {
    fn of(mut values: Vec<f64>) -> Self {
        let (highest, middle) = (values.iter().copied().fold(0.0, f64::max), median(&mut values));
        for value in &mut values {
            *value = (*value - middle).abs();
        }
        let noticeable = middle + (middle * LEAST_EXCESS).max(LEAST_SHARE);
        Self {
            median: middle,
            noticeable,
            clear: noticeable.max(middle + median(&mut values) * LEAST_DEVIATIONS),
            highest,
        }
    }
}

/// Each processor's share of work in `sample`, and the norm of each kind.
fn survey(sample: &Sample<'_>) -> Result<(Vec<f64>, [Norm; Kind::ALL.len()])> {
    let work = sample.values(&Metric::Work)?;
    let norms = Kind::ALL.map(|kind| {
        let own = work.iter().zip(sample.run.processors()).filter(|(_, processor)| processor.kind() == kind);
        Norm::of(own.map(|(&share, _)| share).collect())
    });
    Ok((work, norms))
}

impl Standing {
    /// Finds who works longer in `sample`.
    ///
    /// A delay shifts its victims' work in time, which spreads the values of a short window. So
    /// those that only catch up on earlier waiting do not count, and those that stand out over the
    /// whole run need only be noticeably above the median.
    pub fn of(sample: &Sample<'_>) -> Result<Self> {
        let Sample { run, window, .. } = *sample;
        let (work, norms) = survey(sample)?;
        let kind = |processor: u32| run.processors()[processor as usize].kind();
        let mut outliers: Vec<_> = run.processor_ids().filter(|&p| kind(p) != Kind::Helper).collect();
        outliers.retain(|&p| work[p as usize] > norms[kind(p) as usize].noticeable);

        let other = |range: TimeRange| {
            let matters = !outliers.is_empty() && range != window && range.length() > 0;
            matters.then(|| survey(&Sample::take(run, range)?)).transpose()
        };
        let (before, whole) = (other(TimeRange::new(0, window.from))?, other(run.whole())?);
        outliers.retain(|&processor| {
            let (index, kind) = (processor as usize, kind(processor) as usize);
            let excess = (work[index] - norms[kind].median) * window.length() as f64;
            let backlog =
                before.as_ref().map_or(0.0, |(work, norms)| (norms[kind].median - work[index]) * window.from as f64);
            let catches_up = backlog >= excess / 2.0 && work[index] < norms[kind].highest * NEAR_THE_TOP;
            let is_slow_overall = whole.as_ref().is_some_and(|(work, norms)| work[index] > norms[kind].clear);
            is_slow_overall || work[index] > norms[kind].clear && !catches_up
        });
        outliers.sort_by(|&a, &b| work[b as usize].total_cmp(&work[a as usize]));
        let mut is_outlier = vec![false; work.len()];
        for &processor in &outliers {
            is_outlier[processor as usize] = true;
        }
        Ok(Self { work, outliers, norms, is_outlier })
    }

    /// The median work of the processors of `kind`.
    pub fn median(&self, kind: Kind) -> f64 {
        self.norms[kind as usize].median
    }

    /// Whether `processor` stands out.
    pub fn is_outlier(&self, processor: u32) -> bool {
        self.is_outlier[processor as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::simulate::Simulation;
    use crate::run::{BandRules, Progress};

    fn outliers(values: &[f64]) -> Vec<f64> {
        let threshold = Norm::of(values.to_vec()).clear;
        values.iter().copied().filter(|&value| value > threshold).collect()
    }

    #[test]
    fn a_slow_half_stands_out() {
        assert_eq!(outliers(&[10.0, 16.0, 10.1, 16.1]), [16.0, 16.1]);
    }

    #[test]
    fn those_that_catch_up_are_not_blamed() {
        let simulation = Simulation {
            grid: "24x24".parse().unwrap(),
            iterations: 24,
            sum_every: 12,
            slow: Some("block:x=3-4,y=5-6".parse().unwrap()),
            factor: 2.0,
            ..Simulation::default()
        };
        let progress = Progress::default();
        let run = simulation.run(BandRules::default(), &progress).unwrap().into_run(None, &progress).unwrap();
        for (from, to) in [(0.0, 1.0), (0.3, 0.4), (0.38, 0.48), (0.8, 0.9)] {
            let window = TimeRange::new(run.whole().at(from), run.whole().at(to));
            let mut outliers = Standing::of(&Sample::take(&run, window).unwrap()).unwrap().outliers;
            outliers.sort_unstable();
            assert_eq!(outliers, [77, 78, 101, 102], "{window}");
        }
    }

    #[test]
    fn noise_and_an_even_slope_do_not() {
        assert_eq!(outliers(&[10.0, 10.0, 10.0, 10.5]), [0.0; 0]);
        assert_eq!(outliers(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]), [0.0; 0]);
    }
}
