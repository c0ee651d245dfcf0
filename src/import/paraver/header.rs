//! The first line: `#Paraver (date):length:nodes:applications:tasks(threads:node,...)...`.

use crate::run::Nanos;
use crate::run::time::TimeUnit;

const MAGIC: &[u8] = b"#Paraver";

pub(super) fn is_header(line: &[u8]) -> bool {
    let Some((start, rest)) = line.split_at_checked(MAGIC.len()) else { return false };
    start.eq_ignore_ascii_case(MAGIC) && rest.trim_ascii_start().starts_with(b"(")
}

/// A process.
#[derive(Clone, Copy)]
pub(super) struct Task {
    /// Its place among the tasks of all applications.
    pub rank: u32,
    pub threads: u64,
    /// The threads of all tasks before it.
    pub threads_before: u64,
    /// From 1, or 0 if the trace has no nodes.
    pub node: u64,
}

pub(super) struct Header {
    pub length: Nanos,
    /// Nanoseconds in the unit of times.
    tick: Nanos,
    applications: Vec<Vec<Task>>,
}

impl Header {
    /// An error says what the header lacks.
    pub fn parse(line: &str) -> Result<Self, &'static str> {
        let (_date, rest) = line.split_once(')').ok_or("a date in brackets")?;
        let mut parts = rest.splitn(5, ':').skip(1).map(str::trim);
        let length = parts.next().unwrap_or_default().to_ascii_lowercase();
        let (length, unit) = length.split_once('_').unwrap_or((&length, "us"));
        let unit: TimeUnit = clap::ValueEnum::from_str(unit, true).map_err(|_| "a known unit of time")?;
        let length = unit.parse(length.as_bytes()).filter(|&length| length >= 0).ok_or("the length of the run")?;
        let applications = parts.nth(2).and_then(applications).ok_or("a list of tasks such as 2(1:1,1:1)")?;
        Ok(Self { length, tick: unit.nanos(), applications })
    }

    #[inline(always)]
    pub fn time(&self, ticks: u64) -> Option<Nanos> {
        Nanos::try_from(ticks).ok()?.checked_mul(self.tick)
    }

    /// Both count from 1.
    pub fn task(&self, application: u64, task: u64) -> Option<Task> {
        nth(nth(&self.applications, application)?, task).copied()
    }
}

/// The item whose number, from 1, is `number`.
pub(super) fn nth<T>(items: &[T], number: u64) -> Option<&T> {
    items.get(usize::try_from(number.checked_sub(1)?).ok()?)
}

/// Only the brackets count, as writers differ in what they put between them.
fn applications(text: &str) -> Option<Vec<Vec<Task>>> {
    let (mut ranks, mut all_threads) = (0.., 0_u64);
    let mut task = |text: &str| {
        let (threads, node) = text.split_once(':')?;
        let (threads, node) = (threads.trim().parse().ok()?, node.trim().parse().ok()?);
        let threads_before = all_threads;
        all_threads = all_threads.saturating_add(threads);
        Some(Task { rank: ranks.next()?, threads, threads_before, node })
    };
    let tasks = |list: &str| list.split_once(')')?.0.split(',').map(&mut task).collect();
    text.split_once('(')?.1.split('(').map(tasks).collect()
}
