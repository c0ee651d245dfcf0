//! The distribution of one metric, in a room that has it along every direction.

use glam::Vec3;

use super::{Cloud, Room};
use crate::run::text::grouped;
use crate::views::palette::{self, Colour};
use crate::views::{Drawing, Label, LabelStyle, Mark, Shape};

const BINS_CLOSE: usize = 32;
const BINS_FAR: usize = 12;
/// The share of the room's height that keeps one processor in a million visible.
const THINNEST: f32 = 0.025;
/// The parts of a bar, from the floor up.
const COLOURS: [Colour; 3] = [palette::POINT, palette::OUTLIER, palette::SELECTED];

fn counts(room: &Room, cloud: &Cloud<'_>, bins: usize) -> (Vec<[u32; 3]>, u32) {
    let (shares, mut counts) = (&cloud.axes[room.axes[0].unwrap_or(0)].shares, vec![<[Vec<u32>; 3]>::default(); bins]);
    for processor in cloud.present() {
        let part = cloud.highlights.light(processor).map_or(0, |light| 1 + usize::from(light == palette::SELECTED));
        counts[((shares[processor as usize] * bins as f32) as usize).min(bins - 1)][part].push(processor);
    }
    let estimated = |parts: [Vec<u32>; 3]| parts.map(|part| cloud.cast.estimate(part.into_iter()) as u32);
    let counts: Vec<_> = counts.into_iter().map(estimated).collect();
    let most = counts.iter().map(|parts| parts.iter().sum()).max().unwrap_or(0);
    (counts, most.max(1))
}

fn bars(room: &Room, (counts, most): &(Vec<[u32; 3]>, u32), depth: f32) -> Vec<Mark> {
    let (width, mut bars) = (1.0 / counts.len() as f32, Vec::new());
    for (bin, parts) in counts.iter().enumerate() {
        let mut top = 0.0;
        for (&count, colour) in parts.iter().zip(COLOURS).filter(|part| *part.0 > 0) {
            let from = room.at(Vec3::new((bin as f32 + 0.08) * width, top, 0.5 - depth));
            top += (count as f32 / *most as f32 * 0.94).max(THINNEST);
            let to = room.at(Vec3::new((bin as f32 + 0.92) * width, top, 0.5 + depth));
            bars.push(Mark::new(from.midpoint(to), (to - from) / 2.0, colour));
        }
    }
    bars
}

pub(super) fn draw_close(drawing: &mut Drawing, room: &Room, cloud: &Cloud<'_>) {
    let counts = counts(room, cloud, BINS_CLOSE);
    for bar in bars(room, &counts, 0.04) {
        drawing.add(Shape::Box, bar.radiant(0.35));
    }
    let edge = |height: f32| room.at(Vec3::new(0.0, height, 0.5)).with_x(room.bounds.min.x);
    for count in [0, counts.1 / 2, counts.1] {
        let at = edge(count as f32 / counts.1 as f32 * 0.94);
        drawing.labels.push(Label::new(LabelStyle::Tick, grouped(count.into()), at, Vec3::NEG_X));
    }
    drawing.labels.push(Label { gap: 12.0, ..Label::new(LabelStyle::Name, "processors", edge(1.05), Vec3::Y) });
}

/// As panes.
pub(super) fn seen_from_afar(room: &Room, cloud: &Cloud<'_>) -> Vec<Mark> {
    bars(room, &counts(room, cloud, BINS_FAR), 0.0)
}
