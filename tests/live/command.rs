//! `tracescape live` as it is typed.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::{Client, Started, in_project, live, run_when, server};
use crate::support::{Outcome, Sandbox};

#[test]
fn with_no_command_it_leaves_a_private_token_and_ends_with_the_last_rank() {
    let sandbox = Sandbox::new();
    let mut command = live(&sandbox, &["--headless", "-o", "run.tscape"]);
    command.env("XDG_CACHE_HOME", sandbox.path("")).stdout(Stdio::null()).stderr(Stdio::piped());
    let (mut viewer, file) = (Started(command.spawn().unwrap()), sandbox.path("tracescape/live/env"));
    for rank in 0..2 {
        Client::by_file(&file, rank, 2).say("time 0.25 3 auto solve\r\nmetric 7 depth\nmark begun\nreport\nbye\n");
    }
    let said = std::io::read_to_string(viewer.0.stderr.take().unwrap()).unwrap();
    assert!(viewer.0.wait().unwrap().success() && said.starts_with("Listening at 127.0.0.1:"), "{said}");
    let token = std::fs::read_to_string(&file).unwrap().split('\'').nth(3).unwrap().to_owned();
    assert!(token.len() == 32 && !said.contains(&token));
    assert_eq!(
        [&file, file.parent().unwrap()].map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o600, 0o700]
    );
    let summary = sandbox.json(&["summary", "run.tscape"]);
    assert_eq!([&summary["regions"][0]["calls"], &summary["events"]], [6, 2]);
    assert_eq!([&summary["format"], &summary["counters"][0]], ["live", "depth"]);
}

#[test]
fn failures_are_named_and_no_file_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.write("old.tscape", "old").write("notes.txt", "notes").write("kit/probe.c", "mine");
    for (arguments, words) in [
        ("-o old.tscape --no-probe -- true", "nothing reported"),
        ("--no-probe -- false", "exit status: 1"),
        ("--no-probe -- ./absent", "cannot start ./absent"),
        ("-o notes.txt", "not replaced"),
        ("--env-file notes.txt", "not replaced"),
        ("-o absent/run.tscape", "folder does not exist"),
        ("-o .", "plain file"),
    ] {
        let arguments: Vec<_> = ["--headless"].into_iter().chain(arguments.split(' ')).collect();
        Outcome::of(&mut live(&sandbox, &arguments)).assert_fails(1, &[words]);
    }
    let taken = server();
    let outcome = Outcome::of(&mut live(&sandbox, &["--headless", "--listen", &taken.access.address.to_string()]));
    outcome.assert_fails(1, &["cannot listen at 127.0.0.1"]);
    Outcome::of(live(&sandbox, &["--probe"]).env("MPICC", "false")).assert_fails(1, &["could not build the probe"]);
    Outcome::of(&mut live(&sandbox, &["--sources", "kit"])).assert_fails(1, &["probe.c", "not replaced"]);
    Outcome::of(&mut live(&sandbox, &[])).assert_fails(if cfg!(feature = "viewer") { 1 } else { 2 }, &["--headless"]);
    assert_eq!(
        ["old.tscape", "notes.txt", "kit/probe.c"].map(|name| sandbox.read(name)),
        [&b"old"[..], b"notes", b"mine"]
    );
}

#[test]
fn the_sources_come_out_of_the_binary_and_the_python_example_takes_its_knob() {
    let (sandbox, server) = (Sandbox::new(), server());
    assert_eq!(sandbox.output(&["live", "--sources", "kit"]).lines().count(), 4);
    assert_eq!(sandbox.read("kit/tracescape.h"), std::fs::read(in_project("live/tracescape.h")).unwrap());
    let mut python = std::process::Command::new("python3");
    let _example = Started(python.arg(sandbox.path("kit/example.py")).envs(server.access.variables()).spawn().unwrap());
    let items_are = |expected: [i32; 2]| {
        run_when(&server, "the first and the last rank have their items", |run| {
            let now = tracescape::run::TimeRange::new(run.whole().to, run.whole().to);
            let items = |series| run.counter_mean(series, now).unwrap().round() as i32;
            run.catalog().series.len() == 12 && [0, 11].map(items) == expected
        })
    };
    items_are([20, 180]);
    server.feed.turn("skew", 0.0);
    assert!(items_are([100, 100]).catalog().regions.contains(&"skew = 0".to_owned()));
}
