//! What the user chooses of a volume: its metric, its block, its three axes and its cuts.

use serde::{Deserialize, Serialize};

use super::lattice::Lattice;
use crate::analysis::Metric;
use crate::run::{Block, GridShape};
use crate::views::gauge::offer_metric;
use crate::views::{Axis, Controls, Subject, lineup, palette};

/// The settings of a volume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Volume {
    /// What is compared with its median, if not work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// The processors, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<Block>,
    /// The axes that run across, deep and up, if not the three longest. Along any other, the most unusual is shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub axes: Option<[Axis; 3]>,
    /// The cutting planes, each as an axis and a coordinate. The last is the one that advances.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<(Axis, u32)>,
}

impl Volume {
    /// The axes of `grid` that run across, deep and up.
    pub(super) fn drawn_axes(&self, grid: &GridShape) -> [Option<usize>; 3] {
        let mut longest: Vec<_> = (0..grid.sizes().len()).collect();
        longest.sort_by_key(|&axis| std::cmp::Reverse(grid.sizes()[axis]));
        longest.truncate(3);
        longest.sort_unstable();
        let chosen =
            self.axes.map(|axes| axes.map(|axis| Some(axis as usize).filter(|&axis| axis < grid.sizes().len())));
        chosen.unwrap_or_else(|| [0, 1, 2].map(|index| longest.get(index).copied()))
    }

    /// The direction of each cut in `lattice`, and its offset from the first cell.
    pub(super) fn cuts_in(&self, lattice: &Lattice<'_>) -> Vec<(usize, u32)> {
        let cut = |direction: usize| {
            let (_, at) = self.cuts.iter().rfind(|cut| Some(cut.0 as usize) == lattice.axes[direction])?;
            let span = &lattice.spans[direction];
            Some((direction, at.clamp(&span.start, &(span.end - 1)) - span.start))
        };
        (0..3).filter_map(cut).collect()
    }

    fn set_cut(&mut self, axis: usize, at: Option<u32>) {
        self.cuts.retain(|cut| cut.0 as usize != axis);
        self.cuts.extend(at.map(|at| (Axis::ALL[axis], at)));
    }

    /// Moves the last cut. If there is none, it begins one.
    pub(super) fn move_cut(&mut self, by: i32, subject: &Subject) {
        let lattice = Lattice::new(self, &subject.run);
        let direction_of = |axis: Axis| lattice.axes.iter().position(|&drawn| drawn == Some(axis as usize));
        let last = self.cuts.iter().rev().find_map(|&(axis, at)| Some((direction_of(axis)?, at)));
        let longer = [1, 2, 0].into_iter().find(|&direction| lattice.spans[direction].len() > 1);
        let direction = last.map(|last| last.0).or(longer).unwrap_or(0);
        let (span, Some(axis)) = (&lattice.spans[direction], lattice.axes[direction]) else { return };
        let inside = |at: u32| at.clamp(span.start, span.end - 1);
        let at = last.map_or_else(|| first_cut(axis, subject), |(_, at)| inside(at).saturating_add_signed(by));
        self.set_cut(axis, Some(inside(at)));
    }

    pub(super) fn offer_all(&mut self, subject: &Subject, controls: &mut dyn Controls) {
        let grid = subject.run.grid();
        offer_metric(&mut self.metric, subject, controls);
        lineup::offer_block(&mut self.block, grid, controls);
        if let [Some(across), Some(deep), Some(up)] = self.drawn_axes(grid) {
            let names: Vec<_> = (0..grid.sizes().len()).map(|axis| grid.axis_name(axis)).collect();
            let old = [across, deep, up];
            for (name, was) in ["Across", "Deep", "Up"].into_iter().zip(old) {
                if let Some(new) = controls.choose(name, &names, was) {
                    let swapped = |axis| {
                        if axis == was {
                            new
                        } else if axis == new {
                            was
                        } else {
                            axis
                        }
                    };
                    self.axes = Some(old.map(|axis| Axis::ALL[swapped(axis)]));
                }
            }
        }
        let lattice = Lattice::new(self, &subject.run);
        let cuts = self.cuts_in(&lattice);
        for direction in [0, 2, 1].into_iter().filter(|&direction| lattice.spans[direction].len() > 1) {
            let (span, Some(axis)) = (&lattice.spans[direction], lattice.axes[direction]) else { continue };
            let (name, cut) = (grid.axis_name(axis), cuts.iter().find(|cut| cut.0 == direction));
            if controls.switch(&format!("cut across {name}"), palette::CLEAR, cut.is_some()) {
                self.set_cut(axis, cut.is_none().then(|| first_cut(axis, subject)));
            } else if let Some(&(_, offset)) = cut
                && let Some(at) =
                    controls.slide(&name, (span.start + offset).into(), span.start.into()..=(span.end - 1).into(), 1.0)
            {
                self.set_cut(axis, Some(at as u32));
            }
        }
    }
}

/// A new cut goes through the first suspect, or else through the middle.
fn first_cut(axis: usize, subject: &Subject) -> u32 {
    let (run, grid) = (&subject.run, subject.run.grid());
    let coordinate = |suspect: u32| grid.coordinate(run.processors()[suspect as usize].cell, axis);
    lineup::suspect(subject).map_or(grid.sizes()[axis] / 2, coordinate)
}
