//! Several runs: `compare`, scenes that hold them, and the views that span them.

mod command;
mod scenes;
mod views;

use std::path::Path;

use tracescape::import::simulate::Simulation;
use tracescape::prepare::Options;
use tracescape::scene::{Scene, Source};
use tracescape::views::Subject;

use crate::support::load;

/// A CSV in which each rank works for its seconds in `region`, and then waits in `call` until the second `end`.
fn working(region: &str, seconds: &[u32], call: &str, end: u32) -> String {
    let rank = |(rank, work)| format!("{rank},{region},0,{work}\n{rank},{call},{work},{end}\n");
    "rank,name,start (s),end (s)\n".to_owned() + &seconds.iter().enumerate().map(rank).collect::<String>()
}

/// A stencil with no noise, in which the ranks `slow` work twice as long in the iterations `during`.
fn simulation(grid: &str, slow: &str, during: &str, iterations: u32) -> Source {
    let (grid, slow, during) = (grid.parse().unwrap(), slow.parse().ok(), during.parse().ok());
    Source::Simulation(Simulation { grid, slow, during, iterations, factor: 2.0, jitter: 0.0, ..Simulation::default() })
}

fn trace(path: impl AsRef<Path>) -> Source {
    Source::Trace { path: path.as_ref().to_owned(), options: Options::default() }
}

fn together(sources: impl IntoIterator<Item = Source>) -> (Scene, Subject) {
    let mut sources = sources.into_iter();
    let mut scene = Scene::of(sources.next().unwrap());
    scene.others.extend(sources);
    load(scene)
}
