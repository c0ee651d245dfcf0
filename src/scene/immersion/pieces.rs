//! Pictures in pieces that a GPU can hold, whatever their size.

use glam::UVec2;

use super::sphere::{self, Bend};
use super::{Area, Form, Head, Rig, Sight, matte};
use crate::views::palette::Colour;

/// A part of a picture that is drawn in one go.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// The size to draw it in.
    pub size: UVec2,
    /// What is drawn.
    pub sights: Vec<Sight>,
    pub(super) area: Area,
    pub(super) bend: Option<Bend>,
}

impl Rig {
    /// The pieces of the output with this `index`, of at most `most` pixels a side.
    pub fn pieces(&self, head: &Head, index: usize, most: u32) -> Vec<Piece> {
        if let Form::Sphere(size) = self.form {
            return sphere::pieces(head, size, self.stereo, most);
        }
        let sights = self.sights(head, index);
        let piece = |area: Area| {
            let sights = sights.iter().filter_map(|sight| sight.within(area)).collect();
            Piece { size: area.size(), sights, area, bend: None }
        };
        Area::whole(self.outputs()[index].size).tiles(UVec2::splat(most)).map(piece).collect()
    }
}

impl Piece {
    /// Puts the pixels that were `drawn` for it into a `picture` of this `width`. If they were drawn on nothing in
    /// place of a `stage`, they get straight alpha.
    pub fn paste(&self, drawn: Vec<[u8; 4]>, stage: Option<Colour>, picture: &mut [[u8; 4]], width: u32) {
        let mut pixels = match self.bend {
            Some(bend) => bend.apply(&drawn, self.size, self.area),
            None => drawn,
        };
        if let Some(stage) = stage {
            matte::straighten(&mut pixels, stage);
        }
        let Area { min, max } = self.area;
        let rows = picture.chunks_mut(width as usize).skip(min.y as usize);
        for (row, part) in rows.zip(pixels.chunks(self.area.size().x as usize)) {
            row[min.x as usize..max.x as usize].copy_from_slice(part);
        }
    }
}
