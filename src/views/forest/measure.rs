//! What the columns measure: the bands, or one metric.

use glam::FloatExt;

use super::Forest;
use super::columns::Segment;
use super::sites::Site;
use crate::analysis::{Each, Metric, Sample, Unit};
use crate::run::time::rounded;
use crate::run::{Nanos, Result};
use crate::views::highlights::Highlights;
use crate::views::{Diagrams, Inputs, LegendEntry, Scale, Subject, palette};

pub(super) struct Measure<'a> {
    diagrams: Diagrams<'a>,
    /// The time of a full column.
    full: Nanos,
    metric: Option<(&'a Metric, Scale)>,
    /// For each processor, the metric, or else its share of work.
    pub values: Each<f64>,
}

impl<'a> Measure<'a> {
    pub fn new(forest: &'a Forest, inputs: &Inputs<'a>, sample: &'a Sample<'a>) -> Result<Self> {
        let metric = forest.metric(inputs.subject);
        let scaled = |metric: &'a Metric| -> Result<_> {
            let (low, high) = inputs.extremes(metric)?;
            Ok((metric, Subject::scale(metric, low.min(0.0), high.max(0.0))))
        };
        let values = sample.by_processor(metric.unwrap_or(&Metric::Work))?;
        let (diagrams, full) = (forest.components().of(inputs.subject, sample)?, inputs.full_time(sample)?);
        Ok(Self { diagrams, full, metric: metric.map(scaled).transpose()?, values })
    }

    /// What the values are.
    pub fn title(&self) -> String {
        self.metric.map_or(&Metric::Work, |(metric, _)| metric).title()
    }

    /// `value` for people.
    pub fn show(&self, value: f64) -> String {
        self.metric.map_or(Unit::Share, |(metric, _)| metric.unit()).show(value)
    }

    /// How much of a full column `value` is.
    pub fn share(&self, value: f64) -> f32 {
        self.metric.map_or(value as f32, |(_, scale)| scale.share(value))
    }

    /// How much `processor` deserves to be seen.
    pub fn claim(&self, highlights: &Highlights<'_>, processor: u32) -> (bool, bool, f64) {
        (highlights.is_selected(processor), highlights.is_outlier(processor), self.values[processor as usize])
    }

    pub fn mean(&self, processors: &[u32]) -> f64 {
        processors.iter().map(|&processor| self.values[processor as usize]).sum::<f64>() / processors.len() as f64
    }

    /// The column of the mean of `processors`.
    pub fn segments(&self, processors: &[u32]) -> impl Iterator<Item = Segment> + use<> {
        let of_metric = self.metric.map(|_| self.share(self.mean(processors)));
        let of_metric =
            of_metric.map(|share| Segment { share, is_solid: true, colour: palette::ramp(share), is_main: true });
        let (mut segments, all) = (Vec::<Segment>::new(), self.full.max(1) as f32 * processors.len() as f32);
        for &processor in processors.iter().filter(|_| self.metric.is_none()) {
            for (index, piece) in self.diagrams.pieces(processor).enumerate() {
                if index == segments.len() {
                    segments.push(Segment {
                        share: 0.0,
                        is_solid: piece.is_work,
                        colour: piece.colour,
                        is_main: piece.is_main,
                    });
                }
                segments[index].share += piece.time as f32 / all;
            }
        }
        of_metric.into_iter().chain(segments)
    }

    /// The column at `site`. While it comes out of a larger one, it grows from that one's shape to its own.
    pub fn segments_at(&self, site: &Site) -> impl Iterator<Item = Segment> + use<> {
        let mut before = site.opening.map(|opening| (self.segments(&[opening.processor]), opening.share));
        self.segments(&[site.processor]).map(move |own| {
            match before.as_mut().and_then(|(old, share)| Some((old.next()?, *share))) {
                Some((old, share)) => Segment {
                    share: old.share.lerp(own.share, share),
                    colour: old.colour.towards(own.colour, share),
                    ..own
                },
                None => own,
            }
        })
    }

    pub fn legend(&self, highlights: &Highlights<'_>) -> Vec<LegendEntry> {
        if let Some((_, scale)) = self.metric {
            let steps = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| scale.low + (scale.high - scale.low) * share);
            let steps = steps.map(|tick| LegendEntry::new(palette::ramp(scale.share(tick)), self.show(tick)));
            let title = LegendEntry::note(format!("{}:", self.title()));
            return [title].into_iter().chain(steps).chain(highlights.legend()).collect();
        }
        let height = LegendEntry::note(format!("full height = {}", rounded(self.full)));
        self.diagrams.legend().into_iter().chain(highlights.legend()).chain([height]).collect()
    }
}
