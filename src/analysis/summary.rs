//! What a run is and how efficient it was. Its fields are those of `summary --json`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Efficiency, GpuTime, RegionTime, Sample, region_times};
use crate::run::time::seconds;
use crate::run::{Band, Direction, GridSource, Repair, Result, Run, TimeRange, Traffic};

/// The point-to-point messages sent in a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Messages {
    /// How many there are.
    pub count: u64,
    /// Their size, if the trace says.
    pub bytes: Option<u64>,
}

/// Where a cut lies in the full run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CutOut {
    /// The time in the full run that is 0 here.
    pub from_s: f64,
    /// The length of the full run.
    pub full_duration_s: f64,
    /// The length of the slices, if only their sums were kept.
    pub step_s: Option<f64>,
    /// The messages that its ranks sent to those that were not kept.
    pub messages_left_out: u64,
}

/// A run, or a window of it, in numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The format of the trace, or `simulated`.
    pub format: String,
    /// The length of the window.
    pub duration_s: f64,
    /// Its start.
    pub from_s: f64,
    /// Its end.
    pub to_s: f64,
    /// The number of processors.
    pub processors: u32,
    /// The number of ranks, which is lower if they have threads.
    pub ranks: u32,
    /// The number of ranks in the job, if the trace holds only some of them.
    pub job_ranks: Option<u32>,
    /// What the run is a part of, if it is a cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<CutOut>,
    /// The spans that begin in the window or last into it.
    pub spans: u64,
    /// The sizes of the grid's axes.
    pub grid: Vec<u32>,
    /// Their names, if they have any of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid_axes: Option<Vec<String>>,
    /// How the grid became known.
    pub grid_source: GridSource,
    /// Point-to-point messages.
    pub messages: Messages,
    /// Arrows in the whole trace that are not messages.
    pub other_links: u64,
    /// Calls of collective operations, summed over processors.
    pub collectives: u64,
    /// The operations that those calls make up in the whole run, once matched across ranks.
    pub collective_operations: Option<u64>,
    /// The groups of ranks that they were called on, if the trace says.
    pub communicators: usize,
    /// Instants with a name.
    pub events: u64,
    /// The names of the counters.
    pub counters: Vec<String>,
    /// What a profile has beside time and calls, summed over processors.
    pub measures: BTreeMap<String, f64>,
    /// The time in each band, summed over processors. Counters alone do not tell it.
    pub bands_s: BTreeMap<Band, Option<f64>>,
    /// How well the processors were used.
    pub efficiency: Efficiency,
    /// The same for the GPUs, in a run that has CPU threads too.
    pub gpu_efficiency: Option<Efficiency>,
    /// How each GPU spent its time.
    pub gpus: Vec<GpuTime>,
    /// Calls and time by region, longest first.
    pub regions: Vec<RegionTime>,
    /// What was wrong with the trace.
    pub repairs: Vec<Repair>,
}

impl Summary {
    /// Sums up `window`. For the whole run it reads no span.
    pub fn of(run: &Run, window: TimeRange) -> Result<Self> {
        let catalog = run.catalog();
        let sample = Sample::take(run, window)?;
        let regions = region_times(run, run.processor_ids(), window)?;
        let (sent, collectives, events) = counts(run, window)?;
        let band_time = |band: Band| {
            let sum: i128 = sample.bands.iter().map(|times| i128::from(times[band])).sum();
            (band, (!run.is_counters_only()).then_some(sum as f64 / 1e9))
        };
        Ok(Self {
            format: catalog.format.clone(),
            duration_s: seconds(window.length()),
            from_s: seconds(window.from),
            to_s: seconds(window.to),
            processors: run.processor_ids().end,
            ranks: run.ranks(),
            job_ranks: catalog.job_ranks,
            cut: catalog.cut.map(|cut| CutOut {
                from_s: seconds(cut.start),
                full_duration_s: seconds(cut.duration),
                step_s: cut.step.map(seconds),
                messages_left_out: cut.messages_left_out,
            }),
            spans: if catalog.has_events() { regions.iter().map(|region| region.calls).sum() } else { 0 },
            grid: run.grid().sizes().to_vec(),
            grid_axes: run.grid().is_named().then(|| run.grid().axis_names()),
            grid_source: catalog.grid.source,
            messages: Messages {
                count: sent.count,
                bytes: (catalog.has_message_sizes || sent.count == 0).then_some(sent.bytes),
            },
            other_links: catalog.other_links,
            collectives,
            collective_operations: catalog.operations,
            communicators: catalog.communicators.len(),
            events,
            counters: catalog.counters.clone(),
            measures: measure_sums(run)?,
            bands_s: Band::ALL.map(band_time).into(),
            efficiency: Efficiency::of(run, &sample.bands),
            gpu_efficiency: Efficiency::of_gpus(run, &sample.bands),
            gpus: GpuTime::of(run, window)?,
            regions,
            repairs: catalog.repairs.clone(),
        })
    }
}

fn measure_sums(run: &Run) -> Result<BTreeMap<String, f64>> {
    let measures = &run.catalog().measures;
    let mut sums = vec![0.0; measures.len()];
    for processor in run.processor_ids().filter(|_| !measures.is_empty()) {
        run.measures(processor)?.for_each(|entry| sums[entry.measure as usize] += entry.value);
    }
    Ok(measures
        .iter()
        .zip(sums)
        .filter(|pair| pair.0.adds_up())
        .map(|(measure, sum)| (measure.name.clone(), sum))
        .collect())
}

/// The messages, collective calls and events in `window`.
fn counts(run: &Run, window: TimeRange) -> Result<(Traffic, u64, u64)> {
    let catalog = run.catalog();
    if window == run.whole() {
        return Ok((catalog.messages, catalog.collectives, catalog.events));
    }
    let (mut sent, mut collectives, mut events) = (Traffic::default(), 0, run.events(None, window)?.count());
    for processor in run.processor_ids() {
        sent += run.traffic(processor, Direction::Sent, window)?;
        collectives += run.collectives(processor, window)?.count();
        events += run.events(Some(processor), window)?.count();
    }
    Ok((sent, collectives as u64, events as u64))
}
