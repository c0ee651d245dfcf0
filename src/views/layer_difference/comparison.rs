//! The layers of a grid, and how each differs from the one that it is compared with.

use glam::UVec2;

use crate::analysis::Actors;
use crate::run::{Band, GridShape};
use crate::views::gauge::Gauge;
use crate::views::lineup::Lineup;

/// How a grid is cut into layers. A spot is a cell's number in its layer.
pub(super) struct Layering<'a> {
    pub grid: &'a GridShape,
    pub axis: usize,
    pub layers: u32,
    /// The axes that run across and deep. Past three in all, several share a direction.
    pub plane: [Vec<usize>; 2],
    /// The spots across and deep.
    pub size: UVec2,
}

impl<'a> Layering<'a> {
    pub fn new(grid: &'a GridShape, axis: usize) -> Self {
        let others: Vec<_> =
            (0..grid.sizes().len()).filter(|&other| other != axis && grid.sizes()[other] > 1).collect();
        let length = |axes: &[usize]| axes.iter().map(|&axis| grid.sizes()[axis]).product::<u32>();
        let squarest = (1..=others.len()).min_by_key(|&cut| length(&others[..cut]).max(length(&others[cut..])));
        let plane = <[&[usize]; 2]>::from(others.split_at(squarest.unwrap_or(0)));
        Self { grid, axis, layers: grid.sizes()[axis], size: plane.map(length).into(), plane: plane.map(Vec::from) }
    }

    pub fn spots(&self) -> u32 {
        self.size.element_product()
    }

    /// Where `spot` lies across and deep.
    pub fn place(&self, spot: u32) -> UVec2 {
        UVec2::new(spot / self.size.y, spot % self.size.y)
    }

    pub fn cell(&self, layer: u32, spot: u32) -> u32 {
        let (sizes, mut coordinates, mut rest) = (self.grid.sizes(), [0; GridShape::AXIS_NAMES.len()], spot);
        for axis in (0..sizes.len()).rev().filter(|&axis| axis != self.axis) {
            (coordinates[axis], rest) = (rest % sizes[axis], rest / sizes[axis]);
        }
        coordinates[self.axis] = layer;
        self.grid.cell_at(&coordinates[..sizes.len()]).unwrap_or(0)
    }

    /// `layer` in words: `z=3`.
    pub fn name(&self, layer: u32) -> String {
        format!("{}={layer}", self.grid.axis_name(self.axis))
    }

    /// `spot` in words: `x=2 y=4`.
    pub fn spot_name(&self, spot: u32) -> String {
        let named =
            |&axis: &usize| format!("{}={}", self.grid.axis_name(axis), self.grid.coordinate(self.cell(0, spot), axis));
        self.plane.iter().flatten().map(named).collect::<Vec<_>>().join(" ")
    }
}

pub(super) struct Comparison<'a> {
    pub layering: Layering<'a>,
    pub lineup: &'a Lineup<'a>,
    pub gauge: &'a Gauge,
    /// Those that share the work, in the order of their cells.
    actors: Vec<u32>,
    /// For each cell, the mean of its actors.
    values: Vec<Option<f64>>,
    /// For each spot, the cell that it is compared with.
    others: Vec<Option<u32>>,
}

/// One spot of a layer.
#[derive(Clone, Copy)]
pub(super) struct Difference {
    pub spot: u32,
    /// Its cell, and the one that it is compared with.
    pub cells: [u32; 2],
    /// The values of the two.
    pub values: [f64; 2],
}

impl Difference {
    pub fn amount(&self) -> f64 {
        self.values[0] - self.values[1]
    }
}

impl<'a> Comparison<'a> {
    /// Without a layer to go `against`, each spot is compared with the cell that has its median.
    pub fn new(layering: Layering<'a>, lineup: &'a Lineup<'a>, gauge: &'a Gauge, against: Option<u32>) -> Self {
        let (actors, mut values) = (Actors::of(lineup.run).processors, vec![None; layering.grid.cells() as usize]);
        for own in actors.chunk_by(|&a, &b| lineup.cell(a) == lineup.cell(b)) {
            let sum: f64 = own.iter().map(|&actor| gauge.values[actor as usize]).sum();
            values[lineup.cell(own[0]) as usize] = Some(sum / own.len() as f64);
        }
        let other = |spot: u32| {
            let cells =
                against.map_or(0..=layering.layers - 1, |layer| layer..=layer).map(|layer| layering.cell(layer, spot));
            let mut known: Vec<_> = cells.filter_map(|cell| Some((cell, values[cell as usize]?))).collect();
            let middle = known.len().checked_sub(1)? / 2;
            Some(known.select_nth_unstable_by(middle, |a, b| a.1.total_cmp(&b.1)).1.0)
        };
        let others = (0..layering.spots()).map(other).collect();
        Self { layering, lineup, gauge, actors, values, others }
    }

    /// Those of the spots of `layer` that have a processor on both sides.
    pub fn differences(&self, layer: u32) -> impl Iterator<Item = Difference> {
        (0..).zip(&self.others).filter_map(move |(spot, &other)| {
            let cells = [self.layering.cell(layer, spot), other?];
            Some(Difference { spot, cells, values: [self.values[cells[0] as usize]?, self.values[cells[1] as usize]?] })
        })
    }

    /// The largest difference of `layer` in each block of spots, with at most `most` blocks each way, and the
    /// number of those. What is `favoured` goes first.
    pub fn blocks(
        &self,
        layer: u32,
        most: UVec2,
        favoured: impl Fn(&Difference) -> bool,
    ) -> (Vec<(UVec2, Difference)>, UVec2) {
        let side = (self.layering.size + most - 1) / most;
        let count = (self.layering.size + side - 1) / side;
        let mut blocks: Vec<Option<(UVec2, Difference)>> = vec![None; count.element_product() as usize];
        let claim = |difference: &Difference| (favoured(difference), difference.amount().abs());
        for difference in self.differences(layer) {
            let place = self.layering.place(difference.spot) / side;
            let best = &mut blocks[(place.x * count.y + place.y) as usize];
            if best.is_none_or(|best| claim(&difference) > claim(&best.1)) {
                *best = Some((place, difference));
            }
        }
        (blocks.into_iter().flatten().collect(), count)
    }

    fn actors_in(&self, cell: u32) -> &[u32] {
        let before = |cell: u32| self.actors.partition_point(|&actor| self.lineup.cell(actor) < cell);
        &self.actors[before(cell)..before(cell + 1)]
    }

    /// The processor that stands for the cell of `difference`.
    pub fn processor(&self, difference: &Difference) -> u32 {
        let extreme = |actor: u32| (self.gauge.values[actor as usize] - difference.values[1]).abs();
        self.lineup.foremost(self.actors_in(difference.cells[0]), extreme).unwrap_or(0)
    }

    /// The seconds that the mean processor of `cell` spends in `band`.
    pub fn time(&self, cell: u32, band: Band) -> f64 {
        let actors = self.actors_in(cell);
        actors.iter().map(|&actor| self.lineup.sample.bands[actor as usize][band] as f64).sum::<f64>()
            / 1e9
            / actors.len() as f64
    }
}
