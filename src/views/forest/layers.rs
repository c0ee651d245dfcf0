//! Stepping to layers, pinning and isolating them.

use glam::{Vec2, Vec3};

use super::floorplan::Floorplan;
use super::{Forest, ground};
use crate::run::Run;
use crate::views::highlights::Highlights;
use crate::views::{Aabb, Action, Drawing, Target, View};

/// The brightness of the layers that are not picked, and of what is lit in them.
const DIMMED: [f32; 2] = [0.3, 0.7];

impl Forest {
    /// Those of `layers` that have been stepped to or pinned, in order.
    pub(super) fn picked_layers(&self, layers: u32) -> Vec<u32> {
        let mut picked: Vec<_> = self.pinned.iter().copied().chain(self.layer).collect();
        picked.retain(|&layer| layer < layers && layers > 1);
        picked.sort_unstable();
        picked.dedup();
        picked
    }

    /// Moves on `by` some of `layers`. Between the last and the first comes the whole grid, unless it is left out.
    pub(super) fn step(&mut self, by: i32, layers: u32) {
        let stops = i64::from(layers) + i64::from(!self.isolate);
        let before_any = if by > 0 { -1 } else { i64::from(layers) };
        let next = (self.layer.map_or(before_any, i64::from) + i64::from(by)).rem_euclid(stops) as u32;
        self.layer = (next < layers).then_some(next);
    }

    pub(super) fn flip_pin(&mut self, layer: u32) {
        let was_pinned = self.pinned.contains(&layer);
        self.pinned.retain(|&pinned| pinned != layer);
        self.pinned.extend((!was_pinned).then_some(layer));
    }

    /// After a new cut, the same numbers would mean other layers.
    pub(super) fn forget_layers(&mut self) {
        (self.layer, self.pinned, self.isolate) = (None, Vec::new(), false);
    }

    /// A box in which a click makes a `change`.
    pub(super) fn target(&self, bounds: Aabb, hint: String, change: impl FnOnce(&mut Self)) -> Target {
        let mut changed = self.clone();
        change(&mut changed);
        Target { bounds, hint, action: Action::Become(Box::new(View::Forest(changed))) }
    }
}

/// Clicks on a plinth pick its layer, isolate it, and bring all back. A click on its name pins it.
pub(super) fn add_targets(drawing: &mut Drawing, forest: &Forest, plan: &Floorplan<'_>) {
    if plan.layers == 1 || plan.drawn_layers() > ground::MOST_LABELLED_LAYERS {
        return;
    }
    for layer in (0..plan.layers).filter(|&layer| plan.turn_of(layer).is_some()) {
        // Columns cover most of a plinth, so a margin around it counts too.
        let mut plinth = ground::plinth(plan, layer);
        plinth.reach += Vec3::new(1.0, 0.0, 1.0) * (plan.pitch.x / 2.0 - plinth.reach.x).clamp(0.0, 3.0);
        let (name, plinth) = (plan.layer_name(layer), plinth.bounds());
        let (effect, picked, isolate) = match (plan.is_isolated, forest.layer == Some(layer)) {
            (true, _) => ("show all layers again", None, false),
            (false, true) => ("isolate it", Some(layer), true),
            (false, false) => ("pick this layer", Some(layer), false),
        };
        let change = |forest: &mut Forest| (forest.layer, forest.isolate) = (picked, isolate);
        drawing.targets.push(forest.target(plinth, format!("{name}: click to {effect}"), change));

        let (label, effect) = (ground::layer_name(plan, layer), ["pin it", "unpin it"]);
        let half = Vec2::new(3.6, 2.2).min(Vec2::new(plan.pitch.x, plan.pitch.z) / 4.0);
        let reach = Vec3::new(half.x, 0.2, half.y);
        let middle = label.at + label.away * reach;
        let hint = format!("{name}: click to {}", effect[usize::from(forest.pinned.contains(&layer))]);
        let bounds = Aabb { min: middle - reach, max: middle + reach };
        drawing.targets.push(forest.target(bounds, hint, |forest| forest.flip_pin(layer)));
    }
}

/// Dims the columns of the layers that are not picked, if any are.
pub(super) fn dim_others(drawing: &mut Drawing, plan: &Floorplan<'_>, run: &Run, highlights: &Highlights<'_>) {
    if plan.picked.is_empty() || plan.is_isolated {
        return;
    }
    drawing.dim(|processor| {
        let is_picked = plan.picked.binary_search(&plan.locate(run.processors()[processor as usize].cell).0).is_ok();
        if is_picked { 1.0 } else { DIMMED[usize::from(highlights.light(processor).is_some())] }
    });
}
