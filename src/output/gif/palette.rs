//! Chooses 255 colours for a film: it splits the most varied group of colours until there are enough, then lets the
//! groups settle as in k-means. Distances are in Oklab, where they are about as the eye sees them.

use std::cmp::Reverse;

use foldhash::HashMap;
use glam::{Mat3, Vec3};

use crate::views::palette::Colour;

/// The index that leaves a pixel as it was.
pub(super) const UNCHANGED: u8 = 255;
/// Rarer colours than these are blends at edges, and have no say.
const MOST_SAMPLES: usize = 40_000;
const FLAT_RUN: usize = 16;
const ROUNDS: usize = 3;

type Rgb = [u8; 3];

fn oklab([red, green, blue]: Rgb) -> Vec3 {
    const TO_CONES: Mat3 =
        Mat3::from_cols_array(&[0.412_22, 0.211_9, 0.088_3, 0.536_33, 0.680_7, 0.281_72, 0.051_45, 0.107_4, 0.629_98]);
    const TO_LAB: Mat3 = Mat3::from_cols_array(&[
        0.210_45, 1.978, 0.025_9, 0.793_62, -2.428_59, 0.782_77, -0.004_07, 0.450_59, -0.808_67,
    ]);
    TO_LAB * (TO_CONES * Colour([red, green, blue, 255]).linear().truncate()).map(f32::cbrt)
}

fn runs(pixels: &[Rgb]) -> impl Iterator<Item = (Rgb, usize)> {
    pixels.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()))
}

/// How many pixels have each colour. Those in flat areas count several times, since an error shows most there.
#[derive(Default)]
pub(super) struct Census(HashMap<Rgb, u64>);

impl Census {
    pub fn count(&mut self, pixels: &[Rgb]) {
        for (colour, length) in runs(pixels) {
            *self.0.entry(colour).or_default() += (length * length.min(FLAT_RUN)) as u64;
        }
    }
}

#[derive(Clone, Copy)]
struct Sample {
    colour: Rgb,
    point: Vec3,
    pixels: u64,
    /// It grows more slowly than `pixels`, or the stage would take the colours that a few lit marks need.
    weight: f32,
}

struct Group {
    /// The most common first.
    samples: Vec<Sample>,
    mean: Vec3,
    /// The weighted sum of squares about the mean, along each axis.
    spread: Vec3,
}

impl Group {
    fn of(samples: Vec<Sample>) -> Option<Self> {
        let sum = |value: &dyn Fn(Vec3) -> Vec3| samples.iter().map(|it| value(it.point) * it.weight).sum::<Vec3>();
        let mean = sum(&|point| point) / sum(&|_| Vec3::ONE);
        let spread = sum(&|point| (point - mean) * (point - mean));
        (!samples.is_empty()).then_some(Self { samples, mean, spread })
    }

    fn halves(self) -> impl Iterator<Item = Self> {
        let axis = self.spread.max_position();
        let (low, high) = self.samples.iter().partition(|sample| sample.point[axis] < self.mean[axis]);
        [low, high].into_iter().filter_map(Self::of)
    }

    /// A colour that fills much of the group stays exact, as the stage and the legend's swatches should.
    fn representative(&self) -> Sample {
        let (commonest, all) = (self.samples[0], self.samples.iter().map(|sample| sample.pixels).sum::<u64>());
        let central = &self.samples[nearest(self.samples.iter().map(|sample| sample.point), self.mean)];
        if commonest.pixels * 4 >= all { commonest } else { *central }
    }
}

fn nearest(points: impl Iterator<Item = Vec3>, to: Vec3) -> usize {
    let distances = points.map(|point| point.distance_squared(to)).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

pub(super) struct Palette {
    entries: Vec<Sample>,
    found: HashMap<Rgb, u8>,
}

impl Palette {
    pub fn of(census: Census) -> Self {
        let mut counts: Vec<_> = census.0.into_iter().collect();
        counts.sort_unstable_by_key(|&(colour, pixels)| (Reverse(pixels), colour));
        let sample = |(colour, pixels)| Sample { colour, point: oklab(colour), pixels, weight: (pixels as f32).sqrt() };
        let samples: Vec<_> = counts.into_iter().take(MOST_SAMPLES).map(sample).collect();

        let mut groups = Vec::from_iter(Group::of(samples.clone()));
        for _ in 1..UNCHANGED {
            let error = |index: &usize| groups[*index].spread.element_sum();
            let divisible = (0..groups.len()).filter(|&index| groups[index].samples.len() > 1);
            let Some(worst) = divisible.max_by(|a, b| error(a).total_cmp(&error(b))) else { break };
            let halves = groups.swap_remove(worst).halves();
            groups.extend(halves);
        }
        for _ in 0..ROUNDS {
            let mut members = vec![Vec::new(); groups.len()];
            for sample in &samples {
                members[nearest(groups.iter().map(|group| group.mean), sample.point)].push(*sample);
            }
            groups = members.into_iter().filter_map(Group::of).collect();
        }
        Self { entries: groups.iter().map(Group::representative).collect(), found: HashMap::default() }
    }

    /// Red, green and blue for all 256 indexes.
    pub fn table(&self) -> Vec<u8> {
        self.entries.iter().flat_map(|entry| entry.colour).chain(std::iter::repeat(0)).take(256 * 3).collect()
    }

    pub fn indexes(&mut self, pixels: &[Rgb]) -> Vec<u8> {
        let mut indexes = Vec::with_capacity(pixels.len());
        for (colour, length) in runs(pixels) {
            let search = || nearest(self.entries.iter().map(|entry| entry.point), oklab(colour)) as u8;
            indexes.resize(indexes.len() + length, *self.found.entry(colour).or_insert_with(search));
        }
        indexes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantised(pixels: &[Rgb]) -> Vec<Rgb> {
        let mut census = Census::default();
        census.count(pixels);
        let mut palette = Palette::of(census);
        let table = palette.table();
        palette.indexes(pixels).into_iter().map(|index| table.as_chunks().0[usize::from(index)]).collect()
    }

    #[test]
    fn white_and_red_have_their_published_coordinates() {
        assert!(oklab([255; 3]).abs_diff_eq(Vec3::X, 1e-3));
        assert!(oklab([255, 0, 0]).abs_diff_eq(Vec3::new(0.628, 0.225, 0.126), 1e-3));
    }

    #[test]
    fn up_to_255_colours_stay_exact() {
        let pixels: Vec<Rgb> = (0..255).map(|level| [level, 255 - level, level / 2]).collect();
        assert_eq!(quantised(&pixels), pixels);
    }

    #[test]
    fn of_many_colours_the_stage_and_one_lit_pixel_stay_exact_and_the_rest_close() {
        let mut pixels = vec![[9, 12, 20]; 100_000];
        pixels.push([255, 85, 107]);
        pixels.extend((0..64).flat_map(|green| (0..64).map(move |blue| [9, 12 + green, 20 + blue])));
        let shown = quantised(&pixels);
        assert_eq!(shown[..100_001], pixels[..100_001]);
        assert!(shown.as_flattened().iter().zip(pixels.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 6));
    }
}
