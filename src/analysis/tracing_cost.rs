//! How much of a run is the tracer's own time.

use rayon::prelude::*;
use serde::Serialize;

use crate::run::time::seconds;
use crate::run::{Band, Kind, Nanos, Result, Run, TimeRange};

/// They are the first, as neighbours lie in the same chunks of the store.
const SAMPLED_THREADS: usize = 8;
/// On each thread.
const SAMPLED_SPANS: usize = 4096;
const FEWEST_GAPS: usize = 100;
/// No tracer takes this long for an event, so a longer gap holds the program's own work.
const DEAREST: Nanos = 10_000;

/// The tracer's part in one thread.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ThreadCost {
    /// Its rank.
    pub rank: u32,
    /// What the trace calls it.
    pub name: String,
    /// The instants at which a span begins or ends, or something with a name happens.
    pub events: u64,
    /// Its visits to regions that compute and are named as tasks, or else a worker's outermost computations.
    pub tasks: u64,
    /// Its events times their cost, over the run's duration.
    pub share: Option<f64>,
}

/// The tracer's part in a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TracingCost {
    /// The cost of one event, unless it was not given and cannot be estimated.
    pub event_cost_s: Option<f64>,
    /// Whether that comes from the trace.
    pub is_estimated: bool,
    /// Why the trace gives no estimate.
    pub why_unknown: Option<&'static str>,
    /// The number of threads. GPUs are none, as their events are timed from outside.
    pub thread_count: u64,
    /// The tasks of all threads.
    pub task_count: u64,
    /// The events of all threads.
    pub event_count: u64,
    /// The largest share of any thread.
    pub largest_share: Option<f64>,
    /// Each thread, with the most events first.
    pub threads: Vec<ThreadCost>,
}

pub(super) struct EventTimes {
    /// In order. The end of one span and the start of the next at the same instant are one event.
    pub times: Vec<Nanos>,
    processor: u32,
    empty_spans: usize,
}

/// Those of `processor`, up to the start of the span that is one more than `most_spans`.
pub(super) fn event_times(run: &Run, processor: u32, most_spans: usize) -> Result<EventTimes> {
    let (mut spans, mut times, mut empty_spans) = (run.spans(processor, run.whole())?, Vec::new(), 0);
    for span in spans.by_ref().take(most_spans) {
        times.extend([span.start, span.end]);
        empty_spans += usize::from(span.start == span.end);
    }
    let range = spans.next().map_or(run.whole(), |next| TimeRange::new(0, next.start));
    times.extend(run.events(Some(processor), range)?.take(most_spans).map(|event| event.time));
    times.retain(|time| (range.from..=range.to).contains(time));
    times.sort_unstable();
    times.dedup();
    Ok(EventTimes { times, processor, empty_spans })
}

fn threads(run: &Run) -> Vec<u32> {
    run.processor_ids()
        .filter(|&id| !matches!(run.processors()[id as usize].kind(), Kind::Gpu | Kind::Stream))
        .collect()
}

fn sample(run: &Run) -> Result<Vec<EventTimes>> {
    threads(run).into_iter().take(SAMPLED_THREADS).map(|thread| event_times(run, thread, SAMPLED_SPANS)).collect()
}

/// Nothing but the tracer lies between the closest events, so the cost is the gap at the first percentile.
fn estimate(run: &Run, sample: &[EventTimes]) -> Result<Nanos, &'static str> {
    let mut gaps: Vec<_> = sample.iter().flat_map(|own| own.times.windows(2).map(|pair| pair[1] - pair[0])).collect();
    gaps.sort_unstable();
    let (empty_spans, percentile) = (sample.iter().map(|own| own.empty_spans).sum::<usize>(), gaps.len() / 100);
    match () {
        () if !run.catalog().has_timeline => Err("a profile has no times of events"),
        () if run.catalog().is_sliced => Err("sums per slice have no times of events"),
        () if ["simulated", "predicted"].contains(&&*run.catalog().format) => Err("no tracer recorded this run"),
        () if gaps.len() < FEWEST_GAPS => Err("it has too few events"),
        () if gaps[percentile] > DEAREST => Err("no events follow each other closely"),
        () if empty_spans > percentile || gaps[percentile] == gaps[5 * percentile] => {
            Err("its clock is simulated, or too coarse to show the time between close events")
        }
        () => Ok(gaps[percentile]),
    }
}

fn tasks(run: &Run, thread: u32, is_task: &[bool]) -> Result<u64> {
    let (mut named, mut outermost) = (0_u64, 0_u64);
    for entry in run.profile(thread)?.filter(|entry| entry.band() == Band::Compute) {
        let interval = run.catalog().intervals[entry.interval as usize];
        named = named.saturating_add(if is_task[interval.region as usize] { entry.calls } else { 0 });
        outermost = outermost.saturating_add(if interval.parent.is_none() { entry.calls } else { 0 });
    }
    let is_worker = run.processors()[thread as usize].kind() == Kind::Worker;
    Ok(if is_worker && !is_task.contains(&true) { outermost } else { named })
}

impl TracingCost {
    /// Above this share of a thread's time, the trace misleads.
    pub const TOLERABLE_SHARE: f64 = 0.05;

    /// That of `run`, with an estimate if the cost is not given.
    pub fn of(run: &Run, cost_per_event: Option<Nanos>) -> Result<Self> {
        let catalog = run.catalog();
        let cost = match cost_per_event {
            Some(given) => Ok(given),
            None => estimate(run, &sample(run)?),
        };
        let is_task: Vec<_> = catalog.regions.iter().map(|name| name.to_lowercase().contains("task")).collect();
        let cost_of = |thread: u32| {
            let events = if catalog.has_timeline {
                event_times(run, thread, usize::MAX)?.times.len() as u64
            } else {
                run.profile(thread)?.fold(0, |sum, entry| entry.calls.saturating_mul(2).saturating_add(sum))
            };
            Ok(ThreadCost {
                rank: run.processors()[thread as usize].rank,
                name: run.processor_name(thread).to_owned(),
                events,
                tasks: tasks(run, thread, &is_task)?,
                share: cost.ok().map(|cost| events as f64 * cost as f64 / catalog.duration.max(1) as f64),
            })
        };
        let mut threads: Vec<_> = threads(run).into_par_iter().map(cost_of).collect::<Result<_>>()?;
        threads.sort_by_key(|thread| std::cmp::Reverse(thread.events));
        Ok(Self {
            event_cost_s: cost.ok().map(seconds),
            is_estimated: cost_per_event.is_none() && cost.is_ok(),
            why_unknown: cost.err(),
            thread_count: threads.len() as u64,
            task_count: threads.iter().fold(0, |sum, thread| thread.tasks.saturating_add(sum)),
            event_count: threads.iter().fold(0, |sum, thread| thread.events.saturating_add(sum)),
            largest_share: threads.first().and_then(|thread| thread.share),
            threads,
        })
    }

    /// The estimated cost of an event and the largest share of a thread, from a sample of bounded size.
    pub fn sampled(run: &Run) -> Result<Option<(Nanos, f64)>> {
        let sample = sample(run)?;
        let Ok(cost) = estimate(run, &sample) else { return Ok(None) };
        // The profile counts all spans, and the sample says how many events a span makes.
        let mut most_events = 0.0_f64;
        for own in &sample {
            let spans: f64 = run.profile(own.processor)?.map(|entry| entry.calls as f64).sum();
            most_events = most_events.max(own.times.len() as f64 * (spans / SAMPLED_SPANS as f64).max(1.0));
        }
        Ok(Some((cost, most_events * cost as f64 / run.catalog().duration.max(1) as f64)))
    }
}
