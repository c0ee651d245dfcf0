//! An atlas of distance fields of letters, which stay sharp at any size.

pub mod fonts;

use std::cell::RefCell;
use std::sync::Arc;

use ab_glyph::{Font as _, FontRef, GlyphId};
use foldhash::HashMap;
use glam::{UVec2, Vec2};
use sdf_glyph_renderer::BitmapGlyph;

use super::lettering::Font;

/// In texels.
pub const ATLAS_SIZE: UVec2 = UVec2::new(2048, 2048);
const CELL: u32 = 64;
/// The texels in an em.
pub const EM: f32 = 44.0;
/// How many texels from an outline distances are recorded.
pub const SPREAD: usize = 8;

/// A letter, and whether it is of the font with a fixed width.
pub type Letter = (char, bool);

/// A letter in the atlas, in texels.
#[derive(Clone, Copy)]
pub struct Slot {
    /// Its top left.
    pub corner: Vec2,
    /// Its width and height.
    pub size: Vec2,
    /// From the pen to its top left.
    pub offset: Vec2,
}

/// The fonts, and the letters that have been used.
pub struct Typeface {
    /// The font for labels, and that of fixed width.
    built_in: [FontRef<'static>; 2],
    /// The font that has each letter, its glyph there, and its width in ems.
    found: RefCell<HashMap<Letter, (Arc<FontRef<'static>>, GlyphId, f32)>>,
    slots: HashMap<Letter, Option<Slot>>,
    atlas: Arc<Vec<u8>>,
}

impl Default for Typeface {
    fn default() -> Self {
        let files = [epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::HACK_REGULAR];
        Self {
            built_in: files.map(|bytes| FontRef::try_from_slice(bytes).expect("the built-in fonts are valid")),
            found: RefCell::default(),
            slots: HashMap::default(),
            atlas: Arc::new(vec![0; ATLAS_SIZE.element_product() as usize]),
        }
    }
}

fn in_ems(font: &FontRef<'_>, units: f32) -> f32 {
    units / font.units_per_em().unwrap_or(1000.0)
}

impl Typeface {
    /// The atlas. It is another allocation whenever it has changed since the last frame.
    pub fn atlas(&self) -> Arc<Vec<u8>> {
        Arc::clone(&self.atlas)
    }

    /// Empties an atlas that is nearly full, as it gets in a script of many letters.
    pub fn make_room(&mut self) {
        if self.slots.len() as u32 * 8 > (ATLAS_SIZE / CELL).element_product() * 7 {
            self.slots.clear();
        }
    }

    fn find(&self, key @ (letter, is_fixed): Letter) -> (Arc<FontRef<'static>>, GlyphId, f32) {
        let look_up = || {
            let own = [is_fixed, !is_fixed].map(|is_fixed| &self.built_in[usize::from(is_fixed)]);
            let of_system =
                || fonts::with(letter).and_then(|(bytes, index)| FontRef::try_from_slice_and_index(bytes, index).ok());
            let font = own
                .into_iter()
                .find(|font| font.glyph_id(letter).0 != 0)
                .cloned()
                .or_else(of_system)
                .unwrap_or_else(|| own[0].clone());
            let glyph = font.glyph_id(letter);
            let width = in_ems(&font, font.h_advance_unscaled(glyph));
            (Arc::new(font), glyph, width)
        };
        self.found.borrow_mut().entry(key).or_insert_with(look_up).clone()
    }

    /// In ems.
    pub fn width(&self, letter: Letter) -> f32 {
        self.find(letter).2
    }

    /// How far `letter` moves the pen on a screen, in points.
    pub fn advance(&self, letter: char, font: Font) -> f32 {
        (self.width((letter, false)) + if font.is_bold { 0.025 } else { 0.01 }) * font.size
    }

    /// The width of `words` on a screen, in points.
    pub fn line_width(&self, words: &str, font: Font) -> f32 {
        words.chars().map(|letter| self.advance(letter, font)).sum()
    }

    /// `None` for a blank, and once the atlas is full.
    pub fn slot(&mut self, letter: Letter) -> Option<Slot> {
        if !self.slots.contains_key(&letter) {
            let slot = self.rasterise(letter);
            self.slots.insert(letter, slot);
        }
        self.slots[&letter]
    }

    fn rasterise(&mut self, letter: Letter) -> Option<Slot> {
        let (font, glyph, _) = self.find(letter);
        let outline = font.outline_glyph(glyph.with_scale(in_ems(&font, font.height_unscaled()) * EM))?;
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
}
