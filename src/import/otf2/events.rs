//! Applies the events of each location to the builder.

use super::communicators::Communicators;
use super::definitions::Definitions;
use super::lanes::Processes;
use super::local::{Local, Mapped, nearest};
use super::metrics::Readings;
use super::records::{Fields, Stream, TIMESTAMP};
use super::regions::Regions;
use super::traffic::{Moment, Traffic};
use crate::run::builder::{Builder, LaneId, RegionId, TrackId};
use crate::run::{Band, Direction, Nanos, Result};

const ENTER: u8 = 12;
const LEAVE: u8 = 13;
const SEND: u8 = 14;
const ISEND: u8 = 15;
const IRECV_POSTED: u8 = 17;
const RECEIVE: u8 = 18;
const IRECV_DONE: u8 = 19;
const CANCELLED: u8 = 21;
const COLLECTIVE_BEGIN: u8 = 22;
const COLLECTIVE_END: u8 = 23;
const METRIC: u8 = 31;
const REMOTE_PUT: u8 = 46;
const REMOTE_ATOMIC: u8 = 48;
const FORK: u8 = 53;
const TEAM_BEGIN: u8 = 55;
const THREAD_BEGIN: u8 = 63;
const CONTEXT_ENTER: u8 = 66;
const CONTEXT_LEAVE: u8 = 67;
const CONTEXT_SAMPLE: u8 = 68;
const PROGRAM_BEGIN: u8 = 83;
const COLLECTIVE_POSTED: u8 = 85;
const COLLECTIVE_DONE: u8 = 86;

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
    pub fn new(definitions: &'a Definitions, processes: &'a Processes) -> Self {
        Self {
            definitions,
            regions: Regions::default(),
            traffic: Traffic::new(Communicators::new(definitions, processes), processes),
            first_tick: None,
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
            ENTER | LEAVE | CONTEXT_ENTER | CONTEXT_LEAVE | CONTEXT_SAMPLE => {
                let region = match kind {
                    ENTER | LEAVE => local.global(Mapped::Region, f.id()?),
                    _ => *definitions.region_of_context.get(&local.global(Mapped::CallingContext, f.id()?))?,
                };
                thread.visit(kind, self.regions.get(region, definitions, at.place, builder), builder);
            }
            SEND | ISEND | RECEIVE | IRECV_DONE => {
                let direction = if kind < RECEIVE { Direction::Sent } else { Direction::Received };
                let peer = (f.id()?, local.global(Mapped::Communicator, f.id()?));
                self.traffic.message((direction, matches!(kind, SEND | RECEIVE)), peer, f, at, builder)?;
            }
            IRECV_POSTED | COLLECTIVE_POSTED => self.traffic.post(f.number()?, at.time, thread.last_entered),
            CANCELLED => self.traffic.cancel(f.number()?),
            COLLECTIVE_BEGIN => thread.collective_began = Some((at.time, thread.last_entered)),
            COLLECTIVE_END | COLLECTIVE_DONE => {
                let (_operation, communicator) = (f.byte()?, local.global(Mapped::Communicator, f.id()?));
                let began = || thread.collective_began.take().unwrap_or((at.time, thread.last_entered));
                self.traffic.collective(communicator, (kind == COLLECTIVE_END).then(began), f, at, builder)?;
            }
            METRIC => thread.readings.add(local.global(Mapped::Metric, f.id()?), f, at.time, definitions)?,
            REMOTE_PUT..=REMOTE_ATOMIC => builder.count_other_link(),
            10 | 24..=30 | FORK..=65 | PROGRAM_BEGIN => thread.mark(kind, f, builder)?,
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
            ENTER | CONTEXT_ENTER => {
                (self.depth, self.last_entered) = (self.depth + 1, Some(region));
                builder.enter(self.track, time, region, place);
            }
            LEAVE | CONTEXT_LEAVE => {
                self.depth = self.depth.saturating_sub(1);
                builder.leave_region(self.track, time, region, place);
            }
            _ => builder.event(lane, time, region),
        }
    }

    /// Keeps a record of threads, tasks or locks as an event. Those up to 30 are OpenMP's older forms.
    #[inline(never)]
    fn mark(&mut self, kind: u8, mut f: Fields<'_>, builder: &mut Builder) -> Option<()> {
        let Moment { lane, time, .. } = self.at;
        let lock;
        let name = match kind {
            PROGRAM_BEGIN | THREAD_BEGIN => {
                builder.lane_mut(lane).began.get_or_insert(time);
                if kind == PROGRAM_BEGIN {
                    return Some(());
                }
                "thread begin"
            }
            10 => "trace buffer flush",
            24 | FORK => {
                self.has_forked = true;
                "fork"
            }
            25 | 54 => "join",
            TEAM_BEGIN => {
                // A thread that only serves the teams of others sleeps between them.
                if !self.has_forked && self.depth == 0 {
                    builder.lane_mut(lane).gap = Some(Band::Idle);
                }
                "team begin"
            }
            56 => "team end",
            26 | 27 | 57 | 58 => {
                // OpenMP and pthreads number their locks apart.
                let is_pthread = kind > 30 && f.byte()? == 7;
                let verb = if matches!(kind, 26 | 57) { "acquire" } else { "release" };
                lock = format!("{verb} {} {}", if is_pthread { "mutex" } else { "lock" }, f.id()?);
                &lock
            }
            28 | 59 => "task create",
            29 | 60 => "task switch",
            30 | 61 => "task complete",
            62 => "thread create",
            64 => "thread join",
            _ => "thread end",
        };
        let name = builder.region(name);
        builder.event(lane, time, name);
        Some(())
    }
}
