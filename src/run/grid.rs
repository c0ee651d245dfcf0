//! The processor grid: where each rank sits in the computation.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::text::serde_as_text;
use super::{Error, limits};

/// The sizes of a grid's axes. Cells are numbered row-major, as by `MPI_Cart_create`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GridShape(Vec<u32>);

impl GridShape {
    /// The names of the axes, in order.
    pub const AXIS_NAMES: [char; limits::GRID_AXES] = ['x', 'y', 'z', 'w', 'v', 'u'];

    /// A grid with these sizes, if they are within the [limits].
    pub fn new(sizes: Vec<u32>) -> Result<Self, String> {
        let cells = sizes.iter().fold(1_usize, |cells, &size| cells.saturating_mul(size as usize));
        if sizes.is_empty() || sizes.len() > limits::GRID_AXES {
            Err(format!("a grid has 1 to {} axes", limits::GRID_AXES))
        } else if cells == 0 || cells > limits::PROCESSORS {
            Err(format!("a grid has 1 to {} cells", limits::PROCESSORS))
        } else {
            Ok(Self(sizes))
        }
    }

    /// The size of each axis.
    pub fn sizes(&self) -> &[u32] {
        &self.0
    }

    /// What `axis` is called.
    pub fn axis_name(&self, axis: usize) -> String {
        Self::AXIS_NAMES[axis].to_string()
    }

    /// The number of cells.
    pub fn cells(&self) -> u32 {
        self.0.iter().product()
    }

    /// How far apart the numbers of two cells are that are neighbours along `axis`.
    pub fn stride(&self, axis: usize) -> u32 {
        self.0[axis + 1..].iter().product()
    }

    /// Where `cell` lies along `axis`.
    pub fn coordinate(&self, cell: u32, axis: usize) -> u32 {
        cell / self.stride(axis) % self.0[axis]
    }

    /// Where `cell` lies along each axis.
    pub fn coordinates(&self, cell: u32) -> impl Iterator<Item = u32> {
        (0..self.0.len()).map(move |axis| self.coordinate(cell, axis))
    }

    /// The cell with these coordinates, if there is one.
    pub fn cell_at(&self, coordinates: &[u32]) -> Option<u32> {
        let mut axes = self.0.iter().zip(coordinates);
        let cell = axes.try_fold(0, |cell, (&size, &at)| (at < size).then(|| cell * size + at));
        cell.filter(|_| coordinates.len() == self.0.len())
    }

    /// The cell before or after `cell` along `axis`, unless the grid ends there.
    pub fn neighbour(&self, cell: u32, axis: usize, step: i32) -> Option<u32> {
        let moved = self.coordinate(cell, axis).checked_add_signed(step)?;
        (moved < self.0[axis]).then(|| cell.wrapping_add_signed(step * self.stride(axis) as i32))
    }

    /// `cell` in words: `x=2 y=4 z=1`.
    pub fn place_name(&self, cell: u32) -> String {
        let named = Self::AXIS_NAMES.iter().zip(self.coordinates(cell));
        named.map(|(axis, at)| format!("{axis}={at}")).collect::<Vec<_>>().join(" ")
    }

    /// Checks that `ranks` fill this grid, but for part of its last row.
    pub(super) fn check_holds(&self, ranks: u32) -> Result<(), Error> {
        let cells = self.cells();
        let row = self.0[1..].last().copied().unwrap_or(1);
        if ranks <= cells && cells - ranks < row {
            return Ok(());
        }
        Err(Error::Invalid(format!("the grid {self} has {cells} cells, but the run has {ranks} ranks")))
    }
}

impl FromStr for GridShape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sizes = text.split(['x', 'X', '×', '*', ',']).map(|size| size.trim().parse());
        let sizes = sizes.collect::<Result<_, _>>();
        Self::new(sizes.map_err(|_| format!("{text:?} is not a grid: write its sizes as in 8x8x4"))?)
    }
}

impl fmt::Display for GridShape {
    /// Writes `8x8x4`, or `8×8×4` with `{:#}`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<_> = self.0.iter().map(u32::to_string).collect();
        f.write_str(&sizes.join(if f.alternate() { "×" } else { "x" }))
    }
}

serde_as_text!(GridShape);

/// How a grid became known, from the most certain source to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GridSource {
    /// The user gave it.
    User,
    /// The trace records it.
    Topology,
    /// It follows from who talks to whom.
    Messages,
    /// Hosts by ranks on a host.
    Hosts,
    /// Nothing is known, so the ranks are laid out in rows.
    NearSquare,
}

impl GridSource {
    /// The source in words, to follow the grid's shape.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::User => "as given",
            Self::Topology => "as the run records it",
            Self::Messages => "from who talks to whom",
            Self::Hosts => "hosts by ranks on a host",
            Self::NearSquare => "in rank order; the trace shows no grid",
        }
    }
}

/// A run's grid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// Its axes.
    pub shape: GridShape,
    /// How it became known.
    pub source: GridSource,
}

impl Grid {
    /// Whether a place on it says anything about the computation or the machine.
    pub fn is_meaningful(&self) -> bool {
        self.source != GridSource::NearSquare
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_row_major() {
        let shape: GridShape = "16 X 16×16".parse().unwrap();
        assert_eq!(shape.place_name(2421), "x=9 y=7 z=5");
        assert_eq!(shape.neighbour(2421, 1, -1), Some(2405));
        assert_eq!(shape.neighbour(15, 2, 1), None);
    }

    #[test]
    fn a_grid_must_fit_its_run() {
        let shape: GridShape = "3x4".parse().unwrap();
        let holds = |ranks| shape.check_holds(ranks).is_ok();
        assert_eq!([8, 9, 12, 13].map(holds), [false, true, true, false]);
        for text in ["", "4x0", "4x", "two", "65536x65536", "1x1x1x1x1x1x1"] {
            assert!(text.parse::<GridShape>().is_err(), "{text}");
        }
    }
}
