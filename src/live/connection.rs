//! One client: its bytes cut into lines, within the limits on their length, their rate and their delay.

use std::io::{ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::time::Instant;

use mio::net::TcpStream;

use super::{Refusal, limits, refuse_unless};

const BURST: f64 = 2.0 * limits::BYTES_PER_SECOND as f64;

/// What a read has brought.
pub(super) enum Arrival {
    /// Whole lines, each with its line feed. There may be none.
    Lines(usize),
    Nothing,
    Closed,
}

pub(super) struct Connection {
    pub stream: TcpStream,
    pub peer: SocketAddr,
    /// Once it has said hello.
    pub rank: Option<u32>,
    /// How many lines have been taken.
    pub lines: u64,
    pub is_queued: bool,
    /// The start of a line whose end has not come.
    unfinished: Vec<u8>,
    /// When it was accepted, and after its hello when that line began.
    pub waits_since: Instant,
    allowance: f64,
    last_read: Instant,
}

pub(super) fn check_length(line: &[u8]) -> Result<(), Refusal> {
    refuse_unless(line.len() <= limits::LINE, || format!("more than {} bytes in a line", limits::LINE))
}

impl Connection {
    pub fn new(stream: TcpStream, peer: SocketAddr, now: Instant) -> Self {
        let (unfinished, allowance) = (Vec::new(), BURST);
        Self {
            stream,
            peer,
            rank: None,
            lines: 0,
            is_queued: false,
            unfinished,
            waits_since: now,
            allowance,
            last_read: now,
        }
    }

    /// Reads once. Whole lines are left at the start of `buffer`.
    pub fn read(&mut self, buffer: &mut [u8], now: Instant) -> Result<Arrival, Refusal> {
        check_length(&self.unfinished)?;
        let kept = self.unfinished.len();
        let count = match self.stream.read(&mut buffer[kept..]) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Arrival::Nothing),
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(Arrival::Lines(0)),
            Ok(0) | Err(_) => return Ok(Arrival::Closed),
            Ok(count) => count,
        };
        self.earn(now);
        self.pay(count)?;
        buffer[..kept].copy_from_slice(&self.unfinished);
        let filled = &buffer[..kept + count];
        let whole = memchr::memrchr(b'\n', filled).map_or(0, |end| end + 1);
        if self.rank.is_some() && (kept == 0 || whole > 0) {
            self.waits_since = now;
        }
        self.unfinished.clear();
        self.unfinished.extend(filled[whole..].iter().take(limits::LINE + 1));
        Ok(Arrival::Lines(whole))
    }

    /// What has piled up while the server itself was held up is not held against the client.
    fn earn(&mut self, now: Instant) {
        let seconds = (now - std::mem::replace(&mut self.last_read, now)).as_secs_f64();
        let earned = seconds * limits::BYTES_PER_SECOND as f64;
        self.allowance = (self.allowance + earned).min(BURST.max(earned).max(self.allowance));
    }

    pub fn pay(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.allowance -= bytes as f64;
        refuse_unless(self.allowance >= 0.0, || {
            let reports = limits::BYTES_PER_SECOND / limits::BYTES_FOR_A_REPORT;
            format!("more than {} bytes or {reports} reports a second", limits::BYTES_PER_SECOND)
        })
    }

    pub fn check_stall(&self, now: Instant) -> Result<(), Refusal> {
        let is_late = now - self.waits_since > limits::STALL;
        let what = if self.rank.is_none() { "no hello" } else { "no end of the line" };
        refuse_unless(!is_late || self.rank.is_some() && self.unfinished.is_empty(), || {
            format!("{what} within {} s", limits::STALL.as_secs())
        })
    }

    /// It never waits. A client that has hung up is found out by the next read.
    pub fn send(&mut self, line: &str) -> Result<(), Refusal> {
        let is_full = match self.stream.write(line.as_bytes()) {
            Ok(count) => count < line.len(),
            Err(error) => error.kind() == ErrorKind::WouldBlock,
        };
        refuse_unless(!is_full, || "it does not read what it is sent".to_owned())
    }
}
