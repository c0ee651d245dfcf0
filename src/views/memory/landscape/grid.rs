//! Sums misses into the few rows and columns of a landscape.

use std::collections::BTreeSet;

use super::MissLandscape;
use crate::analysis::Tally;
use crate::run::TimeRange;
use crate::run::memory::{DataObject, Memory, Misses};
use crate::run::text::{counted, elided, grouped};

/// With one more for all the others.
pub(super) const MOST_LISTED: usize = 7;

pub(super) struct Heading {
    pub name: String,
    /// The object or the site that it stands for, unless that is all the others.
    pub index: Option<u32>,
}

/// Rows are objects, or the parts of one, and columns are sites.
pub(super) struct Grid<'a> {
    memory: &'a Memory,
    pub object: Option<u32>,
    pub rows: Vec<Heading>,
    pub columns: Vec<Heading>,
    /// For each cell of the memory, its row unless rows are parts, and its column.
    places: Vec<Option<(usize, usize)>>,
}

/// A heading for each of the first few `indexes` and one for the rest, and the place of each of `count` indexes.
fn headings(
    indexes: &[u32],
    count: usize,
    noun: &str,
    name: impl Fn(u32) -> String,
) -> (Vec<Heading>, Vec<Option<usize>>) {
    let listed = if indexes.len() > MOST_LISTED + 1 { MOST_LISTED } else { indexes.len() };
    let mut places = vec![None; count];
    for (place, &index) in indexes.iter().enumerate() {
        places[index as usize] = Some(place.min(listed));
    }
    let own = indexes[..listed].iter().map(|&index| Heading { name: elided(&name(index), 26), index: Some(index) });
    let rest = (indexes.len() - listed) as u64;
    (own.chain((rest > 0).then(|| Heading { name: counted(rest, noun), index: None })).collect(), places)
}

/// The objects that were used, the dearest first.
pub(super) fn objects(memory: &Memory) -> Vec<u32> {
    Tally::by(memory, |cell| Some(cell.object)).into_iter().map(|sum| sum.0).collect()
}

impl<'a> Grid<'a> {
    pub fn of(view: &MissLandscape, memory: &'a Memory) -> Self {
        let mut objects = objects(memory);
        let own = |object: u32| &memory.objects[object as usize];
        let object = objects.iter().copied().find(|&object| Some(&own(object).name) == view.object.as_ref());
        objects.drain(..view.skip.min(objects.len().saturating_sub(1)));
        if view.by_address {
            let listed = objects.len().min(MOST_LISTED);
            objects[..listed].sort_by_key(|&object| own(object).address);
        }
        let objects = object.map_or(objects, |object| vec![object]);
        let (mut rows, row_of) = headings(&objects, memory.objects.len(), "other object", |at| own(at).name.clone());
        if let Some(object) = object {
            let parts = (0..DataObject::PARTS as u8).map(|part| own(object).part(part, memory.geometry));
            let name = |bytes: std::ops::Range<u64>| format!("from byte {}", grouped(bytes.start));
            let parts = parts.take_while(|bytes| !bytes.is_empty());
            rows = parts.map(|bytes| Heading { name: name(bytes), index: Some(object) }).collect();
        }
        let sites = Tally::by(memory, |cell| row_of[cell.object as usize].map(|_| cell.site));
        let sites: Vec<_> = sites.into_iter().map(|sum| sum.0).collect();
        let (columns, column_of) =
            headings(&sites, memory.sites.len(), "other line", |site| memory.sites[site as usize].clone());
        let places =
            memory.cells.iter().map(|(cell, _)| row_of[cell.object as usize].zip(column_of[cell.site as usize]));
        Self { memory, object, rows, columns, places: places.collect() }
    }

    /// The misses of `threads`, or of all if there are none, row by row.
    pub fn misses(&self, range: TimeRange, threads: &BTreeSet<u32>) -> Vec<Misses> {
        let mut sums = vec![Misses::default(); self.rows.len() * self.columns.len()];
        for ((cell, part), misses) in self.memory.misses.within(range) {
            let counts = threads.is_empty() || threads.contains(&self.memory.cells[cell as usize].0.thread);
            let Some((row, column)) = self.places[cell as usize].filter(|_| counts) else { continue };
            let row = if self.object.is_some() { part.into() } else { row };
            sums.get_mut(row * self.columns.len() + column).into_iter().for_each(|sum| *sum += misses);
        }
        sums
    }

    /// The accesses of the whole run, row by row. Those of the parts of an object are not known.
    pub fn accesses(&self) -> Vec<u64> {
        let mut sums = vec![0_u64; self.rows.len() * self.columns.len()];
        for (place, (_, accesses)) in self.places.iter().zip(&self.memory.cells).filter(|_| self.object.is_none()) {
            if let Some((row, column)) = place {
                let sum = &mut sums[row * self.columns.len() + column];
                *sum = sum.saturating_add(*accesses);
            }
        }
        sums
    }
}
