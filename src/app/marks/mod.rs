//! The mark renderer. Marks are records in storage buffers, not entities, and the vertex shader
//! makes their faces. Text is drawn in the same pass, so that pictures keep it.

mod frame;
mod glyphs;
mod painter;
mod pass;
mod pipelines;
mod records;
mod typeface;

use std::sync::Arc;

use self::glyphs::Glyph;
pub(super) use self::painter::{Painter, Target};
pub(super) use self::pass::{Canvas, plugin};
use self::typeface::Typeface;
use crate::scene::immersion::{Head, Rig, Tint};
use crate::scene::{Placed, Shot, Staged, lettering};
use crate::views::{self, Drawing};

/// All that is drawn of one shot, for any eye and any screen.
pub(super) struct Picture {
    pub head: Head,
    pub tint: Tint,
    is_transparent: bool,
    hovered: Option<u32>,
    /// The floor first, then the exhibits.
    drawings: Vec<Staged>,
    glyphs: Vec<Glyph>,
    atlas: Arc<Vec<u8>>,
}

/// Turns shots into pictures.
pub(super) struct Composer {
    typeface: Typeface,
    floor: Arc<Drawing>,
}

impl Default for Composer {
    fn default() -> Self {
        Self { typeface: Typeface::default(), floor: Arc::new(views::floor()) }
    }
}

impl Composer {
    /// The shader lights the `hovered` processor in every exhibit, with no redrawing.
    pub fn picture(&mut self, shot: &Shot, rig: &Rig, hovered: Option<u32>) -> Arc<Picture> {
        let (head, tint, typeface) = (rig.head(shot), rig.tint(shot.theme), &mut self.typeface);
        let floor = (!rig.is_transparent).then(|| (Placed::default(), Arc::clone(&self.floor)));
        let drawings = [floor.as_slice(), &shot.drawings].concat();
        let lettered: Vec<_> = drawings.iter().map(|(placed, drawing)| (*placed, &**drawing)).collect();
        let width_of = |words: &str, font| glyphs::width(typeface, words, font);
        let mut lettering = lettering::arrange(&lettered, shot.subtitle.as_ref(), head, &width_of);
        if rig.is_transparent {
            lettering.drop_backing();
        }
        let mut glyphs = Vec::new();
        typeface.make_room();
        for (placed, drawing) in &drawings {
            glyphs::inscribe(&mut glyphs, typeface, (*placed, &drawing.inscriptions), &head, tint);
        }
        glyphs::set(&mut glyphs, typeface, &lettering, &head, tint);
        let (is_transparent, atlas) = (rig.is_transparent, typeface.atlas());
        Arc::new(Picture { head, tint, is_transparent, hovered, drawings, glyphs, atlas })
    }
}
