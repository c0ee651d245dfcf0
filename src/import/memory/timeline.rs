//! Turns the lives of threads, and their locks and barriers, into spans and events like those of any other trace.

use foldhash::HashMap;

use super::names::Names;
use super::{Event, Op};
use crate::run::builder::{Builder, Lane, LaneId, RegionId, TrackId};
use crate::run::{Band, Nanos, Result};

const EVENTS_BETWEEN_RELIEFS: u64 = 1 << 14;

struct Thread {
    lane: LaneId,
    track: TrackId,
    first: Option<Nanos>,
    last: Nanos,
    waits_since: Option<Nanos>,
}

pub(super) struct Timeline<'a> {
    builder: &'a mut Builder,
    threads: Vec<Thread>,
    /// By the operation that ends the span or is the event, and its address.
    regions: HashMap<(u16, u64), RegionId>,
    locking: Option<RegionId>,
    events: u64,
}

impl<'a> Timeline<'a> {
    pub fn new(names: &[String], builder: &'a mut Builder) -> Self {
        let mut threads: Vec<Thread> = Vec::new();
        for (order, name) in (0..).zip(names) {
            let process = threads.first().map(|main| main.lane);
            let lane = builder.add_lane(Lane { name: name.clone(), process, order, ..Lane::default() });
            threads.push(Thread { lane, track: builder.add_track(lane), first: None, last: 0, waits_since: None });
        }
        Self { builder, threads, regions: HashMap::default(), locking: None, events: 0 }
    }

    #[inline(always)]
    pub fn see(&mut self, event: &Event) {
        let thread = &mut self.threads[event.thread as usize];
        thread.first.get_or_insert(event.time);
        thread.last = event.time;
    }

    pub fn synchronise(&mut self, event: &Event, names: &mut Names<'_>) -> Result<()> {
        let Thread { lane, track, ref mut waits_since, .. } = self.threads[event.thread as usize];
        let since = std::mem::take(waits_since).filter(|&since| since < event.time);
        let waited_in = match event.op {
            Op::LockRequest | Op::BarrierEnter | Op::Sleep => {
                *waits_since = Some(event.time);
                None
            }
            Op::LockAcquire | Op::LockRelease => {
                let region = self.region(event, names);
                self.builder.event(lane, event.time, region);
                let locking = || self.builder.region_in("waiting for a lock", Some(Band::Wait));
                (event.op == Op::LockAcquire).then(|| *self.locking.get_or_insert_with(locking))
            }
            _ => Some(self.region(event, names)),
        };
        if let Some((since, region)) = since.zip(waited_in) {
            self.builder.span(track, since, Some(event.time), region, 0);
        }
        self.events += 1;
        if self.events.is_multiple_of(EVENTS_BETWEEN_RELIEFS) { self.builder.relieve() } else { Ok(()) }
    }

    /// Locks are named as the OTF2 reader names them.
    fn region(&mut self, event: &Event, names: &mut Names<'_>) -> RegionId {
        *self.regions.entry((event.op as u16, event.address)).or_insert_with(|| {
            let object = names.addresses.name_of(event.address);
            let region = match event.op {
                Op::LockAcquire => self.builder.region(&format!("acquire lock {object}")),
                Op::LockRelease => self.builder.region(&format!("release lock {object}")),
                Op::BarrierLeave => self.builder.region_in(&format!("thread barrier {object}"), Some(Band::Wait)),
                _ => return self.builder.region_in("sleeping", Some(Band::Idle)),
            };
            let site = names.site(event.code);
            let place = names.sites[site as usize].rsplit_once(':');
            if let Some((file, Ok(line))) = place.map(|(file, line)| (file, line.parse())) {
                self.builder.set_source(region, file, line, line);
            }
            region
        })
    }

    /// Gives each thread a span for its life, and returns the end of the run.
    pub fn finish(self) -> Nanos {
        let running = self.builder.region_in("Running", Some(Band::Compute));
        self.builder.see(0);
        for thread in &self.threads {
            self.builder.span(thread.track, thread.first.unwrap_or(0), Some(thread.last + 1), running, 0);
        }
        self.threads.iter().map(|thread| thread.last + 1).max().unwrap_or(0)
    }
}
