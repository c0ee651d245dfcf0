//! Who owns an element of a distributed array, and which elements a selected processor owns.

use glam::Vec3;

use super::array_map::ArrayMap;
use super::floorplan::Floorplan;
use super::sites::Site;
use super::{Forest, listed};
use crate::analysis::{Deal, Distribution};
use crate::run::text::{capitalised, counted};
use crate::run::{Block, Run};
use crate::views::names::full_name;
use crate::views::{Drawing, Inputs, Label, LabelStyle, LegendEntry, Mark, Shape, palette};

const MOST_BEACONS: usize = 64;

/// The dimensions of `array` on the grid of `run`.
pub(super) fn deals(array: &Distribution, run: &Run) -> Result<Vec<Deal>, String> {
    if !run.catalog().grid.is_meaningful() {
        return Err("the trace shows no grid to spread an array over: give one with --grid".to_owned());
    }
    array.on(run.grid())
}

/// Marks the owners of the forest's element, and maps its array. `site_of` finds a processor's column, if it is drawn.
pub(super) fn draw<'a>(
    drawing: &mut Drawing,
    forest: &Forest,
    plan: &Floorplan<'_>,
    inputs: &Inputs<'_>,
    site_of: impl Fn(u32) -> Option<&'a Site>,
) -> Option<()> {
    let (array, run) = (forest.array.as_ref()?, &inputs.subject.run);
    let element = Some(&forest.element[..]).filter(|element| !element.is_empty());
    let checked = element.map_or(Ok(()), |element| array.check_has(element)).and_then(|()| deals(array, run));
    let deals =
        checked.map_err(|fault| drawing.caption.lines.push((capitalised(&fault) + ".", palette::OUTLIER_TEXT))).ok()?;
    let map = ArrayMap::new(&deals, element, plan.map?);
    map.draw(drawing, array, run.grid());
    let cell_of = |processor: u32| run.processors()[processor as usize].cell;

    if let Some(element) = element {
        let dealt = || deals.iter().zip(element.iter().copied());
        let place = dealt().filter_map(|(deal, index)| Some((deal.axis?, deal.owner(index)..=deal.owner(index))));
        let block = Block::Box(place.collect());
        let leads = |&processor: &u32| processor == 0 || cell_of(processor - 1) != cell_of(processor);
        let owners: Vec<_> =
            run.processor_ids().filter(leads).filter(|&each| block.contains(cell_of(each), run.grid())).collect();
        let (name, local) = (listed(element, ", "), listed(dealt().map(|(deal, index)| deal.local(index)), ", "));
        let place = block.named(run.grid()).to_string();
        let place = if place.is_empty() { place } else { format!(" at {place}") };
        let sentence = match owners[..] {
            [] => format!("Element [{name}] belongs{place}, where the run has no rank."),
            [owner] => format!("Element [{name}] is on {}{place}, as its local [{local}].", full_name(run, owner)),
            _ => format!("Element [{name}] has a copy on each of {}{place}.", counted(owners.len() as u64, "rank")),
        };
        drawing.caption.lines.push((sentence, palette::BEST));
        drawing.caption.legend.push(LegendEntry::new(palette::BEST, "owner of the element"));
        let in_sight = owners.iter().filter_map(|&owner| Some((owner, site_of(owner)?)));
        for (index, (owner, site)) in in_sight.take(MOST_BEACONS).enumerate() {
            let top = draw_beacon(drawing, site, plan.height);
            let label =
                Label::new(LabelStyle::Callout, format!("{} owns [{name}]", full_name(run, owner)), top, Vec3::Y);
            drawing.labels.extend((index == 0).then_some(Label { colour: palette::BEST, ..label }));
        }
        if let Some(&owner) = owners.first() {
            map.paint(drawing, cell_of(owner), run.grid(), palette::BEST);
        }
    }
    if let Some(&selected) = inputs.selection.first() {
        let (cell, grid, name) = (cell_of(selected), run.grid(), full_name(run, selected));
        let ranges = || listed(deals.iter().map(|deal| format!("[{}]", deal.words(cell, grid))), " × ");
        let sentence = match deals.iter().map(|deal| deal.count(cell, grid)).product() {
            0 => format!("{name} owns no element."),
            count => format!("{name} owns {}: {}.", counted(count, "element"), ranges()),
        };
        drawing.caption.lines.push((sentence, palette::TEXT));
        map.paint(drawing, cell, grid, palette::SELECTED);
    }
    Some(())
}

/// A cage around a column, and a light above it, which is returned.
fn draw_beacon(drawing: &mut Drawing, site: &Site, height: f32) -> Vec3 {
    let radius = (site.width * 0.42).clamp(0.9, 2.2);
    let top = site.foot + Vec3::Y * (height + radius * 1.6);
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
    for side in corners.map(|(x, z)| site.foot + Vec3::new(x, 0.0, z) * site.width * 0.4).windows(2) {
        let [first, second] = [side[0], side[1]].map(|foot| foot + Vec3::Y * height);
        for (from, to) in [(side[0], first), (first, second)] {
            drawing.add(Shape::Line, Mark::line(from, to, 2.0, palette::BEST).of(site.processor));
        }
    }
    drawing.add(Shape::Gem, Mark::new(top, Vec3::splat(radius), palette::BEST).radiant(0.5).of(site.processor));
    drawing.add(Shape::Glow, Mark::new(top, Vec3::splat(radius * 4.0), palette::BEST.faded(0.3)).of(site.processor));
    top
}
