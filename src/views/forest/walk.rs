//! Where to stand among the columns.

use glam::Vec3;

use super::floorplan::Floorplan;
use super::measure::Measure;
use super::{Forest, sites};
use crate::run::Result;
use crate::views::highlights::Highlights;
use crate::views::{Inputs, Stand};

/// How many columns back from its goal a walk begins.
const PACES: f32 = 3.0;

/// In the aisle that passes the selected column, or else the one that stands out most, with the eye just above
/// the usual work, so that those which work longer rise into the view.
pub(super) fn stand(forest: &Forest, inputs: &Inputs<'_>) -> Result<Option<Stand>> {
    let (run, sample) = (&inputs.subject.run, inputs.sample()?);
    let (plan, highlights) = (Floorplan::new(forest, run), Highlights::new(inputs, &sample)?);
    let measure = Measure::new(forest, inputs, &sample)?;
    let claim = |processor| measure.claim(&highlights, processor);
    let (sites, _) = sites::choose(run, &plan, sites::MOST_COLUMNS, claim);
    let Some(goal) = sites.iter().reduce(|a, b| if claim(b.processor) > claim(a.processor) { b } else { a }) else {
        return Ok(None);
    };
    let mut tops: Vec<_> = sites.iter().map(|site| measure.share(measure.values[site.processor as usize])).collect();
    tops.sort_by(f32::total_cmp);
    let level = tops[tops.len() / 2] * plan.height + (plan.height * 0.3).min(goal.width * 0.75);
    let ceiling = if plan.layers_across.is_none() { plan.pitch.y * 0.8 } else { f32::MAX };
    let in_aisle = goal.foot + Vec3::new(-0.5 * goal.width, level.min(ceiling), 0.0);
    Ok(Some(Stand { eye: in_aisle + Vec3::Z * PACES * goal.width, faces: in_aisle - Vec3::Y * goal.width * 0.5 }))
}
