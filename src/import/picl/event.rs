//! What the numbers of events mean.

use crate::run::Band::{self, Compute, Idle, Io, System, Transfer, Wait};

/// What the data of an event say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The entry has bytes, tag and destination.
    Send,
    /// The exit has bytes, tag and source.
    Receive,
    /// The entry has a subset.
    Barrier,
    /// The entry has bytes and a subset.
    AmongAll,
    /// The entry has bytes, a root and a subset.
    WithRoot,
    Other,
}

#[inline(always)]
pub(super) fn role(event: i32) -> Role {
    match event {
        -24..=-21 | -27 | -33 | -39 | -45 => Role::Send,
        -51 | -52 | -58 | -60 | -61 => Role::Receive,
        -402 => Role::Barrier,
        -780 | -782 | -783 | -791 | -792 => Role::AmongAll,
        -785 | -786 | -790 | -793 => Role::WithRoot,
        _ => Role::Other,
    }
}

/// Whether a mark of `event` only records the tracer's settings.
pub(super) fn is_setting(event: i32) -> bool {
    (-905..=-902).contains(&event)
}

/// The user's tasks have no band, so that the rules for names decide.
pub(super) fn name_and_band(event: i32) -> (String, Option<Band>) {
    match of_library(event) {
        Some((name, band)) => (name.to_owned(), Some(band)),
        None if event >= 0 => (format!("task {event}"), None),
        None => (format!("event {event}"), Some(System)),
    }
}

/// PICL has one event for a call that had to wait, and another for one that did not.
fn of_library(event: i32) -> Option<(&'static str, Band)> {
    Some(match event {
        -11 => ("open", System),
        -12 => ("close", System),
        -21 => ("send", Transfer),
        -22 => ("bsend", Transfer),
        -23 => ("ssend", Wait),
        -24 => ("rsend", Transfer),
        -27 => ("isend", Transfer),
        -33 => ("ibsend", Transfer),
        -39 => ("issend", Transfer),
        -45 => ("irsend", Transfer),
        -28 | -29 | -34 | -35 | -40 | -41 | -46 | -47 => ("test send", Wait),
        -30 | -36 | -42 | -48 => ("wait send (not blocked)", Transfer),
        -31 | -37 | -43 | -49 => ("wait send", Wait),
        -32 | -38 | -44 | -50 | -62 => ("cancel", Transfer),
        -51 => ("recv (not blocked)", Transfer),
        -52 => ("recv", Wait),
        -53 | -54 => ("iprobe", Wait),
        -55 => ("probe (not blocked)", Transfer),
        -56 => ("probe", Wait),
        -57 => ("irecv", Transfer),
        -58 | -59 => ("test recv", Wait),
        -60 => ("wait recv (not blocked)", Transfer),
        -61 => ("wait recv", Wait),
        -201 => ("file open", Io),
        -202 => ("file close", Io),
        -221 => ("write", Io),
        -251 => ("read", Io),
        -401 => ("clock sync", System),
        -402 => ("barrier", Wait),
        -601 => ("idle", Idle),
        -602 => ("system overhead", System),
        -603 => ("user overhead", System),
        -756 => ("pack", Transfer),
        -773 => ("unpack", Transfer),
        -780 => ("allgather", Wait),
        -782 => ("allreduce", Wait),
        -783 => ("alltoall", Wait),
        -785 => ("bcast", Wait),
        -786 => ("gather", Wait),
        -790 => ("reduce", Wait),
        -791 => ("reduce_scatter", Wait),
        -792 => ("scan", Wait),
        -793 => ("scatter", Wait),
        -804 => ("comm_create", System),
        -805 => ("comm_dup", System),
        -806 => ("comm_free", System),
        -812 => ("comm_split", System),
        -826 => ("intercomm_create", System),
        -827 => ("intercomm_merge", System),
        -841 => ("cart_create", System),
        -846 => ("cart_sub", System),
        -849 => ("graph_create", System),
        -901 => ("program", Compute),
        -911 => ("trace message", System),
        -912 => ("trace flush", System),
        -913 => ("trace buffer full", System),
        -914 => ("trace buffer overwritten", System),
        _ => return None,
    })
}
