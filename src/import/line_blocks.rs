//! Streams a text trace in blocks of whole lines: parsed on all cores, applied in file order.
//!
//! One thread does all the applying, so that the builder stays in one core's cache, and it parses
//! whenever it has nothing to apply.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::input::Input;
use crate::run::{Error, Result};

const BLOCK_BYTES: usize = if cfg!(test) { 200 } else { 256 << 10 };
const LONGEST_LINE: usize = 16 << 20;

/// How the input ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// A line end was added, so the last line is empty unless it had none of its own.
    Whole,
    /// In the middle of compressed data. The unfinished line was left out.
    CutShort,
}

struct Source {
    input: Input,
    whole_records: fn(&[u8]) -> Option<usize>,
    /// The start of a line that the last block ended in.
    carried: Vec<u8>,
    blocks_read: u64,
    ended: bool,
}

impl Source {
    /// Reads whole lines into `buffer`, each with its line end, and returns their length.
    fn read(&mut self, buffer: &mut Vec<u8>) -> Result<usize> {
        let mut filled = self.carried.len();
        buffer.resize(buffer.len().max(filled), 0);
        buffer[..filled].copy_from_slice(&self.carried);
        loop {
            let wanted = filled + BLOCK_BYTES;
            buffer.resize(buffer.len().max(wanted), 0);
            filled += self.input.fill(&mut buffer[filled..wanted])?;
            self.ended = filled < wanted;
            if self.ended && !self.input.is_cut_short() {
                buffer[filled] = b'\n';
                filled += 1;
            }
            let whole = match (self.whole_records)(&buffer[..filled]) {
                _ if self.ended && !self.input.is_cut_short() => filled,
                Some(whole) => whole,
                None if self.ended => 0,
                None if filled > LONGEST_LINE => {
                    return Err(Error::TooLarge { what: "bytes in one line", limit: LONGEST_LINE });
                }
                None => continue,
            };
            self.carried.clear();
            self.carried.extend_from_slice(&buffer[whole..filled]);
            return Ok(whole);
        }
    }
}

#[derive(Default)]
struct Block<P> {
    buffer: Vec<u8>,
    parsed: P,
}

struct Queue<P> {
    /// Blocks to read into. Their number bounds how far parsing runs ahead.
    free: Vec<Block<P>>,
    /// Parsed blocks by number, each with its length or the error that reading it met.
    ready: BTreeMap<u64, (Block<P>, Result<usize>)>,
    applied: u64,
    /// The number of blocks, once the last has been read.
    total: Option<u64>,
    failure: Option<Error>,
}

/// How much of `text` is whole lines.
pub(super) fn whole_lines(text: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', text).map(|line_end| line_end + 1)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `parse` on each block, on any thread, then `apply` on it in file order. A `P` is reused
/// for later blocks. Neither may use rayon, whose threads wait here for each other.
pub(super) fn stream<P: Default + Send>(
    input: Input,
    parse: impl Fn(&[u8], &mut P) + Sync,
    apply: impl FnMut(&[u8], &P) -> Result<()> + Send,
) -> Result<Ending> {
    stream_records(input, whole_lines, parse, apply)
}

/// As [`stream`], for records other than lines. `whole_records` says how much of some text they fill.
pub(super) fn stream_records<P: Default + Send>(
    input: Input,
    whole_records: fn(&[u8]) -> Option<usize>,
    parse: impl Fn(&[u8], &mut P) + Sync,
    apply: impl FnMut(&[u8], &P) -> Result<()> + Send,
) -> Result<Ending> {
    let source = Mutex::new(Source { input, whole_records, carried: Vec::new(), blocks_read: 0, ended: false });
    let free = (0..rayon::current_num_threads() * 2 + 2).map(|_| Block::default()).collect();
    let queue = Mutex::new(Queue { free, ready: BTreeMap::new(), applied: 0, total: None, failure: None });
    let (apply, changed) = (Mutex::new(apply), Condvar::new());

    let read_and_parse = |mut block: Block<P>| {
        let mut source = lock(&source);
        if source.ended {
            return;
        }
        let (number, length) = (source.blocks_read, source.read(&mut block.buffer));
        source.blocks_read += 1;
        source.ended |= length.is_err();
        if source.ended {
            lock(&queue).total = Some(source.blocks_read);
        }
        drop(source);
        if let Ok(length) = length {
            parse(&block.buffer[..length], &mut block.parsed);
        }
        lock(&queue).ready.insert(number, (block, length));
    };
    rayon::broadcast(|thread| {
        let mut state = lock(&queue);
        while state.failure.is_none() && state.total != Some(state.applied) {
            let next = state.applied;
            if let Some((block, length)) = (thread.index() == 0).then(|| state.ready.remove(&next)).flatten() {
                drop(state);
                let outcome = length.and_then(|length| lock(&apply)(&block.buffer[..length], &block.parsed));
                state = lock(&queue);
                state.failure = outcome.err();
                state.applied += 1;
                state.free.push(block);
                changed.notify_all();
            } else if let Some(block) = state.total.is_none().then(|| state.free.pop()).flatten() {
                drop(state);
                read_and_parse(block);
                state = lock(&queue);
                changed.notify_all();
            } else {
                state = changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
    });
    let failure = lock(&queue).failure.take();
    let ending = if lock(&source).input.is_cut_short() { Ending::CutShort } else { Ending::Whole };
    failure.map_or(Ok(ending), Err)
}
