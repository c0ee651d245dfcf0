//! The window on a running program.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use super::desktop::Desktop;
use super::{alone, in_world};
use crate::live::Client;
use crate::support::{Pixels, eventually};

/// The middle of the first knob's slider.
const KNOB: &str = "mousemove 160 574";

#[test]
fn a_knob_reaches_the_program_and_the_picture_follows_pauses_and_returns() {
    alone(|sandbox| {
        // The share of the time in which rank 1 works, in percent. At 0 the program ends.
        let share = AtomicU32::new(90);
        std::thread::scope(|scope| {
            let program = scope.spawn(|| {
                let mut clients = [0, 1, 2].map(|rank| Client::by_file(&sandbox.path("env"), rank, 3));
                clients[0].say("knob 0 10 0 gain\n");
                let (start, mut worked) = (Instant::now(), [0; 3]);
                while share.load(Ordering::Relaxed) > 0 && start.elapsed() < Duration::from_mins(3) {
                    std::thread::sleep(Duration::from_millis(100));
                    for (rank, client) in clients.iter_mut().enumerate() {
                        worked[rank] += if rank == 1 { share.load(Ordering::Relaxed) } else { 30 };
                        client.say(&format!("time {}e-3 1 auto work\nreport\n", worked[rank]));
                    }
                }
                clients[0].hear()
            });
            let desktop = Desktop::start(sandbox, &["live", "--env-file", "env", "--view", "forest"]);
            desktop.xdotool("mousemove 5 300");
            let is_lit = || in_world(&desktop, Pixels::is_outlier).len() > 1000;
            let shows_light = || desktop.look().find(|pixel| pixel == [0x3f, 0xc7, 0x9b]).any(|place| place.x < 30.0);
            eventually("the slow rank is lit", || (is_lit() && shows_light()).then_some(()));
            desktop.xdotool(&format!("{KNOB} sleep 0.5 mousedown 1 sleep 0.5 mouseup 1 key space"));
            eventually("it pauses", || (!shows_light()).then_some(()));

            share.store(30, Ordering::Relaxed);
            std::thread::sleep(Duration::from_secs(3));
            assert!(is_lit());
            desktop.xdotool("key End");
            eventually("it shows the even present", || (!is_lit() && shows_light()).then_some(()));

            share.store(0, Ordering::Relaxed);
            let order = program.join().unwrap();
            let value = order.strip_prefix("set ").and_then(|rest| rest.strip_suffix(" gain\n")?.parse().ok());
            assert!(value.is_some_and(|value: f64| (3.0..8.0).contains(&value)), "{order}");
            desktop.rest();
        });
    });
}
