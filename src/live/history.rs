//! The slices that are kept: all of the last moments, and fewer the older they are.

use super::limits;
use crate::run::slices::Slice;

const FEWEST: usize = 8;
/// At 1 a slice's length would be in proportion to its age, which leaves the first half of a run very few.
const AGEING: f32 = 0.75;

#[derive(Default)]
pub(super) struct History {
    pub slices: Vec<Slice>,
    bytes: usize,
}

impl History {
    pub fn push(&mut self, slice: Slice) {
        let now = slice.time;
        self.bytes += slice.size();
        self.slices.push(slice);
        while self.slices.len() > limits::SLICES || self.bytes > limits::HISTORY_BYTES && self.slices.len() > FEWEST {
            let blur =
                |three: &[Slice]| (three[2].time - three[0].time) as f32 / ((now - three[1].time) as f32).powf(AGEING);
            let least = (1..).zip(self.slices.windows(3).map(blur)).min_by(|a, b| a.1.total_cmp(&b.1));
            self.bytes -= self.slices.remove(least.map_or(0, |least| least.0)).size();
        }
    }
}
