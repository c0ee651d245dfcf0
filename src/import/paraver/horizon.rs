//! How far the records have come, and where a trace that was cut ends.
//!
//! Records are in the order of their beginnings, so states and messages reach ahead of the file's position.
//! They wait here, as a cut would end the run before they do.

use std::collections::VecDeque;

use crate::run::builder::{Builder, LaneId, Line, RegionId, TrackId};
use crate::run::{Nanos, RepairKind};

/// Records that stop within one part in so many of the header's length are all there.
const TOLERANCE: Nanos = 50;
const MOST_WAITING_MESSAGES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct State {
    pub track: TrackId,
    pub begin: Nanos,
    pub end: Nanos,
    pub region: RegionId,
    pub line: Line,
}

impl State {
    #[inline(always)]
    pub fn add(self, builder: &mut Builder) {
        builder.span(self.track, self.begin, Some(self.end), self.region, self.line);
    }
}

pub(super) struct Message {
    pub from: (LaneId, Nanos),
    pub to: (LaneId, Nanos),
    pub bytes: Option<u64>,
    pub line: Line,
}

#[derive(Default)]
pub(super) struct Horizon {
    /// The latest beginning of a record.
    position: Nanos,
    /// The latest end of one.
    reach: Nanos,
    /// Extrae marks where each task begins and ends.
    pub running_tasks: i64,
    messages: VecDeque<Message>,
}

impl Horizon {
    #[inline(always)]
    pub fn pass(&mut self, begin: Nanos, end: Nanos) {
        self.position = self.position.max(begin);
        self.reach = self.reach.max(self.position).max(end);
    }

    #[inline(always)]
    pub fn send(&mut self, message: Message, builder: &mut Builder) {
        self.pass(message.from.1, message.to.1);
        let mut is_full = self.messages.len() == MOST_WAITING_MESSAGES;
        self.messages.push_back(message);
        while let Some(oldest) = self.messages.front().filter(|oldest| is_full || oldest.to.1 <= self.position) {
            builder.message(oldest.from, oldest.to, oldest.bytes, oldest.line);
            self.messages.pop_front();
            is_full = false;
        }
    }

    /// Whether the records stop before a run of this `length` does.
    pub fn stops_short_of(&self, length: Nanos, is_file_cut: bool) -> bool {
        self.reach < length - length / TOLERANCE || self.position < length && (is_file_cut || self.running_tasks > 0)
    }

    /// Adds what has waited. With no `length`, the run ends when the first of the threads' `last_states` does.
    pub fn finish(self, length: Option<Nanos>, last_states: &[State], builder: &mut Builder) {
        let ends_ahead = last_states.iter().map(|state| state.end).filter(|&end| end >= self.position);
        let cut = length.is_none().then(|| ends_ahead.min().unwrap_or(self.position));
        builder.see(length.or(cut).unwrap_or(0));
        let limit = cut.unwrap_or(Nanos::MAX);
        for &state in last_states {
            State { end: state.end.min(limit), ..state }.add(builder);
        }
        for Message { from, to, bytes, line } in self.messages {
            if to.1 > limit {
                builder.repair(RepairKind::SendWithoutReceive, line);
            } else {
                builder.message(from, to, bytes, line);
            }
        }
    }
}
