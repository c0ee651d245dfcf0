//! What all views of source text draw: paper, lines, diagrams and captions.

use glam::{Vec2, Vec3};

use super::library::Line;
use super::listing::{Listing, brief};
use crate::run::text::{elided, printable};
use crate::run::time::rounded;
use crate::run::{Band, BandTimes};
use crate::views::palette::{self, Colour};
use crate::views::{Aabb, Action, Caption, Drawing, Inputs, Inscription, LegendEntry, Mark, Shape, Target};

/// How far writing and shading stand off the paper.
pub(super) const INK: f32 = 0.12;
const SHADE: f32 = 0.05;

/// A rectangle in the plane z = 0.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub top_left: Vec2,
    pub size: Vec2,
}

impl Area {
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { top_left: Vec2::new(left, top), size: Vec2::new(width, height) }
    }

    /// The part that begins `left` further right and `down` lower.
    pub fn part(self, left: f32, down: f32, width: f32, height: f32) -> Self {
        Self::new(self.top_left.x + left, self.top_left.y - down, width, height)
    }

    /// The box over it from `back` to `front`.
    pub fn solid(self, back: f32, front: f32) -> Aabb {
        let Self { top_left: Vec2 { x, y }, size } = self;
        Aabb { min: Vec3::new(x, y - size.y, back), max: Vec3::new(x + size.x, y, front) }
    }

    pub fn mark(self, back: f32, front: f32, colour: Colour) -> Mark {
        let bounds = self.solid(back, front);
        Mark::new(bounds.centre(), (bounds.max - bounds.min) / 2.0, colour)
    }

    pub fn paper(self, drawing: &mut Drawing) {
        drawing.add(Shape::Box, self.mark(-0.5, 0.0, palette::PAPER).radiant(1.0));
    }

    pub fn shade(self, drawing: &mut Drawing, colour: Colour) {
        drawing.add(Shape::Pane, self.mark(SHADE, SHADE, colour));
    }

    /// Writes `text` along its middle, in ems of `size`.
    pub fn write(self, drawing: &mut Drawing, text: impl Into<String>, size: f32, colour: Colour) {
        let at = (self.top_left - Vec2::Y * self.size.y / 2.0).extend(INK);
        drawing.inscriptions.push(Inscription::upright(text, at, size, self.size.x, colour));
    }

    pub fn write_line(self, drawing: &mut Drawing, line: &Line, size: f32) {
        let mut left = 0.0;
        for (kind, text) in &line.runs {
            self.part(left, 0.0, self.size.x - left, self.size.y).write(drawing, text, size, kind.colour());
            left += Inscription::width(text) * size;
        }
    }

    /// The part of it that the letters of `line` cover, if it has room for so many `columns`.
    pub fn silhouette(self, line: &Line, columns: usize) -> Option<Self> {
        let [from, to] =
            [line.indent, line.length].map(|column| self.size.x * (column as f32 / columns as f32).min(1.0));
        (to > from).then(|| self.part(from, self.size.y * 0.2, to - from, self.size.y * 0.6))
    }

    /// Its parts for the bands of `times`, from the left, where its whole width is `full`.
    pub fn split(self, times: BandTimes, full: i64) -> impl Iterator<Item = (Self, Band)> {
        let mut left = 0.0;
        times.each().filter(|(_, time)| *time > 0).map(move |(band, time)| {
            let width = self.size.x * (time as f64 / full.max(1) as f64) as f32;
            left += width;
            (self.part(left - width, 0.0, width, self.size.y), band)
        })
    }

    pub fn answer(self, drawing: &mut Drawing, hint: String, action: Action) {
        drawing.targets.push(Target { bounds: self.solid(0.0, INK), hint, action });
    }
}

/// The shade of a line whose part has `own` time, from dark to light as in ParJava. It has the hue of no band.
pub(super) fn heat(own: i64, most: i64) -> Colour {
    Colour([0x2c, 0x38, 0x58, 0xff]).towards(Colour([0xff, 0xe9, 0xd0, 0xff]), (own as f64 / most.max(1) as f64) as f32)
}

impl Listing {
    pub(super) fn most_own(&self) -> i64 {
        self.times.iter().map(|time| time.own).max().unwrap_or(0)
    }

    pub(super) fn most_in_all(&self) -> i64 {
        self.times.iter().map(|time| time.all.total()).max().unwrap_or(0)
    }

    /// The shade of the line with this index, at a `strength` that grows with its time.
    pub(super) fn shade(&self, line: usize, strength: f32) -> Option<Colour> {
        let (own, most) = (self.times[self.owners[line]?].own, self.most_own());
        Some(heat(own, most).faded(strength * (0.35 + 0.65 * (own as f64 / most.max(1) as f64) as f32)))
    }

    pub(super) fn hint(&self, part: usize, inputs: &Inputs<'_>) -> String {
        let (name, time) = (inputs.subject.run.catalog().interval_name(self.parts[part].interval), self.times[part]);
        format!(
            "{}\n{}, of which {} on these lines\nClick to choose it",
            elided(name, 120),
            rounded(time.all.total()),
            rounded(time.own)
        )
    }

    /// Says on `area` why there is no text.
    pub(super) fn explain_absence(&self, drawing: &mut Drawing, area: Area) {
        let heading = format!("{} cannot be shown.", brief(&self.file));
        for (row, sentence) in [&heading].into_iter().chain(&self.missing).take(16).enumerate() {
            let colour = if row == 0 { palette::OUTLIER_TEXT } else { palette::TEXT };
            let fitting = elided(&printable(sentence), ((area.size.x - 12.0) / 2.2 / Inscription::LETTER) as usize);
            area.part(6.0, 6.0 + row as f32 * 4.0, area.size.x - 8.0, 4.0).write(drawing, fitting, 2.2, colour);
        }
    }

    /// `most_own` is the time of the brightest shade.
    pub(super) fn caption(&self, view: &str, whose: &str, most_own: i64, inputs: &Inputs<'_>) -> Caption {
        let about = format!("{whose}  ·  {}", inputs.scope());
        let has_time = |band: &Band| self.times.iter().any(|time| time.all[*band] > 0);
        let bands =
            Band::ALL.into_iter().filter(has_time).map(|band| LegendEntry::new(palette::band(band), band.name()));
        let shades = [0, most_own / 2, most_own].map(|own| LegendEntry::new(heat(own, most_own), rounded(own)));
        let shades = [LegendEntry::note("   shade, by the time on a line's own interval:")].into_iter().chain(shades);
        Caption {
            title: format!("{view}: {}", brief(&self.file)),
            lines: vec![(about, palette::QUIET_TEXT)],
            legend: bands.chain(shades.filter(|_| !self.parts.is_empty())).collect(),
            map: Vec::new(),
        }
    }
}
