//! An upright board for flat diagrams and their words. Places are from its top left, with y downwards.
//!
//! It draws panes and no solids, so that scrolling does not set off an eased change that hides the words.

use glam::{Vec2, Vec3};

use super::Code;
use crate::analysis::{BandSeconds, Cost};
use crate::run::Band;
use crate::run::text::elided;
use crate::views::palette::{self, Colour};
use crate::views::{Aabb, Action, Drawing, Inscription, Look, Mark, Shape, Target};

/// It fills a wide picture.
pub const FULL: Vec2 = Vec2::new(168.0, 76.0);
pub const LOOK: Look = Look::FRONT;
pub const IMBALANCE_NOTE: &str = "red line: imbalance, the work if all were as slow as the slowest";
/// Anything narrower would be under half a pixel.
const THINNEST: f32 = 0.06;

/// A rectangle on the board.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub at: Vec2,
    pub size: Vec2,
}

impl Patch {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { at: Vec2::new(x, y), size: Vec2::new(width, height) }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { at: self.at - by, size: self.size + 2.0 * by }
    }

    /// The piece that begins at a share `from` of its width, and has a `share` of it.
    pub fn part(self, from: f32, share: f32) -> Self {
        Self::new(self.at.x + self.size.x * from, self.at.y, self.size.x * share, self.size.y)
    }

    /// The point at these shares of its width and height.
    pub fn point(self, across: f32, down: f32) -> Vec2 {
        self.at + self.size * Vec2::new(across, down)
    }
}

/// The width of `text` in ems. The letters of East Asian scripts are square.
pub fn ems(text: &str) -> f32 {
    text.chars().map(|letter| if letter < '\u{2e80}' { Inscription::LETTER } else { 1.0 }).sum()
}

/// `text`, cut in its middle to about so many `room` ems.
pub fn fitted(text: &str, room: f32) -> String {
    let per_letter = ems(text) / text.chars().count().max(1) as f32;
    elided(text, ((room / per_letter.max(Inscription::LETTER)) as usize).max(4) - 1)
}

/// The colour of the card behind something that has this `light`.
pub fn card(light: Option<Colour>) -> Colour {
    light.map_or(palette::PLINTH, |light| palette::PLINTH.towards(light, 0.16))
}

pub struct Board {
    size: Vec2,
    pub drawing: Drawing,
}

impl Board {
    pub fn new(size: Vec2) -> Self {
        Self { size, drawing: Drawing::default() }
    }

    pub fn bounds(size: Vec2) -> Aabb {
        Aabb::standing(size.extend(2.0))
    }

    pub fn point(&self, at: Vec2) -> Vec3 {
        Vec3::new(at.x - self.size.x / 2.0, self.size.y - at.y, 0.0)
    }

    pub fn mark(&self, patch: Patch, colour: Colour) -> Mark {
        Mark::new(self.point(patch.point(0.5, 0.5)), (patch.size / 2.0).extend(0.0), colour)
    }

    /// Later patches cover earlier ones.
    pub fn fill(&mut self, patch: Patch, colour: Colour) {
        if patch.size.min_element() >= THINNEST {
            self.drawing.add(Shape::Pane, self.mark(patch, colour));
        }
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, colour: Colour) {
        self.drawing.add(Shape::Line, Mark::line(self.point(from), self.point(to), width, colour));
    }

    pub fn frame(&mut self, patch: Patch, width: f32, colour: Colour) {
        let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)].map(|(x, y)| patch.point(x, y));
        corners.windows(2).for_each(|ends| self.line(ends[0], ends[1], width, colour));
    }

    /// A card, with an edge and a halo if it has a `light`.
    pub fn card(&mut self, patch: Patch, light: Option<Colour>) {
        if let Some(light) = light {
            for (reach, opacity) in [(0.9, 0.015), (0.6, 0.03), (0.3, 0.06)] {
                self.fill(patch.grown(reach), light.faded(opacity));
            }
            self.frame(patch, 1.4, light);
        }
        self.fill(patch, card(light));
    }

    /// Writes from `at` on, within `width`, and returns where the words end.
    pub fn write(&mut self, text: &str, at: Vec2, size: f32, width: f32, colour: Colour) -> f32 {
        let text = if ems(text) * size > width + 0.01 { fitted(text, width / size) } else { text.to_owned() };
        let end = at.x + ems(&text) * size;
        self.drawing.inscriptions.push(Inscription::upright(
            text,
            self.point(at).with_z(0.05),
            size,
            width + size,
            colour,
        ));
        end
    }

    /// Writes words that end at `at`, and returns where they begin.
    pub fn write_up_to(&mut self, text: &str, at: Vec2, size: f32, colour: Colour) -> f32 {
        let width = ems(text) * size;
        self.write(text, at - Vec2::X * width, size, width, colour);
        at.x - width
    }

    pub fn target(&mut self, patch: Patch, hint: String, action: Action) {
        let bounds =
            Mark::new(self.point(patch.point(0.5, 0.5)), (patch.size / 2.0).extend(0.01), palette::CLEAR).bounds();
        self.drawing.targets.push(Target { bounds, hint, action });
    }

    /// Each band of `times` with its piece of `patch`, whose width stands for `full` seconds.
    pub fn stack(patch: Patch, times: BandSeconds, full: f64) -> impl Iterator<Item = (Band, Patch)> {
        let pieces = times.each().scan(0.0, move |end: &mut f32, (band, time)| {
            let (from, share) = (*end, ((time / full) as f32).min(1.0 - *end));
            *end += share;
            Some((band, patch.part(from, share)))
        });
        pieces.filter(|(_, piece)| piece.size.x >= THINNEST)
    }

    /// The interval diagram of `cost`, and under it its imbalance, which goes on from where its work ends.
    pub fn diagram(&mut self, patch: Patch, cost: &Cost, code: &Code) {
        let bar = Patch { size: patch.size * Vec2::new(1.0, 0.74), ..patch };
        if cost.time() > 0.0 {
            self.fill(Patch { size: bar.size.with_x(0.15), ..bar }, palette::band(cost.inclusive.main_band()));
        }
        for (band, piece) in Self::stack(bar, cost.inclusive, code.full) {
            self.fill(piece, palette::band(band));
        }
        let (work, line) = (code.share(cost.inclusive.work()), patch.size * Vec2::new(1.0, 0.18));
        let under = Patch { at: patch.point(0.0, 0.82), size: line };
        self.fill(under.part(work, code.share(cost.imbalance()).min(1.0 - work)), palette::OUTLIER);
    }
}
