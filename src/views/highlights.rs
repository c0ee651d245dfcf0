//! Who is lit, and what is said about them. It is the same in every view.

use std::collections::BTreeSet;

use glam::Vec3;

use super::names::full_name;
use super::palette::{self, Colour};
use super::{Inputs, Label, LabelStyle, LegendEntry};
use crate::analysis::{Sample, Standing};
use crate::run::text::{counted, grouped, percent, significant};
use crate::run::{Block, Run};

/// A multiple of a median below this share of the window says nothing.
const LEAST_MEDIAN: f64 = 0.001;
const MOST_NAMED: usize = 4;

pub(super) struct Highlights<'a> {
    run: &'a Run,
    selection: &'a BTreeSet<u32>,
    pub standing: Standing,
}

impl<'a> Highlights<'a> {
    pub fn new(inputs: &Inputs<'a>, sample: &Sample<'_>) -> Self {
        Self {
            run: &inputs.subject.run,
            selection: inputs.selection,
            standing: Standing::of(sample, &inputs.subject.baseline),
        }
    }

    pub fn is_outlier(&self, processor: u32) -> bool {
        self.standing.is_outlier(processor)
    }

    pub fn is_selected(&self, processor: u32) -> bool {
        self.selection.contains(&processor)
    }

    /// The colour that `processor` is lit in, if it is.
    pub fn light(&self, processor: u32) -> Option<Colour> {
        let outlier = self.is_outlier(processor).then_some(palette::OUTLIER);
        self.is_selected(processor).then_some(palette::SELECTED).or(outlier)
    }

    /// How strong one glow may be, so that many together do not burn out.
    pub fn glow_strength(&self) -> f32 {
        (0.5 / ((self.standing.outliers.len() + self.selection.len()).max(1) as f32).powf(0.42)).max(0.02)
    }

    /// The work of `processor` as a multiple of its kind's median, if that is a telling number.
    fn excess(&self, processor: u32) -> Option<f64> {
        let median = self.standing.median(self.run.processors()[processor as usize].kind());
        (median > LEAST_MEDIAN).then(|| self.standing.work[processor as usize] / median)
    }

    /// A label for `processor` at `at`, if it is selected or the furthest out.
    pub fn callout(&self, processor: u32, at: Vec3) -> Option<Label> {
        let is_named = self.selection.iter().take(MOST_NAMED).any(|&selected| selected == processor);
        if !is_named && self.standing.outliers.first() != Some(&processor) {
            return None;
        }
        let mut text = full_name(self.run, processor);
        if let Some(excess) = self.excess(processor).filter(|_| self.is_outlier(processor)) {
            text = format!("{text}  {}×", significant(excess, 3));
        }
        let colour = if self.is_selected(processor) { palette::SELECTED } else { palette::OUTLIER_TEXT };
        Some(Label { colour, ..Label::new(LabelStyle::Callout, text, at, Vec3::Y) })
    }

    /// One sentence on who works longer than the rest, if the run tells.
    pub fn verdict(&self) -> Option<(String, Colour)> {
        (!self.run.is_counters_only()).then(|| self.sentence())
    }

    fn sentence(&self) -> (String, Colour) {
        let outliers = &self.standing.outliers;
        let Some(&middling) = outliers.get(outliers.len() / 2) else {
            let compared = self.standing.work.iter().zip(self.run.processors()).filter(|(_, p)| p.kind().shares_work());
            let (low, high) = compared.fold((1.0, 0.0), |(low, high), (&work, _)| (work.min(low), work.max(high)));
            let (low, high) = (percent(low.min(high)), percent(high));
            let range = if low == high { high } else { format!("{low} to {high}") };
            return (format!("Processors work {range} of the time, and none stands out."), palette::QUIET_TEXT);
        };
        let how_long = match self.excess(middling) {
            Some(excess) => {
                format!("{}× as long as the median", significant(excess, if excess < 1.15 { 3 } else { 2 }))
            }
            None => "while most do not".to_owned(),
        };
        let who = if outliers.len() == 1 {
            format!("{} works", full_name(self.run, middling))
        } else {
            format!(
                "{} of {} work",
                grouped(outliers.len() as u64),
                counted(self.standing.work.len() as u64, "processor")
            )
        };
        let cells: BTreeSet<_> = outliers.iter().map(|&p| self.run.processors()[p as usize].cell).collect();
        let block = Block::exactly(&Vec::from_iter(cells), self.run.grid());
        let place = block.filter(|_| self.run.catalog().grid.is_meaningful()).map(|block| format!(", at {block}"));
        (format!("{who} {how_long}{}.", place.unwrap_or_default()), palette::OUTLIER_TEXT)
    }

    pub fn legend(&self) -> impl Iterator<Item = LegendEntry> {
        let outliers = (!self.standing.outliers.is_empty()).then(|| LegendEntry::new(palette::OUTLIER, "works longer"));
        let selected = (!self.selection.is_empty()).then(|| LegendEntry::new(palette::SELECTED, "selected"));
        outliers.into_iter().chain(selected)
    }
}
