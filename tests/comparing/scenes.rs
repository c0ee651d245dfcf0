//! Runs side by side, under one clock, scale, selection and interval.

use glam::Vec2;
use tracescape::analysis::{Alignment, find_interval};
use tracescape::prepare::Options;
use tracescape::run::{Band, TimeRange};
use tracescape::scene::{Scene, Viewport};
use tracescape::views::{Action, Drawing, Forest, LabelStyle, Scattercube, Subject, View, palette};

use super::{simulation, together, trace, working};
use crate::support::{Sandbox, load, open, processors_in};

fn both(scene: &Scene, subject: &Subject) -> [Drawing; 2] {
    [0, 1].map(|exhibit| scene.draw(exhibit, subject).unwrap())
}

fn shown(scene: &Scene) -> Vec<(&str, usize)> {
    scene.exhibits.iter().map(|exhibit| (exhibit.view.name(), exhibit.run_index())).collect()
}

#[test]
fn two_runs_open_side_by_side_and_the_same_time_is_as_high_in_both() {
    let sandbox = Sandbox::new();
    sandbox.write("до/run.csv", working("solve", &[4, 4, 4], "MPI_Wait", 5));
    sandbox.write("после/run.csv", working("solve", &[4, 4, 8], "MPI_Wait", 10));
    let (scene, subject) = together(["до/run.csv", "после/run.csv"].map(|name| trace(sandbox.path(name))));
    assert_eq!(shown(&scene), [("forest", 0), ("forest", 1)]);
    let [a, b] = both(&scene, &subject);
    assert_eq!([&a.caption.title, &b.caption.title], ["A: до", "B: после"]);
    assert_eq!(b.caption.lines[1].0, "B takes 2× as long as A (10 s against 5 s): rank 2 computes 2× as long.");
    let height =
        |drawing: &Drawing, rank| drawing.solids().find(|mark| mark.processor() == Some(rank)).unwrap().reach.y;
    assert!((height(&a, 0) - height(&b, 0)).abs() < 1e-4 && (height(&a, 2) * 2.0 - height(&b, 2)).abs() < 1e-4);

    let pose = scene.pose(&subject, &Viewport::whole(Vec2::new(1280.0, 720.0)));
    let [left, right] =
        [0, 1].map(|index| pose.rotation().inverse() * scene.arrange(&subject)[index].transform.translation);
    assert!(left.x < right.x && (left.z - right.z).abs() < 1e-3, "both are as far from the eye");
}

#[test]
fn metric_axes_are_the_same_in_both() {
    let (mut scene, subject) = together(["", "plane:z=2"].map(|slow| simulation("4x4x4", slow, "", 4)));
    scene.exhibits.clear();
    scene.exhibit(View::Scattercube(Scattercube::default()), &subject);
    let [a, b] = both(&scene, &subject).map(|drawing| {
        let on_axes =
            drawing.labels.into_iter().filter(|label| matches!(label.style, LabelStyle::Tick | LabelStyle::Name));
        on_axes.map(|label| (label.text, label.at)).collect::<Vec<_>>()
    });
    assert!(a == b && a.len() > 10, "{a:?} against {b:?}");
}

#[test]
fn clocks_follow_by_iteration_unless_told_otherwise() {
    const MS: i64 = 1_000_000;
    let (mut scene, subject) = together([simulation("4", "", "", 10), simulation("4", "rank:0-3", "0:5", 10)]);
    assert_eq!(scene.alignment(&subject), Alignment::Iteration);
    // An iteration takes a little over 10 ms, and the first five of B twice that.
    let in_b = |scene: &Scene| scene.showing(&scene.exhibits[1], &subject).inputs(&subject).moment.window;
    assert_eq!(in_b(&scene), subject.member(1).run.whole());
    scene.clock.window = "20%".parse().unwrap();
    scene.clock.seek(subject.run.whole().at(0.6), &subject.run);
    for (alignment, expected) in
        [(Alignment::Iteration, [80, 110]), (Alignment::Share, [60, 90]), (Alignment::Time, [40, 60])]
    {
        scene.clock.align = Some(alignment);
        let TimeRange { from, to } = in_b(&scene);
        assert_eq!([from / MS, to / MS], expected, "{alignment:?}");
    }
    let (scene, subject) = together([simulation("4", "", "", 10), simulation("4", "", "", 12)]);
    assert_eq!(scene.alignment(&subject), Alignment::Share);
}

#[test]
fn the_selection_goes_by_rank_and_the_interval_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "rank,name,start (s),end (s)\n3,solve,0,2\n3,PMPI_Wait,2,3\n5,solve,0,3\n5,old,3,4\n");
    sandbox.write("b", "rank,name,start (s),end (s)\n5,MPI_Wait,0,1\n5,solve,1,3\n7,solve,0,3\n");
    let (mut scene, subject) = together(["a", "b"].map(|name| trace(sandbox.path(name))));
    scene.selection = [1].into();
    assert_eq!(both(&scene, &subject).map(|each| processors_in(&each, palette::SELECTED)), [[1].into(), [0].into()]);

    let in_b = find_interval(&subject.member(1).run, "MPI_Wait").unwrap();
    scene.follow(&Action::Choose(in_b), 1, &subject);
    assert_eq!(scene.interval, find_interval(&subject.run, "PMPI_Wait").unwrap());
    assert_eq!(scene.showing(&scene.exhibits[1], &subject).inputs(&subject).moment.interval, in_b);
    scene.interval = find_interval(&subject.run, "old").unwrap();
    assert_eq!(both(&scene, &subject)[1].caption.lines[1].0, "It has no old, and is shown whole.");
}

#[test]
fn twins_share_their_settings() {
    let (mut scene, subject) = together(["", "plane:x=1"].map(|slow| simulation("4x4x4", slow, "", 4)));
    let View::Forest(fitted) = scene.exhibits[0].view.clone() else { panic!("two runs open as forests") };
    assert_eq!(fitted.layer_axis(subject.run.grid()), 0, "the healthy run is cut as suits the other");
    let mut forest = Forest::default();
    forest.hidden.push(Band::Wait);
    scene.follow(&Action::Become(Box::new(View::Forest(forest.clone()))), 1, &subject);
    assert_eq!(scene.exhibits[0].view, View::Forest(forest));
}

#[test]
fn a_scene_of_two_runs_is_saved_and_opened_again() {
    let sandbox = Sandbox::new();
    sandbox.write("a", working("solve", &[4, 4], "MPI_Wait", 5)).write("b", working("solve", &[4, 8], "MPI_Wait", 10));
    let runs = r#"source: trace(path: "../a"), others: [trace(path: "../b")]"#;
    let exhibits = "exhibits: [(view: forest()), (view: difference(metric: \"work\")), (view: search(), run: 1)]";
    sandbox.write("talk/typed.ron", format!("({runs}, {exhibits}, clock: (align: time))"));
    let (scene, _) = open(sandbox.path("talk/typed.ron"));
    assert_eq!(shown(&scene), [("forest", 0), ("forest", 1), ("difference", 0), ("search", 1)]);
    scene.save(&sandbox.path("saved.ron")).unwrap();
    let (again, subject) = open(sandbox.path("saved.ron"));
    assert_eq!((&again.exhibits, again.alignment(&subject)), (&scene.exhibits, Alignment::Time));
    assert!(again.save(&sandbox.path("b")).is_err(), "a scene never replaces one of its runs");
    assert_eq!(load(again.rotated()).1.company.titles(), ["A: b", "B: a"]);

    sandbox.write("talk/wrong.ron", format!("({runs}, exhibits: [(view: forest(), run: 2)])"));
    let error = Scene::at(&sandbox.path("talk/wrong.ron"), Options::default()).unwrap_err().to_string();
    assert!(error.contains("run 2") && error.contains("0 to 1"), "{error}");
}
