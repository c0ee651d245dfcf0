use crate::import::testing::{read_bytes, repairs, spans_in, summary};
use crate::run::{Band, RepairKind, Run};

const SECOND: i64 = 1_000_000_000;

/// Reads records that are separated by semicolons.
fn read(records: &str) -> Run {
    read_bytes(records.replace(';', "\n") + "\n").unwrap()
}

#[test]
fn events_get_names_and_bands() {
    let run = read(
        "My run;-3 -901 -1.0 0 0 0;-2 -904 -1.0 0 0 3 2 1 1 1;-3 1 0 0 0 0 2;-3 -601 1 0 0 0;-4 -601 3 0 0 0;\
         -4 1 4 0 0 0 2;-3 2 4 0 0 0;-4 2 5 0 0 0;-5 2 0 -1 -1 1 1 \"Jacobi sweep\";-2 -12 6 0 0 0;\
         -101 -1 6 0 0 2 \"%d%lf\" -601 2.0 -901 7.0 ;-4 -901 6 0 0 0",
    );
    assert_eq!(
        spans_in(SECOND, &run, 0),
        [("program", 0, 7), ("task 1", 1, 5), ("idle", 2, 4), ("Jacobi sweep", 5, 6)]
    );
    assert_eq!([Band::Compute, Band::Idle].map(|band| run.processors()[0].totals[band] / SECOND), [5, 2]);
    assert_eq!((summary(&run).events, repairs(&run)), (1, vec![]));
}

#[test]
fn messages_match_in_order_by_source_destination_and_tag() {
    let run = read(
        "-3 -52 0 1 0 2 2 -1 -2;-3 -21 0 0 0 3 2 100 7 1;-4 -21 1 0 0 0;-3 -27 1 0 0 4 2 20 7 1 0;-4 -27 2 0 0 1 2 1;\
         -4 -52 2 1 0 3 2 100 7 0;-3 -22 2 0 0 1 \"%d%d%d\" 3 8 0;-4 -22 3 0 0 0;-3 -51 3 0 0 0;-4 -51 4 0 0 3 2 3 8 0",
    );
    assert_eq!((summary(&run).messages.count, summary(&run).messages.bytes), (2, Some(103)));
    assert_eq!(repairs(&run), [(RepairKind::SendWithoutReceive, 1, "line 4")]);
}

#[test]
fn an_entry_that_was_sorted_before_the_last_exit_does_not_nest() {
    let run = read("-3 -402 0 0 0 0;-3 -402 1 0 0 0;-4 -402 1 0 0 0;-3 -782 2 0 0 0;-4 -402 2 0 0 0;-4 -782 3 0 0 0");
    assert_eq!(spans_in(SECOND, &run, 0), [("barrier", 0, 1), ("barrier", 1, 2), ("allreduce", 2, 3)]);
    assert!(run.spans(0, run.whole()).unwrap().all(|span| span.depth == 0));
    assert_eq!((summary(&run).collectives, repairs(&run)), (3, vec![]));
}

#[test]
fn a_collective_has_its_subset_root_and_size() {
    let run = read(
        "-202 -812 0 -1 -1 3 2 4 1 2;-3 -785 0 1 0 3 2 -1 2 4;-3 -785 0 2 0 3 2 80 2 4;-4 -785 1 1 0 0;-4 -785 1 2 0 0",
    );
    let operation = run.operation(run.collectives(0, run.whole()).unwrap().next().unwrap()).unwrap();
    assert_eq!((run.catalog().operations, operation.root(), operation.bytes), (Some(1), Some(2), 80));
    assert_eq!(run.catalog().communicators[operation.communicator as usize].ranks, [1, 2]);
}

#[test]
fn damaged_lines_and_open_tasks_are_repairs() {
    let run = read("-3 -901 0 0 0 0;-3 5 1 0 0 0;-3 6 x 0 0 0;-9 1 1 0 0 0;-4 -901 2 0 0 0;-3 -21 2 0 0 3 2 100");
    assert_eq!(spans_in(SECOND, &run, 0), [("program", 0, 2), ("task 5", 1, 2)]);
    let expected = [
        (RepairKind::EndedWithCaller, 1, "line 2"),
        (RepairKind::BadNumber, 1, "line 3"),
        (RepairKind::UnknownRecord, 1, "line 4"),
        (RepairKind::MissingFields, 1, "line 6"),
    ];
    assert_eq!(repairs(&run), expected);
}

#[test]
fn the_older_format_is_named_but_a_table_of_numbers_is_not() {
    let error = |text: &str| read_bytes(text).err().unwrap().to_string();
    assert!(error("1 0 10 0 4 4 4\n2 0 25 0\n4 0 90 0 1 7 400\n").contains("older PICL"));
    assert!(!error("1 0 10 0\n2 0 25 0\n4 0 90 0\n").contains("older PICL"));
}
