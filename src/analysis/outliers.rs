//! Which processors stand clearly above the others of their kind.

use crate::run::{Kind, Run};

/// An outlier is at least this share above the median, however alike the others are.
const LEAST_EXCESS: f64 = 0.08;
/// It is also this many median deviations above: about four standard deviations of normal noise.
const LEAST_DEVIATIONS: f64 = 6.0;

/// How each processor's value compares with those of its kind.
pub struct Standing {
    /// The median of each kind.
    medians: [f64; Kind::ALL.len()],
    /// The processors that stand out, highest first.
    pub outliers: Vec<u32>,
    is_outlier: Vec<bool>,
}

/// The lower of two middle values, so that half of the processors can still stand out.
fn median(values: &mut [f64]) -> f64 {
    let middle = values.len().saturating_sub(1) / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// The median of `values`, and the value above which one stands out.
fn median_and_threshold(mut values: Vec<f64>, least_step: f64) -> (f64, f64) {
    let middle = median(&mut values);
    for value in &mut values {
        *value = (*value - middle).abs();
    }
    let noise = median(&mut values) * LEAST_DEVIATIONS;
    (middle, middle + noise.max(middle.abs() * LEAST_EXCESS).max(least_step))
}

impl Standing {
    /// Compares one value for each processor of `run`. Differences below `least_step` never count.
    pub fn of(run: &Run, values: &[f64], least_step: f64) -> Self {
        let kinds = || run.processors().iter().map(|processor| processor.kind());
        let limits = Kind::ALL.map(|kind| {
            let own = values.iter().zip(kinds()).filter(|&(_, own)| own == kind);
            median_and_threshold(own.map(|(&value, _)| value).collect(), least_step)
        });
        let stands_out = |(&value, kind): (&f64, Kind)| kind != Kind::Helper && value > limits[kind as usize].1;
        let is_outlier: Vec<_> = values.iter().zip(kinds()).map(stands_out).collect();
        let mut outliers: Vec<_> = run.processor_ids().filter(|&processor| is_outlier[processor as usize]).collect();
        outliers.sort_by(|&a, &b| values[b as usize].total_cmp(&values[a as usize]));
        Self { medians: limits.map(|(median, _)| median), outliers, is_outlier }
    }

    /// The median value of the processors of `kind`.
    pub fn median(&self, kind: Kind) -> f64 {
        self.medians[kind as usize]
    }

    /// Whether `processor` stands out.
    pub fn is_outlier(&self, processor: u32) -> bool {
        self.is_outlier[processor as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outliers(values: &[f64]) -> Vec<f64> {
        let (_, threshold) = median_and_threshold(values.to_vec(), 0.0);
        values.iter().copied().filter(|&value| value > threshold).collect()
    }

    #[test]
    fn a_slow_half_stands_out() {
        assert_eq!(outliers(&[10.0, 16.0, 10.1, 16.1]), [16.0, 16.1]);
    }

    #[test]
    fn noise_and_an_even_slope_do_not() {
        assert_eq!(outliers(&[10.0, 10.0, 10.0, 10.5]), [0.0; 0]);
        assert_eq!(outliers(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]), [0.0; 0]);
    }
}
