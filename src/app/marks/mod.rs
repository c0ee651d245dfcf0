//! The mark renderer. Marks are records in storage buffers, not entities, and the vertex shader
//! makes their faces. Text is drawn in the same pass, so that pictures keep it.

mod glyphs;
mod pass;
mod pipelines;

use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};

use self::glyphs::Glyph;
use crate::scene::typeface::Typeface;
use crate::scene::{Lens, Placed, Shot, Staged, lettering};
use crate::views::{self, Drawing};

/// All that the render world needs for one frame.
#[derive(Resource, Clone, ExtractResource)]
pub(super) struct Picture {
    lens: Lens,
    pixels_per_point: f32,
    hovered: Option<u32>,
    /// The floor first, then the exhibits.
    drawings: Vec<Staged>,
    glyphs: Vec<Glyph>,
    atlas: Arc<Vec<u8>>,
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((ExtractResourcePlugin::<Picture>::default(), pass::plugin));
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
    pub fn picture(&mut self, shot: &Shot, pixels_per_point: f32, hovered: Option<u32>) -> Picture {
        let (lens, typeface) = (Lens::new(shot.pose, shot.viewport), &mut self.typeface);
        let drawings = [&[(Placed::default(), Arc::clone(&self.floor))], &shot.drawings[..]].concat();
        let lettered: Vec<_> = drawings.iter().map(|(placed, drawing)| (*placed, &**drawing)).collect();
        let width_of = |words: &str, font| typeface.line_width(words, font);
        let lettering = lettering::arrange(&lettered, shot.subtitle.as_ref(), &lens, &width_of);
        let mut glyphs = Vec::new();
        typeface.make_room();
        for (placed, drawing) in &drawings {
            glyphs::inscribe(&mut glyphs, typeface, (*placed, &drawing.inscriptions), &lens, pixels_per_point);
        }
        glyphs::set(&mut glyphs, typeface, &lettering, &lens, pixels_per_point);
        Picture { lens, pixels_per_point, hovered, drawings, glyphs, atlas: typeface.atlas() }
    }
}
