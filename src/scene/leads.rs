//! The steps from a finding to the line of code.

use super::Scene;
use crate::run::Result;
use crate::views::{Code, IntervalTree, LayerDifference, SourceText, Subject, View, region_with_line};

/// A closer look at the chosen finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lead {
    /// The layer of its processors against the median layer.
    Layer,
    /// Its interval in the call tree.
    Interval,
    /// The source text of the chosen interval, or else of its own.
    Code,
}

impl Lead {
    /// Those that the finding with this index has.
    pub fn of(finding: usize, subject: &Subject) -> Vec<Self> {
        let (place, catalog) = (&subject.diagnosis.findings[finding].place, subject.run.catalog());
        let has_layers =
            View::LayerDifference(LayerDifference::default()).misfit(&subject.run, &subject.metrics).is_none();
        let is_a_grid = catalog.grid.is_meaningful() && subject.run.grid().sizes().len() > 1;
        let mut blamed = (0..catalog.intervals.len() as u32)
            .filter(|&each| Some(catalog.interval_name(each)) == place.region.as_deref());
        let leads = [
            (Self::Layer, has_layers && is_a_grid && (1..subject.run.ranks() as usize).contains(&place.ranks.len())),
            (Self::Interval, place.region.is_some()),
            (Self::Code, blamed.any(|interval| region_with_line(catalog, interval).is_some())),
        ];
        leads.into_iter().filter_map(|(lead, is_there)| is_there.then_some(lead)).collect()
    }

    /// What a button for it says.
    pub fn title(self) -> &'static str {
        match self {
            Self::Layer => "Compare its layer",
            Self::Interval => "Go to the interval",
            Self::Code => "Show the code",
        }
    }
}

impl Scene {
    /// Chooses what `lead` is about, and returns the view for it.
    pub fn take_lead(&mut self, lead: Lead, subject: &Subject) -> Result<View> {
        if lead == Lead::Layer {
            let guilty = self.finding.map_or(&[][..], |index| &subject.diagnosis.findings[index].place.processors);
            return Ok(View::LayerDifference(LayerDifference::of_the(guilty, subject)));
        }
        if lead == Lead::Interval || self.interval.is_none() {
            // Imbalance shows only among all processors.
            self.selection.clear();
            self.interval = Code::of(&self.inputs(subject))?.blamed;
        }
        Ok(if lead == Lead::Code {
            View::SourceText(SourceText::default())
        } else {
            View::IntervalTree(IntervalTree::default())
        })
    }
}
