//! Where the layers of a grid lie in the forest, and what stands beside them.

use std::ops::Deref;

use glam::{UVec2, Vec2, Vec3};

use super::cut::Cut;
use super::{Forest, Layers};
use crate::run::Run;
use crate::views::Aabb;

/// The longest side of any forest.
const SIZE: f32 = 100.0;
/// How much floor a column hides behind it, as seen from home.
const HIDDEN_PER_HEIGHT: f32 = 1.25;
/// How far forward a thing must stand to seem level with what is on its left, as seen from home.
const FORWARD_PER_RIGHT: f32 = 0.4;
/// The room for a name beside a layer or a bar.
const NAME_ROOM: f32 = 17.0;
const MAP_SIDE: f32 = 42.0;

/// A [`Cut`], laid out.
pub(super) struct Floorplan<'a> {
    cut: Cut<'a>,
    /// The layers that the user has stepped to or pinned, in order.
    pub picked: Vec<u32>,
    /// Whether the others are left out.
    pub is_isolated: bool,
    /// The size of a cell in columns. It is more than one where the lanes of each rank stand in a row.
    pub stretch: Vec2,
    /// The room for one column.
    pub cell: f32,
    /// The height of a full column.
    pub height: f32,
    /// The room of the layers.
    pub grove: Aabb,
    /// The upright board of their profile, if it is shown.
    pub profile: Option<Aabb>,
    /// The floor for the map of an array, if there is one.
    pub map: Option<Aabb>,
    /// The room of all these.
    pub bounds: Aabb,
    /// How many layers lie side by side in a row, unless they are above each other.
    pub layers_across: Option<u32>,
    /// From one layer to the next along each direction.
    pub pitch: Vec3,
    /// How much further a stack opens above each picked layer.
    opening: f32,
}

impl<'a> Deref for Floorplan<'a> {
    type Target = Cut<'a>;

    fn deref(&self) -> &Cut<'a> {
        &self.cut
    }
}

impl<'a> Floorplan<'a> {
    pub fn new(forest: &Forest, run: &'a Run) -> Self {
        let cut = Cut::new(forest, run);
        let picked = forest.picked_layers(cut.layers);
        let is_isolated = forest.isolate && !picked.is_empty();
        let layers = if is_isolated { picked.len() as u32 } else { cut.layers };
        let stretch = match cut.lanes_in_a_row {
            None => Vec2::ONE,
            Some(lanes) if cut.size.y == 1 => Vec2::new(lanes as f32 + 0.6, 1.0),
            Some(lanes) => Vec2::new(lanes as f32, 2.0),
        };

        // In cells, until the whole is scaled to its size.
        let tile = cut.size.as_vec2() * stretch;
        let longest = tile.max_element();
        let height = (longest * if layers > 1 { 0.12 } else { 0.2 })
            .min(2.5 + longest * 0.03)
            .max(if cut.size.y == 1 || cut.lanes_in_a_row.is_some() { 1.7 } else { 1.25 });
        let aisle = if cut.machine.is_some() { tile.y * 0.42 } else { longest * 0.16 };
        let gap = Vec2::new(aisle + 0.7, longest * 0.22 + 0.6 + height * HIDDEN_PER_HEIGHT);
        let apart = height + tile.y * 0.62 + 0.6;
        let rise = if forest.layers == Layers::Stacked && !is_isolated { height * 1.3 } else { apart };
        let (pitch, opening) = (Vec3::new(tile.x + gap.x, rise, tile.y + gap.y), (apart - rise) * 1.25);
        let inner_axis = cut.layer_axes.last().filter(|_| !is_isolated).map(|&axis| cut.spans[axis].len() as u32);
        let layers_across = (forest.layers == Layers::SideBySide).then(|| best_row_length(layers, inner_axis, pitch));
        let counts = layers_across.map_or([1, layers, 1], |across| [across, 1, layers.div_ceil(across)]);
        let openings = picked.iter().filter(|&&layer| layers_across.is_none() && layer + 1 < cut.layers).count();
        let extent = Vec3::new(tile.x, height + opening * openings as f32, tile.y)
            + pitch * Vec3::from(counts.map(|count| (count - 1) as f32));
        let cell = SIZE / extent.max_element().max(extent.x + extent.z * 0.25).max(6.0);
        let grove = Aabb::standing(extent * cell);
        let mut plan = Self {
            cut,
            picked,
            is_isolated,
            stretch,
            cell,
            height: height * cell,
            grove,
            profile: None,
            map: None,
            bounds: grove,
            layers_across,
            pitch: pitch * cell,
            opening: opening * cell,
        };
        plan.make_room_beside(forest);
        plan
    }

    fn make_room_beside(&mut self, forest: &Forest) {
        if self.machine.is_some() {
            self.bounds.min.x -= NAME_ROOM / 2.0;
        }
        let (is_level, rows) = (self.is_level_with_profile(), self.layers as f32);
        let name_lengths = (self.layer_name(0).chars().count() as f32 / 10.0).clamp(1.0, 3.0);
        // `share` of its length and `rise` of its height come level with the middle of the layers, as seen from home.
        let mut annex = |size: Vec3, gap: f32, share: f32, rise: f32| {
            let left = self.bounds.max.x + gap;
            let forward = (left + size.x * share) * FORWARD_PER_RIGHT + size.y * rise * HIDDEN_PER_HEIGHT;
            let min = Vec3::new(left, 0.0, forward - size.z / 2.0);
            self.bounds = self.bounds.union(Aabb { min, max: min + size + Vec3::X * NAME_ROOM / 2.0 });
            Aabb { min, max: min + size }
        };
        if rows > 1.0 && forest.shows_profile() {
            self.profile = Some(if is_level {
                annex(Vec3::new(64.0, self.grove.max.y, 0.0), NAME_ROOM * name_lengths, 0.0, 0.0)
            } else {
                annex(Vec3::new(38.0, (rows * 5.5).min(56.0), 0.0), NAME_ROOM * name_lengths * 0.7, 0.5, 0.3)
            });
        }
        self.map = forest.array.as_ref().map(|_| annex(Vec3::new(MAP_SIDE, 0.0, MAP_SIDE), NAME_ROOM * 0.7, 0.5, 0.0));
    }

    /// The points that a picture must show. The box around them all would be much air.
    pub fn corners(&self) -> Vec<Vec3> {
        // The caption has more lines then.
        let headroom = if self.map.is_some() { 16.0 } else { 4.0 * f32::from(self.machine.is_some()) };
        let grove = Aabb { min: self.grove.min.with_x(self.bounds.min.x), max: self.grove.max + Vec3::Y * headroom };
        let named = |annex: Aabb| Aabb { max: annex.max + Vec3::new(NAME_ROOM / 3.0, 6.0, 0.0), ..annex };
        [self.profile, self.map].into_iter().flatten().map(named).chain([grove]).flat_map(Aabb::corners).collect()
    }

    /// Whether each layer has its bar of the profile at its own height.
    pub fn is_level_with_profile(&self) -> bool {
        self.layers_across.is_none() && !self.is_isolated
    }

    /// How many layers are drawn.
    pub fn drawn_layers(&self) -> u32 {
        if self.is_isolated { self.picked.len() as u32 } else { self.layers }
    }

    /// Which of the drawn layers `layer` is, if it is one.
    pub fn turn_of(&self, layer: u32) -> Option<u32> {
        if self.is_isolated { self.picked.binary_search(&layer).ok().map(|turn| turn as u32) } else { Some(layer) }
    }

    /// Whether `cell` is drawn.
    pub fn shows(&self, cell: u32) -> bool {
        self.holds(cell) && (!self.is_isolated || self.turn_of(self.locate(cell).0).is_some())
    }

    /// The processors that are drawn, in order. A small part of a large run costs no look at the rest.
    pub fn shown_processors(&self) -> Vec<u32> {
        let (run, places) = (self.run, self.size.element_product());
        if u64::from(places) * u64::from(self.drawn_layers()) * 4 > run.processors().len() as u64 {
            return run.processor_ids().filter(|&id| self.shows(run.processors()[id as usize].cell)).collect();
        }
        let layers = (0..self.layers).filter(|&layer| self.turn_of(layer).is_some());
        let place = |index: u32| UVec2::new(index % self.size.x, index / self.size.x);
        let cells = layers.flat_map(|layer| (0..places).filter_map(move |index| self.cell_at(layer, place(index))));
        let mut shown: Vec<_> = cells.flat_map(|cell| run.lanes_of(cell)).collect();
        shown.sort_unstable();
        shown
    }

    /// The point of a drawn `layer` that is `place` cells from its front left corner. Side by side, layers
    /// follow each other as words do on a page.
    pub fn point(&self, layer: u32, place: Vec2) -> Vec3 {
        let turn = self.turn_of(layer).unwrap_or(0);
        let steps = self.layers_across.map_or([0, turn, 0], |across| [turn % across, 0, turn / across]);
        let openings = self.layers_across.map_or(self.picked.partition_point(|&picked| picked < layer), |_| 0);
        let corner = self.grove.min + self.pitch * Vec3::from(steps.map(|step| step as f32));
        corner
            + Vec3::Y * self.opening * openings as f32
            + Vec3::new(place.x * self.stretch.x, 0.0, (self.size.y as f32 - place.y) * self.stretch.y) * self.cell
    }

    /// The floor between two rows of layers that their columns do not hide from home.
    pub fn open_aisle(&self) -> f32 {
        self.pitch.z - self.size.y as f32 * self.cell - self.height * HIDDEN_PER_HEIGHT
    }
}

/// The number of layers in a row that lets each be largest in a room a little wider than deep. If it costs little,
/// a row is one run along the `inner_axis`, so that the layers of several axes make a table.
fn best_row_length(layers: u32, inner_axis: Option<u32>, pitch: Vec3) -> u32 {
    let room = |across: u32| (across as f32 * pitch.x).max(layers.div_ceil(across) as f32 * pitch.z * 1.05);
    let best = (1..=layers).min_by(|&a, &b| room(a).total_cmp(&room(b))).unwrap_or(1);
    inner_axis.filter(|&inner| inner < layers && room(inner) <= room(best) * 1.5).unwrap_or(best)
}
