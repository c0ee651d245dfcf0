//! The timeline, its ring and the charts of utilisation.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use glam::{Vec2, vec2};
use tracescape::run::time::exact;
use tracescape::run::{Band, Nanos, TimeRange};
use tracescape::scene::{Exhibit, Scene};
use tracescape::views::palette::{self, Colour};
use tracescape::views::{
    Action, Drawing, Gesture, Kiviat, Measure, Plot, Ring, Shape, Subject, Timeline, Utilisation, View,
};

use crate::support::{Sandbox, draw, every_sample, open, planted, shared, stencil};

const SECOND: Nanos = 1_000_000_000;
/// Rank 0 solves for 3 s and then waits. Rank 1 solves twice for 1 s, and waits after each.
const TWO: &str = "rank,name,start (s),end (s)\n0,main,0,4\n0,solve,0,3\n0,MPI_Wait,3,4\n\
    1,main,0,4\n1,solve,0,1\n1,MPI_Wait,1,2\n1,solve,2,3\n1,MPI_Wait,3,4\n";

fn showing(view: View, (mut scene, subject): (Scene, Subject)) -> (Scene, Subject) {
    scene.exhibits = vec![Exhibit::new(view)];
    (scene, subject)
}

fn timeline_of(csv: &str, view: Timeline) -> (Scene, Subject) {
    showing(View::Timeline(view), open(Sandbox::new().write("t.csv", csv).path("t.csv")))
}

fn settings(scene: &Scene) -> &Timeline {
    let View::Timeline(view) = &scene.exhibits[0].view else { panic!("it is no timeline") };
    view
}

/// The point at these shares across and up the sheet, which is a drawing's first box.
fn on_sheet(drawing: &Drawing, shares: Vec2) -> Vec2 {
    let sheet = drawing.marks(Shape::Box)[0].bounds();
    (sheet.min + (sheet.max - sheet.min) * shares.extend(0.0)).truncate()
}

/// The share of the sheet that has `colour`, in percent.
fn covered(drawing: &Drawing, colour: Colour) -> f32 {
    let area = |mark: &tracescape::views::Mark| mark.reach.x * mark.reach.y;
    let own: f32 = drawing.marks(Shape::Pane).iter().filter(|mark| mark.colour == colour).map(area).sum();
    (own / area(&drawing.marks(Shape::Box)[0]) * 100.0).round()
}

fn every_view() -> Vec<View> {
    let plots = [Plot::Count, Plot::Concurrency, Plot::Messages, Plot::Bytes, Plot::Tasks];
    let found = Timeline { find: "a".to_owned(), critical_path: true, ..Timeline::default() };
    let views = [View::Timeline(Timeline::default()), View::Timeline(found), View::Ring(Ring::default())];
    views.into_iter().chain(plots.map(|plot| View::Utilisation(Utilisation { plot, block: None }))).collect()
}

fn assert_holds_up(scene: &Scene, subject: &Subject, name: &str) {
    for view in every_view().into_iter().filter(|view| view.misfit_among(subject).is_none()) {
        let drawing = draw(&view, scene, subject);
        let marks: Vec<_> = Shape::ALL.into_iter().flat_map(|shape| drawing.marks(shape)).collect();
        assert!((1..50_000).contains(&marks.len()), "{view:?} has {} marks for {name}", marks.len());
        assert!(marks.iter().all(|mark| mark.centre.is_finite() && mark.reach.is_finite()), "{view:?} for {name}");
        view.probe(vec2(0.0, 40.0), &scene.inputs(subject)).unwrap();
    }
}

#[test]
fn hover_names_nested_spans_with_their_times() {
    let (scene, subject) = timeline_of(TWO, Timeline::default());
    let drawing = scene.draw(0, &subject).unwrap();
    let hint = |x, y| scene.probe(0, on_sheet(&drawing, vec2(x, y)), &subject).unwrap().hint;
    assert_eq!(hint(0.3, 0.95), "main on rank 0\n0 s to 4 s\nlasts 4 s");
    assert_eq!(hint(0.3, 0.7), "solve on rank 0\n0 s to 3 s\nlasts 3 s");
    assert_eq!(hint(0.3, 0.2), "MPI_Wait on rank 1\n1 s to 2 s\nlasts 1 s");
    assert_eq!(drawing.inscriptions.iter().filter(|name| name.text == "solve").count(), 3);
}

#[test]
fn the_wheel_zooms_about_the_pointer_down_to_nanoseconds_and_a_drag_pans_or_measures() {
    let (mut scene, subject) = timeline_of(TWO, Timeline::default());
    let drawing = scene.draw(0, &subject).unwrap();
    let [quarter, half] = [0.25, 0.5].map(|x| on_sheet(&drawing, vec2(x, 1.0)));
    let mut steer = |gesture| {
        assert!(scene.steer(0, gesture, &subject));
        (scene.clock.range(&subject.run), settings(&scene).clone())
    };
    assert_eq!(steer(Gesture::Zoom { at: quarter, factor: 2.0 }).0, TimeRange::new(SECOND / 2, 5 * SECOND / 2));
    assert_eq!(steer(Gesture::Pan { from: half, to: quarter }).0, TimeRange::new(SECOND, 3 * SECOND));
    let measured = steer(Gesture::Measure { from: half, to: quarter }).1.measure;
    assert_eq!(measured, Some(Measure { from: 3 * SECOND / 2, to: 2 * SECOND, processor: None }));
    assert_eq!(steer(Gesture::ZoomRows { at: half, factor: 9.0 }).1.rows, (0.0, 0.5));
    assert_eq!(steer(Gesture::Zoom { at: half, factor: 1e12 }).0, TimeRange::new(2 * SECOND - 5, 2 * SECOND + 5));
    assert_eq!(steer(Gesture::Zoom { at: half, factor: 1e-12 }).0, subject.run.whole());
}

#[test]
fn a_search_steps_through_its_spans_in_order_and_back() {
    let (mut scene, subject) = timeline_of(TWO, Timeline { find: " mpi_W".to_owned(), ..Timeline::default() });
    let steps = [1, 1, 1, 1, -1].map(|by| {
        scene.advance_exhibit(0, by, &subject);
        settings(&scene).measure.map(|span| (span.from / SECOND, span.processor.unwrap())).unwrap()
    });
    assert_eq!(steps, [(1, 1), (3, 0), (3, 1), (3, 1), (3, 0)]);
}

#[test]
fn one_long_wait_among_thousands_of_ranks_stays_visible() {
    let mut csv = "rank,name,start (s),end (s)\n".to_owned();
    for rank in (0..8192).filter(|&rank| rank != 5000) {
        writeln!(csv, "{rank},solve,0,100").unwrap();
    }
    csv += "5000,solve,0,50\n5000,MPI_Wait,50,51\n5000,solve,51,100\n";
    let (scene, subject) = timeline_of(&csv, Timeline::default());
    let drawing = scene.draw(0, &subject).unwrap();
    let waits: Vec<_> = drawing.marks(Shape::Pane).iter().filter(|it| it.colour == palette::band(Band::Wait)).collect();
    let place = on_sheet(&drawing, vec2(0.505, 1.0 - 5000.0 / 8192.0));
    assert!(!waits.is_empty() && waits.iter().all(|it| it.reach.y > 0.1 && it.centre.truncate().distance(place) < 2.0));
}

#[test]
fn charts_of_utilisation_have_the_shares_of_the_run() {
    let (scene, subject) = timeline_of(TWO, Timeline::default());
    let chart = |plot| draw(&View::Utilisation(Utilisation { plot, block: None }), &scene, &subject);
    // Three of eight seconds are waited.
    assert!((37.0..=38.0).contains(&covered(&chart(Plot::Count), palette::band(Band::Wait))));
    let tasks = chart(Plot::Tasks);
    assert_eq!(tasks.caption.legend[0].text, "solve");
    assert!((62.0..=63.0).contains(&covered(&tasks, tasks.caption.legend[0].swatch.unwrap())));
    // None works for 1 s, one for 1 s, and both for 2 s.
    let profile = chart(Plot::Concurrency);
    let bars = profile.marks(Shape::Pane);
    assert_eq!(
        bars.iter().map(|bar| (bar.reach.y / bars[0].reach.y * 100.0).round() as u32).collect::<Vec<_>>(),
        [100, 100, 200]
    );
}

#[test]
fn a_ring_has_a_turn_for_each_iteration_and_slow_ones_reach_further() {
    let (scene, subject) = planted("2x2x2", "rank:5");
    let drawing = draw(&View::Ring(Ring { turns: 30, ..Ring::default() }), &scene, &subject);
    assert!(drawing.labels.iter().any(|label| label.text == "30"));
    let far = drawing.marks(Shape::Wedge)[1..]
        .iter()
        .filter_map(tracescape::views::Mark::sector)
        .filter(|it| it.angles[1] > 5.2);
    let turns: BTreeSet<_> = far.map(|sector| ((sector.inner - 11.0) / 35.0 * 30.0 + 0.01) as u32).collect();
    assert_eq!(turns, (10..20).collect());
}

#[test]
fn the_high_water_mark_of_a_kiviat_diagram_remembers_the_load() {
    let (mut scene, subject) = timeline_of(TWO, Timeline::default());
    scene.clock.window = "1s".parse().unwrap();
    scene.clock.seek(4 * SECOND, &subject.run);
    let drawing = draw(&View::Kiviat(Kiviat { high_water: true, ..Kiviat::default() }), &scene, &subject);
    let mark = drawing.marks(Shape::Line).iter().find(|line| line.colour == palette::PARTNER).unwrap();
    assert!(mark.reach.length() > 45.0, "both spokes were once full");
    assert!(drawing.marks(Shape::Gem).iter().all(|tip| tip.centre.with_y(0.0).length() < 0.1), "both wait now");
}

#[test]
fn views_of_time_hold_up_at_any_size_and_zoom() {
    for grid in ["1", "7", "8x8x8", "64x32x32"] {
        let (mut scene, subject) = stencil(grid, "rank:0");
        assert_holds_up(&scene, &subject, grid);
        scene.clock.set_range(TimeRange::new(1000, 1001), &subject.run);
        assert_holds_up(&scene, &subject, grid);
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn views_of_time_hold_up_on_every_reference_trace() {
    for path in every_sample() {
        let (scene, subject) = open(&path);
        assert_holds_up(&scene, &subject, &path);
    }
}

fn between<'a>(text: &'a str, before: &str, after: char) -> &'a str {
    text.split_once(before).unwrap().1.split(after).next().unwrap()
}

/// What each span and message is, and its time, as `otf2-print` lists them.
fn printed(path: &str) -> Vec<(String, TimeRange)> {
    let listing = String::from_utf8(Command::new("otf2-print").args(["-A", path]).output().unwrap().stdout).unwrap();
    let [rate, origin] =
        ["Seconds: ", "Global Offset: "].map(|key| between(&listing, key, ',').parse::<f64>().unwrap());
    let (mut entered, mut sent, mut all) = ([vec![], vec![]], [vec![], vec![]], Vec::new());
    for line in listing.lines() {
        let [kind @ ("ENTER" | "LEAVE" | "MPI_SEND" | "MPI_RECV"), rank, ticks, ..] =
            line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let (rank, time): (usize, _) =
            (rank.parse().unwrap(), ((ticks.parse::<f64>().unwrap() - origin) / rate * 1e9).round() as Nanos);
        let (what, since) = match kind {
            "ENTER" | "MPI_SEND" => {
                (if kind == "ENTER" { &mut entered } else { &mut sent })[rank].push(time);
                continue;
            }
            "LEAVE" => {
                (format!("{} on MPI Rank {rank}", between(line, "Region: \"", '"')), entered[rank].pop().unwrap())
            }
            _ => {
                let bytes = tracescape::run::text::grouped(between(line, "Length: ", ',').parse().unwrap());
                (
                    format!("Message from MPI Rank {} to MPI Rank {rank}, {bytes} bytes", 1 - rank),
                    sent[1 - rank].remove(0),
                )
            }
        };
        all.push((what, TimeRange::new(since, time)));
    }
    all
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn each_span_and_message_of_the_ping_pong_stands_where_otf2_print_says() {
    let path = shared("traces/public/otf2/scorep-ping-pong/traces.otf2");
    let ((mut scene, subject), expected) = (showing(View::Timeline(Timeline::default()), open(&path)), printed(&path));
    let catalog = subject.run.catalog();
    assert_eq!(expected.len() as u64, catalog.spans + catalog.messages.count);
    for (what, time) in expected {
        let range = subject.run.whole().clip(TimeRange::new(time.from - time.length(), time.to + time.length()));
        scene.clock.set_range(range, &subject.run);
        let drawing = scene.draw(0, &subject).unwrap();
        let at = |time: Nanos, y: f32| on_sheet(&drawing, vec2(range.share(time) as f32, y));
        let mut column =
            (1..200_u8).rev().filter_map(|y| scene.probe(0, at(time.at(0.5), f32::from(y) / 200.0), &subject));
        let target =
            column.find(|target| target.hint.starts_with(&what)).unwrap_or_else(|| panic!("no {what}, {time}"));
        let Action::Become(view) = &target.action else { panic!("a click does not measure {what}") };
        let View::Timeline(Timeline { measure: Some(Measure { from, to, .. }), .. }) = **view else {
            panic!("{view:?}")
        };
        assert!((from - time.from).abs() <= 1 && (to - time.to).abs() <= 1, "{what}: {from} to {to} is not {time:?}");
        assert_eq!(target.hint, format!("{what}\n{} to {}\nlasts {}", exact(from), exact(to), exact(to - from)));
        let shape = if what.starts_with("Message") { Shape::Line } else { Shape::Pane };
        let [min, max] = [at(from, 0.0).with_y(target.bounds.min.y), at(to, 0.0).with_y(target.bounds.max.y)];
        let mut boxes = drawing.marks(shape).iter().map(tracescape::views::Mark::bounds);
        assert!(boxes.any(|it| it.min.truncate().distance(min) + it.max.truncate().distance(max) < 0.01), "{what}");
    }
}
