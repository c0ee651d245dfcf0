//! An axis with round ticks.

/// A range of values and its ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The lowest value.
    pub low: f64,
    /// The highest value.
    pub high: f64,
    /// Whether it is logarithmic. What is not positive then lies at its low end.
    pub is_log: bool,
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
            return Self { low, high, is_log: false, step };
        }
        Self { low: if low < 0.0 { low - step } else { (low - step).max(0.0) }, high: high + step, is_log: false, step }
    }

    /// A logarithmic scale that holds the positive `low` and `high`, with at least two ticks.
    pub fn logarithmic(low: f64, high: f64) -> Self {
        let low = low.max(high * 1e-12);
        let below = Some(Self::round_step(low))
            .filter(|&round| round <= low * 1.001)
            .unwrap_or(Self::round_step(Self::round_step(low) / 2.6));
        Self { low: below, high: Self::round_step(high.max(below * 1.01)), is_log: true, step: 1.0 }
    }

    /// Where `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f32 {
        let share = if self.is_log {
            (value.max(self.low) / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        };
        share.clamp(0.0, 1.0) as f32
    }

    /// The values of the ticks.
    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        let whole = |low: f64, high: f64| (low - 1e-9).ceil() as i64..=(high + 1e-9).floor() as i64;
        if !self.is_log {
            let indexes = whole(self.low / self.step, self.high / self.step);
            return indexes.map(|index| index as f64 * self.step).collect::<Vec<_>>().into_iter();
        }
        let decades = (self.high / self.low).log10();
        let factors = if decades < 2.5 { &[1.0, 2.0, 5.0][..] } else { &[1.0] };
        let powers = whole(self.low.log10() - 1.0, self.high.log10()).step_by((decades / 6.0).ceil().max(1.0) as usize);
        let ticks = powers.flat_map(|power| factors.iter().map(move |factor| factor * 10_f64.powi(power as i32)));
        ticks.filter(|tick| (self.low * 0.999..=self.high * 1.001).contains(tick)).collect::<Vec<_>>().into_iter()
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

    #[test]
    fn a_log_scale_gives_each_factor_the_same_room() {
        let scale = Scale::logarithmic(1.2, 9000.0);
        assert_eq!(scale.ticks().collect::<Vec<_>>(), [1.0, 10.0, 100.0, 1000.0, 10000.0]);
        assert_eq!([0.0, 10.0, 100.0].map(|value| (scale.share(value) * 100.0).round() as u32), [0, 25, 50]);
        assert_eq!(Scale::logarithmic(3.0, 4.0).ticks().collect::<Vec<_>>(), [2.0, 5.0]);
    }
}
