//! Boxes, gems and wedges, shaded as `marks.wgsl` shades them.

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles};

use super::mesh::{Corner, Mesh, QUAD};
use crate::views::{Drawing, Mark, Sector, Shape};

const LIGHT: Vec3 = Vec3::new(-0.42, 0.76, 0.5);

pub(super) fn add(mesh: &mut Mesh, drawing: &Drawing) {
    drawing.marks(Shape::Box).iter().for_each(|mark| add_box(mesh, mark));
    drawing.marks(Shape::Gem).iter().for_each(|mark| add_gem(mesh, mark));
    drawing.marks(Shape::Wedge).iter().flat_map(|mark| mark.facets()).for_each(|facet| add_facet(mesh, &facet));
}

/// Makes the corners of `mark` from their places and their light, from 0 to 1.
fn shader(mark: &Mark) -> impl Fn(Vec3, f32) -> Corner + use<> {
    let (colour, radiance) = (mark.colour.linear(), mark.radiance());
    move |at, light| Corner::solid(at, colour * light.lerp(1.0, radiance))
}

/// Walls darken towards their foot. `rise` is from -1 to 1.
fn face_light(normal: Vec3, rise: f32) -> f32 {
    if normal.y > 0.5 { 1.0 } else { (0.4 + 0.24 * normal.dot(LIGHT)) * (0.66 + 0.34 * rise) }
}

pub(super) fn add_box(mesh: &mut Mesh, mark: &Mark) {
    let shaded = shader(mark);
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let outwards = QUAD.map(|corner| normal + normal.zxy() * corner.x + normal.yzx() * corner.y);
        mesh.face(
            outwards.map(|way| shaded(mark.centre + way * mark.reach.abs(), face_light(normal, way.y))),
            Some(normal),
        );
    }
}

fn add_gem(mesh: &mut Mesh, mark: &Mark) {
    let shaded = shader(mark);
    for quarter in QUAD {
        let light = 0.5 + 0.45 * quarter.dot(Vec2::new(-0.7, 0.4));
        for (tip, light) in [(1.2, 0.2 + 0.8 * light), (-1.2, 0.06 + 0.3 * light)] {
            let outwards = Vec3::new(quarter.x, tip, quarter.y);
            mesh.face(Vec3::AXES.map(|axis| shaded(mark.centre + axis * outwards * mark.reach, light)), Some(outwards));
        }
    }
}

fn add_facet(mesh: &mut Mesh, facet: &Mark) {
    let Some(Sector { hub, inner, outer, angles, height }) = facet.sector() else { return };
    let shaded = shader(facet);
    // Outwards, up and round, each -1 or 1.
    let place = |polar: Vec3| {
        let end = usize::from(polar.z > 0.0);
        let (outwards, radius) = (Sector::direction(angles[end]), if polar.x > 0.0 { outer[end] } else { inner });
        (hub + outwards * radius + Vec3::Y * height * polar.y.max(0.0), outwards, radius)
    };
    let ends =
        [Vec3::NEG_Z, Vec3::Z].into_iter().zip(facet.joints()).filter_map(|(end, is_joint)| (!is_joint).then_some(end));
    for side in [Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::NEG_X].into_iter().chain(ends) {
        let normal = |outwards: Vec3| outwards * side.x + Vec3::Y * side.y + outwards.cross(Vec3::Y) * side.z;
        let corners = QUAD.map(|corner| {
            let polar = side + side.zxy() * corner.x + side.yzx() * corner.y;
            let (at, outwards, radius) = place(polar);
            // A cap darkens towards the hub, where the wedges crowd.
            let crowding = if side.y == 0.0 { 1.0 } else { 0.3 + 0.7 * radius / outer[0].midpoint(outer[1]) };
            shaded(at, face_light(normal(outwards), polar.y) * crowding)
        });
        mesh.face(corners, Some(normal(Sector::direction(angles[0].midpoint(angles[1])))));
    }
}
