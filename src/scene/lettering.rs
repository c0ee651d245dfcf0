//! Puts captions and labels on the screen so that none overlaps another.

use glam::{Vec2, Vec3};

use super::{Lens, Placed};
use crate::views::palette::{self, Colour};
use crate::views::{Caption, Drawing, Label, LabelStyle};

const EDGE: Vec2 = Vec2::new(24.0, 16.0);
/// A caption is left out rather than squeezed below this width.
const NARROWEST_CAPTION: f32 = 210.0;
const TITLE: Font = Font { size: 21.0, is_bold: true };
const BODY: Font = Font { size: 14.0, is_bold: false };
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
}

/// All that is drawn flat over the world.
#[derive(Debug, Default)]
pub struct Lettering {
    /// Plates, swatches and leader lines, which go under the text.
    pub patches: Vec<(Rect, Colour)>,
    /// The text.
    pub texts: Vec<Text>,
}

struct Typesetter<'a> {
    lens: &'a Lens,
    screen: Rect,
    width_of: &'a dyn Fn(&str, Font) -> f32,
    taken: Vec<Rect>,
    lettering: Lettering,
}

/// Letters `exhibits` as seen through `lens`. `width_of` measures text.
pub fn arrange(exhibits: &[(Placed, &Drawing)], lens: &Lens, width_of: &dyn Fn(&str, Font) -> f32) -> Lettering {
    let screen = Rect { min: lens.viewport.min, max: lens.viewport.max };
    let mut setter = Typesetter { lens, screen, width_of, taken: Vec::new(), lettering: Lettering::default() };
    for (caption, left, right) in setter.caption_columns(exhibits) {
        setter.set_heading(caption, left, right);
        setter.set_legend(caption, left, right);
    }
    for style in [LabelStyle::Callout, LabelStyle::Name, LabelStyle::Tick, LabelStyle::Tag] {
        for (placed, drawing) in exhibits {
            let eye = placed.transform.inverse().transform_point3(lens.pose.eye());
            let faces_eye =
                |label: &&Label| label.seen_from.iter().flatten().all(|side| side.holds(eye, placed.bounds.centre()));
            for label in drawing.labels.iter().filter(|label| label.style == style).filter(faces_eye) {
                let is_hidden = || {
                    let (direction, distance) = (label.at - eye).normalize_and_length();
                    drawing.pick(eye, direction, 0.0).is_some_and(|(_, first)| first < distance - 0.05)
                };
                setter.set_label(label, placed, is_hidden);
            }
        }
    }
    setter.lettering
}

impl Typesetter<'_> {
    /// The part of the screen that an exhibit covers.
    fn footprint(&self, placed: &Placed) -> Rect {
        let projected = placed.corners().map(|corner| self.lens.project(corner));
        let points = || projected.iter().flatten().map(|&(point, _)| point);
        let rect = Rect { min: points().fold(Vec2::MAX, Vec2::min), max: points().fold(Vec2::MIN, Vec2::max) };
        let is_partly_behind = (1..projected.len()).contains(&points().count());
        if is_partly_behind && rect.overlaps(self.screen) { self.screen } else { rect.within(self.screen) }
    }

    /// Each caption stands in a column over its exhibit. Where they crowd, the largest exhibit wins.
    fn caption_columns<'d>(&self, exhibits: &[(Placed, &'d Drawing)]) -> Vec<(&'d Caption, f32, f32)> {
        let (first, last) = (self.screen.min.x + EDGE.x, self.screen.max.x - EDGE.x);
        let titled = exhibits.iter().filter(|(_, drawing)| !drawing.caption.title.is_empty());
        let mut seen: Vec<_> = titled.map(|(placed, drawing)| (self.footprint(placed), &drawing.caption)).collect();
        seen.sort_by(|a, b| b.0.area().total_cmp(&a.0.area()));
        let mut columns: Vec<(&Caption, f32, f32)> = Vec::new();
        for &(rect, caption) in seen.iter().filter(|(rect, _)| rect.area() > seen[0].0.area() * 0.08) {
            let left = rect.min.x.min(last - NARROWEST_CAPTION).max(first);
            if columns.iter().all(|column| (column.1 - left).abs() >= NARROWEST_CAPTION + EDGE.x) {
                columns.push((caption, left, last));
            }
        }
        columns.sort_by(|a, b| a.1.total_cmp(&b.1));
        for index in 1..columns.len() {
            columns[index - 1].2 = columns[index].1 - EDGE.x;
        }
        if let Some(leftmost) = columns.first_mut() {
            leftmost.1 = first;
        }
        columns
    }

    fn size_of(&self, words: &str, font: Font) -> Vec2 {
        Vec2::new((self.width_of)(words, font), font.line_height())
    }

    fn write(&mut self, words: &str, top_left: Vec2, font: Font, colour: Colour) -> Rect {
        let rect = Rect::at(top_left, self.size_of(words, font));
        self.lettering.texts.push(Text { words: words.to_owned(), rect, font, colour });
        rect
    }

    /// Claims the room of a caption, and dims what flies behind it.
    fn back(&mut self, rect: Rect) {
        let rect = rect.grown(Vec2::new(10.0, 6.0));
        self.lettering.patches.insert(0, (rect, palette::BACKGROUND.faded(0.9)));
        self.taken.push(rect);
    }

    fn set_heading(&mut self, caption: &Caption, left: f32, right: f32) {
        let mut block = self.write(&caption.title, Vec2::new(left, self.screen.min.y + EDGE.y), TITLE, palette::TEXT);
        for (sentence, colour) in &caption.lines {
            let mut rest = sentence.as_str();
            while !rest.is_empty() {
                let ends = || rest.match_indices(' ').map(|(end, _)| end).chain([rest.len()]);
                let fitting = ends().take_while(|&end| (self.width_of)(&rest[..end], BODY) <= right - left);
                let (line, after) = rest.split_at(fitting.last().or(ends().next()).unwrap_or(rest.len()));
                block.max = block.max.max(self.write(line, Vec2::new(left, block.max.y + 1.0), BODY, *colour).max);
                rest = after.trim_start();
            }
        }
        self.back(block);
    }

    fn set_legend(&mut self, caption: &Caption, left: f32, right: f32) {
        const SWATCH: f32 = 16.0;
        let (mut pen, mut widest) = (Vec2::ZERO, 0.0_f32);
        let mut offsets = Vec::new();
        for entry in &caption.legend {
            let width = (self.width_of)(&entry.text, SMALL) + entry.swatch.map_or(0.0, |_| SWATCH);
            if pen.x > 0.0 && pen.x + width > right - left {
                pen = Vec2::new(0.0, pen.y + SMALL.line_height() + 2.0);
            }
            offsets.push(pen);
            widest = widest.max(pen.x + width);
            pen.x += width + 16.0;
        }
        let size = Vec2::new(widest, pen.y + SMALL.line_height());
        let corner = Vec2::new(left, self.screen.max.y - EDGE.y - size.y);
        self.back(Rect::at(corner, size));
        for (entry, offset) in caption.legend.iter().zip(offsets) {
            let mut at = corner + offset;
            if let Some(colour) = entry.swatch {
                self.lettering.patches.push((Rect::at(at + Vec2::Y * 3.0, Vec2::splat(11.0)), colour));
                at.x += SWATCH;
            }
            self.write(&entry.text, at, SMALL, entry.swatch.map_or(palette::QUIET_TEXT, |_| palette::TEXT));
        }
    }

    fn set_label(&mut self, label: &Label, placed: &Placed, is_hidden: impl Fn() -> bool) -> Option<()> {
        let project = |point: Vec3| self.lens.project(placed.transform.transform_point3(point));
        let (anchor, scale) = project(label.at)?;
        let is_on_screen = anchor.cmpge(self.screen.min).all() && anchor.cmple(self.screen.max).all();
        if !is_on_screen || scale * placed.scale() < label.least_scale || label.style == LabelStyle::Tag && is_hidden()
        {
            return None;
        }
        let (font, padding) = match label.style {
            LabelStyle::Callout => (Font { is_bold: true, ..SMALL }, Vec2::new(7.0, 3.0)),
            LabelStyle::Name => (Font { is_bold: true, ..SMALL }, Vec2::new(2.0, -1.0)),
            LabelStyle::Tick | LabelStyle::Tag => (Font { size: 12.0, ..SMALL }, Vec2::new(2.0, -2.0)),
        };
        let size = self.size_of(&label.text, font) + padding * 2.0;
        let beside = |direction: Vec2, gap: f32| {
            let clearance = (size / 2.0 / direction.abs()).min_element().midpoint(direction.abs().dot(size / 2.0));
            Rect::around(anchor + direction * (gap + clearance), size)
        };
        let places = if label.style == LabelStyle::Callout {
            let stands = [(Vec2::NEG_Y, 1.0), (Vec2::NEG_Y, 2.0), (Vec2::Y, 1.0), (Vec2::X, 1.0), (Vec2::NEG_X, 1.0)];
            stands.map(|(direction, length)| beside(direction, label.gap * length)).to_vec()
        } else {
            let direction = (project(label.at + label.away * 0.5)?.0 - anchor).normalize_or(Vec2::Y);
            vec![beside(direction, label.gap)]
        };
        let is_free =
            |rect: &Rect| rect.within(self.screen) == *rect && !self.taken.iter().any(|taken| taken.overlaps(*rect));
        let rect = places.into_iter().find(is_free)?;
        self.taken.push(rect);
        if label.style == LabelStyle::Callout {
            let touch = anchor.clamp(rect.min, rect.max);
            let leader = Rect { min: anchor.min(touch), max: anchor.max(touch) }.grown(Vec2::splat(0.6));
            let plate = [(rect.grown(Vec2::ONE), label.colour), (rect, palette::BACKGROUND)];
            self.lettering.patches.extend([(leader, label.colour)].into_iter().chain(plate));
        }
        self.write(&label.text, rect.min + padding, font, label.colour);
        Some(())
    }
}
