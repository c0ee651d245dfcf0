//! Plays modelled threads through the caches, as if they had been recorded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::names::WRITTEN_SITE;
use super::symbols::{Symbol, Symbols};
use super::{Cast, Event, Op, Recording, play_twice};
use crate::run::builder::Builder;
use crate::run::memory::{Geometry, Order};
use crate::run::{Nanos, Progress, Result, limits};

/// A read, or a read and then a write.
pub struct Access {
    pub bytes: Range<u64>,
    pub modifies: bool,
    /// An index into [`Model::sites`].
    pub site: u64,
    /// How long the thread works after it, misses aside.
    pub work: Nanos,
}

/// Threads that each make as many accesses. The one whose clock is earliest makes the next.
pub struct Model<'a, F> {
    pub threads: u32,
    pub steps: u64,
    /// From a thread and its step.
    pub access: F,
    pub variables: &'a [(&'a str, Range<u64>)],
    pub sites: &'a [&'a str],
    pub progress: &'a Progress,
}

impl<F: Fn(u32, u64) -> Access> Model<'_, F> {
    pub fn simulate(&self, builder: &mut Builder) -> Result<()> {
        let symbol = |(name, bytes): &(&str, Range<u64>)| Symbol {
            name: (*name).to_owned(),
            address: bytes.start,
            size: bytes.end - bytes.start,
            is_relative: false,
        };
        let symbols = Symbols { list: self.variables.iter().map(symbol).collect(), program: None };
        let threads = (0..self.threads).map(|thread| format!("thread {thread}")).collect();
        let sites = self.sites.iter().map(|&site| site.to_owned()).collect();
        let cast = Cast { threads, sites, order: Order::Listed, base: 0 };
        play_twice(self, &cast, &symbols, Geometry::default(), builder)
    }
}

impl<F: Fn(u32, u64) -> Access> Recording for Model<'_, F> {
    fn play(&self, mut listener: impl FnMut(&Event) -> Result<Nanos>) -> Result<()> {
        let mut turns: BinaryHeap<_> = (0..self.threads).map(|thread| Reverse((0, thread, 0))).collect();
        let mut done = 0_u64;
        while let Some(Reverse((time, thread, step))) = turns.pop() {
            if time >= limits::DURATION {
                return Err(limits::TOO_LONG);
            }
            if step == self.steps {
                listener(&Event { thread, time: time - 1, op: Op::Compute, address: 0, size: 0, code: 0 })?;
                continue;
            }
            let Access { bytes, modifies, site, work } = (self.access)(thread, step);
            let (op, size) = (if modifies { Op::Modify } else { Op::Read }, bytes.end - bytes.start);
            let stall = listener(&Event { thread, time, op, address: bytes.start, size, code: WRITTEN_SITE + site })?;
            turns.push(Reverse(((time + 1 + stall).saturating_add(work), thread, step + 1)));
            done += 1;
            if done.is_multiple_of(1 << 16) {
                self.progress.report("Simulating", done, u64::from(self.threads) * self.steps)?;
            }
        }
        Ok(())
    }
}
