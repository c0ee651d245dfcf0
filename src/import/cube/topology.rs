//! The Cartesian topology on which each process has a cell of its own, if the profile has one.

use foldhash::{HashMap, HashSet};

use super::anchor::{Anchor, Element, TEXT, Tag};
use crate::run::builder::Builder;
use crate::run::{GridShape, limits};

/// Score-P adds it to every profile, and it says nothing of the computation.
const PROCESSES_BY_THREADS: &str = "Process x Thread";

/// Gives `builder` the grid, and returns the cell of each process by its index among the groups.
pub(super) fn cells(anchor: &Anchor, owners: &[usize], builder: &mut Builder) -> HashMap<usize, u32> {
    let (grids, locations) = (&anchor[Tag::Grid], &anchor[Tag::Location]);
    let executing = || locations.iter().filter(|location| location.get("type") != "metric");
    let process_of = |location: &Element| location.parent.map(|group| owners[group]);
    let by_location: HashMap<_, _> = executing().filter_map(|own| Some((own.get("id"), process_of(own)?))).collect();
    let by_group: HashMap<_, _> =
        anchor[Tag::Group].iter().map(|group| group.get("id")).zip(owners.iter().copied()).collect();
    let processes = by_location.values().collect::<HashSet<_>>().len();
    let placed = |point: &Element| {
        let find =
            |keys: [&str; 2], ids: &HashMap<&str, usize>| keys.iter().find_map(|key| ids.get(point.get(key)).copied());
        find(["locId", "thrdId"], &by_location).or_else(|| find(["lgId", "procId"], &by_group))
    };
    let within = |tag, grid| {
        let all: &[Element] = &anchor[tag];
        let start = all.partition_point(|element| element.parent < Some(grid));
        all[start..].iter().take_while(move |element| element.parent == Some(grid))
    };
    let filled = |grid: usize| {
        let sizes: Vec<u32> = within(Tag::Axis, grid).map(|axis| axis.number("size")).collect::<Option<_>>()?;
        // A machine's own topology has many axes, of which a job spans few.
        let kept = sizes.iter().copied().filter(|&size| size != 1 || sizes.len() <= limits::GRID_AXES);
        let shape = GridShape::new(kept.collect()).ok().filter(|shape| shape.cells() as usize == processes)?;
        let mut cells = HashMap::default();
        for point in within(Tag::Coordinates, grid) {
            let Some(process) = placed(point) else { continue };
            let cell = cell_at(point.get(TEXT), &sizes)?;
            (*cells.entry(process).or_insert(cell) == cell).then_some(())?;
        }
        (cells.values().collect::<HashSet<_>>().len() == processes).then_some((shape, cells))
    };
    let mut candidates: Vec<_> =
        (0..grids.len()).filter(|&grid| grids[grid].get("name") != PROCESSES_BY_THREADS).collect();
    // The program's own grid says more than the machine's.
    candidates.sort_by_key(|&grid| !grids[grid].get("name").contains("MPI"));
    let Some((shape, cells)) = candidates.into_iter().find_map(filled) else { return HashMap::default() };
    builder.set_topology(shape);
    cells
}

fn cell_at(coordinates: &str, sizes: &[u32]) -> Option<u32> {
    let mut coordinates = coordinates.split_ascii_whitespace();
    sizes.iter().try_fold(0, |cell, &size| {
        let along = coordinates.next()?.parse().ok().filter(|&along: &u32| along < size)?;
        Some(cell * size + along)
    })
}
