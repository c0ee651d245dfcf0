//! What a reader says about the things that ran: lanes, their tracks, and the job that they are part of.

use serde::{Deserialize, Serialize};

use super::{Arrivals, Builder};
use crate::run::{Band, GridShape, Kind, Nanos};

/// Something in the trace that can carry spans, counters or events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LaneId(pub(super) u32);

/// One set of spans on a lane.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TrackId(pub(super) u32);

/// What a reader knows about a lane. Lanes with spans become processors.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lane {
    /// What the trace calls it.
    pub name: String,
    /// Lanes that name the same lane here are one process, and share its grid cell.
    pub process: Option<LaneId>,
    /// For a GPU stream: a lane that has the GPU's name.
    pub device: Option<LaneId>,
    /// The number of its process, which orders the grid.
    pub rank: Option<u32>,
    /// The place of its process on the grid of [`Builder::set_topology`], if that is not the order of ranks.
    pub cell: Option<u32>,
    /// Orders the lanes of one kind in a process. The first is its main thread.
    pub order: i64,
    /// The machine that it ran on. Lanes of one host share a clock.
    pub host: Option<String>,
    /// What sort of lane it is.
    pub kind: Kind,
    /// When it came to be, if that is before its first span.
    pub began: Option<Nanos>,
    /// What it does outside spans, from when it began to its last change of state. Unless told,
    /// one that communicates and never names its computation computes there, and any other is idle.
    pub gap: Option<Band>,
    /// The lane that its last call sends to or receives from, if the trace says so before the call returns.
    pub last_peer: Option<LaneId>,
    /// What to add to all its times, for a file that states its time base after its events.
    pub time_base: Nanos,
    /// What the times of the messages that it receives may stand for.
    pub arrivals: Arrivals,
}

pub(super) struct Track {
    pub lane: LaneId,
    pub has_spans: bool,
    pub sets_band: bool,
}

impl Builder {
    /// Adds a lane.
    pub fn add_lane(&mut self, lane: Lane) -> LaneId {
        self.lanes.push(lane);
        LaneId(self.lanes.len() as u32 - 1)
    }

    /// Lets a reader add what it learns later about a lane.
    pub fn lane_mut(&mut self, lane: LaneId) -> &mut Lane {
        &mut self.lanes[lane.0 as usize]
    }

    /// The lane that stands for the process of `lane`.
    pub(super) fn process_of(&self, lane: u32) -> u32 {
        self.lanes[lane as usize].process.map_or(lane, |process| process.0)
    }

    /// Adds a set of spans to `lane`. Of several, the one that band rules know best sets the band.
    pub fn add_track(&mut self, lane: LaneId) -> TrackId {
        self.tracks.push(Track { lane, has_spans: false, sets_band: false });
        TrackId(self.tracks.len() as u32 - 1)
    }

    /// Makes `track` the one that sets its processor's band, if it gets any span.
    pub fn let_set_band(&mut self, track: TrackId) {
        self.tracks[track.0 as usize].sets_band = true;
    }

    /// The lane that `track` is on.
    pub fn lane_of(&self, track: TrackId) -> LaneId {
        self.tracks[track.0 as usize].lane
    }

    /// Gives the [gap](Lane::gap) of all lanes that have none of their own.
    pub fn set_gap(&mut self, band: Band) {
        self.gap = Some(band);
    }

    /// Gives the grid that the trace itself records. It is used if the ranks fill it.
    pub fn set_topology(&mut self, shape: GridShape) {
        self.topology = Some(shape);
    }

    /// Says how many ranks the job had, of which the trace may hold only some.
    pub fn set_job_ranks(&mut self, ranks: u32) {
        self.job_ranks = self.job_ranks.max(ranks);
    }
}
