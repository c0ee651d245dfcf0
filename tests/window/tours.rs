//! Making, reloading and presenting tours in the window.

use tracescape::scene::Scene;

use super::desktop::Desktop;
use super::{alone, in_world, saved};
use crate::support::{Pixels, SAMPLE, Sandbox, TINY, eventually};

/// The share of the pixels of the screen that `render` with these arguments draws otherwise.
fn unlike_render(desktop: &Desktop, sandbox: &Sandbox, arguments: &[&str]) -> f32 {
    let (shown, drawn) = (desktop.look().rgb, crate::pictures::render(sandbox, arguments).rgb);
    let differs = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8);
    shown.iter().zip(&drawn).filter(differs).count() as f32 / shown.len() as f32
}

fn captions(scene: &Scene) -> Vec<String> {
    scene.tour.iter().map(|stop| stop.caption.to_string()).collect()
}

#[test]
fn a_tour_that_is_made_in_the_window_renders_as_the_window_showed_it() {
    alone(|sandbox| {
        let desktop = Desktop::start(sandbox, &[SAMPLE, "--view", "forest"]);
        desktop.rest();
        let leave_caption = ["key Escape"];
        desktop.act(&["key b", "type All"]);
        desktop.act(&leave_caption);
        desktop.act(&["mousemove 900 300", "mousedown 1", "mousemove 920 310", "mousemove 1020 330", "mouseup 1"]);
        desktop.act(&["key b", "type Turned:{processors}"]);
        desktop.act(&leave_caption);
        desktop.drop_file(&sandbox.write("other.paje", TINY).path("other.paje"));
        std::thread::sleep(std::time::Duration::from_secs(1));
        assert!(desktop.title().starts_with("stencil"), "the tour is not saved yet");
        desktop.act(&["key Escape"]);
        let scene = saved(&desktop, sandbox);
        assert_eq!(captions(&scene), ["All", "Turned:{processors}"]);
        scene.save(&sandbox.path("talk.ron")).unwrap();

        desktop.act(&["key F5", "key Page_Up", "mousemove 5 200"]);
        assert!(unlike_render(&desktop, sandbox, &["talk.ron", "--stop", "1"]) < 1e-3);
        assert!(unlike_render(&desktop, sandbox, &["talk.ron", "--stop", "2"]) > 0.05);
        desktop.act(&["key Right", "click --repeat 3 4"]);
        assert!(unlike_render(&desktop, sandbox, &["talk.ron", "--stop", "2"]) > 0.05);
        desktop.act(&["key Return", "key Left", "key Page_Down"]);
        assert!(unlike_render(&desktop, sandbox, &["talk.ron", "--stop", "2"]) < 1e-3);
    });
}

#[test]
fn a_scene_file_is_opened_again_when_it_is_saved_and_a_mistake_keeps_the_old_one() {
    alone(|sandbox| {
        let write = |slow: &str| {
            sandbox.write("s.ron", format!("(source: simulation({slow}), exhibits: [(view: forest())])"));
        };
        write("");
        let desktop = Desktop::start(sandbox, &["s.ron"]);
        desktop.rest();
        assert_eq!(in_world(&desktop, Pixels::is_outlier), []);
        write("slow: \"plane:z=1\"");
        eventually("the slow plane shows", || (in_world(&desktop, Pixels::is_outlier).len() > 500).then_some(()));
        desktop.rest();
        let good = desktop.look();
        write("slw: 1");
        eventually("the mistake shows", || (desktop.look() != good).then_some(()));
        desktop.act(&["key Escape"]);
        assert!(desktop.look() == good);
    });
}

#[test]
fn a_knob_simulates_the_run_again_and_a_booth_loops() {
    alone(|sandbox| {
        let lesson = r#"(source: simulation(slow: "plane:z=1", factor: 1), exhibits: [(view: forest())],
            lesson: (title: "Slow", question: "Why?", knob: (turns: "factor", label: "Factor", values: [1, 2])),
            tour: [(caption: "{duration}", seconds: 0.5), (knob: 2, seconds: 0.5)])"#;
        let is_lit = |desktop: &Desktop| in_world(desktop, Pixels::is_outlier).len() > 500;
        let desktop = Desktop::start(sandbox.write("s.ron", lesson), &["s.ron", "--present"]);
        desktop.rest();
        assert!(!is_lit(&desktop));
        desktop.act(&["key equal"]);
        assert!(is_lit(&desktop));
        desktop.act(&["key minus"]);
        desktop.xdotool("key shift+F5");
        for wanted in [true, false, true] {
            eventually("the loop goes on", || (is_lit(&desktop) == wanted).then_some(()));
        }
    });
}
