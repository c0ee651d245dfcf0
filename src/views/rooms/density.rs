//! A room from afar: a few points of light, each for the processors near it.

use foldhash::HashMap;
use glam::Vec3;

use super::{Cloud, Room, histogram};
use crate::views::palette::{self, Colour};
use crate::views::{Mark, Shape};

/// Of each of the ordinary, the outliers and the selected, at most about this many are asked.
const MOST_ASKED: usize = 2048;
/// The cells along a side, from the finest lattice that is tried.
const LATTICES: [usize; 7] = [20, 14, 10, 7, 5, 3, 2];

#[derive(Clone, Copy)]
struct Blob {
    /// Its middle, times its weight.
    sum: Vec3,
    weight: f32,
    colour: Colour,
}

/// The clouds of many rooms. Those that mirror each other share their work.
pub(in crate::views) struct Densities<'a> {
    cloud: &'a Cloud<'a>,
    /// The ordinary, the outliers and the selected.
    groups: [Vec<u32>; 3],
    most_blobs: usize,
    known: HashMap<[Option<usize>; 3], [Vec<Blob>; 3]>,
    /// For each cell of a lattice, the index of its blob plus 1.
    slots: Vec<u16>,
}

impl<'a> Densities<'a> {
    /// A room gets about `most_blobs` points of light.
    pub fn new(cloud: &'a Cloud<'a>, most_blobs: usize) -> Self {
        let mut groups: [Vec<u32>; 3] = Default::default();
        for processor in cloud.present() {
            let light = cloud.highlights.light(processor);
            groups[light.map_or(0, |light| 1 + usize::from(light == palette::SELECTED))].push(processor);
        }
        // An odd step, so that it does not fall in with the rows of a grid.
        let groups = groups.map(|group| group.iter().copied().step_by((group.len() / MOST_ASKED) | 1).collect());
        Self { cloud, groups, most_blobs, known: HashMap::default(), slots: vec![0; LATTICES[0].pow(3)] }
    }

    /// The marks of `room`, at a `brightness` from 0 to 1.
    pub fn marks(&mut self, room: &Room, brightness: f32) -> Vec<(Shape, Mark)> {
        if room.dimensions() == 1 {
            let pane = |bar: Mark| (Shape::Pane, Mark::new(bar.centre, bar.reach, bar.colour.faded(0.6 * brightness)));
            return histogram::seen_from_afar(room, self.cloud).into_iter().map(pane).collect();
        }
        let mut key = room.axes;
        key.sort_unstable();
        if !self.known.contains_key(&key) {
            let blobs = [0, 1, 2].map(|group| self.blobs(key, group));
            self.known.insert(key, blobs);
        }
        let mut marks = Vec::new();
        for (group, blobs) in self.known[&key].iter().enumerate() {
            let heaviest = blobs.iter().map(|blob| blob.weight).fold(1.0, f32::max);
            let radius = room.size() * (0.12 / (blobs.len() as f32).powf(0.2)).min(0.075);
            for blob in blobs {
                let middle = blob.sum / blob.weight;
                let at = room.place(|axis| middle[key.iter().position(|&own| own == Some(axis)).unwrap_or(0)]);
                let fullness = (blob.weight / heaviest).powf(0.3);
                let (size, strength) = (radius * (0.6 + 0.5 * fullness), blob.weight.min(1.0) * (0.4 + 0.6 * fullness));
                let strength = strength * if group == 0 { 0.8 * brightness } else { brightness.powf(0.7) };
                marks.push((Shape::Spark, Mark::new(at, Vec3::splat(size), blob.colour.faded(strength))));
            }
        }
        marks
    }

    fn blobs(&mut self, axes: [Option<usize>; 3], group: usize) -> Vec<Blob> {
        let cloud = self.cloud;
        let shares = axes.map(|axis| axis.map(|axis| &cloud.axes[axis].shares));
        let one = |&processor: &u32| {
            let weight = cloud.presence.level(processor);
            let at = Vec3::from(shares.map(|shares| shares.map_or(0.0, |shares| shares[processor as usize])));
            let colour = [cloud.colours.of(processor), palette::OUTLIER, palette::SELECTED][group];
            (at, Blob { sum: at * weight, weight, colour })
        };
        let most = if group == 0 { self.most_blobs } else { self.most_blobs / 3 };
        let mut blobs = merge(self.groups[group].iter().map(one), LATTICES[0], &mut self.slots);
        for side in LATTICES.into_iter().skip(1) {
            if blobs.len() > most {
                blobs = merge(blobs.into_iter().map(|blob| (blob.sum / blob.weight, blob)), side, &mut self.slots);
            }
        }
        blobs
    }
}

/// Joins the blobs that lie in one cell of a lattice.
fn merge(blobs: impl Iterator<Item = (Vec3, Blob)>, side: usize, slots: &mut [u16]) -> Vec<Blob> {
    let (slots, mut merged) = (&mut slots[..side.pow(3)], Vec::<Blob>::new());
    slots.fill(0);
    for (at, blob) in blobs {
        let cell = (at * (side as f32 - 0.01)).as_uvec3();
        let slot = &mut slots[(cell.x as usize * side + cell.y as usize) * side + cell.z as usize];
        if let Some(known) = merged.get_mut(usize::from(*slot).wrapping_sub(1)) {
            (known.sum, known.weight) = (known.sum + blob.sum, known.weight + blob.weight);
        } else {
            merged.push(blob);
            *slot = merged.len() as u16;
        }
    }
    merged
}
