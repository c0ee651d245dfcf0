//! Grids on which ranks do not lie in row-major order: the user's own, and the machine.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Error, GridShape, Processor, Result};

/// Where each cell lies. A position counts places in row-major order.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Placement {
    /// For each cell, its position.
    pub positions: Vec<u32>,
    /// For each position, its cell.
    pub cells: Vec<u32>,
    /// How many cells hold a rank.
    pub filled: u32,
    /// The coordinates that those have along each axis.
    pub spans: Vec<Range<u32>>,
}

impl GridShape {
    /// This row-major grid with its first cells moved to `positions`, if those are on it and distinct.
    pub(super) fn with_cells_at(mut self, mut positions: Vec<u32>) -> Option<Self> {
        const EMPTY: u32 = u32::MAX;
        if positions.iter().copied().eq(0..self.cells()) {
            return Some(self);
        }
        let mut cells = vec![EMPTY; self.cells() as usize];
        for (cell, &position) in (0..).zip(&positions) {
            *cells.get_mut(position as usize).filter(|known| **known == EMPTY)? = cell;
        }
        let span = |axis| {
            let along = || positions.iter().map(|&position| self.coordinate(position, axis));
            Some(along().min()?..along().max()? + 1)
        };
        let (spans, filled) = ((0..self.sizes().len()).map(span).collect::<Option<_>>()?, positions.len() as u32);
        for (position, cell) in (0..).zip(&mut cells).filter(|(_, cell)| **cell == EMPTY) {
            *cell = positions.len() as u32;
            positions.push(position);
        }
        self.placement = Some(Arc::new(Placement { positions, cells, filled, spans }));
        Some(self)
    }

    /// This grid with ranks only in `cells`, which become its first cells and stay where they are.
    pub(super) fn with_only(mut self, cells: &[u32]) -> Option<Self> {
        let placement = self.placement.take();
        let position = |&cell: &u32| placement.as_ref().map_or(cell, |placed| placed.positions[cell as usize]);
        self.with_cells_at(cells.iter().map(position).collect())
    }
}

fn first_of_each_rank(processors: &[Processor]) -> impl Iterator<Item = (u32, &Processor)> {
    (0..).zip(processors).filter(|&(id, processor)| id == 0 || processors[id as usize - 1].cell != processor.cell)
}

/// The grid that the user gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserGrid {
    /// Its axes.
    pub shape: GridShape,
    /// For each rank, by the program's number, its position in row-major order. Without them, ranks fill the grid.
    pub positions: Option<BTreeMap<u32, u32>>,
}

impl UserGrid {
    /// The grid with the ranks of `processors` on it. The place of a rank that they lack stays empty.
    pub(super) fn holding(self, processors: &[Processor]) -> Result<GridShape> {
        let Self { shape, positions } = self;
        let Some(positions) = positions else {
            return shape.check_holds(first_of_each_rank(processors).count() as u32).map(|()| shape);
        };
        let position = |(_, &Processor { rank, .. })| {
            let lacking = || Error::Invalid(format!("the run has a rank {rank}, but --grid's table has no row for it"));
            positions.get(&rank).copied().ok_or_else(lacking)
        };
        let ambiguous = "processes of the run share a rank number, so --grid's table cannot place them";
        let positions = first_of_each_rank(processors).map(position).collect::<Result<_>>()?;
        shape.with_cells_at(positions).ok_or_else(|| Error::Invalid(ambiguous.to_owned()))
    }
}

/// Where the ranks ran.
#[derive(Debug)]
pub struct Machine {
    /// The cells of the run by group of hosts, host in its group, and rank on that host. Groups keep many hosts from
    /// making one long strip.
    pub grid: GridShape,
    /// The first processor on each host.
    pub hosts: Vec<u32>,
}

impl Machine {
    /// `None` if no rank has a host. Those that have none share one.
    pub(super) fn of(processors: &[Processor]) -> Option<Self> {
        let (mut hosts, mut seen) = (Vec::new(), BTreeMap::<u32, [u32; 2]>::new());
        let mut seat = |(id, processor): (u32, &Processor)| {
            let [host, ranks] = seen.entry(processor.host).or_insert_with(|| {
                hosts.push(id);
                [hosts.len() as u32 - 1, 0]
            });
            *ranks += 1;
            [*host, *ranks - 1]
        };
        let seats: Vec<_> = first_of_each_rank(processors).map(&mut seat).collect();
        seen.keys().next().filter(|&&host| host != u32::MAX)?;
        let (count, widest) = (hosts.len() as u32, seats.iter().map(|seat| seat[1]).max()? + 1);
        let groups = count.div_ceil(widest.max(count.isqrt()).max(16));
        let axes = [("group", groups), ("host", count.div_ceil(groups)), ("rank_on_host", widest)];
        let shape = GridShape::named(axes).ok()?;
        Some(Self {
            grid: shape.with_cells_at(seats.iter().map(|[host, seat]| host * widest + seat).collect())?,
            hosts,
        })
    }

    /// The index of the host that `cell` is on.
    pub fn host_of(&self, cell: u32) -> u32 {
        self.grid.coordinate(cell, 0) * self.grid.sizes()[1] + self.grid.coordinate(cell, 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placed_cells_are_found_from_both_ends_and_holes_come_last() {
        let place = |positions: &[u32]| "2x3".parse::<GridShape>().unwrap().with_cells_at(positions.to_vec());
        let grid = place(&[5, 1, 4]).unwrap();
        assert_eq!([0, 1, 2].map(|cell| grid.place_name(cell)), ["x=1 y=2", "x=0 y=1", "x=1 y=1"]);
        assert_eq!([[1, 1], [0, 0], [2, 0]].map(|at| grid.cell_at(&at)), [Some(2), Some(3), None]);
        assert_eq!((grid.neighbour(2, 0, -1), grid.neighbour(2, 1, 1)), (Some(1), Some(0)));
        assert_eq!((grid.span(1), grid.filled_cells()), (1..3, 3));
        assert_eq!([place(&[1, 1]), place(&[6]), place(&[])], [None, None, None]);
    }
}
