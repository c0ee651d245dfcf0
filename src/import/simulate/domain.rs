//! A box of cells that is cut among the ranks. Work follows the volume of a part, and messages its faces.

use std::str::FromStr;

use crate::run::text::serde_as_text;
use crate::run::{GridShape, limits};

/// A cell holds one double.
const CELL_BYTES: f64 = 8.0;

/// The cells along each axis, written `256x256x256`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Domain(Vec<u32>);

impl Domain {
    /// The cells of `rank` along `axis`. The first ranks take what is left over, and axes past the grid's are not cut.
    fn extent(&self, rank: u32, axis: usize, grid: &GridShape) -> f64 {
        let cells = self.0[axis];
        let cut = |&ranks: &u32| cells / ranks + u32::from(grid.coordinate(rank, axis) < cells % ranks);
        grid.sizes().get(axis).map_or(cells, cut).into()
    }

    pub(super) fn cells_of(&self, rank: u32, grid: &GridShape) -> f64 {
        (0..self.0.len()).map(|axis| self.extent(rank, axis, grid)).product()
    }

    /// The size of the layer of cells between two neighbours.
    pub(super) fn face_bytes(&self, [from, to]: [u32; 2], grid: &GridShape) -> f64 {
        let is_shared =
            |&axis: &usize| axis >= grid.sizes().len() || grid.coordinate(from, axis) == grid.coordinate(to, axis);
        (0..self.0.len()).filter(is_shared).map(|axis| self.extent(from, axis, grid)).product::<f64>() * CELL_BYTES
    }

    /// Says why it cannot be cut along `grid`, if it cannot.
    pub(super) fn check(&self, grid: &GridShape) -> Result<(), String> {
        let ranks = grid.sizes();
        if ranks.len() > self.0.len() || ranks.iter().zip(&self.0).any(|(ranks, cells)| ranks > cells) {
            return Err(format!("a domain of {self} cells is too small to cut into {grid} parts"));
        }
        let mut neighbours = (0..ranks.len()).filter_map(|axis| grid.neighbour(0, axis, 1));
        if neighbours.any(|neighbour| self.face_bytes([0, neighbour], grid) > u32::MAX.into()) {
            return Err(format!("a face of the domain {self} would be a message of more than 4 GiB"));
        }
        Ok(())
    }
}

impl FromStr for Domain {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = |size: &str| size.trim().parse().ok().filter(|&size| size > 0);
        let sizes: Option<Vec<_>> = text.split(['x', 'X', '×']).map(size).collect();
        let domain = sizes.filter(|sizes| sizes.len() <= limits::GRID_AXES).map(Self);
        domain.ok_or_else(|| format!("a domain has 1 to {} sizes from 1 up, such as 256x256x256", limits::GRID_AXES))
    }
}

impl std::fmt::Display for Domain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.iter().map(u32::to_string).collect::<Vec<_>>().join("x"))
    }
}

serde_as_text!(Domain);
