//! The simulated programs: what each rank does next.

use serde::{Deserialize, Serialize};

use super::{Plan, Simulation};
use crate::run::GridShape;
use crate::run::dependency::{Action, Delivery};

/// A way for ranks to depend on each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// Work, an exchange with each neighbour, and a sum over all ranks.
    Stencil,
    /// Each rank waits for those before it on every axis, works, and passes the result on.
    Wavefront,
    /// Rank 0 hands out uneven tasks one at a time, and merges each result.
    #[value(alias = "master_worker")]
    MasterWorker,
    /// Work, then every rank exchanges a message with every other.
    #[value(alias = "all_to_all")]
    AllToAll,
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(clap::ValueEnum::to_possible_value(self).unwrap_or_default().get_name())
    }
}

impl Pattern {
    /// About how many steps a rank takes in an iteration.
    pub(super) fn steps_per_iteration(self, grid: &GridShape) -> u64 {
        match self {
            Self::Stencil | Self::Wavefront => 2 * grid.sizes().len() as u64 + 3,
            Self::MasterWorker => 6,
            Self::AllToAll => 2 * u64::from(grid.cells()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Compute,
    Send,
    Isend,
    Recv,
    Waitall,
    Allreduce,
    Barrier,
}

impl Step {
    pub const ALL: [Self; 7] =
        [Self::Compute, Self::Send, Self::Isend, Self::Recv, Self::Waitall, Self::Allreduce, Self::Barrier];

    pub fn name(self) -> &'static str {
        ["compute", "MPI_Send", "MPI_Isend", "MPI_Recv", "MPI_Waitall", "MPI_Allreduce", "MPI_Barrier"][self as usize]
    }
}

/// The size of the message by which a master dismisses a worker.
const STOP_BYTES: u64 = 0;
const RESULT_BYTES: u64 = 1024;

/// How far one rank has come.
#[derive(Default)]
pub(super) struct Rank {
    plan: Plan,
    /// How many plans it has made.
    turn: u64,
    last_received: Option<Delivery>,
    finished: bool,
    is_slow: bool,
}

impl Rank {
    pub fn new(is_slow: bool) -> Self {
        Self { is_slow, ..Self::default() }
    }

    pub fn note(&mut self, received: &[Delivery]) {
        self.last_received = received.last().copied().or(self.last_received);
    }

    pub fn next(&mut self, rank: u32, simulation: &Simulation) -> Option<(Step, Action)> {
        if self.plan.is_empty() && !self.finished {
            let mut planner =
                Planner { simulation, rank, is_slow: self.is_slow, turn: self.turn, plan: &mut self.plan };
            let goes_on = match simulation.pattern {
                Pattern::Stencil => planner.stencil(),
                Pattern::Wavefront => planner.wavefront(),
                Pattern::MasterWorker if rank == 0 => planner.master(self.last_received),
                Pattern::MasterWorker => planner.worker(self.last_received),
                Pattern::AllToAll => planner.all_to_all(),
            };
            if !goes_on {
                self.plan.push_back((Step::Barrier, Action::Collective(0)));
                self.finished = true;
            }
            self.turn += 1;
        }
        self.plan.pop_front()
    }
}

/// Plans one turn of one rank. Each pattern returns whether another turn follows.
struct Planner<'a> {
    simulation: &'a Simulation,
    rank: u32,
    is_slow: bool,
    turn: u64,
    plan: &'a mut Plan,
}

impl Planner<'_> {
    /// A number from 0 up to 1 that depends only on the seed, the rank, the turn and `purpose`.
    fn noise(&self, purpose: u64) -> f64 {
        let seed = self.simulation.seed << 48 ^ u64::from(self.rank) << 24 ^ self.turn ^ purpose << 63;
        fastrand::Rng::with_seed(seed).f64()
    }

    fn work(&mut self, iteration: u64, weight: f64) {
        let Simulation { during, factor, jitter, work_ms, .. } = self.simulation;
        let is_slow = self.is_slow && during.as_ref().is_none_or(|during| during.0.contains(&(iteration as u32)));
        let varied = weight * work_ms * 1e6 * (1.0 + jitter * (2.0 * self.noise(0) - 1.0));
        let time = if is_slow { varied * factor } else { varied };
        self.plan.push_back((Step::Compute, Action::Work(time.round() as i64)));
    }

    fn send(&mut self, step: Step, to: u32) {
        self.plan.push_back((step, Action::Send { to, bytes: self.simulation.bytes.into() }));
    }

    fn neighbours(&self, steps: &[i32]) -> Vec<u32> {
        let grid = &self.simulation.grid;
        let along = |axis| steps.iter().filter_map(move |&step| grid.neighbour(self.rank, axis, step));
        (0..grid.sizes().len()).flat_map(along).collect()
    }

    fn has_iteration_after(&self, iteration: u64) -> bool {
        iteration + 1 < self.simulation.iterations.into()
    }

    fn stencil(&mut self) -> bool {
        self.work(self.turn, 1.0);
        let neighbours = self.neighbours(&[-1, 1]);
        for &neighbour in &neighbours {
            self.send(Step::Isend, neighbour);
        }
        self.plan.push_back((Step::Waitall, Action::Receive(neighbours)));
        if (self.turn + 1).is_multiple_of(self.simulation.sum_every.into()) {
            self.plan.push_back((Step::Allreduce, Action::Collective(8)));
        }
        self.has_iteration_after(self.turn)
    }

    fn wavefront(&mut self) -> bool {
        for upstream in self.neighbours(&[-1]) {
            self.plan.push_back((Step::Recv, Action::Receive(vec![upstream])));
        }
        self.work(self.turn, 1.0);
        for downstream in self.neighbours(&[1]) {
            self.send(Step::Send, downstream);
        }
        self.has_iteration_after(self.turn)
    }

    /// A turn is one exchange, so that a plan stays short however many ranks there are.
    fn all_to_all(&mut self) -> bool {
        let ranks = self.simulation.grid.cells();
        let (iteration, distance) = (self.turn / u64::from(ranks), (self.turn % u64::from(ranks)) as u32);
        if distance == 0 {
            self.work(iteration, 1.0);
        } else {
            self.send(Step::Isend, (self.rank + distance) % ranks);
            self.plan.push_back((Step::Recv, Action::Receive(vec![(self.rank + ranks - distance) % ranks])));
        }
        distance + 1 < ranks || self.has_iteration_after(iteration)
    }

    fn give_task(&mut self, to: u32, any_left: bool) {
        let bytes = if any_left { u64::from(self.simulation.bytes).max(STOP_BYTES + 1) } else { STOP_BYTES };
        self.plan.push_back((Step::Send, Action::Send { to, bytes }));
    }

    /// Merging a result takes a tenth of a task, so beyond ten workers the master holds them up.
    fn master(&mut self, result: Option<Delivery>) -> bool {
        let workers = u64::from(self.simulation.grid.cells() - 1);
        let tasks = workers * u64::from(self.simulation.iterations);
        if let Some(result) = result {
            self.work((self.turn - 1) / workers, 0.1);
            self.give_task(result.from, workers + self.turn <= tasks);
        } else {
            (1..=workers as u32).for_each(|worker| self.give_task(worker, true));
        }
        if self.turn < tasks {
            self.plan.push_back((Step::Recv, Action::ReceiveAny));
        }
        self.turn < tasks
    }

    fn worker(&mut self, task: Option<Delivery>) -> bool {
        match task {
            Some(task) if task.bytes == STOP_BYTES => return false,
            Some(_) => {
                self.work(self.turn - 1, 0.5 + self.noise(1));
                self.plan.push_back((Step::Send, Action::Send { to: 0, bytes: RESULT_BYTES }));
            }
            None => {}
        }
        self.plan.push_back((Step::Recv, Action::Receive(vec![0])));
        true
    }
}
