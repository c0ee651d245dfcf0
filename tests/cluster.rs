//! `prepare` as one of several ranks. The tests that start `mpirun` need the feature `mpi`.

use crate::support::{Outcome, SAMPLE, Sandbox};

fn as_rank(sandbox: &Sandbox, rank: &str, more: &[&str]) -> Outcome {
    let mut command = sandbox.command(&[&["prepare", SAMPLE, "-o", "run.tscape"], more].concat());
    Outcome::of(command.env("SLURM_PROCID", rank).env("SLURM_STEP_NUM_TASKS", "4"))
}

#[test]
fn a_rank_that_is_told_to_work_alone_does() {
    let sandbox = Sandbox::new();
    assert!(as_rank(&sandbox, "2", &["--alone"]).stdout.contains("64 processors"));
}

#[test]
#[cfg(not(feature = "mpi"))]
fn without_mpi_no_rank_writes_and_one_says_why() {
    let sandbox = Sandbox::new();
    as_rank(&sandbox, "0", &[]).assert_fails(2, &["started as 4 ranks", "--features mpi", "--alone"]);
    as_rank(&sandbox, "3", &[]).assert_fails(0, &[]);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[cfg(all(feature = "mpi", target_os = "linux"))]
mod launched {
    use std::collections::BTreeSet;
    use std::fs;
    use std::process::{Command, Stdio};

    use serde_json::Value;

    use crate::live::mpi::with_mpi;
    use crate::support::{Outcome, SAMPLE, Sandbox, eventually, shared};

    const TRACESCAPE: &str = env!("CARGO_BIN_EXE_tracescape");

    fn mpirun(sandbox: &Sandbox, ranks: usize, program: &[&str]) -> Command {
        let mut command = Command::new("mpirun");
        with_mpi(&mut command, sandbox).args(["--timeout", "300", "-n", &ranks.to_string()]).args(program);
        command
    }

    fn prepare(sandbox: &Sandbox, ranks: usize, trace: &str, more: &[&str]) -> Outcome {
        Outcome::of(&mut mpirun(sandbox, ranks, &[&[TRACESCAPE, "prepare", trace, "-o", "run.tscape"], more].concat()))
    }

    /// Writes the OTF2 folder `stencil`, with two ranks on each host and clocks that differ, and returns what it holds.
    fn stencil(sandbox: &Sandbox, grid: &str) -> Value {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/generate/otf2_stencil.c");
        let script = format!("cc \"$0\" -o ./generate -lopen-trace-format2 && ./generate stencil {grid} 2e4 2 40000");
        let outcome = Outcome::of(Command::new("sh").args(["-c", &script, source]).current_dir(sandbox.path("")));
        serde_json::from_str(&outcome.stdout).expect(&outcome.stderr)
    }

    fn results(sandbox: &Sandbox, run: &str) -> [Value; 2] {
        ["summary", "diagnose"].map(|command| sandbox.json(&[command, run]))
    }

    /// `summary` and `diagnose` of `trace`, which must be the same on each number of `ranks`.
    fn same_on(sandbox: &Sandbox, ranks: &[usize], trace: &str) -> [Value; 2] {
        let alone = sandbox.run(&["prepare", trace, "-o", "run.tscape"]);
        let expected = results(sandbox, "run.tscape");
        for &ranks in ranks {
            fs::remove_file(sandbox.path("run.tscape")).unwrap();
            let outcome = prepare(sandbox, ranks, trace, &[]);
            assert_eq!((outcome.status, &outcome.stdout, &outcome.stderr), (Some(0), &alone.stdout, &alone.stderr));
            assert_eq!(results(sandbox, "run.tscape"), expected, "{trace} on {ranks} ranks");
        }
        expected
    }

    fn hidden_files(sandbox: &Sandbox) -> usize {
        let names = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().starts_with('.')).count()
    }

    #[test]
    fn any_number_of_ranks_gives_the_result_of_threads() {
        let sandbox = Sandbox::new();
        let truth = stencil(&sandbox, "3x4x3");
        let [summary, diagnosis] = same_on(&sandbox, &[1, 2, 4], "stencil");
        assert_eq!(
            (&summary["messages"]["count"], summary["grid"].to_string()),
            (&truth["messages"], "[3,4,3]".into())
        );
        assert_eq!(summary["repairs"][0]["kind"], "clocks_corrected");
        assert_eq!(diagnosis["findings"][0]["where"]["ranks"][0], truth["slow_rank"]);
    }

    #[test]
    fn there_may_be_more_ranks_than_processors_and_a_cut() {
        let sandbox = Sandbox::new();
        stencil(&sandbox, "1x1x3");
        same_on(&sandbox, &[5], "stencil/traces.otf2");
        let cut = ["--from", "50%", "--ranks", "1-2"];
        sandbox.output(&[&["prepare", "stencil", "-o", "cut.tscape"], &cut[..]].concat());
        assert_eq!(prepare(&sandbox, 2, "stencil", &cut).status, Some(0));
        assert!(sandbox.read("run.tscape") == sandbox.read("cut.tscape") && hidden_files(&sandbox) == 0);
    }

    #[test]
    fn each_rank_opens_only_its_share() {
        let sandbox = Sandbox::new();
        stencil(&sandbox, "2x2x2");
        for rank in 0..8 {
            sandbox.write(&format!("tables/{rank}.csv"), format!("name,start (s),end (s)\nwork,0,{}\n", rank + 1));
            let events = format!(r#"[{{"ph": "X", "name": "work", "pid": {rank}, "tid": 1, "ts": 0, "dur": 5}}]"#);
            sandbox.write(&format!("chrome/{rank}.json"), events);
        }
        for (trace, folder) in [("stencil", "stencil/traces/"), ("tables", "tables/"), ("chrome", "chrome/")] {
            let script =
                r#"exec strace -f -e trace=openat -o "opened.$OMPI_COMM_WORLD_RANK" "$0" prepare "$1" -o r.tscape"#;
            let outcome = Outcome::of(&mut mpirun(&sandbox, 4, &["sh", "-c", script, TRACESCAPE, trace]));
            assert!(outcome.stdout.contains("8 processors"), "{}", outcome.stderr);
            for rank in 0..4 {
                let log = String::from_utf8(sandbox.read(&format!("opened.{rank}"))).unwrap();
                let number = |line: &str| line.split_once(folder)?.1.split_once('.')?.0.parse::<u32>().ok();
                let opened: BTreeSet<_> = log.lines().filter_map(number).collect();
                assert_eq!(opened, [2 * rank, 2 * rank + 1].into(), "rank {rank} of {trace}");
            }
        }
    }

    #[test]
    fn a_failure_is_reported_once_and_leaves_the_old_file() {
        let sandbox = Sandbox::new();
        stencil(&sandbox, "2x2x2");
        sandbox.write("run.tscape", "old").write("stencil/traces/5.evt", b"\x1f\x8b and no gzip after all");
        let other_outputs = r#"exec "$0" prepare stencil -o "$OMPI_COMM_WORLD_RANK.tscape""#;
        let failures = [
            (prepare(&sandbox, 3, "stencil", &[]), "traces/5.evt: its compressed data is damaged"),
            (prepare(&sandbox, 3, "nowhere", &[]), "nowhere: No such file"),
            (Outcome::of(&mut mpirun(&sandbox, 2, &["sh", "-c", other_outputs, TRACESCAPE])), "different arguments"),
        ];
        for (outcome, words) in failures {
            outcome.assert_fails(1, &[words]);
            assert_eq!(outcome.stderr.matches("error:").count(), 1, "{}", outcome.stderr);
        }
        assert_eq!((sandbox.read("run.tscape"), hidden_files(&sandbox)), (b"old".into(), 0));
    }

    #[test]
    fn a_killed_rank_leaves_the_old_file_and_no_other() {
        let sandbox = Sandbox::new();
        stencil(&sandbox, "2x2x2");
        // The ranks stop at a pipe of rules, which they read once the temporary file is open.
        assert!(Command::new("mkfifo").arg(sandbox.path("rules")).status().unwrap().success());
        sandbox.write("run.tscape", "old");
        let script = r#"echo $$ >"pid.$OMPI_COMM_WORLD_RANK"; exec "$0" prepare stencil --bands rules -o run.tscape"#;
        for victim in 0..2 {
            let mut job = mpirun(&sandbox, 2, &["sh", "-c", script, TRACESCAPE]).stderr(Stdio::null()).spawn().unwrap();
            let writer = |rank: u32| {
                let pid = fs::read_to_string(sandbox.path(&format!("pid.{rank}"))).ok()?.trim().to_owned();
                let mut open =
                    fs::read_dir(format!("/proc/{pid}/fd")).ok()?.filter_map(|fd| fd.ok()?.path().read_link().ok());
                open.any(|file| file.to_string_lossy().contains("/.tracescape-")).then_some(pid)
            };
            let pids = eventually("both ranks write", || Some([writer(0)?, writer(1)?]));
            assert!(Command::new("sh").args(["-c", "kill -KILL $0", &pids[victim]]).status().unwrap().success());
            assert!(!job.wait().unwrap().success());
            assert_eq!((sandbox.read("run.tscape"), hidden_files(&sandbox)), (b"old".into(), 0), "rank {victim}");
        }
    }

    #[test]
    fn another_format_is_prepared_by_rank_0() {
        let sandbox = Sandbox::new();
        let outcome = prepare(&sandbox, 3, SAMPLE, &[]);
        assert_eq!((outcome.status, outcome.stderr.matches("rank 0 prepares it alone").count()), (Some(0), 1));
        assert_eq!(results(&sandbox, "run.tscape"), results(&sandbox, SAMPLE));
    }

    #[test]
    #[ignore = "needs TRACESCAPE_SHARED"]
    fn reference_traces_give_the_result_of_threads() {
        let sandbox = Sandbox::new();
        let otf2 = fs::read_dir(shared("traces/public/otf2")).unwrap().map(|entry| entry.unwrap().path());
        let folders =
            ["public/chrome/kineto-two-ranks", "quirks/per-rank"].map(|name| shared(&format!("traces/{name}")));
        for trace in otf2.map(|path| path.to_str().unwrap().to_owned()).chain(folders) {
            same_on(&sandbox, &[2, 4], &trace);
        }
    }
}
