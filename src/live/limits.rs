//! What a client may send, and what is kept. A client that goes past a limit is told so, and dropped.

use std::time::Duration;

/// Ranks in a run.
pub const RANKS: u32 = 16_384;
/// Connections, which leaves room for some that have yet to show their token.
pub const CONNECTIONS: usize = RANKS as usize + 1024;
/// Bytes in a line.
pub const LINE: usize = 1024;
/// Bytes that a connection may send in a second. It may save up for two.
pub const BYTES_PER_SECOND: usize = 1 << 20;
/// A report is more work than its bytes, and counts as so many more.
pub const BYTES_FOR_A_REPORT: usize = 1024;
/// The time for the first line, and for the end of any line that has begun.
pub const STALL: Duration = Duration::from_secs(5);
/// Intervals, peers and metrics of one rank together.
pub const SUMS_OF_A_RANK: usize = 512;
/// The same of all ranks.
pub const SUMS: usize = 1 << 20;
/// Intervals in the call tree.
pub const INTERVALS: usize = 16_384;
/// Names in the path of an interval.
pub const DEPTH: usize = 16;
/// Metrics of one rank.
pub const METRICS_OF_A_RANK: usize = 32;
/// Names of metrics.
pub const METRICS: usize = 256;
/// Knobs of one rank.
pub const KNOBS_OF_A_RANK: usize = 16;
/// Names of knobs.
pub const KNOBS: usize = 64;
/// The newest so many marks are kept.
pub const MARKS: usize = 200;
/// The slices that are kept. Past that, or past [`HISTORY_BYTES`], the past is coarsened.
pub const SLICES: usize = 2048;
/// The room for them, unless eight take more.
pub const HISTORY_BYTES: usize = 256 << 20;
/// A recording that outgrows this is written again, with the coarsened past.
pub const RECORDING_BYTES: u64 = if cfg!(test) { 1 << 20 } else { 1 << 30 };
