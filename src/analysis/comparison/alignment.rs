//! Which time of one run stands for a time of another.

use serde::{Deserialize, Serialize};

use crate::analysis::{Actors, Iterations};
use crate::run::{Nanos, Result, Run, TimeRange};

/// How the clocks of two runs are tied together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Alignment {
    /// The same time since the start.
    Time,
    /// The same share of the run.
    Share,
    /// The same share of the same iteration.
    Iteration,
}

impl Alignment {
    /// All of them, in order.
    pub const ALL: [Self; 3] = [Self::Time, Self::Share, Self::Iteration];

    /// Such as `by iteration`.
    pub fn title(self) -> &'static str {
        ["by time", "by share of the run", "by iteration"][self as usize]
    }
}

/// The start of a run, the times at which its middling actor begins each iteration, and its end.
#[derive(Clone, Debug, Default)]
pub struct Milestones(Vec<Nanos>);

impl Milestones {
    /// Those of `run`. If it has no iterations, they are its two ends.
    pub fn of(run: &Run) -> Result<Self> {
        let iterations = Iterations::of(run, &Actors::of(run))?;
        let median = |part: usize| {
            let mut starts: Vec<_> = iterations.bounds.iter().map(|bounds| bounds[part]).collect();
            let middle = starts.len() / 2;
            *starts.select_nth_unstable(middle).1
        };
        let inner = (1..iterations.count()).filter(|_| iterations.are_marked).map(median);
        Ok(Self([0].into_iter().chain(inner).chain([run.catalog().duration]).collect()))
    }

    /// The number of iterations.
    pub fn iterations(&self) -> usize {
        self.0.len().saturating_sub(2)
    }

    /// The stretch from the milestone at `index` to the next, or to the end from the `last` that counts.
    fn stretch(&self, index: usize, last: usize) -> TimeRange {
        TimeRange::new(self.0[index], self.0[if index == last { self.0.len() - 1 } else { index + 1 }])
    }

    /// The time in `other` that stands for `time` here. Iterations that only one run has count with the last that
    /// both have, so with none in common that is by share.
    pub fn time_in(&self, other: &Self, time: Nanos, alignment: Alignment) -> Nanos {
        let last = match alignment {
            Alignment::Time => return other.stretch(0, 0).clamp(time),
            Alignment::Share => 0,
            Alignment::Iteration => self.iterations().min(other.iterations()),
        };
        let index = self.0[..=last].partition_point(|&start| start < time).saturating_sub(1);
        other.stretch(index, last).at(self.stretch(index, last).share(time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_by_hand() {
        let (first, second) = (Milestones(vec![0, 10, 20, 30, 40]), Milestones(vec![0, 20, 30, 70, 80]));
        let at = |other, alignment| [0, 5, 25, 40].map(|time| first.time_in(other, time, alignment));
        assert_eq!(at(&second, Alignment::Time), [0, 5, 25, 40]);
        assert_eq!(at(&second, Alignment::Share), [0, 10, 50, 80]);
        assert_eq!(at(&second, Alignment::Iteration), [0, 10, 50, 80]);
        assert_eq!([15, 21, 35].map(|time| first.time_in(&second, time, Alignment::Iteration)), [25, 34, 75]);

        let (fewer, none) = (Milestones(vec![0, 2, 8]), Milestones(vec![0, 8]));
        assert_eq!(at(&fewer, Alignment::Iteration), [0, 1, 5, 8]);
        assert_eq!(at(&none, Alignment::Iteration), at(&none, Alignment::Share));
        assert_eq!(at(&none, Alignment::Time), [0, 5, 8, 8]);
    }
}
