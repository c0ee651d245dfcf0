//! A dark floor and three walls. The colours are made for a dark stage, and a viewer's background may be anything.

use glam::Vec3;

use super::mesh::{Body, Corner, QUAD};
use super::{Onlooker, solids, veils};
use crate::views::{Mark, Side, palette};

/// As shares of the longest side of what stands on it.
const MARGIN: f32 = 0.05;
const THICKNESS: f32 = 0.012;
const GRID: f32 = 0.08;

pub(super) fn around(onlooker: &Onlooker) -> Body {
    let (bounds, mut body) = (onlooker.placed.bounds, Body::default());
    let longest = (bounds.max - bounds.min).max_element();
    let reach = (bounds.max - bounds.min) / 2.0 + longest * MARGIN;
    let floor = bounds.centre().with_y(bounds.min.y - onlooker.point());
    let half = longest * THICKNESS / 2.0;
    let slab = Mark::new(floor - Vec3::Y * half, reach.with_y(half), palette::BACKGROUND);
    solids::add_box(&mut body.solid, &slab.radiant(1.0));

    // A wall has no back, so it never stands before the exhibits.
    let height = (bounds.max.y - floor.y) / 2.0 + longest * MARGIN / 2.0;
    for inwards in [Vec3::X, Vec3::Z, Vec3::NEG_X] {
        let foot = |along: f32| floor + (inwards.cross(Vec3::Y) * along - inwards) * reach;
        let wall = QUAD.map(|corner| foot(corner.x) + Vec3::Y * (corner.y + 1.0) * height);
        body.solid.face(wall.map(|at| Corner::solid(at, palette::BACKGROUND.linear())), Some(inwards));
    }

    let (middle, spacing) = (floor + Vec3::Y * onlooker.point() / 2.0, longest * GRID);
    for (along, across) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
        let most = (reach.dot(across) / spacing) as i32;
        for at in (-most..=most).map(|index| middle + across * index as f32 * spacing) {
            let line = Mark::line(at - along * reach, at + along * reach, 1.0, palette::STRUCTURE.faded(0.035));
            let line = line.seen_from(Side { axis: 1, positive: true });
            veils::add_line(&mut body.veil, &line, onlooker.eye(), onlooker.point());
        }
    }
    body
}
