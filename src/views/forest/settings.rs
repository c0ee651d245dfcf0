//! What the user can choose about a forest.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::analysis::{Distribution, Metric};
use crate::run::{Band, Block, GridShape};
use crate::views::{Axis, Components, Detail, Subject};

/// How the layers of a grid are arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layers {
    /// On the floor, where none hides another.
    #[default]
    SideBySide,
    /// Above each other, with room to look in.
    PulledApart,
    /// Close above each other, as in the grid. The stack opens above a picked layer.
    Stacked,
}

/// What the columns stand on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// The grid of the computation.
    #[default]
    Grid,
    /// Hosts by ranks on a host, if the trace names hosts.
    Machine,
}

/// The settings of a forest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct Forest {
    /// What the columns stand on.
    pub layout: Layout,
    /// The part of the grid that is shown, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<Block>,
    /// The axis that runs across.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub across: Option<Axis>,
    /// The axis that runs into the depth. Those that do neither make layers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deep: Option<Axis>,
    /// An axis that is cut into layers, unless it runs across or deep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers_along: Option<Axis>,
    /// How layers are arranged.
    pub layers: Layers,
    /// The layer that the user has stepped to, counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer: Option<u32>,
    /// The layers that stay picked beside it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pinned: Vec<u32>,
    /// Whether the other layers are left out, and not just dimmed.
    #[serde(skip_serializing_if = "Not::not")]
    pub isolate: bool,
    /// Whether a bar for each layer stands beside them. By default it does where layers hide each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<bool>,
    /// The bands that are left out of the columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden: Vec<Band>,
    /// How finely their time is divided.
    pub detail: Detail,
    /// The operations that are left out, where it is split into them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden_operations: Vec<String>,
    /// A metric for columns to show in place of the bands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// Whether the critical path is drawn over the columns.
    #[serde(skip_serializing_if = "Not::not")]
    pub critical_path: bool,
    /// Whether a few selected processors have arcs to their partners.
    pub partners: bool,
    /// Whether the messages in flight at the play head are drawn.
    pub messages: bool,
    /// An array that is distributed over the grid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array: Option<Distribution>,
    /// The indexes of an element of it, whose owner is marked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub element: Vec<u64>,
}

impl Default for Forest {
    fn default() -> Self {
        Self {
            layout: Layout::default(),
            block: None,
            across: None,
            deep: None,
            layers_along: None,
            layers: Layers::default(),
            layer: None,
            pinned: Vec::new(),
            isolate: false,
            profile: None,
            hidden: Vec::new(),
            detail: Detail::default(),
            hidden_operations: Vec::new(),
            metric: None,
            critical_path: false,
            partners: true,
            messages: true,
            array: None,
            element: Vec::new(),
        }
    }
}

fn index_on(grid: &GridShape, axis: Option<Axis>) -> Option<usize> {
    axis.map(|axis| axis as usize).filter(|&axis| axis < grid.sizes().len())
}

impl Forest {
    pub(super) fn components(&self) -> Components {
        Components {
            detail: self.detail,
            hidden: self.hidden.clone(),
            hidden_operations: self.hidden_operations.clone(),
        }
    }

    /// The index of an axis of `grid` that is cut into layers.
    pub fn layer_axis(&self, grid: &GridShape) -> usize {
        let mut candidates = index_on(grid, self.layers_along).into_iter().chain((0..grid.sizes().len()).rev());
        candidates.find(|&axis| !self.chosen_plane(grid).contains(&Some(axis))).unwrap_or(0)
    }

    /// The distinct axes of `grid` that are chosen to run across and deep.
    pub(super) fn chosen_plane(&self, grid: &GridShape) -> [Option<usize>; 2] {
        [self.across, self.deep.filter(|_| self.deep != self.across)].map(|axis| index_on(grid, axis))
    }

    /// Its block, if that lies inside `grid`.
    pub(super) fn block_on(&self, grid: &GridShape) -> Option<&Block> {
        self.block.as_ref().filter(|block| block.check_inside(grid).is_ok())
    }

    pub(super) fn shows_profile(&self) -> bool {
        self.profile.unwrap_or(self.layers != Layers::SideBySide || self.isolate)
    }

    pub(super) fn metric<'a>(&'a self, subject: &'a Subject) -> Option<&'a Metric> {
        self.metric.as_ref().or(subject.telling.first().filter(|_| subject.run.is_counters_only()))
    }
}
