//! The lines between cylinders: messages, blame, and the critical path.

use glam::Vec3;

use super::block::Frame;
use super::stretches::Stretch;
use crate::analysis::{Leg, message_excerpt};
use crate::run::{Band, Direction, Result, Run, TimeRange};
use crate::views::forest::path::MOST_LEGS;
use crate::views::forest::sites::Site;
use crate::views::highlights::Highlights;
use crate::views::{Drawing, Inputs, LegendEntry, Mark, Shape, palette};

const MOST_MESSAGES: usize = 6000;
const MOST_RAYS: usize = 2048;
/// Waiting is followed back through so many others that wait.
const MOST_HOPS: usize = 4;
/// A shorter wait than this share of the block has no ray.
const LEAST_BLAMED: f64 = 0.02;

/// A line from where and when each message leaves to where and when it arrives. With a selection, only its own.
pub(super) fn draw_messages<'a>(
    drawing: &mut Drawing,
    inputs: &Inputs<'_>,
    frame: &Frame,
    sites: &[Site],
    site_of: impl Fn(u32) -> Option<&'a Site>,
) -> Result<()> {
    let is_selected = |site: &&Site| inputs.selection.contains(&site.processor);
    let selected: Vec<_> = sites.iter().filter(is_selected).collect();
    let (owners, ways, whose) = match selected.len() {
        0 => (sites.iter().collect(), &[Direction::Sent][..], ""),
        _ => (selected, &[Direction::Sent, Direction::Received][..], " of the selected"),
    };
    let (most, mut lines, mut is_all) = (MOST_MESSAGES / (owners.len() * ways.len()).max(1), Vec::new(), true);
    for (own, &way) in owners.iter().flat_map(|own| ways.iter().map(move |way| (own, way))) {
        for (message, weight) in message_excerpt(&inputs.subject.run, own.processor, way, frame.drawn, most)? {
            is_all &= weight <= 1.0;
            let Some(peer) = site_of(message.peer).filter(|peer| peer.processor != own.processor) else { continue };
            let (from, to) = if way == Direction::Sent { (own.foot, peer.foot) } else { (peer.foot, own.foot) };
            // A message that outlasts the drawn time is cut where it is then.
            let flight = message.received.saturating_sub(message.sent).max(1) as f64;
            let [start, end] = [(message.sent, 0.0), (message.received, 1.0)].map(|(time, way)| {
                let cut = frame.drawn.clamp(time);
                frame.above(from.lerp(to, (way + cut.saturating_sub(time) as f64 / flight) as f32), cut)
            });
            lines.push((start, end, own.processor));
        }
    }
    let colour = palette::MESSAGE.faded((3.0 / (lines.len() as f32).sqrt()).clamp(0.04, 0.9));
    for &(from, to, processor) in &lines {
        drawing.add(Shape::Line, Mark::line(from, to, 1.1, colour).of(processor));
    }
    let meaning = format!("{}messages{whose}", if is_all { "" } else { "some " });
    drawing.caption.legend.extend((!lines.is_empty()).then(|| LegendEntry::new(palette::MESSAGE, meaning)));
    Ok(())
}

/// A ray for each long wait that goes back to a lit processor: from that one as the wait begins, to the waiter as it ends.
pub(super) fn draw_blame<'a>(
    drawing: &mut Drawing,
    run: &Run,
    frame: &Frame,
    highlights: &Highlights<'_>,
    sites: &[Site],
    columns: &[Vec<Stretch>],
    site_of: impl Fn(u32) -> Option<&'a Site>,
) {
    let waits = sites.iter().zip(columns).flat_map(|(site, stretches)| stretches.iter().map(move |each| (site, each)));
    let ray = |(site, stretch): (&Site, &Stretch)| {
        let wait = stretch.wait.filter(|wait| wait.lost as f64 > frame.range.length() as f64 * LEAST_BLAMED)?;
        let during = TimeRange::new(wait.from, wait.until);
        let awaited = |&late: &u32| run.waits(late, during).ok()?.take(MOST_HOPS).max_by_key(|own| own.lost)?.cause();
        let mut chain = std::iter::successors(wait.cause(), awaited).take(MOST_HOPS);
        let cause = site_of(chain.find(|&cause| highlights.light(cause).is_some())?)?;
        Some((
            frame.above(cause.foot, wait.from),
            frame.above(site.foot, frame.drawn.clamp(wait.until)),
            site.processor,
        ))
    };
    let rays: Vec<_> = waits.filter_map(ray).collect();
    let colour = palette::band(Band::Wait).towards(palette::OUTLIER, 0.3);
    let opacity = (5.0 / (rays.len().min(MOST_RAYS) as f32).sqrt()).min(0.9);
    for &(from, to, processor) in rays.iter().step_by(rays.len().div_ceil(MOST_RAYS).max(1)) {
        drawing.add(Shape::Line, Mark::line(from, to, 1.5, colour.faded(opacity)).of(processor));
    }
    let meaning = "from the cause as a wait begins, to the waiter as it ends";
    drawing.caption.legend.extend((!rays.is_empty()).then(|| LegendEntry::new(colour, meaning)));
}

/// The path climbs the cylinders at `foot`. Where it is in another plane, it is faint, and climbs their `shadow`.
pub(super) fn draw_path(
    drawing: &mut Drawing,
    frame: &Frame,
    legs: &[Leg],
    foot: impl Fn(u32) -> Option<Vec3>,
    shadow: impl Fn(u32) -> Option<Vec3>,
) {
    let mut before = None;
    for leg in legs.iter().step_by(legs.len().div_ceil(MOST_LEGS).max(1)) {
        let own = foot(leg.processor);
        let Some(place) = own.or_else(|| shadow(leg.processor)) else { continue };
        let colour = palette::PATH.faded(if own.is_some() { 1.0 } else { 0.4 });
        let [start, end] = [leg.range.from, leg.range.to].map(|time| frame.above(place, frame.drawn.clamp(time)));
        for (from, to) in before.replace(end).map(|before| (before, start)).into_iter().chain([(start, end)]) {
            drawing.add(Shape::Line, Mark::line(from, to, 3.0, colour));
            // A line is hidden inside its cylinder, and a glow is not.
            let beads =
                if own.is_some() { (from.distance(to) / 0.6).min((MOST_LEGS / legs.len()) as f32) } else { 0.0 };
            for bead in 0..beads as u32 {
                let at = from.lerp(to, bead as f32 / beads);
                drawing.add(Shape::Glow, Mark::new(at, Vec3::splat(1.3), palette::PATH.faded(0.4)));
            }
        }
    }
    if let Some(head) = before {
        drawing.add(Shape::Glow, Mark::new(head, Vec3::splat(4.0), palette::PATH.faded(0.7)));
    }
    drawing.caption.legend.push(LegendEntry::new(palette::PATH, "critical path, faint in other planes"));
}
