//! Runs on GPUs: steps, communication that computation does not hide, gaps between kernels, and the straggler.

use serde::Serialize;

use super::evidence::{Evidence, NOTEWORTHY, length};
use super::finding::{Finding, Outcome, Why};
use crate::run::text::{grouped, percent};
use crate::run::time::seconds;
use crate::run::{Band, Nanos, Result, TimeRange};

/// A host that is launching kernels as fast as it can leaves gaps up to this long.
const LAUNCH_GAP: Nanos = 100_000;
const STEP: &str = "ProfilerStep#";

/// The figures of a training run. Times are means over the GPUs, each from its first work to its last.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Training {
    /// The number of steps that the profiler marks.
    pub steps: usize,
    /// Their median length.
    pub step_s: Option<f64>,
    /// Collectives and copies while no kernel computes, with the waiting in them.
    pub exposed_communication_s: f64,
    /// Collectives while a kernel computes.
    pub hidden_communication_s: f64,
    /// Gaps of under 100 µs between kernels.
    pub launch_gaps_s: f64,
    /// How many such gaps there are.
    pub launch_gaps: f64,
    /// Longer gaps, in which the GPU waits for its host.
    pub host_wait_s: f64,
    /// The rank that causes most of the others' waiting, if one does.
    pub straggler: Option<u32>,
}

impl Training {
    pub(super) fn of(evidence: &Evidence<'_>) -> Result<Option<Self>> {
        let Evidence { run, actors, .. } = evidence;
        let catalog = run.catalog();
        if !catalog.has_timeline
            || catalog.gpus.is_empty() && !catalog.regions.iter().any(|name| name.starts_with(STEP))
        {
            return Ok(None);
        }
        let is_step =
            |interval: u32| catalog.regions[catalog.intervals[interval as usize].region as usize].starts_with(STEP);
        let mut steps: Vec<_> = run
            .spans(0, run.whole())?
            .filter(|span| is_step(span.interval))
            .map(|span| span.end - span.start)
            .collect();
        steps.sort_unstable();
        let mut training =
            Self { steps: steps.len(), step_s: steps.get(steps.len() / 2).copied().map(seconds), ..Self::default() };
        if let [only] = super::waiting::main_causes(evidence)[..] {
            training.straggler = Some(run.processors()[actors.processors[only] as usize].rank);
        }
        let mean = |time: Nanos| seconds(time) / catalog.gpus.len() as f64;
        for gpu in &catalog.gpus {
            let totals = run.processors()[gpu.processor as usize].totals;
            training.exposed_communication_s += mean(totals[Band::Wait].saturating_add(totals[Band::Transfer]));
            for stream in gpu.processor..gpu.processor + gpu.streams {
                for call in run.collectives(stream, run.whole())? {
                    training.hidden_communication_s +=
                        mean(run.band_times(gpu.processor, TimeRange::new(call.enter, call.exit))?.work());
                }
            }
            let changes: Vec<_> =
                run.band_changes(gpu.processor)?.filter(|change| change.0 >= gpu.active.from).collect();
            for gap in changes
                .windows(2)
                .filter(|pair| pair[0].1 == Band::Idle)
                .map(|pair| pair[1].0.saturating_sub(pair[0].0))
            {
                if gap < LAUNCH_GAP {
                    training.launch_gaps_s += mean(gap);
                    training.launch_gaps += 1.0 / catalog.gpus.len() as f64;
                } else {
                    training.host_wait_s += mean(gap);
                }
            }
        }
        Ok(Some(training))
    }
}

pub(super) fn idle(evidence: &mut Evidence<'_>) -> Result<Outcome> {
    let Evidence { run, actors, .. } = *evidence;
    let gpus = &run.catalog().gpus;
    let Some(training) = evidence.training.clone().filter(|_| !gpus.is_empty()) else { return Ok(Outcome::Untestable) };
    let active = gpus.iter().map(|gpu| seconds(gpu.active.length())).sum::<f64>() / gpus.len() as f64;
    let when = gpus.iter().map(|gpu| gpu.active).reduce(|a, b| TimeRange::new(a.from.min(b.from), a.to.max(b.to)));
    let who = if gpus.len() > 1 { "The GPUs are" } else { "The GPU is" };
    let share = |time: f64| time / seconds(run.catalog().duration);
    let finding = |why, time: f64, suspects, text| Finding {
        text,
        when,
        lost_share: share(time),
        ..evidence.finding(why, &[], time * gpus.len() as f64, suspects)
    };
    let mut found = Vec::new();
    let Training { launch_gaps_s, launch_gaps, host_wait_s, .. } = training;
    if share(launch_gaps_s) >= NOTEWORTHY {
        let text = format!(
            "{who} idle for {} of the time between kernels, in {} gaps of {} on average. The host cannot launch them fast enough: \
             fuse kernels, raise the batch size, or use CUDA graphs.",
            percent(launch_gaps_s / active),
            grouped(launch_gaps.round() as u64),
            length(launch_gaps_s / launch_gaps),
        );
        found.push(finding(Why::LaunchGaps, launch_gaps_s, Vec::new(), text));
    }
    if share(host_wait_s) >= NOTEWORTHY {
        let suspects = host_regions(evidence)?;
        let meanwhile = suspects.first().map(|(name, share)| {
            format!(" For {} of that the main thread is in {}.", percent(*share), super::evidence::quoted(name))
        });
        let text = format!(
            "{who} idle for {} of the time from the first kernel to the last, with no work from the host.{}",
            percent(host_wait_s / active),
            meanwhile.unwrap_or_default(),
        );
        found.push(finding(Why::GpuIdle, host_wait_s, suspects, text));
    }
    if actors.are_gpus {
        evidence.claim(&[Band::Idle], f64::MAX);
    }
    Ok(Outcome::of(found, share(launch_gaps_s + host_wait_s)))
}

/// What the main threads of the first few GPUs do in the longer gaps.
fn host_regions(evidence: &Evidence<'_>) -> Result<Vec<(String, f64)>> {
    const MOST_GPUS: usize = 8;
    const MOST_GAPS: usize = 500;
    let (run, mut times, mut whole) = (evidence.run, foldhash::HashMap::<u32, f64>::default(), 0.0);
    for gpu in run.catalog().gpus.iter().take(MOST_GPUS) {
        let cell = run.processors()[gpu.processor as usize].cell;
        let main = run.processors().partition_point(|processor| processor.cell < cell) as u32;
        let changes: Vec<_> = run.band_changes(gpu.processor)?.filter(|change| change.0 >= gpu.active.from).collect();
        let gaps =
            changes.windows(2).filter(|pair| pair[0].1 == Band::Idle).map(|pair| TimeRange::new(pair[0].0, pair[1].0));
        let mut gaps: Vec<_> = gaps.filter(|gap| gap.length() >= LAUNCH_GAP).collect();
        gaps.sort_by_key(|gap| std::cmp::Reverse(gap.length()));
        for gap in gaps.into_iter().take(MOST_GAPS) {
            whole += gap.length() as f64;
            crate::analysis::tally_intervals(run, main, gap, |interval, _, time| {
                *times.entry(run.catalog().intervals[interval as usize].region).or_default() += time as f64;
            })?;
        }
    }
    Ok(evidence.ranked(times, Some(whole)))
}
