//! Names a set of processors by the figure that they make.

use std::collections::BTreeSet;

use serde::Serialize;

use super::finding::Place;
use crate::analysis::Actors;
use crate::run::text::{grouped, shortened};
use crate::run::{Block, GridSource, Run};

const MOST_LISTED: usize = 4;

/// The figure that the guilty ranks make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// One rank.
    Rank,
    /// All ranks of one host or several.
    Host,
    /// A line through the grid.
    Row,
    /// A layer of the grid.
    Plane,
    /// Any other box of the grid.
    Block,
    /// No figure.
    Scattered,
    /// No part of the run is more to blame than another.
    #[default]
    All,
}

/// `a, b and c`, or the first few of many.
pub(super) fn listed(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(MOST_LISTED);
    let mut shown: Vec<_> = names.take(MOST_LISTED).collect();
    let last = if more > 0 { format!("{} more", grouped(more as u64)) } else { shown.pop().unwrap_or_default() };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// What the actors are called in the plural.
pub(super) fn noun(run: &Run, actors: &Actors) -> &'static str {
    match () {
        () if actors.are_gpus => "GPUs",
        () if actors.count() == run.ranks() as usize && !run.catalog().ranks_are_threads => "ranks",
        () => "threads",
    }
}

/// What the actor that is `processor` is called.
pub(super) fn name_of(run: &Run, actors: &Actors, processor: u32) -> String {
    let rank = run.processors()[processor as usize].rank;
    let gpu = run.catalog().gpus.iter().find(|gpu| gpu.processor == processor);
    match (gpu, noun(run, actors)) {
        (Some(gpu), _) if actors.count() > run.ranks() as usize => {
            format!("{} of rank {rank}", shortened(&gpu.name, 40))
        }
        (None, "threads") => shortened(run.processor_name(processor), 60),
        _ => format!("rank {rank}"),
    }
}

/// The place of the actors with the indexes `guilty`, which are in order.
pub(super) fn place(run: &Run, actors: &Actors, guilty: &[usize]) -> Place {
    let noun = noun(run, actors);
    if guilty.is_empty() {
        return Place { name: format!("all {noun}"), ..Place::default() };
    }
    let processors: Vec<_> = guilty.iter().map(|&index| actors.processors[index]).collect();
    let records = || processors.iter().map(|&processor| &run.processors()[processor as usize]);
    let ranks = Vec::from_iter(records().map(|record| record.rank).collect::<BTreeSet<_>>());
    let cells = Vec::from_iter(records().map(|record| record.cell).collect::<BTreeSet<_>>());
    let is_of_whole_ranks = guilty.len() * run.ranks() as usize == cells.len() * actors.count();
    let figure = is_of_whole_ranks
        .then(|| on_grid(run, &cells).filter(|_| cells.len() > 1).or_else(|| hosts(run, actors, &processors)))
        .flatten();
    let (shape, name) = match figure {
        Some((shape, name)) => {
            (shape, format!("{name} ({} of {} {noun})", grouped(guilty.len() as u64), grouped(actors.count() as u64)))
        }
        None => {
            let name = match guilty.len() {
                _ if is_of_whole_ranks && guilty.len() > 1 && !run.catalog().ranks_are_threads => {
                    format!(
                        "{} {}",
                        if ranks.len() > 1 { "ranks" } else { "the threads of rank" },
                        listed(ranks.iter().map(u32::to_string))
                    )
                }
                _ => listed(processors.iter().map(|&processor| name_of(run, actors, processor))),
            };
            (if ranks.len() == 1 { Shape::Rank } else { Shape::Scattered }, name)
        }
    };
    Place { region: None, ranks, shape, name, processors }
}

fn on_grid(run: &Run, cells: &[u32]) -> Option<(Shape, String)> {
    let grid = &run.catalog().grid;
    let block =
        Block::exactly(cells, &grid.shape).filter(|_| grid.is_meaningful() && grid.source != GridSource::Hosts)?;
    let Block::Box(ranges) = &block else { return None };
    let is_thin = ranges.iter().all(|(_, range)| range.start() == range.end());
    let free_axes = grid.shape.sizes().iter().filter(|&&size| size > 1).count() - ranges.len();
    Some(match free_axes {
        1 if is_thin => (Shape::Row, format!("row {block}")),
        2.. if is_thin && ranges.len() == 1 => (Shape::Plane, format!("plane {block}")),
        _ => (Shape::Block, format!("block {block}")),
    })
}

/// The hosts of `processors`, if these are all the actors there, of several ranks on each, and not all hosts.
pub(super) fn hosts(run: &Run, actors: &Actors, processors: &[u32]) -> Option<(Shape, String)> {
    let guilty: BTreeSet<_> = processors.iter().map(|&processor| run.host_name(processor)).collect::<Option<_>>()?;
    let there =
        actors.processors.iter().filter(|&&actor| run.host_name(actor).is_some_and(|host| guilty.contains(host)));
    let cells: BTreeSet<_> = processors.iter().map(|&processor| run.processors()[processor as usize].cell).collect();
    let fits =
        there.count() == processors.len() && cells.len() >= 2 * guilty.len() && processors.len() < actors.count();
    let names = || listed(guilty.iter().map(|host| shortened(host, 40)));
    fits.then(|| (Shape::Host, format!("{} {}", if guilty.len() > 1 { "hosts" } else { "host" }, names())))
}
