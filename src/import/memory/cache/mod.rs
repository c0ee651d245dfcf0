//! A private LRU cache for each thread, kept coherent by MESI, and the class of each miss after Hill and Dubois.

mod copies;

use foldhash::HashMap;

use self::copies::{Copies, NONE, State};
use crate::run::memory::{ByteMask, Geometry, MissClass, Order};

/// In an estimated order, threads that use the same bytes often take a line from each other just before they get to
/// those. So after true sharing, this many misses of that thread on that line are not called false.
const DOUBTFUL_MISSES: u8 = 4;

/// What became of an access to one line.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    /// A number for this thread's copy of this line.
    pub copy: u32,
    pub miss: Option<MissClass>,
    /// Whether it shows that the copy's last miss, called false sharing, was true sharing after all.
    pub proves_true: bool,
}

/// A line's number and its copy, which is [`NONE`] in an empty way.
type Way = (u64, u32);

pub(super) struct Caches {
    geometry: Geometry,
    sets: u64,
    doubtful_misses: u8,
    /// For each thread its sets in turn, each with its most recently used way first.
    ways: Vec<Vec<Way>>,
    copies: Copies,
    /// The first copy of each line, by its number.
    lines: HashMap<u64, u32>,
    pub upgrades: u64,
}

impl Caches {
    pub fn new(geometry: Geometry, threads: usize, order: Order) -> Self {
        let capacity = (geometry.size() / geometry.line()) as usize;
        Self {
            geometry,
            sets: geometry.sets(),
            doubtful_misses: if matches!(order, Order::Interleaved | Order::Synchronised) {
                DOUBTFUL_MISSES
            } else {
                0
            },
            ways: (0..threads).map(|_| vec![(0, NONE); capacity]).collect(),
            copies: Copies::new(threads, capacity),
            lines: HashMap::default(),
            upgrades: 0,
        }
    }

    /// The number of each line that was used, and the nanoseconds that its accesses and misses took.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        self.lines.iter().map(|(&line, &first)| (line, self.copies.from(first).map(|copy| copy.time).sum()))
    }

    #[inline(always)]
    fn set(&mut self, thread: u32, line: u64) -> &mut [Way] {
        let set = if self.sets.is_power_of_two() { line & (self.sets - 1) } else { line % self.sets };
        let ways = self.geometry.ways() as usize;
        &mut self.ways[thread as usize][set as usize * ways..][..ways]
    }

    /// Lets `thread` use some `bytes` of a `line`, and tells `robbed` of each thread that loses its copy.
    #[inline(always)]
    pub fn access(
        &mut self,
        thread: u32,
        (line, bytes): (u64, ByteMask),
        writes: bool,
        robbed: impl FnMut(u32),
    ) -> Outcome {
        let set = self.set(thread, line);
        let found = set.iter().position(|way| way.0 == line && way.1 != NONE);
        let (index, miss) = if let Some(way) = found {
            let hit = set[way];
            put_first(&mut set[..=way], hit);
            if writes && self.copies[hit.1].state == State::Shared {
                self.upgrades += 1;
                self.snoop(thread, line, true, robbed);
            }
            (hit.1, None)
        } else {
            let (index, class) = self.load(thread, (line, bytes), writes, robbed);
            (index, Some(class))
        };
        self.copies.touch(index);
        let copy = &mut self.copies[index];
        copy.time += 1 + miss.map_or(0, MissClass::penalty) as u64;
        if writes {
            copy.state = State::Alone;
            copy.untold |= bytes;
        }
        // Only a miss that was called false sharing leaves bytes there.
        let proves_true = copy.foreign & bytes != 0;
        if proves_true {
            (copy.foreign, copy.doubtful) = (0, self.doubtful_misses);
        }
        Outcome { copy: index, miss, proves_true }
    }

    fn load(
        &mut self,
        thread: u32,
        (line, bytes): (u64, ByteMask),
        writes: bool,
        robbed: impl FnMut(u32),
    ) -> (u32, MissClass) {
        let (own, is_shared) = self.snoop(thread, line, writes, robbed);
        let index = own.unwrap_or_else(|| self.copies.add(thread, self.lines.entry(line).or_insert(NONE)));
        let copy = &mut self.copies[index];
        let class = match copy.state {
            _ if own.is_none() => MissClass::Cold,
            State::Invalidated if copy.foreign & bytes == 0 && copy.doubtful == 0 => MissClass::FalseSharing,
            State::Invalidated => {
                copy.doubtful = if copy.foreign & bytes == 0 { copy.doubtful - 1 } else { self.doubtful_misses };
                MissClass::TrueSharing
            }
            _ if copy.is_recent => MissClass::Conflict,
            _ => MissClass::Capacity,
        };
        if class != MissClass::FalseSharing {
            copy.foreign = 0;
        }
        copy.state = if is_shared { State::Shared } else { State::Alone };
        let (_, evicted) = put_first(self.set(thread, line), (line, index));
        self.copies[evicted].state = State::Evicted;
        (index, class)
    }

    /// Tells every copy of `line` what was written since the last time, and shares or invalidates those of other
    /// threads. Returns the copy of `thread`, and whether another still holds the line.
    fn snoop(&mut self, thread: u32, line: u64, writes: bool, mut robbed: impl FnMut(u32)) -> (Option<u32>, bool) {
        let mut next = self.lines.get(&line).copied().unwrap_or(NONE);
        // A thread can only write after a snoop, so at most one has anything to tell.
        let teller = self.copies.from(next).find(|copy| copy.untold != 0);
        let (writer, written) = teller.map_or((thread, 0), |copy| (copy.thread, copy.untold));
        let (mut own, mut is_shared) = (None, false);
        while next != NONE {
            let (index, copy) = (next, &mut self.copies[next]);
            let holder = copy.thread;
            (next, copy.untold) = (copy.next, 0);
            copy.foreign |= if holder == writer { 0 } else { written };
            match copy.state {
                _ if holder == thread => own = Some(index),
                State::Evicted | State::Invalidated => {}
                _ if writes => {
                    copy.state = State::Invalidated;
                    let set = self.set(holder, line);
                    let way = set.iter().position(|way| way.1 == index).unwrap_or(0);
                    set[way] = (0, NONE);
                    set[way..].rotate_left(1);
                    robbed(holder);
                }
                _ => (copy.state, is_shared) = (State::Shared, true),
            }
        }
        (own, is_shared)
    }
}

/// Moves `ways` back by one to put `way` first, and returns the one that drops out.
#[inline(always)]
fn put_first(ways: &mut [Way], way: Way) -> Way {
    ways.iter_mut().fold(way, |moved, place| std::mem::replace(place, moved))
}
