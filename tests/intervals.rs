//! The call tree and its views: trees, the list, the bar matrix and the mural.

use std::fmt::Write;

use glam::Vec3;
use tracescape::analysis::{CallTree, Sample, find_interval};
use tracescape::run::{Band, TimeRange, TimeSpec};
use tracescape::scene::{Exhibit, Scene};
use tracescape::views::{
    BarMatrix, Code, ConeTree, Drawing, IntervalList, IntervalTree, Mark, Mural, Order, Shape, Slice, Subject, Tiles,
    View, palette,
};

use crate::support::{SAMPLE, Sandbox, draw, every_sample, open, processors_in, stencil};

const SECOND: i64 = 1_000_000_000;
/// Rank 1 works three times as long in `kernel`, and rank 0 waits for it.
const NESTED: &str = "rank,name,start (s),end (s)
0,main,0,10\n0,setup,0,1\n0,solve,1,9\n0,kernel,1,3\n0,MPI_Wait,3,8
1,main,0,10\n1,setup,0,0.5\n1,setup,0.5,1\n1,solve,1,9\n1,kernel,1,7\n1,MPI_Wait,7,8\n";

fn showing(trace: &str, view: View) -> (Scene, Subject) {
    let (mut scene, subject) = open(Sandbox::new().write("t", trace).path("t"));
    scene.exhibits = vec![Exhibit::new(view)];
    (scene, subject)
}

fn views() -> [View; 6] {
    [
        View::IntervalTree(IntervalTree::default()),
        View::IntervalList(IntervalList::default()),
        View::ConeTree(ConeTree::default()),
        View::BarMatrix(BarMatrix::default()),
        View::Mural(Mural::default()),
        View::Mural(Mural { of: Tiles::Intervals, focus: None }),
    ]
}

fn shown(scene: &Scene, subject: &Subject) -> Drawing {
    draw(&scene.exhibits[0].view, scene, subject)
}

fn words(drawing: &Drawing) -> Vec<&str> {
    drawing.inscriptions.iter().map(|line| &*line.text).chain(drawing.labels.iter().map(|label| &*label.text)).collect()
}

fn says(drawing: &Drawing, wanted: &str) -> bool {
    words(drawing).iter().any(|words| words.contains(wanted))
}

/// Clicks the first target whose hint begins with `hint`, as the pointer would meet it.
#[track_caller]
fn click(scene: &mut Scene, subject: &Subject, hint: &str) {
    let drawing = shown(scene, subject);
    let aim = drawing.targets.iter().find(|target| target.hint.starts_with(hint)).unwrap().bounds.centre();
    let from = Vec3::new(0.0, 0.3, 1.0).normalize();
    let (target, _) = drawing.target(aim + from * 200.0, -from).unwrap();
    assert!(target.hint.starts_with(hint), "{} is in the way", target.hint);
    scene.follow(&target.action, 0, subject);
}

fn named(subject: &Subject, name: &str) -> Option<u32> {
    find_interval(&subject.run, name).unwrap()
}

/// A chain of 200 calls, and in the last of them 10,000 tasks, of which number 6,000 is long.
fn deep_and_wide() -> String {
    let mut trace = "rank,name,start (us),end (us)\n".to_owned();
    for depth in 0..200 {
        writeln!(trace, "0,уровень_解析_{}_{depth},{depth},{}", "x".repeat(depth), 100_000 - depth).unwrap();
    }
    for task in 0..10_000 {
        let start = 1000 + 2 * task + if task > 6000 { 50_000 } else { 0 };
        writeln!(trace, "0,task_{task},{start},{}", start + if task == 6000 { 50_000 } else { 1 }).unwrap();
    }
    trace
}

#[test]
fn costs_are_those_worked_out_by_hand() {
    let (_, subject) = showing(NESTED, views()[0].clone());
    let figures = |window: TimeRange, processors: &[u32], name: &str| {
        let cost = *CallTree::of(&subject.run, window, processors).unwrap().cost(named(&subject, name));
        (cost.time(), cost.exclusive.total(), cost.inclusive.lost(), cost.calls, cost.imbalance(), cost.slowest())
    };
    let (whole, middle) = (subject.run.whole(), TimeRange::new(2 * SECOND, 5 * SECOND));
    assert_eq!(figures(whole, &[0, 1], "kernel"), (8.0, 8.0, 0.0, 2, 4.0, Some((1, 1.5))));
    assert_eq!(figures(whole, &[0, 1], "solve"), (16.0, 2.0, 6.0, 2, 4.0, Some((1, 1.4))));
    assert_eq!(figures(whole, &[0, 1], "setup"), (2.0, 2.0, 0.0, 3, 0.0, None));
    assert_eq!(figures(whole, &[0], "main"), (10.0, 1.0, 5.0, 1, 0.0, None));
    assert_eq!(figures(middle, &[0, 1], "solve"), (6.0, 0.0, 2.0, 2, 2.0, Some((1, 1.5))));
}

#[track_caller]
fn assert_agrees_with_samples(subject: &Subject) {
    let (run, processors) = (&subject.run, subject.run.processor_ids().collect::<Vec<_>>());
    let tree = CallTree::of(run, run.whole(), &processors).unwrap();
    for interval in (0..run.catalog().intervals.len() as u32).take(12) {
        let sample = Sample::within(run, run.whole(), Some(interval), None).unwrap();
        for (band, seconds) in tree.cost(Some(interval)).inclusive.each().filter(|each| each.0 != Band::Idle) {
            let expected: f64 = sample.bands.iter().map(|times| times[band].max(0) as f64 / 1e9).sum();
            assert!((seconds - expected).abs() <= expected * 1e-9, "{band:?}: {seconds} for {expected}");
        }
    }
}

#[test]
fn waiting_and_transfer_are_split_as_in_the_other_views() {
    assert_agrees_with_samples(&open(SAMPLE).1);
}

#[test]
fn the_list_sorts_searches_and_folds() {
    let (scene, subject) = showing(NESTED, views()[1].clone());
    let code = Code::of(&scene.inputs(&subject)).unwrap();
    let listed = |list: IntervalList| {
        let names =
            list.rows(&subject.run, &code).into_iter().skip(1).map(|row| Code::name(&subject.run, row.interval, 20));
        names.collect::<Vec<_>>().join(" ")
    };
    let by = |order| listed(IntervalList { order, ..IntervalList::default() });
    assert_eq!(by(Order::Program), "main setup solve kernel MPI_Wait");
    assert_eq!(by(Order::Time), "main solve kernel MPI_Wait setup");
    assert_eq!(by(Order::Lost), "main solve MPI_Wait kernel setup");
    assert_eq!(by(Order::Imbalance), "main solve kernel MPI_Wait setup");
    assert_eq!(by(Order::Calls), "main setup solve kernel MPI_Wait");
    assert_eq!(by(Order::Name), "main setup solve kernel MPI_Wait");
    let closed = IntervalList { open: [(named(&subject, "solve").unwrap(), false)].into(), ..IntervalList::default() };
    assert_eq!(listed(closed.clone()), "main solve setup");
    assert_eq!(listed(IntervalList { search: " mpi_w".to_owned(), ..closed }), "main solve MPI_Wait");
}

#[test]
fn clicks_in_the_list_and_the_tree_sort_fold_and_choose() {
    let (mut scene, subject) = showing(NESTED, views()[1].clone());
    click(&mut scene, &subject, "Sort by calls");
    assert!(matches!(&scene.exhibits[0].view, View::IntervalList(list) if list.order == Order::Calls));
    for view in &views()[..2] {
        scene.exhibits[0].view = view.clone();
        click(&mut scene, &subject, "kernel");
        assert_eq!(scene.interval, named(&subject, "kernel"));
        assert!(shown(&scene, &subject).marks(Shape::Line).iter().any(|line| line.colour == palette::SELECTED));
        click(&mut scene, &subject, "Hide its");
        assert!(!says(&shown(&scene, &subject), "kernel"));
        click(&mut scene, &subject, "Whole program");
        assert_eq!(scene.interval, None);
    }
}

#[test]
fn the_views_cover_the_selection_and_mark_the_blamed_interval() {
    let (mut scene, subject) = open(SAMPLE);
    let code = Code::of(&scene.inputs(&subject)).unwrap();
    assert_eq!(Some(Code::name(&subject.run, code.blamed, 40)), subject.diagnosis.findings[0].place.region);
    assert_eq!(code.now.cost(code.blamed).slowest().unwrap().0 % 4, 2);
    scene.selection = [0, 1, 3].into();
    assert_eq!(Code::of(&scene.inputs(&subject)).unwrap().now.cost(code.blamed).processors, 3);
}

#[test]
fn the_cone_tree_swings_the_chosen_branch_to_the_front() {
    let (mut scene, subject) = showing(NESTED, views()[2].clone());
    scene.interval = named(&subject, "kernel");
    let before = shown(&scene, &subject);
    click(&mut scene, &subject, "setup");
    let after = shown(&scene, &subject);
    let chosen = after.solids().position(|gem| gem.colour == palette::SELECTED).unwrap();
    let halfway = after.eased_from(&before, 0.5).unwrap();
    let [from, by, to] =
        [&before, &halfway, &after].map(|drawing| drawing.solids().nth(chosen).unwrap().centre.with_y(0.0));
    assert!(from.z < 0.0 && to.z > 0.8 * to.length(), "{from} {to}");
    assert!((by.length() - from.length().midpoint(to.length())).abs() < 0.01, "it goes round the axis");
    assert_eq!(halfway.marks(Shape::Line).len(), after.marks(Shape::Line).len(), "the cones turn with it");
}

#[test]
fn the_bar_matrix_follows_the_clock_drills_down_and_slices() {
    let (mut scene, subject) = showing(NESTED, views()[3].clone());
    let rows = |scene: &Scene| {
        shown(scene, &subject).inscriptions.iter().map(|line| &*line.text).collect::<Vec<_>>().join("|")
    };
    assert_eq!(rows(&scene), "kernel|8 s|MPI_Wait|6 s|main|2 s|setup|2 s|solve|2 s");
    click(&mut scene, &subject, "solve");
    assert_eq!(rows(&scene), "kernel|8 s|MPI_Wait|6 s|(its own code)|2 s|▴ up to main");
    click(&mut scene, &subject, "Go up");
    assert_eq!(rows(&scene), "solve|16 s|(its own code)|2 s|setup|2 s|▴ up to Whole program");
    click(&mut scene, &subject, "Go up");

    click(&mut scene, &subject, "Show this row");
    let numbers = |scene: &Scene| {
        let labels = shown(scene, &subject).labels.into_iter();
        labels.filter_map(|label| Some(format!("{}: {}", label.processor?, label.text))).collect::<Vec<_>>()
    };
    assert_eq!(numbers(&scene), ["1: 6 s", "0: 2 s"]);
    scene.exhibits[0].view = View::BarMatrix(BarMatrix { slice: Some(Slice::Column(0)), ..BarMatrix::default() });
    assert_eq!(numbers(&scene), ["0: 5 s", "0: 2 s", "0: 1 s", "0: 1 s", "0: 1 s"]);

    scene.clock.window = TimeSpec::Time(3 * SECOND);
    scene.clock.seek(5 * SECOND, &subject.run);
    assert_eq!(rows(&scene), "kernel|4 s|MPI_Wait|2 s|main|0 s|setup|0 s|solve|0 s");
}

#[test]
fn a_narrowed_bar_matrix_has_only_its_block() {
    let ((scene, subject), mut view) = (open(SAMPLE), views()[3].clone());
    assert!(view.narrow(&"x=1,y=0".parse().unwrap()));
    let mut drawn: Vec<_> = draw(&view, &scene, &subject).solids().filter_map(Mark::processor).collect();
    drawn.sort_unstable();
    drawn.dedup();
    assert_eq!(drawn, [16, 17, 18, 19]);
}

#[test]
fn the_mural_opens_on_one_slow_rank_of_65536_and_keeps_it_when_the_lens_moves() {
    let (mut scene, subject) = stencil("256x256", "rank:40000");
    scene.exhibits = vec![Exhibit::new(views()[4].clone())];
    assert!(says(&shown(&scene, &subject), "rank-40000"));
    assert!(scene.advance_exhibit(0, -100, &subject));
    let moved = shown(&scene, &subject);
    assert!(says(&moved, "rank-14400") && !says(&moved, "rank-40000"));
    let lit = moved.marks(Shape::Pane).iter().filter(|mark| mark.colour == palette::OUTLIER);
    assert_eq!(lit.filter_map(Mark::processor).collect::<Vec<_>>(), [40000]);
    assert!(moved.marks(Shape::Pane).len() < 8000);
    click(&mut scene, &subject, "Move the lens to rank-40000");
    assert!(says(&shown(&scene, &subject), "rank-40000"));
    assert_eq!(processors_in(&draw(&views()[3], &scene, &subject), palette::OUTLIER), [40000].into());
}

#[test]
fn a_tree_200_deep_and_10000_wide_shows_the_chosen_interval_in_few_marks() {
    let (mut scene, subject) = showing(&deep_and_wide(), views()[1].clone());
    scene.interval = named(&subject, "task_77");
    for view in views().iter().filter(|view| **view != views()[4]) {
        let drawing = draw(view, &scene, &subject);
        assert!(says(&drawing, "task_77"), "{}", view.name());
        assert!(Shape::ALL.iter().map(|&shape| drawing.marks(shape).len()).sum::<usize>() < 8000, "{}", view.name());
    }
    let tree = draw(&views()[0], &scene, &subject);
    assert!(["task_6000", "and 9,996 more", "197 levels above"].iter().all(|words| says(&tree, words)));
    assert!(scene.advance_exhibit(0, 20_000, &subject));
    assert!(shown(&scene, &subject).caption.lines[0].0.starts_with("Rows 10,181 to 10,201 of 10,201"));
}

#[track_caller]
fn assert_draws_in_bounds(views: &[View], scene: &Scene, subject: &Subject) {
    for view in views.iter().filter(|view| view.misfit(&subject.run, &subject.metrics).is_none()) {
        let (drawing, bounds) = (draw(view, scene, subject), view.bounds(&subject.run));
        for mark in Shape::ALL.into_iter().flat_map(|shape| drawing.marks(shape)) {
            let is_inside = mark.centre.clamp(bounds.min, bounds.max).distance(mark.centre) < 6.0;
            assert!(is_inside && mark.reach.is_finite(), "{} of {}: {mark:?}", view.name(), scene.title());
        }
    }
}

#[test]
fn settings_that_fit_nothing_in_the_run_are_harmless() {
    let odd = [
        View::IntervalTree(IntervalTree { open: [(u32::MAX, true)].into() }),
        View::IntervalList(IntervalList {
            first: Some(usize::MAX),
            search: "nowhere".to_owned(),
            ..IntervalList::default()
        }),
        View::BarMatrix(BarMatrix { block: "w=9".parse().ok(), slice: Some(Slice::Row(usize::MAX)), by_region: true }),
        View::BarMatrix(BarMatrix { slice: Some(Slice::Column(u32::MAX)), ..BarMatrix::default() }),
        View::Mural(Mural { of: Tiles::Intervals, focus: Some(usize::MAX) }),
    ];
    let unvisited = "rank,name,start (s),end (s)\n0,a,0,0\n1,b,1,2\n";
    for (mut scene, subject) in [stencil("1", "rank:0"), stencil("7", "rank:3"), showing(unvisited, odd[0].clone())] {
        scene.exhibits = odd.iter().chain(&views()).cloned().map(Exhibit::new).collect();
        (scene.selection, scene.interval) = ([0].into(), Some(subject.run.catalog().intervals.len() as u32 - 1));
        for by in [0, i32::MAX, i32::MIN] {
            (0..scene.exhibits.len()).for_each(|index| _ = scene.advance_exhibit(index, by, &subject));
            assert_draws_in_bounds(
                &scene.exhibits.iter().map(|each| each.view.clone()).collect::<Vec<_>>(),
                &scene,
                &subject,
            );
            scene.clock.seek(0, &subject.run);
        }
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn every_reference_trace_has_a_call_tree_that_can_be_drawn() {
    for path in every_sample() {
        let (mut scene, subject) = open(&path);
        assert_agrees_with_samples(&subject);
        assert_draws_in_bounds(&views(), &scene, &subject);
        scene.interval = (subject.run.catalog().intervals.len() as u32).checked_sub(1).map(|last| last / 2);
        scene.clock.seek(subject.run.whole().at(0.5), &subject.run);
        assert_draws_in_bounds(&views(), &scene, &subject);
    }
}
