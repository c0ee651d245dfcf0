//! Text as quads over the atlas: flat on the screen, or lying on surfaces.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4, Vec4Swizzles};

use crate::scene::lettering::Lettering;
use crate::scene::typeface::{ATLAS_SIZE, EM, SPREAD, Slot, Typeface};
use crate::scene::{Lens, Placed};
use crate::views::Inscription;
use crate::views::palette::Colour;

/// An inscription with ems of fewer points cannot be read.
const SMALLEST_POINTS: f32 = 4.5;
const MOST_INSCRIBED: usize = 40_000;

/// One quad. `glyphs.wgsl` reads the same layout.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Glyph {
    /// In clip space: its top left, and the ways from there to its right and to its bottom.
    frame: [Vec4; 3],
    /// Its top left and bottom right in the atlas, from 0 to 1.
    texels: [Vec2; 2],
    colour: Colour,
    /// How many pixels the atlas's range of values spans. It is 0 for a plain rectangle.
    spread: f32,
    /// How far the outline moves outwards, in pixels.
    weight: f32,
    /// The opacity of a dark rim.
    rim: f32,
}

/// The quad of a rectangle from `min` to `max` in a plane with this origin, right and down.
fn part([origin, right, down]: [Vec4; 3], min: Vec2, max: Vec2) -> [Vec4; 3] {
    [origin + right * min.x + down * min.y, right * (max.x - min.x), down * (max.y - min.y)]
}

impl Glyph {
    /// The letter in `slot`, at `pen` in a `plane` that has `scale` units to a texel.
    fn of(slot: Slot, plane: [Vec4; 3], pen: Vec2, scale: f32) -> Self {
        Self {
            frame: part(plane, pen + slot.offset * scale, pen + (slot.offset + slot.size) * scale),
            texels: [slot.corner, slot.corner + slot.size].map(|corner| corner / ATLAS_SIZE.as_vec2()),
            ..Self::zeroed()
        }
    }
}

pub(super) fn set(
    glyphs: &mut Vec<Glyph>,
    typeface: &mut Typeface,
    lettering: &Lettering,
    lens: &Lens,
    pixels_per_point: f32,
) {
    let step = 2.0 / (lens.viewport.size * pixels_per_point);
    // In pixels, and before everything else.
    let screen = [Vec4::new(-1.0, 1.0, 1.0, 1.0), Vec4::X * step.x, Vec4::NEG_Y * step.y];
    let anchored = lettering.anchored.iter().map(|&(rect, colour, _)| (rect, colour));
    glyphs.extend(anchored.chain(lettering.patches.iter().copied()).map(|(rect, colour)| {
        let [min, max] = [rect.min, rect.max].map(|corner| (corner * pixels_per_point).round());
        Glyph { frame: part(screen, min, max.max(min + 1.0)), colour, ..Glyph::zeroed() }
    }));
    for text in &lettering.texts {
        let pixels_per_texel = text.font.size * pixels_per_point / EM;
        let mut pen = ((text.rect.min + Vec2::Y * text.font.baseline()) * pixels_per_point).round();
        for letter in text.words.chars() {
            glyphs.extend(typeface.slot((letter, false)).map(|slot| Glyph {
                colour: text.colour,
                spread: 2.0 * SPREAD as f32 * pixels_per_texel,
                weight: pixels_per_texel * if text.font.is_bold { 0.9 } else { 0.25 },
                rim: 0.85,
                ..Glyph::of(slot, screen, pen, pixels_per_texel)
            }));
            pen.x += typeface.advance(letter, text.font) * pixels_per_point;
        }
    }
}

pub(super) fn inscribe(
    glyphs: &mut Vec<Glyph>,
    typeface: &mut Typeface,
    (placed, lines): (Placed, &[Inscription]),
    lens: &Lens,
    pixels_per_point: f32,
) {
    let clip_from_drawing = lens.clip_from_world * glam::Mat4::from(placed.transform);
    for line in lines {
        let plane @ [origin, right, down] =
            [line.at.extend(1.0), line.along.extend(0.0), -line.up.extend(0.0)].map(|each| clip_from_drawing * each);
        let on_screen = |point: Vec4| point.xy() / point.w * lens.viewport.size / 2.0;
        let [across, downwards] = [right, down].map(|way| on_screen(origin + way) - on_screen(origin));
        let points = across.length().min(downwards.length());
        if origin.w <= 0.0
            || points < SMALLEST_POINTS
            || across.perp_dot(downwards) > 0.0
            || glyphs.len() > MOST_INSCRIBED
        {
            continue;
        }
        let mut pen = Vec2::new(0.0, 0.35);
        for letter in line.text.chars().map(|letter| (letter, true)) {
            let (next, here) = (pen.x + typeface.width(letter), origin + right * pen.x);
            if next > line.room + 0.01 {
                break;
            }
            let is_on_screen = here.xy().abs().max_element() < here.w * 1.2;
            glyphs.extend(typeface.slot(letter).filter(|_| is_on_screen).map(|slot| Glyph {
                colour: line.colour,
                spread: 2.0 * SPREAD as f32 * points * pixels_per_point / EM,
                weight: 0.08,
                ..Glyph::of(slot, plane, pen, 1.0 / EM)
            }));
            pen.x = next;
        }
    }
}
