//! Pairs the sends and receives of messages.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::{LaneId, Line};
use crate::run::{Direction, Nanos};

#[derive(Clone, Copy)]
pub(super) struct Half {
    pub time: Nanos,
    /// 0 unless `is_sized`.
    pub bytes: u64,
    pub line: Line,
    pub lane: LaneId,
    pub direction: Direction,
    pub is_sized: bool,
}

/// Ends that wait for a partner.
#[derive(Default)]
pub(super) struct Matcher {
    oldest: HashMap<u64, Half>,
    /// No queue is empty. Most producers never reuse a key while it waits, and then there is none.
    later: HashMap<u64, VecDeque<Half>>,
}

impl Matcher {
    /// The end that `half` pairs with, if it has come.
    #[inline]
    pub fn offer(&mut self, key: u64, half: Half) -> Option<Half> {
        match self.oldest.entry(key) {
            Entry::Vacant(free) => _ = free.insert(half),
            Entry::Occupied(waiting) if waiting.get().direction == half.direction => {
                self.later.entry(key).or_default().push_back(half);
            }
            Entry::Occupied(mut waiting) => {
                let Some(queue) = self.later.get_mut(&key) else { return Some(waiting.remove()) };
                let next = queue.pop_front()?;
                if queue.is_empty() {
                    self.later.remove(&key);
                }
                return Some(waiting.insert(next));
            }
        }
        None
    }

    /// The direction of the ends that wait with `key`.
    pub fn waiting(&self, key: u64) -> Option<Direction> {
        self.oldest.get(&key).map(|half| half.direction)
    }

    pub fn unmatched(&self) -> impl Iterator<Item = &Half> {
        self.oldest.values().chain(self.later.values().flatten())
    }
}
