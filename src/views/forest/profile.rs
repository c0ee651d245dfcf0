//! The profile of the layers: a bar of each one's mean column, all on one scale.

use glam::Vec3;

use super::Forest;
use super::floorplan::Floorplan;
use super::measure::Measure;
use crate::run::Run;
use crate::views::highlights::Highlights;
use crate::views::palette::{self, Colour};
use crate::views::{Aabb, Drawing, Label, LabelStyle, LegendEntry, Mark, Shape};

/// Of more layers, a bar stands for several neighbours, and shows the one that matters most.
const MOST_BARS: usize = 64;

struct Bar {
    layer: u32,
    processors: Vec<u32>,
    is_lit: bool,
    mean: f64,
    highest: f64,
}

fn bars(plan: &Floorplan<'_>, run: &Run, measure: &Measure<'_>, highlights: &Highlights<'_>) -> Vec<Bar> {
    let mut layers = vec![Vec::new(); plan.layers as usize];
    for (processor, record) in (0..).zip(run.processors()).filter(|(_, record)| plan.holds(record.cell)) {
        layers[plan.locate(record.cell).0 as usize].push(processor);
    }
    let bar = |(layer, processors): (u32, Vec<u32>)| Bar {
        layer,
        is_lit: processors.iter().any(|&processor| highlights.is_outlier(processor)),
        mean: measure.mean(&processors),
        highest: processors.iter().map(|&processor| measure.values[processor as usize]).fold(f64::MIN, f64::max),
        processors,
    };
    (0..).zip(layers).filter(|(_, processors)| !processors.is_empty()).map(bar).collect()
}

/// Draws it if the plan has room for it.
pub(super) fn draw(
    drawing: &mut Drawing,
    forest: &Forest,
    plan: &Floorplan<'_>,
    run: &Run,
    measure: &Measure<'_>,
    highlights: &Highlights<'_>,
) -> Option<()> {
    let (board, bars) = (plan.profile?, bars(plan, run, measure, highlights));
    let mut means: Vec<_> = bars.iter().map(|bar| bar.mean).collect();
    means.sort_by(f64::total_cmp);
    let median = *means.get(means.len().saturating_sub(1) / 2)?;
    let together = bars.len().div_ceil(MOST_BARS);
    let is_level = plan.is_level_with_profile();
    let pitch = if is_level { plan.pitch.y } else { board.max.y / plan.layers as f32 };
    let half = (pitch * together as f32 * 0.34).min(2.6);
    let at = |share: f32, y: f32| Vec3::new(board.min.x + (board.max.x - board.min.x) * share, y, board.min.z);
    let level = |layer: u32| {
        if is_level { plan.point(layer, glam::Vec2::ZERO).y + plan.height / 2.0 } else { (layer as f32 + 0.5) * pitch }
    };
    let strip = |from: f32, to: f32, y: f32, half: f32, colour: Colour| {
        Mark::new(at(from.midpoint(to), y), at(to, half) - at(from.midpoint(to), 0.0), colour)
    };

    let weight = |bar: &&Bar| (forest.layer == Some(bar.layer), bar.is_lit, bar.mean);
    let weightiest = |a, b| if weight(&b) > weight(&a) { b } else { a };
    for bar in bars.chunks(together).filter_map(|neighbours| neighbours.iter().reduce(weightiest)) {
        let (y, is_picked) = (level(bar.layer), plan.picked.contains(&bar.layer));
        let backing = if is_picked { palette::SELECTED.faded(0.1) } else { palette::STRUCTURE.faded(0.04) };
        drawing.add(Shape::Pane, strip(0.0, 1.0, y, half * 1.25, backing));
        let mut end = 0.0;
        for segment in measure.segments(&bar.processors) {
            let colour = if segment.is_main && bar.is_lit { palette::OUTLIER } else { segment.colour };
            let half = if segment.is_solid { half } else { half * 0.3 };
            drawing.add(Shape::Pane, strip(end, end + segment.share, y, half, colour));
            end += segment.share;
        }
        let highest = measure.share(bar.highest);
        drawing.add(Shape::Line, Mark::line(at(highest, y - half), at(highest, y + half), 2.0, palette::TEXT));

        let (name, mean) = (plan.layer_name(bar.layer), measure.show(bar.mean));
        let hint = format!("{name}: {} is {mean} on average, {} at most", measure.title(), measure.show(bar.highest));
        let bounds = strip(0.0, 1.0, y, half * 1.25, backing).bounds();
        let bounds = Aabb { min: bounds.min - Vec3::Z * 0.1, ..bounds };
        drawing.targets.push(forest.target(bounds, hint, |forest| forest.layer = Some(bar.layer)));
        let (style, colour) = match (bar.is_lit, is_picked) {
            (true, _) => (LabelStyle::Name, palette::OUTLIER_TEXT),
            (false, true) => (LabelStyle::Name, palette::TEXT),
            (false, false) => (LabelStyle::Tick, palette::QUIET_TEXT),
        };
        let label = |text, share, away| Label { colour, is_flush: true, ..Label::new(style, text, at(share, y), away) };
        drawing.labels.extend([label(mean, 1.0, Vec3::X), label(name, 0.0, Vec3::NEG_X)]);
    }

    let (low, high) = (level(0) - half * 2.0, level(plan.layers - 1) + half * 2.0);
    let ends = [low, high].map(|y| at(measure.share(median), y));
    drawing.add(Shape::Line, Mark::line(ends[0], ends[1], 1.0, palette::TEXT.faded(0.55)));
    drawing.labels.push(Label::new(LabelStyle::Tick, "median", ends[0], Vec3::NEG_Y));
    let title = format!("mean {} by layer", measure.title());
    drawing.labels.push(Label { gap: 10.0, ..Label::new(LabelStyle::Name, title, at(0.4, high), Vec3::Y) });
    drawing.caption.legend.push(LegendEntry::note("a tick on a bar is its highest processor"));
    Some(())
}
