//! What the three views of memory draw, with no engine.

use tracescape::run::memory::MissClass;
use tracescape::run::{Band, TimeSpec};
use tracescape::scene::{Scene, Shows};
use tracescape::views::palette::{self, Colour};
use tracescape::views::{CacheLines, Drawing, Locks, MissLandscape, Shape, Subject, Topic, View};

use crate::memory::{counting, locking, with_table};
use crate::support::{SAMPLE, draw, open};

fn opened(table: &str) -> (Scene, Subject) {
    open(with_table(table).path("t.csv"))
}

fn views() -> impl Iterator<Item = View> {
    View::all().into_iter().filter(|view| view.topic() == Topic::Memory)
}

/// The length of the lines and the height of the boxes of one colour.
fn amount_of(colour: Colour, drawing: &Drawing) -> f32 {
    let marks = |shape| drawing.marks(shape).iter().filter(|mark| mark.colour.0[..3] == colour.0[..3]);
    let (boxes, lines) =
        (marks(Shape::Box).map(|mark| mark.reach.y), marks(Shape::Line).map(|mark| mark.reach.length()));
    2.0 * boxes.chain(lines).sum::<f32>()
}

fn says(drawing: &Drawing, words: &str) -> bool {
    drawing.labels.iter().any(|label| label.text == words)
}

/// Does what the first target whose hint begins with `words` asks for.
fn click(scene: &mut Scene, exhibit: usize, words: &str, subject: &Subject) {
    let drawing = draw(&scene.exhibits[exhibit].view, scene, subject);
    let target = drawing.targets.iter().find(|target| target.hint.starts_with(words)).unwrap();
    scene.follow(&target.action, exhibit, subject);
}

#[test]
fn they_open_for_a_trace_of_accesses_and_fit_no_other() {
    let (mut scene, subject) = opened(&counting(4, 8));
    let names: Vec<_> = scene.exhibits.iter().map(|exhibit| exhibit.view.name()).collect();
    assert_eq!(names, ["miss-landscape", "cache-lines", "locks"]);
    assert_eq!(scene.show_finding(0, &subject), 1);
    let (_, other) = open(SAMPLE);
    assert!(views().all(|view| view.misfit(&other.run, &other.metrics).is_some()));
}

#[test]
fn each_is_red_for_false_sharing_and_only_for_that() {
    let [red, yellow] = [MissClass::FalseSharing, MissClass::TrueSharing].map(palette::miss);
    for (stride, expected) in [(8, [true, false]), (64, [false, false]), (0, [false, true])] {
        let (scene, subject) = opened(&counting(4, stride));
        for view in views() {
            let amounts = [red, yellow].map(|colour| amount_of(colour, &draw(&view, &scene, &subject)));
            assert_eq!(
                [amounts.map(|amount| amount > 30.0), amounts.map(|amount| amount > 0.0)],
                [expected; 2],
                "{}",
                view.name()
            );
        }
    }
}

#[test]
fn a_bar_follows_the_selection_and_the_clock() {
    let (mut scene, subject) = opened(&counting(4, 8));
    let landscape = View::MissLandscape(MissLandscape::default());
    let height = |scene: &Scene| amount_of(palette::miss(MissClass::FalseSharing), &draw(&landscape, scene, &subject));
    let whole = height(&scene);
    scene.selection.insert(2);
    assert!((height(&scene) / whole - 0.25).abs() < 0.001);
    (scene.clock.shows, scene.clock.at) = (Shows::SoFar, TimeSpec::Percent(50.0));
    assert!((height(&scene) / whole - 0.125).abs() < 0.005);
}

#[test]
fn clicks_lead_from_all_objects_down_to_the_bytes_of_a_thread() {
    let (mut scene, subject) = opened(&counting(4, 8));
    click(&mut scene, 0, "counters at sum.c:17", &subject);
    click(&mut scene, 0, "counters: 4,096 bytes", &subject);
    assert!(says(&draw(&scene.exhibits[0].view, &scene, &subject), "from byte 3,840"));
    click(&mut scene, 1, "The line of counters", &subject);
    let line = draw(&scene.exhibits[1].view, &scene, &subject);
    assert!(says(&line, "thread 2 writes 16–23") && says(&line, "399 invalidations"));
    click(&mut scene, 1, "thread 2 writes", &subject);
    assert_eq!(scene.selection, [2].into());
}

#[test]
fn a_lock_shows_its_queue_and_then_each_turn() {
    let (mut scene, subject) = opened(&locking());
    let exhibit = scene.show_finding(0, &subject);
    assert!(says(&draw(&scene.exhibits[exhibit].view, &scene, &subject), "1.2 µs waited"));
    click(&mut scene, exhibit, "lock busy", &subject);
    let turns = draw(&scene.exhibits[exhibit].view, &scene, &subject);
    let widths =
        |colour| turns.solids().filter(|mark| mark.colour == colour).map(|mark| mark.reach.x).collect::<Vec<_>>();
    let (waits, holds) = (widths(palette::band(Band::Wait)), widths(palette::thread(1)));
    assert_eq!((waits.len(), holds.len()), (20, 10));
    assert!((waits[3] / holds[3] - 0.6).abs() < 0.001);
}

#[test]
fn any_run_and_any_setting_draws_few_marks_within_bounds() {
    let name = |name: &str| Some(name.to_owned());
    let odd = [
        View::MissLandscape(MissLandscape { object: name("counters"), skip: usize::MAX, by_address: true }),
        View::MissLandscape(MissLandscape { object: name("none"), skip: usize::MAX, by_address: true }),
        View::CacheLines(CacheLines { object: name("none"), line: name("none"), skip: usize::MAX }),
        View::CacheLines(CacheLines { object: None, line: name("input"), skip: usize::MAX }),
        View::Locks(Locks { lock: name("busy"), skip: usize::MAX }),
    ];
    let lone = "op,address,size,site\nW,0xffffffffffffffff,8,".to_owned() + &"счётчик計数".repeat(99);
    for table in [counting(1, 8), counting(7, 8), counting(512, 1), locking(), lone] {
        let (mut scene, subject) = opened(&table);
        for (shows, at) in [(Shows::Totals, 0.0), (Shows::Sliding, 0.0), (Shows::Sliding, 100.0)] {
            (scene.clock.shows, scene.clock.at) = (shows, TimeSpec::Percent(at));
            for mut view in views().chain(odd.clone()) {
                for by in [0, 1, -3] {
                    let (drawing, bounds) = (draw(&view, &scene, &subject), view.bounds(&subject.run));
                    assert!(Shape::ALL.map(|shape| drawing.marks(shape).len()).iter().sum::<usize>() < 10_000);
                    let is_inside = |at: glam::Vec3| at.clamp(bounds.min - 1.0, bounds.max) == at;
                    assert!(drawing.solids().all(|mark| is_inside(mark.centre)), "{view:?}");
                    view.advance(by, &scene.inputs(&subject));
                }
            }
        }
    }
}
