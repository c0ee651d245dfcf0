//! What in one run stands for a processor, an interval or a region of another.

use foldhash::HashMap;

use crate::run::{Catalog, Run};

/// The part of a region's name that tracers agree on: `PMPI_Send`, `MPI_Send()` and `mpi_send_` are one call.
pub(super) fn common_name(region: &str) -> String {
    let name = region.trim().trim_end_matches("()");
    let lower = name.to_ascii_lowercase();
    let call = lower.strip_prefix("mpi_").or(lower.strip_prefix("pmpi_"));
    call.map_or_else(|| name.to_owned(), |call| format!("mpi_{}", call.trim_end_matches('_')))
}

/// Indexes in a first run, and those that stand for them in a second.
pub struct Pairs {
    forth: Vec<Option<u32>>,
    back: Vec<Option<u32>>,
}

impl Pairs {
    /// Processors match by their rank, and then by their place in it.
    pub fn of_processors(first: &Run, second: &Run) -> Self {
        Self { forth: processors(first, second), back: processors(second, first) }
    }

    /// Intervals match by their path of names, or else by their own name.
    pub fn of_intervals(first: &Run, second: &Run) -> Self {
        let (first, second) = (first.catalog(), second.catalog());
        Self { forth: intervals(first, second), back: intervals(second, first) }
    }

    /// What stands for the first run's `index` in the second.
    pub fn forth(&self, index: u32) -> Option<u32> {
        *self.forth.get(index as usize)?
    }

    /// What stands for the second run's `index` in the first.
    pub fn back(&self, index: u32) -> Option<u32> {
        *self.back.get(index as usize)?
    }

    /// Whether all on both sides have a match.
    pub fn is_complete(&self) -> bool {
        self.forth.iter().chain(&self.back).all(Option::is_some)
    }
}

/// The rank of each processor, and how many of that rank come before it.
fn lanes(run: &Run) -> impl Iterator<Item = (u32, u32)> {
    let mut seen: HashMap<u32, u32> = HashMap::default();
    run.processors().iter().map(move |processor| {
        (processor.rank, *seen.entry(processor.rank).and_modify(|before| *before += 1).or_default())
    })
}

fn processors(from: &Run, to: &Run) -> Vec<Option<u32>> {
    let known: HashMap<_, _> = lanes(to).zip(0..).collect();
    lanes(from).map(|lane| known.get(&lane).copied()).collect()
}

fn intervals(from: &Catalog, to: &Catalog) -> Vec<Option<u32>> {
    let [own, other]: [Vec<_>; 2] = [from, to].map(|run| run.regions.iter().map(|name| common_name(name)).collect());
    let (mut by_caller, mut by_name) = (HashMap::default(), HashMap::default());
    for (index, interval) in (0..).zip(&to.intervals) {
        let name = &other[interval.region as usize];
        by_caller.entry((interval.parent, name)).or_insert(index);
        by_name.entry(name).or_insert(index);
    }
    let mut found: Vec<Option<u32>> = Vec::with_capacity(from.intervals.len());
    for interval in &from.intervals {
        let (caller, name) =
            (interval.parent.and_then(|parent| found[parent as usize]), &own[interval.region as usize]);
        found.push(by_caller.get(&(caller, name)).or(by_name.get(name)).copied());
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_has_one_name_however_it_was_traced() {
        assert_eq!(["PMPI_Send", "MPI_Send()  ", "mpi_send_"].map(common_name), ["mpi_send"; 3]);
        assert_eq!(["Solve", "solve_", "PMPI"].map(common_name), ["Solve", "solve_", "PMPI"]);
    }
}
