//! The numbers of the kinds of records, which each sort of file counts for itself.

pub mod framing {
    pub const END_OF_CHUNK: u8 = 0;
    pub const END_OF_FILE: u8 = 2;
}

pub mod global {
    pub const CLOCK: u8 = 5;
    pub const STRING: u8 = 10;
    pub const NODE: u8 = 12;
    pub const LOCATION_GROUP: u8 = 13;
    pub const LOCATION: u8 = 14;
    pub const REGION: u8 = 15;
    pub const GROUP: u8 = 18;
    pub const METRIC_MEMBER: u8 = 19;
    pub const METRIC_CLASS: u8 = 20;
    pub const METRIC_INSTANCE: u8 = 21;
    pub const COMMUNICATOR: u8 = 22;
    pub const DIMENSION: u8 = 30;
    pub const TOPOLOGY: u8 = 31;
    pub const COORDINATE: u8 = 32;
    pub const CALLING_CONTEXT: u8 = 34;
    pub const INTER_COMMUNICATOR: u8 = 43;
}

pub mod local {
    pub const MAPPING: u8 = 5;
    pub const CLOCK_OFFSET: u8 = 6;
}

/// Those named `OMP_` are OpenMP's older forms.
pub mod event {
    pub const BUFFER_FLUSH: u8 = 10;
    pub const ENTER: u8 = 12;
    pub const LEAVE: u8 = 13;
    pub const SEND: u8 = 14;
    pub const ISEND: u8 = 15;
    pub const ISEND_DONE: u8 = 16;
    pub const IRECV_POSTED: u8 = 17;
    pub const RECEIVE: u8 = 18;
    pub const IRECV_DONE: u8 = 19;
    pub const REQUEST_TEST: u8 = 20;
    pub const CANCELLED: u8 = 21;
    pub const COLLECTIVE_BEGIN: u8 = 22;
    pub const COLLECTIVE_END: u8 = 23;
    pub const OMP_FORK: u8 = 24;
    pub const OMP_JOIN: u8 = 25;
    pub const OMP_ACQUIRE: u8 = 26;
    pub const OMP_RELEASE: u8 = 27;
    pub const OMP_TASK_CREATE: u8 = 28;
    pub const OMP_TASK_SWITCH: u8 = 29;
    pub const OMP_TASK_COMPLETE: u8 = 30;
    pub const METRIC: u8 = 31;
    pub const REMOTE_PUT: u8 = 46;
    pub const REMOTE_ATOMIC: u8 = 48;
    pub const FORK: u8 = 53;
    pub const JOIN: u8 = 54;
    pub const TEAM_BEGIN: u8 = 55;
    pub const TEAM_END: u8 = 56;
    pub const ACQUIRE: u8 = 57;
    pub const RELEASE: u8 = 58;
    pub const TASK_CREATE: u8 = 59;
    pub const TASK_SWITCH: u8 = 60;
    pub const TASK_COMPLETE: u8 = 61;
    pub const THREAD_CREATE: u8 = 62;
    pub const THREAD_BEGIN: u8 = 63;
    pub const THREAD_WAIT: u8 = 64;
    pub const THREAD_END: u8 = 65;
    pub const CONTEXT_ENTER: u8 = 66;
    pub const CONTEXT_LEAVE: u8 = 67;
    pub const CONTEXT_SAMPLE: u8 = 68;
    pub const PROGRAM_BEGIN: u8 = 83;
    pub const COLLECTIVE_POSTED: u8 = 85;
    pub const COLLECTIVE_DONE: u8 = 86;
}
