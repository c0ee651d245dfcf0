//! Threads that each sum their own items into their own counter.

use super::{Simulation, USUAL_CELL_NS};
use crate::import::memory::model::{Access, Model};
use crate::run::builder::Builder;
use crate::run::{Progress, Result};

/// The size of an item and of a counter.
const WORD: u64 = 8;
/// Where the arrays begin. Both are aligned to a page, and the most counters end before the items.
const COUNTERS: u64 = 0x1000_0000;
const ITEMS: u64 = 0x4000_0000;

pub(super) fn run(simulation: &Simulation, mut builder: Builder, progress: &Progress) -> Result<Builder> {
    let (threads, items) = (simulation.grid.cells(), u64::from(simulation.iterations));
    let (apart, is_slow) = (simulation.apart.map_or(WORD, u64::from), simulation.members(simulation.slow.as_ref())?);
    let counter = |thread: u32| COUNTERS + u64::from(thread) * apart;
    let item = |thread: u32, index: u64| ITEMS + (u64::from(thread) * items + index) * WORD;
    let access = |thread: u32, step: u64| {
        let (index, site) = (step / 2, step % 2);
        let (address, work) = if site == 0 {
            let (usual, noise) = (simulation.cell_ns.unwrap_or(USUAL_CELL_NS), simulation.noise(thread, index, 0));
            (item(thread, index), simulation.varied(usual, noise, is_slow(thread) == Some(true), index))
        } else {
            (counter(thread), 0)
        };
        Access { bytes: address..address + WORD, modifies: site == 1, site, work }
    };
    let variables =
        &[("counters", COUNTERS..counter(threads - 1) + apart.max(WORD)), ("items", ITEMS..item(threads, 0))];
    let sites = &["x = items[i]", "counters[me] += x"];
    Model { threads, steps: 2 * items, access, variables, sites, progress }.simulate(&mut builder)?;
    Ok(builder)
}
