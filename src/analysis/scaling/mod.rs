//! How a program scales over a series of runs: its speed-up, and POP's factors that explain it.

mod counters;
mod factor;

use std::collections::BTreeMap;

use serde::Serialize;

use self::counters::{CYCLES, INSTRUCTIONS, useful_count};
pub use self::factor::Factor;
use super::diagnosis::wording::times;
use super::{Actors, Characteristics, Pop, Scope, run_letter};
use crate::run::text::{counted, grouped, percent};
use crate::run::{Result, Run};

/// A factor above this limits nothing.
const NO_LIMIT: f64 = 0.97;

/// Whether runs with these numbers of processors are better seen as a series than as a pair.
pub fn is_series(runs: &[&Run]) -> bool {
    runs.len() > 2 || runs.iter().any(|run| run.processors().len() != runs[0].processors().len())
}

/// What is measured of each run of a series by itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunFigures {
    processors: usize,
    duration_s: f64,
    pop: Pop,
    instructions: Option<f64>,
    cycles: Option<f64>,
}

impl RunFigures {
    /// Those of all of `run`, or of one `region`, for which counters are not read. It replays the run.
    pub fn of(run: &Run, region: Option<&str>) -> Result<Self> {
        let actors = Actors::of(run);
        let scope = Scope { region: region.map(str::to_owned), ..Scope::whole(run) };
        let Characteristics { processors, execution_s, pop, .. } = Characteristics::of(run, &actors, &scope)?;
        let count = |names| if region.is_some() { Ok(None) } else { useful_count(run, &actors, names) };
        Ok(Self {
            processors,
            duration_s: execution_s,
            pop,
            instructions: count(INSTRUCTIONS)?,
            cycles: count(CYCLES)?,
        })
    }

    /// The time of useful computing, summed over processors.
    fn useful_s(&self) -> Option<f64> {
        Some(self.pop.parallel? * self.duration_s * self.processors as f64)
    }

    fn ipc(&self) -> Option<f64> {
        ratio(self.instructions, self.cycles)
    }

    fn frequency(&self) -> Option<f64> {
        ratio(self.cycles, self.useful_s())
    }
}

fn ratio(part: Option<f64>, whole: Option<f64>) -> Option<f64> {
    Some(part? / whole?).filter(|ratio| ratio.is_finite())
}

/// One run of a series.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScaledRun {
    /// Its letter.
    pub run: char,
    /// The threads or GPUs that share its work.
    pub processors: usize,
    /// How long it takes.
    pub duration_s: f64,
    /// How much more work it does in a second than the smallest run.
    pub speed_up: Option<f64>,
    /// How many times as many processors it has.
    pub ideal: f64,
    /// Each factor, as a fraction.
    pub efficiency: BTreeMap<Factor, Option<f64>>,
}

impl ScaledRun {
    fn of(run: char, own: &RunFigures, base: &RunFigures, is_weak: bool) -> Self {
        let ideal = own.processors as f64 / base.processors.max(1) as f64;
        let work = if is_weak { ideal } else { 1.0 };
        let saving = |cost: fn(&RunFigures) -> Option<f64>| ratio(cost(base).map(|cost| cost * work), cost(own));
        let computation = saving(RunFigures::useful_s);
        let value = |factor| match factor {
            Factor::Global => own.pop.parallel.zip(computation).map(|(parallel, computation)| parallel * computation),
            Factor::Parallel => own.pop.parallel,
            Factor::LoadBalance => own.pop.load_balance,
            Factor::Communication => own.pop.communication,
            Factor::Serialisation => own.pop.serialisation,
            Factor::Transfer => own.pop.transfer,
            Factor::Computation => computation,
            Factor::Instructions => saving(|figures| figures.instructions),
            Factor::Ipc => ratio(own.ipc(), base.ipc()),
            Factor::Frequency => ratio(own.frequency(), base.frequency()),
        };
        Self {
            run,
            processors: own.processors,
            duration_s: own.duration_s,
            speed_up: saving(|figures| Some(figures.duration_s)).filter(|&speed_up| speed_up > 0.0),
            ideal,
            efficiency: Factor::ALL.map(|factor| (factor, value(factor))).into(),
        }
    }

    /// The value of `factor`, if the run gives it.
    pub fn factor(&self, factor: Factor) -> Option<f64> {
        self.efficiency[&factor]
    }

    /// Its lowest factor among those that are no product of others. Computation counts as one, having parts only
    /// where there are counters.
    fn limit(&self) -> Option<Factor> {
        let is_split = self.factor(Factor::Transfer).is_some();
        let parts = if is_split { &[Factor::Serialisation, Factor::Transfer][..] } else { &[Factor::Communication] };
        let all = [Factor::LoadBalance, Factor::Computation].iter().chain(parts);
        let low = all.filter_map(|&factor| Some((factor, self.factor(factor).filter(|&value| value < NO_LIMIT)?)));
        low.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(factor, _)| factor)
    }
}

/// A series of runs. Its fields are those of `scaling` in `compare --json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScalingStudy {
    /// How well it scales and why not better, in one sentence.
    pub verdict: String,
    /// Whether the work grows with the processors.
    pub weak: bool,
    /// The lowest factor of the largest run, unless all are high.
    pub limit: Option<Factor>,
    /// From the fewest processors to the most. Each is measured against the first.
    pub runs: Vec<ScaledRun>,
}

impl ScalingStudy {
    /// From the `figures` of one run or more, in the order of their letters.
    pub fn of(figures: &[RunFigures], weak: bool) -> Self {
        let mut order: Vec<_> = figures.iter().enumerate().collect();
        order.sort_by_key(|(_, figures)| figures.processors);
        let scaled = |&(index, own): &(usize, _)| ScaledRun::of(run_letter(index), own, order[0].1, weak);
        let runs: Vec<_> = order.iter().map(scaled).collect();
        let (first, last) = (&runs[0], &runs[runs.len() - 1]);
        Self { verdict: verdict(first, last, weak), weak, limit: last.limit(), runs }
    }

    /// The factors that any run gives.
    pub fn factors(&self) -> impl Iterator<Item = Factor> {
        Factor::ALL.into_iter().filter(|&factor| self.runs.iter().any(|run| run.factor(factor).is_some()))
    }
}

fn verdict(first: &ScaledRun, last: &ScaledRun, is_weak: bool) -> String {
    let speed_up = last.speed_up.map_or("unknown".to_owned(), times);
    let most = counted(last.processors as u64, "processor");
    let speed = if first.processors == last.processors {
        format!("From {} to {}, both on {most}, the speed-up is {speed_up}", first.run, last.run)
    } else {
        let (fewest, scaled) = (grouped(first.processors as u64), if is_weak { "scaled " } else { "" });
        format!("From {fewest} to {most} the {scaled}speed-up is {speed_up} of an ideal {}", times(last.ideal))
    };
    match last.limit().and_then(|limit| Some((limit, last.factor(limit)?))) {
        Some((limit, value)) => {
            format!("{speed}, limited by {} ({}): {}.", limit.title(), percent(value), limit.about())
        }
        None if last.factor(Factor::Global).is_some() => format!("{speed}, and no factor holds it back."),
        None => format!("{speed}."),
    }
}
