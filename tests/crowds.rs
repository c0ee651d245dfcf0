//! Runs with too many processors to measure in each frame.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};
use tracescape::analysis::{Cast, Standing};
use tracescape::import::simulate::Simulation;
use tracescape::scene::{Exhibit, Pose, Scene, Source, Viewport};
use tracescape::views::{Drawing, Forest, Mark, Scattercube, Skyscraper, Subject, View, Volume, palette};

use crate::support::{load, processors_in};

/// 32,768 ranks, of which the `slow` work twice as long in the second of three iterations.
fn large(slow: &str) -> (Scene, Subject) {
    let (grid, slow) = ("128x256".parse().unwrap(), slow.parse().ok());
    let during = "1:2".parse().ok();
    load(Scene::of(Source::Simulation(Simulation {
        grid,
        slow,
        during,
        iterations: 3,
        factor: 2.0,
        ..Simulation::default()
    })))
}

fn drawn(view: View, scene: &Scene, subject: &Subject) -> Drawing {
    let mut scene = scene.clone();
    scene.exhibits = vec![Exhibit::fitted(view, subject)];
    (*scene.shot(subject, Viewport::whole(Vec2::new(1280.0, 720.0))).unwrap().drawings[0].1).clone()
}

fn play_the_second_iteration(scene: &mut Scene, subject: &Subject) {
    scene.clock.window = "50%".parse().unwrap();
    scene.clock.seek(subject.run.whole().at(0.75), &subject.run);
}

#[test]
fn a_few_slow_ranks_show_in_play_even_if_the_diagnosis_has_not_named_them() {
    let (mut scene, mut subject) = large("block:x=77-78,y=201-203");
    subject.diagnosis.findings.clear();
    play_the_second_iteration(&mut scene, &subject);
    let exact = Standing::of(&scene.inputs(&subject).sample().unwrap(), &subject.baseline(None).unwrap());
    let slow = BTreeSet::from([19_913, 19_914, 19_915, 20_169, 20_170, 20_171]);
    assert_eq!(BTreeSet::from_iter(exact.outliers), slow);
    let views = [
        View::Forest(Forest::default()),
        View::Volume(Volume::default()),
        View::Scattercube(Scattercube::default()),
        View::Skyscraper(Skyscraper::default()),
    ];
    for view in views {
        let (name, drawing) = (view.name(), drawn(view, &scene, &subject));
        let said = "6 of 32,768 processors work 2× as long as the median, at x=77-78, y=201-203.";
        assert!(drawing.caption.lines.iter().any(|line| line.0 == said), "{name}: {:?}", drawing.caption.lines);
        assert!(drawing.labels.iter().any(|label| label.processor.is_some_and(|each| slow.contains(&each))), "{name}");
        assert!(drawing.solids().count() < 9000, "{name}");
    }
}

#[test]
fn many_slow_ranks_are_counted_from_the_crowd_and_said_to_be_an_estimate() {
    let (mut scene, mut subject) = large("block:x=0-31");
    subject.diagnosis.findings.clear();
    play_the_second_iteration(&mut scene, &subject);
    let drawing = drawn(View::Forest(Forest::default()), &scene, &subject);
    assert!(
        drawing.caption.lines[1].0.starts_with("About 8,200 of 32,768 processors work 2×"),
        "{:?}",
        drawing.caption
    );
    let lit = processors_in(&drawing, palette::OUTLIER);
    assert_eq!((lit.len(), lit.last().is_some_and(|&last| last < 8192)), (8192 / 16, true));
}

#[test]
fn columns_open_as_the_eye_comes_near_and_no_step_changes_much() {
    let (mut scene, subject) = large("rank:20000");
    let forest = || View::Forest(Forest::default());
    scene.exhibits = vec![Exhibit::fitted(forest(), &subject)];
    let slow = |drawing: &Drawing| *drawing.solids().find(|mark| mark.colour == palette::OUTLIER).unwrap();
    let afar = drawn(forest(), &scene, &subject);
    let target = scene.arrange(&subject)[0].transform.transform_point3(slow(&afar).centre);
    // The room that the columns fill around the slow one, and the width of that.
    let mut look = |step: i32| {
        scene.camera = Some(Pose { target, span: 80.0 * 0.93_f32.powi(step), ..Pose::HOME });
        let drawing = drawn(forest(), &scene, &subject);
        let is_near =
            |mark: &&Mark| mark.processor().is_some_and(|id| id / 256 / 4 == 78 / 4 && id % 256 / 4 == 32 / 4);
        let bounds = drawing.solids().filter(is_near).map(Mark::bounds).reduce(tracescape::views::Aabb::union).unwrap();
        assert_eq!(slow(&drawing).processor(), Some(20_000));
        ((bounds.max - bounds.min) * Vec3::new(1.0, 0.0, 1.0), slow(&drawing).reach.x)
    };
    let steps: Vec<_> = (0..30).map(&mut look).collect();
    assert!((steps[0].1 / steps[29].1 - 4.0).abs() < 1e-3, "{steps:?}");
    assert!(steps.windows(2).all(|pair| pair[0].0.distance(pair[1].0) < 0.1 * pair[0].0.length()), "{steps:?}");
}

#[test]
fn a_cast_finds_its_members_and_no_others() {
    let (_, subject) = large("");
    let cast = Cast::of(&subject.run, [32_767, 64, 63, 64]);
    assert!(cast.members().is_sorted_by(|a, b| a < b) && (2048..=2051).contains(&cast.count()));
    let slots: Vec<_> = subject.run.processor_ids().filter_map(|processor| cast.slot(processor)).collect();
    assert!(slots.into_iter().eq(0..cast.count()) && cast.slot(32_767) == Some(cast.count() - 1));
    assert_eq!(cast.estimate(cast.members()), 32_768);
}

#[test]
fn one_slow_rank_in_a_crowd_is_heard() {
    let roughness = |slow| {
        let (mut scene, mut subject) = large(slow);
        subject.diagnosis.findings.clear();
        play_the_second_iteration(&mut scene, &subject);
        scene.sound.on = true;
        scene.voicing(&subject, Pose::HOME, std::iter::empty(), None).unwrap().mix.roughness
    };
    assert!(roughness("") < 0.05 && roughness("rank:20000") > 0.5);
}
