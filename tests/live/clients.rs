//! Clients that break the rules, and very many that keep them.

use std::io::Write;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::Value;
use tracescape::live::limits;
use tracescape::run::Traffic;

use super::{Client, access, compile, run_of, server, turn};
use crate::support::{Outcome, Sandbox, eventually};

/// Sends `bytes` again and again, until the server hangs up.
fn flood(client: &mut Client, bytes: &[u8]) {
    eventually("the flood is cut off", || (0..64).try_for_each(|_| client.0.get_mut().write_all(bytes)).err());
}

#[test]
fn bad_clients_are_sent_away_and_a_good_one_never_notices() {
    let (server, is_done) = (server(), AtomicBool::new(false));
    let access @ [address, token] = &access(&server);
    let refused = |client: &mut Client, words: &str| {
        let answer = client.hear();
        assert!(answer.starts_with("error ") && answer.contains(words) && !answer.contains(token), "{answer}");
        assert_eq!(client.hear(), "");
    };
    let noted = |words: &str| {
        eventually(words, || server.feed.state().refusals.iter().any(|each| each.contains(words)).then_some(()));
    };
    let mut good = Client::joined(access, 0, 8);
    let reports = std::thread::scope(|scope| {
        let reporting = scope.spawn(|| {
            let reports = (1..3000).take_while(|_| !is_done.load(Ordering::Relaxed)).inspect(|count| {
                good.say(&format!("sent 1 {count} {}\nreport\n", count * 8));
                std::thread::sleep(Duration::from_millis(20));
            });
            reports.count() as u64
        });
        let (mut mute, mut stuck) = (Client::to(address), Client::joined(access, 1, 8));
        stuck.say("time 0.5 1 au");

        for (first, words) in [
            (format!("hello {} 2 8\nreport\n", "0".repeat(32)), "the token is wrong"),
            (format!("hello {} 2 8\n", &token[..31]), "the token is wrong"),
            (format!("hello {token} 0 8\n"), "rank 0 is already connected"),
            (format!("hello 2 8 {token}\n"), "write it as"),
            (format!("hello {token} 8 8\n"), "no rank 8 among 8"),
            ("report\n".to_owned(), "hello must come first"),
            ("GET / HTTP/1.1\r\n\r\n".to_owned(), "line 1: \"GET\" is no word"),
        ] {
            let mut stranger = Client::to(address);
            stranger.say(&first);
            refused(&mut stranger, words);
        }
        let mut garbled = Client::joined(access, 2, 8);
        garbled.0.get_mut().write_all(b"sent 0 5 5\n\xff\x1b[2J\x00\xfe\nreport\n").unwrap();
        refused(&mut garbled, "line 3");
        flood(&mut Client::joined(access, 3, 8), &[b'x'; 4096]);
        noted("rank 3: more than 1024 bytes in a line");
        flood(&mut Client::joined(access, 4, 8), format!("{}\n", " ".repeat(limits::LINE)).repeat(64).as_bytes());
        noted("rank 4: more than 1048576 bytes or 1024 reports a second");
        flood(&mut Client::joined(access, 5, 8), "report\n".repeat(1000).as_bytes());
        noted("rank 5: line");
        refused(&mut mute, "no hello within 5 s");
        refused(&mut stuck, "no end of the line within 5 s");
        is_done.store(true, Ordering::Relaxed);
        reporting.join().unwrap()
    });
    good.say("bye\n");
    assert_eq!(good.hear(), "");
    let last = server.stop();
    assert_eq!((last.counts.refused, last.counts.ended), (13, 1));
    assert_eq!(run_of(&last).unwrap().catalog().messages, Traffic { count: reports, bytes: reports * 8 });
    assert!(last.refusals.iter().all(|refusal| !refusal.contains(char::is_control)));
}

/// Runs the simulated ranks under a viewer whose shell has set `limit` on open files.
fn swarm(sandbox: &Sandbox, limit: &str, arguments: &str) -> Outcome {
    let script = format!("ulimit {limit}; exec \"$0\" live --headless --no-probe --json -o run.tscape -- {arguments}");
    Outcome::of(
        Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_tracescape")]).current_dir(sandbox.path("")),
    )
}

#[test]
fn none_of_the_reports_of_4096_ranks_is_lost_under_the_usual_limit_on_files() {
    let (_turn, sandbox) = (turn(), Sandbox::new());
    compile(&sandbox, "cc", "tests/live/swarm.c");
    let outcome = swarm(&sandbox, "-Sn 1024", "./program 16 20");
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let [sent, heard] = [&outcome.stderr, &outcome.stdout].map(|text| serde_json::from_str::<Value>(text).unwrap());
    assert_eq!([&sent["reports"], &heard["reports"]], [4096 * 20; 2]);
    assert_eq!([&heard["ended"], &heard["dropped"], &heard["refused"]], [4096, 0, 0]);

    let summary = sandbox.json(&["summary", "run.tscape"]);
    assert_eq!([&summary["messages"]["count"], &summary["messages"]["bytes"]], [&sent["messages"], &sent["bytes"]]);
    assert_eq!(summary["grid"], serde_json::json!([16, 16, 16]));
    let findings = &sandbox.json(&["diagnose", "run.tscape"])["findings"];
    assert!(
        findings.as_array().unwrap().iter().any(|each| each["where"]["name"] == "plane z=3 (256 of 4,096 ranks)"),
        "{findings}"
    );
}

#[test]
fn a_hard_limit_on_files_is_explained() {
    let sandbox = Sandbox::new();
    compile(&sandbox, "cc", "tests/live/swarm.c");
    let outcome = swarm(&sandbox, "-n 150", "./program 3 5");
    assert!(outcome.stderr.contains("more than 22 connections. Raise the viewer's hard limit"), "{}", outcome.stderr);
}
