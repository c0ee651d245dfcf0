//! Turns collected messages, collective calls and events into the rows of the store.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

use super::layout::Layout;
use super::{Builder, LaneId, Line};
use crate::run::grid_inference::Pair;
use crate::run::records::MessageEnd;
use crate::run::{Collective, Event, Nanos};

/// Enough for every neighbour in four dimensions. It keeps all-to-all runs from costing ranks².
const MOST_PARTNERS: usize = 96;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RawMessage {
    pub time: Nanos,
    pub peer_time: Nanos,
    /// One more than the size, or 0 if that is unknown.
    size_code: u64,
    /// 24 bits of the peer's lane, and 40 of line.
    packed: u64,
}

impl RawMessage {
    pub fn new(time: Nanos, (peer, peer_time): (LaneId, Nanos), bytes: Option<u64>, line: Line) -> Self {
        let size_code = bytes.map_or(0, |bytes| bytes.saturating_add(1));
        Self { time, peer_time, size_code, packed: line << 24 | u64::from(peer.0) & 0xff_ffff }
    }

    pub fn peer_lane(&self) -> u32 {
        self.packed as u32 & 0xff_ffff
    }

    pub fn line(&self) -> Line {
        self.packed >> 24
    }

    /// Whether this end, on `lane`, is of an arrow that [is no message](Builder::doubt_arrows_within_a_process).
    pub fn is_other_link(&self, lane: u32, builder: &Builder) -> bool {
        builder.doubts_inner_arrows
            && self.size_code == 0
            && builder.process_of(lane) == builder.process_of(self.peer_lane())
    }
}

/// One processor's messages in one direction. Those whose peer is no processor go to `lost`.
pub(super) fn message_row(
    mut messages: Vec<RawMessage>,
    layout: &Layout,
    origin: Nanos,
    mut lost: impl FnMut(&RawMessage),
) -> Vec<MessageEnd> {
    // Messages need not be matched in the order of their places.
    messages.sort_by_key(|message| (message.time, message.line()));
    let (mut count_so_far, mut bytes_so_far) = (0_u32, 0_u64);
    let end = |message: RawMessage| {
        let Some(peer) = layout.processor_of[message.peer_lane() as usize] else {
            lost(&message);
            return None;
        };
        count_so_far += 1;
        bytes_so_far = bytes_so_far.saturating_add(message.size_code.saturating_sub(1));
        let (time, peer_time) = (message.time - origin, message.peer_time - origin);
        Some(MessageEnd { time, peer_time, bytes_so_far, count_so_far, peer })
    };
    messages.into_iter().filter_map(end).collect()
}

/// What the rank in `cell` sent to each of its heaviest partners.
pub(super) fn partners(cell: u32, sent: &[MessageEnd], layout: &Layout) -> Vec<Pair> {
    let mut by_cell = HashMap::default();
    let mut bytes_before = 0;
    for end in sent {
        let to = layout.processors[end.peer as usize].cell;
        let pair = by_cell.entry(to).or_insert(Pair { from: cell, to, count: 0, bytes: 0 });
        pair.count += 1;
        pair.bytes += end.bytes_so_far - std::mem::replace(&mut bytes_before, end.bytes_so_far);
    }
    let mut pairs: Vec<_> = by_cell.into_values().collect();
    pairs.sort_unstable_by_key(|pair| (std::cmp::Reverse((pair.count, pair.bytes)), pair.to));
    pairs.truncate(MOST_PARTNERS);
    pairs
}

pub(super) fn collective_row(mut calls: Vec<Collective>, origin: Nanos) -> Vec<Collective> {
    calls.sort_by_key(|call| call.enter);
    calls.into_iter().map(|call| Collective { enter: call.enter - origin, exit: call.exit - origin, ..call }).collect()
}

pub(super) fn event_row(mut events: Vec<Event>, origin: Nanos) -> Vec<Event> {
    events.sort_by_key(|event| event.time);
    events.into_iter().map(|event| Event { time: event.time - origin, ..event }).collect()
}
