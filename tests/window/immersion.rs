//! Pictures of the window, and the windows of a display.

use super::alone;
use super::desktop::Desktop;
use crate::support::{Pixels, SAMPLE, eventually};

#[test]
fn a_key_saves_the_world_as_it_is_shown_and_replaces_nothing() {
    alone(|sandbox| {
        sandbox.write("tracescape-001.png", "mine");
        let desktop = Desktop::start(sandbox, &[SAMPLE, "--view", "forest", "--stereo", "side-by-side"]);
        desktop.act(&["mousemove 5 300", "key F8"]);
        let shown = desktop.look();
        desktop.act(&["key F12"]);
        let file = eventually("a picture is saved", || std::fs::read(sandbox.path("tracescape-002.png")).ok());
        assert_eq!(sandbox.read("tracescape-001.png"), b"mine");
        let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        let mut saved = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut saved).unwrap();
        assert!(info.width == 1280 && info.height < 600 && saved[..3] == [255; 3]);
        let unlike = |top: usize| {
            let pairs = shown.rgb[top * 1280..].iter().zip(saved.as_chunks::<3>().0).step_by(7);
            pairs.filter(|(shown, saved)| shown[1].abs_diff(saved[1]) > 8).count()
        };
        // The lines of the panels reach a pixel into the world.
        assert!((30..100).map(unlike).min() < Some(400));
        let [left, right] = [0.0, 640.0].map(|from| {
            shown.find(Pixels::is_compute).filter(|it| it.y < 540.0 && (from..from + 640.0).contains(&it.x)).count()
        });
        assert!(left > 1000 && left.abs_diff(right) < left / 10, "{left} and {right}");
    });
}

#[test]
fn each_screen_has_a_window_that_follows_the_main_one() {
    alone(|sandbox| {
        let screen = |name: &str, left: i32, x: u32| {
            let corners =
                format!("upper_left: ({left}, 1, 0), lower_left: ({left}, 0, 0), lower_right: ({}, 0, 0)", left + 1);
            format!("(name: {name:?}, pixels: (300, 300), position: ({x}, 420), {corners})")
        };
        sandbox
            .write("d.ron", format!("(eye: (0, 0.5, 2), screens: [{}, {}])", screen("a", -1, 0), screen("b", 0, 300)));
        let desktop = Desktop::start(sandbox, &[SAMPLE, "--display", "d.ron"]);
        desktop.rest();
        for (name, place) in [("a", "0,420"), ("b", "300,420")] {
            let geometry = desktop.xdotool(&format!("search --name ^Screen.{name}$ windowraise getwindowgeometry"));
            assert!(geometry.contains(&format!("Position: {place}")) && geometry.contains("300x300"), "{geometry}");
        }
        desktop.act(&["mousemove 900 300", "key F8"]);
        let shown = desktop.look();
        let on_screens = shown.find(Pixels::is_compute).filter(|place| place.x < 300.0 && place.y > 420.0).count();
        assert!(on_screens > 300 && shown.rgb[1280 * 718 + 598] == [255; 3], "{on_screens}");
    });
}
