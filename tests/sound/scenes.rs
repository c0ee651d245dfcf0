//! The sound of whole scenes, as `render` writes it.

use std::io::Cursor;

use tracescape::run::Progress;
use tracescape::scene::{Exhibit, Pose, SECONDS_PER_LAYER, Scene, Viewport};
use tracescape::views::{Skyscraper, Subject, View};

use super::ear::{Recording, hertz};
use crate::support::{open, planted, shared};

fn record(scene: &Scene, subject: &Subject, sweep: bool) -> Recording {
    let mut file = Cursor::new(Vec::new());
    scene.clone().write_sound(subject, sweep, &mut file, &Progress::default()).unwrap();
    Recording::read(file.get_ref())
}

/// Compares the mean spectrum of all of the fault's time with those of the times before and after it, whole and halved.
fn assert_the_fault_is_heard((scene, subject): (Scene, Subject)) {
    let (recording, fault) = (record(&scene, &subject, false), subject.diagnosis.findings[0].when.unwrap());
    let [from, to] = [fault.from, fault.to].map(|time| subject.run.whole().share(time) * 20.0);
    let frequencies: Vec<_> = (-12..48).map(|note| hertz(note.into())).collect();
    let spectrum = |seconds| recording.during(seconds).spectrum(&frequencies, 0.04);
    let healthy =
        [0.0..from, to..20.0, 0.0..from / 2.0, from / 2.0..from, to..to.midpoint(20.0), to.midpoint(20.0)..20.0]
            .map(spectrum);
    let distances =
        |a: &Vec<f64>| healthy.each_ref().map(|b| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt());
    let most_within = healthy.iter().flat_map(distances).fold(0.0, f64::max);
    let least_between = distances(&spectrum(from..to)).into_iter().fold(f64::MAX, f64::min);
    println!("the fault differs {:.1} times as much; the peak is {}", least_between / most_within, recording.peak());
    assert!(least_between > 3.0 * most_within && recording.peak() < 0.7, "{least_between} against {most_within}");
}

#[test]
fn the_faulty_third_of_a_simulated_run_stands_out() {
    assert_the_fault_is_heard(planted("8x8x8", "block:x=2-3,y=4-6,z=1-2"));
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn the_faulty_third_of_the_slow_block_run_stands_out() {
    assert_the_fault_is_heard(open(shared("traces/made/stencil-8x8x8-slow-block.paje.gz")));
}

#[test]
fn in_a_room_the_sound_comes_from_the_crowd_and_moves_as_the_listener_turns() {
    let (mut scene, subject) = planted("4x4", "rank:6");
    // Before the fault, all wait little, which is on the left.
    let metrics = ["wait", "rank", "grid-x"].map(|name| name.parse().unwrap()).into();
    scene.exhibits =
        vec![Exhibit::new(View::Skyscraper(Skyscraper { metrics, room: Some([0, 1, 2]), ..Skyscraper::default() }))];
    scene.clock.speed = 8.0;
    let entered = scene.pose(&subject, &Viewport::whole(glam::Vec2::new(1280.0, 720.0)));
    let [from_the_front, from_behind] = [0.0, 180.0].map(|yaw| {
        scene.camera = Some(Pose { yaw, ..entered });
        let [left, right] = record(&scene, &subject, false).during(0.2..0.6).levels();
        20.0 * (left / right).log10()
    });
    assert!(from_the_front > 2.5 && from_behind < -2.5, "{from_the_front} dB and {from_behind} dB");
}

#[test]
fn a_sweep_plays_each_layer_and_the_slow_one_is_higher() {
    let (scene, subject) = planted("4x4x4", "plane:y=2");
    let recording = record(&scene, &subject, true);
    let notes = [0.0, 1.0, 2.0, 3.0]
        .map(|layer| recording.during((layer + 0.5) * SECONDS_PER_LAYER..(layer + 0.9) * SECONDS_PER_LAYER).note());
    assert!([0, 1, 3].iter().all(|&layer| notes[2] > notes[layer] + 4.0), "{notes:?}");
}
