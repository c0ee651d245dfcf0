//! What each thread knows of each line that it ever held, and the fully associative cache that tells conflict from
//! capacity.

use std::ops::{Index, IndexMut};

use crate::run::memory::ByteMask;

/// The index of a copy that stands for none.
pub(super) const NONE: u32 = 0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Evicted,
    Invalidated,
    Shared,
    /// Exclusive or modified, which differ only in what an eviction writes back.
    Alone,
}

#[derive(Default)]
pub(super) struct LineCopy {
    /// The bytes that other threads wrote and this one has not needed yet.
    pub foreign: ByteMask,
    /// The bytes that it wrote and the other copies have not been told of.
    pub untold: ByteMask,
    /// The nanoseconds that its accesses and misses took.
    pub time: u64,
    pub thread: u32,
    /// Another copy of the same line.
    pub next: u32,
    older: u32,
    newer: u32,
    pub state: State,
    /// How many of its next misses count as true sharing whatever their bytes.
    pub doubtful: u8,
    /// Whether a fully associative cache of the same size would hold it.
    pub is_recent: bool,
}

/// After [`NONE`] comes an anchor for each thread, in a ring with its recent copies in the order of their use.
pub(super) struct Copies {
    all: Vec<LineCopy>,
    /// For each thread, how many more copies its ring takes.
    room: Vec<usize>,
}

impl Copies {
    pub fn new(threads: usize, capacity: usize) -> Self {
        let anchor = |index| LineCopy { older: index, newer: index, ..LineCopy::default() };
        Self { all: (0..=threads as u32).map(anchor).collect(), room: vec![capacity; threads] }
    }

    /// Adds a copy in front of the `first` of its line.
    pub fn add(&mut self, thread: u32, first: &mut u32) -> u32 {
        let index = self.all.len() as u32;
        self.all.push(LineCopy { thread, next: std::mem::replace(first, index), ..LineCopy::default() });
        index
    }

    /// The copies of a line, from its `first` on.
    pub fn from(&self, first: u32) -> impl Iterator<Item = &LineCopy> {
        let copy = |index| (index != NONE).then(|| &self[index]);
        std::iter::successors(copy(first), move |before| copy(before.next))
    }

    /// Makes a copy the most recent of its thread.
    #[inline(always)]
    pub fn touch(&mut self, index: u32) {
        let thread = self[index].thread;
        let anchor = thread + 1;
        if self[index].is_recent {
            self.unlink(index);
        } else if self.room[thread as usize] == 0 {
            self.unlink(self[anchor].newer);
        } else {
            self.room[thread as usize] -= 1;
        }
        let latest = std::mem::replace(&mut self[anchor].older, index);
        self[latest].newer = index;
        let copy = &mut self[index];
        (copy.older, copy.newer, copy.is_recent) = (latest, anchor, true);
    }

    #[inline(always)]
    fn unlink(&mut self, index: u32) {
        let LineCopy { older, newer, .. } = self[index];
        self[index].is_recent = false;
        self[older].newer = newer;
        self[newer].older = older;
    }
}

impl Index<u32> for Copies {
    type Output = LineCopy;

    #[inline(always)]
    fn index(&self, index: u32) -> &LineCopy {
        &self.all[index as usize]
    }
}

impl IndexMut<u32> for Copies {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut LineCopy {
        &mut self.all[index as usize]
    }
}
