//! The options, as users give them.

use super::small_cave;
use crate::support::{SAMPLE, Sandbox};

/// The width, the height and the bytes of a PNG file.
fn read(sandbox: &Sandbox, name: &str) -> (u32, u32, Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(sandbox.read(name))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    (info.width, info.height, bytes)
}

#[test]
fn a_display_gives_a_picture_for_each_screen() {
    let sandbox = Sandbox::new();
    sandbox.write("cave.ron", small_cave());
    let listed =
        sandbox.output(&["render", SAMPLE, "--display", "cave.ron", "--stereo", "side-by-side", "-o", "c.png"]);
    assert_eq!(listed, "c-front.png\nc-left.png\nc-right.png\nc-floor.png\n");
    let (width, height, front) = read(&sandbox, "c-front.png");
    assert_eq!((width, height), (600, 240));
    assert!(front.as_chunks().0.iter().filter(|&&pixel| crate::support::Pixels::is_outlier(pixel)).count() > 100);
    sandbox.write("cave.ron", small_cave().replace("eye", "head"));
    sandbox.run(&["--display", "cave.ron"]).assert_fails(1, &["cave.ron", "line 4, column 5", "`eye`"]);
}

#[test]
fn a_picture_may_be_longer_than_any_texture() {
    let sandbox = Sandbox::new();
    sandbox.output(&["render", SAMPLE, "--size", "32768x16", "--transparent", "-o", "p.png"]);
    let (width, height, rgba) = read(&sandbox, "p.png");
    assert_eq!((width, height, rgba.len()), (32_768, 16, 32_768 * 16 * 4));
}

#[test]
fn the_light_theme_comes_from_a_scene_or_an_option() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", format!("(source: trace(path: {SAMPLE:?}), theme: light)"));
    sandbox.output(&["render", "s.ron", "--size", "320x180", "-o", "scene.png"]);
    sandbox.output(&["render", SAMPLE, "--theme", "light", "--size", "320x180", "-o", "option.png"]);
    let picture = read(&sandbox, "scene.png");
    assert!(picture == read(&sandbox, "option.png") && picture.2[..3] == [255; 3]);
}

#[test]
fn what_cannot_be_drawn_is_refused_at_once() {
    for (options, words) in [
        ("--size 32769x100", "32768"),
        ("--size 30000x20000", "600 megapixels"),
        ("--size 20000x100 --stereo side-by-side", "40000x100"),
        ("--sphere --size 1600x900", "1800x900"),
        ("--stereo red-cyan --transparent", "transparent"),
        ("--stereo wiggle", "top-bottom"),
        ("--stereo red-cyan --eye-distance NaN", "millimetres"),
        ("--squeeze", "--stereo"),
        ("--sphere --display cave.ron", "--display"),
    ] {
        let arguments: Vec<_> = ["render", "absent", "-o", "p.png"].into_iter().chain(options.split(' ')).collect();
        Sandbox::new().run(&arguments).assert_fails(2, &[words]);
    }
}
