//! Avatar's scattercube: a glass room in which three metrics place each processor.

use foldhash::HashSet;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::highlights::Highlights;
use super::names::brief_name;
use super::{
    Aabb, Caption, Controls, Drawing, Inputs, Label, LabelStyle, LegendEntry, Mark, Scale, Shape, Side, Subject,
    ViewKind, palette,
};
use crate::analysis::{Metric, Sample, Unit};
use crate::run::{Result, Run};

const SIZE: f32 = 38.0;
/// Keeps the points at the ends of a scale clear of the walls.
const MARGIN: f32 = 1.6;
/// Of ordinary processors closer together than the room's size over this, one is drawn.
const RESOLUTION: f32 = 80.0;
const MOST_LIT_APART: usize = 256;
const MOST_NAMED: usize = 16;

/// The settings of a scattercube. An axis that is left out gets the most telling metric.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scattercube {
    /// The metric from left to right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub across: Option<Metric>,
    /// The metric from floor to ceiling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up: Option<Metric>,
    /// The metric from back to front.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deep: Option<Metric>,
}

impl Scattercube {
    /// The metrics along x, y and z. The most telling one points up and the next towards the viewer,
    /// so that two bands that trade off against each other make a slope that faces the eye.
    fn metrics(&self, subject: &Subject) -> [Metric; 3] {
        let chosen = [&self.up, &self.deep, &self.across];
        let mut unused = subject.telling.iter().filter(|&metric| !chosen.iter().any(|c| c.as_ref() == Some(metric)));
        let [up, deep, across] = chosen.map(|metric| metric.as_ref().or_else(|| unused.next()).cloned());
        [across, up, deep].map(|metric| metric.unwrap_or(Metric::Rank))
    }
}

/// The coordinate along `axis` of a value at `share` of its scale.
fn coordinate(axis: usize, share: f32) -> f32 {
    let inside = MARGIN + share * (SIZE - 2.0 * MARGIN);
    [inside - SIZE / 2.0, inside, inside - SIZE / 2.0][axis]
}

fn with(mut point: Vec3, axis: usize, value: f32) -> Vec3 {
    point[axis] = value;
    point
}

/// Each wall is seen only from inside, so those between the viewer and the points stay clear.
fn draw_walls(drawing: &mut Drawing, room: Aabb, scales: &[Scale; 3]) {
    for (axis, positive) in [(0, true), (0, false), (1, true), (2, true), (2, false)] {
        let side = Side { axis, positive };
        let middle = with(room.centre(), axis, if positive { room.min[axis] } else { room.max[axis] });
        let glass = palette::STRUCTURE.faded([0.018, 0.045, 0.03][axis]);
        drawing.add(Shape::Pane, Mark::new(middle, with(Vec3::splat(SIZE / 2.0), axis, 0.0), glass).seen_from(side));
        for (ticked, along) in [((axis + 1) % 3, (axis + 2) % 3), ((axis + 2) % 3, (axis + 1) % 3)] {
            let ticks = scales[ticked].ticks().map(|tick| (coordinate(ticked, scales[ticked].share(tick)), 0.09));
            for (at, opacity) in ticks.chain([(room.min[ticked], 0.4), (room.max[ticked], 0.4)]) {
                let [from, to] = [room.min, room.max].map(|end| with(with(middle, ticked, at), along, end[along]));
                drawing.add(Shape::Line, Mark::line(from, to, 1.0, palette::STRUCTURE.faded(opacity)).seen_from(side));
            }
        }
    }
}

/// Names and ticks for each quarter that the eye can be in, on the edges that are then in the clear.
fn label_axes(drawing: &mut Drawing, room: Aabb, metrics: &[Metric; 3], scales: &[Scale; 3]) {
    for (from_right, from_front) in [(true, true), (true, false), (false, true), (false, false)] {
        let seen_from = [Some(Side { axis: 0, positive: from_right }), Some(Side { axis: 2, positive: from_front })];
        let near = Vec3::new(if from_right { 1.0 } else { -1.0 }, 0.0, if from_front { 1.0 } else { -1.0 });
        let edges = [
            (near * Vec3::Z, near * Vec3::Z - Vec3::Y * 0.3),
            (near * Vec3::new(1.0, 0.0, -1.0), near * Vec3::new(1.0, 0.0, -0.5)),
            (near * Vec3::X, near * Vec3::X - Vec3::Y * 0.3),
        ];
        for (axis, (edge, away)) in edges.into_iter().enumerate() {
            let (metric, edge) = (&metrics[axis], edge * SIZE / 2.0);
            let name = if axis == 1 {
                Label { gap: 12.0, ..Label::new(LabelStyle::Name, metric.title(), with(edge, 1, room.max.y), Vec3::Y) }
            } else {
                Label { gap: [28.0, 0.0, 44.0][axis], ..Label::new(LabelStyle::Name, metric.title(), edge, away) }
            };
            let ticks = scales[axis].ticks().map(|tick| {
                let at = with(edge, axis, coordinate(axis, scales[axis].share(tick)));
                Label::new(LabelStyle::Tick, metric.unit().show(tick), at, away)
            });
            drawing.labels.extend(ticks.chain([name]).map(|label| Label {
                seen_from,
                axis: Vec3::AXES[axis],
                ..label
            }));
        }
    }
}

fn draw_points(drawing: &mut Drawing, points: impl ExactSizeIterator<Item = Vec3>, highlights: &Highlights<'_>) {
    let radius = (2.4 / (points.len() as f32).powf(0.24)).clamp(0.36, 1.3);
    let (mut taken, glow) = (HashSet::default(), highlights.glow_strength());
    for (processor, at) in (0..).zip(points) {
        drawing.labels.extend(highlights.callout(processor, at + Vec3::Y * radius * 1.6));
        let light = highlights.light(processor);
        let is_one_of_few = light.is_some() && highlights.standing.outliers.len() <= MOST_LIT_APART;
        if !taken.insert(((at * RESOLUTION / SIZE).floor().as_ivec3(), light.map(|colour| colour.0))) && !is_one_of_few
        {
            continue;
        }
        let foot = with(at, 1, 0.02);
        let shadow = light.map_or(palette::POINT.faded(0.16), |light| light.faded(0.4));
        drawing.add(Shape::Pane, Mark::new(foot, Vec3::new(radius, 0.0, radius) * 1.3, shadow).soft());
        let Some(light) = light else {
            drawing.add(Shape::Gem, Mark::new(at, Vec3::splat(radius), palette::POINT).of(processor));
            continue;
        };
        let radius = radius.max(0.7) * if highlights.is_selected(processor) { 1.5 } else { 1.3 };
        drawing.add(Shape::Gem, Mark::new(at, Vec3::splat(radius), light).of(processor).radiant(0.45));
        drawing.add(Shape::Glow, Mark::new(at, Vec3::splat(radius * 4.5), light.faded(glow)));
        drawing.add(Shape::Line, Mark::line(at, foot, 1.0, light.faded(glow)));
    }
}

impl ViewKind for Scattercube {
    fn name(&self) -> &'static str {
        "scattercube"
    }

    fn about(&self) -> &'static str {
        "A glass room where three metrics place each processor, so that those that differ stand apart"
    }

    fn misfit(&self, run: &Run, metrics: &[Metric]) -> Option<&'static str> {
        let is_alone = (run.processors().len() < 2).then_some("it compares processors, and this run has only one");
        is_alone.or((metrics.len() < 3).then_some("it needs three metrics, and this run has fewer"))
    }

    fn opens(&self, subject: &Subject) -> bool {
        !subject.has_few_to_compare()
    }

    fn bounds(&self, _: &Run) -> Aabb {
        Aabb::standing(Vec3::splat(SIZE))
    }

    fn is_read_from_above(&self, _: &Run) -> bool {
        false
    }

    fn draw(&self, inputs: &Inputs<'_>) -> Result<Drawing> {
        let Inputs { subject, moment, .. } = *inputs;
        let sample = Sample::take(&subject.run, moment.window)?;
        let highlights = Highlights::new(inputs, &sample);
        let metrics = self.metrics(subject);
        let [x, y, z] = metrics.each_ref().map(|metric| -> Result<_> {
            let (low, high) = subject.extremes(metric, moment)?;
            Ok((Subject::scale(metric, low, high), sample.values(metric)?))
        });
        let axes = [x?, y?, z?];
        let scales = axes.each_ref().map(|(scale, _)| *scale);

        let mut drawing = Drawing::default();
        let room = self.bounds(&subject.run);
        draw_walls(&mut drawing, room, &scales);
        label_axes(&mut drawing, room, &metrics, &scales);
        let along = |axis: usize, processor: usize| coordinate(axis, scales[axis].share(axes[axis].1[processor]));
        let points = (0..sample.bands.len()).map(|p| Vec3::new(along(0, p), along(1, p), along(2, p)));
        draw_points(&mut drawing, points, &highlights);

        if subject.run.processors().len() <= MOST_NAMED {
            let name = |gem: &Mark| {
                let name = brief_name(&subject.run, gem.processor()?);
                Some(Label::new(LabelStyle::Tag, name, gem.centre + Vec3::Y * gem.reach.y * 1.2, Vec3::Y))
            };
            let names: Vec<_> =
                drawing.marks(Shape::Gem).iter().filter(|gem| gem.colour == palette::POINT).filter_map(name).collect();
            drawing.labels.extend(names);
        }

        let shares = metrics.iter().any(|metric| metric.unit() == Unit::Share).then_some("% of the time shown");
        let legend = [LegendEntry::new(palette::POINT, "processor")].into_iter().chain(highlights.legend());
        let about = format!("A point per processor  ·  {}", moment.window);
        drawing.caption = Caption {
            title: "Scattercube".to_owned(),
            lines: [(about, palette::QUIET_TEXT)].into_iter().chain(highlights.verdict()).collect(),
            legend: legend.chain(shares.map(LegendEntry::note)).collect(),
        };
        Ok(drawing)
    }

    fn offer(&mut self, subject: &Subject, controls: &mut dyn Controls) {
        let titles: Vec<_> = subject.metrics.iter().map(Metric::title).collect();
        let shown = self.metrics(subject);
        for (axis, name) in ["Across", "Up", "Deep"].into_iter().enumerate() {
            let index = subject.metrics.iter().position(|metric| *metric == shown[axis]);
            if let Some(new) = controls.choose(name, &titles, index.unwrap_or(0)) {
                let mut chosen = shown.clone();
                chosen[axis] = subject.metrics[new].clone();
                [self.across, self.up, self.deep] = chosen.map(Some);
            }
        }
    }
}
