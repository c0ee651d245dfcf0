//! The fixture is written by the OTF2 library; `tests/data/otf2/make.py` says what it holds.

use crate::import::testing::{read_bytes, read_files, repairs, summary};
use crate::run::{Band, Direction, GridSource, Kind, RepairKind, Run, TimeRange};

const MS: i64 = 1_000_000;

fn fixture() -> Run {
    read_bytes(include_bytes!("../../../tests/data/otf2/rare-records.tar.gz")).unwrap()
}

fn processor(run: &Run, name: &str) -> u32 {
    run.processor_ids().find(|&processor| run.processor_name(processor) == name).unwrap()
}

#[test]
fn ranks_sit_where_the_cartesian_communicator_puts_them() {
    let run = fixture();
    assert_eq!((run.grid().sizes(), run.catalog().grid.source), (&[2, 2][..], GridSource::Topology));
    let placed: Vec<_> = run.processors().iter().map(|p| (p.cell, p.rank, p.kind())).collect();
    let main = Kind::Main;
    assert_eq!(placed, [(0, 3, main), (1, 2, main), (2, 1, main), (3, 0, main), (3, 0, Kind::Worker)]);
    assert_eq!([run.host_name(0), run.host_name(4)], [Some("n2"), Some("n1")]);
    assert_eq!(repairs(&run), []);
}

#[test]
fn regions_are_mapped_and_read_past_the_first_chunk() {
    let run = fixture();
    let regions = summary(&run).regions;
    let calls: Vec<_> =
        regions.iter().map(|region| (&*region.name, region.calls, (region.inclusive_s * 1e3).round() as u32)).collect();
    let omp = [("!$omp barrier", 2, 16), ("!$omp task", 1, 10)];
    assert_eq!(
        calls,
        [("main", 4, 400), ("MPI_Waitall", 1, 40), omp[0], omp[1], ("MPI_Ibcast", 4, 4), ("step", 60_000, 0)]
    );
    let source = run.catalog().sources.values().map(|source| (&*source.file, source.line, source.last_line));
    assert_eq!(source.collect::<Vec<_>>(), [("heat.c", Some(12), Some(34))]);
}

#[test]
fn messages_match_in_the_order_of_posting_across_threads() {
    let run = fixture();
    let [main, thread] = ["MPI Rank 0, Master thread", "MPI Rank 0, OMP thread 1"].map(|name| processor(&run, name));
    let received = |name| {
        let messages = run.messages(processor(&run, name), Direction::Received, run.whole()).unwrap();
        messages.map(|m| (m.peer, m.sent / MS, m.received / MS, m.bytes)).collect::<Vec<_>>()
    };
    assert_eq!(received("MPI Rank 1"), [(main, 30, 40, 300), (main, 10, 41, 100), (thread, 20, 42, 200)]);
    assert_eq!(received("MPI Rank 3"), [(main, 31, 35, 5)]);
    assert_eq!(received("MPI Rank 0, Master thread"), [(main, 32, 33, 1)]);
}

#[test]
fn a_non_blocking_collective_is_one_operation_on_corrected_clocks() {
    let run = fixture();
    let calls: Vec<_> =
        (0..4).map(|processor| *run.collectives(processor, run.whole()).unwrap().next().unwrap()).collect();
    let times: Vec<_> = calls.iter().map(|call| (call.operation, call.enter / MS, call.exit / MS)).collect();
    assert_eq!(times, [(0, 83, 88), (0, 82, 85), (0, 81, 86), (0, 80, 85)]);
    let operation = run.operation(&calls[0]).unwrap();
    assert_eq!((operation.root(), operation.bytes), (Some(3), 40));
    assert_eq!(run.catalog().communicators[operation.communicator as usize].ranks, [3, 2, 1, 0]);
}

#[test]
fn a_task_in_a_barrier_computes_and_threads_keep_their_marks() {
    let run = fixture();
    let bands = run.band_times(4, run.whole()).unwrap();
    assert_eq!([Band::Compute, Band::System, Band::Idle].map(|band| bands[band] / MS), [10, 6, 84]);
    let marks = |processor| {
        let events = run.events(Some(processor), run.whole()).unwrap();
        events.map(|event| &*run.catalog().regions[event.name as usize]).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(marks(3), "fork, acquire lock 3, release lock 3, task create, join, thread create, thread join");
    assert_eq!(marks(4), "team begin, task switch, acquire mutex 4, release mutex 4, task complete, team end");
}

#[test]
fn accumulated_metrics_become_rates() {
    let run = fixture();
    assert_eq!(run.catalog().counters, ["energy/s", "residual"]);
    let mean = |series, from, to| run.counter_mean(series, TimeRange::new(from * MS, to * MS)).unwrap();
    assert_eq!([mean(0, 0, 50), mean(0, 50, 75), mean(1, 0, 75), mean(1, 80, 90)].to_vec(), [1e5, 6e5, -1.5, 1.5]);
}

/// A big-endian trace of one thread, whose file of events goes on with `events`.
fn by_hand(events: &[u8]) -> [(&'static str, Vec<u8>); 3] {
    let chunked = |records: &[u8]| [&[3, 0x23][..], &[0; 16], records].concat();
    let anchor = [&b"\x03\x23OTF2\0\x03\x02\x03\0\0"[..], &4096_u64.to_be_bytes(), &4096_u64.to_be_bytes(), &[1, 1]];
    let clock = [5, 3, 2, 0x03, 0xe8];
    let (name, location, region) = ([10, 3, 0, b'f', 0], [14, 6, 0, 0, 1, 1, 2, 0], [15, 7, 0, 0, 0, 0, 0, 0, 0]);
    let definitions = [&clock[..], &name, &location, &region, &[2]].concat();
    let enter = [&[5][..], &256_u64.to_be_bytes(), &[12, 0, 5], &512_u64.to_be_bytes(), events].concat();
    [("t.otf2", anchor.concat()), ("t.def", chunked(&definitions)), ("t/0.evt", chunked(&enter))]
}

#[test]
fn big_endian_files_are_read_and_unknown_records_skipped() {
    let long_unknown = [&[200, 0xff][..], &300_u64.to_be_bytes(), &[12; 300]].concat();
    let run = read_files(&by_hand(&[&[199, 2, 13, 13][..], &long_unknown, &[13, 0, 2]].concat())).unwrap();
    assert_eq!((run.catalog().duration, run.catalog().spans, repairs(&run)), (256 * MS, 1, vec![]));
}

#[test]
fn what_is_cut_or_missing_is_named() {
    let files = by_hand(&[13]);
    let cut = [(RepairKind::NeverEnded, 1, "t/0.evt, byte 27"), (RepairKind::CutShort, 1, "t/0.evt, byte 39")];
    assert_eq!(repairs(&read_files(&files).unwrap()), cut);
    let error = |files: &[_]| read_files(files).err().unwrap().to_string();
    assert!(error(&files[..2]).contains("t/0.evt: a file of the run is missing"));
    assert!(error(&files[..1]).contains("t.def is not beside"));
}

#[test]
fn an_empty_file_of_events_and_a_lone_missing_file_of_definitions_are_named() {
    let [anchor, mut global, events] = by_hand(&[13, 0, 2]);
    global.1.pop();
    global.1.extend([14, 7, 1, 1, 0, 1, 1, 2, 0, 2]);
    let run = read_files(&[anchor, global, events, ("t/1.evt", vec![]), ("t/1.def", vec![])]).unwrap();
    assert_eq!(repairs(&run), [(RepairKind::UnreadableFile, 1, "t/1.evt"), (RepairKind::MissingFile, 1, "t/0.def")]);
}
