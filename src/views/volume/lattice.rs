//! Where the cells of a block lie in the volume's box.

use std::ops::Range;

use glam::{UVec3, Vec3};

use super::Volume;
use crate::run::{GridShape, Run};
use crate::views::{Aabb, Scale, lineup};

/// The longest side of the box.
const SIZE: f32 = 72.0;
/// With more places than this, neighbours share one.
const MOST_PLACES: u32 = 4096;
const MOST_ALONG: u32 = 128;

/// Its directions are those of the drawing: across, up, and towards the front. Coordinates grow towards the back.
pub(super) struct Lattice<'a> {
    pub grid: &'a GridShape,
    /// The axis of the grid that runs in each direction.
    pub axes: [Option<usize>; 3],
    pub spans: [Range<u32>; 3],
    /// The first coordinate of the block along each axis of the grid.
    corner: Vec<u32>,
    pub bounds: Aabb,
    /// The cells that share a place, in each direction.
    pub merged: UVec3,
}

impl<'a> Lattice<'a> {
    pub fn new(volume: &Volume, run: &'a Run) -> Self {
        let (grid, all) = (run.grid(), lineup::spans(volume.block.as_ref(), run.grid()));
        let [across, deep, up] = volume.drawn_axes(grid);
        let axes = [across, up, deep];
        let spans = axes.map(|axis| axis.map_or(0..1, |axis| all[axis].clone()));
        let counts = UVec3::from(spans.each_ref().map(|span| span.len() as u32));
        let merged_by = |side: u32| ((counts + MOST_ALONG - 1) / MOST_ALONG).max(counts.min(UVec3::splat(side)));
        let fits = |merged: &UVec3| ((counts + merged - 1) / merged).element_product() <= MOST_PLACES;
        let merged = (1..=MOST_ALONG).map(merged_by).find(fits).unwrap_or(counts);
        // A short side is stretched, so that the box keeps room for its ticks.
        let sides = (counts.as_vec3() / counts.max_element().max(2) as f32).max(Vec3::splat(0.12));
        Self {
            grid,
            axes,
            spans,
            corner: all.iter().map(|span| span.start).collect(),
            bounds: Aabb::standing(sides * SIZE),
            merged,
        }
    }

    fn counts(&self) -> UVec3 {
        UVec3::from(self.spans.each_ref().map(|span| span.len() as u32))
    }

    /// The number of places in each direction.
    pub fn places(&self) -> UVec3 {
        (self.counts() + self.merged - 1) / self.merged
    }

    /// The room of one place.
    pub fn pitch(&self) -> Vec3 {
        (self.bounds.max - self.bounds.min) / self.places().as_vec3()
    }

    /// How many cells from the first `cell` lies in each direction.
    pub fn offset(&self, cell: u32) -> UVec3 {
        let along = |direction: usize| self.axes[direction].map_or(0, |axis| self.grid.coordinate(cell, axis));
        UVec3::from([0, 1, 2].map(|direction| along(direction) - self.spans[direction].start))
    }

    /// A cell of each place, which lies on any of the `cuts` that goes through it.
    pub fn first_cells(&self, cuts: &[(usize, u32)]) -> impl Iterator<Item = u32> {
        let (places, mut coordinates) = (self.places(), self.corner.clone());
        (0..places.element_product()).filter_map(move |index| {
            let place = UVec3::new(index % places.x, index / places.x % places.y, index / (places.x * places.y));
            for (direction, axis) in (0..).zip(self.axes).filter_map(|(direction, axis)| Some((direction, axis?))) {
                let cut =
                    cuts.iter().find(|cut| cut.0 == direction && cut.1 / self.merged[direction] == place[direction]);
                coordinates[axis] =
                    self.spans[direction].start + cut.map_or((place * self.merged)[direction], |cut| cut.1);
            }
            self.grid.cell_at(&coordinates)
        })
    }

    fn at(&self, shares: Vec3) -> Vec3 {
        self.bounds.min + shares.with_z(1.0 - shares.z) * (self.bounds.max - self.bounds.min)
    }

    /// The middle of the cell at `offset`.
    pub fn point(&self, offset: UVec3) -> Vec3 {
        self.at((offset.as_vec3() + 0.5) / self.counts().as_vec3())
    }

    /// The middle of the place that holds that cell.
    pub fn place(&self, offset: UVec3) -> Vec3 {
        self.at(((offset / self.merged).as_vec3() + 0.5) / self.places().as_vec3())
    }

    pub fn title(&self, direction: usize) -> String {
        self.axes[direction].map(|axis| self.grid.axis_name(axis)).unwrap_or_default()
    }

    /// Where each tick of a direction is, and its coordinate.
    pub fn ticks(&self, direction: usize) -> Vec<(f32, String)> {
        let (span, side) = (&self.spans[direction], (self.bounds.max - self.bounds.min)[direction]);
        let step = Scale::round_step(span.len() as f64 * 8.5 / f64::from(side)).max(1.0) as u32;
        let ticked = (span.start.next_multiple_of(step)..span.end).step_by(step as usize);
        let tick = |at: u32| (self.point(UVec3::splat(at - span.start))[direction], at.to_string());
        ticked.filter(|_| self.axes[direction].is_some()).map(tick).collect()
    }
}
