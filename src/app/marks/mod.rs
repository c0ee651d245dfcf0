//! The mark renderer. Marks are records in storage buffers, not entities, and the vertex shader
//! makes their faces. Text is drawn in the same pass, so that pictures keep it.

mod glyphs;
mod pass;
mod pipelines;
mod typeface;

use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};

use self::glyphs::Glyph;
use self::typeface::Typeface;
use super::camera::Eye;
use super::exhibits::Exhibited;
use super::{Screen, Step};
use crate::scene::{Lens, Placed, lettering};
use crate::views::{self, Drawing};

/// The processor under the pointer. The shader lights it in every exhibit, with no redrawing.
#[derive(Resource, Default)]
pub(super) struct Hovered(pub Option<u32>);

/// All that the render world needs for one frame.
#[derive(Resource, Clone, ExtractResource)]
struct Picture {
    lens: Lens,
    pixels_per_point: f32,
    hovered: Option<u32>,
    /// The floor first, then the exhibits.
    drawings: Vec<(Placed, Arc<Drawing>)>,
    glyphs: Vec<Glyph>,
    atlas: Arc<Vec<u8>>,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Hovered>()
        .add_plugins((ExtractResourcePlugin::<Picture>::default(), pass::plugin))
        .add_systems(Last, compose.in_set(Step::Compose));
}

fn compose(
    mut commands: Commands,
    mut typeface: Local<Typeface>,
    mut floor: Local<Option<Arc<Drawing>>>,
    eye: Single<&Eye>,
    screen: Res<Screen>,
    hovered: Res<Hovered>,
    exhibits: Query<&Exhibited>,
) {
    let lens = Lens::new(eye.pose, screen.viewport);
    let in_order = exhibits.iter().sort_by_key::<&Exhibited, _>(|exhibited| exhibited.index);
    let mut drawings = vec![(Placed::default(), Arc::clone(floor.get_or_insert_with(|| Arc::new(views::floor()))))];
    drawings.extend(in_order.map(|exhibited| (exhibited.placed, Arc::clone(&exhibited.drawing))));

    let lettered: Vec<_> = drawings.iter().map(|(placed, drawing)| (*placed, &**drawing)).collect();
    let lettering = lettering::arrange(&lettered, &lens, &|words, font| glyphs::width(&typeface, words, font));
    let mut glyphs = Vec::new();
    typeface.make_room();
    for (placed, drawing) in &drawings {
        glyphs::inscribe(&mut glyphs, &mut typeface, (*placed, &drawing.inscriptions), &lens, screen.pixels_per_point);
    }
    glyphs::set(&mut glyphs, &mut typeface, &lettering, &lens, screen.pixels_per_point);
    let (pixels_per_point, atlas) = (screen.pixels_per_point, typeface.atlas());
    commands.insert_resource(Picture { lens, pixels_per_point, hovered: hovered.0, drawings, glyphs, atlas });
}
