//! Traces of memory accesses. They stream through a cache simulator, and only its results are kept.
//!
//! A reader sorts the trace into a queue for each thread. That recording is then played twice: first to charge every
//! miss, then to follow the lines that turned out to matter.

mod address_map;
mod cache;
mod census;
mod columns;
mod lackey;
pub(super) mod model;
mod names;
mod queues;
mod symbols;
mod table;
#[cfg(test)]
mod tests;
mod timeline;
mod watch;

use std::path::PathBuf;

use self::census::Census;
pub(super) use self::lackey::FORMAT as LACKEY;
use self::names::Names;
use self::symbols::Symbols;
pub(super) use self::table::FORMAT as TABLE;
use self::watch::Watch;
use super::Trace;
use crate::run::builder::Builder;
use crate::run::memory::{Geometry, Order};
use crate::run::{Nanos, Result};

/// How to simulate a trace of memory accesses, and where its names are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MemoryOptions {
    /// A table of names, addresses and sizes.
    pub symbols: Option<PathBuf>,
    /// The program's binary.
    pub program: Option<PathBuf>,
    /// The cache of each thread.
    pub cache: Option<Geometry>,
}

/// What a thread does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
#[repr(u16)]
enum Op {
    Read,
    Write,
    /// A read and then a write.
    Modify,
    Allocate,
    LockRequest,
    LockAcquire,
    LockRelease,
    BarrierEnter,
    BarrierLeave,
    /// It begins to wait for another thread's end or signal.
    Sleep,
    Wake,
    /// It only runs instructions.
    Compute,
    /// It brings the gate with the number in `address` nearer to opening.
    Post,
    /// It stands still until that gate is open.
    Await,
}

impl Op {
    /// The operation that a table or a mark calls `word`.
    fn named(word: &[u8]) -> Option<Self> {
        const WORDS: [(Op, &[&str]); 9] = [
            (Op::Read, &["r", "read", "l", "load", "ld"]),
            (Op::Write, &["w", "write", "s", "store", "st"]),
            (Op::Modify, &["m", "modify", "rw", "rmw", "atomic"]),
            (Op::LockRequest, &["lockrequest", "request"]),
            (Op::LockAcquire, &["lockacquire", "acquire", "lock"]),
            (Op::LockRelease, &["lockrelease", "release", "unlock"]),
            (Op::BarrierEnter, &["barrierenter"]),
            (Op::BarrierLeave, &["barrierleave"]),
            (Op::Allocate, &["allocate", "alloc", "malloc"]),
        ];
        let letters = || word.iter().filter(|byte| !b"_- ".contains(byte)).map(u8::to_ascii_lowercase);
        WORDS.iter().find(|known| known.1.iter().any(|known| letters().eq(known.bytes()))).map(|known| known.0)
    }

    /// Whether each access that it makes is a write.
    #[inline]
    fn accesses(self) -> &'static [bool] {
        match self {
            Self::Read => &[false],
            Self::Write => &[true],
            Self::Modify => &[false, true],
            _ => &[],
        }
    }
}

/// An operation in its place among those of all threads.
#[derive(Clone, Copy)]
struct Event {
    thread: u32,
    /// From the first event.
    time: Nanos,
    op: Op,
    address: u64,
    size: u64,
    /// The address of the instruction, or [`names::WRITTEN_SITE`] plus the index of a site that the trace names.
    code: u64,
}

/// A trace that can be played any number of times.
trait Recording {
    /// Gives every event to `listener`, which returns how long its misses stall the thread.
    fn play(&self, listener: impl FnMut(&Event) -> Result<Nanos>) -> Result<()>;
}

/// What a reader has learnt beside the events.
struct Cast {
    threads: Vec<String>,
    sites: Vec<String>,
    order: Order,
    /// Where a position-independent program was loaded.
    base: u64,
}

/// Reads the trace with `record`, and hands the results of simulating it to `builder`.
fn simulate<R: Recording>(
    trace: &mut Trace,
    builder: &mut Builder,
    record: impl FnOnce(&mut Trace, &mut Builder) -> Result<(R, Cast)>,
) -> Result<()> {
    let (symbols, geometry) = (Symbols::of(trace)?, trace.memory.cache.unwrap_or_default());
    let (recording, cast) = record(trace, builder)?;
    play_twice(&recording, &cast, &symbols, geometry, builder)
}

fn play_twice(
    recording: &impl Recording,
    cast: &Cast,
    symbols: &Symbols,
    geometry: Geometry,
    builder: &mut Builder,
) -> Result<()> {
    let mut census = Census::new(geometry, cast, Names::new(symbols, cast)?, builder);
    recording.play(|event| census.hear(event))?;
    let (mut memory, end) = census.finish(cast.order);
    let mut watch = Watch::new(&memory, cast.threads.len());
    recording.play(|event| Ok(watch.hear(event)))?;
    (memory.uses, memory.invalidations) = watch.finish(end);
    builder.set_memory(memory);
    Ok(())
}

/// The value of up to 16 hexadecimal digits at the start of `text`, and the text after them.
#[inline(always)]
fn leading_hex(text: &[u8]) -> Option<(u64, &[u8])> {
    const VALUES: [u8; 256] = {
        let (mut values, mut digit) = ([u8::MAX; 256], 0);
        while digit < 16 {
            values[b"0123456789abcdef"[digit] as usize] = digit as u8;
            values[b"0123456789ABCDEF"[digit] as usize] = digit as u8;
            digit += 1;
        }
        values
    };
    let (mut value, mut length) = (0, 0);
    while let Some(digit @ ..16) = text.get(length).map(|&byte| VALUES[usize::from(byte)]) {
        (value, length) = (value << 4 | u64::from(digit), length + 1);
    }
    (1..=16).contains(&length).then(|| (value, &text[length..]))
}

/// A hexadecimal number, with or without `0x`.
fn hex(text: &[u8]) -> Option<u64> {
    let digits = if let [b'0', b'x' | b'X', digits @ ..] = text { digits } else { text };
    leading_hex(digits).filter(|(_, rest)| rest.is_empty()).map(|(value, _)| value)
}
