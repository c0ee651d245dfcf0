//! An octahedron for each processor, with its shadows on the floor and the far walls.

use foldhash::HashSet;
use glam::Vec3;

use super::walls::{WALLS, outline, projected, with};
use super::{Cloud, Room};
use crate::views::names::brief_name;
use crate::views::{Aabb, Drawing, Label, LabelStyle, Mark, Shape, palette};

/// Of ordinary processors closer together than the room's size over this, one is drawn; of their shadows, over the second.
const RESOLUTION: f32 = 80.0;
const SHADOW_RESOLUTION: f32 = 36.0;
const MOST_LIT_APART: usize = 256;
const MOST_NAMED: usize = 16;
/// So many outliers are labelled, if there is room.
const MOST_TAGGED: usize = 8;

pub(super) fn draw(drawing: &mut Drawing, room: &Room, cloud: &Cloud<'_>) {
    let (run, highlights, size) = (&cloud.inputs.subject.run, &cloud.highlights, room.size());
    let radius = size * (0.063 / (run.processors().len() as f32).powf(0.24)).clamp(0.0095, 0.034);
    let walls = if room.dimensions() == 3 { &WALLS[..] } else { &WALLS[..1] };
    let (mut taken, mut shaded, glow) = (HashSet::default(), HashSet::default(), highlights.glow_strength());
    let (outliers, mut brushed) = (&highlights.standing.outliers, None);
    let has_few_lit = outliers.len() + cloud.inputs.selection.len() <= MOST_LIT_APART;
    for processor in cloud.present() {
        let (at, light) = (cloud.place(room, processor), highlights.light(processor));
        let colour = light.unwrap_or(cloud.colours.of(processor));
        if light == Some(palette::SELECTED) {
            brushed = Some(brushed.unwrap_or(Aabb { min: at, max: at }).union(Aabb { min: at, max: at }));
        }
        let callout = light.and_then(|_| highlights.callout(processor, at + Vec3::Y * radius * 1.6));
        let is_named =
            run.processors().len() <= MOST_NAMED || outliers.iter().take(MOST_TAGGED).any(|&p| p == processor);
        let tag = || {
            let tag = Label::new(LabelStyle::Tag, brief_name(run, processor), at + Vec3::Y * radius * 1.7, Vec3::Y);
            let colour = if highlights.is_outlier(processor) { palette::OUTLIER_TEXT } else { tag.colour };
            Label { colour, processor: Some(processor), ..tag }
        };
        drawing.labels.extend(callout.or_else(|| is_named.then(tag)));

        let cell = |point: Vec3, resolution: f32| {
            ((point * resolution / size).floor().as_ivec3(), light.map(|colour| colour.0))
        };
        if !(taken.insert(cell(at, RESOLUTION)) || light.is_some() && has_few_lit || is_named) {
            continue;
        }
        for &side in walls {
            let foot = projected(at, room.bounds, side);
            if shaded.insert(cell(foot, SHADOW_RESOLUTION)) {
                let reach = with(Vec3::splat(radius.max(size / SHADOW_RESOLUTION * 0.8) * 1.3), side.axis, 0.0);
                let shadow = colour.faded(if light.is_some() { 0.16 } else { 0.05 });
                drawing.add(Shape::Pane, Mark::new(foot, reach, shadow).soft().seen_from(side).of(processor));
            }
        }
        if light.is_none() {
            drawing.add(Shape::Gem, Mark::new(at, Vec3::splat(radius), colour).of(processor));
            continue;
        }
        let radius = if has_few_lit { radius.max(size * 0.018) } else { radius } * 1.3;
        drawing.add(Shape::Gem, Mark::new(at, Vec3::splat(radius), colour).of(processor).radiant(0.45));
        if has_few_lit {
            drawing.add(Shape::Glow, Mark::new(at, Vec3::splat(radius * 4.5), colour.faded(glow)).of(processor));
            drawing.add(
                Shape::Line,
                Mark::line(at, at.with_y(room.bounds.min.y), 1.0, colour.faded(glow * glow)).of(processor),
            );
        }
    }
    if let Some(Aabb { min, max }) = brushed.filter(|_| cloud.inputs.selection.len() > 1) {
        let around = Aabb { min: min - radius * 2.0, max: max + radius * 2.0 };
        outline(around, 1.0, palette::SELECTED.faded(0.3)).for_each(|edge| drawing.add(Shape::Line, edge));
    }
}
