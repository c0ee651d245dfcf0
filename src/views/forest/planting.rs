//! Measures a forest and chooses its columns.

use super::Forest;
use super::floorplan::Floorplan;
use super::measure::Measure;
use super::sites::{self, MOST_COLUMNS, Site};
use super::thicket::Thicket;
use crate::analysis::{Cast, Sample};
use crate::run::{Result, Run};
use crate::views::highlights::Highlights;
use crate::views::{Detail, Inputs, LegendEntry};

/// Whether `plan` shows more processors than can each have a column.
pub(super) fn is_crowded(plan: &Floorplan<'_>, run: &Run) -> bool {
    let cells = plan.size.as_u64vec2().element_product() * u64::from(plan.drawn_layers());
    let lanes = (run.processors().len() as u64).div_ceil(run.ranks().into());
    run.processors().len() > MOST_COLUMNS && cells * lanes > MOST_COLUMNS as u64
}

pub(super) struct Planting<'a> {
    run: &'a Run,
    plan: &'a Floorplan<'a>,
    thicket: Option<Thicket<'a>>,
    /// Those that may take a square of the thicket from its first processor, or without one, all that are shown.
    candidates: Vec<u32>,
}

impl<'a> Planting<'a> {
    /// It also returns the sample that its columns need.
    pub fn new(forest: &Forest, inputs: &Inputs<'a>, plan: &'a Floorplan<'a>) -> Result<(Self, Sample<'a>)> {
        let run = &inputs.subject.run;
        // These two are sums over all.
        let needs_everyone = plan.profile.is_some() || forest.detail == Detail::Operations;
        let metrics = Vec::from_iter(forest.metric(inputs.subject).cloned());
        let cast = inputs.cast(&metrics)?;
        let thicket = is_crowded(plan, run).then(|| Thicket::new(run, plan, inputs.sight));
        let (candidates, cast) = if let Some(thicket) = &thicket {
            (cast.members().collect(), cast.with(run, thicket.processors()))
        } else {
            let shown = plan.shown_processors();
            (shown.clone(), cast.with(run, shown))
        };
        let cast = if needs_everyone { Cast::everyone(run) } else { cast };
        Ok((Self { run, plan, thicket, candidates }, inputs.subject.sample_of(cast, inputs.moment)?))
    }

    pub fn sites(&mut self, measure: &Measure<'_>, highlights: &Highlights<'_>) -> Vec<Site> {
        let candidates = self.candidates.iter().copied();
        match &mut self.thicket {
            Some(thicket) => thicket.choose(candidates, |processor| measure.claim(highlights, processor)),
            None => sites::one_each(self.run, self.plan, &self.candidates),
        }
    }

    /// The one of its `sites` that stands for `processor`, if that is shown.
    pub fn site_of<'s>(&self, sites: &'s [Site], processor: u32) -> Option<&'s Site> {
        let alone = || sites.binary_search_by_key(&processor, |site| site.processor).ok();
        sites.get(self.thicket.as_ref().map_or_else(alone, |thicket| thicket.site_of(processor))?)
    }

    pub fn legend(&self) -> Option<LegendEntry> {
        Some(LegendEntry::note(match self.thicket.as_ref()?.side {
            1 => "a column shows the lane of its rank that stands out".to_owned(),
            side => format!("from afar, a column is {side}×{side} cells, and shows any that stands out"),
        }))
    }
}
