//! Sums of accesses and misses by object, site, thread or line.

use std::collections::BTreeMap;

use crate::run::memory::{Cell, LineUse, Memory, Misses};

/// The accesses of some cells, and their misses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Reads and writes.
    pub accesses: u64,
    /// Those that miss.
    pub misses: Misses,
    /// How many of those are writes.
    pub write_misses: u64,
}

impl Tally {
    /// The sums over the whole run for each key that `key_of` gives a cell, the dearest first.
    pub fn by<K: Ord + Copy>(memory: &Memory, key_of: impl Fn(&Cell) -> Option<K>) -> Vec<(K, Self)> {
        let mut missed = vec![Misses::default(); memory.cells.len()];
        memory.misses.all().for_each(|((cell, _), misses)| missed[cell as usize] += misses);
        let mut sums = BTreeMap::<K, Self>::new();
        for ((cell, accesses), misses) in memory.cells.iter().zip(missed) {
            let Some(sum) = key_of(cell).map(|key| sums.entry(key).or_default()) else { continue };
            sum.accesses = sum.accesses.saturating_add(*accesses);
            sum.misses += misses;
            sum.write_misses = sum.write_misses.saturating_add(if cell.writes { misses.total() } else { 0 });
        }
        let mut sums = Vec::from_iter(sums);
        sums.sort_by(|(_, a), (_, b)| b.misses.cost().total_cmp(&a.misses.cost()).then(b.accesses.cmp(&a.accesses)));
        sums
    }

    /// The sum of all cells.
    pub fn of_all(memory: &Memory) -> Self {
        Self::by(memory, |_| Some(())).pop().map(|sum| sum.1).unwrap_or_default()
    }
}

/// What each thread does with one line.
#[derive(Clone, Debug, Default)]
pub struct LineUsers(pub BTreeMap<u32, LineUse>);

impl LineUsers {
    /// Those of each watched line of `memory`, from some of its `uses`.
    pub fn of_each(memory: &Memory, uses: impl Iterator<Item = ((u32, u32), LineUse)>) -> Vec<Self> {
        let mut lines = vec![Self::default(); memory.lines.len()];
        uses.for_each(|((line, thread), used)| *lines[line as usize].0.entry(thread).or_default() += used);
        lines
    }

    /// The misses of all of them.
    pub fn misses(&self) -> Misses {
        self.0.values().map(|used| used.misses).sum()
    }
}
