//! DVM's interval forest: on each cell of the grid, a column of how that processor spent the time.
//!
//! All bands together are as tall everywhere, and would make a block that shows nothing. So work is
//! solid, the rest is a slim stem above it, and the processors that work longer are lit.

mod columns;
mod difference;
mod floorplan;
mod ground;
mod path;
mod sites;

use serde::{Deserialize, Serialize};

use self::columns::{Columns, Segment};
pub use self::difference::Difference;
use self::floorplan::Floorplan;
use super::highlights::Highlights;
use super::palette;
use super::{Aabb, Axis, Caption, Controls, Drawing, Inputs, LegendEntry, Subject, Topic, ViewKind};
use crate::analysis::Metric;
use crate::run::text::counted;
use crate::run::time::rounded;
use crate::run::{Band, BandTimes, GridShape, Nanos, Result, Run};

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
    /// Whether the critical path is drawn over the columns.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub critical_path: bool,
}

impl Forest {
    /// The index of the axis of `grid` that is cut into layers.
    pub fn layer_axis(&self, grid: &GridShape) -> usize {
        let chosen = self.layers_along.map(|axis| axis as usize).filter(|&axis| axis < grid.sizes().len());
        chosen.unwrap_or(grid.sizes().len() - 1)
    }

    fn metric<'a>(&'a self, subject: &'a Subject) -> Option<&'a Metric> {
        self.metric.as_ref().or(subject.telling.first().filter(|_| subject.run.is_counters_only()))
    }

    fn segments(&self, times: &BandTimes, full: Nanos) -> impl Iterator<Item = Segment> {
        let total = times.total().max(full).max(1) as f32;
        times.each().filter(|(band, _)| !self.hidden.contains(band)).map(move |(band, time)| Segment {
            share: time as f32 / total,
            is_solid: band.is_work(),
            colour: palette::band(band),
            is_main: band == Band::Compute,
        })
    }
}

fn describe(inputs: &Inputs<'_>, plan: &Floorplan<'_>) -> String {
    let run = &inputs.subject.run;
    let grid = run.catalog().grid.is_meaningful().then(|| {
        if plan.plane.is_some() { format!("  ·  {:#} grid", run.grid()) } else { "  ·  ranks in a line".to_owned() }
    });
    let layers = (plan.layers > 1).then(|| format!(" in {} layers", plan.layers));
    let processors = counted(run.processors().len() as u64, "processor");
    let part = run.share_of_job().map(|ranks| format!(" in {ranks}")).unwrap_or_default();
    format!("{processors}{part}{}{}  ·  {}", grid.unwrap_or_default(), layers.unwrap_or_default(), inputs.scope())
}

impl ViewKind for Forest {
    fn name(&self) -> &'static str {
        "forest"
    }

    fn about(&self) -> &'static str {
        "A column of time for each processor at its place on the grid, with those that work longer lit"
    }

    fn topic(&self) -> Topic {
        Topic::Grid
    }

    fn opens(&self, subject: &Subject) -> bool {
        subject.run.processors().len() > 1 || subject.run.is_counters_only()
    }

    fn fit(&mut self, subject: &Subject) {
        if subject.run.grid().sizes().len() > 2 {
            self.layers_along.get_or_insert(Axis::ALL[subject.layer_axis]);
        }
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
        let sample = inputs.sample()?;
        let highlights = Highlights::new(inputs, &sample)?;
        let metric = self.metric(subject);
        let values = metric.map(|metric| sample.values(metric)).transpose()?;
        let heights = values.as_ref().unwrap_or(&highlights.standing.work);
        let (sites, merged) =
            sites::choose(run, &plan, |p| (highlights.is_selected(p), highlights.is_outlier(p), heights[p as usize]));

        let mut drawing = Drawing::default();
        let columns =
            Columns { run, highlights: &highlights, height: plan.height, names_every_row: plan.stretch.y <= 1.0 };
        let mut legend: Vec<LegendEntry>;
        if let Some(metric) = metric {
            let (low, high) = inputs.extremes(metric)?;
            let scale = Subject::scale(metric, low.min(0.0), high.max(0.0));
            for site in &sites {
                let share = scale.share(heights[site.processor as usize]);
                let column = Segment { share, is_solid: true, colour: palette::ramp(share), is_main: true };
                columns.draw(&mut drawing, site, [column].into_iter());
            }
            let steps = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| scale.low + (scale.high - scale.low) * share);
            let step = |tick| LegendEntry::new(palette::ramp(scale.share(tick)), metric.unit().show(tick));
            legend = [LegendEntry::note(format!("{}:", metric.title()))].into_iter().chain(steps.map(step)).collect();
            legend.extend(highlights.legend());
        } else {
            let full = inputs.full_time(&sample)?;
            for site in &sites {
                let segments = self.segments(&sample.bands[site.processor as usize], full);
                columns.draw(&mut drawing, site, segments);
            }
            let shown = subject.bands.iter().filter(|band| !self.hidden.contains(band));
            legend = shown.map(|&band| LegendEntry::new(palette::band(band), band.name())).collect();
            legend.extend(highlights.legend());
            legend.push(LegendEntry::note(format!("full height = {}", rounded(full))));
        }
        legend.extend(merged.map(|side| LegendEntry::note(format!("a column is the highest of {side}×{side} cells"))));

        if let Some(path) = subject.diagnosis.critical_path.as_ref().filter(|_| self.critical_path) {
            let site_of = |processor| sites::of(&sites, run, &plan, merged, processor);
            legend.push(path::draw(&mut drawing, run, &path.legs, inputs.moment.window, plan.height, site_of));
        }

        let mut lit = vec![false; plan.layers as usize];
        for site in sites.iter().filter(|site| highlights.is_outlier(site.processor)) {
            lit[site.layer as usize] = true;
        }
        ground::draw(&mut drawing, &plan, run, &lit);
        let mut lines = vec![(describe(inputs, &plan), palette::QUIET_TEXT)];
        lines.extend(highlights.verdict());
        drawing.caption = Caption { title: "Interval forest".to_owned(), lines, legend, map: Vec::new() };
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
        if subject.diagnosis.critical_path.is_some() {
            self.critical_path ^= controls.switch("critical path", palette::PATH, self.critical_path);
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
