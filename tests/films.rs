//! Films and their tags, checked with ffmpeg, ffprobe and exiftool.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::Arc;

use glam::{UVec2, Vec2};
use serde_json::Value;
use tracescape::output::{Cut, Eyes, FilmFormat, Filming, Output, Projection, write_picture};
use tracescape::run::Progress;
use tracescape::scene::{Film, Shot, Viewport};

use crate::support::{Outcome, Pixels, SAMPLE, Sandbox, eventually, open};

const SIZE: UVec2 = UVec2::new(64, 32);
const COLOURS: [[u8; 3]; 4] = [[9, 12, 20], [255, 85, 107], [47, 134, 214], [20, 184, 138]];

/// A sandbox with `tour.ron`, whose camera stands still for two stops of a second, and turns in a third.
fn with_tour() -> Sandbox {
    let stops =
        r#"(caption: "One", seconds: 1), (caption: "Two", seconds: 1), (caption: "Three", seconds: 1, orbit: 30)"#;
    let sandbox = Sandbox::new();
    sandbox
        .write("tour.ron", format!("(source: trace(path: {SAMPLE:?}), exhibits: [(view: forest())], tour: [{stops}])"));
    sandbox
}

fn tour(sandbox: &Sandbox) -> Film {
    let (scene, subject) = open(sandbox.path("tour.ron"));
    Film::of_tour(scene, &Arc::new(subject), Viewport::whole(Vec2::new(640.0, 360.0)), &Progress::default()).unwrap()
}

fn arguments(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn probe(sandbox: &Sandbox, name: &str) -> Value {
    let options = arguments("-v error -of json -count_frames -show_streams -show_format -show_packets");
    let outcome = Outcome::of(Command::new("ffprobe").args(options).arg(sandbox.path(name)));
    assert_eq!(outcome.stderr, "");
    serde_json::from_str(&outcome.stdout).unwrap()
}

fn exiftool(sandbox: &Sandbox, name: &str, tags: &str) -> String {
    Outcome::of(Command::new("exiftool").arg("-s3").args(arguments(tags)).arg(sandbox.path(name))).stdout
}

fn number(text: &Value) -> f64 {
    text.as_str().unwrap().parse().unwrap()
}

fn decoded(sandbox: &Sandbox, name: &str, options: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    let output = command.args(["-v", "error", "-i"]).arg(sandbox.path(name)).args(arguments(options)).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    output.stdout
}

fn pixels(sandbox: &Sandbox, name: &str) -> Vec<[u8; 3]> {
    let options = "-vsync passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -";
    decoded(sandbox, name, options).as_chunks().0.to_vec()
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The stage, with a block in the colour with this index.
fn card(colour: usize) -> Vec<[u8; 3]> {
    let is_in_block = |index: u32| (16..48).contains(&(index % SIZE.x)) && (8..24).contains(&(index / SIZE.x));
    (0..SIZE.element_product()).map(|index| COLOURS[colour * usize::from(is_in_block(index))]).collect()
}

fn rgba(pixels: Vec<[u8; 3]>) -> Vec<u8> {
    pixels.into_iter().flat_map(|[red, green, blue]| [red, green, blue, 255]).collect()
}

/// Films the tour with a card for each stop in place of its picture, and returns how many were drawn.
fn film_cards(sandbox: &Sandbox, format: FilmFormat, to: f64, fps: f64, outputs: &[Output]) -> usize {
    let (mut film, mut drawn) = (tour(sandbox), 0);
    let cut = Cut { from: 0.0, to: to.min(film.seconds()), speed: 1.0 };
    let draw = |shot: &Shot| {
        drawn += 1;
        Ok(vec![rgba(card(shot.subtitle.as_ref().unwrap().stop + 1)); outputs.len()])
    };
    Filming::new(format, cut, fps).unwrap().write(&mut film, outputs, &[], draw, &Progress::default()).unwrap();
    drawn
}

#[test]
fn a_gif_stores_only_what_changes_and_its_delays_add_up() {
    let sandbox = with_tour();
    let outputs = [Output::flat(&sandbox.path("f.gif"), SIZE)];
    assert_eq!(film_cards(&sandbox, FilmFormat::Gif, 1.0, 30.0, &outputs), 1);
    assert!(film_cards(&sandbox, FilmFormat::Gif, 99.0, 30.0, &outputs) > 30);
    assert!(pixels(&sandbox, "f.gif") == [card(1), card(2), card(3)].concat());

    let file = sandbox.read("f.gif");
    let frames: Vec<_> = gif::Decoder::new(&file[..]).unwrap().into_iter().map(Result::unwrap).collect();
    let rectangles: Vec<_> = frames.iter().map(|frame| [frame.left, frame.top, frame.width, frame.height]).collect();
    assert_eq!(rectangles, [[0, 0, 64, 32], [16, 8, 32, 16], [16, 8, 32, 16]]);
    let seconds = frames.iter().map(|frame| f64::from(frame.delay) / 100.0).sum::<f64>();
    assert!(frames[0].delay == 100 && (seconds - tour(&sandbox).seconds()).abs() < 0.022, "{seconds}");
}

#[test]
fn an_mp4_keeps_its_colours_and_says_how_it_is_projected() {
    let sandbox = with_tour();
    let cases = [
        (false, Eyes::Mono, &[][..]),
        (false, Eyes::SideBySide, &["side by side"]),
        (true, Eyes::Mono, &["2D", "equirectangular"]),
        (true, Eyes::TopBottom, &["top and bottom", "equirectangular"]),
    ];
    let output = |(index, &(is_sphere, eyes, _)): (usize, &_)| Output {
        projection: Projection { is_sphere, eyes },
        ..Output::flat(&sandbox.path(&format!("{index}.mp4")), SIZE)
    };
    film_cards(&sandbox, FilmFormat::Mp4, 99.0, 3.0, &cases.iter().enumerate().map(output).collect::<Vec<_>>());
    let content = |name: &str| decoded(&sandbox, name, "-f framemd5 -");
    for (index, (is_sphere, _, expected)) in cases.into_iter().enumerate() {
        let name = format!("{index}.mp4");
        let video = &probe(&sandbox, &name)["streams"][0];
        let tags = video["side_data_list"].as_array().into_iter().flatten();
        assert_eq!(
            tags.filter_map(|tag| tag["type"].as_str().or(tag["projection"].as_str())).collect::<Vec<_>>(),
            expected
        );
        assert!(content(&name) == content("0.mp4"), "{name}");
        let version_1 = exiftool(&sandbox, &name, "-XMP-GSpherical:ProjectionType");
        assert_eq!(version_1, if is_sphere { "equirectangular\n" } else { "" });
    }
    let shown = pixels(&sandbox, "0.mp4");
    let last = shown.len() - 64 * 32;
    for (at, colour) in [(0, COLOURS[0]), (64 * 16 + 32, COLOURS[1]), (last + 64 * 16 + 32, COLOURS[3])] {
        assert!(shown[at].iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 3), "{:?} against {colour:?}", shown[at]);
    }
}

#[test]
fn a_failure_in_drawing_or_in_one_output_leaves_the_old_files() {
    for format in [FilmFormat::Gif, FilmFormat::Mp4] {
        let sandbox = with_tour();
        let mut film = tour(sandbox.write("old", "old"));
        let filming = Filming::new(format, Cut::whole(&film), 4.0).unwrap();
        let outputs = ["old", "absent/new"].map(|name| Output::flat(&sandbox.path(name), SIZE));
        let mut fail = |outputs: &[Output], good_stops: usize| {
            let draw = |shot: &Shot| {
                anyhow::ensure!(shot.subtitle.as_ref().unwrap().stop < good_stops, "no ink");
                Ok(vec![rgba(card(1)); 2])
            };
            filming.write(&mut film, outputs, &[], draw, &Progress::default()).unwrap_err().to_string()
        };
        assert_eq!(fail(&outputs[..1], 1), "no ink");
        assert!(fail(&outputs, 3).ends_with("absent/new: its folder does not exist"));
        assert_eq!((names(&sandbox, ""), sandbox.read("old")), (vec!["old".into(), "tour.ron".into()], b"old".into()));
    }
}

#[test]
fn a_sphere_s_png_has_the_size_of_one_eye_in_its_xmp_and_a_flat_one_has_none() {
    let sandbox = Sandbox::new();
    let tags = |projection, is_transparent| {
        let output = Output { projection, is_transparent, ..Output::flat(&sandbox.path("p.png"), SIZE) };
        write_picture(&output, &[], &rgba(card(1))).unwrap();
        assert!(pixels(&sandbox, "p.png") == card(1));
        exiftool(&sandbox, "p.png", "-ColorType -ProjectionType -FullPanoWidthPixels -FullPanoHeightPixels -Warning")
    };
    assert_eq!(tags(Projection::default(), true), "RGB with Alpha\n");
    assert_eq!(tags(Projection { is_sphere: true, eyes: Eyes::TopBottom }, false), "RGB\nequirectangular\n64\n16\n");
}

#[test]
fn a_tour_becomes_an_mp4_with_sound_that_is_always_the_same_whatever_its_name() {
    let sandbox = with_tour();
    for name in ["-x.mp4", "pipe:1%d.MP4"] {
        sandbox.output(&arguments(&format!("render tour.ron --size 321x181 --fps 4 --stop 3 --output={name}")));
    }
    let file = sandbox.read("-x.mp4");
    assert!(file == sandbox.read("pipe:1%d.MP4"));
    assert!(memchr::memmem::find(&file, b"moov").unwrap() < memchr::memmem::find(&file, b"mdat").unwrap());
    let report = probe(&sandbox, "-x.mp4");
    let (video, audio) = (&report["streams"][0], &report["streams"][1]);
    let facts = ["codec_name", "pix_fmt", "color_space", "color_range", "nb_read_frames"].map(|key| &video[key]);
    assert_eq!(facts, ["h264", "yuv420p", "bt709", "tv", "4"]);
    assert_eq!([&video["width"], &video["height"], &audio["channels"]], [320, 180, 2]);
    assert!(audio["codec_name"] == "aac" && (number(&audio["duration"]) - 1.0).abs() < 0.03);
    let samples: Vec<i16> = bytemuck::pod_collect_to_vec(&decoded(&sandbox, "-x.mp4", "-f s16le -"));
    assert!(samples.iter().any(|sample| *sample > 500));
}

#[test]
fn plain_play_shows_a_fault_while_it_lasts() {
    let sandbox = Sandbox::new();
    sandbox.output(&arguments("simulate stencil --grid 4x4 --slow rank:5 --iterations 20 --during 12:20 -o s"));
    sandbox.output(&arguments("render s --view forest --size 480x360 --speed 10 --fps 2 -o f.gif"));
    let shown = pixels(&sandbox, "f.gif");
    let is_lit =
        |frame: &[[u8; 3]]| frame[480 * 100..480 * 300].iter().filter(|it| Pixels::is_outlier(**it)).count() > 50;
    assert_eq!(shown.chunks(480 * 360).map(is_lit).collect::<Vec<_>>(), [false, false, false, true]);
}

#[test]
fn the_options_choose_what_plays_and_how_much_of_it() {
    let sandbox = with_tour();
    let stays: Vec<_> = tour(&sandbox).stays().collect();
    for (options, seconds) in [
        ("tour.ron", stays[2][1]),
        ("tour.ron --stop 2-3", stays[2][1] - stays[1][0]),
        ("tour.ron --stop 2 --seconds 0.25-9", 0.75),
        ("tour.ron --seconds 2s --speed 4", 0.5),
        ("tour.ron --no-tour --speed 20", 1.0),
        ("tour.ron --view volume --speed 20", 1.0),
    ] {
        sandbox.output(&arguments(&format!("render {options} -o s.wav")));
        let found = f64::from(hound::WavReader::open(sandbox.path("s.wav")).unwrap().duration()) / 48_000.0;
        assert!((found - seconds).abs() < 1e-3, "{options}: {found}");
    }
    let noted = sandbox.run(&arguments("render tour.ron --stop 1 --at 50% -o s.wav"));
    assert!(noted.status == Some(0) && noted.stderr.contains("--at has no effect"));
    for (options, status, words) in [
        ("--stop 2-4 -o f.mp4", 2, "the tour has 3 stops"),
        ("--stop 3-2 -o f.mp4", 2, "2-4"),
        ("--seconds 90-99 -o f.gif", 2, "ends after"),
        ("--seconds nan -o f.gif", 2, "5-12.5"),
        ("--fps 0 -o f.mp4", 2, "0.1 to 120"),
        ("--fps 60 -o f.gif", 2, "at most 50"),
        ("--speed 2 -o f.png", 2, ".mp4"),
        ("--no-tour --speed 0.01 -o f.gif", 1, "34 minutes, and the limit is 10"),
    ] {
        sandbox.run(&arguments(&format!("render tour.ron {options}"))).assert_fails(status, &[words]);
    }
}

/// Renders an MP4 with `script` in the place of ffmpeg, and `tmp` as the temporary folder.
fn with_stand_in(sandbox: &Sandbox, script: &str) -> Command {
    sandbox.write("bin/script", format!("#!/bin/sh\n[ \"$1\" = -version ] && exit\n{script}\n"));
    // A file that this process has open for writing, in a thread that forks, could not be run.
    assert!(Command::new("cp").args(["script", "ffmpeg"]).current_dir(sandbox.path("bin")).status().unwrap().success());
    std::fs::set_permissions(sandbox.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = sandbox.command(&arguments("render tour.ron --size 320x180 --stop 1 -o f.mp4"));
    command.env("PATH", path).env("TMPDIR", sandbox.path("tmp"));
    command
}

#[test]
fn a_missing_ffmpeg_is_named_before_any_work_and_a_failing_one_is_quoted() {
    let sandbox = with_tour();
    let mut command = sandbox.command(&arguments("render absent.paje -o f.mp4"));
    Outcome::of(command.env("PATH", sandbox.path("bin"))).assert_fails(1, &["needs ffmpeg", ".gif"]);
    let mut command = with_stand_in(&sandbox, "echo Unknown encoder libx264 >&2; exit 3");
    Outcome::of(&mut command).assert_fails(1, &["f.mp4", "ffmpeg failed", "Unknown encoder libx264"]);
    assert_eq!([names(&sandbox, ""), names(&sandbox, "tmp")].concat(), ["bin", "tmp", "tour.ron"]);
}

#[test]
fn ctrl_c_leaves_no_file_and_no_ffmpeg() {
    let sandbox = with_tour();
    let mut render = with_stand_in(&sandbox, "echo $$ > bin/id; exec sleep 90").stderr(Stdio::null()).spawn().unwrap();
    let id = || std::fs::read_to_string(sandbox.path("bin/id")).ok()?.trim().parse::<u32>().ok();
    let ffmpeg = eventually("ffmpeg starts", id);
    let signal =
        |name: &str, id: u32| Outcome::of(Command::new("sh").args(["-c", &format!("kill -{name} {id}")])).status;
    assert_eq!(signal("INT", render.id()), Some(0));
    assert_eq!(render.wait().unwrap().signal(), Some(2));
    assert_ne!(signal("0", ffmpeg), Some(0));
    assert_eq!([names(&sandbox, ""), names(&sandbox, "tmp")].concat(), ["bin", "tmp", "tour.ron"]);
}
