//! A part of the grid as people name it: `rank:17`, `plane:z=3`, `block:x=2-3,y=4-6`.

use std::convert::Infallible;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::GridShape;
use super::text::serde_as_text;

/// A set of grid cells. Its axes go by their place, and its text calls them x, y, z and so on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block<Axis = usize> {
    /// Cells by number.
    Ranks(Vec<RangeInclusive<u32>>),
    /// A range along each of some axes. Axes that are left out are whole.
    Box(Vec<(Axis, RangeInclusive<u32>)>),
}

/// A block as people type and read it, with the names that its grid has for the axes.
pub type NamedBlock = Block<String>;

impl<Axis> Block<Axis> {
    fn with_axes<New, E>(&self, new: impl Fn(&Axis) -> Result<New, E>) -> Result<Block<New>, E> {
        Ok(match self {
            Self::Ranks(ranges) => Block::Ranks(ranges.clone()),
            Self::Box(ranges) => Block::Box(
                ranges.iter().map(|(axis, range)| Ok((new(axis)?, range.clone()))).collect::<Result<_, E>>()?,
            ),
        })
    }
}

impl Block {
    /// The box that holds exactly the distinct `cells`, if there is one.
    pub fn exactly(cells: &[u32], grid: &GridShape) -> Option<Self> {
        let (mut volume, mut whole) = (1, 1);
        let mut ranges = Vec::new();
        for axis in 0..grid.sizes().len() {
            let along = || cells.iter().map(|&cell| grid.coordinate(cell, axis));
            let (low, high) = (along().min()?, along().max()?);
            (volume, whole) = (volume * (high - low + 1) as usize, whole * grid.span(axis).len());
            if grid.span(axis) != (low..high + 1) {
                ranges.push((axis, low..=high));
            }
        }
        let block = (!ranges.is_empty()).then_some(Self::Box(ranges))?;
        if whole > grid.filled_cells() as usize {
            volume = (0..grid.filled_cells()).filter(|&cell| block.contains(cell, grid)).count();
        }
        (volume == cells.len()).then_some(block)
    }

    /// The block for people to read, which must lie inside `grid`.
    pub fn named(&self, grid: &GridShape) -> NamedBlock {
        self.renamed(|axis| grid.axis_name(axis))
    }

    fn renamed(&self, name: impl Fn(usize) -> String) -> NamedBlock {
        let Ok(named) = self.with_axes(|&axis| Ok::<_, Infallible>(name(axis)));
        named
    }

    /// Checks that the block lies inside `grid`.
    pub fn check_inside(&self, grid: &GridShape) -> Result<(), String> {
        let inside = match self {
            Self::Ranks(ranges) => ranges.iter().all(|range| *range.end() < grid.filled_cells()),
            Self::Box(ranges) => {
                ranges.iter().all(|(axis, range)| grid.sizes().get(*axis).is_some_and(|size| range.end() < size))
            }
        };
        let outside = || format!("{} lies outside the grid {grid}, which counts from 0", self.named(grid));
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

impl NamedBlock {
    /// The cells that it names, if they are on `grid`.
    pub fn on(&self, grid: &GridShape) -> Result<Block, String> {
        let unknown =
            || format!("{self} lies outside the grid {grid}, whose axes are {}", grid.axis_names().join(", "));
        let block = self.with_axes(|name| grid.axis_called(name).ok_or_else(unknown))?;
        block.check_inside(grid).map(|()| block)
    }
}

fn parse_range(text: &str) -> Option<RangeInclusive<u32>> {
    let (low, high) = text.split_once(['-', '–']).unwrap_or((text, text));
    let range = low.trim().parse().ok()?..=high.trim().parse().ok()?;
    (!range.is_empty()).then_some(range)
}

fn parse_axis_range(text: &str) -> Option<(String, RangeInclusive<u32>)> {
    let (name, range) = text.split_once('=')?;
    Some((GridShape::parse_axis_name(name)?, parse_range(range)?))
}

impl FromStr for NamedBlock {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, parts) = text.split_once(':').unwrap_or(("block", text));
        let parts = parts.split(',');
        let block = match kind.trim().to_lowercase().as_str() {
            "rank" | "ranks" => parts.map(parse_range).collect::<Option<_>>().map(Self::Ranks),
            "plane" | "block" => parts.map(parse_axis_range).collect::<Option<_>>().map(Self::Box),
            _ => None,
        };
        block.ok_or_else(|| format!("{text:?} names no processors: write rank:17, plane:z=3 or block:x=2-3,y=4-6"))
    }
}

impl FromStr for Block {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<NamedBlock>()?.with_axes(|name| {
            let axis = GridShape::AXIS_NAMES.iter().position(|letter| *name == letter.to_string());
            axis.ok_or_else(|| format!("{name} is no axis here: they go by their place, as x, y, z, w, v and u"))
        })
    }
}

impl fmt::Display for NamedBlock {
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
                let named = ranges.iter().map(|(axis, range)| format!("{axis}={}", written(range)));
                f.write_str(&named.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.renamed(|axis| GridShape::AXIS_NAMES[axis].to_string()).fmt(f)
    }
}

serde_as_text!(Block);
serde_as_text!(NamedBlock);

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
    fn typed_axes_go_by_name_even_where_a_name_is_another_axis_letter() {
        let grid = "z=2,pp=4,x=8".parse().unwrap();
        let block = "PP=2, x=0-3".parse::<NamedBlock>().unwrap().on(&grid).unwrap();
        assert_eq!(block, Block::Box(vec![(1, 2..=2), (2, 0..=3)]));
        assert_eq!([block.named(&grid).to_string(), block.to_string()], ["pp=2, x=0-3", "y=2, z=0-3"]);
        assert!("y=1".parse::<NamedBlock>().unwrap().on(&grid).unwrap_err().ends_with("axes are z, pp, x"));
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
