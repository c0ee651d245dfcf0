//! DVM's interval forest: on each cell of the grid, a column of how that processor spent the time.
//!
//! All bands together are as tall everywhere, and would make a block that shows nothing. So work is
//! solid, the rest is a slim stem above it, and the processors that work longer are lit.

mod floorplan;
mod ground;
mod sites;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use self::floorplan::Floorplan;
use self::sites::Site;
use super::highlights::Highlights;
use super::palette::{self, Colour};
use super::{Aabb, Caption, Controls, Drawing, Inputs, Label, LabelStyle, LegendEntry, Mark, Shape, Subject, ViewKind};
use crate::analysis::{Metric, Sample};
use crate::run::text::{counted, shortened};
use crate::run::time::rounded;
use crate::run::{Band, BandTimes, GridShape, Result, Run};

/// A band that is a smaller share of its column would be thinner than a pixel.
const THINNEST: f32 = 0.004;
const MOST_NAMED_COLUMNS: usize = 256;

/// How the layers of a 3D grid are arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layers {
    /// On the floor, where none hides another.
    #[default]
    SideBySide,
    /// Above each other, as in the grid.
    Stacked,
}

/// An axis of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Axis {
    X,
    Y,
    Z,
    W,
    V,
    U,
}

impl Axis {
    const ALL: [Self; GridShape::AXIS_NAMES.len()] = [Self::X, Self::Y, Self::Z, Self::W, Self::V, Self::U];
}

/// The settings of a forest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    /// How layers are arranged.
    pub layers: Layers,
    /// The axis that is cut into layers.
    #[serde(skip_serializing_if = "Option::is_none")]
    layers_along: Option<Axis>,
    /// The bands that are left out of the columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<Band>,
    /// A metric for columns to show in place of the bands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
}

/// One piece of a column.
struct Segment {
    share: f32,
    is_solid: bool,
    colour: Colour,
    takes_light: bool,
}

impl Forest {
    fn layer_axis(&self, grid: &GridShape) -> usize {
        let chosen = self.layers_along.map(|axis| axis as usize).filter(|&axis| axis < grid.sizes().len());
        chosen.unwrap_or_else(|| floorplan::usual_layer_axis(grid))
    }

    fn metric<'a>(&'a self, subject: &'a Subject) -> Option<&'a Metric> {
        self.metric.as_ref().or(subject.telling.first().filter(|_| subject.run.is_counters_only()))
    }

    fn segments(&self, times: &BandTimes) -> impl Iterator<Item = Segment> {
        let total = times.total().max(1) as f32;
        times.each().filter(|(band, _)| !self.hidden.contains(band)).map(move |(band, time)| Segment {
            share: time as f32 / total,
            is_solid: band.is_work(),
            colour: palette::band(band),
            takes_light: band == Band::Compute,
        })
    }
}

fn draw_column(
    drawing: &mut Drawing,
    site: &Site,
    height: f32,
    segments: impl Iterator<Item = Segment>,
    highlights: &Highlights<'_>,
) {
    let light = highlights.light(site.processor);
    let (mut top, mut solid_top) = (0.0, None);
    let block = |from: f32, to: f32, width: f32, colour| {
        let reach = Vec3::new(width * site.width, to - from, width * site.width) / 2.0;
        Mark::new(site.foot + Vec3::Y * from.midpoint(to), reach, colour).of(site.processor)
    };
    for segment in segments {
        let bottom = top;
        top += segment.share * height;
        if segment.share < THINNEST {
            continue;
        }
        let width = if segment.is_solid { 0.68 } else { 0.17 };
        let mark = match light.filter(|_| segment.takes_light) {
            Some(light) => block(bottom, top, 0.8, light).radiant(0.4),
            None => block(bottom, top, width, segment.colour),
        };
        drawing.add(Shape::Box, mark);
        solid_top = segment.is_solid.then_some(top).or(solid_top);
    }
    if solid_top.is_none() {
        // A tile, so that a processor that does nothing can still be seen and picked.
        let colour = light.unwrap_or(palette::band(Band::Idle));
        drawing.add(Shape::Box, block(0.0, height * THINNEST, 0.68, colour));
    }
    let crown = site.foot + Vec3::Y * solid_top.unwrap_or(0.0);
    drawing.labels.extend(highlights.callout(site.processor, crown));
    if let Some(light) = light {
        let radius = (site.width * 1.5).clamp(4.0, 16.0);
        drawing.add(Shape::Glow, Mark::new(crown, Vec3::splat(radius), light.faded(highlights.glow_strength())));
    }
}

/// Names under the columns, once there is room for them.
fn name_columns(drawing: &mut Drawing, run: &Run, sites: &[Site]) {
    let least_points = if run.catalog().grid.is_meaningful() { 90.0 } else { 44.0 };
    for site in sites {
        let name = shortened(run.processor_name(site.processor), 18);
        let label = Label::new(LabelStyle::Tick, name, site.foot + Vec3::Z * site.width * 0.36, Vec3::Z);
        drawing.labels.push(Label { least_scale: least_points / site.width, colour: palette::TEXT, ..label });
    }
}

fn describe(inputs: &Inputs<'_>, plan: &Floorplan<'_>) -> String {
    let run = &inputs.subject.run;
    let grid = run.catalog().grid.is_meaningful().then(|| format!(" on a {:#} grid", run.grid()));
    let layers = (plan.layers > 1).then(|| format!(", in {} layers", plan.layers));
    let processors = counted(run.processors().len() as u64, "processor");
    format!("{processors}{}{}  ·  {}", grid.unwrap_or_default(), layers.unwrap_or_default(), inputs.moment.window)
}

impl ViewKind for Forest {
    fn name(&self) -> &'static str {
        "forest"
    }

    fn about(&self) -> &'static str {
        "A column of time for each processor at its place on the grid, with those that work longer lit"
    }

    fn bounds(&self, run: &Run) -> Aabb {
        Floorplan::new(self, run).bounds
    }

    fn is_read_from_above(&self, run: &Run) -> bool {
        let plan = Floorplan::new(self, run);
        plan.layers == 1 && plan.size.y > 1 || plan.layers > 1 && self.layers == Layers::SideBySide
    }

    fn draw(&self, inputs: &Inputs<'_>) -> Result<Drawing> {
        let (subject, run) = (inputs.subject, &inputs.subject.run);
        let plan = Floorplan::new(self, run);
        let sample = Sample::take(run, inputs.moment.window)?;
        let highlights = Highlights::new(inputs, &sample)?;
        let metric = self.metric(subject);
        let values = metric.map(|metric| sample.values(metric)).transpose()?;
        let heights = values.as_ref().unwrap_or(&highlights.work);
        let (sites, merged) =
            sites::choose(run, &plan, |p| (highlights.is_selected(p), highlights.is_outlier(p), heights[p as usize]));

        let mut drawing = Drawing::default();
        let mut legend: Vec<LegendEntry>;
        if let Some(metric) = metric {
            let (low, high) = subject.extremes(metric, inputs.moment)?;
            let scale = Subject::scale(metric, low.min(0.0), high.max(0.0));
            for site in &sites {
                let share = scale.share(heights[site.processor as usize]);
                let column = Segment { share, is_solid: true, colour: palette::ramp(share), takes_light: true };
                draw_column(&mut drawing, site, plan.height, [column].into_iter(), &highlights);
            }
            let step = |tick| LegendEntry::new(palette::ramp(scale.share(tick)), metric.unit().show(tick));
            legend = [LegendEntry::note(format!("{}:", metric.title()))]
                .into_iter()
                .chain(scale.ticks().map(step))
                .collect();
            legend.extend(highlights.legend());
        } else {
            for site in &sites {
                let segments = self.segments(&sample.bands[site.processor as usize]);
                draw_column(&mut drawing, site, plan.height, segments, &highlights);
            }
            let shown = subject.bands.iter().filter(|band| !self.hidden.contains(band));
            legend = shown.map(|&band| LegendEntry::new(palette::band(band), band.name())).collect();
            legend.extend(highlights.legend());
            legend.push(LegendEntry::note(format!("full height = {}", rounded(inputs.moment.window.length()))));
        }
        legend.extend(merged.map(|side| LegendEntry::note(format!("a column is the highest of {side}×{side} cells"))));

        let mut lit = vec![false; plan.layers as usize];
        for site in sites.iter().filter(|site| highlights.is_outlier(site.processor)) {
            lit[site.layer as usize] = true;
        }
        ground::draw(&mut drawing, &plan, &lit, run.catalog().grid.is_meaningful());
        if sites.len() <= MOST_NAMED_COLUMNS {
            name_columns(&mut drawing, run, &sites);
        }
        let mut lines = vec![(describe(inputs, &plan), palette::QUIET_TEXT)];
        lines.extend((!run.is_counters_only()).then(|| highlights.verdict()));
        drawing.caption = Caption { title: "Interval forest".to_owned(), lines, legend };
        Ok(drawing)
    }

    fn offer(&mut self, subject: &Subject, controls: &mut dyn Controls) {
        let grid = subject.run.grid();
        if grid.sizes().len() > 2 {
            let arrangements = ["side by side", "stacked"].map(String::from);
            if let Some(new) = controls.choose("Layers", &arrangements, self.layers as usize) {
                self.layers = [Layers::SideBySide, Layers::Stacked][new];
            }
            let axes: Vec<_> = GridShape::AXIS_NAMES[..grid.sizes().len()].iter().map(char::to_string).collect();
            if let Some(new) = controls.choose("Cut along", &axes, self.layer_axis(grid)) {
                self.layers_along = Some(Axis::ALL[new]);
            }
        }
        let bands = (!subject.run.is_counters_only()).then_some(None);
        let heights: Vec<_> = bands.into_iter().chain(subject.metrics.iter().map(Some)).collect();
        let titles: Vec<_> = heights.iter().map(|metric| metric.map_or("bands".to_owned(), Metric::title)).collect();
        let shown = heights.iter().position(|&metric| metric == self.metric(subject));
        if let Some(new) = controls.choose("Columns", &titles, shown.unwrap_or(0)) {
            self.metric = heights[new].cloned();
        }
        for &band in subject.bands.iter().filter(|_| self.metric.is_none()) {
            let was_shown = !self.hidden.contains(&band);
            if controls.switch(band.name(), palette::band(band), was_shown) {
                self.hidden.retain(|&hidden| hidden != band);
                self.hidden.extend(was_shown.then_some(band));
            }
        }
    }
}
