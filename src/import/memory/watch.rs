//! The second play: follows a few lines, byte by byte and thread by thread.

use foldhash::HashMap;

use super::Event;
use super::cache::Caches;
use crate::run::Nanos;
use crate::run::memory::{Binner, Geometry, LineUse, Memory, MissClass, Timed};

pub(super) struct Watch {
    geometry: Geometry,
    caches: Caches,
    /// The index of each watched line, by its number.
    watched: HashMap<u64, u32>,
    uses: Binner<(u32, u32), LineUse>,
    invalidations: Binner<(u32, u32, u32), u64>,
    /// By copy, the time of its last false sharing.
    doubts: HashMap<u32, Nanos>,
}

impl Watch {
    pub fn new(memory: &Memory, threads: usize) -> Self {
        let geometry = memory.geometry;
        Self {
            geometry,
            caches: Caches::new(geometry, threads, memory.order),
            watched: memory.lines.iter().map(|line| line.address / geometry.line()).zip(0..).collect(),
            uses: Binner::default(),
            invalidations: Binner::default(),
            doubts: HashMap::default(),
        }
    }

    /// Returns how long the event's misses stall its thread.
    #[inline(always)]
    pub fn hear(&mut self, &Event { thread, time, op, address, size, .. }: &Event) -> Nanos {
        let mut stall = 0;
        for &writes in op.accesses() {
            for (line, bytes) in self.geometry.pieces(address, size) {
                let watched = self.watched.get(&line).copied();
                let outcome = self.caches.access(thread, (line, bytes), writes, |loser| {
                    if let Some(index) = watched {
                        *self.invalidations.at(time, (index, thread, loser)) += 1;
                    }
                });
                stall += outcome.miss.map_or(0, MissClass::penalty);
                let Some(index) = watched else { continue };
                let used = self.uses.at(time, (index, thread));
                used.accesses += 1;
                *if writes { &mut used.written } else { &mut used.read } |= bytes;
                if let Some(class) = outcome.miss {
                    used.misses.count(class);
                    self.doubts.extend((class == MissClass::FalseSharing).then_some((outcome.copy, time)));
                } else if let Some(time) = outcome.proves_true.then(|| self.doubts.remove(&outcome.copy)).flatten() {
                    self.uses.at(time, (index, thread)).misses.prove_true();
                }
            }
        }
        stall
    }

    /// The uses and the invalidations in a run that ends at `end`.
    pub fn finish(self, end: Nanos) -> (Timed<(u32, u32), LineUse>, Timed<(u32, u32, u32), u64>) {
        (self.uses.finish(end), self.invalidations.finish(end))
    }
}
