//! The plinths that the layers stand on, with their names, axes and ticks.

use glam::{Vec2, Vec3};

use super::floorplan::Floorplan;
use crate::run::{GridShape, Run};
use crate::views::{Drawing, Label, LabelStyle, Mark, Scale, Shape, palette};

/// Past this many layers their names and ticks would only be dropped for want of room.
const MOST_LABELLED_LAYERS: u32 = 128;
/// Ticks on every layer appear when a cell is this many points wide.
const CELL_POINTS_FOR_TICKS: f32 = 26.0;
/// The open floor between rows of layers that a name needs, at the usual size of a forest.
const AISLE_FOR_NAMES: f32 = 5.5;

/// `lit` says which layers hold an outlier.
pub(super) fn draw(drawing: &mut Drawing, plan: &Floorplan<'_>, run: &Run, lit: &[bool]) {
    let size = plan.size.as_vec2();
    let rim = plan.cell * (size.max_element() * 0.02).max(0.12);
    let front_left = plan.layers_across.map_or(0, |across| (plan.layers - 1) / across * across);
    for (layer, &is_lit) in (0..).zip(lit) {
        let half = size * plan.stretch * plan.cell / 2.0 + rim;
        let reach = Vec3::new(half.x, 0.3, half.y);
        let middle = plan.point(layer, size / 2.0);
        drawing.add(Shape::Box, Mark::new(middle - Vec3::Y * reach.y, reach, palette::PLINTH));
        let edge = if is_lit && plan.layers > 1 { palette::OUTLIER } else { palette::STRUCTURE.faded(0.25) };
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        for side in corners.map(|(x, z)| middle + reach * Vec3::new(x, 0.2, z)).windows(2) {
            drawing.add(Shape::Line, Mark::line(side[0], side[1], 1.2, edge));
        }
        if plan.layers > MOST_LABELLED_LAYERS && !is_lit {
            continue;
        }
        if plan.layers > 1 {
            let colour = if is_lit { palette::OUTLIER_TEXT } else { palette::TEXT };
            drawing.labels.push(Label { colour, ..layer_name(plan, layer, rim) });
        }
        if plan.layers <= MOST_LABELLED_LAYERS {
            let least_scale = if layer == front_left { 0.0 } else { CELL_POINTS_FOR_TICKS / plan.cell };
            let labels = (0..2).flat_map(|direction| axis_labels(plan, run, layer, direction, rim));
            drawing.labels.extend(labels.map(|label| Label { least_scale, ..label }));
        }
    }
}

/// A layer's name stands beside or before it, or on it where it would fall on the next row.
fn layer_name(plan: &Floorplan<'_>, layer: u32, rim: f32) -> Label {
    let (share, away) = match plan.layers_across {
        None => (Vec2::new(1.0, 0.5), Vec3::X),
        Some(across) if across >= plan.layers || plan.open_aisle() >= AISLE_FOR_NAMES => (Vec2::X * 0.85, Vec3::Z),
        Some(_) => (Vec2::X * 0.72, Vec3::NEG_Z),
    };
    let at = plan.point(layer, plan.size.as_vec2() * share) + away * rim;
    Label::new(LabelStyle::Name, plan.layer_name(layer), at, away)
}

/// The name and the ticks along the front edge of a layer (direction 0) or its left edge (1).
fn axis_labels(plan: &Floorplan<'_>, run: &Run, layer: u32, direction: usize, rim: f32) -> Vec<Label> {
    let (count, away) = (plan.size[direction], [Vec3::Z, Vec3::NEG_X][direction]);
    let at = |cells: f32| plan.point(layer, Vec2::AXES[direction] * cells) + away * rim;
    let line_name = Some(plan.line_name.to_owned());
    let (name, sign, multiple) = match (plan.plane, direction, plan.size.y) {
        (Some(plane), ..) => (Some(GridShape::AXIS_NAMES[plane[direction]].to_string()), "", 1),
        (None, 0, 1) => (line_name, "", 1),
        (None, _, 1) => return Vec::new(),
        (None, 0, _) if plan.size.x == 1 => return Vec::new(),
        // In rows, a rank is the sum of the two ticks.
        (None, 0, _) => (None, "+", 1),
        (None, ..) => (line_name, "", plan.size.x),
    };
    let step = Scale::round_step(f64::from(count) / if plan.layers > 9 { 4.0 } else { 8.0 }).max(1.0) as usize;
    let number = |index: u32| {
        // A trace may hold only some ranks of its job.
        let first_in_cell = run.processors().get(run.processors().partition_point(|p| p.cell < index * multiple));
        let names_ranks = !run.catalog().grid.is_meaningful() && sign.is_empty();
        first_in_cell.filter(|_| names_ranks).map_or(index * multiple, |processor| processor.rank)
    };
    let tick =
        |index: u32| Label::new(LabelStyle::Tick, format!("{sign}{}", number(index)), at(index as f32 + 0.5), away);
    let name = name.map(|name| Label {
        gap: [20.0, 26.0][direction],
        ..Label::new(LabelStyle::Name, name, at(count as f32 * 0.42), away)
    });
    let axis = [Vec3::X, Vec3::Z][direction];
    (0..count).step_by(step).map(tick).chain(name).map(|label| Label { axis, ..label }).collect()
}
