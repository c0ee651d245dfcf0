use std::fmt::Write;
use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::run::team::threads::on_threads;
use crate::run::{Direction, RepairKind, Run};

fn folder(files: impl IntoIterator<Item = (String, String)>) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.into_iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn together(size: usize, trace: &Path) -> Vec<Result<Rest, Error>> {
    let output = TempDir::new().unwrap();
    let path = output.path().join("run.tscape");
    on_threads(size, |team| prepare_share(&team, trace, &path, &Options::default(), &Progress::default()))
}

/// All that a run holds, a line for each row.
fn contents(run: &Run) -> Vec<String> {
    fn row<T: std::fmt::Debug>(items: run::Result<impl Iterator<Item = T>>) -> String {
        format!("{:?}", items.unwrap().collect::<Vec<_>>())
    }
    let whole = run.whole();
    let mut rows = vec![format!("{:?}", run.catalog()), row(run.events(None, whole))];
    for id in run.processor_ids() {
        rows.push(format!("{} {:?}", run.processor_name(id), run.processors()[id as usize]));
        rows.extend([row(run.spans(id, whole)), row(run.band_changes(id)), row(run.waits(id, whole))]);
        rows.extend([Direction::Sent, Direction::Received].map(|way| row(run.messages(id, way, whole))));
        rows.push(row(run.collectives(id, whole).map(|calls| calls.map(|call| (call, run.operation(call))))));
        rows.extend([row(run.events(Some(id), whole)), row(run.profile(id))]);
    }
    rows.extend((0..run.catalog().series.len() as u32).map(|series| row(run.counter_steps(series, whole))));
    rows
}

/// The run of `trace`, which every team must make to the last record.
fn same_in_any_team(trace: &Path) -> Run {
    let alone = crate::prepare::open(trace, &Options::default(), &Progress::default()).unwrap();
    for size in [1, 2, 3, 9] {
        let mut rests = together(size, trace).into_iter().map(Result::unwrap);
        let Some(Rest::Keep(draft)) = rests.next() else { panic!("a team of {size} has made no run") };
        assert!(rests.all(|rest| matches!(rest, Rest::Nothing)));
        let (found, expected) = (contents(&Run::open(draft.file()).unwrap()), contents(&alone));
        assert_eq!(found.len(), expected.len());
        found.iter().zip(expected).for_each(|(found, expected)| assert_eq!(*found, expected, "a team of {size}"));
    }
    alone
}

fn has_repair(run: &Run, kind: RepairKind) -> bool {
    run.catalog().repairs.iter().any(|repair| repair.kind == kind)
}

/// A rank of a ring of five, whose numbers go against the names of their files and whose clocks differ.
fn ring_member(file: u32) -> (String, String) {
    let (rank, mut events) = (4 - file, Vec::new());
    for step in 0..30 {
        let at = |offset: u32| 1000 + 100 * step + offset + 70 * (rank % 3);
        let slice = |name: &str, from, to| json!({"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": at(from), "dur": to - from});
        let flow = |ph, from, time| json!({"ph": ph, "name": "m", "cat": "c", "id": from, "pid": 1, "tid": 1, "ts": at(time), "bp": "e"});
        let ready = 10 + (rank * 7 + step) % 20;
        events.extend([
            slice(&format!("work {}", rank % 2), 0, ready),
            slice("MPI_Send", ready, 40),
            flow("s", rank, ready),
        ]);
        events.extend([slice("MPI_Recv", 40 - 5 * (rank % 2), 50), flow("f", (rank + 4) % 5, 49)]);
        events.extend([slice("gloo:all_reduce", 55 + rank, 90), slice("MPI_Bcast", 90 + rank, 99)]);
        events.push(
            json!({"ph": "C", "name": format!("heat {}", rank / 2), "pid": 1, "ts": at(0), "args": {"value": step}}),
        );
        events.push(json!({"ph": "i", "s": "g", "name": format!("tick {rank}"), "pid": 1, "ts": at(1)}));
        events.push(json!({"ph": if step % 2 == 0 { "b" } else { "e" }, "name": "io", "id": 1, "pid": 1, "tid": 2, "ts": at(2)}));
    }
    events.extend((file == 3).then(|| json!({"ph": "B", "name": "MPI_Wait", "pid": 1, "tid": 1, "ts": 5000})));
    (format!("{file}.json"), json!({"distributedInfo": {"rank": rank}, "traceEvents": events}).to_string())
}

fn timers(rank: u32) -> (String, String) {
    let mut text = "name,start (s),end (s)\n".to_owned();
    for at in 0..40 {
        writeln!(text, "work {},{at},{at}.{}\nMPI_Barrier,{at}.{1},{}", (at + rank) % 3, rank + 1, at + 1).unwrap();
    }
    (format!("t{rank}.csv"), text + if rank == 5 { "late,9,8\n" } else { "" })
}

#[test]
fn a_team_makes_the_same_run_of_otf2() {
    let trace = TempDir::new().unwrap();
    let packed = &include_bytes!("../../../tests/data/otf2/rare-records.tar.gz")[..];
    tar::Archive::new(flate2::read::GzDecoder::new(packed)).unpack(trace.path()).unwrap();
    let run = same_in_any_team(trace.path());
    assert!(run.ranks() > 1 && run.catalog().messages.count > 0 && run.catalog().collectives > 0);
}

#[test]
fn a_team_makes_the_same_run_of_chrome_files_on_different_clocks() {
    let run = same_in_any_team(folder((0..5).map(ring_member)).path());
    assert_eq!((run.catalog().messages.count, run.catalog().operations), (150, Some(30)));
    assert!(has_repair(&run, RepairKind::ClocksCorrected) && has_repair(&run, RepairKind::NeverEnded));
}

#[test]
fn a_team_makes_the_same_run_of_tables_with_one_missing() {
    let run = same_in_any_team(folder([0, 1, 2, 4, 5].map(timers)).path());
    assert!(has_repair(&run, RepairKind::MissingFile) && has_repair(&run, RepairKind::EndsBeforeStart));
}

#[test]
fn what_cannot_be_shared_out_is_left_to_the_leader() {
    let part =
        |file: u32| (format!("{file}.csv"), format!("rank,name,start (s),end (s)\n0,work,{file},{}\n", file + 1));
    let cycle = |file: u32| (format!("{file}.json"), ring_member(0).1);
    for files in [vec![timers(0)], vec![part(0), part(1)], vec![cycle(0), cycle(1)]] {
        let rests = together(2, folder(files).path());
        assert!(matches!(rests[..], [Ok(Rest::Everything(_)), Ok(Rest::Nothing)]));
    }
}

#[test]
fn of_members_that_fail_one_reports_it() {
    let spoiled =
        |(name, text): (String, String)| (name, text + "other,begin (ms),finish (ms),name\nname,end (s),start (s)\n");
    let trace = folder([timers(0), spoiled(timers(1)), spoiled(timers(2))]);
    let rests = together(3, trace.path());
    let [Ok(Rest::Nothing), Err(error), Ok(Rest::Nothing)] = &rests[..] else { panic!("not only rank 1 has failed") };
    assert!(error.to_string().contains("t1.csv: line 8"), "{error}");
}
