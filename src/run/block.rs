//! A part of the grid as people name it: `rank:17`, `plane:z=3`, `block:x=2-3,y=4-6`.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::GridShape;
use super::text::serde_as_text;

/// A set of grid cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    /// Cells by number.
    Ranks(Vec<RangeInclusive<u32>>),
    /// A range along each of some axes. Axes that are left out are whole.
    Box(Vec<(usize, RangeInclusive<u32>)>),
}

impl Block {
    /// The box that holds exactly the distinct `cells`, if there is one.
    pub fn exactly(cells: &[u32], grid: &GridShape) -> Option<Self> {
        let mut volume = 1;
        let mut ranges = Vec::new();
        for (axis, &size) in grid.sizes().iter().enumerate() {
            let along = || cells.iter().map(|&cell| grid.coordinate(cell, axis));
            let (low, high) = (along().min()?, along().max()?);
            volume *= (high - low + 1) as usize;
            if high - low + 1 < size {
                ranges.push((axis, low..=high));
            }
        }
        (volume == cells.len() && !ranges.is_empty()).then_some(Self::Box(ranges))
    }

    /// Checks that the block lies inside `grid`.
    pub fn check_inside(&self, grid: &GridShape) -> Result<(), String> {
        let inside = match self {
            Self::Ranks(ranges) => ranges.iter().all(|range| *range.end() < grid.cells()),
            Self::Box(ranges) => {
                ranges.iter().all(|(axis, range)| grid.sizes().get(*axis).is_some_and(|size| range.end() < size))
            }
        };
        let outside = || format!("{self} lies outside the grid {grid}, which counts from 0");
        inside.then_some(()).ok_or_else(outside)
    }

    /// Whether `cell` is part of the block, which must lie inside `grid`.
    pub fn contains(&self, cell: u32, grid: &GridShape) -> bool {
        match self {
            Self::Ranks(ranges) => ranges.iter().any(|range| range.contains(&cell)),
            Self::Box(ranges) => ranges.iter().all(|(axis, range)| range.contains(&grid.coordinate(cell, *axis))),
        }
    }
}

fn parse_range(text: &str) -> Option<RangeInclusive<u32>> {
    let (low, high) = text.split_once(['-', '–']).unwrap_or((text, text));
    let range = low.trim().parse().ok()?..=high.trim().parse().ok()?;
    (!range.is_empty()).then_some(range)
}

fn parse_axis_range(text: &str) -> Option<(usize, RangeInclusive<u32>)> {
    let (name, range) = text.split_once('=')?;
    let name: char = name.trim().parse().ok()?;
    Some((GridShape::AXIS_NAMES.iter().position(|&axis| axis == name)?, parse_range(range)?))
}

impl FromStr for Block {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let (kind, parts) = lower.split_once(':').unwrap_or(("block", &lower));
        let parts = parts.split(',');
        let block = match kind.trim() {
            "rank" | "ranks" => parts.map(parse_range).collect::<Option<_>>().map(Self::Ranks),
            "plane" | "block" => parts.map(parse_axis_range).collect::<Option<_>>().map(Self::Box),
            _ => None,
        };
        block.ok_or_else(|| format!("{text:?} names no processors: write rank:17, plane:z=3 or block:x=2-3,y=4-6"))
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
            (low, high) if low == high => low.to_string(),
            (low, high) => format!("{low}-{high}"),
        };
        match self {
            Self::Ranks(ranges) => {
                write!(f, "rank:{}", ranges.iter().map(written).collect::<Vec<_>>().join(","))
            }
            Self::Box(ranges) => {
                let named =
                    ranges.iter().map(|(axis, range)| format!("{}={}", GridShape::AXIS_NAMES[*axis], written(range)));
                f.write_str(&named.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

serde_as_text!(Block);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_names_its_cells_and_is_found_again_from_them() {
        let grid = "8x8x8".parse().unwrap();
        let block: Block = "Block: X=2-3, y=4-6,z=1-2".parse().unwrap();
        let cells: Vec<_> = (0..512).filter(|&cell| block.contains(cell, &grid)).collect();
        assert_eq!(cells, [161, 162, 169, 170, 177, 178, 225, 226, 233, 234, 241, 242]);
        assert_eq!(block.to_string().parse(), Ok(block.clone()));
        assert_eq!(Block::exactly(&cells, &grid), Some(block));
        assert_eq!(Block::exactly(&cells[1..], &grid), None);
    }

    #[test]
    fn blocks_outside_the_grid_are_refused() {
        for text in ["rank:64", "plane:z=0", "plane:x=8"] {
            let block: Block = text.parse().unwrap();
            assert!(block.check_inside(&"8x8".parse().unwrap()).is_err(), "{text}");
        }
        for text in ["17", "plane:q=1", "block:x=3-2", "rank:"] {
            assert!(text.parse::<Block>().is_err(), "{text}");
        }
    }
}
