//! Which processors stand clearly above the others of their kind.

use super::{Cast, Each, Sample};
use crate::run::{Band, BandTimes, Kind, Run};

/// Work this share above the median is noticeable in any window, however noisy.
const NOTICEABLE: f64 = 0.08;
/// Among enough processors to measure their spread, this share is enough if it is clear of them.
const LEAST_EXCESS: f64 = 0.03;
const ENOUGH_PROCESSORS: usize = 16;
/// A difference in work below this share of the window is never worth a look.
const LEAST_SHARE: f64 = 0.01;
/// The spread, in median deviations: about four standard deviations of normal noise.
const DEVIATIONS: f64 = 6.0;

/// How each processor's work compares with that of its kind.
pub struct Standing {
    /// Each processor's share of the window that was work.
    pub work: Each<f64>,
    /// The processors that stand out, highest first.
    pub outliers: Vec<u32>,
    norms: [Norm; Kind::ALL.len()],
    /// In the order of the cast.
    is_outlier: Vec<bool>,
}

/// What is usual among some processors.
#[derive(Clone, Copy)]
struct Norm {
    median: f64,
    spread: f64,
    /// Above this, a processor is clear of the others.
    clear: f64,
}

/// The lower of two middle values, so that half of the processors can still stand out.
pub(crate) fn median(values: &mut [f64]) -> f64 {
    let middle = values.len().saturating_sub(1) / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

impl Norm {
    fn of(mut values: Vec<f64>) -> Self {
        let middle = median(&mut values);
        for value in &mut values {
            *value = (*value - middle).abs();
        }
        let spread = median(&mut values) * DEVIATIONS;
        let least = if values.len() < ENOUGH_PROCESSORS { NOTICEABLE } else { LEAST_EXCESS };
        Self { median: middle, spread, clear: middle + spread.max(middle * least).max(LEAST_SHARE) }
    }
}

/// Each processor's share of work in `sample`, and the norm of each kind.
fn survey(sample: &Sample<'_>) -> (Each<f64>, [Norm; Kind::ALL.len()]) {
    // Work that all processors repeat makes none of them a cause.
    let share = |times: &BandTimes| (times.work() - times[Band::Duplicated]) as f64 / times.total().max(1) as f64;
    let work = sample.cast.each(sample.bands.iter().map(share).collect());
    let typical = work.pairs().filter(|pair| sample.cast.is_typical(pair.0));
    let typical: Vec<_> = typical.map(|(id, &share)| (sample.run.processors()[id as usize].kind(), share)).collect();
    let norms = Kind::ALL.map(|kind| Norm::of(typical.iter().filter(|own| own.0 == kind).map(|own| own.1).collect()));
    (work, norms)
}

/// The work of a whole run, which each of its windows is judged against.
pub struct Baseline {
    work: Each<f64>,
    norms: [Norm; Kind::ALL.len()],
    /// Whether any processor has extra work over the whole run.
    has_causes: bool,
}

impl Baseline {
    /// From a sample of a `whole` run.
    pub fn of(whole: &Sample<'_>) -> Self {
        let (run, (work, norms)) = (whole.run, survey(whole));
        let mut baseline = Self { work, norms, has_causes: false };
        baseline.has_causes = compared(run, &whole.cast)
            .any(|(index, kind)| baseline.extra(index, kind) > norms[kind].spread.max(LEAST_SHARE));
        baseline
    }

    fn extra(&self, index: usize, kind: usize) -> f64 {
        self.work[index] - self.norms[kind].median
    }
}

/// The index and the kind of each processor that can stand out.
fn compared(run: &Run, cast: &Cast) -> impl Iterator<Item = (usize, usize)> {
    let kinds = cast.members().map(|id| (id as usize, run.processors()[id as usize].kind()));
    kinds.filter(|&(_, kind)| kind.shares_work()).map(|(index, kind)| (index, kind as usize))
}

impl Standing {
    /// Finds who works longer in `sample`.
    ///
    /// A delay shifts its victims' work in time, so in a short window they too can seem to work
    /// longer. Over the whole run that cancels, and a cause's extra work does not. So where the
    /// whole run has processors with extra work, only they can stand out.
    pub fn of(sample: &Sample<'_>, whole: &Baseline) -> Self {
        let Sample { run, window, .. } = *sample;
        let (work, norms) = survey(sample);
        let window_share = window.length() as f64 / run.whole().length().max(1) as f64;
        let stands_out = |&(index, kind): &(usize, usize)| {
            let excess = work[index] - norms[kind].median;
            let is_noticeable = excess > (norms[kind].median * NOTICEABLE).max(LEAST_SHARE);
            let keeps_its_excess = whole.extra(index, kind) > whole.norms[kind].spread.max(excess * window_share / 2.0);
            let is_slow_overall = whole.work[index] > whole.norms[kind].clear;
            let is_clear = work[index] > norms[kind].clear;
            if is_slow_overall {
                is_clear || is_noticeable
            } else {
                is_clear && (keeps_its_excess || !whole.has_causes)
            }
        };
        let outliers = compared(run, &sample.cast).filter(stands_out).map(|(index, _)| index as u32).collect();
        Self { work, outliers: Vec::new(), norms, is_outlier: Vec::new() }.with_outliers(outliers)
    }

    /// The same, with others that stand out, as far as they were measured.
    pub fn with_outliers(self, mut outliers: Vec<u32>) -> Self {
        let mut is_outlier = vec![false; self.work.len()];
        let slot = |processor| self.work.cast.slot(processor);
        outliers
            .retain(|&processor| slot(processor).is_some_and(|slot| !std::mem::replace(&mut is_outlier[slot], true)));
        outliers.sort_by(|&a, &b| self.work[b as usize].total_cmp(&self.work[a as usize]));
        Self { outliers, is_outlier, ..self }
    }

    /// The median work of the processors of `kind`.
    pub fn median(&self, kind: Kind) -> f64 {
        self.norms[kind as usize].median
    }

    /// Whether `processor` stands out.
    pub fn is_outlier(&self, processor: u32) -> bool {
        self.work.cast.slot(processor).is_some_and(|slot| self.is_outlier[slot])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::simulate::Simulation;
    use crate::run::{BandRules, Progress, TimeRange};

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
        let baseline = Baseline::of(&Sample::take(&run, run.whole()).unwrap());
        for (from, to) in [(0.0, 1.0), (0.3, 0.4), (0.38, 0.48), (0.8, 0.9)] {
            let window = TimeRange::new(run.whole().at(from), run.whole().at(to));
            let mut outliers = Standing::of(&Sample::take(&run, window).unwrap(), &baseline).outliers;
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
