//! What Extrae's numbers mean where no `.pcf` says.

use crate::run::Band::{self, Compute, Idle, Io, System, Transfer, Wait};

const STATES: [(&str, Band); 32] = [
    ("Idle", Idle),
    ("Running", Compute),
    ("Not created", Idle),
    ("Waiting a message", Wait),
    ("Blocking Send", Transfer),
    ("Synchronization", Wait),
    ("Test/Probe", Wait),
    ("Scheduling and Fork/Join", System),
    ("Wait/WaitAll", Wait),
    ("Blocked", Wait),
    ("Immediate Send", Transfer),
    ("Immediate Receive", Transfer),
    ("I/O", Io),
    ("Group Communication", Wait),
    ("Tracing Disabled", Idle),
    ("Others", System),
    ("Send Receive", Wait),
    ("Memory transfer", Transfer),
    ("Profiling", System),
    ("On-line analysis", System),
    ("Remote memory access", Transfer),
    ("Atomic memory operation", Transfer),
    ("Memory ordering operation", Wait),
    ("Distributed locking", Wait),
    ("Overhead", System),
    ("One-sided op", Transfer),
    ("Startup latency", Transfer),
    ("Waiting links", Wait),
    ("Data copy", Transfer),
    ("RTT", Transfer),
    ("Allocating memory", System),
    ("Freeing memory", System),
];

/// Runs of calls whose values follow each other, each with the value of its first.
const MPI_CALLS: [(u64, &str); 8] = [
    (1, "Send Recv Isend Irecv Wait Waitall Bcast Barrier Reduce Allreduce Alltoall Alltoallv Gather Gatherv"),
    (15, "Scatter Scatterv Allgather Allgatherv Comm_rank Comm_size Comm_create Comm_dup Comm_split Comm_group"),
    (25, "Comm_free Comm_remote_group Comm_remote_size Comm_test_inter Comm_compare Scan Init Finalize Bsend Ssend"),
    (35, "Rsend Ibsend Issend Irsend Test Cancel Sendrecv Sendrecv_replace Cart_create"),
    (59, "Waitany Waitsome Probe Iprobe Win_create Win_free Put Get Accumulate Win_fence"),
    (123, "Start Startall Testall Testany Test_cancelled Testsome"),
    (141, "File_open File_close File_read File_read_all File_write File_write_all File_read_at File_read_at_all"),
    (149, "File_write_at File_write_at_all Comm_spawn Comm_spawn_multiple Request_get_status Ireduce Iallreduce"),
];

/// Only state 1 is useful work in the POP figures, so one that is not known is not.
pub(super) fn state(state: u64) -> (String, Band) {
    let known = usize::try_from(state).ok().and_then(|state| STATES.get(state));
    known.map_or_else(|| (format!("state {state}"), System), |&(name, band)| (name.to_owned(), band))
}

pub(super) fn mpi_call(value: u64) -> Option<String> {
    let (first, names) = MPI_CALLS.iter().rfind(|(first, _)| *first <= value)?;
    names.split(' ').nth(usize::try_from(value - first).ok()?).map(|name| format!("MPI_{name}"))
}

pub(super) fn counter(event_type: u64) -> String {
    match event_type {
        42_000_050 => "PAPI_TOT_INS".to_owned(),
        42_000_059 => "PAPI_TOT_CYC".to_owned(),
        _ => format!("counter {event_type}"),
    }
}
