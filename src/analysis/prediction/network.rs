//! The latency and bandwidth that a run met, and what others would do to its transfers.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::Changes;
use super::pace::Pace;
use crate::analysis::Actors;
use crate::run::{Collective, Direction, Error, Message, Nanos, Result, Run, WaitState, limits};

/// The fit looks at about this many actors.
const MOST_ASKED: usize = 256;
/// When sizes do not differ, the time of messages smaller than this is put down to latency.
const SMALL_BYTES: f64 = 1024.0;

/// A message takes the latency plus its size over the bandwidth, when it has the network to itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Network {
    /// From the send to the end of the receive, for an empty message.
    pub latency_s: f64,
    /// It is unknown if no size shows in the times.
    pub bytes_per_s: Option<f64>,
    /// Whether the trace tells latency from bandwidth. If not, one of them stands for both.
    pub is_separated: bool,
    /// The number of messages that the fit is from.
    pub messages: u64,
    /// The number of collective operations that it is from.
    pub collectives: u64,
}

/// The messages whose receiver `lane` was already waiting, so that their whole time is transfer.
pub(in crate::analysis) fn awaited_messages(run: &Run, lane: u32) -> Result<impl Iterator<Item = Message>> {
    let mut waits = run.waits(lane, run.whole())?.filter(|wait| wait.state() == WaitState::LateSender).peekable();
    Ok(run.messages(lane, Direction::Received, run.whole())?.filter(move |message| {
        while waits.next_if(|wait| wait.until < message.sent).is_some() {}
        let is_cause = |until, cause| (until, cause) == (message.sent, Some(message.peer));
        waits.next_if(|wait| is_cause(wait.until, wait.cause())).is_some() && message.sent <= message.received
    }))
}

/// The size and time of the transfer at the first decile of time. Slower ones met contention.
fn quick(mut samples: Vec<(f64, f64)>) -> Option<(f64, f64)> {
    let decile = samples.len().checked_sub(1)? / 10;
    Some(*samples.select_nth_unstable_by(decile, |a, b| a.1.total_cmp(&b.1)).1)
}

/// The size and time of one round of each operation that all members wait in, as if they formed a binary tree.
fn collective_rounds(run: &Run, actors: &Actors) -> Result<Vec<(f64, f64)>> {
    let mut operations: HashMap<u32, (Collective, f64)> = HashMap::default();
    for lane in (0..actors.count()).flat_map(|index| actors.lanes(index)) {
        for call in run.collectives(lane, run.whole())? {
            let (last, callers) = operations.entry(call.operation).or_insert((*call, 0.0));
            (*last, *callers) = (if call.enter > last.enter { *call } else { *last }, *callers + 1.0);
        }
    }
    let mut states = HashMap::default();
    let round = |(last, callers): (Collective, f64)| {
        let name = &run.catalog().regions[last.region as usize];
        let state = *states.entry(last.region).or_insert_with(|| WaitState::in_collective(name));
        let all_wait = matches!(state, WaitState::WaitAtBarrier | WaitState::WaitAtNxn | WaitState::Straggler);
        let bytes = run.operation(&last).map_or(0.0, |operation| operation.bytes as f64 / callers);
        let time = last.exit.saturating_sub(last.enter) as f64 / callers.log2().ceil();
        (all_wait && callers > 1.0 && time > 0.0).then_some((bytes, time))
    };
    Ok(operations.into_values().filter_map(round).collect())
}

/// The latency and the time per byte that fit `points` with the least relative errors, if both are sound.
fn line_through(points: &[(f64, f64)]) -> Option<(f64, f64)> {
    let sum = |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|&(x, y)| term(x, y) / (y * y)).sum::<f64>();
    let weight = sum(&|_, _| 1.0);
    let (bytes, time) = (sum(&|x, _| x) / weight, sum(&|_, y| y) / weight);
    let per_byte = sum(&|x, y| (x - bytes) * (y - time)) / sum(&|x, _| (x - bytes).powi(2));
    let is_wide = points.last()?.0 >= (2.0 * points[0].0).max(SMALL_BYTES);
    (is_wide && per_byte > 0.0).then(|| ((time - per_byte * bytes).max(0.0), per_byte))
}

impl Network {
    /// From the messages that were waited for, and from collective operations. `None` if there are none.
    pub fn fit(run: &Run, actors: &Actors) -> Result<Option<Self>> {
        let mut samples = Vec::new();
        for index in (0..actors.count()).step_by(actors.count().div_ceil(MOST_ASKED)) {
            for lane in actors.lanes(index) {
                let timed = awaited_messages(run, lane)?.filter(|message| message.received > message.sent);
                samples.extend(timed.map(|m| (m.bytes as f64, m.received.saturating_sub(m.sent) as f64)));
            }
        }
        let (messages, rounds) = (samples.len() as u64, collective_rounds(run, actors)?);
        let collectives = rounds.len() as u64;
        let mut by_size: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for sample in samples.into_iter().chain(rounds) {
            by_size.entry((sample.0 as u64).checked_ilog2()).or_default().push(sample);
        }
        let points: Vec<_> = by_size.into_values().filter_map(quick).collect();
        let Some(&(bytes, time)) = points.last() else { return Ok(None) };
        let line = line_through(&points);
        let (latency, per_byte) = line.unwrap_or(if bytes < SMALL_BYTES { (time, 0.0) } else { (0.0, time / bytes) });
        let bytes_per_s = (per_byte > 0.0).then(|| 1e9 / per_byte);
        Ok(Some(Self { latency_s: latency / 1e9, bytes_per_s, is_separated: line.is_some(), messages, collectives }))
    }

    /// The nanoseconds that a message of `bytes` takes.
    pub fn time(&self, bytes: u64) -> f64 {
        1e9 * (self.latency_s + self.bytes_per_s.map_or(0.0, |bandwidth| bytes as f64 / bandwidth))
    }
}

/// The change from the measured network to the one that is asked for.
pub(super) struct Rewiring {
    pub measured: Option<Network>,
    wanted: Option<Network>,
    factor: f64,
}

impl Rewiring {
    pub fn of(run: &Run, actors: &Actors, changes: &Changes) -> Result<Self> {
        let factor = changes.network_factor.unwrap_or(1.0);
        let measured = if factor > 0.0 { Network::fit(run, actors)? } else { None };
        if changes.latency.is_none() && changes.bytes_per_s.is_none() {
            return Ok(Self { measured, wanted: None, factor });
        }
        let refusal = |why: &str| Error::Invalid(format!("{why}. --network-factor scales all transfers alike"));
        let known = measured.ok_or_else(|| refusal("no message or collective in it shows the network's speed"))?;
        if changes.bytes_per_s.is_some() && known.bytes_per_s.is_none() && !run.catalog().has_message_sizes {
            return Err(refusal("it does not give the sizes of its messages, so a bandwidth says nothing"));
        }
        let latency_s = changes.latency.map_or(known.latency_s, crate::run::time::seconds);
        let wanted = Network { latency_s, bytes_per_s: changes.bytes_per_s.or(known.bytes_per_s), ..known };
        Ok(Self { measured, wanted: Some(wanted), factor })
    }

    /// How many times as long a transfer of `bytes` takes.
    fn ratio(&self, bytes: u64) -> f64 {
        let both = self.measured.zip(self.wanted).filter(|(measured, _)| measured.time(bytes) >= 1.0);
        self.factor * both.map_or(1.0, |(measured, wanted)| wanted.time(bytes) / measured.time(bytes))
    }

    /// The least time that a message would be under way, which was received `elapsed` after it was sent.
    #[inline]
    pub fn flight(&self, bytes: u64, elapsed: Nanos) -> Option<Nanos> {
        let measured = self.measured?.time(bytes).min(elapsed as f64);
        Some(((measured * self.ratio(bytes)) as Nanos).min(limits::DURATION))
    }

    /// The transfers of the actor at `index` change as does the next message or collective call to end.
    pub fn pace(&self, run: &Run, actors: &Actors, index: usize) -> Result<Pace> {
        let mut pace = Pace::steady([1.0, self.ratio(0), 1.0]);
        if self.wanted.is_none() {
            return Ok(pace);
        }
        let mut ends = Vec::new();
        for lane in actors.lanes(index) {
            for direction in [Direction::Sent, Direction::Received] {
                ends.extend(run.messages(lane, direction, run.whole())?.map(|each| (each.received, each.bytes)));
            }
            ends.extend(run.collectives(lane, run.whole())?.map(|call| (call.exit, bytes_of_call(run, call))));
        }
        ends.sort_unstable();
        let mut previous = 0;
        for together in ends.chunk_by(|a, b| a.0 == b.0) {
            let (time, largest) = together[together.len() - 1];
            pace.change(std::mem::replace(&mut previous, time.max(0)), [1.0, self.ratio(largest), 1.0]);
        }
        Ok(pace)
    }
}

/// One caller's share of what is sent in its operation.
pub(in crate::analysis) fn bytes_of_call(run: &Run, call: &Collective) -> u64 {
    run.operation(call).map_or(0, |operation| {
        let listed = run.catalog().communicators[operation.communicator as usize].ranks.len() as u64;
        operation.bytes / if listed > 0 { listed } else { run.ranks().into() }
    })
}
