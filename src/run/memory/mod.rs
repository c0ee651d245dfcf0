//! What the cache simulator made of a trace of memory accesses. The accesses themselves are not kept.

mod geometry;
mod misses;
mod timed;

use std::ops::{AddAssign, Range};

use serde::{Deserialize, Serialize};

pub use self::geometry::{ByteMask, Geometry};
pub use self::misses::{MissClass, Misses};
pub use self::timed::{Binner, Timed};

/// Where the order of the accesses comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// The trace has their times.
    Recorded,
    /// The trace has their order, and times are modelled.
    Listed,
    /// The trace does not tell threads apart.
    Threadless,
    /// Threads ran one at a time, and were interleaved again with no knowledge of their locks.
    Interleaved,
    /// The same, keeping to the locks and barriers that the trace marks.
    Synchronised,
}

impl Order {
    /// What the user should know about the results.
    pub fn caveat(self) -> &'static str {
        match self {
            Self::Recorded => "Times are as recorded, and the cost of misses is modelled.",
            Self::Listed => "The trace has no times, so they are modelled.",
            Self::Threadless => "Times are modelled. Without --trace-sched=yes, valgrind's log counts as one thread.",
            Self::Interleaved => {
                "An estimate: valgrind ran the threads one at a time, and they were interleaved again, ignoring locks."
            }
            Self::Synchronised => {
                "An estimate: valgrind ran the threads one at a time, and they were interleaved again, keeping to locks."
            }
        }
    }
}

/// A variable, the heap blocks from one line of code, or a stretch of memory with no name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataObject {
    /// What it is called.
    pub name: String,
    /// Where it begins, or its first block does.
    pub address: u64,
    /// Its bytes, or those of its largest block.
    pub size: u64,
    /// Whether the program has a name for it.
    pub is_named: bool,
}

impl DataObject {
    /// Misses are charged to at most so many equal parts of an object.
    pub const PARTS: u64 = 16;

    /// The length of a part of `size` bytes, which is whole lines.
    pub fn part_bytes(size: u64, geometry: Geometry) -> u64 {
        size.div_ceil(Self::PARTS).max(1).next_multiple_of(geometry.line())
    }

    /// The offsets of one of its parts.
    pub fn part(&self, part: u8, geometry: Geometry) -> Range<u64> {
        let bytes = Self::part_bytes(self.size, geometry);
        bytes.saturating_mul(part.into())..bytes.saturating_mul(u64::from(part) + 1).min(self.size)
    }
}

/// One thread's reads, or its writes, of one object from one place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// An index into [`Memory::objects`].
    pub object: u32,
    /// An index into [`Memory::sites`].
    pub site: u32,
    /// The processor.
    pub thread: u32,
    /// Whether they are writes.
    pub writes: bool,
}

/// A cache line whose history is kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WatchedLine {
    /// Its first byte.
    pub address: u64,
    /// The objects that are used in it, the most used first.
    pub objects: Vec<u32>,
    /// Such as `counters+64`.
    pub name: String,
}

/// What one thread does with one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineUse {
    /// How often it reads or writes.
    pub accesses: u64,
    /// How often it misses.
    pub misses: Misses,
    /// The bytes that it reads.
    pub read: ByteMask,
    /// The bytes that it writes.
    pub written: ByteMask,
}

impl AddAssign for LineUse {
    fn add_assign(&mut self, other: Self) {
        self.accesses = self.accesses.saturating_add(other.accesses);
        self.misses += other.misses;
        self.read |= other.read;
        self.written |= other.written;
    }
}

/// The results of a simulation. Threads are processors of the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// The cache of each thread.
    pub geometry: Geometry,
    /// Where the order of accesses comes from.
    pub order: Order,
    /// Writes to a line that the writer held as shared. They are no misses.
    pub upgrades: u64,
    /// The number of different lines that were used.
    pub lines_touched: u64,
    /// The objects that were used.
    pub objects: Vec<DataObject>,
    /// Places in the code, such as `sum.c:17`.
    pub sites: Vec<String>,
    /// Each with its number of accesses.
    pub cells: Vec<(Cell, u64)>,
    /// By index into the cells, and part of the object.
    pub misses: Timed<(u32, u8), Misses>,
    /// By thread.
    pub accesses: Timed<u32, u64>,
    /// The lines that took most time, in that order.
    pub lines: Vec<WatchedLine>,
    /// By index into the lines, and thread.
    pub uses: Timed<(u32, u32), LineUse>,
    /// By index into the lines, the thread that writes, and the thread that loses its copy.
    pub invalidations: Timed<(u32, u32, u32), u64>,
}

impl Memory {
    /// The number of all reads and writes.
    pub fn all_accesses(&self) -> u64 {
        self.cells.iter().fold(0, |sum, cell| sum.saturating_add(cell.1))
    }

    /// Whether every index points at something, in a run of `processors`.
    pub(super) fn is_sound(&self, processors: usize) -> bool {
        let thread = |thread: u32| (thread as usize) < processors;
        let object = |object: u32| (object as usize) < self.objects.len();
        let line = |line: u32| (line as usize) < self.lines.len();
        let cell = |cell: &Cell| object(cell.object) && thread(cell.thread) && (cell.site as usize) < self.sites.len();
        self.cells.iter().all(|entry| cell(&entry.0))
            && self.lines.iter().all(|line| line.objects.iter().copied().all(object))
            && self.misses.is_sound(|(cell, part)| (cell as usize) < self.cells.len() && part < DataObject::PARTS as u8)
            && self.accesses.is_sound(thread)
            && self.uses.is_sound(|key| line(key.0) && thread(key.1))
            && self.invalidations.is_sound(|key| line(key.0) && thread(key.1) && thread(key.2))
    }
}
