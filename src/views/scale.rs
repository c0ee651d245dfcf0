//! An axis with round ticks.

/// A range of values and its ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The lowest value.
    pub low: f64,
    /// The highest value.
    pub high: f64,
    step: f64,
}

impl Scale {
    /// The smallest of 1, 2, 5, 10, 20 … times a power of ten that is at least `least`.
    pub fn round_step(least: f64) -> f64 {
        let power = 10_f64.powf(least.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        steps.into_iter().find(|&step| step >= least * (1.0 - 1e-9)).unwrap_or(10.0 * power)
    }

    /// A scale from `low` to `high` with about five ticks, at least `least_step` apart. If the two
    /// are closer than a step, they lie in its middle.
    pub fn around(low: f64, high: f64, least_step: f64) -> Self {
        // Ticks are shown to four digits, so closer ones would read the same.
        let least = ((high - low) / 6.0).max(least_step).max(low.abs().max(high.abs()) / 500.0);
        let step = if least.is_normal() { Self::round_step(least) } else { 1.0 };
        if high - low >= step {
            return Self { low, high, step };
        }
        Self { low: if low < 0.0 { low - step } else { (low - step).max(0.0) }, high: high + step, step }
    }

    /// Where `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f32 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0) as f32
    }

    /// The values of the ticks.
    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        let (first, last) =
            ((self.low / self.step - 1e-9).ceil() as i64, (self.high / self.step + 1e-9).floor() as i64);
        (first..=last).map(|index| index as f64 * self.step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scales_are_round_and_never_empty() {
        let ticks = |low, high| Scale::around(low, high, 0.0).ticks().collect::<Vec<_>>();
        assert_eq!(ticks(3.0, 38.0), [10.0, 20.0, 30.0]);
        assert_eq!(ticks(-12.0, 9.0), [-10.0, -5.0, 0.0, 5.0]);
        assert_eq!(ticks(0.0, 0.0), [0.0, 1.0]);
        assert_eq!(ticks(500.0, 500.0), [499.0, 500.0, 501.0]);
    }
}
