//! ParJava's matrix of bars: a row for each of the longest regions, and in it a bar for each processor.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::highlights::Highlights;
use super::names::brief_name;
use super::{
    Aabb, Caption, Controls, Drawing, Inputs, Label, LabelStyle, LegendEntry, Mark, Shape, Subject, Topic, ViewKind,
    palette,
};
use crate::analysis::{HotSpot, Metric, Sample};
use crate::run::text::{elided, grouped};
use crate::run::time::rounded;
use crate::run::{Band, Result, Run};

pub(super) const ROWS: usize = 8;
const MOST_COLUMNS: usize = 64;
const DEPTH: f32 = 62.0;
const HEIGHT: f32 = 22.0;
const WIDEST_COLUMN: f32 = 14.0;
const WIDEST: f32 = 48.0;
/// The floor on the right that the names of regions lie on.
const ROOM_FOR_NAMES: f32 = 46.0;
/// A bar that is a smaller share of the tallest is a tile.
const THINNEST: f32 = 0.006;

/// The matrix has no settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BarMatrix {}

/// Where the bars stand.
struct Plan {
    /// How many processors a column stands for.
    merged: usize,
    columns: usize,
    cell: Vec3,
    bounds: Aabb,
}

impl Plan {
    fn of(run: &Run) -> Self {
        let merged = run.processors().len().div_ceil(MOST_COLUMNS);
        let columns = run.processors().len().div_ceil(merged);
        let cell = Vec3::new(WIDEST_COLUMN.min(WIDEST / columns as f32), 0.0, DEPTH / ROWS as f32);
        let rows = run.catalog().intervals.len().clamp(1, ROWS);
        let size = Vec3::new(cell.x * columns as f32 + ROOM_FOR_NAMES, HEIGHT, cell.z * rows as f32);
        Self { merged, columns, cell, bounds: Aabb::standing(size) }
    }

    /// The longest region is at the back, where it hides no other.
    fn point(&self, column: f32, row: f32) -> Vec3 {
        self.bounds.min + self.cell * Vec3::new(column, 0.0, row)
    }
}

fn draw_ground(drawing: &mut Drawing, plan: &Plan, run: &Run, spots: &[HotSpot]) {
    let (columns, rows) = (plan.columns as f32, spots.len() as f32);
    for (row, spot) in spots.iter().enumerate() {
        let row = row as f32 + 0.5;
        let reach = Vec3::new(plan.cell.x * columns / 2.0 + 0.6, 0.3, plan.cell.z * 0.46);
        drawing.add(Shape::Box, Mark::new(plan.point(columns / 2.0, row) - Vec3::Y * reach.y, reach, palette::PLINTH));
        let name = elided(run.catalog().regions[spot.region as usize].trim_start_matches("void "), 24);
        let sum = rounded(spot.times.iter().fold(0, |sum, &time| time.saturating_add(sum)));
        let at = plan.point(columns, row) + Vec3::X;
        drawing
            .labels
            .push(Label { is_flush: true, ..Label::new(LabelStyle::Name, format!("{name}  {sum}"), at, Vec3::X) });
    }
    for column in 0..plan.columns {
        let processor = (column * plan.merged) as u32;
        let name = if plan.columns > 16 {
            run.processors()[processor as usize].rank.to_string()
        } else {
            brief_name(run, processor)
        };
        let tick = Label::new(LabelStyle::Tick, name, plan.point(column as f32 + 0.5, rows), Vec3::Z);
        // Neighbours stand at two distances, so that more of them have room.
        let gap = if plan.columns > 16 { tick.gap } else { tick.gap + column as f32 % 2.0 * 15.0 };
        drawing.labels.extend((plan.columns <= 16 || column % 8 == 0).then_some(Label { gap, ..tick }));
    }
    if plan.columns > 16 {
        drawing.labels.push(Label {
            gap: 20.0,
            ..Label::new(LabelStyle::Name, "rank", plan.point(columns / 2.0, rows), Vec3::Z)
        });
    }
}

impl ViewKind for BarMatrix {
    fn name(&self) -> &'static str {
        "bar-matrix"
    }

    fn about(&self) -> &'static str {
        "A bar for each processor in each of the regions that take longest, over the whole run"
    }

    fn topic(&self) -> Topic {
        Topic::Code
    }

    fn misfit(&self, run: &Run, _: &[Metric]) -> Option<&'static str> {
        run.is_counters_only().then_some("it shows regions, and this run has only counters")
    }

    fn opens(&self, subject: &Subject) -> bool {
        subject.has_few_to_compare()
    }

    fn bounds(&self, run: &Run) -> Aabb {
        Plan::of(run).bounds
    }

    fn is_read_from_above(&self, _: &Run) -> bool {
        false
    }

    fn draw(&self, inputs: &Inputs<'_>) -> Result<Drawing> {
        let (run, spots) = (&inputs.subject.run, inputs.subject.hot_spots()?);
        let highlights = Highlights::new(inputs, &Sample::take(run, run.whole())?)?;
        let (plan, mut drawing) = (Plan::of(run), Drawing::default());
        draw_ground(&mut drawing, &plan, run, spots);
        let beside: Vec<_> = inputs.beside().map(|(other, _)| other.hot_spots()).collect::<Result<_>>()?;
        let tallest =
            beside.into_iter().flatten().chain(spots).flat_map(|spot| &spot.times).copied().max().unwrap_or(1).max(1);
        for (row, spot) in spots.iter().enumerate() {
            for (column, times) in spot.times.chunks(plan.merged).enumerate() {
                let members = ((column * plan.merged) as u32..).zip(times).filter(|&(_, &time)| time > 0);
                let claim = |&(p, time): &(u32, &i64)| (highlights.is_selected(p), highlights.is_outlier(p), *time);
                let Some((processor, &time)) = members.max_by_key(claim) else { continue };
                let height = (time as f32 / tallest as f32).max(THINNEST) * HEIGHT;
                let reach = Vec3::new(plan.cell.x * 0.38, height / 2.0, plan.cell.z * 0.27);
                let centre = plan.point(column as f32 + 0.5, row as f32 + 0.5) + Vec3::Y * reach.y;
                // Only work makes a processor stand out.
                let light =
                    highlights.light(processor).filter(|_| spot.band.is_work() || highlights.is_selected(processor));
                drawing
                    .add(Shape::Box, Mark::new(centre, reach, light.unwrap_or(palette::band(spot.band))).of(processor));
            }
        }
        let bands = Band::ALL.into_iter().filter(|&band| spots.iter().any(|spot| spot.band == band));
        let merged = (plan.merged > 1).then(|| format!("a bar is the highest of {}", grouped(plan.merged as u64)));
        let notes = [format!("tallest bar = {}", rounded(tallest))].into_iter().chain(merged).map(LegendEntry::note);
        let legend = bands.map(|band| LegendEntry::new(palette::band(band), band.name())).chain(highlights.legend());
        let about = ("Time without callees, by processor and in all  ·  whole run".to_owned(), palette::QUIET_TEXT);
        drawing.caption = Caption {
            title: "Longest regions".to_owned(),
            lines: [about].into_iter().chain(highlights.verdict()).collect(),
            legend: legend.chain(notes).collect(),
            map: Vec::new(),
        };
        Ok(drawing)
    }

    fn offer(&mut self, _: &Subject, _: &mut dyn Controls) {}
}
