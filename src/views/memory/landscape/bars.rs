//! Draws the floor, the scale and the bars of a landscape.

use std::collections::BTreeSet;

use glam::Vec3;

use super::MissLandscape;
use super::grid::{Grid, MOST_LISTED};
use crate::run::memory::{Memory, Misses};
use crate::run::text::{grouped, percent};
use crate::run::time::summed;
use crate::views::memory::{CacheLines, beside, between, filling, in_words};
use crate::views::{Aabb, Action, Drawing, Inputs, Label, LabelStyle, Mark, Scale, Shape, Target, View, palette};

pub(super) const SIZE: Vec3 = Vec3::new(80.0, 32.0, 62.0);
const WIDEST_CELL: f32 = 17.0;
/// The scale reaches at least this many nanoseconds for each access, so that a healthy program looks flat.
const LEAST_TOP: f64 = 6.0;
const THINNEST: f32 = 0.25;

pub(super) struct Bars<'a> {
    view: &'a MissLandscape,
    grid: &'a Grid<'a>,
    memory: &'a Memory,
    misses: Vec<Misses>,
    /// The cost at the top of the scale.
    top: f64,
    cell: Vec3,
}

fn become_this(view: MissLandscape) -> Action {
    Action::Become(Box::new(View::MissLandscape(view)))
}

impl<'a> Bars<'a> {
    pub fn new(view: &'a MissLandscape, grid: &'a Grid<'a>, memory: &'a Memory, inputs: &Inputs<'_>) -> Self {
        let moment = inputs.moment;
        let dearest = grid.misses(moment.range, &BTreeSet::new()).into_iter().map(Misses::cost).fold(1.0, f64::max);
        let accesses: f64 = memory.accesses.within(moment.range).map(|entry| entry.1 as f64).sum();
        // One who looks closer wants to see what there is.
        let least = if grid.object.is_none() && view.skip == 0 { LEAST_TOP * accesses } else { 0.0 };
        let share = moment.moving_length.map_or(1.0, |length| length as f64 / moment.range.length().max(1) as f64);
        let misses = grid.misses(moment.window, inputs.selection);
        let top = misses.iter().map(|misses| misses.cost()).fold(dearest.max(least) * (1.5 * share).min(1.0), f64::max);
        let counts = Vec3::new(grid.columns.len() as f32, 1.0, grid.rows.len() as f32);
        Self { view, grid, memory, misses, top, cell: (SIZE / counts).min(Vec3::splat(WIDEST_CELL)).with_y(0.0) }
    }

    /// The first row is at the back and the first column on the right, where they hide nothing.
    fn point(&self, row: f32, column: f32) -> Vec3 {
        let (rows, columns) = (self.grid.rows.len() as f32, self.grid.columns.len() as f32);
        self.cell * Vec3::new(columns / 2.0 - column, 0.0, row - rows / 2.0)
    }

    fn height(&self, cost: f64) -> f32 {
        (cost / self.top) as f32 * SIZE.y
    }

    pub fn draw(&self, drawing: &mut Drawing) {
        self.draw_floor(drawing);
        self.draw_scale(drawing);
        let dearest = self.misses.iter().map(|misses| misses.cost()).fold(0.0, f64::max);
        let mut is_named = false;
        for (index, (&misses, accesses)) in self.misses.iter().zip(self.grid.accesses()).enumerate() {
            let (row, column) = (index / self.grid.columns.len(), index % self.grid.columns.len());
            if misses.total() == 0 && accesses == 0 {
                continue;
            }
            let bounds = self.draw_bar(drawing, self.point(row as f32 + 0.5, column as f32 + 0.5), misses);
            drawing.targets.push(self.target(bounds, (row, column), misses, accesses));
            if misses.cost() >= dearest.max(self.top / 10.0) && !std::mem::replace(&mut is_named, true) {
                let (class, top) = (misses.dearest(), bounds.centre().with_y(bounds.max.y));
                let text = format!("{} {} misses", grouped(misses[class]), class.name());
                let colour = palette::miss(class).towards(palette::TEXT, 0.35);
                drawing.labels.push(Label { colour, gap: 12.0, ..Label::new(LabelStyle::Callout, text, top, Vec3::Y) });
            }
        }
    }

    fn draw_bar(&self, drawing: &mut Drawing, foot: Vec3, misses: Misses) -> Aabb {
        let reach = (self.cell * 0.34).min(Vec3::splat(4.6));
        let (full, mut level) = (self.height(misses.cost()), 0.0);
        let up_to = |level: f32, height: f32| between(foot - reach + Vec3::Y * level, foot + reach + Vec3::Y * height);
        if full < THINNEST {
            let colour = if misses.total() > 0 { palette::miss(misses.dearest()) } else { palette::STRUCTURE };
            drawing.add(Shape::Box, filling(up_to(0.0, THINNEST), colour.towards(palette::PLINTH, 0.55)));
            return up_to(0.0, THINNEST);
        }
        for (class, _) in misses.each().filter(|class| class.1 > 0) {
            let next = level + self.height(misses.cost_of(class));
            drawing.add(Shape::Box, filling(up_to(level, next), palette::miss(class)).radiant(0.15));
            level = next;
        }
        if full > SIZE.y / 4.0 {
            let light =
                palette::miss(misses.dearest()).faded(0.3 * full / SIZE.y / (self.grid.rows.len() as f32).sqrt());
            drawing.add(Shape::Glow, Mark::new(foot + Vec3::Y * full * 0.55, Vec3::splat(full * 0.7), light));
        }
        up_to(0.0, full)
    }

    fn target(&self, bounds: Aabb, (row, column): (usize, usize), misses: Misses, accesses: u64) -> Target {
        let (row, column) = (&self.grid.rows[row], &self.grid.columns[column]);
        let all: f64 = self.misses.iter().map(|misses| misses.cost()).sum();
        let used =
            if accesses > 0 { format!("\n{} accesses in the whole run", grouped(accesses)) } else { String::new() };
        let (action, click) = match row.index.map(|object| self.memory.objects[object as usize].name.clone()) {
            None => (self.next_page(), "see these objects"),
            object => {
                let lines = CacheLines { object, ..CacheLines::default() };
                (Action::Open(Box::new(View::CacheLines(lines))), "see the object's cache lines")
            }
        };
        let hint = format!(
            "{} at {}\nMisses: {}\nThey cost {}, {} of all shown{used}\n\nClick to {click}.",
            row.name,
            column.name,
            in_words(misses),
            summed(misses.cost() / 1e9),
            percent(misses.cost() / all.max(1.0)),
        );
        Target { bounds, hint, action }
    }

    fn next_page(&self) -> Action {
        become_this(MissLandscape { skip: self.view.skip.saturating_add(MOST_LISTED), ..self.view.clone() })
    }

    fn draw_floor(&self, drawing: &mut Drawing) {
        let (rows, columns) = (self.grid.rows.len() as f32, self.grid.columns.len() as f32);
        for (row, heading) in (0_u8..).map(f32::from).zip(&self.grid.rows) {
            let strip = between(self.point(row + 0.04, 0.0), self.point(row + 0.96, columns) - Vec3::Y * 0.6);
            drawing.add(Shape::Box, filling(strip, palette::PLINTH));
            let (at, colour) = (self.point(row + 0.5, columns) - Vec3::X, palette::TEXT);
            let style = if self.grid.object.is_some() { LabelStyle::Tick } else { LabelStyle::Name };
            drawing.labels.push(beside(style, &heading.name, at, Vec3::NEG_X, colour));
            let (hint, action) = match heading.index.map(|object| &self.memory.objects[object as usize]) {
                _ if self.grid.object.is_some() => {
                    let all = become_this(MissLandscape { object: None, ..self.view.clone() });
                    ("Click to go back to all objects.".to_owned(), all)
                }
                Some(object) => (
                    format!(
                        "{}: {} bytes at {:#x}\n\nClick to see its parts.",
                        heading.name,
                        grouped(object.size),
                        object.address
                    ),
                    become_this(MissLandscape { object: Some(object.name.clone()), ..self.view.clone() }),
                ),
                None => ("Click to see these objects.".to_owned(), self.next_page()),
            };
            drawing.targets.push(Target { bounds: strip, hint, action });
        }
        for (column, heading) in (0_u8..).map(f32::from).zip(&self.grid.columns) {
            let [back, front] = [0.0, rows].map(|row| self.point(row, column + 0.5) + Vec3::Y * 0.03);
            drawing.add(Shape::Line, Mark::line(back, front + Vec3::Z * 1.5, 1.0, palette::STRUCTURE.faded(0.22)));
            let at = front + Vec3::Z * 3.0;
            drawing.labels.push(beside(LabelStyle::Name, &heading.name, at, Vec3::X, palette::QUIET_TEXT));
        }
        let data = if self.grid.object.is_some() { "bytes" } else { "data" };
        let ends = [
            (data, self.point(0.0, columns) - Vec3::Z * 2.0, -1.0),
            ("code", self.point(rows, 0.0) + Vec3::X * 2.0, 1.0),
        ];
        for (title, at, side) in ends {
            drawing.labels.push(beside(LabelStyle::Name, title, at, Vec3::X * side, palette::POINT));
        }
    }

    /// Lines of equal cost on the two far walls.
    fn draw_scale(&self, drawing: &mut Drawing) {
        let (rows, columns) = (self.grid.rows.len() as f32, self.grid.columns.len() as f32);
        let [left, corner, right] =
            [(0.0, columns), (0.0, 0.0), (rows, 0.0)].map(|(row, column)| self.point(row, column));
        for end in [left, right] {
            let wall = between(end, corner + Vec3::Y * SIZE.y);
            drawing.add(Shape::Pane, filling(wall, palette::STRUCTURE.faded(0.012)));
        }
        for cost in Scale::around(0.0, self.top, 1.0).ticks().filter(|&cost| cost > 0.0 && cost <= self.top) {
            let up = Vec3::Y * self.height(cost);
            for end in [left, right] {
                drawing.add(Shape::Line, Mark::line(end + up, corner + up, 1.0, palette::STRUCTURE.faded(0.2)));
            }
            let tick = beside(LabelStyle::Tick, summed(cost / 1e9), right + up, Vec3::X, palette::QUIET_TEXT);
            drawing.labels.push(Label { axis: Vec3::Y, ..tick });
        }
        let title = beside(LabelStyle::Name, "time lost", right + Vec3::Y * (SIZE.y + 3.0), Vec3::X, palette::POINT);
        drawing.labels.push(Label { axis: Vec3::Y, ..title });
    }
}
