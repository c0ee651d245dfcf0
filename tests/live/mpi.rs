//! The probe and the Jacobi example, with Open MPI.

use std::fs::File;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use tracescape::analysis::{Diagnosis, Efficiency, Sample, Why, region_times};
use tracescape::live::Server;
use tracescape::run::{Band, Direction, GridSource, Nanos, Progress, Run, TimeRange, Traffic};
use tracescape::scene::{Scene, Source};
use tracescape::views::{Mark, Presence, Subject};

use super::{Started, compile, in_project, live, run_when, server, signal, turn};
use crate::support::{Outcome, Sandbox, eventually};

const SECOND: Nanos = 1_000_000_000;

pub fn with_mpi<'a>(command: &'a mut Command, sandbox: &Sandbox) -> &'a mut Command {
    let settings = std::fs::read_to_string(in_project("tests/live/mpi.env")).unwrap();
    let settings = settings.lines().filter_map(|line| line.strip_prefix("export ")?.split_once('='));
    let loopback = sandbox.path("loopback.so");
    if !loopback.exists() {
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", &in_project("tests/live/loopback.c"), "-o"]).arg(&loopback);
        assert!(compiler.status().unwrap().success());
    }
    command
        .envs(settings)
        .env("LD_PRELOAD", loopback)
        .env("TMPDIR", sandbox.path(""))
        .current_dir(sandbox.path(""))
        .stdin(Stdio::null())
}

fn mpirun(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = Command::new("mpirun");
    with_mpi(&mut command, sandbox).args(arguments.split(' '));
    command
}

fn probed(sandbox: &Sandbox, server: &Server, arguments: &str) -> Command {
    let (probe, mut command) = (Outcome::of(&mut live(sandbox, &["--probe"])), mpirun(sandbox, arguments));
    assert_eq!(probe.status, Some(0), "{}", probe.stderr);
    let preloads = format!("{}:{}", probe.stdout.trim(), sandbox.path("loopback.so").display());
    command.env("LD_PRELOAD", preloads).envs(server.access.variables());
    command
}

fn recording(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = live(sandbox, &["--headless", "-o", "run.tscape", "--", "mpirun"]);
    with_mpi(&mut command, sandbox).args(arguments.split(' '));
    command
}

fn recorded(sandbox: &Sandbox) -> Option<Run> {
    Some(Run::open(&File::open(sandbox.path("run.tscape")).ok()?).unwrap())
}

fn calls(run: &Run, name: &str) -> u64 {
    let regions = region_times(run, run.processor_ids(), run.whole()).unwrap();
    regions.iter().find(|region| region.name == name).map_or(0, |region| region.calls)
}

#[test]
fn an_unmodified_programs_messages_and_bytes_are_exact() {
    let (_turn, sandbox) = (turn(), Sandbox::new());
    compile(&sandbox, "mpicc", "tests/live/traffic.c");
    let outcome = Outcome::of(&mut recording(&sandbox, "-n 4 ./program"));
    assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""));
    assert!(outcome.stdout.contains("964 messages"), "{}", outcome.stdout);

    let run = recorded(&sandbox).unwrap();
    let (onwards, back) = (Traffic { count: 232, bytes: 2616 }, Traffic { count: 9, bytes: 900 });
    for rank in 0..4 {
        for (direction, step) in [(Direction::Sent, 1), (Direction::Received, 3)] {
            let mut expected = [((rank + step) % 4, onwards), ((rank + 4 - step) % 4, back)];
            expected.sort_by_key(|flow| flow.0);
            assert_eq!(run.flows(rank, direction, run.whole()).unwrap(), expected);
        }
    }
    assert_eq!([calls(&run, "MPI_Send"), calls(&run, "MPI_Barrier")], [800, 4]);
    assert_eq!(sandbox.json(&["summary", "run.tscape"])["messages"]["bytes"], 4 * 3516);
}

#[test]
fn a_fortran_program_reports_too() {
    let (_turn, sandbox) = (turn(), Sandbox::new());
    compile(&sandbox, "mpif90", "tests/live/ring.f90");
    assert_eq!(Outcome::of(&mut recording(&sandbox, "-n 3 ./program")).status, Some(0));
    let run = recorded(&sandbox).unwrap();
    assert_eq!((run.catalog().messages, calls(&run, "MPI_Allreduce")), (Traffic { count: 75, bytes: 1800 }, 75));
}

fn balance(run: &Run, from: Nanos) -> f64 {
    let sample = Sample::take(run, TimeRange::new(from, run.whole().to)).unwrap();
    Efficiency::of(run, &sample.bands).load_balance.unwrap()
}

/// The solver's work sleeps, so its balance does not depend on how many cores are free.
#[test]
fn the_knob_raises_the_load_balance_from_under_70_to_over_90_percent() {
    let (_turn, sandbox, server) = (turn(), Sandbox::new(), server());
    compile(&sandbox, "mpicc", "live/jacobi.c");
    let _solver = Started(probed(&sandbox, &server, "-n 4 ./program --sleep").spawn().unwrap());
    let before = run_when(&server, "it takes some steps", |run| calls(run, "relax") >= 4 * 20);
    assert!(balance(&before, 0) < 0.7, "{}", balance(&before, 0));
    assert_eq!((before.grid().sizes(), before.catalog().grid.source), (&[2, 2][..], GridSource::Topology));
    let findings = Diagnosis::of(&before, &Progress::default()).unwrap().findings;
    let blamed = findings.iter().find(|finding| finding.why == Why::LoadImbalance).unwrap();
    assert!(blamed.place.ranks.contains(&3) && blamed.place.region.as_deref() == Some("relax"), "{blamed:?}");

    server.feed.turn("partition", 1.0);
    let turned = run_when(&server, "the turn is marked", |run| run.catalog().events == 1);
    let mark = *turned.events(None, turned.whole()).unwrap().next().unwrap();
    assert_eq!(turned.catalog().regions[mark.name as usize], "partition = 1");
    let settled = run_when(&server, "it repartitions", |run| calls(run, "repartition") == 4).whole().to + SECOND / 4;
    let after = run_when(&server, "it goes on", |run| run.whole().to > settled + 2 * SECOND);
    assert!(balance(&after, settled) > 0.9, "{}", balance(&after, settled));
}

/// How far each rank is there at the present, and whether the forest has it.
fn presences(run: Run) -> [(f32, bool); 4] {
    let subject = Subject::new(run, &Progress::default()).unwrap();
    let source = Source::Trace { path: "live".into(), options: tracescape::prepare::Options::default() };
    let scene = Scene::following(source, &[], &subject).unwrap();
    let (presence, forest) = (Presence::of(&scene.inputs(&subject)).unwrap(), scene.draw(0, &subject).unwrap());
    [0, 1, 2, 3].map(|rank| (presence.level(rank), forest.solids().filter_map(Mark::processor).any(|id| id == rank)))
}

#[test]
fn a_stopped_rank_fades_and_comes_back_while_those_blocked_on_it_report() {
    let (_turn, sandbox, server) = (turn(), Sandbox::new(), server());
    compile(&sandbox, "mpicc", "live/jacobi.c");
    sandbox.write("rank.sh", "echo $$ >pid-$OMPI_COMM_WORLD_RANK; exec ./program --sleep");
    let _solver = Started(probed(&sandbox, &server, "-n 4 sh rank.sh").spawn().unwrap());
    run_when(&server, "it takes some steps", |run| calls(run, "relax") >= 4 * 5);
    let process = String::from_utf8(sandbox.read("pid-2")).unwrap().trim().parse().unwrap();
    let now = || presences(run_when(&server, "there is a run", |_| true));

    signal("-STOP", process);
    let silent_for = |seconds: f64| {
        let enough = (seconds * 1e9) as Nanos;
        run_when(&server, "it is silent", |run| run.silence(2, run.whole().to, enough).unwrap() == enough)
    };
    let (dimming, gone) = (presences(silent_for(1.2)), silent_for(3.1));
    let silence = TimeRange::new(gone.whole().to - 2 * SECOND, gone.whole().to - SECOND);
    let (waited, gone) = (gone.band_times(0, silence).unwrap()[Band::Wait], presences(gone));
    signal("-CONT", process);
    assert!(dimming[2].0 > 0.0 && dimming[2].0 < 1.0 && dimming[2].1, "{dimming:?}");
    assert_eq!(gone, [(1.0, true), (1.0, true), (0.0, false), (1.0, true)]);
    assert!(waited > SECOND * 9 / 10, "{waited}");

    eventually("it comes back", || (now() == [(1.0, true); 4]).then_some(()));
    assert_eq!(run_when(&server, "there is a run", |_| true).band_times(2, silence).unwrap()[Band::Idle], SECOND);
}

#[test]
fn a_killed_viewer_leaves_its_recording_and_the_program_its_right_result() {
    let (_turn, sandbox) = (turn(), Sandbox::new());
    compile(&sandbox, "mpicc", "live/jacobi.c");
    // The result does not depend on the ranks, and one alone sends nothing.
    let mut alone =
        Started(mpirun(&sandbox, "-n 1 ./program --sleep --steps 50").stdout(Stdio::piped()).spawn().unwrap());
    let mut viewer = recording(&sandbox, "-n 4 ./program --sleep --steps 50");
    let mut viewer = Started(viewer.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let (seen, since) = (eventually("it is recorded", || recorded(&sandbox)).whole().to, Instant::now());
    std::thread::sleep(std::time::Duration::from_millis(1600));
    let received = seen + since.elapsed().as_nanos() as Nanos;
    viewer.0.kill().unwrap();

    let read = |pipe: &mut dyn Read| std::io::read_to_string(pipe).unwrap();
    let expected = read(alone.0.stdout.as_mut().unwrap());
    assert!(expected.starts_with("mean temperature 0.00"), "{expected}");
    assert_eq!(read(viewer.0.stdout.as_mut().unwrap()), expected);
    assert!(read(viewer.0.stderr.as_mut().unwrap()).contains("the viewer has gone, and rank 0 dropped"));
    let run = recorded(&sandbox).unwrap();
    assert!(run.whole().to > received - SECOND && calls(&run, "relax") < 4 * 50, "{} of {received}", run.whole().to);
    assert_eq!(sandbox.json(&["diagnose", "run.tscape"])["findings"][0]["why"], "load_imbalance");
}
