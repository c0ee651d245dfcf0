//! Puts captions and labels on the screen so that none overlaps another.

mod captions;
mod card;
mod labels;
mod map;
mod subtitle;

use glam::{Vec2, Vec3};

pub use self::subtitle::Subtitle;
use super::immersion::Head;
use super::{Lens, Placed};
use crate::views::Drawing;
use crate::views::palette::{self, Colour};

const SMALL: Font = Font { size: 13.0, is_bold: false };

/// The size of text in points, and its weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    /// The height of an em.
    pub size: f32,
    /// Whether it is heavier.
    pub is_bold: bool,
}

impl Font {
    /// The height of a line.
    pub fn line_height(self) -> f32 {
        (self.size * 1.3).round()
    }

    /// From the top of a line to where its letters stand.
    pub fn baseline(self) -> f32 {
        self.line_height() / 2.0 + self.size * 0.35
    }
}

/// A rectangle on the screen, in points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// Its top left.
    pub min: Vec2,
    /// Its bottom right.
    pub max: Vec2,
}

impl Rect {
    fn around(centre: Vec2, size: Vec2) -> Self {
        Self { min: centre - size / 2.0, max: centre + size / 2.0 }
    }

    fn at(min: Vec2, size: Vec2) -> Self {
        Self { min, max: min + size }
    }

    fn grown(self, by: Vec2) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    fn area(self) -> f32 {
        (self.max - self.min).max(Vec2::ZERO).element_product()
    }

    fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the two share any area.
    pub fn overlaps(self, other: Self) -> bool {
        self.within(other).area() > 0.0
    }
}

/// One line of text at its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// The words.
    pub words: String,
    /// The room that they take.
    pub rect: Rect,
    /// Their font.
    pub font: Font,
    /// Their colour.
    pub colour: Colour,
    /// The point of the world that they follow, if they are a label.
    pub anchor: Option<Vec3>,
}

/// All that is drawn flat over the world.
#[derive(Debug, Default)]
pub struct Lettering {
    /// The plates and leader lines of labels, with the points that they follow. They go under all else.
    pub anchored: Vec<(Rect, Colour, Vec3)>,
    /// Other plates, and swatches, which go under the text.
    pub patches: Vec<(Rect, Colour)>,
    /// The text.
    pub texts: Vec<Text>,
}

impl Lettering {
    /// Takes away the plates that only dim what is behind captions.
    pub fn drop_backing(&mut self) {
        self.patches.retain(|(_, colour)| colour.faded(1.0) != palette::BACKGROUND);
    }
}

struct Typesetter<'a> {
    head: &'a Head,
    lens: &'a Lens,
    screen: Rect,
    width_of: &'a dyn Fn(&str, Font) -> f32,
    taken: Vec<Rect>,
    lettering: Lettering,
}

/// Letters `exhibits` for a `viewer` or a lens, with a `subtitle` below the free part. `width_of` measures text.
pub fn arrange(
    exhibits: &[(Placed, &Drawing)],
    subtitle: Option<&Subtitle>,
    viewer: impl Into<Head>,
    width_of: &dyn Fn(&str, Font) -> f32,
) -> Lettering {
    let head @ Head { lens, .. } = &viewer.into();
    let screen = Rect { min: lens.viewport.min, max: lens.viewport.max };
    let mut setter = Typesetter { head, lens, screen, width_of, taken: Vec::new(), lettering: Lettering::default() };
    // From inside one exhibit, the words of the others would only be in the way.
    let entered = exhibits.iter().position(|(_, drawing)| drawing.is_entered());
    let exhibits = entered.map_or(exhibits, |index| &exhibits[index..=index]);
    setter.set_captions(exhibits);
    if head.is_surrounded {
        setter.set_card(subtitle);
    } else if let [(_, drawing)] = exhibits {
        setter.set_map(&drawing.caption.map);
    }
    setter.set_labels(exhibits);
    if let Some(subtitle) = subtitle.filter(|_| !head.is_surrounded) {
        setter.set_subtitle(subtitle);
    }
    setter.lettering
}

impl Typesetter<'_> {
    fn size_of(&self, words: &str, font: Font) -> Vec2 {
        Vec2::new((self.width_of)(words, font), font.line_height())
    }

    /// `words` in lines of at most `width`, unless one word is wider.
    fn wrapped<'w>(&self, mut words: &'w str, font: Font, width: f32) -> Vec<&'w str> {
        let mut lines = Vec::new();
        while !words.is_empty() {
            // A number stays with its unit.
            let may_end = |&end: &usize| !words[..end].ends_with(|last: char| last.is_ascii_digit());
            let ends = || words.match_indices(' ').map(|(end, _)| end).filter(may_end).chain([words.len()]);
            let fitting = ends().take_while(|&end| (self.width_of)(&words[..end], font) <= width);
            let (line, rest) = words.split_at(fitting.last().or(ends().next()).unwrap_or(words.len()));
            lines.push(line);
            words = rest.trim_start();
        }
        lines
    }

    fn write(&mut self, words: &str, top_left: Vec2, font: Font, colour: Colour) -> Rect {
        let rect = Rect::at(top_left, self.size_of(words, font));
        self.lettering.texts.push(Text { words: words.to_owned(), rect, font, colour, anchor: None });
        rect
    }
}
