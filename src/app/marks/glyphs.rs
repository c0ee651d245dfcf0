//! Text as quads over the atlas: facing the viewer, or lying on surfaces.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::scene::Placed;
use crate::scene::immersion::{Head, Plane, Tint};
use crate::scene::lettering::Lettering;
use crate::scene::typeface::{ATLAS_SIZE, EM, SPREAD, Slot, Typeface};
use crate::views::Inscription;
use crate::views::palette::Colour;

/// An inscription with ems of fewer points cannot be read.
const SMALLEST_POINTS: f32 = 4.5;
const MOST_INSCRIBED: usize = 40_000;

/// One quad. `glyphs.wgsl` reads the same layout.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Glyph {
    /// In the head's space: its top left, and the ways from there to its right and to its bottom.
    corner: Vec3,
    colour: Colour,
    right: Vec3,
    /// How many pixels the atlas's range of values spans. It is 0 for a plain rectangle.
    spread: f32,
    down: Vec3,
    /// How far the outline moves outwards, in pixels.
    weight: f32,
    /// Its top left and bottom right in the atlas, from 0 to 1.
    texels: [Vec2; 2],
    /// The opacity of a rim in the stage's colour.
    rim: f32,
    /// 1 if nothing hides it, however deep it lies.
    is_on_top: u32,
    padding: [u32; 2],
}

impl Glyph {
    /// The rectangle from `min` to `max` in `plane`.
    fn over(plane: Plane, min: Vec2, max: Vec2) -> Self {
        let size = max - min;
        Self { corner: plane.at(min), right: plane.right * size.x, down: plane.down * size.y, ..Self::zeroed() }
    }

    /// The letter in `slot`, at `pen` in a `plane` that has `scale` units to a texel.
    fn of(slot: Slot, plane: Plane, pen: Vec2, scale: f32) -> Self {
        Self {
            texels: [slot.corner, slot.corner + slot.size].map(|corner| corner / ATLAS_SIZE.as_vec2()),
            ..Self::over(plane, pen + slot.offset * scale, pen + (slot.offset + slot.size) * scale)
        }
    }
}

pub(super) fn set(glyphs: &mut Vec<Glyph>, typeface: &mut Typeface, lettering: &Lettering, head: &Head, tint: Tint) {
    let pixels_per_point = head.pixels_per_point;
    let pixels_at = |anchor| head.plane_of(anchor).stretched(pixels_per_point.recip());
    let anchored = lettering.anchored.iter().map(|&(rect, colour, anchor)| (rect, colour, Some(anchor)));
    let patches = anchored.chain(lettering.patches.iter().map(|&(rect, colour)| (rect, colour, None)));
    glyphs.extend(patches.map(|(rect, colour, anchor)| {
        let [min, max] = [rect.min, rect.max].map(|corner| (corner * pixels_per_point).round());
        Glyph { colour: tint.shown(colour), is_on_top: 1, ..Glyph::over(pixels_at(anchor), min, max.max(min + 1.0)) }
    }));
    for text in &lettering.texts {
        let (plane, colour) = (pixels_at(text.anchor), tint.lettered(text.colour));
        let pixels_per_texel = text.font.size * pixels_per_point / EM;
        let mut pen = ((text.rect.min + Vec2::Y * text.font.baseline()) * pixels_per_point).round();
        for letter in text.words.chars() {
            glyphs.extend(typeface.slot((letter, false)).map(|slot| Glyph {
                colour,
                spread: 2.0 * SPREAD as f32 * pixels_per_texel,
                weight: pixels_per_texel * if text.font.is_bold { 0.9 } else { 0.25 },
                rim: if tint.is_transparent { 0.0 } else { 0.85 },
                is_on_top: 1,
                ..Glyph::of(slot, plane, pen, pixels_per_texel)
            }));
            pen.x += typeface.advance(letter, text.font) * pixels_per_point;
        }
    }
}

pub(super) fn inscribe(
    glyphs: &mut Vec<Glyph>,
    typeface: &mut Typeface,
    (placed, lines): (Placed, &[Inscription]),
    head: &Head,
    tint: Tint,
) {
    let (head_from_drawing, screen) = (head.head_from_world * placed.transform, head.lens.viewport.size);
    let is_on_screen = |point: Vec3| {
        head.is_surrounded
            || head.charted(point).is_some_and(|(place, _)| (place / screen - 0.5).abs().max_element() < 0.6)
    };
    for line in lines {
        let [right, down] = [line.along, -line.up].map(|way| head_from_drawing.transform_vector3(way));
        let plane = Plane { origin: head_from_drawing.transform_point3(line.at), right, down };
        let [Some(across), Some(downwards)] = [right, down].map(|way| head.foreshortened(plane.origin, way)) else {
            continue;
        };
        let points = across.length().min(downwards.length());
        if points < SMALLEST_POINTS || across.perp_dot(downwards) < 0.0 || glyphs.len() > MOST_INSCRIBED {
            continue;
        }
        let (mut pen, colour) = (Vec2::new(0.0, 0.35), tint.written(line.colour));
        for letter in line.text.chars().map(|letter| (letter, true)) {
            let next = pen.x + typeface.width(letter);
            if next > line.room + 0.01 {
                break;
            }
            glyphs.extend(typeface.slot(letter).filter(|_| is_on_screen(plane.at(pen))).map(|slot| Glyph {
                colour,
                spread: 2.0 * SPREAD as f32 * points * head.pixels_per_point / EM,
                weight: 0.08,
                ..Glyph::of(slot, plane, pen, 1.0 / EM)
            }));
            pen.x = next;
        }
    }
}
