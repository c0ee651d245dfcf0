//! Counts repairs, on any thread and in any order.

use std::collections::BTreeMap;

use super::Line;
use crate::run::{Repair, RepairKind};

/// For each kind of repair, its count and its first line.
#[derive(Default)]
pub(super) struct RepairLog(BTreeMap<RepairKind, (u64, Line)>);

impl RepairLog {
    #[cold]
    pub fn note(&mut self, kind: RepairKind, line: Line) {
        self.add(kind, (1, line));
    }

    pub fn absorb(&mut self, other: &Self) {
        for (&kind, &tally) in &other.0 {
            self.add(kind, tally);
        }
    }

    fn add(&mut self, kind: RepairKind, (count, line): (u64, Line)) {
        let tally = self.0.entry(kind).or_insert((0, line));
        *tally = (tally.0 + count, tally.1.min(line));
    }

    /// The repairs in the order of their first lines.
    pub fn list(&self) -> Vec<Repair> {
        let mut tallies: Vec<_> = self.0.iter().collect();
        tallies.sort_by_key(|(_, tally)| tally.1);
        let repair = |(&kind, &(count, line))| Repair { kind, count, first_at: format!("line {line}") };
        tallies.into_iter().map(repair).collect()
    }
}
