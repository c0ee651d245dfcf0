//! The classes of misses, and what each costs.

use std::ops::{AddAssign, Index};

use serde::{Deserialize, Serialize};

use crate::run::Nanos;

/// Why an access missed. The order is part of the store's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MissClass {
    /// The thread never held the line.
    Cold,
    /// The line was evicted, and would have been from a fully associative cache too.
    Capacity,
    /// The line was evicted only because its set was full.
    Conflict,
    /// Another thread took the line, and wrote bytes that this one uses.
    TrueSharing,
    /// Another thread took the line, and wrote only other bytes.
    FalseSharing,
}

impl MissClass {
    /// Every class, in order.
    pub const ALL: [Self; 5] = [Self::Cold, Self::Capacity, Self::Conflict, Self::TrueSharing, Self::FalseSharing];

    /// The class in words.
    pub fn name(self) -> &'static str {
        ["cold", "capacity", "conflict", "true sharing", "false sharing"][self as usize]
    }

    /// Whether another thread took the line.
    pub fn is_sharing(self) -> bool {
        self >= Self::TrueSharing
    }

    /// What a miss is taken to cost: a line from an outer cache, or from another core's.
    pub fn penalty(self) -> Nanos {
        if self.is_sharing() { 50 } else { 10 }
    }
}

/// A number of misses of each class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Misses([u64; 5]);

impl Misses {
    /// Each class with its number, in order.
    pub fn each(self) -> impl Iterator<Item = (MissClass, u64)> {
        MissClass::ALL.into_iter().zip(self.0)
    }

    /// Those of all classes.
    pub fn total(self) -> u64 {
        self.0.into_iter().fold(0, u64::saturating_add)
    }

    /// The nanoseconds that those of `class` cost.
    pub fn cost_of(self, class: MissClass) -> f64 {
        self[class] as f64 * class.penalty() as f64
    }

    /// The nanoseconds that all cost.
    pub fn cost(self) -> f64 {
        MissClass::ALL.into_iter().map(|class| self.cost_of(class)).sum()
    }

    /// The class that costs most.
    pub fn dearest(self) -> MissClass {
        let classes = MissClass::ALL.into_iter().rev();
        classes.max_by(|&a, &b| self.cost_of(a).total_cmp(&self.cost_of(b))).unwrap_or(MissClass::Cold)
    }

    /// Counts one more.
    pub fn count(&mut self, class: MissClass) {
        self.0[class as usize] += 1;
    }

    /// Moves one from false sharing to true.
    pub fn prove_true(&mut self) {
        self.0[MissClass::FalseSharing as usize] -= 1;
        self.count(MissClass::TrueSharing);
    }
}

impl Index<MissClass> for Misses {
    type Output = u64;

    fn index(&self, class: MissClass) -> &u64 {
        &self.0[class as usize]
    }
}

impl AddAssign for Misses {
    fn add_assign(&mut self, other: Self) {
        self.0 = std::array::from_fn(|class| self.0[class].saturating_add(other.0[class]));
    }
}

impl std::iter::Sum for Misses {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |mut sum, misses| {
            sum += misses;
            sum
        })
    }
}
