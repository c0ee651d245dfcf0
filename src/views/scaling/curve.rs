//! Speed-up over processors. On logarithmic axes the ideal is a straight line, and each factor a part of the gap to it.

use glam::Vec3;

use crate::analysis::{Factor, ScaledRun, ScalingStudy};
use crate::run::text::{grouped, significant};
use crate::views::subject::extremes;
use crate::views::{Aabb, Drawing, Label, LabelStyle, LegendEntry, Mark, Scale, Shape, palette};

/// The share of each axis that is left free at its ends.
const MARGIN: f32 = 0.07;
/// The lines that shade the cost of a factor, across the whole width.
const HATCHES: f32 = 90.0;
/// A cost below this ratio is within the width of the line.
const LEAST_COST: f64 = 1.02;

struct Axes {
    area: Aabb,
    up: Scale,
    /// The share of the width for each run.
    across: Vec<f32>,
}

impl Axes {
    fn point(&self, run: usize, speed_up: f64) -> Vec3 {
        let shares = Vec3::new(self.across[run], self.up.share(speed_up), 0.0);
        self.area.min + (self.area.max - self.area.min) * (MARGIN + shares * (1.0 - 2.0 * MARGIN)) + Vec3::Z * 0.3
    }

    fn line(&self, values: impl Iterator<Item = Option<f64>>) -> Vec<Vec3> {
        values.enumerate().filter_map(|(run, value)| Some(self.point(run, value?))).collect()
    }

    fn draw(&self, drawing: &mut Drawing, runs: &[ScaledRun]) {
        let Aabb { min, max } = self.area;
        drawing.add(
            Shape::Box,
            Mark::new(self.area.centre() - Vec3::Z * 0.5, ((max - min) / 2.0).with_z(0.3), palette::PLINTH),
        );
        let mut rule = |from: Vec3, to: Vec3, text: String| {
            drawing.add(Shape::Line, Mark::line(from, to, 1.0, palette::STRUCTURE.faded(0.12)));
            drawing.labels.push(Label::new(LabelStyle::Tick, text, from, (from - to).normalize()));
        };
        for tick in self.up.ticks() {
            let at = self.point(0, tick).with_z(0.0);
            rule(at.with_x(min.x), at.with_x(max.x), format!("{}×", significant(tick, 3)));
        }
        let are_as_large = runs.iter().all(|run| run.processors == runs[0].processors);
        for (index, run) in runs.iter().enumerate() {
            let at = self.point(index, 1.0).with_z(0.0);
            let name = if are_as_large { run.run.to_string() } else { grouped(run.processors as u64) };
            rule(at.with_y(min.y), at.with_y(max.y), name);
        }
        let name = if are_as_large { "run" } else { "processors" };
        let label = Label::new(LabelStyle::Name, name, self.area.centre().with_y(min.y), Vec3::NEG_Y);
        drawing.labels.push(Label { gap: 22.0, ..label });
    }
}

fn draw_line(drawing: &mut Drawing, points: &[Vec3], width: f32, colour: palette::Colour) {
    points.windows(2).for_each(|pair| drawing.add(Shape::Line, Mark::line(pair[0], pair[1], width, colour)));
}

/// Shades the room between two lines that have points at the same places across.
fn hatch(drawing: &mut Drawing, lower: &[Vec3], upper: &[Vec3], width: f32) {
    for (lower, upper) in lower.windows(2).zip(upper.windows(2)) {
        let count = ((lower[1].x - lower[0].x) / width * HATCHES).round();
        for step in 1..=count as u32 {
            let [from, to] = [lower, upper].map(|pair| pair[0].lerp(pair[1], step as f32 / count));
            drawing.add(Shape::Line, Mark::line(from, to, 1.6, palette::OUTLIER.faded(0.4)));
        }
    }
}

/// Draws the speed-up in `area`, and what it would be if the `chosen` factor stayed as in the smallest run.
pub(super) fn draw(
    drawing: &mut Drawing,
    area: Aabb,
    study: &ScalingStudy,
    chosen: Option<Factor>,
) -> Vec<LegendEntry> {
    let (runs, last) = (&study.runs, study.runs.len() - 1);
    let without = |run: &ScaledRun| {
        Some(run.speed_up? * runs[0].factor(chosen?)? / run.factor(chosen?)?).filter(|speed_up| speed_up.is_normal())
    };
    let all: Vec<_> = runs.iter().flat_map(|run| [Some(run.ideal), run.speed_up, without(run)]).flatten().collect();
    let (low, high) = extremes(&all);
    let place = |(index, run): (usize, &ScaledRun)| match runs[last].ideal {
        ..=1.0 => index as f32 / last.max(1) as f32,
        most => run.ideal.log(most) as f32,
    };
    let axes = Axes { area, up: Scale::logarithmic(low, high), across: runs.iter().enumerate().map(place).collect() };
    axes.draw(drawing, runs);

    let (ideal, measured) =
        (axes.line(runs.iter().map(|run| Some(run.ideal))), axes.line(runs.iter().map(|run| run.speed_up)));
    let mut legend = vec![LegendEntry::new(palette::POINT, "measured"), LegendEntry::new(palette::QUIET_TEXT, "ideal")];
    draw_line(drawing, &ideal, 1.4, palette::QUIET_TEXT);
    let costs = |run: &ScaledRun| without(run).zip(run.speed_up).is_some_and(|(free, own)| free / own > LEAST_COST);
    if let Some(factor) = chosen.filter(|_| runs.iter().any(costs)) {
        let freed = axes.line(runs.iter().map(without));
        hatch(
            drawing,
            &axes.line(runs.iter().map(|run| without(run).and(run.speed_up))),
            &freed,
            area.max.x - area.min.x,
        );
        draw_line(drawing, &freed, 1.6, palette::OUTLIER);
        legend.push(LegendEntry::new(palette::OUTLIER, format!("lost to {}", factor.title())));
    }
    draw_line(drawing, &measured, 3.0, palette::POINT);
    for (index, speed_up) in runs.iter().enumerate().rev().filter_map(|(index, run)| Some((index, run.speed_up?))) {
        let at = axes.point(index, speed_up) + Vec3::Z * 0.6;
        drawing.add(Shape::Gem, Mark::new(at, Vec3::splat(1.1), palette::POINT).radiant(0.7));
        drawing.add(Shape::Glow, Mark::new(at, Vec3::splat(4.5), palette::POINT.faded(0.3)));
        let label =
            Label::new(LabelStyle::Name, format!("{}×", significant(speed_up, 3)), at, Vec3::new(0.3, -1.0, 0.0));
        drawing.labels.push(Label { gap: 11.0, colour: palette::POINT, ..label });
    }
    let end = format!("ideal {}×", significant(runs[last].ideal, 3));
    drawing
        .labels
        .push(Label { gap: 8.0, ..Label::new(LabelStyle::Tick, end, ideal[last], Vec3::new(-0.8, 1.0, 0.0)) });
    legend
}
