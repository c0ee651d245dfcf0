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
    let (mut bands, mut pieces) = (BTreeSet::new(), Vec::new());
    for (site, stretches) in sites.iter().zip(columns) {
        let light = highlights.light(site.processor);
        for stretch in stretches.iter().filter(|stretch| !view.hidden.contains(&stretch.band)) {
            let own = palette::band(stretch.band);
            let (share, colour, radiance) = match light {
                Some(light) if stretch.band.is_work() => (0.36, light, 0.3),
                _ if stretch.band == Band::Wait && !is_shared(stretch) => (0.3, own, 0.15),
                Some(_) => (0.3, own, 0.0),
                None => (slim, own, 0.0),
            };
            let [foot, top] = [stretch.range.from, stretch.range.to].map(|time| frame.above(site.foot, time));
            let radius = share * site.width.min(WIDEST_CELL);
            let reach = Vec3::new(radius, (top.y - foot.y) / 2.0, radius);
            pieces.push((site.processor, foot, reach, colour, radiance));
            bands.insert(stretch.band);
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
    let meaning = |band: Band| if band == Band::Wait && view.slim { "wait: slim in collectives" } else { band.name() };
    let legend = bands.into_iter().map(|band| LegendEntry::new(palette::band(band), meaning(band)));
    drawing.caption.legend.extend(legend.chain(highlights.legend()));
}
