//! The space-time block, the message matrix and the springs.

use tracescape::import::simulate::{Pattern, Simulation};
use tracescape::run::Band;
use tracescape::scene::{Exhibit, Scene, Source};
use tracescape::views::{Mark, MessageMatrix, Shape, SpaceTime, Springs, View, palette};

use crate::support::{draw, load, planted};

/// The ranks that have thick waiting, each with the height at which that begins and its length.
fn waits_in_space_time(simulation: Simulation) -> Vec<(u32, f32, f32)> {
    let (scene, subject) = load(Scene::of(Source::Simulation(simulation)));
    let drawing = draw(&Exhibit::fitted(View::SpaceTime(SpaceTime::default()), &subject).view, &scene, &subject);
    let waits = drawing.solids().filter(|mark| mark.colour == palette::band(Band::Wait));
    let mut waits: Vec<_> =
        waits.map(|mark| (mark.processor().unwrap(), mark.bounds().min.y, mark.bounds().max.y)).collect();
    waits.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    waits.dedup_by_key(|wait| wait.0);
    waits.into_iter().map(|(rank, from, to)| (rank, from, to - from)).collect()
}

#[test]
fn a_delay_spreads_as_a_cone() {
    let (grid, slow, during) = ("9x9".parse().unwrap(), "rank:40".parse().ok(), "3:4".parse().ok());
    let waits = waits_in_space_time(Simulation {
        grid,
        slow,
        during,
        factor: 2.0,
        sum_every: 100,
        jitter: 0.0,
        ..Simulation::default()
    });
    let start_at = |hops: u32| {
        let ring = waits.iter().filter(|wait| (wait.0 / 9).abs_diff(4) + (wait.0 % 9).abs_diff(4) == hops);
        ring.map(|wait| wait.1).reduce(f32::min).unwrap()
    };
    assert!((1..6).all(|hops| start_at(hops + 1) > start_at(hops) + 1.0), "{waits:?}");
}

#[test]
fn a_wavefront_waits_longer_along_the_diagonal() {
    let waits = waits_in_space_time(Simulation {
        pattern: Pattern::Wavefront,
        grid: "6x6".parse().unwrap(),
        jitter: 0.0,
        ..Simulation::default()
    });
    let along: Vec<_> = waits.iter().filter(|wait| wait.0 % 7 == 0).map(|wait| wait.2).collect();
    assert!(along.len() == 5 && along.is_sorted_by(|a, b| a + 1.0 < *b), "{along:?}");
}

#[test]
fn the_matrix_has_a_cell_for_each_pair_that_talks() {
    // 30 iterations, in each of which the 12 pairs of neighbours exchange a message.
    let (scene, subject) = planted("3x3", "");
    let drawing = draw(&View::MessageMatrix(MessageMatrix::default()), &scene, &subject);
    assert_eq!(drawing.targets.iter().filter(|target| target.hint.contains("30 messages")).count(), 24);
    assert!(drawing.caption.lines.iter().any(|line| line.0.starts_with("720 messages")), "{:?}", drawing.caption);
}

#[test]
fn the_springs_sag_under_a_slow_rank_however_the_time_was_reached() {
    let (mut scene, subject) = planted("5x5", "rank:12");
    let (run, view) = (&subject.run, View::Springs(Springs::default()));
    let bodies = |scene: &Scene| draw(&view, scene, &subject).marks(Shape::Gem).to_vec();
    let depth = |bodies: &[Mark]| bodies[0].centre.y - bodies[12].centre.y;
    scene.clock.seek(run.whole().at(0.5), run);
    let direct = bodies(&scene);
    for speed in [0.25, 1e4] {
        scene.clock.seek(run.whole().at(0.2), run);
        assert!(depth(&bodies(&scene)).abs() < depth(&direct) / 5.0);
        (scene.clock.speed, scene.clock.playing) = (speed, true);
        for _ in 0..20 {
            scene.clock.advance(0.3, run);
            let room = view.bounds(run);
            assert!(
                bodies(&scene).iter().all(|body| body.centre.distance(room.centre()) < room.min.distance(room.max))
            );
        }
        scene.clock.seek(run.whole().at(0.5), run);
        assert_eq!(bodies(&scene), direct);
    }
    assert!(depth(&direct) > 10.0);
}
