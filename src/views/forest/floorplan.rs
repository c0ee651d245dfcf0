//! Where the layers of a grid lie in the forest, and where each cell lies in its layer.

use glam::{UVec2, Vec2, Vec3};

use super::{Forest, Layers};
use crate::run::{GridShape, Run};
use crate::views::Aabb;

/// The longest side of any forest.
const SIZE: f32 = 100.0;
/// How much floor a column hides behind it, as seen from home.
const HIDDEN_PER_HEIGHT: f32 = 1.25;
/// A longer line of ranks is broken into rows.
const LONGEST_LINE: u32 = 24;
const MOST_RANKS_IN_ROWS: u32 = 8;

pub(super) struct Floorplan<'a> {
    pub grid: &'a GridShape,
    /// The axes that run across and deep in a layer. Without them, ranks lie in rows.
    pub plane: Option<[usize; 2]>,
    /// What the numbers of such rows count.
    pub line_name: &'static str,
    /// The other axes, whose coordinates together name a layer.
    pub layer_axes: Vec<usize>,
    /// The cells across and deep in one layer.
    pub size: UVec2,
    pub layers: u32,
    /// The size of a cell in columns. It is more than one where the lanes of each rank stand in a row.
    pub stretch: Vec2,
    /// The room for one column.
    pub cell: f32,
    /// The height of a full column.
    pub height: f32,
    pub bounds: Aabb,
    /// How many layers lie side by side in a row, unless they are stacked.
    pub layers_across: Option<u32>,
    /// From one layer to the next along each direction.
    pitch: Vec3,
}

impl<'a> Floorplan<'a> {
    pub fn new(forest: &Forest, run: &'a Run) -> Self {
        let (grid, sizes) = (run.grid(), run.grid().sizes());
        let is_meaningful = run.catalog().grid.is_meaningful();
        let layer_axis = (sizes.len() > 2).then(|| forest.layer_axis(grid));
        let mut in_layer = (0..sizes.len()).filter(|&axis| Some(axis) != layer_axis);
        let plane = in_layer.next().zip(in_layer.next()).map(<[usize; 2]>::from).filter(|_| is_meaningful);
        // A long, narrow layer lies across the picture.
        let plane = plane
            .map(|[first, second]| if sizes[second] > sizes[first] * 2 { [second, first] } else { [first, second] });
        let layer_axes: Vec<_> =
            (0..sizes.len()).filter(|axis| plane.is_some_and(|plane| !plane.contains(axis))).collect();
        let layers: u32 = layer_axes.iter().map(|&axis| sizes[axis]).product();
        let row = match *sizes {
            [length] if length > LONGEST_LINE => length.isqrt().next_power_of_two(),
            _ => sizes[sizes.len() - 1],
        };
        let lanes = plane.map_or(lanes_in_a_row(run), |_| None);
        // Ranks then stand side by side if they are few, and else one behind the other, with like lanes in line.
        let (row, stretch) = match lanes {
            None => (row, Vec2::ONE),
            Some(lanes) if lanes * run.ranks() <= 8 => (grid.cells(), Vec2::new(lanes as f32 + 0.6, 1.0)),
            Some(lanes) => (1, Vec2::new(lanes as f32, 2.0)),
        };
        let size = UVec2::from(plane.map_or([row, grid.cells().div_ceil(row)], |plane| plane.map(|axis| sizes[axis])));
        let line_name = if is_meaningful { "x" } else { "rank" };

        // In cells, until the whole is scaled to its size.
        let tile = size.as_vec2() * stretch;
        let longest = tile.max_element();
        let height = (longest * if layers > 1 { 0.12 } else { 0.2 })
            .min(2.5 + longest * 0.03)
            .max(if size.y == 1 || lanes.is_some() { 1.7 } else { 1.25 });
        let gap = Vec2::new(longest * 0.16 + 0.7, longest * 0.22 + 0.6 + height * HIDDEN_PER_HEIGHT);
        let pitch = Vec3::new(tile.x + gap.x, height + tile.y * 0.62 + 0.6, tile.y + gap.y);
        let layers_across = (forest.layers == Layers::SideBySide).then(|| best_row_length(layers, pitch));
        let counts = layers_across.map_or([1, layers, 1], |across| [across, 1, layers.div_ceil(across)]);
        let extent = Vec3::new(tile.x, height, tile.y) + pitch * Vec3::from(counts.map(|count| (count - 1) as f32));
        let cell = SIZE / extent.max_element().max(extent.x + extent.z * 0.25).max(6.0);
        let bounds = Aabb::standing(extent * cell);
        Self {
            grid,
            plane,
            line_name,
            layer_axes,
            size,
            layers,
            stretch,
            cell,
            height: height * cell,
            bounds,
            layers_across,
            pitch: pitch * cell,
        }
    }

    /// The layer of `cell`, and its place in it.
    pub fn locate(&self, cell: u32) -> (u32, UVec2) {
        let along = |axis: usize| self.grid.coordinate(cell, axis);
        let layer = self.layer_axes.iter().fold(0, |layer, &axis| layer * self.grid.sizes()[axis] + along(axis));
        match self.plane {
            Some([across, deep]) => (layer, UVec2::new(along(across), along(deep))),
            None => (layer, UVec2::new(cell % self.size.x, cell / self.size.x)),
        }
    }

    /// The point of `layer` that is `place` cells from its front left corner. Side by side, layers
    /// follow each other as words do on a page.
    pub fn point(&self, layer: u32, place: Vec2) -> Vec3 {
        let steps = self.layers_across.map_or([0, layer, 0], |across| [layer % across, 0, layer / across]);
        let corner = self.bounds.min + self.pitch * Vec3::from(steps.map(|step| step as f32));
        corner + Vec3::new(place.x * self.stretch.x, 0.0, (self.size.y as f32 - place.y) * self.stretch.y) * self.cell
    }

    /// The floor between two rows of layers that their columns do not hide from home.
    pub fn open_aisle(&self) -> f32 {
        self.pitch.z - self.size.y as f32 * self.cell - self.height * HIDDEN_PER_HEIGHT
    }

    /// `layer` in words: `z=3`.
    pub fn layer_name(&self, mut layer: u32) -> String {
        let mut parts = Vec::new();
        for &axis in self.layer_axes.iter().rev() {
            parts.insert(0, format!("{}={}", GridShape::AXIS_NAMES[axis], layer % self.grid.sizes()[axis]));
            layer /= self.grid.sizes()[axis];
        }
        parts.join(" ")
    }
}

/// The most lanes of any rank, if ranks are few enough for each to have its lanes in a row.
fn lanes_in_a_row(run: &Run) -> Option<u32> {
    let ranks = run.processors().chunk_by(|a, b| a.cell == b.cell).take(MOST_RANKS_IN_ROWS as usize);
    let most = ranks.map(<[_]>::len).max()? as u32;
    (run.grid().cells() <= MOST_RANKS_IN_ROWS && (2..=LONGEST_LINE).contains(&most)).then_some(most)
}

/// The number of layers in a row that lets each be largest in a room a little wider than deep.
fn best_row_length(layers: u32, pitch: Vec3) -> u32 {
    let room = |across: u32| (across as f32 * pitch.x).max(layers.div_ceil(across) as f32 * pitch.z * 1.05);
    (1..=layers).min_by(|&a, &b| room(a).total_cmp(&room(b))).unwrap_or(1)
}
