//! Applies the events of each location to the builder.

use super::communicators::Communicators;
use super::definitions::Definitions;
use super::kinds::event;
use super::lanes::Processes;
use super::local::{Local, Mapped, nearest};
use super::metrics::Readings;
use super::records::{Fields, Stream, TIMESTAMP};
use super::regions::Regions;
use super::traffic::{Moment, Traffic};
use crate::run::builder::{Builder, LaneId, RegionId, TrackId};
use crate::run::{Band, Direction, Nanos, Result};

const PTHREAD: u8 = 7;

/// What is known while one location is read.
struct Thread<'a> {
    local: &'a Local,
    at: Moment,
    track: TrackId,
    depth: usize,
    last_entered: Option<RegionId>,
    collective_began: Option<(Nanos, Option<RegionId>)>,
    has_forked: bool,
    readings: Readings,
}

pub(super) struct Replay<'a> {
    definitions: &'a Definitions,
    regions: Regions,
    traffic: Traffic<'a>,
    /// Ticks count from the first that is met, as an `f64` cannot hold them whole.
    first_tick: Option<u64>,
    nanos_per_tick: f64,
}

impl<'a> Replay<'a> {
    pub fn new(definitions: &'a Definitions, processes: &'a Processes, first_tick: Option<u64>) -> Self {
        Self {
            definitions,
            regions: Regions::default(),
            traffic: Traffic::new(Communicators::new(definitions, processes), processes),
            first_tick,
            nanos_per_tick: 1e9 / definitions.ticks_per_second as f64,
        }
    }

    pub fn read_location(
        &mut self,
        stream: Stream,
        local: &Local,
        (process, lane): (u32, LaneId),
        builder: &mut Builder,
    ) -> Result<()> {
        let mut thread = Thread {
            local,
            at: Moment { process, lane, time: 0, place: 0 },
            track: builder.add_track(lane),
            depth: 0,
            last_entered: None,
            collective_began: None,
            has_forked: false,
            readings: Readings::default(),
        };
        stream.for_each(builder, |kind, fields, place, builder| {
            thread.at.place = place;
            self.apply(kind, fields, &mut thread, builder)
        })?;
        thread.readings.flush(lane, self.definitions, builder);
        Ok(())
    }

    pub fn end_process(&mut self, builder: &mut Builder) -> Result<()> {
        self.traffic.flush(builder);
        builder.relieve()
    }

    #[inline(always)]
    fn apply(&mut self, kind: u8, mut f: Fields<'_>, thread: &mut Thread<'_>, builder: &mut Builder) -> Option<()> {
        let (Thread { local, at, .. }, definitions) = (&*thread, self.definitions);
        let (local, at) = (*local, *at);
        match kind {
            TIMESTAMP => {
                let tick = local.corrected(f.fixed()?);
                let ticks = tick.wrapping_sub(*self.first_tick.get_or_insert(tick)).cast_signed();
                thread.at.time = nearest(ticks as f64 * self.nanos_per_tick);
                builder.see(thread.at.time);
            }
            event::ENTER | event::LEAVE | event::CONTEXT_ENTER | event::CONTEXT_LEAVE | event::CONTEXT_SAMPLE => {
                let region = match kind {
                    event::ENTER | event::LEAVE => local.global(Mapped::Region, f.id()?),
                    _ => *definitions.region_of_context.get(&local.global(Mapped::CallingContext, f.id()?))?,
                };
                thread.visit(kind, self.regions.get(region, definitions, at.place, builder), builder);
            }
            event::SEND | event::ISEND | event::RECEIVE | event::IRECV_DONE => {
                let direction = if kind < event::RECEIVE { Direction::Sent } else { Direction::Received };
                let peer = (f.id()?, local.global(Mapped::Communicator, f.id()?));
                self.traffic.message(
                    (direction, matches!(kind, event::SEND | event::RECEIVE)),
                    peer,
                    f,
                    at,
                    builder,
                )?;
            }
            event::IRECV_POSTED | event::COLLECTIVE_POSTED => {
                self.traffic.post(f.number()?, at.time, thread.last_entered);
            }
            event::CANCELLED => self.traffic.cancel(f.number()?),
            event::COLLECTIVE_BEGIN => thread.collective_began = Some((at.time, thread.last_entered)),
            event::COLLECTIVE_END | event::COLLECTIVE_DONE => {
                let (_operation, communicator) = (f.byte()?, local.global(Mapped::Communicator, f.id()?));
                let began = || thread.collective_began.take().unwrap_or((at.time, thread.last_entered));
                self.traffic.collective(communicator, (kind == event::COLLECTIVE_END).then(began), f, at, builder)?;
            }
            event::METRIC => thread.readings.add(local.global(Mapped::Metric, f.id()?), f, at.time, definitions)?,
            event::REMOTE_PUT..=event::REMOTE_ATOMIC => builder.count_other_link(),
            event::BUFFER_FLUSH
            | event::OMP_FORK..=event::OMP_TASK_COMPLETE
            | event::FORK..=event::THREAD_END
            | event::PROGRAM_BEGIN => thread.mark(kind, f, builder)?,
            _ => {}
        }
        Some(())
    }
}

impl Thread<'_> {
    #[inline(always)]
    fn visit(&mut self, kind: u8, region: RegionId, builder: &mut Builder) {
        let Moment { lane, time, place, .. } = self.at;
        match kind {
            event::ENTER | event::CONTEXT_ENTER => {
                (self.depth, self.last_entered) = (self.depth + 1, Some(region));
                builder.enter(self.track, time, region, place);
            }
            event::LEAVE | event::CONTEXT_LEAVE => {
                self.depth = self.depth.saturating_sub(1);
                builder.leave_region(self.track, time, region, place);
            }
            _ => builder.event(lane, time, region),
        }
    }

    /// Keeps a record of threads, tasks or locks as an event.
    #[inline(never)]
    fn mark(&mut self, kind: u8, mut f: Fields<'_>, builder: &mut Builder) -> Option<()> {
        let Moment { lane, time, .. } = self.at;
        let lock;
        let name = match kind {
            event::PROGRAM_BEGIN | event::THREAD_BEGIN => {
                builder.lane_mut(lane).began.get_or_insert(time);
                if kind == event::PROGRAM_BEGIN {
                    return Some(());
                }
                "thread begin"
            }
            event::BUFFER_FLUSH => "trace buffer flush",
            event::OMP_FORK | event::FORK => {
                self.has_forked = true;
                "fork"
            }
            event::OMP_JOIN | event::JOIN => "join",
            event::TEAM_BEGIN => {
                // A thread that only serves the teams of others sleeps between them.
                if !self.has_forked && self.depth == 0 {
                    builder.lane_mut(lane).gap = Some(Band::Idle);
                }
                "team begin"
            }
            event::TEAM_END => "team end",
            event::OMP_ACQUIRE | event::OMP_RELEASE | event::ACQUIRE | event::RELEASE => {
                // OpenMP and pthreads number their locks apart.
                let is_pthread = matches!(kind, event::ACQUIRE | event::RELEASE) && f.byte()? == PTHREAD;
                let verb = if matches!(kind, event::OMP_ACQUIRE | event::ACQUIRE) { "acquire" } else { "release" };
                lock = format!("{verb} {} {}", if is_pthread { "mutex" } else { "lock" }, f.id()?);
                &lock
            }
            event::OMP_TASK_CREATE | event::TASK_CREATE => "task create",
            event::OMP_TASK_SWITCH | event::TASK_SWITCH => "task switch",
            event::OMP_TASK_COMPLETE | event::TASK_COMPLETE => "task complete",
            event::THREAD_CREATE => "thread create",
            event::THREAD_WAIT => "thread join",
            _ => "thread end",
        };
        let name = builder.region(name);
        builder.event(lane, time, name);
        Some(())
    }
}
