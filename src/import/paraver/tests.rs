use crate::import::testing::{read_bytes, read_files, repairs, spans_in, summary};
use crate::run::{Band, Direction, Kind, RepairKind, Run, TimeRange};

/// Two tasks on two nodes. The first has two threads.
const HEADER: &str = "#Paraver (01/02/2025 at 10:30):100_ns:2(2,1):1:2(2:1,1:2),1\nc:1:1:2:1:2\n";
const LABELS: &str = "STATES\n1 Busy\n\nSTATES_COLOR\n1 {0,0,255}\n
EVENT_TYPE\n0 60000018 Parallel function\n0 60000019 User function\nVALUES\n0 End\n3 so..ve [solve]\n
EVENT_TYPE\n0 60000119 User function line\nVALUES\n7 92 (solver.c, a.out)\n
EVENT_TYPE\n7 42000050 PAPI_TOT_INS [Instr completed]\n0 1000 Iteration\n
EVENT_TYPE\n0 1001 Phase\nVALUES\n0 End\n1 Setup\n2 Sweep\n
EVENT_TYPE\n0 1002 Mark\nVALUES\n1 Converged\n";
const NAMES: &str = "LEVEL NODE SIZE 2\nleft\nright\n\nLEVEL THREAD SIZE 3\nmaster\nCUDA-D1.S1\nother\n";

/// Reads records that are separated by blanks.
fn read(records: &str) -> Run {
    let records = format!("{HEADER}{}\n", records.split_whitespace().collect::<Vec<_>>().join("\n"));
    read_files(&[("a.prv", records.as_str()), ("a.pcf", LABELS), ("a.row", NAMES)]).unwrap()
}

#[test]
fn only_state_1_is_compute_and_calls_nest_beside_the_states() {
    let run = read(
        "1:1:1:1:1:10:40:1 2:1:1:1:1:10:60000019:3:60000119:7 2:1:1:1:1:40:50000001:2 1:1:1:1:1:40:70:3
         2:1:1:1:1:70:50000001:0 1:1:1:1:1:80:90:77 2:1:1:1:1:90:60000019:0:60000119:0 2:1:1:1:1:100:40000001:0",
    );
    let expected = [
        ("Busy", 10, 40),
        ("solve", 10, 90),
        ("Waiting a message", 40, 70),
        ("MPI_Recv", 40, 70),
        ("state 77", 80, 90),
    ];
    assert_eq!(spans_in(1, &run, 0), expected);
    let bands = run.processors()[0].totals;
    assert_eq!([Band::Compute, Band::Wait, Band::System, Band::Idle].map(|band| bands[band]), [30, 30, 10, 30]);
    let source = run.catalog().sources.values().next().unwrap();
    assert_eq!((source.file.as_str(), source.line), ("solver.c", Some(92)));
    assert_eq!(repairs(&run), []);
}

#[test]
fn tasks_are_ranks_and_nodes_are_hosts() {
    let run = read("1:3:1:2:1:0:9:1 1:2:1:1:2:0:9:1 1:1:1:1:1:0:9:1 3:1:1:1:1:2:3:3:1:2:1:1:8:640:5");
    let facts = |id: u32| (run.processor_name(id), run.host_name(id).unwrap(), run.processors()[id as usize].rank);
    assert_eq!([0, 1, 2].map(facts), [("master", "left", 0), ("CUDA-D1.S1", "left", 0), ("other", "right", 1)]);
    assert_eq!(run.processors()[1].kind(), Kind::Gpu);
    let received = |from, to| run.traffic(2, Direction::Received, TimeRange::new(from, to)).unwrap().bytes;
    assert_eq!((received(0, 8), received(8, 9)), (0, 640));
}

#[test]
fn a_trace_alone_is_read_in_microseconds_with_the_usual_names() {
    let text = "#Paraver (1/2/25 at 1:30):9:0:2:1(1:0),0:1(1:0),0\r\n\r\n1:0:2:1:1:0:9:1\r\n\
                2:0:1:1:1:1:50000003:31\r\n2:0:1:1:1:2: 50000003:0:9:-1\r\n";
    let run = read_bytes(text).unwrap();
    assert_eq!([spans_in(1000, &run, 0), spans_in(1000, &run, 1)], [[("MPI_Init", 1, 2)], [("Running", 0, 9)]]);
    assert_eq!((run.catalog().duration, run.ranks()), (9000, 2));
    assert_eq!(repairs(&run), [(RepairKind::MissingLabels, 1, "line 1")]);
}

#[test]
fn a_collective_has_its_communicator_root_and_size() {
    let run = read(
        "2:1:1:1:1:10:50000002:7:50100001:0:50100002:64:50100004:1
         2:3:1:2:1:20:50000002:7:50100001:64:50100004:1:50100003:1 2:1:1:1:1:30:50000002:0 2:3:1:2:1:30:50000002:0",
    );
    let operation = run.operation(run.collectives(0, run.whole()).unwrap().next().unwrap()).unwrap();
    assert_eq!((run.catalog().operations, operation.root(), operation.bytes), (Some(1), Some(1), 64));
    assert_eq!(run.catalog().communicators[operation.communicator as usize].ranks, [0, 1]);
}

#[test]
fn locks_phases_marks_and_counters() {
    let run = read(
        "2:1:1:1:1:0:42000050:999:1001:1:1000:4:70000001:3 2:1:1:1:1:10:60000006:3 2:1:1:1:1:20:60000006:6:1001:2
         2:1:1:1:1:30:60000006:5:1002:1 2:1:1:1:1:50:60000006:0:1001:0:42000050:100",
    );
    let mut spans = spans_in(1, &run, 0);
    spans.sort_by_key(|span| span.1);
    assert_eq!(spans, [("Setup", 0, 20), ("omp lock", 10, 20), ("Sweep", 20, 50), ("omp unlock", 30, 50)]);
    assert_eq!((summary(&run).counters, summary(&run).events), (vec!["PAPI_TOT_INS/s".into(), "Iteration".into()], 1));
    let means = [0, 1].map(|series| run.counter_mean(series, TimeRange::new(0, 50)).unwrap().round() as i64);
    assert_eq!(means, [2_000_000_000, 4]);
}

#[test]
fn a_cut_and_damage_are_repairs_but_the_cutters_last_zeros_are_not() {
    let run = read(
        "2:1:1:1:1:5:50000001:0 1:1:1:1:1:5:x:1 1:1:1:1:1:5 9:1 1:1:1:3:1:0:5:1 2:1:1:1:1:90:50000001:1
         2:1:1:1:1:100:50000002:0:50000001:0",
    );
    assert_eq!(spans_in(1, &run, 0), [("MPI_Send", 90, 100)]);
    let expected = [
        (RepairKind::EndWithoutBegin, 1, "a.prv, line 3"),
        (RepairKind::BadNumber, 1, "a.prv, line 4"),
        (RepairKind::MissingFields, 1, "a.prv, line 5"),
        (RepairKind::UnknownRecord, 1, "a.prv, line 6"),
        (RepairKind::Undeclared, 1, "a.prv, line 7"),
    ];
    assert_eq!(repairs(&run), expected);
    let unfinished = read_bytes(format!("{HEADER}1:1:1:1:1:0:100:1")).unwrap();
    assert_eq!(repairs(&unfinished)[1], (RepairKind::UnfinishedLine, 1, "line 3"));
}

#[test]
fn a_run_ends_where_its_records_stop() {
    let records = "1:3:1:2:1:0:70:1 1:1:1:1:1:0:30:1 3:1:1:1:1:20:20:3:1:2:1:60:60:8:5 1:1:1:1:1:30:40:3";
    let run = read(records);
    assert_eq!((run.catalog().duration, spans_in(1, &run, 1)), (40, vec![("Busy", 0, 40)]));
    let expected = [(RepairKind::SendWithoutReceive, 1, "a.prv, line 5"), (RepairKind::CutShort, 1, "a.prv, line 6")];
    assert_eq!(repairs(&run), expected);
    // A state that reaches the end makes the trace whole, unless a task is known to be still running.
    let records = records.replace(":70:", ":100:");
    let whole = read(&records);
    assert_eq!((whole.catalog().duration, repairs(&whole)), (100, vec![]));
    assert_eq!(read(&format!("2:1:1:1:1:0:40000001:1 {records}")).catalog().duration, 40);
}

#[test]
fn a_users_events_without_labels_are_a_counter() {
    let run = read("1:1:1:1:1:0:100:1 2:1:1:1:1:0:77:4 2:1:1:1:1:25:77:0");
    assert_eq!(summary(&run).counters, ["counter 77"]);
    assert_eq!(run.counter_mean(0, run.whole()).unwrap().to_string(), "1");
}

#[test]
fn a_broken_or_second_header_is_an_error() {
    let error = |text: &str| read_bytes(text).err().unwrap().to_string();
    assert!(error(&HEADER[..50]).starts_with("line 1: the Paraver header lacks a list of tasks"));
    assert!(error(&HEADER.repeat(2)).starts_with("line 3: a second Paraver trace"));
}
