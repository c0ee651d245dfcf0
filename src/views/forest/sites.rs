//! Chooses the columns to draw: one per processor, or one per block of cells when there are too many.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2, Vec3};

use super::floorplan::Floorplan;
use crate::run::Run;

/// More columns than this are each thinner than a pixel or two.
pub(super) const MOST_COLUMNS: usize = 16_384;

/// The ground that one column has.
pub(super) struct Site {
    pub processor: u32,
    pub layer: u32,
    pub foot: Vec3,
    pub width: f32,
    /// The larger column that it is coming out of.
    pub opening: Option<Opening>,
}

/// A column that is opening into four.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    pub processor: u32,
    pub foot: Vec3,
    /// How far it has opened, from 0 to 1.
    pub share: f32,
}

/// The sites, and the side of the blocks of cells that they stand for, if they are merged to keep to the `most`.
/// A block shows its processor with the highest `claim`, so that an extreme is never lost.
pub(super) fn choose(
    run: &Run,
    plan: &Floorplan<'_>,
    most: usize,
    claim: impl Fn(u32) -> (bool, bool, f64),
) -> (Vec<Site>, Option<u32>) {
    let shown = || (0..).zip(run.processors()).filter(|(_, record)| plan.shows(record.cell));
    if shown().nth(most).is_none() {
        return (one_each(run, plan, &plan.shown_processors()), None);
    }
    let blocks = |side: u32| (plan.size + side - 1) / side;
    let fits = |&side: &u32| (blocks(side).element_product() * plan.drawn_layers()) as usize <= most;
    let side = (1..plan.size.max_element()).find(fits).unwrap_or(plan.size.max_element());
    let mut chosen = BTreeMap::new();
    for (processor, record) in shown() {
        let (layer, place) = plan.locate(record.cell);
        let best = chosen.entry((layer, (place / side).to_array())).or_insert(processor);
        if claim(processor) > claim(*best) {
            *best = processor;
        }
    }
    let site = |((layer, block), processor)| {
        let first = UVec2::from(block) * side;
        let middle = (first + (first + side).min(plan.size)).as_vec2() / 2.0;
        let width = side.min(plan.size.min_element()) as f32 * plan.cell;
        Site { processor, layer, foot: plan.point(layer, middle), width, opening: None }
    };
    (chosen.into_iter().map(site).collect(), Some(side))
}

/// The one of `sites` that stands for `processor`, if they are `merged` as [`choose`] says. It may not be drawn.
pub(super) fn of<'a>(
    sites: &'a [Site],
    run: &Run,
    plan: &Floorplan<'_>,
    merged: Option<u32>,
    processor: u32,
) -> Option<&'a Site> {
    if !plan.shows(run.processors()[processor as usize].cell) {
        return None;
    }
    let Some(side) = merged else { return sites.get(sites.partition_point(|site| site.processor < processor)) };
    let block = |processor: u32| {
        let (layer, place) = plan.locate(run.processors()[processor as usize].cell);
        (layer, (place / side).to_array())
    };
    sites.get(sites.partition_point(|site| block(site.processor) < block(processor)))
}

/// The lanes of a rank share its cell as a small square, or as a row if it is wide.
pub(super) fn one_each(run: &Run, plan: &Floorplan<'_>, shown: &[u32]) -> Vec<Site> {
    let (mut sites, cell_of) = (Vec::new(), |&processor: &u32| run.processors()[processor as usize].cell);
    for lanes in shown.chunk_by(|a, b| cell_of(a) == cell_of(b)) {
        let (layer, place) = plan.locate(cell_of(&lanes[0]));
        let is_row = plan.stretch.x > 1.0;
        let across = if is_row { plan.stretch.x as usize } else { (lanes.len() - 1).isqrt() + 1 };
        let rows = lanes.len().div_ceil(across);
        let width = if across == 1 || is_row { 1.0 } else { 0.86 / across as f32 };
        for (lane, &processor) in lanes.iter().enumerate() {
            let offset = Vec2::new((lane % across) as f32, (lane / across) as f32) + 0.5
                - Vec2::new(across as f32, rows as f32) / 2.0;
            let foot = plan.point(layer, place.as_vec2() + 0.5 + offset * width / plan.stretch);
            sites.push(Site { processor, layer, foot, width: width * plan.cell, opening: None });
        }
    }
    sites
}
