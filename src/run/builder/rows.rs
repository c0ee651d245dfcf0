//! Turns collected messages, counter changes and events into the rows of the store.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;

use super::layout::Layout;
use super::repair_log::RepairLog;
use super::{LaneId, Line};
use crate::run::grid_inference::Pair;
use crate::run::records::{CounterStep, MessageEnd};
use crate::run::{Event, Nanos, RepairKind};

/// Enough for every neighbour in four dimensions. It keeps all-to-all runs from costing ranks².
const MOST_PARTNERS: usize = 96;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RawMessage {
    time: Nanos,
    peer_time: Nanos,
    bytes: u64,
    peer_lane: u32,
    line: u32,
}

impl RawMessage {
    pub fn new(time: Nanos, (peer, peer_time): (LaneId, Nanos), bytes: Option<u64>, line: Line) -> Self {
        let line = u32::try_from(line).unwrap_or(u32::MAX);
        Self { time, peer_time, bytes: bytes.unwrap_or(0), peer_lane: peer.0, line }
    }

    pub fn note_as_lost(&self, repairs: &mut RepairLog) {
        repairs.note(RepairKind::MessageWithoutProcessor, self.line.into());
    }
}

/// One processor's messages in one direction. Those whose peer is no processor go to `lost`.
pub(super) fn message_row(
    mut messages: Vec<RawMessage>,
    layout: &Layout,
    origin: Nanos,
    mut lost: impl FnMut(&RawMessage),
) -> Vec<MessageEnd> {
    messages.sort_by_key(|message| message.time);
    let (mut count_so_far, mut bytes_so_far) = (0_u32, 0_u64);
    let end = |message: RawMessage| {
        let Some(peer) = layout.processor_of[message.peer_lane as usize] else {
            lost(&message);
            return None;
        };
        count_so_far += 1;
        bytes_so_far = bytes_so_far.saturating_add(message.bytes);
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

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CounterChange {
    pub time: Nanos,
    pub value: f64,
    pub relative: u64,
}

pub(super) fn counter_row(mut changes: Vec<CounterChange>, origin: Nanos) -> Vec<CounterStep> {
    changes.sort_by_key(|change| change.time);
    let mut steps: Vec<CounterStep> = Vec::new();
    for change in changes {
        let time = change.time - origin;
        let before = steps.last().copied().unwrap_or_else(CounterStep::zeroed);
        let mut value = if change.relative == 0 { change.value } else { before.value + change.value };
        // Amounts that are added and taken away again leave rounding dust.
        if change.relative != 0 && value.abs() < change.value.abs() * 1e-12 {
            value = 0.0;
        }
        steps.pop_if(|last| last.time == time);
        steps.push(CounterStep { time, value, integral: before.integral_at(time) });
    }
    steps
}

pub(super) fn event_row(mut events: Vec<Event>, origin: Nanos) -> Vec<Event> {
    events.sort_by_key(|event| event.time);
    events.into_iter().map(|event| Event { time: event.time - origin, ..event }).collect()
}
