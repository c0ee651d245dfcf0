//! The tree of intervals, grown as call paths are met.

use foldhash::HashMap;

use crate::run::Interval;

#[derive(Default)]
pub(super) struct CallTree {
    pub intervals: Vec<Interval>,
    /// By parent and region.
    indexes: HashMap<u64, u32>,
}

impl CallTree {
    /// The interval of `region` when it is called from `parent`.
    #[inline]
    pub fn child(&mut self, parent: Option<u32>, region: u32) -> u32 {
        let key = u64::from(parent.unwrap_or(u32::MAX)) << 32 | u64::from(region);
        self.indexes.get(&key).copied().unwrap_or_else(|| {
            self.intervals.push(Interval { parent, region });
            *self.indexes.entry(key).or_insert(self.intervals.len() as u32 - 1)
        })
    }

    /// Adds the intervals of another tree, and returns the index that each of them has here.
    pub fn absorb(&mut self, other: &[Interval]) -> Vec<u32> {
        let mut indexes: Vec<u32> = Vec::with_capacity(other.len());
        for interval in other {
            let parent = interval.parent.map(|parent| indexes[parent as usize]);
            indexes.push(self.child(parent, interval.region));
        }
        indexes
    }
}
