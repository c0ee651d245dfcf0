//! The mural's diagrams of processors.

use super::items::{Answer, Items};
use crate::analysis::{BandSeconds, Sample};
use crate::run::Result;
use crate::run::text::{counted, grouped, percent};
use crate::run::time::{rounded, seconds};
use crate::views::highlights::Highlights;
use crate::views::names::{brief_name, full_name};
use crate::views::palette::{self, Colour};
use crate::views::{Caption, Inputs, LegendEntry};

/// All processors, in order.
pub struct Processors<'a> {
    sample: Sample<'a>,
    highlights: Highlights<'a>,
    focus: u32,
}

impl<'a> Processors<'a> {
    pub fn of(inputs: &Inputs<'a>) -> Result<Self> {
        let sample = inputs.sample()?;
        let highlights = Highlights::new(inputs, &sample)?;
        let mut findings = inputs.subject.diagnosis.findings.iter();
        let guilty = findings.find_map(|finding| finding.place.processors.first());
        let focus = inputs.selection.first().or(guilty).copied().unwrap_or(0);
        Ok(Self { sample, highlights, focus })
    }
}

impl Items for Processors<'_> {
    fn count(&self) -> usize {
        self.sample.bands.len()
    }

    fn focus(&self) -> usize {
        self.focus as usize
    }

    /// Whole lines or planes of the grid make a row if they can, so that its neighbours stay neighbours.
    fn per_row(&self, wanted: usize) -> usize {
        let run = self.sample.run;
        let strides =
            run.grid().sizes().iter().rev().scan(self.count().div_ceil(run.ranks() as usize), |stride, &size| {
                *stride = stride.saturating_mul(size as usize);
                Some(*stride)
            });
        let stride = strides.filter(|&stride| 2 * stride <= 3 * wanted).last().unwrap_or(1);
        let distance = |length: usize| (length as f32 / wanted as f32).ln().abs();
        let even = (stride..=wanted * 3 / 2).step_by(stride).filter(|&length| self.count().is_multiple_of(length));
        let nearest =
            even.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).filter(|&length| distance(length) < 0.41);
        nearest.unwrap_or(((wanted + stride / 2) / stride).max(1) * stride)
    }

    fn times(&self, item: usize) -> (BandSeconds, f64) {
        (self.sample.bands[item].into(), seconds(self.sample.length().max(self.sample.bands[item].total()).max(1)))
    }

    fn light(&self, item: usize) -> Option<Colour> {
        self.highlights.light(item as u32)
    }

    /// The furthest from the median, on either side.
    fn claim(&self, item: usize) -> f64 {
        let standing = &self.highlights.standing;
        (standing.work[item] - standing.median(self.sample.run.processors()[item].kind())).abs()
    }

    fn name(&self, item: usize) -> String {
        brief_name(self.sample.run, item as u32)
    }

    fn figure(&self, item: usize) -> String {
        format!("works {}", percent(self.highlights.standing.work[item]))
    }

    fn tick(&self, item: usize) -> String {
        grouped(self.sample.run.processors()[item].rank.into())
    }

    fn answer(&self, item: usize) -> Answer {
        Answer::Processor(item as u32)
    }

    fn processor(&self, item: usize) -> Option<u32> {
        Some(item as u32)
    }

    fn title(&self, item: usize) -> String {
        full_name(self.sample.run, item as u32)
    }

    fn caption(&self, inputs: &Inputs<'_>) -> Result<Caption> {
        let about =
            format!("{}, by rank in rows like text  ·  {}", counted(self.count() as u64, "processor"), inputs.scope());
        let bands = inputs.subject.bands.iter().map(|&band| LegendEntry::new(palette::band(band), band.name()));
        let full = LegendEntry::note(format!("full width = {}", rounded(self.sample.length())));
        Ok(Caption {
            title: "Mural of processors".to_owned(),
            lines: [(about, palette::QUIET_TEXT)]
                .into_iter()
                .chain(self.highlights.verdict().into_iter().take(1))
                .collect(),
            legend: bands.chain(self.highlights.legend()).chain([full]).collect(),
            map: Vec::new(),
        })
    }
}
