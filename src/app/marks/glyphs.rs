//! Text as quads over an atlas of distance fields, which stay sharp at any size.

use std::collections::HashMap;
use std::sync::Arc;

use ab_glyph::{Font as _, FontRef, GlyphId};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use sdf_glyph_renderer::BitmapGlyph;

use crate::scene::lettering::{Font, Lettering};
use crate::views::palette::Colour;

pub(super) const ATLAS_SIZE: UVec2 = UVec2::new(1024, 2048);
const CELL: u32 = 64;
/// The texels in an em, and how far from an outline distances are recorded.
const EM: f32 = 44.0;
const SPREAD: usize = 8;

/// One quad. `glyphs.wgsl` reads the same layout.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Glyph {
    /// Its top left and bottom right, in pixels.
    corners: [Vec2; 2],
    /// The same in the atlas, from 0 to 1.
    texels: [Vec2; 2],
    colour: Colour,
    /// How many pixels the atlas's range of values spans. It is 0 for a plain rectangle.
    spread: f32,
    /// How far the outline moves outwards, in pixels.
    weight: f32,
    padding: f32,
}

/// Where a glyph lies in the atlas, and its offset from the pen, in texels.
#[derive(Clone, Copy)]
struct Slot {
    corner: Vec2,
    size: Vec2,
    offset: Vec2,
}

pub(super) struct Typeface {
    font: FontRef<'static>,
    slots: HashMap<GlyphId, Option<Slot>>,
    atlas: Arc<Vec<u8>>,
}

impl Default for Typeface {
    fn default() -> Self {
        let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is valid");
        Self { font, slots: HashMap::new(), atlas: Arc::new(vec![0; ATLAS_SIZE.element_product() as usize]) }
    }
}

impl Typeface {
    /// The atlas. It is another allocation whenever it has changed since the last frame.
    pub fn atlas(&self) -> Arc<Vec<u8>> {
        Arc::clone(&self.atlas)
    }

    fn in_ems(&self, units: f32) -> f32 {
        units / self.font.units_per_em().unwrap_or(1000.0)
    }

    fn advance(&self, glyph: GlyphId, font: Font) -> f32 {
        (self.in_ems(self.font.h_advance_unscaled(glyph)) + if font.is_bold { 0.025 } else { 0.01 }) * font.size
    }

    pub fn width(&self, words: &str, font: Font) -> f32 {
        words.chars().map(|letter| self.advance(self.font.glyph_id(letter), font)).sum()
    }

    fn slot(&mut self, glyph: GlyphId) -> Option<Slot> {
        if !self.slots.contains_key(&glyph) {
            let slot = self.rasterise(glyph);
            self.slots.insert(glyph, slot);
        }
        self.slots[&glyph]
    }

    /// `None` for a blank, and once the atlas is full.
    fn rasterise(&mut self, glyph: GlyphId) -> Option<Slot> {
        let outline = self.font.outline_glyph(glyph.with_scale(self.in_ems(self.font.height_unscaled()) * EM))?;
        let bounds = outline.px_bounds();
        let (width, height) = (bounds.width() as usize, bounds.height() as usize);
        let mut coverage = vec![0; width * height];
        outline.draw(|x, y, covered| coverage[y as usize * width + x as usize] = (covered * 255.0) as u8);
        let field = BitmapGlyph::from_unbuffered(&coverage, width, height, SPREAD).ok()?.render_sdf(SPREAD);

        let (index, across) = (self.slots.len() as u32, ATLAS_SIZE.x / CELL);
        let corner = UVec2::new(index % across, index / across) * CELL;
        let size = (UVec2::new(width as u32, height as u32) + 2 * SPREAD as u32).min(UVec2::splat(CELL));
        let rows = Arc::make_mut(&mut self.atlas).chunks_mut(ATLAS_SIZE.x as usize).skip(corner.y as usize);
        for (texels, distances) in rows.zip(field.chunks(width + 2 * SPREAD)).take(size.y as usize) {
            for (texel, distance) in texels[corner.x as usize..][..size.x as usize].iter_mut().zip(distances) {
                *texel = ((0.5 - distance / 2.0) * 255.0).round() as u8;
            }
        }
        let offset = Vec2::new(bounds.min.x, bounds.min.y) - SPREAD as f32;
        (corner.y < ATLAS_SIZE.y).then_some(Slot { corner: corner.as_vec2(), size: size.as_vec2(), offset })
    }

    pub fn set(&mut self, lettering: &Lettering, pixels_per_point: f32) -> Vec<Glyph> {
        let patches = lettering.patches.iter().map(|&(rect, colour)| {
            let [min, max] = [rect.min, rect.max].map(|corner| (corner * pixels_per_point).round());
            Glyph { corners: [min, max.max(min + 1.0)], colour, ..Glyph::zeroed() }
        });
        let mut glyphs: Vec<_> = patches.collect();
        for text in &lettering.texts {
            let pixels_per_texel = text.font.size * pixels_per_point / EM;
            let baseline = text.font.line_height() / 2.0 + text.font.size * 0.35;
            let mut pen = ((text.rect.min + Vec2::Y * baseline) * pixels_per_point).round();
            for letter in text.words.chars() {
                let glyph = self.font.glyph_id(letter);
                glyphs.extend(self.slot(glyph).map(|slot| Glyph {
                    corners: [slot.offset, slot.offset + slot.size].map(|corner| pen + corner * pixels_per_texel),
                    texels: [slot.corner, slot.corner + slot.size].map(|corner| corner / ATLAS_SIZE.as_vec2()),
                    colour: text.colour,
                    spread: 2.0 * SPREAD as f32 * pixels_per_texel,
                    weight: pixels_per_texel * if text.font.is_bold { 0.9 } else { 0.25 },
                    padding: 0.0,
                }));
                pen.x += self.advance(glyph, text.font) * pixels_per_point;
            }
        }
        glyphs
    }
}
