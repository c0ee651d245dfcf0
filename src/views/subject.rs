//! A run, with the facts about it that views would otherwise work out for every frame.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::bar_matrix::Tables;
use super::casting::Standouts;
use super::diagram::Splits;
use super::intervals::CallTrees;
use super::memo::Memo;
use super::rooms::Colours;
use super::timeline::Cells;
use super::{Colouring, Company, Library, Moment, Scale};
use crate::analysis::{Actors, Baseline, Diagnosis, Metric, Sample, Unit};
use crate::run::{Band, BandTimes, Direction, Nanos, Progress, Result, Run, TimeRange};

/// How many places of a moving window are measured to find the extremes of a metric.
const PROBES: u32 = 24;

/// What the exhibits show.
pub struct Subject {
    /// The run.
    pub run: Arc<Run>,
    /// The metrics that it has data for.
    pub metrics: Vec<Metric>,
    /// The same without repeats, starting with those that best tell its processors apart.
    pub telling: Vec<Metric>,
    /// The bands in which any processor spends time.
    pub bands: Vec<Band>,
    /// What is wrong with it.
    pub diagnosis: Diagnosis,
    /// Where its sources may be.
    pub library: Library,
    /// The axis of its grid along which layers show that best.
    pub layer_axis: usize,
    /// The runs that it is compared with.
    pub company: Company,
    baselines: Memo<Option<u32>, Arc<Baseline>>,
    in_intervals: Memo<(TimeRange, u32), Vec<BandTimes>>,
    actors: OnceLock<Actors>,
    pub(super) standouts: Standouts,
    /// How many processors lie in a block, by its text.
    pub(super) block_counts: Memo<String, usize>,
    pub(super) call_trees: CallTrees,
    pub(super) tables: Tables,
    pub(super) splits: Splits,
    pub(super) cells: Cells,
    pub(super) row_orders: Memo<Option<Metric>, Arc<[u32]>>,
    /// Whether the program marks its iterations, and where they begin on a processor in the middle.
    pub(super) iterations: Memo<(), (bool, Arc<[Nanos]>)>,
    /// The lowest, the highest and the lowest positive value.
    extremes: Memo<(Metric, TimeRange, Option<Nanos>, Option<u32>), [f64; 3]>,
    pub(super) memory: super::memory::Memos,
    pub(super) colours: Memo<(Colouring, TimeRange, Option<u32>), Arc<Colours>>,
    pub(super) rankings: Memo<(Vec<Metric>, Vec<Metric>, TimeRange, Option<u32>), Arc<[[usize; 3]]>>,
}

pub(super) fn extremes(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
}

/// Some of the places that the window of `moment` moves through.
pub(super) fn probed_windows(moment: Moment) -> impl Iterator<Item = TimeRange> {
    let probes = if moment.moving_length.is_some() { PROBES } else { 1 };
    (1..=probes).map(move |probe| {
        let to = moment.range.at(f64::from(probe) / f64::from(probes));
        // A window that is cut short by the start would stretch the scale for all the rest.
        let length = moment.moving_length.unwrap_or(to);
        let to = if length < moment.range.length() { to.max(moment.range.from + length) } else { to };
        moment.range.clip(TimeRange::new(to - length, to))
    })
}

impl Subject {
    /// Surveys `run`.
    pub fn new(run: impl Into<Arc<Run>>, progress: &Progress) -> Result<Self> {
        let run = run.into();
        let diagnosis = Diagnosis::of(&run, progress)?;
        progress.report("Surveying", 0, 1)?;
        Self::diagnosed(run, diagnosis)
    }

    /// The same with a `diagnosis` that may be of an earlier state of the run.
    pub fn diagnosed(run: impl Into<Arc<Run>>, diagnosis: Diagnosis) -> Result<Self> {
        let run = run.into();
        let metrics = Metric::available(&run);
        let bands = Band::ALL.into_iter().filter(|&band| metrics.contains(&Metric::Band(band))).collect();
        let telling = telling_order(&run, &metrics)?;
        Ok(Self {
            baselines: Memo::default(),
            in_intervals: Memo::default(),
            layer_axis: layer_axis(&run, &diagnosis),
            diagnosis,
            library: Library::default(),
            company: Company::default(),
            run,
            metrics,
            telling,
            bands,
            actors: OnceLock::new(),
            standouts: Memo::default(),
            block_counts: Memo::default(),
            call_trees: CallTrees::default(),
            tables: Tables::default(),
            splits: Splits::default(),
            cells: Cells::default(),
            row_orders: Memo::default(),
            iterations: Memo::default(),
            extremes: Memo::default(),
            memory: super::memory::Memos::default(),
            colours: Memo::default(),
            rankings: Memo::default(),
        })
    }

    /// The processors that share out its work.
    pub(super) fn actors(&self) -> &Actors {
        self.actors.get_or_init(|| Actors::of(&self.run))
    }

    /// Whether it has so few ranks that their regions tell more than their differences do.
    pub fn has_few_to_compare(&self) -> bool {
        self.run.ranks() < 4 && !self.run.is_counters_only()
    }

    /// Every processor in `window` and `interval`. Exhibits share the work that an interval costs.
    pub fn sample(&self, window: TimeRange, interval: Option<u32>) -> Result<Sample<'_>> {
        let Some(chosen) = interval else { return Sample::take(&self.run, window) };
        let measure = || Ok(Sample::within(&self.run, window, interval, None)?.bands);
        Ok(Sample::known(&self.run, window, interval, self.in_intervals.get((window, chosen), measure)?))
    }

    /// The work in `interval` over the whole run.
    pub fn baseline(&self, interval: Option<u32>) -> Result<Arc<Baseline>> {
        self.baselines.get(interval, || Ok(Arc::new(Baseline::of(&self.sample(self.run.whole(), interval)?))))
    }

    /// The lowest and highest value of `metric` while the window of `moment` moves through its range.
    pub fn extremes(&self, metric: &Metric, moment: Moment) -> Result<(f64, f64)> {
        self.probe(metric, moment).map(|[low, high, _]| (low, high))
    }

    pub(super) fn probe(&self, metric: &Metric, moment: Moment) -> Result<[f64; 3]> {
        self.extremes.get((metric.clone(), moment.range, moment.moving_length, moment.interval), || {
            probed_windows(moment).try_fold([f64::MAX, f64::MIN, f64::MAX], |known, window| {
                let moment = Moment { window, ..moment };
                let values =
                    self.sample_of(self.cast(moment, std::slice::from_ref(metric))?, moment)?.values(metric)?;
                Ok(values.into_iter().fold(known, |[low, high, positive], value| {
                    [low.min(value), high.max(value), if value > 0.0 { positive.min(value) } else { positive }]
                }))
            })
        })
    }

    /// A scale for `metric` that holds still while the window of `moment` moves. It is logarithmic if that is asked
    /// for and any value is positive.
    pub fn axis(&self, metric: &Metric, moment: Moment, is_log: bool) -> Result<Scale> {
        Ok(Self::axis_over(metric, self.probe(metric, moment)?, is_log))
    }

    pub(super) fn axis_over(metric: &Metric, [low, high, positive]: [f64; 3], is_log: bool) -> Scale {
        // Zeros lie at the low end, clear of the rest.
        let least = if low > 0.0 { positive } else { positive / 2.0 };
        if is_log && high > 1e-290 { Scale::logarithmic(least, high) } else { Self::scale(metric, low, high) }
    }

    /// A scale that holds `low` and `high` of `metric`, with no ticks that it cannot reach.
    pub fn scale(metric: &Metric, low: f64, high: f64) -> Scale {
        match metric {
            Metric::Work | Metric::Band(_) => {
                // A moving window can go a little past the extremes that were probed.
                let spare = (high - low) * 0.12;
                let mut scale = Scale::around((low - spare).max(0.0), high + spare, 0.002);
                scale.high = scale.high.min(1.0);
                scale
            }
            Metric::Counter(_) | Metric::Measure(_) => Scale::around(low, high, 0.0),
            Metric::Messages(_) | Metric::Bytes(_) | Metric::Rank | Metric::Place(_) => Scale::around(low, high, 1.0),
        }
    }
}

/// Time in bands comes first, being what slows a run, then counters that vary, then an axis of the grid
/// that explains the work, then the rank, which spreads processors out, and last whatever is the same everywhere.
fn telling_order(run: &Run, metrics: &[Metric]) -> Result<Vec<Metric>> {
    let sample = Sample::take(run, run.whole())?;
    let repeats = [Metric::Work, Metric::Messages(Direction::Received), Metric::Bytes(Direction::Received)];
    let mut ranked = Vec::new();
    for metric in metrics.iter().filter(|metric| !repeats.contains(metric)).take(64) {
        let mut values = sample.values(metric)?;
        let (low, high) = extremes(&values);
        let varies = high - low > if metric.unit() == Unit::Share { 0.01 } else { high.abs() * 0.01 };
        let (class, strength) = match metric {
            Metric::Band(Band::Compute) => (0, 0.0),
            Metric::Band(_) if varies => (1, high - low),
            Metric::Counter(name) | Metric::Measure(name) if varies => {
                values.sort_by(f64::total_cmp);
                values.dedup();
                // SimGrid records what a resource could do and what of that is used.
                (2, values.len() as f64 + f64::from(name.ends_with("used")))
            }
            Metric::Band(_) if high > 0.01 => (3, high),
            Metric::Rank if !run.is_counters_only() => (4, 0.5),
            Metric::Place(_) => Some(explained(&sample.values(&Metric::Work)?, &values))
                .filter(|&share| share > 0.5)
                .map_or((6, 0.0), |share| (4, share)),
            _ => (5, f64::from(varies)),
        };
        ranked.push((class, strength, metric.clone()));
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    Ok(ranked.into_iter().map(|(.., metric)| metric).collect())
}

/// The share of the variance of `values` that goes with their `coordinates`.
fn explained(values: &[f64], coordinates: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let mut layers = vec![(0.0, 0.0_f64); extremes(coordinates).1 as usize + 1];
    for (value, &coordinate) in values.iter().zip(coordinates) {
        let layer = &mut layers[coordinate as usize];
        *layer = (layer.0 + value - mean, layer.1 + 1.0);
    }
    let between: f64 = layers.iter().map(|(sum, count)| sum * sum / count.max(1.0)).sum();
    between / values.iter().map(|value| (value - mean).powi(2)).sum::<f64>().max(f64::MIN_POSITIVE)
}

/// The axis along which the guilty lie in the fewest layers, and else the last. One that would make
/// many small layers is not taken.
fn layer_axis(run: &Run, diagnosis: &Diagnosis) -> usize {
    let guilty =
        diagnosis.findings.iter().map(|finding| &finding.place.processors[..]).find(|guilty| !guilty.is_empty());
    axis_of_fewest_layers(run, guilty.unwrap_or_default())
}

pub(super) fn axis_of_fewest_layers(run: &Run, guilty: &[u32]) -> usize {
    let (grid, sizes) = (run.grid(), run.grid().sizes());
    let layers_hit = |axis: usize| {
        let cells = guilty.iter().map(|&processor| run.processors()[processor as usize].cell);
        cells.map(|cell| grid.coordinate(cell, axis)).collect::<BTreeSet<_>>().len()
    };
    let shortest = sizes.iter().copied().filter(|&size| size > 1 || sizes.len() > 2).min().unwrap_or(1);
    (0..sizes.len()).rev().filter(|&axis| sizes[axis] <= shortest * 2).min_by_key(|&axis| layers_hit(axis)).unwrap_or(0)
}
