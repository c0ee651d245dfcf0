//! Paints the tiles of a mural, its lens and its axes.

use glam::{Vec2, Vec3};

use super::items::{Answer, Items};
use super::lens::Strip;
use crate::run::text::grouped;
use crate::views::intervals::board::{Board, Patch, card, ems};
use crate::views::palette::{self, Colour};
use crate::views::{Mark, Shape};

const TICK: f32 = 1.5;

pub struct Painter<'a> {
    pub board: Board,
    pub items: &'a dyn Items,
    /// The lit tiles, which glow.
    pub lit: Vec<(Patch, Colour)>,
}

pub fn patch(column: &Strip, row: &Strip) -> Patch {
    Patch::new(column.from, row.from, column.size, row.size)
}

impl Painter<'_> {
    /// Work takes the colour that an item is lit in. All else is dimmed by `dimness`, so that light stands out.
    fn draw_diagram(&mut self, item: usize, patch: Patch, dimness: f32) {
        let ((times, full), light) = (self.items.times(item), self.items.light(item));
        for (band, piece) in Board::stack(patch, times, full) {
            let usual =
                palette::band(band).towards(palette::BACKGROUND, dimness * if band.is_work() { 1.0 } else { 1.2 });
            let mut mark = self.board.mark(piece, light.filter(|_| band.is_work()).unwrap_or(usual));
            if let Some(processor) = self.items.processor(item) {
                mark = mark.of(processor);
            }
            self.board.drawing.add(Shape::Pane, mark);
        }
    }

    /// An item outside the lens.
    pub fn draw_tile(&mut self, item: usize, cell: Patch) {
        let (tile, light) = (cell.grown(-(cell.size.min_element() * 0.09).min(0.25)), self.items.light(item));
        let (times, full) = self.items.times(item);
        if times.total() < full * 0.98 {
            self.board.fill(tile, light.map_or(palette::PLINTH, |light| palette::PLINTH.towards(light, 0.6)));
        }
        self.draw_diagram(item, tile, self.items.dimness(item));
        self.lit.extend(light.map(|light| (tile, light)));
    }

    /// An item in the lens, with its name and its number.
    pub fn draw_card(&mut self, item: usize, cell: Patch) {
        let (face, light) = (cell.grown(-0.25), self.items.light(item));
        match self.items.answer(item) {
            Answer::Processor(processor) => {
                let flat = self.board.mark(face, card(light));
                let solid = Mark::new(flat.centre - Vec3::Z * 0.15, flat.reach.with_z(0.1), flat.colour);
                self.board.drawing.add(Shape::Box, solid.radiant(1.0).of(processor));
            }
            Answer::Target(hint, action) => {
                self.board.fill(face, card(light));
                self.board.target(face, hint, action);
            }
        }
        if let Some(light) = light {
            self.board.frame(face, 8.0, light.faded(0.12));
            self.board.frame(face, 1.8, light);
        }
        let inside = face.grown(-(face.size.y * 0.09).min(1.2));
        let (size, width) = ((inside.size.y * 0.36).min(inside.size.x * 0.135).min(2.8), inside.size.x);
        let ink = if light == Some(palette::OUTLIER) { palette::OUTLIER_TEXT } else { palette::TEXT };
        self.board.write(&self.items.name(item), inside.point(0.0, 0.14), size, width, ink);
        self.board.write(&self.items.figure(item), inside.point(0.0, 0.87), size * 0.92, width, palette::QUIET_TEXT);
        self.draw_diagram(item, Patch { at: inside.point(0.0, 0.39), size: inside.size * Vec2::new(1.0, 0.25) }, 0.0);
    }

    /// The rim of the lens, and the glow of what is lit outside it.
    pub fn finish(&mut self, lens: Option<Patch>) {
        let strength = (0.6 / (self.lit.len().max(1) as f32).sqrt()).max(0.05);
        for &(tile, light) in self.lit.iter().take(400) {
            let glow = Mark::new(self.board.point(tile.point(0.5, 0.5)), Vec3::splat(5.0), light.faded(strength));
            self.board.drawing.add(Shape::Glow, glow);
        }
        if let Some(lens) = lens {
            self.board.frame(lens.grown(0.1), 2.0, palette::POINT);
            self.board.frame(lens.grown(0.1), 9.0, palette::POINT.faded(0.05));
        }
    }

    /// The first item of rows on the left, and along the top what a column adds to it, as far as there is room.
    pub fn draw_axes(&mut self, columns: &[Strip], rows: &[Strip], per_row: usize) {
        let (Some(left), Some(top)) = (columns.first(), rows.first()) else { return };
        let ink = |strip: &Strip| if strip.is_enlarged { palette::TEXT } else { palette::QUIET_TEXT };
        for row in spaced(rows, TICK * 2.2) {
            let at = Vec2::new(left.from - 0.8, row.from + row.size / 2.0);
            self.board.write_up_to(&self.items.tick(row.items.start * per_row), at, TICK, ink(row));
        }
        let has_lanes = self.items.tick(per_row - 1) != grouped(per_row as u64 - 1);
        for column in spaced(columns, TICK * 5.5).filter(|_| !has_lanes) {
            let words = format!("+{}", column.items.start);
            let at = Vec2::new(column.from + column.size.midpoint(ems(&words) * TICK), top.from - TICK * 0.8);
            self.board.write_up_to(&words, at, TICK, ink(column));
        }
    }
}

/// Those of `strips` that are in the lens, and others whose middles are `apart`.
fn spaced(strips: &[Strip], apart: f32) -> impl Iterator<Item = &Strip> {
    let mut last = f32::MIN;
    strips.iter().filter(move |strip| {
        let middle = strip.from + strip.size / 2.0;
        let has_room = strip.is_enlarged || middle - last >= apart;
        last = if has_room { middle } else { last };
        has_room
    })
}
