//! Axes in the settings of views.

use serde::{Deserialize, Serialize};

use crate::run::GridShape;

/// An axis of the grid by its place, whatever the run calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "they are the first to the sixth")]
pub enum Axis {
    X,
    Y,
    Z,
    W,
    V,
    U,
}

impl Axis {
    /// In order, so that `axis as usize` is an index.
    pub const ALL: [Self; GridShape::AXIS_NAMES.len()] = [Self::X, Self::Y, Self::Z, Self::W, Self::V, Self::U];
}
