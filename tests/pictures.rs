//! Pictures from the real renderer, checked for what they show.

use glam::Vec2;
use tracescape::views::View;

use crate::support::{Outcome, Pixels, SAMPLE, Sandbox, open, shared, stopping_halfway};

pub fn render(sandbox: &Sandbox, arguments: &[&str]) -> Pixels {
    let outcome = sandbox.run(&[&["render", "-o", "p.png", "--size", "1280x720"], arguments].concat());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
    let picture = Pixels::of_png(sandbox.read("p.png"));
    assert_eq!((picture.width, picture.rgb.len()), (1280, 1280 * 720));
    picture
}

/// The outlier colour between the caption and the legend.
fn lit(picture: &Pixels) -> Vec<Vec2> {
    picture.find(Pixels::is_outlier).filter(|place| (90.0..660.0).contains(&place.y)).collect()
}

#[test]
fn every_view_shows_the_slow_plane_with_a_title_and_a_legend() {
    let (_, subject) = open(SAMPLE);
    for view in View::all()
        .into_iter()
        .filter(|view| !view.spans_runs() && view.misfit(&subject.run, &subject.metrics).is_none())
    {
        let picture = render(&Sandbox::new(), &[SAMPLE, "--view", view.name()]);
        assert!(lit(&picture).len() > 300, "{}", view.name());
        assert!(picture.find(Pixels::is_white).filter(|place| place.y < 45.0).count() > 50, "{}", view.name());
        assert!(picture.find(Pixels::is_outlier).filter(|place| place.y > 660.0).count() > 80, "{}", view.name());
    }
}

#[test]
fn the_slow_layer_is_lit_where_it_lies() {
    let picture = render(&Sandbox::new(), &[SAMPLE, "--view", "forest"]);
    let middle = |places: Vec<Vec2>| places.iter().sum::<Vec2>() / places.len() as f32;
    let (slow, others) = (middle(lit(&picture)), middle(picture.find(Pixels::is_compute).collect()));
    // Of four layers in reading order, z=2 is the one at the front left.
    assert!(slow.x < others.x - 50.0 && slow.y > others.y + 50.0, "{slow} against {others}");
}

#[test]
fn a_fault_is_lit_while_it_lasts_and_not_before() {
    let sandbox = Sandbox::new();
    let fault = ["--slow", "block:x=3-4,y=3-4,z=4", "--during", "10:20"];
    sandbox.output(&[&["simulate", "stencil", "--grid", "8x8x8", "-o", "s"], &fault[..]].concat());
    assert_eq!(lit(&render(&sandbox, &["s", "--at", "25%"])), []);
    assert!(lit(&render(&sandbox, &["s", "--at", "90%"])).len() > 200);
}

#[test]
fn a_scene_gives_the_same_picture_as_its_options() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.ron",
        format!("(source: trace(path: {SAMPLE:?}), clock: (shows: sliding, at: \"40%\"), selection: [9])"),
    );
    let from_options = render(&sandbox, &[SAMPLE, "--at", "40%", "--select", "rank:9"]);
    assert!(render(&sandbox, &["s.ron"]) == from_options);
    assert!(render(&sandbox, &["s.ron", "--select", "rank:63"]) != from_options);
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn one_slow_rank_in_4096_shows_in_both_exhibits() {
    let lit = lit(&render(&Sandbox::new(), &[&shared("traces/made/stencil-16x16x16-slow-rank.paje.gz")]));
    let in_forest = lit.iter().filter(|place| place.x < 700.0).count();
    assert!(in_forest > 20 && lit.len() - in_forest > 20, "{in_forest} of {}", lit.len());
}

#[test]
fn a_rank_that_stops_is_bright_then_dimmed_then_gone() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", stopping_halfway());
    for view in [
        "forest(metric: \"rank\")",
        "scattercube(across: \"rank\", up: \"rank\", deep: \"idle\", style: (ribbons: off))",
    ] {
        let picture = |at: u32, dims: u32| {
            let clock = format!("clock: (shows: sliding, at: \"{at}s\", window: \"2s\")");
            let ageing = format!("ageing: (dims_after: \"{dims}s\", gone_after: \"{}s\")", dims * 3);
            let scene = format!("(source: trace(path: \"t.csv\"), exhibits: [(view: {view})], {clock}, {ageing})");
            render(sandbox.write("s.ron", scene), &["s.ron"]).rgb[1280 * 90..1280 * 660].to_vec()
        };
        // By how much the picture is darker than if rank 2 never aged.
        let darkening = |at: u32| {
            let (aged, ageless) = (picture(at, 10), picture(at, 100));
            aged.iter().zip(ageless).map(|(aged, ageless)| f64::from(ageless[1]) - f64::from(aged[1])).sum::<f64>()
        };
        let [bright, dimmed, gone] = [60, 70, 80].map(darkening);
        assert!(
            bright == 0.0 && gone > 1e4 && (0.3..0.8).contains(&(dimmed / gone)),
            "{view}: {bright}, {dimmed}, {gone}"
        );
    }
}

#[test]
fn a_finding_a_room_and_a_sound_are_rendered_from_the_command_line() {
    let sandbox = Sandbox::new();
    assert!(lit(&render(&sandbox, &[SAMPLE, "--finding", "1"])).len() > lit(&render(&sandbox, &[SAMPLE])).len());
    let room = render(&sandbox, &[SAMPLE, "--room", "1", "--metrics", "compute,wait,rank"]);
    let (slow, rest) = (lit(&room), room.find(|[red, green, blue]| red < 150 && green > 170 && blue > 230));
    let highest_of_rest = rest.filter(|place| place.y > 90.0).map(|place| place.y).fold(f32::MAX, f32::min);
    assert!(slow.len() > 300 && slow.iter().all(|place| place.y < highest_of_rest - 100.0));
    sandbox.run(&["render", SAMPLE, "-o", "p.png", "--finding", "9"]).assert_fails(2, &["1 finding"]);
    sandbox.output(&["render", SAMPLE, "-o", "s.wav"]);
    assert_eq!(hound::WavReader::open(sandbox.path("s.wav")).unwrap().duration(), 20 * 48_000);
}

#[test]
fn bench_reports_its_frames() {
    let report = Sandbox::new().json(&["bench", SAMPLE, "--view", "forest", "--frames", "7"]);
    assert_eq!(report["frames"], 7);
    assert!(report["marks"].as_u64() > Some(64) && report["p95_ms"].as_f64() >= report["median_ms"].as_f64());
}

#[test]
fn what_is_missing_is_named() {
    let sandbox = Sandbox::new();
    let mut no_adapter = sandbox.command(&["render", SAMPLE, "-o", "p.png"]);
    Outcome::of(no_adapter.env("WGPU_BACKEND", "none")).assert_fails(1, &["mesa-vulkan-drivers"]);
    sandbox.run(&[SAMPLE]).assert_fails(1, &["display", "render"]);
    sandbox.run(&["absent.paje"]).assert_fails(1, &["absent.paje"]);
    sandbox.run(&["render", SAMPLE, "-o", "p.jpg"]).assert_fails(2, &[".png"]);
    sandbox.run(&["render", SAMPLE, "-o", "p.png", "--view", "jungle"]).assert_fails(2, &["forest"]);
}
