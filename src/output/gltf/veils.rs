//! Panes, lines, sparks and glows, as see-through faces.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::Onlooker;
use super::mesh::{Corner, Mesh, QUAD};
use super::texture::Fade;
use crate::views::{Drawing, Mark, Shape, Side};

/// The window blends light, and browsers blend sRGB values, in which a faint veil on a dark stage all but vanishes.
/// Opacity to this power lies between the two.
const OPACITY_POWER: f32 = 0.7;
/// What is left of the marks that the window fades with their depth.
const HAZY: f32 = 0.4;
const YIELDING: f32 = 0.04;
/// A ball of light is three crossed discs, each with this share of its strength.
const DISC: f32 = 0.6;

pub(super) fn add(mesh: &mut Mesh, drawing: &Drawing, onlooker: &Onlooker) {
    let (eye, point) = (onlooker.eye(), onlooker.point());
    drawing.marks(Shape::Pane).iter().for_each(|mark| add_pane(mesh, mark, eye));
    drawing.marks(Shape::Line).iter().for_each(|mark| add_line(mesh, mark, eye, point));
    drawing.marks(Shape::Spark).iter().for_each(|mark| add_ball(mesh, mark, Fade::Spark, 1.0));
    for mark in drawing.marks(Shape::Glow) {
        let strength = (eye.distance(mark.centre) / (mark.reach.x * 24.0) - 0.25).clamp(0.0, 1.0);
        add_ball(mesh, mark, Fade::Glow, strength * strength);
    }
}

fn colour(mark: &Mark, strength: f32) -> Vec4 {
    let colour = mark.colour.linear();
    let left = if mark.yields() {
        YIELDING
    } else if mark.is_hazy() {
        HAZY
    } else {
        1.0
    };
    colour.with_w((colour.w * strength * left).powf(OPACITY_POWER))
}

fn fade(mark: &Mark) -> Fade {
    if mark.is_soft() { Fade::Soft } else { Fade::None }
}

fn direction(side: Side) -> Vec3 {
    Vec3::AXES[side.axis] * if side.positive { 1.0 } else { -1.0 }
}

/// The front of a mark that lies flat on the wall from whose side it is seen. A viewer hides it from the other side.
fn front(mark: &Mark) -> Option<Vec3> {
    mark.side().filter(|side| mark.reach[side.axis] == 0.0).map(direction)
}

/// Any other mark that has a side is kept if the camera is on it.
fn is_kept(mark: &Mark, eye: Vec3) -> bool {
    front(mark).is_some() || mark.side().is_none_or(|side| side.holds(eye, mark.centre))
}

fn flat(mark: &Mark, [across, up]: [Vec3; 2], colour: Vec4, texel: impl Fn(Vec2) -> Vec2) -> [Corner; 4] {
    QUAD.map(|corner| Corner { at: mark.centre + across * corner.x + up * corner.y, colour, texel: texel(corner) })
}

fn add_pane(mesh: &mut Mesh, mark: &Mark, eye: Vec3) {
    let normal = Vec3::AXES[mark.reach.abs().min_position()];
    let sides = [normal.zxy(), normal.yzx()].map(|axis| axis * mark.reach);
    if is_kept(mark, eye) {
        mesh.face(flat(mark, sides, colour(mark, 1.0), |corner| fade(mark).texel(corner)), front(mark));
    }
}

/// A line is a strip on its wall, or else a rod of three faces: glTF's own lines have no width, and Blender hides them.
pub(super) fn add_line(mesh: &mut Mesh, mark: &Mark, eye: Vec3, point: f32) {
    let Some(along) = mark.reach.try_normalize().filter(|_| is_kept(mark, eye)) else { return };
    let (half_width, colour) = (mark.line_width() * point / 2.0, colour(mark, 1.0));
    let mut strip = |normal: Vec3, lift: f32| {
        let lifted = Mark::new(mark.centre + normal * lift, mark.reach, mark.colour);
        let texel = |corner: Vec2| fade(mark).texel(corner.with_y(0.0));
        mesh.face(flat(&lifted, [mark.reach, normal.cross(along) * half_width], colour, texel), Some(normal));
    };
    if let Some(normal) = front(mark) {
        return strip(normal, 0.0);
    }
    // One face looks at the eye, so that a line on a surface is not half sunk into it.
    let facing = (eye - mark.centre).reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
    let aside = facing.cross(along) * 3.0_f32.sqrt() / 2.0;
    for normal in [facing, aside - facing / 2.0, -aside - facing / 2.0] {
        strip(normal, half_width / 3.0_f32.sqrt());
    }
}

fn add_ball(mesh: &mut Mesh, mark: &Mark, fade: Fade, strength: f32) {
    let colour = colour(mark, strength) * Vec4::ONE.with_w(DISC);
    for normal in Vec3::AXES.into_iter().filter(|_| strength > 0.0) {
        let sides = [normal.zxy(), normal.yzx()].map(|axis| axis * mark.reach.x);
        mesh.face(flat(mark, sides, colour, |corner| fade.texel(corner)), None);
    }
}
