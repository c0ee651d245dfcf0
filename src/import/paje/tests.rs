//! Blocks are a few lines long under test, so these also cross block boundaries.

use crate::import::testing::read_bytes;
use crate::run::{Band, Direction, Kind, RepairKind, Run};

/// Field orders differ on purpose from those of the sample traces.
fn header() -> String {
    let kinds = [
        "DefineContainerType Name Alias ContainerType",
        "DefineStateType Name Alias Type",
        "DefineLinkType Name Alias",
        "DefineEntityValue EntityType Alias Name",
        "CreateContainer Name Alias Type Container Time",
        "DestroyContainer Time Container",
        "PushState Container Type Time Value",
        "PopState Container Type Time",
        "SetState Container Type Time Value",
        "StartLink Time Type Container SourceContainer Key Value",
        "EndLink Time Type Container DestContainer Key Value",
        "AddVariable Time Type Container Value",
        "NewEvent Time Type Container Value",
    ];
    let define = |(number, kind): (usize, &&str)| {
        let (name, fields) = kind.split_once(' ').unwrap();
        let fields = fields.replace(' ', " string\n% ");
        format!("%EventDef Paje{name} {number}\n% {fields} string\n%EndEventDef\n")
    };
    kinds.iter().enumerate().map(define).collect()
}

/// Reads records that are separated by semicolons.
fn read(body: &str) -> Run {
    read_bytes(&(header() + &body.replace(';', "\n"))).unwrap()
}

fn spans(run: &Run, processor: u32) -> Vec<(&str, i64, i64)> {
    let catalog = run.catalog();
    let name = |interval: u32| catalog.regions[catalog.intervals[interval as usize].region as usize].as_str();
    let in_ms = |span: &crate::run::Span| (name(span.interval), span.start / 1_000_000, span.end / 1_000_000);
    run.spans(processor, run.whole()).unwrap().map(in_ms).collect()
}

fn repairs(run: &Run) -> Vec<RepairKind> {
    run.catalog().repairs.iter().map(|repair| repair.kind).collect()
}

const TWO_RANKS: &str = "0 Rank 1 0; 1 State 2 1; 4 rank-1 2 1 0 0; 4 rank-0 1 1 0 0;";

#[test]
fn things_go_by_alias_or_name_and_ranks_by_number() {
    let run = read(&format!(
        "{TWO_RANKS} 3 2 1 \"deep thought\"; 6 1 2 0 1; 6 rank-0 State 1 own; 8 1 2 2 \"deep thought\"; 6 2 2 0 1; 5 3 2; 5 4 1"
    ));
    assert_eq!(run.processor_name(0), "rank-0");
    assert_eq!(spans(&run, 0), [("deep thought", 0, 2000), ("own", 1000, 2000), ("deep thought", 2000, 4000)]);
    assert_eq!(spans(&run, 1), [("deep thought", 0, 3000)]);
    assert_eq!(repairs(&run), []);
}

#[test]
fn an_alias_may_be_given_to_a_new_container() {
    let run = read("0 T t 0; 1 S s t; 4 old a t 0 0; 6 a s 0 x; 5 1 a; 4 new a t 0 1; 6 a s 1 y; 5 2 a");
    assert_eq!([spans(&run, 0), spans(&run, 1)], [[("x", 0, 1000)], [("y", 1000, 2000)]]);
}

#[test]
fn a_container_may_be_created_after_its_first_use() {
    let run = read("0 T t 0; 1 S s t; 6 a s 0 x; 4 late a t 0 0; 7 late s 1");
    assert_eq!((run.processor_name(0), spans(&run, 0)), ("late", vec![("x", 0, 1000)]));
    assert_eq!(repairs(&run), [RepairKind::Undeclared]);
}

#[test]
fn a_kind_of_line_may_be_defined_late() {
    let filler = "# filler;".repeat(10_000);
    let late = "%EventDef PajeResetState 77;% Time date;% Type string;% Container string;%EndEventDef";
    let run = read(&format!("{TWO_RANKS} 6 1 2 0 x; 6 1 2 1 y;{filler}{late}; 77 2 2 1; 5 9 2"));
    assert_eq!(spans(&run, 0), [("x", 0, 2000), ("y", 1000, 2000)]);
}

#[test]
fn time_between_mpi_calls_is_computation_unless_that_has_a_state() {
    let calls = format!("{TWO_RANKS} 6 1 2 0 MPI_Send; 7 1 2 1; 6 1 2 5 MPI_Recv; 7 1 2 6;");
    let compute = |run: Run| run.processors()[0].totals[Band::Compute];
    assert_eq!(compute(read(&calls)), 4_000_000_000);
    let one_call = format!("{TWO_RANKS} 6 1 2 3 MPI_Send; 7 1 2 4; 5 6 1; 5 9 0");
    assert_eq!(compute(read(&one_call)), 5_000_000_000);
    assert_eq!(compute(read(&(calls + "6 1 2 6 computing; 7 1 2 7"))), 1_000_000_000);
}

#[test]
fn eztrace_counts_milliseconds_and_keeps_sizes_in_values() {
    let run = read(
        "0 Process CT_Process 0; 0 Thread CT_Thread CT_Process; 1 S s CT_Thread; 1 Memory m CT_Process;
        2 \"MPI point to point communication\" p2p; 2 \"MPI collective communication\" all;
        4 P#0 P#0 CT_Process 0 0; 4 P#0_T#5 a CT_Thread P#0 0; 4 P#0_T#6 b CT_Thread P#0 0;
        4 P#1 P#1 CT_Process 0 0; 4 P#1_T#7 c CT_Thread P#1 0; 8 a s 0 Working; 8 b s 0 Working; 8 c s 0 Working;
        10 3e0 p2p 0 c k \"src=0, dest=1, len=800, tag=0\"; 9 1e0 p2p 0 b k \"src=0, dest=1, len=800, tag=0\";
        9 4 all 0 a k x; 10 5 all 0 c k x; 11 2 m P#1 1,5; 12 5 s c signal",
    );
    assert_eq!(run.catalog().duration, 5_000_000);
    let placed: Vec<_> = run.processors().iter().map(|p| (p.cell, p.kind())).collect();
    assert_eq!(placed, [(0, Kind::Main), (0, Kind::Worker), (1, Kind::Main)]);
    let messages: Vec<_> =
        run.messages(2, Direction::Received, run.whole()).unwrap().map(|m| (m.peer, m.bytes)).collect();
    assert_eq!(messages, [(1, 800)]);
    assert_eq!(run.catalog().series[0].processor, Some(2));
    assert!((run.counter_mean(0, run.whole()).unwrap() - 0.9).abs() < 1e-12);
    assert_eq!(run.events(Some(2), run.whole()).unwrap().count(), 1);
}

#[test]
fn a_starpu_worker_is_one_processor_with_its_thread() {
    let run = read(
        "0 Program P 0; 0 Thread T P; 0 Worker W T; 1 S S T; 1 WS WS W; 2 MPIL MPIL; 2 L L; 4 root MPIroot 0 0 0;
        4 program0_ p0 P MPIroot 0; 4 11 t0 T p0 0; 4 CPU0 w0 W t0 0;
        4 program1_ p1 P MPIroot 0; 4 12 t1 T p1 0; 4 CUDA0 w1 W t1 0; 4 mpi m1 T p1 0;
        8 t0 S 0 Executing; 8 w0 WS 0 gemm; 8 t0 S 3 Sleeping; 8 t1 S 0 Sleeping;
        9 1 MPIL MPIroot t0 k 4096; 10 4 MPIL MPIroot m1 k 4096; 9 1 L p0 t0 k 1; 10 2 L p0 t0 k 1",
    );
    let named: Vec<_> =
        run.processor_ids().map(|p| (run.processor_name(p), run.processors()[p as usize].kind())).collect();
    assert_eq!(named, [("CPU0", Kind::Worker), ("CUDA0", Kind::Gpu)]);
    assert_eq!(run.processors()[0].totals[Band::Compute], 3_000_000);
    assert_eq!((run.catalog().messages.count, run.catalog().messages.bytes), (1, 4096));
}

#[test]
fn a_gpu_workers_tasks_set_its_band_and_the_user_thread_is_a_helper() {
    let run = read(
        "0 Program P 0; 0 Thread T P; 0 Worker W T; 0 \"User Thread\" U P; 1 S S T; 1 \"Worker State\" WS W;
        4 program MPIroot P 0 0; 4 11 t T MPIroot 0; 4 CUDA0_0 a W t 0; 4 CUDA0_1 b W t 0; 4 12 u U MPIroot 0;
        8 t S 0 Progressing; 8 a WS 0 gemm; 8 b WS 0 gemm; 8 u S 0 \"Waiting all tasks\"; 8 t S 9 Sleeping;",
    );
    let computing: Vec<_> = run.processors().iter().map(|p| (p.kind(), p.totals[Band::Compute] / 1_000_000)).collect();
    assert_eq!(computing, [(Kind::Gpu, 9), (Kind::Gpu, 9), (Kind::Helper, 0)]);
}

#[test]
fn sendrecv_joins_the_right_ranks_whether_keys_name_ranks_or_ids() {
    for (shift, expected_repairs) in [(0, vec![RepairKind::MisnamedPeer]), (1, vec![])] {
        let mut body = vec!["0 MPI m 0; 1 S s m; 2 MPI_LINK l".to_owned()];
        body.extend((1..=3).map(|id| format!("4 rank-{} {id} m 0 0; 6 {id} s 0 PMPI_Sendrecv", id - 1)));
        // Each rank sends to the next, around a ring.
        body.extend((1..=3).map(|id| format!("9 0 l 0 {id} {id}_{}_7_{id} PTP", id % 3 + shift)));
        body.extend((1..=3).map(|id| format!("10 1 l 0 {id} {}_{id}_7_9 PTP; 7 {id} s 1", (id + 1) % 3 + shift)));
        let run = read(&body.join(";"));
        let peers =
            |rank| run.messages(rank, Direction::Sent, run.whole()).unwrap().map(|m| m.peer).collect::<Vec<_>>();
        assert_eq!(([0, 1, 2].map(peers), repairs(&run)), ([vec![1], vec![2], vec![0]], expected_repairs));
    }
}

#[test]
fn a_ranks_actor_is_its_helper() {
    let run = read(&format!(
        "0 ACTOR A 0; 1 AS as A; 4 0-1 a A 0 0; {TWO_RANKS} 8 a as 0 execute; 8 2 2 0 MPI_Recv;
        6 1 2 0 MPI_Init; 7 1 2 0; 6 1 2 3 MPI_Finalize; 7 1 2 3"
    ));
    let placed: Vec<_> = run.processors().iter().map(|p| (p.cell, p.kind())).collect();
    assert_eq!(placed, [(0, Kind::Main), (0, Kind::Helper), (1, Kind::Main)]);
    assert_eq!(run.processors()[0].totals[Band::Compute], 3_000_000_000);
}

#[test]
fn containers_that_send_are_the_processes_of_their_threads_and_platform_links_are_no_messages() {
    let run = read(
        "0 JOB j 0; 0 T t j; 1 S s t; 2 MPI-1-p2p1 l; 2 0-JOB1-JOB1 g; 4 p p j 0 0; 4 q q j 0 0;
        4 a a t p 0; 4 b b t p 0; 4 c c t q 0; 8 a s 0 x; 8 b s 0 x; 8 c s 0 x;
        9 0 g 0 p 1 G; 10 0 g 0 q 1 G; 9 0 l 0 p 1 v; 10 1 l 0 q 1 v",
    );
    assert_eq!((run.ranks(), run.catalog().messages.count, run.catalog().other_links), (2, 1, 1));
}

#[test]
fn a_last_value_with_no_line_end_may_be_cut() {
    let body = format!("{TWO_RANKS} 8 1 2 0 MPI_Recv; 8 1 2 1 MPI_Re");
    assert_eq!((repairs(&read(&body)), repairs(&read(&(body + ";")))), (vec![RepairKind::UnfinishedLine], vec![]));
}

#[test]
fn unreadable_lines_are_skipped_and_counted() {
    let run = read(&format!("{TWO_RANKS} 6 1 2 0 x; 99 1; 7 1 2 soon; 7 1; 11 0 2 1 nan; 7 1 2 1"));
    assert_eq!(repairs(&run), [RepairKind::UnknownRecord, RepairKind::BadNumber, RepairKind::MissingFields]);
    assert_eq!(spans(&run, 0), [("x", 0, 1000)]);
}

#[test]
fn a_broken_header_is_an_error_with_its_line() {
    let error = read_bytes("\n%EventDef PajePopState 5\n% Time date\n%EndEventDef\n").err().unwrap();
    assert_eq!(error.to_string(), "line 4: the definition of event 5 lacks its Type field");
}
