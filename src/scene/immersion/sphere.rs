//! Equirectangular pictures. Patches of longitude and latitude are drawn flat, and then bent into place.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, Mat3, Quat, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::head::{SURROUNDING, Surround, VIEWING_METRES, WIDEST_CARD};
use super::{Area, Head, Layout, Piece, Plane, Sight, Stereo};
use crate::scene::Lens;

/// In degrees: the exhibits lie just under the horizon, and the card stands just over them.
const DIP: f32 = 15.0;
const FIELD: f32 = 78.0;
const CARD_ELEVATION: f32 = 16.0;
/// Patches are drawn a little finer than the picture, as bending blurs them.
const FINENESS: f32 = 1.25;
/// The eyes turn with the longitude. Between strips of this many pixels, that moves nothing by a whole one.
const STRIP: u32 = 64;

pub(super) fn head(lens: &Lens, size: UVec2) -> Head {
    let corner = Vec3::new(-WIDEST_CARD / 2.0, CARD_ELEVATION.to_radians().tan(), -1.0);
    let step = WIDEST_CARD / SURROUNDING.size.x;
    let card = Plane::ahead(corner, step).scaled(VIEWING_METRES);
    let pixels_per_point = size.x as f32 / TAU * step;
    Head::amid(lens, &Surround { card, card_stands: true, dip: DIP, field: FIELD, pixels_per_point })
}

/// The longitude to the right and the latitude of a `place` in the sphere that fills `area`.
fn angles(place: Vec2, area: Area) -> Vec2 {
    ((place - area.min.as_vec2()) / area.size().as_vec2() - 0.5) * Vec2::new(TAU, -PI)
}

fn turn(angles: Vec2) -> Quat {
    Quat::from_euler(EulerRot::YXZ, -angles.x, angles.y, 0.0)
}

/// The pieces of a sphere of `size`, none of which is drawn larger than `most` pixels a side.
pub(super) fn pieces(head: &Head, size: UVec2, stereo: Option<Stereo>, most: u32) -> Vec<Piece> {
    let patches = |sphere: Area| {
        let sixty_degrees = (sphere.size() + UVec2::new(5, 2)) / UVec2::new(6, 3);
        // A squeezed patch is drawn twice as large.
        let largest = sixty_degrees.min(sphere.size() * (most / 2) / size).max(UVec2::ONE);
        let strips = UVec2::new(stereo.map_or(largest.x, |_| largest.x.min(STRIP)), largest.y);
        sphere.tiles(strips).map(move |area| patch(head, sphere, area, size.x as f32 / TAU * FINENESS))
    };
    let Some(stereo) = stereo else { return patches(Area::whole(size)).collect() };
    let eyes = |sight: Sight| stereo.eyes(sight, sight.screen.right.normalize() * head.units_per_metre);
    // In a headset, what has no disparity is infinitely far. So each eye takes its screen along.
    let carried =
        |sight: Sight| Sight { screen: Plane { origin: sight.screen.origin + sight.eye, ..sight.screen }, ..sight };
    if stereo.layout == Layout::RedCyan {
        return patches(Area::whole(size))
            .map(|piece| Piece { sights: eyes(piece.sights[0]).to_vec(), ..piece })
            .collect();
    }
    let of_eye = |(eye, sphere)| {
        patches(sphere).map(move |piece| Piece { sights: vec![carried(eyes(piece.sights[0])[eye])], ..piece })
    };
    stereo.areas(Area::whole(size)).into_iter().enumerate().flat_map(of_eye).collect()
}

/// The flat picture that holds all directions of an `area` of the `sphere`.
fn patch(head: &Head, sphere: Area, area: Area, pixels_per_radian: f32) -> Piece {
    const STEPS: u8 = 8;
    let at = |share: Vec2| turn(angles(area.min.as_vec2() + area.size().as_vec2() * share, sphere));
    let tangent = Plane::ahead(Vec3::NEG_Z, pixels_per_radian.recip()).turned(at(Vec2::splat(0.5)));
    let shares = (0..=STEPS).flat_map(|x| (0..=STEPS).map(move |y| Vec2::new(x.into(), y.into()) / f32::from(STEPS)));
    let places = shares.filter_map(|share| tangent.place_of(at(share) * Vec3::NEG_Z));
    let (min, max) = places.fold((Vec2::MAX, Vec2::MIN), |(min, max), place| (min.min(place), max.max(place)));
    let (min, size) = (min.floor() - 2.0, (max.ceil() - min.floor() + 4.0).as_uvec2());
    let pixels = tangent.from(min).scaled(head.distance);
    let sight = Sight::of(pixels, Area::whole(size), head.pixels_per_point * FINENESS);
    Piece { area, size, sights: vec![sight], bend: Some(Bend { sphere, pixels }) }
}

/// How a flat patch lies in its sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bend {
    sphere: Area,
    pixels: Plane,
}

impl Bend {
    /// The pixels of `area`, from the `flat` ones of a patch of `size`.
    pub fn apply(self, flat: &[[u8; 4]], size: UVec2, area: Area) -> Vec<[u8; 4]> {
        let Plane { origin, right, down } = self.pixels;
        let flat_from_direction = Mat3::from_cols(right, down, origin).inverse();
        let angles = |x: u32, y: u32| angles(UVec2::new(x, y).as_vec2() + 0.5, self.sphere);
        let level = |x| turn(angles(x, 0) * Vec2::X) * Vec3::NEG_Z;
        let columns: Vec<_> = (area.min.x..area.max.x).map(|x| flat_from_direction * level(x)).collect();
        let texel = |index: usize| Vec4::from(flat[index].map(f32::from));
        let row = |y| {
            let (rise, level) = angles(0, y).y.sin_cos();
            columns.iter().map(move |column| {
                let place = column * level + flat_from_direction.y_axis * rise;
                let place = (place.truncate() / place.z - 0.5).clamp(Vec2::ZERO, size.as_vec2() - 1.001);
                let (share, first) = (place.fract(), place.y as usize * size.x as usize + place.x as usize);
                let [upper, lower] = [first, first + size.x as usize].map(|at| texel(at).lerp(texel(at + 1), share.x));
                (upper.lerp(lower, share.y) + 0.5).as_u8vec4().into()
            })
        };
        (area.min.y..area.max.y).into_par_iter().flat_map_iter(row).collect()
    }
}
