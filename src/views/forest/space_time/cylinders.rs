//! Draws the cylinders, each as thick as it is unusual.

use std::collections::BTreeSet;
use std::f32::consts::TAU;

use glam::Vec3;

use super::SpaceTime;
use super::block::Frame;
use super::stretches::Stretch;
use crate::run::{Band, WaitState};
use crate::views::forest::sites::Site;
use crate::views::highlights::Highlights;
use crate::views::{Drawing, LegendEntry, Mark, Sector, Shape, palette};

/// Past this many, the pieces are too small to look round, and are boxes.
const MOST_ROUND: usize = 3000;
const LEAST_ROUND_RADIUS: f32 = 0.35;
/// A cylinder is no thicker than if its cell were this wide.
const WIDEST_CELL: f32 = 11.0;
/// A wait is notable from the time shown over this.
const LEAST_NOTABLE: i64 = 50;
/// Up to this many cylinders hide little of each other.
const FEW: f32 = 12.0;

fn is_shared(stretch: &Stretch) -> bool {
    use WaitState::{EarlyReduce, LateBroadcast, ThreadBarrier, WaitAtBarrier, WaitAtNxn};
    let shared = [WaitAtBarrier, WaitAtNxn, LateBroadcast, EarlyReduce, ThreadBarrier];
    stretch.wait.is_some_and(|wait| shared.contains(&wait.state()))
}

/// `columns` has the stretches of each of the `sites`.
pub(super) fn draw(
    drawing: &mut Drawing,
    view: &SpaceTime,
    frame: &Frame,
    highlights: &Highlights<'_>,
    sites: &[Site],
    columns: &[Vec<Stretch>],
) {
    let slim = if view.slim { (0.2 * (FEW / sites.len() as f32).powf(0.75)).clamp(0.02, 0.2) } else { 0.3 };
    // Even the slimmest solids would then hide what is behind them.
    let (is_thicket, faint) =
        (view.slim && sites.len() as f32 > 2.0 * FEW, (20.0 / sites.len() as f32).clamp(0.03, 0.5));
    let (mut bands, mut pieces) = (BTreeSet::new(), Vec::new());
    for (site, stretches) in sites.iter().zip(columns) {
        let light = highlights.light(site.processor);
        for stretch in stretches.iter().filter(|stretch| !view.hidden.contains(&stretch.band)) {
            let own = palette::band(stretch.band);
            let [foot, top] = [stretch.range.from, stretch.range.to].map(|time| frame.above(site.foot, time));
            let is_long = stretch.range.length() > frame.range.length() / LEAST_NOTABLE;
            let is_notable = stretch.band == Band::Wait && !is_shared(stretch) && is_long;
            bands.insert(stretch.band);
            if is_thicket && light.is_none() && !is_notable {
                drawing.add(Shape::Line, Mark::line(foot, top, 1.0, own.faded(faint)).of(site.processor));
                continue;
            }
            let (share, colour, radiance) = match light {
                Some(light) if stretch.band.is_work() => (0.36, light, 0.3),
                _ if is_notable => (0.3, own, 0.15),
                Some(_) => (0.3, own, 0.0),
                None => (slim, own, 0.0),
            };
            let radius = share * site.width.min(WIDEST_CELL);
            let reach = Vec3::new(radius, (top.y - foot.y) / 2.0, radius);
            pieces.push((site.processor, foot, reach, colour, radiance));
        }
        let top = frame.above(site.foot, frame.drawn.to);
        drawing.labels.extend(highlights.callout(site.processor, top));
    }
    let are_round = pieces.iter().filter(|piece| piece.2.x >= LEAST_ROUND_RADIUS).count() <= MOST_ROUND;
    for (processor, hub, reach, colour, radiance) in pieces {
        let (shape, mark) = if are_round && reach.x >= LEAST_ROUND_RADIUS {
            let sector = Sector { hub, inner: 0.0, outer: [reach.x; 2], angles: [0.0, TAU], height: reach.y * 2.0 };
            (Shape::Wedge, Mark::wedge(sector, colour).joined())
        } else {
            (Shape::Box, Mark::new(hub + Vec3::Y * reach.y, reach, colour))
        };
        drawing.add(shape, mark.radiant(radiance).of(processor));
    }
    let meaning = |band: Band| {
        if band == Band::Wait && view.slim { "wait: slim if short or in a collective" } else { band.name() }
    };
    let legend = bands.into_iter().map(|band| LegendEntry::new(palette::band(band), meaning(band)));
    drawing.caption.legend.extend(legend.chain(highlights.legend()));
}
