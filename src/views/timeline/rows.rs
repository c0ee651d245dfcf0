//! Which processors are in which row of a timeline.

use std::ops::Range;

use glam::Vec3;

use super::Timeline;
use super::board::{self, BOTTOM, LEFT, RIGHT, TOP};
use crate::analysis::{Metric, Sample};
use crate::run::{Result, Run};
use crate::views::lineup::{self, Lineup};
use crate::views::names::brief_name;
use crate::views::{Drawing, Label, Mark, Shape, Subject, palette};

const MOST_ROWS: usize = 64;
/// Rows that several share are higher, so that the shares can be read.
const MOST_SHARED_ROWS: usize = 32;
const MOST_LANES: usize = 24;
const MOST_NAMED: usize = 32;
/// A lower row has no room for the names of spans.
const LEAST_NESTING: f32 = 2.2;

/// The `chosen` metric, or else the axis of the grid whose layers keep the guilty together, if any are.
pub fn sort_or_usual<'a>(chosen: Option<&'a Metric>, subject: &'a Subject) -> Option<&'a Metric> {
    let (grid, axis) = (&subject.run.catalog().grid, Some(subject.layer_axis));
    let is_layered = |metric: &&Metric| matches!(metric, Metric::Place(name) if grid.shape.axis_called(name) == axis);
    let usual = subject.metrics.iter().find(is_layered).filter(|_| grid.is_meaningful());
    chosen.or(usual.filter(|_| lineup::suspect(subject).is_some()))
}

/// The members of `lineup` in the order of their cells, or of a metric over the whole run.
pub fn order(lineup: &Lineup<'_>, sort: Option<&Metric>) -> Result<Vec<u32>> {
    let (subject, sort) = (lineup.inputs.subject, sort_or_usual(sort, lineup.inputs.subject));
    let all = subject.row_orders.get(sort.cloned(), || {
        let mut order: Vec<_> = subject.run.processor_ids().collect();
        if let Some(metric) = sort {
            let values = Sample::take(&subject.run, subject.run.whole())?.values(metric)?;
            let sign = if matches!(metric, Metric::Rank | Metric::Place(_)) { 1.0 } else { -1.0 };
            order.sort_by(|&a, &b| (sign * values[a as usize]).total_cmp(&(sign * values[b as usize])));
        }
        Ok(order.into())
    })?;
    Ok(all.iter().copied().filter(|processor| lineup.members.binary_search(processor).is_ok()).collect())
}

/// How much room `processor` needs for its bands and its deepest calls. It is the same at any zoom.
fn lanes(run: &Run, processor: u32) -> Result<f32> {
    let depths = run.profile(processor)?.map(|entry| run.catalog().path_out(entry.interval).take(MOST_LANES).count());
    Ok(1.0 + depths.max().unwrap_or(0) as f32)
}

pub struct Rows {
    /// The processors of the block, from the top down.
    pub order: Vec<u32>,
    /// The part of them that is in sight.
    pub shown: Range<usize>,
    /// How many share a row.
    pub size: usize,
    /// The mean height of a row.
    pub pitch: f32,
    /// The top of each row, and the bottom of the last.
    edges: Vec<f32>,
    /// Counters lie below this.
    pub bottom: f32,
    places: Vec<Option<usize>>,
}

impl Rows {
    pub fn of(view: &Timeline, lineup: &Lineup<'_>) -> Result<Self> {
        let subject = lineup.inputs.subject;
        let order = order(lineup, view.sort.as_ref())?;
        let [top, end] = [view.rows.0, view.rows.1].map(|share| share.clamp(0.0, 1.0) * order.len() as f64);
        let count = ((end - top).round() as usize).max(1).min(order.len());
        let first = (top.round() as usize).min(order.len() - count);
        let mut places = vec![None; subject.run.processors().len()];
        order.iter().enumerate().for_each(|(place, &processor)| places[processor as usize] = Some(place));
        let bottom = BOTTOM + super::counters::height(view, subject);
        let size = if count > MOST_ROWS { count.div_ceil(MOST_SHARED_ROWS) } else { 1 };
        let pitch = (TOP - bottom) / count.div_ceil(size).max(1) as f32;
        let mut rows = Self { order, shown: first..first + count, size, pitch, edges: vec![TOP], bottom, places };
        let weight = |members: &[u32]| if rows.nests() { lanes(&subject.run, members[0]) } else { Ok(1.0) };
        let weights: Vec<f32> = rows.each().map(weight).collect::<Result<_>>()?;
        let (unit, mut edge) = ((TOP - bottom) / weights.iter().sum::<f32>(), TOP);
        for weight in weights {
            edge -= weight * unit;
            rows.edges.push(edge);
        }
        Ok(rows)
    }

    pub fn processors(&self) -> &[u32] {
        &self.order[self.shown.clone()]
    }

    pub fn each(&self) -> std::slice::Chunks<'_, u32> {
        self.processors().chunks(self.size)
    }

    /// Whether rows have room for nested spans.
    pub fn nests(&self) -> bool {
        self.size == 1 && self.pitch >= LEAST_NESTING
    }

    /// The bottom and the top of a row.
    pub fn extent(&self, row: usize) -> [f32; 2] {
        let [top, bottom] = [self.edges[row], self.edges[row + 1]];
        let gap = ((top - bottom) * 0.07).min(0.8);
        [bottom + gap, top - gap]
    }

    /// The row at the height `y`, with its processors.
    pub fn at(&self, y: f32) -> Option<(usize, &[u32])> {
        self.each().enumerate().nth(self.edges.partition_point(|&edge| edge >= y).checked_sub(1)?)
    }

    pub fn place(&self, processor: u32) -> Option<usize> {
        self.places[processor as usize]
    }

    pub fn shows(&self, processor: u32) -> bool {
        self.place(processor).is_some_and(|place| self.shown.contains(&place))
    }

    /// The height at which lines meet `processor`, or the edge beyond which it is.
    pub fn anchor(&self, processor: u32) -> f32 {
        match self.place(processor) {
            Some(place) if place < self.shown.start => TOP,
            Some(place) if place < self.shown.end => {
                let [bottom, top] = self.extent((place - self.shown.start) / self.size);
                bottom + (top - bottom) * if self.nests() { super::spans::BAND_SHARE / 2.0 } else { 0.5 }
            }
            _ => self.bottom,
        }
    }

    /// A tab and a name at the left of each row, and a frame round the selected.
    pub fn draw_heads(&self, drawing: &mut Drawing, lineup: &Lineup<'_>) {
        let (step, mut names) = (self.each().len().div_ceil(MOST_NAMED).max(1), Vec::new());
        for (row, members) in self.each().enumerate() {
            let Some(foremost) = lineup.foremost(members, |processor| -f64::from(processor)) else { continue };
            let (light, extent) = (lineup.highlights.light(foremost), self.extent(row));
            let tab = board::area([LEFT - 1.3, LEFT - 0.3], extent);
            let colour = light.unwrap_or(palette::STRUCTURE.towards(palette::PLINTH, 0.6));
            let mark = Mark::new(tab.centre(), (tab.max - tab.centre()) + Vec3::Z * 0.1, colour);
            drawing.add(Shape::Box, mark.radiant(1.0).of(foremost));
            let is_selected = lineup.highlights.is_selected(foremost);
            for y in extent.into_iter().filter(|_| is_selected) {
                board::stroke(drawing, [LEFT, RIGHT].map(|x| glam::vec2(x, y)), 1.0, palette::SELECTED);
            }
            if row % step == 0 || is_selected || light.is_some() && self.size > 1 {
                let label = board::side_label(brief_name(lineup.run, foremost), tab.centre().y);
                let colour = light.map_or(label.colour, |light| light.towards(palette::SELECTED, 0.3));
                names.push((!is_selected, light.is_none(), Label { colour, ..label }));
            }
        }
        names.sort_by_key(|name| (name.0, name.1));
        drawing.labels.extend(names.into_iter().map(|name| name.2));
    }
}
