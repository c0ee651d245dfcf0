//! The first play: charges every miss to an object, a site, a thread and a time.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::address_map::Extent;
use super::cache::Caches;
use super::names::Names;
use super::timeline::Timeline;
use super::{Cast, Event, Op};
use crate::run::builder::Builder;
use crate::run::memory::{Binner, Cell, DataObject, Geometry, Memory, MissClass, Misses, Order, WatchedLine};
use crate::run::{Nanos, Result};

/// The lines that take most time are watched, but only so many of one object, so that others get their turn.
const MOST_WATCHED: usize = 128;
const MOST_WATCHED_IN_OBJECT: usize = 16;

/// What an instruction used last, which is nearly always what it uses next.
#[derive(Clone, Copy)]
struct Habit {
    extent: Extent,
    cell: u32,
    version: u64,
}

/// A thread's accesses in one bin of time, which are added to it together.
#[derive(Clone, Default)]
struct Burst {
    from: Nanos,
    until: Nanos,
    accesses: u64,
}

pub(super) struct Census<'a> {
    geometry: Geometry,
    caches: Caches,
    names: Names<'a>,
    timeline: Timeline<'a>,
    /// By code, thread and whether it writes.
    habits: HashMap<(u64, u32, bool), Habit>,
    cells: Vec<(Cell, u64)>,
    cell_indexes: HashMap<Cell, u32>,
    misses: Binner<(u32, u8), Misses>,
    /// By copy, where its last false sharing was charged.
    doubts: HashMap<u32, (Nanos, (u32, u8))>,
    accesses: Binner<u32, u64>,
    bursts: Vec<Burst>,
}

impl<'a> Census<'a> {
    pub fn new(
        geometry: Geometry,
        Cast { threads, order, .. }: &Cast,
        names: Names<'a>,
        builder: &'a mut Builder,
    ) -> Self {
        Self {
            geometry,
            caches: Caches::new(geometry, threads.len(), *order),
            names,
            timeline: Timeline::new(threads, builder),
            habits: HashMap::default(),
            cells: Vec::new(),
            cell_indexes: HashMap::default(),
            misses: Binner::default(),
            doubts: HashMap::default(),
            accesses: Binner::default(),
            bursts: vec![Burst::default(); threads.len()],
        }
    }

    /// Returns how long the event's misses stall its thread.
    #[inline(always)]
    pub fn hear(&mut self, event: &Event) -> Result<Nanos> {
        self.timeline.see(event);
        match event.op {
            Op::Read | Op::Write | Op::Modify | Op::Compute => {}
            Op::Allocate => self.names.allocate(event.address, event.size, event.code),
            _ => self.timeline.synchronise(event, &mut self.names)?,
        }
        Ok(event.op.accesses().iter().map(|&writes| self.access(event, writes)).sum())
    }

    #[inline(always)]
    fn access(&mut self, event: &Event, writes: bool) -> Nanos {
        let &Event { thread, time, address, code, .. } = event;
        let holds = |habit: &Habit| {
            (habit.extent.first..=habit.extent.last).contains(&address) && habit.version == self.names.addresses.version
        };
        let known = self.habits.get(&(code, thread, writes)).copied().filter(holds);
        let Habit { extent, cell, .. } = known.unwrap_or_else(|| self.learn(event, writes));
        self.cells[cell as usize].1 += 1;
        if time >= self.bursts[thread as usize].until {
            self.end_burst(thread, time);
        }
        self.bursts[thread as usize].accesses += 1;

        let mut stall = 0;
        for piece in self.geometry.pieces(address, event.size) {
            let outcome = self.caches.access(thread, piece, writes, |_| {});
            if let Some(class) = outcome.miss {
                let part = (address - extent.origin) / DataObject::part_bytes(extent.size, self.geometry);
                let key = (cell, part as u8);
                self.misses.at(time, key).count(class);
                stall += class.penalty();
                if class == MissClass::FalseSharing {
                    self.doubts.insert(outcome.copy, (time, key));
                }
            } else if let Some((time, key)) = outcome.proves_true.then(|| self.doubts.remove(&outcome.copy)).flatten() {
                self.misses.at(time, key).prove_true();
            }
        }
        stall
    }

    #[inline(never)]
    fn learn(&mut self, &Event { thread, address, code, .. }: &Event, writes: bool) -> Habit {
        let extent = self.names.addresses.find(address);
        let key = Cell { object: extent.object, site: self.names.site(code), thread, writes };
        let cell = *self.cell_indexes.entry(key).or_insert_with(|| {
            self.cells.push((key, 0));
            self.cells.len() as u32 - 1
        });
        let habit = Habit { extent, cell, version: self.names.addresses.version };
        self.habits.insert((code, thread, writes), habit);
        habit
    }

    #[cold]
    fn end_burst(&mut self, thread: u32, time: Nanos) {
        let next = Burst { from: time, until: self.accesses.end_of_bin(time), accesses: 0 };
        let Burst { from, accesses, .. } = std::mem::replace(&mut self.bursts[thread as usize], next);
        if accesses > 0 {
            *self.accesses.at(from, thread) += accesses;
        }
    }

    /// `uses` has the accesses to each object.
    fn lines_to_watch(&mut self, uses: &HashMap<u32, u64>) -> Vec<WatchedLine> {
        let mut lines: Vec<_> = self.caches.lines().map(|(line, time)| (Reverse(time), line)).collect();
        lines.sort_unstable();
        let (addresses, mut taken) = (&mut self.names.addresses, HashMap::<u32, usize>::default());
        let watch = |(_, line): (_, u64)| {
            let address = line * self.geometry.line();
            let mut inside: Vec<_> = addresses.named_within(address, address + (self.geometry.line() - 1)).collect();
            inside.retain(|extent| uses.contains_key(&extent.object));
            inside.sort_by_key(|extent| (Reverse(uses[&extent.object]), extent.origin));
            let main = inside.first().copied().unwrap_or_else(|| addresses.find(address));
            let count = taken.entry(main.object).or_default();
            *count += 1;
            (*count <= MOST_WATCHED_IN_OBJECT).then(|| {
                let mut objects: Vec<_> = [main].iter().chain(&inside).map(|extent| extent.object).collect();
                objects.dedup();
                WatchedLine { address, objects, name: addresses.name_of(address.max(main.origin)) }
            })
        };
        lines.into_iter().filter_map(watch).take(MOST_WATCHED).collect()
    }

    /// The results, in which lines have no history yet, and the end of the run.
    pub fn finish(mut self, order: Order) -> (Memory, Nanos) {
        (0..self.bursts.len() as u32).for_each(|thread| self.end_burst(thread, 0));
        let mut uses = HashMap::<u32, u64>::default();
        self.cells.iter().for_each(|(cell, accesses)| *uses.entry(cell.object).or_default() += accesses);
        let mut lines = self.lines_to_watch(&uses);

        // Most symbols are never used.
        let (mut objects, mut indexes) = (Vec::new(), HashMap::default());
        let in_cells = self.cells.iter_mut().map(|(cell, _)| &mut cell.object);
        for object in in_cells.chain(lines.iter_mut().flat_map(|line| &mut line.objects)) {
            *object = *indexes.entry(*object).or_insert_with(|| {
                objects.push(self.names.addresses.objects[*object as usize].clone());
                objects.len() as u32 - 1
            });
        }
        let end = self.timeline.finish();
        let memory = Memory {
            geometry: self.geometry,
            order,
            upgrades: self.caches.upgrades,
            lines_touched: self.caches.lines().len() as u64,
            objects,
            sites: self.names.sites,
            cells: self.cells,
            misses: self.misses.finish(end),
            accesses: self.accesses.finish(end),
            lines,
            uses: Binner::default().finish(end),
            invalidations: Binner::default().finish(end),
        };
        (memory, end)
    }
}
