//! The fixed-size records of a run, laid out as they lie in the store.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::store::{Bounds, Record};
use super::{Band, BandTimes, Nanos, TimeRange};

/// What sort of lane a processor is. Balance compares like with like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    /// A rank's main thread.
    #[default]
    Main,
    /// A further thread, or a task runtime's worker.
    Worker,
    /// A GPU. Of one with several streams it is the busiest, and has the bands of all together.
    Gpu,
    /// A lane that serves the others, such as a memory manager. Efficiency leaves it out.
    Helper,
    /// A further stream of the GPU before it, with bands of its own. Efficiency leaves it out.
    Stream,
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: [Self; 5] = [Self::Main, Self::Worker, Self::Gpu, Self::Helper, Self::Stream];

    /// The kind in words.
    pub fn name(self) -> &'static str {
        ["main thread", "worker thread", "GPU", "helper", "GPU stream"][self as usize]
    }

    /// Whether processors of this kind share out the work, so that their balance means something.
    pub fn shares_work(self) -> bool {
        self < Self::Helper
    }
}

/// One lane of execution. Processors are ordered by cell, and a rank's first is its main one.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Processor {
    /// Its time over the whole run.
    pub totals: BandTimes,
    /// Where its name ends in the text of all names.
    pub(super) name_end: u64,
    /// Its rank's place on the grid.
    pub cell: u32,
    /// The number that the program knows its rank by.
    pub rank: u32,
    /// An index into the catalog's hosts, or past their end if the host is unknown.
    pub host: u32,
    pub(super) kind: u32,
}

impl Processor {
    /// What sort of lane it is.
    pub fn kind(&self) -> Kind {
        Kind::ALL.get(self.kind as usize).copied().unwrap_or(Kind::Helper)
    }
}

/// One visit of a processor to an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// When it began.
    pub start: Nanos,
    /// When it ended.
    pub end: Nanos,
    /// An index into the catalog's intervals.
    pub interval: u32,
    /// Spans of one track nest, to within a microsecond of rounding. Track 0 decides the processor's band.
    pub track: u16,
    /// How many spans of its track enclose it.
    pub depth: u16,
}

impl Record for Span {
    const TAG: [u8; 4] = *b"SPAN";

    fn time(&self) -> Nanos {
        self.start
    }

    fn until(&self) -> Nanos {
        self.end
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        self.interval < bounds.intervals
    }
}

/// The running band totals at one instant, and the changes of band that follow it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Checkpoint {
    pub totals: BandTimes,
    /// Each is a time shifted left by three bits, and the band that begins then.
    pub steps: [i64; Checkpoint::STEPS],
}

impl Checkpoint {
    pub const STEPS: usize = 17;
    pub const NO_STEP: i64 = i64::MAX;

    pub fn pack(time: Nanos, band: Band) -> i64 {
        time << 3 | band as i64
    }

    pub fn unpack(step: i64) -> (Nanos, Band) {
        (step >> 3, Band::from_code((step & 7) as usize))
    }

    pub fn changes(&self) -> impl Iterator<Item = (Nanos, Band)> {
        self.steps.iter().copied().take_while(|&step| step != Self::NO_STEP).map(Self::unpack)
    }

    /// The totals at `time`, which lies between this checkpoint and the next.
    pub fn totals_at(&self, time: Nanos) -> BandTimes {
        let mut totals = self.totals;
        let ends = self.steps[1..].iter().chain([&Self::NO_STEP]);
        for (step, end) in self.steps.iter().zip(ends).take_while(|(step, _)| *step >> 3 < time) {
            let total = &mut totals[Band::from_code((step & 7) as usize)];
            *total = total.saturating_add(time.min(end >> 3) - (step >> 3));
        }
        totals
    }
}

impl Record for Checkpoint {
    const TAG: [u8; 4] = *b"BAND";

    fn time(&self) -> Nanos {
        self.steps[0] >> 3
    }
}

/// One end of a message, with the running totals of its processor's messages in that direction.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MessageEnd {
    pub time: Nanos,
    pub peer_time: Nanos,
    pub bytes_so_far: u64,
    pub count_so_far: u32,
    pub peer: u32,
}

impl Record for MessageEnd {
    const TAG: [u8; 4] = *b"MESG";

    fn time(&self) -> Nanos {
        self.time
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        self.peer < bounds.processors
    }
}

/// One processor's part in a collective operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Collective {
    /// When the processor arrived.
    pub enter: Nanos,
    /// When it went on.
    pub exit: Nanos,
    /// The operation, as an index into the catalog's regions.
    pub region: u32,
    /// Calls with the same number are one operation.
    pub operation: u32,
}

impl Record for Collective {
    const TAG: [u8; 4] = *b"COLL";

    fn time(&self) -> Nanos {
        self.enter
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        self.region < bounds.regions
    }
}

/// What the calls of one collective operation have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Operation {
    /// What all its callers sent.
    pub bytes: u64,
    /// An index into the catalog's communicators.
    pub communicator: u32,
    root: u32,
}

impl Operation {
    pub(super) fn on(communicator: u32) -> Self {
        Self { bytes: 0, communicator, root: u32::MAX }
    }

    pub(super) fn add_call(&mut self, root: Option<u32>, bytes: u64) {
        self.root = root.unwrap_or(self.root);
        self.bytes = self.bytes.saturating_add(bytes);
    }

    /// The rank that all send to or receive from.
    pub fn root(&self) -> Option<u32> {
        (self.root != u32::MAX).then_some(self.root)
    }
}

/// A counter's value from `time` on.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CounterStep {
    pub time: Nanos,
    pub value: f64,
    /// The integral of the counter over the nanoseconds before `time`.
    pub integral: f64,
}

impl CounterStep {
    pub fn integral_at(&self, time: Nanos) -> f64 {
        self.integral + self.value * TimeRange::new(self.time, time).length() as f64
    }
}

impl Record for CounterStep {
    const TAG: [u8; 4] = *b"CNTR";

    fn time(&self) -> Nanos {
        self.time
    }
}

/// An instant with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Event {
    /// When it happened.
    pub time: Nanos,
    /// An index into the catalog's regions.
    pub name: u64,
}

impl Record for Event {
    const TAG: [u8; 4] = *b"EVNT";

    fn time(&self) -> Nanos {
        self.time
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        self.name < u64::from(bounds.regions)
    }
}

/// The time that one processor spent in one interval and band over the whole run, without callees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct ProfileEntry {
    /// The time.
    pub exclusive: Nanos,
    /// How often the interval was entered.
    pub calls: u64,
    /// An index into the catalog's intervals.
    pub interval: u32,
    pub(super) band: u32,
}

impl ProfileEntry {
    /// The band of this time.
    pub fn band(&self) -> Band {
        Band::from_code(self.band as usize)
    }
}

impl Record for ProfileEntry {
    const TAG: [u8; 4] = *b"PROF";

    fn time(&self) -> Nanos {
        0
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        self.interval < bounds.intervals
    }
}

/// A further measure of one processor in one interval over the whole run, without callees.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MeasureEntry {
    /// The amount.
    pub value: f64,
    /// An index into the catalog's intervals.
    pub interval: u32,
    /// An index into the catalog's measures.
    pub measure: u32,
}

impl Record for MeasureEntry {
    const TAG: [u8; 4] = *b"MEAS";

    fn time(&self) -> Nanos {
        0
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        self.interval < bounds.intervals && self.measure < bounds.measures
    }
}
