//! The marks of the volume: a cube for each place, tiles on a cut, and the guides to the worst.

use glam::Vec3;

use super::lattice::Lattice;
use crate::views::lineup::Lineup;
use crate::views::rooms::{WALLS, edges_in_the_clear, outline, projected, with};
use crate::views::{Aabb, Drawing, Label, LabelStyle, Mark, Shape, palette};

/// From this share of the scale on, a processor shines and casts light on the walls.
pub(super) const NOTABLE: f32 = 0.5;
const MOST_SHINING: usize = 256;

/// The processor that stands for one place.
pub(super) struct Cell {
    pub processor: u32,
    /// How far it is from the median, from -1 to 1.
    pub share: f32,
    /// The direction and the position of the cut that it lies on.
    pub face: Option<(usize, f32)>,
}

pub(super) fn draw(drawing: &mut Drawing, lattice: &Lattice<'_>, lineup: &Lineup<'_>, cells: &[Cell]) {
    let (pitch, mut shining) = (lattice.pitch(), Vec::new());
    let room = pitch.min_element().max(2.5);
    for &Cell { processor, share, face } in cells {
        let (offset, is_selected) = (lattice.offset(lineup.cell(processor)), lineup.highlights.is_selected(processor));
        let colour = if is_selected { palette::SELECTED } else { palette::diverging(share) };
        let size = if is_selected { share.abs().max(0.3) } else { share.abs() };
        // What is large enough to be read off the axes stands at its very cell.
        let at = if size < NOTABLE { lattice.place(offset) } else { lattice.point(offset) };
        let mark = match face {
            Some((direction, position)) => {
                let centre = with(lattice.place(offset), direction, position);
                Mark::new(centre, with(pitch * 0.44, direction, room * (0.03 + 0.4 * size)), colour)
            }
            None => Mark::new(at, Vec3::splat((room * 0.032).min(0.9) + room * 0.38 * size.powf(1.3)), colour),
        };
        drawing.add(Shape::Box, mark.of(processor).radiant((0.75 - size * 3.0).max(0.2)));
        shining.extend((size >= NOTABLE).then_some((size, mark.of(processor))));
    }
    shining.sort_by(|a, b| b.0.total_cmp(&a.0));
    let strength = 0.75 / (shining.len() as f32).powf(0.6);
    for &(size, mark) in shining.iter().take(MOST_SHINING) {
        let (mut glow, mut patch) = (mark, mark.radiant(0.0));
        (glow.reach, glow.colour) = (Vec3::splat((room * 1.8).clamp(11.0, 20.0)), mark.colour.faded(strength * size));
        drawing.add(Shape::Glow, glow);
        for side in WALLS {
            (patch.centre, patch.reach) = (
                projected(mark.centre, lattice.bounds, side),
                with(pitch.max(Vec3::splat(room)) * 0.42, side.axis, 0.0),
            );
            patch.colour = mark.colour.faded((strength * 0.3).max(0.02) * size);
            drawing.add(Shape::Pane, patch.seen_from(side));
        }
    }
}

/// The frame of a cut at `position` in a `direction`.
pub(super) fn draw_cut(
    drawing: &mut Drawing,
    lattice: &Lattice<'_>,
    (direction, position): (usize, f32),
    name: String,
) {
    let [min, max] = [lattice.bounds.min, lattice.bounds.max].map(|corner| with(corner, direction, position));
    for edge in outline(Aabb { min, max }, 1.3, palette::BEST.faded(0.45)).filter(|edge| edge.reach != Vec3::ZERO) {
        drawing.add(Shape::Line, edge);
    }
    let (at, away) = [(max.with_z(min.z), Vec3::Y), (max, Vec3::X), (max, Vec3::X + Vec3::Y)][direction];
    drawing.labels.push(Label { colour: palette::BEST, ..Label::new(LabelStyle::Name, name, at, away) });
}

/// Lines from `cell` to the far walls and along those, and its coordinates where they meet the axes.
pub(super) fn draw_guides(drawing: &mut Drawing, lattice: &Lattice<'_>, cell: u32, share: f32) {
    let (at, bounds, colour) =
        (lattice.point(lattice.offset(cell)), lattice.bounds, palette::diverging(share.signum()));
    for side in WALLS {
        let foot = projected(at, bounds, side);
        drawing.add(Shape::Line, Mark::line(at, foot, 1.5, colour.faded(0.75)).seen_from(side));
        for along in (0..3).filter(|&along| along != side.axis) {
            let [from, to] = [bounds.min, bounds.max].map(|end| with(foot, along, end[along]));
            drawing.add(Shape::Line, Mark::line(from, to, 1.0, colour.faded(0.28)).seen_from(side));
        }
    }
    for edge in edges_in_the_clear(bounds) {
        let Some(axis) = lattice.axes[edge.axis] else { continue };
        let label = edge.label(LabelStyle::Name, lattice.grid.coordinate(cell, axis).to_string(), at[edge.axis]);
        drawing.labels.push(Label { colour: colour.towards(palette::SELECTED, 0.3), ..label });
    }
}
