//! Pictures from the real renderer, checked for what they show.

use glam::Vec2;
use tracescape::views::View;

use crate::support::{Outcome, Pixels, SAMPLE, Sandbox, shared};

fn render(sandbox: &Sandbox, arguments: &[&str]) -> Pixels {
    let outcome = sandbox.run(&[&["render", "-o", "p.png", "--size", "1280x720"], arguments].concat());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
    let mut reader = png::Decoder::new(std::io::Cursor::new(sandbox.read("p.png"))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    assert_eq!((info.width, info.height), (1280, 720));
    Pixels { width: 1280, rgb: bytes.as_chunks().0.to_vec() }
}

/// The outlier colour between the caption and the legend.
fn lit(picture: &Pixels) -> Vec<Vec2> {
    picture.find(Pixels::is_outlier).filter(|place| (90.0..660.0).contains(&place.y)).collect()
}

#[test]
fn every_view_shows_the_slow_plane_with_a_title_and_a_legend() {
    for view in View::all() {
        let picture = render(&Sandbox::new(), &[SAMPLE, "--view", view.name()]);
        assert!(lit(&picture).len() > 500, "{}", view.name());
        assert!(picture.find(Pixels::is_white).filter(|place| place.y < 45.0).count() > 200, "{}", view.name());
        assert!(picture.find(Pixels::is_outlier).filter(|place| place.y > 680.0).count() > 80, "{}", view.name());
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
