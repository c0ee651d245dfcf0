//! Makes runs with no trace at hand: well-known programs on a modelled machine.

mod patterns;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use self::patterns::Pattern;
use self::patterns::{Rank, Step};
use crate::run::builder::{Builder, Lane, LaneId, RegionId, TrackId};
use crate::run::dependency::{self, Action, Delivery, Network, Program};
use crate::run::text::serde_as_text;
use crate::run::{BandRules, Block, Error, GridShape, NamedBlock, Progress, Result, TimeRange};

/// About 100 GB as a store.
const MOST_STEPS: usize = 2_000_000_000;

/// The iterations from the first number up to the second, written `10:20`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Iterations(pub Range<u32>);

impl FromStr for Iterations {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok();
        let range = text.split_once(':').and_then(|(from, to)| Some(number(from)?..number(to)?));
        let range = range.filter(|range| !range.is_empty());
        range.map(Self).ok_or_else(|| format!("{text:?} is not a range of iterations such as 10:20"))
    }
}

impl std::fmt::Display for Iterations {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.0.start, self.0.end)
    }
}

serde_as_text!(Iterations);

/// A program, its size, its fault and its network. The same values always give the same run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Simulation {
    /// The program.
    pub pattern: Pattern,
    /// The grid of ranks, such as 8x8x8, 32 or dp=8,tp=4.
    #[arg(long, default_value_t = Self::default().grid)]
    pub grid: GridShape,
    /// How often each rank works.
    #[arg(long, default_value_t = Self::default().iterations, value_name = "N")]
    pub iterations: u32,
    /// Who is slow: `rank:17`, `plane:z=3` or `block:x=2-3,y=4-6,z=1-2`.
    #[arg(long, value_name = "WHO")]
    pub slow: Option<NamedBlock>,
    /// How many times as long the slow ranks work.
    #[arg(long, default_value_t = Self::default().factor)]
    pub factor: f64,
    /// Limits the fault to the iterations from FROM up to, but without, TO.
    #[arg(long, value_name = "FROM:TO", requires = "slow")]
    pub during: Option<Iterations>,
    /// A stencil sums over all ranks in every Nth iteration. Between sums, a delay travels from
    /// neighbour to neighbour.
    #[arg(long, default_value_t = Self::default().sum_every, value_name = "N")]
    pub sum_every: u32,
    /// The work of one iteration, in milliseconds.
    #[arg(long, default_value_t = Self::default().work_ms, value_name = "MS")]
    pub work_ms: f64,
    /// The share by which work varies at random.
    #[arg(long, default_value_t = Self::default().jitter, value_name = "SHARE")]
    pub jitter: f64,
    /// Chooses the random variation.
    #[arg(long, default_value_t = Self::default().seed, value_name = "N")]
    pub seed: u64,
    /// The size of a message.
    #[arg(long, default_value_t = Self::default().bytes, value_name = "N")]
    pub bytes: u32,
    /// The network's latency, in microseconds.
    #[arg(long, default_value_t = Self::default().latency_us, value_name = "US")]
    pub latency_us: f64,
    /// The speed of each rank's link, in gigabytes a second.
    #[arg(long, default_value_t = Self::default().bandwidth_gb, value_name = "GB")]
    pub bandwidth_gb: f64,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            pattern: Pattern::Stencil,
            grid: GridShape::new(vec![4, 4, 4]).expect("a small grid is within the limits"),
            iterations: 20,
            slow: None,
            factor: 1.5,
            during: None,
            sum_every: 1,
            work_ms: 10.0,
            jitter: 0.03,
            seed: 1,
            bytes: 32768,
            latency_us: 4.0,
            bandwidth_gb: 1.25,
        }
    }
}

impl Simulation {
    /// Says what is wrong with the values, if anything is.
    pub fn check(&self) -> Result<(), String> {
        for (name, value, range) in [
            ("iterations", self.iterations.into(), 1.0..=1e9),
            ("sum-every", self.sum_every.into(), 1.0..=1e9),
            ("factor", self.factor, 0.001..=1e6),
            ("work-ms", self.work_ms, 0.0..=1e9),
            ("jitter", self.jitter, 0.0..=1.0),
            ("latency-us", self.latency_us, 0.0..=1e9),
            ("bandwidth-gb", self.bandwidth_gb, 1e-6..=1e6),
        ] {
            if !range.contains(&value) {
                return Err(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end()));
            }
        }
        if let Some(during) = self.during.as_ref().filter(|during| during.0.start >= self.iterations) {
            return Err(format!("the fault during {during} begins after the last of {} iterations", self.iterations));
        }
        if self.pattern == Pattern::MasterWorker && self.grid.cells() < 2 {
            return Err("a master needs at least one worker".to_owned());
        }
        if self.steps() > MOST_STEPS as u64 {
            return Err(format!("the run would have about {} spans, and the limit is {MOST_STEPS}", self.steps()));
        }
        self.slow_block().map(drop)
    }

    fn slow_block(&self) -> Result<Option<Block>, String> {
        self.slow.as_ref().map(|slow| slow.on(&self.grid)).transpose()
    }

    fn steps(&self) -> u64 {
        let turns = u64::from(self.grid.cells()) * u64::from(self.iterations);
        turns.saturating_mul(self.pattern.steps_per_iteration(&self.grid))
    }

    /// Runs the program. The builder that it returns is ready to finish.
    pub fn run(&self, rules: BandRules, progress: &Progress) -> Result<Builder> {
        self.check().map_err(Error::Invalid)?;
        let mut builder = Builder::new("simulated", rules);
        if self.grid.sizes().len() > 1 || matches!(self.pattern, Pattern::Stencil | Pattern::Wavefront) {
            builder.set_topology(self.grid.clone());
        }
        let slow = self.slow_block().map_err(Error::Invalid)?;
        let add_rank = |rank| {
            let lane = builder.add_lane(Lane { name: format!("rank-{rank}"), rank: Some(rank), ..Lane::default() });
            (
                lane,
                builder.add_track(lane),
                Rank::new(slow.as_ref().is_some_and(|slow| slow.contains(rank, &self.grid))),
            )
        };
        let ranks = (0..self.grid.cells()).map(add_rank).collect();
        let regions = Step::ALL.map(|step| builder.region(step.name())).to_vec();
        let mut program = Running { simulation: self, progress, builder, ranks, regions, steps_done: 0 };
        let network = Network {
            latency: (self.latency_us * 1e3).round() as i64,
            bytes_per_second: self.bandwidth_gb * 1e9,
            send_overhead: 2000,
        };
        dependency::execute(&mut program, self.grid.cells(), network)?;
        Ok(program.builder)
    }
}

struct Running<'a> {
    simulation: &'a Simulation,
    progress: &'a Progress,
    builder: Builder,
    ranks: Vec<(LaneId, TrackId, Rank)>,
    regions: Vec<RegionId>,
    steps_done: u64,
}

/// The steps that a rank has planned and not yet taken.
type Plan = VecDeque<(Step, Action)>;

impl Program for Running<'_> {
    type Label = Step;

    fn next(&mut self, rank: u32) -> Option<(Step, Action)> {
        self.ranks[rank as usize].2.next(rank, self.simulation)
    }

    fn done(&mut self, rank: u32, step: Step, during: TimeRange, received: &[Delivery]) -> Result<()> {
        let (lane, track, state) = &mut self.ranks[rank as usize];
        state.note(received);
        let (lane, track) = (*lane, *track);
        self.builder.enter(track, during.from, self.regions[step as usize], 0);
        self.builder.leave(track, during.to, 0);
        for message in received {
            let sender = (self.ranks[message.from as usize].0, message.sent);
            self.builder.message(sender, (lane, during.to), Some(message.bytes), 0);
        }
        self.steps_done += 1;
        if self.steps_done.is_multiple_of(1 << 14) {
            self.progress.report("Simulating", self.steps_done, self.simulation.steps())?;
            self.builder.relieve()?;
        }
        Ok(())
    }
}
