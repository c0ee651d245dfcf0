//! A map of two dimensions of a distributed array, on the floor beside the forest.

use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::analysis::{Deal, Distribution};
use crate::run::GridShape;
use crate::views::palette::{self, Colour};
use crate::views::{Aabb, Drawing, Label, LabelStyle, Mark, Shape};

/// A dimension with more pieces is shown in part, though with two rounds at least.
const MOST_PIECES: u64 = 64;

/// One direction of the map.
struct Edge<'a> {
    dimension: usize,
    deal: &'a Deal,
    /// The indexes that are shown. They begin with a round.
    shown: Range<u64>,
}

pub(super) struct ArrayMap<'a> {
    deals: &'a [Deal],
    /// Across, and deep unless the array has one dimension.
    edges: Vec<Edge<'a>>,
    element: Option<&'a [u64]>,
    front_left: Vec3,
    size: Vec2,
}

impl<'a> ArrayMap<'a> {
    /// The map of the first two dimensions that are distributed, around `element`, on some `floor`.
    pub fn new(deals: &'a [Deal], element: Option<&'a [u64]>, floor: Aabb) -> Self {
        let mut dimensions: Vec<_> = (0..deals.len()).collect();
        dimensions.sort_by_key(|&dimension| deals[dimension].axis.is_none());
        dimensions.truncate(2);
        dimensions.sort_unstable();
        let edge = |dimension: usize| {
            let deal = &deals[dimension];
            let most = deal.round().saturating_mul((MOST_PIECES / deal.takers.len() as u64).max(2));
            let first = element.map_or(0, |element| element[dimension] / most * most);
            Edge { dimension, deal, shown: first..first.saturating_add(most).min(deal.length) }
        };
        let edges: Vec<_> = dimensions.into_iter().map(edge).collect();
        let lengths = [0, 1].map(|way| edges.get(way).map_or(0.0, |edge| (edge.shown.end - edge.shown.start) as f32));
        let least = if edges.len() == 1 { 0.15 } else { 0.5 };
        let shape = (Vec2::from(lengths) / lengths[0].max(lengths[1])).max(Vec2::splat(least));
        let size = shape * (floor.max.x - floor.min.x);
        Self { deals, edges, element, front_left: Vec3::new(floor.min.x, 0.0, floor.centre().z + size.y / 2.0), size }
    }

    fn point(&self, shares: Vec2) -> Vec3 {
        self.front_left + Vec3::new(shares.x * self.size.x, 0.0, -shares.y * self.size.y)
    }

    /// Where `index` begins along a direction, from 0 to 1.
    fn share(&self, way: usize, index: u64) -> f32 {
        let Range { start, end } = self.edges[way].shown;
        (index.min(end) - start) as f32 / (end - start) as f32
    }

    fn pane(&self, from: Vec2, to: Vec2, colour: Colour) -> Mark {
        Mark::new(self.point(from.midpoint(to)), (self.point(to) - self.point(from)).abs() / 2.0, colour)
    }

    /// Draws the array, the cuts between its pieces, and the element.
    pub fn draw(&self, drawing: &mut Drawing, array: &Distribution, grid: &GridShape) {
        drawing.add(Shape::Pane, self.pane(Vec2::ZERO, Vec2::ONE, palette::PLINTH));
        let line = |way: usize, share: f32, width, colour| {
            let [from, to] = [0.0, 1.0].map(|end| self.point(Vec2::AXES[way] * share + Vec2::AXES[1 - way] * end));
            Mark::line(from, to, width, colour)
        };
        for (way, end) in [(0, 0.0), (0, 1.0), (1, 0.0), (1, 1.0)] {
            drawing.add(Shape::Line, line(way, end, 1.2, palette::STRUCTURE.faded(0.5)));
        }
        for (way, Edge { dimension, deal, shown }) in self.edges.iter().enumerate() {
            let pieces = (shown.end - shown.start).div_ceil(deal.piece);
            for piece in (1..pieces).step_by(pieces.div_ceil(2 * MOST_PIECES) as usize) {
                let share = self.share(way, shown.start + piece * deal.piece);
                drawing.add(Shape::Line, line(way, share, 1.0, palette::STRUCTURE.faded(0.14)));
            }
            let label = |style, text: String, share: f32| {
                Label::new(style, text, self.point(Vec2::AXES[way] * share), [Vec3::Z, Vec3::NEG_X][way])
            };
            let along = deal.axis.map(|axis| format!(" on {}", grid.axis_name(axis))).unwrap_or_default();
            let part = if *shown == (0..deal.length) { "" } else { ", in part" };
            let name = format!("{}{along}{part}", char::from(b'i' + *dimension as u8));
            drawing.labels.extend([
                label(LabelStyle::Tick, shown.start.to_string(), 0.03),
                label(LabelStyle::Tick, (shown.end - 1).to_string(), 0.97),
                Label { gap: 8.0, ..label(LabelStyle::Name, name, 0.5) },
            ]);
        }
        let title = Label::new(LabelStyle::Name, array.to_string(), self.point(Vec2::new(0.5, 1.0)), Vec3::NEG_Z);
        drawing.labels.push(Label { gap: 12.0, ..title });
        if let Some(element) = self.element {
            let middle = |way: usize| {
                let index = self.edges.get(way).map(|edge| element[edge.dimension]);
                index.map_or(0.5, |index| self.share(way, index).midpoint(self.share(way, index + 1)))
            };
            let foot = self.point(Vec2::new(middle(0), middle(1)));
            drawing.add(Shape::Line, Mark::line(foot, foot + Vec3::Y * 5.0, 2.0, palette::TEXT));
            drawing.add(Shape::Gem, Mark::new(foot + Vec3::Y * 5.0, Vec3::splat(1.2), palette::BEST).radiant(0.5));
        }
    }

    /// Paints the pieces that `cell` owns.
    pub fn paint(&self, drawing: &mut Drawing, cell: u32, grid: &GridShape, colour: Colour) {
        if self.deals.iter().any(|deal| deal.pieces(cell, grid) == 0) {
            return;
        }
        // The pin of the element must stand out against it.
        let colour = colour.faded(0.55);
        let [across, deep] = [0, 1].map(|way| {
            let Some(Edge { deal, shown, .. }) = self.edges.get(way) else { return vec![[0.0, 1.0]] };
            let rounds = shown.start / deal.round()..shown.end.div_ceil(deal.round()).min(deal.pieces(cell, grid));
            let pieces = rounds.map(|round| deal.piece_in(round, cell, grid));
            // A piece stays wide enough to be seen.
            let ends = pieces.map(|piece| [piece.start, piece.end].map(|index| self.share(way, index)));
            ends.map(|[from, to]| [from, to.max(from + 0.008)]).collect()
        });
        for (x, y) in across.iter().flat_map(|x| deep.iter().map(move |y| (x, y))) {
            drawing.add(Shape::Pane, self.pane(Vec2::new(x[0], y[0]), Vec2::new(x[1], y[1]), colour));
        }
    }
}
