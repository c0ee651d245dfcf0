//! Labels, captions and legends.

use glam::Vec3;

use super::Side;
use crate::views::palette::{self, Colour};

/// How a label looks. Where two would overlap, the earlier style stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelStyle {
    /// The name of an axis or a part.
    Name,
    /// On a plate, with a line to its point. It looks for a free side.
    Callout,
    /// A number on an axis.
    Tick,
    /// The name of a mark. It is left out when another mark stands in front of its point.
    Tag,
}

/// Words that follow a point of a drawing, and keep their size on screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// The words.
    pub text: String,
    /// The point.
    pub at: Vec3,
    /// The direction in which the words stand off from it.
    pub away: Vec3,
    /// How far they stand off, in points.
    pub gap: f32,
    /// Whether they begin or end level with the point, as the entries of a list do.
    pub is_flush: bool,
    /// How they look.
    pub style: LabelStyle,
    /// Their colour.
    pub colour: Colour,
    /// They are left out until one unit of the drawing is this many points long on screen.
    pub least_scale: f32,
    /// They are left out unless the eye is on these sides of the middle of the drawing, or of its room.
    pub seen_from: [Option<Side>; 2],
    /// The direction of the axis that they belong to, or zero. They are left out when it is seen end-on.
    pub axis: Vec3,
    /// The processor that they name.
    pub processor: Option<u32>,
}

impl Label {
    /// A label that is always shown, room permitting.
    pub fn new(style: LabelStyle, text: impl Into<String>, at: Vec3, away: Vec3) -> Self {
        let (gap, colour) = match style {
            LabelStyle::Callout => (34.0, palette::TEXT),
            LabelStyle::Name | LabelStyle::Tag => (4.0, palette::TEXT),
            LabelStyle::Tick => (4.0, palette::QUIET_TEXT),
        };
        Self {
            text: text.into(),
            at,
            away,
            gap,
            is_flush: false,
            style,
            colour,
            least_scale: 0.0,
            seen_from: [None; 2],
            axis: Vec3::ZERO,
            processor: None,
        }
    }
}

/// What one colour means, or a note if it has none.
#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    /// The colour.
    pub swatch: Option<Colour>,
    /// Its meaning.
    pub text: String,
}

impl LegendEntry {
    /// The meaning of `colour`.
    pub fn new(colour: Colour, text: impl Into<String>) -> Self {
        Self { swatch: Some(colour), text: text.into() }
    }

    /// Words with no colour.
    pub fn note(text: impl Into<String>) -> Self {
        Self { swatch: None, text: text.into() }
    }
}

/// The words above and below a drawing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    /// What the view is.
    pub title: String,
    /// Sentences under the title.
    pub lines: Vec<(String, Colour)>,
    /// What the colours mean.
    pub legend: Vec<LegendEntry>,
    /// Where the user is among many rooms, from the top floor down.
    pub map: Vec<MapFloor>,
}

/// One floor of a map.
#[derive(Clone, Debug, PartialEq)]
pub struct MapFloor {
    /// Its name.
    pub name: String,
    /// Whether the user is on it.
    pub is_here: bool,
    /// The colour of each room, in rows from the back.
    pub rooms: Vec<Vec<Colour>>,
}
/// A line of text in a font of fixed width that lies on a surface, and grows and turns with it. It is left out where
/// it would be too small to read, or is seen from behind.
#[derive(Clone, Debug, PartialEq)]
pub struct Inscription {
    /// The words.
    pub text: String,
    /// The left end of the line, halfway up. It should stand about 0.05 off a solid surface.
    pub at: Vec3,
    /// One em along the line.
    pub along: Vec3,
    /// One em up.
    pub up: Vec3,
    /// Its colour.
    pub colour: Colour,
    /// It is cut off after this many ems.
    pub room: f32,
}

impl Inscription {
    /// The width of a letter, in ems.
    pub const LETTER: f32 = 0.602;

    /// The width of `text` in ems. East Asian letters take a whole one.
    pub fn width(text: &str) -> f32 {
        text.chars().map(|letter| if letter >= '\u{2e80}' { 1.0 } else { Self::LETTER }).sum()
    }

    /// A line that faces the front, with ems of `size`, in a `width` of room.
    pub fn upright(text: impl Into<String>, at: Vec3, size: f32, width: f32, colour: Colour) -> Self {
        Self { text: text.into(), at, along: Vec3::X * size, up: Vec3::Y * size, colour, room: width / size }
    }
}
