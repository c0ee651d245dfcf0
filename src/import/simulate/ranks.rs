//! Runs the plans of the ranks on the modelled network, and records their steps.

use std::collections::VecDeque;

use super::patterns::Planner;
use super::{Pattern, SERIAL, Simulation, TRACER};
use crate::run::builder::{Builder, Lane, LaneId, RegionId, TrackId};
use crate::run::dependency::{self, Action, Delivery, Network, Program};
use crate::run::{Nanos, Progress, Result, TimeRange};

#[derive(Clone, Copy)]
pub(super) enum Step {
    Compute,
    Send,
    Isend,
    Recv,
    Waitall,
    Allreduce,
    Barrier,
    Serial,
    Tracer,
}

/// The names of the steps that come before `Serial`. Every run has these regions.
const USUAL_STEPS: [&str; 7] =
    ["compute", "MPI_Send", "MPI_Isend", "MPI_Recv", "MPI_Waitall", "MPI_Allreduce", "MPI_Barrier"];

/// The steps that a rank has planned and not yet taken.
pub(super) type Plan = VecDeque<(Step, Action)>;

/// How far one rank has come.
#[derive(Default)]
struct Rank {
    plan: Plan,
    /// The turn and the piece of it that are planned next.
    turn: u64,
    piece: u32,
    last_received: Option<Delivery>,
    finished: bool,
    is_slow: bool,
    /// How many calls it cuts work into, and how many it has made of the present work.
    calls: u32,
    calls_made: u32,
    /// What the tracer takes to record the last step, if it has not yet.
    unrecorded: Option<Nanos>,
}

impl Rank {
    fn plan_on(&mut self, rank: u32, simulation: &Simulation) {
        let Self { is_slow, turn, piece, .. } = *self;
        let goes_on = Planner { simulation, rank, is_slow, turn, piece, plan: &mut self.plan }.plan(self.last_received);
        self.piece = (piece + 1) % simulation.pieces.unwrap_or(1);
        if self.piece == 0 {
            (self.turn, self.finished) = (turn + 1, !goes_on);
            self.plan.extend(self.finished.then_some((Step::Barrier, Action::Collective(0))));
        }
    }

    fn next(&mut self, rank: u32, simulation: &Simulation) -> Option<(Step, Action)> {
        if let Some(time) = self.unrecorded.take() {
            return Some((Step::Tracer, Action::Work(time)));
        }
        while self.plan.is_empty() && !self.finished {
            self.plan_on(rank, simulation);
        }
        self.unrecorded = simulation.event_ns.map(|event| (2.0 * event).round() as Nanos).filter(|&time| time > 0);
        // Calls are cut off one by one, so that a plan stays short however many there are.
        if let (Step::Compute, Action::Work(left)) = self.plan.front_mut()?
            && self.calls_made + 1 < self.calls
        {
            let call = *left / Nanos::from(self.calls - self.calls_made);
            (*left, self.calls_made) = (*left - call, self.calls_made + 1);
            return Some((Step::Compute, Action::Work(call)));
        }
        self.calls_made = 0;
        self.plan.pop_front()
    }
}

struct Running<'a> {
    simulation: &'a Simulation,
    progress: &'a Progress,
    builder: Builder,
    ranks: Vec<(LaneId, TrackId, Rank)>,
    regions: [RegionId; USUAL_STEPS.len()],
    steps_done: u64,
}

impl Program for Running<'_> {
    type Label = Step;

    fn next(&mut self, rank: u32) -> Option<(Step, Action)> {
        self.ranks[rank as usize].2.next(rank, self.simulation)
    }

    fn done(&mut self, rank: u32, step: Step, during: TimeRange, received: &[Delivery]) -> Result<()> {
        let &mut (lane, track, ref mut state) = &mut self.ranks[rank as usize];
        state.last_received = received.last().copied().or(state.last_received);
        let region = match step {
            Step::Serial => self.builder.region(SERIAL),
            // It counts as work, as it does in a real trace.
            Step::Tracer => self.builder.region(TRACER),
            usual => self.regions[usual as usize],
        };
        self.builder.enter(track, during.from, region, 0);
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

pub(super) fn run(simulation: &Simulation, mut builder: Builder, progress: &Progress) -> Result<Builder> {
    let Simulation { grid, slow, callers, .. } = simulation;
    if grid.sizes().len() > 1 || matches!(simulation.pattern, Pattern::Stencil | Pattern::Wavefront) {
        builder.set_topology(grid.clone());
    }
    let (is_slow, is_caller) = (simulation.members(slow.as_ref())?, simulation.members(callers.as_ref())?);
    let add_rank = |rank| {
        let lane = builder.add_lane(Lane { name: format!("rank-{rank}"), rank: Some(rank), ..Lane::default() });
        let calls = simulation.calls.filter(|_| is_caller(rank) != Some(false)).unwrap_or(1);
        (lane, builder.add_track(lane), Rank { is_slow: is_slow(rank) == Some(true), calls, ..Rank::default() })
    };
    let ranks = (0..grid.cells()).map(add_rank).collect();
    let regions = USUAL_STEPS.map(|name| builder.region(name));
    let mut program = Running { simulation, progress, builder, ranks, regions, steps_done: 0 };
    let network = Network {
        latency: (simulation.latency_us * 1e3).round() as i64,
        bytes_per_second: simulation.bandwidth_gb * 1e9,
        send_overhead: 2000,
    };
    dependency::execute(&mut program, grid.cells(), network)?;
    Ok(program.builder)
}
