//! The model's one texture, which is white with an opacity. A row of fades is at its top. Under it are the letters,
//! plain on the left and bold on the right.

use std::io;

use glam::{UVec2, Vec2};

use crate::scene::typeface::{ATLAS_SIZE, Letter, SPREAD, Slot, Typeface};

/// The side of a fade, in texels.
const CELL: u32 = 64;
/// How far the outlines of plain and bold letters move outwards, in texels.
const WEIGHTS: [f32; 2] = [0.45, 1.0];

/// How a face fades from its middle to its rim.
#[derive(Clone, Copy)]
pub(super) enum Fade {
    None,
    Soft,
    Spark,
    Glow,
}

impl Fade {
    const ALL: [Self; 4] = [Self::None, Self::Soft, Self::Spark, Self::Glow];

    /// Cells are a cell apart, so that they do not mix in a smaller copy of the texture.
    fn middle(self) -> Vec2 {
        Vec2::new(f32::from(self as u8) * 2.0 + 0.5, 0.5) * CELL as f32
    }

    /// The place in the texture of a point of the face, from -1 to 1.
    pub fn texel(self, point: Vec2) -> Vec2 {
        if matches!(self, Self::None) { self.middle() } else { self.middle() + point * CELL as f32 / 2.0 }
    }

    fn opacity(self, texel: Vec2) -> f32 {
        let radius = (texel.distance(self.middle()) * 2.0 / CELL as f32).min(1.0);
        match self {
            Self::None => f32::from(radius < 1.0),
            Self::Soft => (1.0 - radius * radius).powi(2),
            Self::Spark => (1.0 - radius * radius).powi(3),
            Self::Glow => (1.0 - radius).powi(2),
        }
    }
}

#[derive(Default)]
pub(super) struct Texture {
    pub typeface: Typeface,
    /// How many rows of the typeface's atlas are in use.
    rows: u32,
}

impl Texture {
    /// Where `letter` lies in this texture, unless it is blank.
    pub fn slot(&mut self, letter: Letter, is_bold: bool) -> Option<Slot> {
        let slot = self.typeface.slot(letter)?;
        self.rows = self.rows.max((slot.corner.y + slot.size.y) as u32);
        Some(Slot { corner: slot.corner + UVec2::new(ATLAS_SIZE.x * u32::from(is_bold), CELL).as_vec2(), ..slot })
    }

    /// Its size, and its file.
    pub fn png(&self) -> io::Result<(Vec2, Vec<u8>)> {
        let size = UVec2::new(ATLAS_SIZE.x * 2, (CELL + self.rows).next_power_of_two());
        let mut opacities = Vec::with_capacity(size.element_product() as usize);
        for (y, x) in (0..CELL).flat_map(|y| (0..size.x).map(move |x| (y, x))) {
            let fade = Fade::ALL.get((x / CELL / 2) as usize);
            opacities.push(fade.map_or(0.0, |fade| fade.opacity(UVec2::new(x, y).as_vec2() + 0.5)));
        }
        for distances in self.typeface.atlas().chunks(ATLAS_SIZE.x as usize).take(self.rows as usize) {
            let inside = |&distance: &u8| (f32::from(distance) / 255.0 - 0.5) * 2.0 * SPREAD as f32;
            opacities
                .extend(WEIGHTS.iter().flat_map(|weight| distances.iter().map(move |it| inside(it) + weight + 0.5)));
        }
        opacities.resize(size.element_product() as usize, 0.0);
        let texels: Vec<_> = opacities.into_iter().flat_map(|opacity| [255, (opacity * 255.0).round() as u8]).collect();

        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, size.x, size.y);
        encoder.set_color(png::ColorType::GrayscaleAlpha);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&texels)?;
        writer.finish()?;
        Ok((size.as_vec2(), file))
    }
}
