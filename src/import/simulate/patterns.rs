//! The simulated programs: what each rank does next.

use serde::{Deserialize, Serialize};

use super::Simulation;
use super::ranks::{Plan, Step};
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
    /// Threads that each read items and add them to a counter of their own, through simulated caches.
    Counters,
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(clap::ValueEnum::to_possible_value(self).unwrap_or_default().get_name())
    }
}

/// The size of the message by which a master dismisses a worker.
const STOP_BYTES: u64 = 0;
const RESULT_BYTES: u64 = 1024;

/// Plans one piece of one turn of one rank. Each pattern returns whether another turn follows.
pub(super) struct Planner<'a> {
    pub simulation: &'a Simulation,
    pub rank: u32,
    pub is_slow: bool,
    pub turn: u64,
    pub piece: u32,
    pub plan: &'a mut Plan,
}

impl Planner<'_> {
    pub fn plan(&mut self, last_received: Option<Delivery>) -> bool {
        match self.simulation.pattern {
            Pattern::Stencil => self.stencil(),
            Pattern::Wavefront => self.wavefront(),
            Pattern::MasterWorker if self.rank == 0 => self.master(last_received),
            Pattern::MasterWorker => self.worker(last_received),
            Pattern::AllToAll => self.all_to_all(),
            Pattern::Counters => unreachable!("threads are no ranks"),
        }
    }

    fn pieces(&self) -> u32 {
        self.simulation.pieces.unwrap_or(1)
    }

    fn work_in(&mut self, step: Step, iteration: u64, weight: f64) {
        let &mut Self { simulation, rank, is_slow, turn, .. } = self;
        let usual = weight * simulation.work_ms_of(rank) * 1e6;
        let time = simulation.varied(usual, simulation.noise(rank, turn, 0), is_slow, iteration);
        self.plan.push_back((step, Action::Work(time)));
    }

    fn work(&mut self, iteration: u64, weight: f64) {
        self.work_in(Step::Compute, iteration, weight);
    }

    /// Sends the present piece of the message for `to`.
    fn send(&mut self, step: Step, to: u32) {
        let Simulation { domain, grid, bytes, .. } = self.simulation;
        let whole = domain.as_ref().map_or((*bytes).into(), |domain| domain.face_bytes([self.rank, to], grid) as u64);
        let before = |piece: u32| whole * u64::from(piece) / u64::from(self.pieces());
        let bytes = before(self.piece + 1) - before(self.piece);
        self.plan.push_back((step, Action::Send { to, bytes }));
    }

    fn neighbours(&self, steps: &[i32]) -> Vec<u32> {
        let grid = &self.simulation.grid;
        let along = |axis| steps.iter().filter_map(move |&step| grid.neighbour(self.rank, axis, step));
        (0..grid.sizes().len()).flat_map(along).collect()
    }

    fn has_iteration_after(&self, iteration: u64) -> bool {
        iteration + 1 < self.simulation.iterations.into()
    }

    fn serial_and_shared_work(&mut self) {
        let serial = self.simulation.serial.unwrap_or(0.0);
        if serial > 0.0 {
            if self.rank == 0 {
                self.work_in(Step::Serial, self.turn, serial * f64::from(self.simulation.grid.cells()));
            }
            self.plan.push_back((Step::Barrier, Action::Collective(0)));
        }
        self.work(self.turn, 1.0 - serial);
    }

    fn stencil(&mut self) -> bool {
        if self.piece == 0 {
            self.serial_and_shared_work();
        }
        let neighbours = self.neighbours(&[-1, 1]);
        for &neighbour in &neighbours {
            self.send(Step::Isend, neighbour);
        }
        self.plan.push_back((Step::Waitall, Action::Receive(neighbours)));
        if self.piece + 1 == self.pieces() && (self.turn + 1).is_multiple_of(self.simulation.sum_every.into()) {
            self.plan.push_back((Step::Allreduce, Action::Collective(8)));
        }
        self.has_iteration_after(self.turn)
    }

    fn wavefront(&mut self) -> bool {
        for upstream in self.neighbours(&[-1]) {
            self.plan.push_back((Step::Recv, Action::Receive(vec![upstream])));
        }
        self.work(self.turn, f64::from(self.pieces()).recip());
        for downstream in self.neighbours(&[1]) {
            self.send(Step::Send, downstream);
        }
        self.has_iteration_after(self.turn)
    }

    /// A turn is one exchange, so that a plan stays short however many ranks there are.
    fn all_to_all(&mut self) -> bool {
        let ranks = self.simulation.grid.cells();
        let (iteration, distance) = (self.turn / u64::from(ranks), (self.turn % u64::from(ranks)) as u32);
        if distance > 0 {
            self.send(Step::Isend, (self.rank + distance) % ranks);
            self.plan.push_back((Step::Recv, Action::Receive(vec![(self.rank + ranks - distance) % ranks])));
        } else if self.piece == 0 {
            self.work(iteration, 1.0);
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
                self.work(self.turn - 1, 0.5 + self.simulation.noise(self.rank, self.turn, 1));
                self.plan.push_back((Step::Send, Action::Send { to: 0, bytes: RESULT_BYTES }));
            }
            None => {}
        }
        self.plan.push_back((Step::Recv, Action::Receive(vec![0])));
        true
    }
}
