//! A metric on every processor, in a unit that people can read, and a calm scale for its differences.

use super::palette;
use super::{Controls, Inputs, LegendEntry, Subject};
use crate::analysis::{Each, Metric, Sample, Unit};
use crate::run::Result;
use crate::run::time::summed;

/// A scale of differences reaches at least this share of the usual value, so that noise stays small on it.
const LEAST_REACH: f64 = 0.15;
/// For a band it also reaches this share of the window, as a band can be next to nothing.
const LEAST_OF_WINDOW: f64 = 0.05;

pub(super) struct Gauge {
    pub metric: Metric,
    /// For each processor. Shares of the window are in seconds.
    pub values: Each<f64>,
    /// From the metric's own unit to that of the values.
    factor: f64,
    is_time: bool,
}

/// The metric to show: the `chosen` one, or else work, or the best that a run without times has.
pub(super) fn metric_or_usual(chosen: Option<&Metric>, subject: &Subject) -> Metric {
    chosen.or(subject.telling.first().filter(|_| subject.run.is_counters_only())).cloned().unwrap_or(Metric::Work)
}

/// Lets the user choose among the metrics of the run.
pub(super) fn offer_metric(chosen: &mut Option<Metric>, subject: &Subject, controls: &mut dyn Controls) {
    let (shown, titles) = (metric_or_usual(chosen.as_ref(), subject), subject.metrics.iter().map(Metric::title));
    let index = subject.metrics.iter().position(|metric| *metric == shown).unwrap_or(0);
    if let Some(new) = controls.choose("Metric", &titles.collect::<Vec<_>>(), index) {
        *chosen = Some(subject.metrics[new].clone());
    }
}

/// `value` with its sign in front of what `show` makes of its size.
pub(super) fn signed(value: f64, show: impl Fn(f64) -> String) -> String {
    let size = show(value.abs());
    if size == show(0.0) { "0".to_owned() } else { format!("{}{size}", if value < 0.0 { '−' } else { '+' }) }
}

impl Gauge {
    pub fn of(chosen: Option<&Metric>, subject: &Subject, sample: &Sample<'_>) -> Result<Self> {
        let metric = metric_or_usual(chosen, subject);
        let is_share = metric.unit() == Unit::Share;
        let factor = if is_share { sample.length() as f64 / 1e9 } else { 1.0 };
        let is_in_seconds = matches!(&metric, Metric::Measure(name)
            if subject.run.catalog().measures.iter().any(|measure| measure.name == *name && measure.unit == "s"));
        let values = sample.cast.each(sample.values(&metric)?.into_iter().map(|value| value * factor).collect());
        Ok(Self { metric, values, factor, is_time: is_share || is_in_seconds })
    }

    pub fn show(&self, value: f64) -> String {
        match self.is_time {
            true if value < 0.0 => signed(value, summed),
            true => summed(value),
            false => self.metric.unit().show(value),
        }
    }

    pub fn signed(&self, difference: f64) -> String {
        signed(difference, |size| self.show(size))
    }

    /// The end of a scale for differences from a `usual` value, which are up to `largest`. In play it never
    /// falls below half of the metric's range, so that a quiet moment looks quiet.
    pub fn reach(&self, inputs: &Inputs<'_>, usual: f64, largest: f64) -> Result<f64> {
        let moving = inputs.moment.moving_length.map(|_| inputs.extremes(&self.metric));
        let in_play = moving.transpose()?.map_or(0.0, |(low, high)| (high - low) / 2.0 * self.factor);
        let of_window = if self.metric.unit() == Unit::Share { self.factor * LEAST_OF_WINDOW } else { 0.0 };
        let reach = largest.max(in_play).max(usual.abs() * LEAST_REACH).max(of_window);
        Ok(if reach.is_normal() { reach } else { 1.0 })
    }

    /// The colours of differences up to `reach`, after a `note`.
    pub fn legend(&self, note: String, reach: f64) -> Vec<LegendEntry> {
        let step = |share: f32| LegendEntry::new(palette::diverging(share), self.signed(reach * f64::from(share)));
        [LegendEntry::note(note)].into_iter().chain([-1.0, -0.5, 0.0, 0.5, 1.0].map(step)).collect()
    }
}
