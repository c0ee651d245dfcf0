//! A run, with the facts about it that views would otherwise work out for every frame.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Moment, Scale};
use crate::analysis::{Baseline, HotSpot, Metric, Sample, Unit};
use crate::run::{Band, Direction, Nanos, Result, Run, TimeRange};

/// How many places of a moving window are measured to find the extremes of a metric.
const PROBES: u32 = 24;

/// What the exhibits show.
pub struct Subject {
    /// The run.
    pub run: Run,
    /// The metrics that it has data for.
    pub metrics: Vec<Metric>,
    /// The same without repeats, starting with those that best tell its processors apart.
    pub telling: Vec<Metric>,
    /// The bands in which any processor spends time.
    pub bands: Vec<Band>,
    /// Its work over the whole run.
    pub baseline: Baseline,
    hot_spots: OnceLock<Vec<HotSpot>>,
    extremes: Mutex<HashMap<(Metric, TimeRange, Option<Nanos>), (f64, f64)>>,
}

fn extremes(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
}

impl Subject {
    /// Surveys `run`.
    pub fn new(run: Run) -> Result<Self> {
        let metrics = Metric::available(&run);
        let bands = Band::ALL.into_iter().filter(|&band| metrics.contains(&Metric::Band(band))).collect();
        let telling = telling_order(&run, &metrics)?;
        Ok(Self {
            baseline: Baseline::of(&run)?,
            run,
            metrics,
            telling,
            bands,
            hot_spots: OnceLock::new(),
            extremes: Mutex::default(),
        })
    }

    /// Whether it has so few ranks that their regions tell more than their differences do.
    pub fn has_few_to_compare(&self) -> bool {
        self.run.ranks() < 4 && !self.run.is_counters_only()
    }

    pub(super) fn hot_spots(&self) -> Result<&[HotSpot]> {
        if let Some(known) = self.hot_spots.get() {
            return Ok(known);
        }
        let spots = HotSpot::longest(&self.run, super::bar_matrix::ROWS)?;
        Ok(self.hot_spots.get_or_init(|| spots))
    }

    /// The lowest and highest value of `metric` while the window of `moment` moves through its range.
    pub fn extremes(&self, metric: &Metric, moment: Moment) -> Result<(f64, f64)> {
        let key = (metric.clone(), moment.range, moment.moving_length);
        let known = || self.extremes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&found) = known().get(&key) {
            return Ok(found);
        }
        let probes = if moment.moving_length.is_some() { PROBES } else { 1 };
        let mut ends = Vec::new();
        for probe in 1..=probes {
            let to = moment.range.at(f64::from(probe) / f64::from(probes));
            let window = moment.range.clip(TimeRange::new(to - moment.moving_length.unwrap_or(to), to));
            ends.extend(<[f64; 2]>::from(extremes(&Sample::take(&self.run, window)?.values(metric)?)));
        }
        Ok(*known().entry(key).or_insert(extremes(&ends)))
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
            Metric::Messages(_) | Metric::Bytes(_) | Metric::Rank => Scale::around(low, high, 1.0),
        }
    }
}

/// Time in bands comes first, being what slows a run, then counters that vary, then the rank, which
/// spreads processors out, and last whatever is the same everywhere.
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
            Metric::Rank if !run.is_counters_only() => (4, 0.0),
            _ => (5, f64::from(varies)),
        };
        ranked.push((class, strength, metric.clone()));
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    Ok(ranked.into_iter().map(|(.., metric)| metric).collect())
}
