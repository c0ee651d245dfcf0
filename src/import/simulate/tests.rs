use super::*;
use crate::run::{Band, Run};

const MS: i64 = 1_000_000;

/// A run with even work on a network that costs next to nothing.
fn simulate(pattern: Pattern, grid: &str, iterations: u32, fault: Option<(&str, &str)>) -> Run {
    let simulation = Simulation {
        pattern,
        grid: grid.parse().unwrap(),
        iterations,
        slow: fault.map(|fault| fault.0.parse().unwrap()),
        during: fault.map(|fault| fault.1.parse().unwrap()),
        factor: 2.0,
        sum_every: 4,
        jitter: 0.0,
        bytes: 8,
        ..Simulation::default()
    };
    let progress = Progress::default();
    simulation.run(BandRules::default(), &progress).unwrap().into_run(None, &progress).unwrap()
}

#[test]
fn a_delay_travels_one_neighbour_an_iteration() {
    let run = simulate(Pattern::Stencil, "8", 4, Some(("rank:0", "0:1")));
    let first_long_wait = |rank| {
        let mut spans = run.spans(rank, run.whole()).unwrap();
        let waits = |span: &&crate::run::Span| {
            let region = run.catalog().intervals[span.interval as usize].region;
            region != Step::Compute as u32 && span.end - span.start > 5 * MS
        };
        spans.find(waits).unwrap().start / MS
    };
    assert_eq!([1, 2, 3, 4, 7].map(first_long_wait), [10, 20, 30, 40, 40]);
    assert_eq!(run.catalog().duration / MS, 50);
}

#[test]
fn only_the_slow_plane_works_longer_and_only_for_its_iterations() {
    let run = simulate(Pattern::Stencil, "3x3x3", 10, Some(("plane:z=1", "2:5")));
    for (rank, processor) in run.processors().iter().enumerate() {
        assert_eq!(processor.totals[Band::Compute], if rank % 3 == 1 { 130 * MS } else { 100 * MS });
    }
    assert_eq!(run.catalog().messages.count, 10 * 2 * 54);
    assert!(run.catalog().repairs.is_empty());
}

#[test]
fn a_wavefront_takes_its_diagonal_to_fill() {
    let run = simulate(Pattern::Wavefront, "4x3", 5, None);
    assert_eq!(run.catalog().duration / MS, (3 + 2 + 5) * 10);
}

#[test]
fn a_master_hands_out_every_task_and_becomes_the_bottleneck() {
    let run = simulate(Pattern::MasterWorker, "32", 10, None);
    assert_eq!(run.catalog().messages.count, 2 * 310 + 31);
    assert_eq!(run.processors()[0].totals[Band::Compute], 310 * MS);
    assert!(run.catalog().duration < 330 * MS);
}

#[test]
fn all_to_all_makes_everyone_wait_for_the_slowest() {
    let run = simulate(Pattern::AllToAll, "6", 3, Some(("rank:4", "0:3")));
    assert_eq!(run.catalog().messages.count, 3 * 6 * 5);
    assert_eq!(run.catalog().duration / MS, 60);
}
