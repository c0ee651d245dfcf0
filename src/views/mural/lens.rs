//! A fisheye along one axis: full size at the focus, falling off to the sides, and merged where items get too small.

use std::ops::Range;

/// Each item beside the lens keeps this share of the enlargement of its inner neighbour.
const FALL_OFF: f32 = 0.36;

pub struct Lens {
    /// How many items have the full size.
    pub holds: usize,
    pub full: f32,
    /// The size of items when there is room for all.
    pub largest: f32,
    /// Items are merged until they have this size together.
    pub least: f32,
}

/// A row or column of the mural.
#[derive(Clone, Debug, PartialEq)]
pub struct Strip {
    pub items: Range<usize>,
    pub from: f32,
    pub size: f32,
    pub is_enlarged: bool,
}

impl Lens {
    /// Spreads `count` items over `extent`, with the lens on the one at `focus`.
    pub fn spread(&self, count: usize, focus: usize, extent: f32) -> Vec<Strip> {
        if count as f32 * self.full <= extent {
            let size = (extent / count as f32).min(self.largest);
            let from = |item: usize| (extent - size * count as f32) / 2.0 + size * item as f32;
            return (0..count)
                .map(|item| Strip { items: item..item + 1, from: from(item), size, is_enlarged: true })
                .collect();
        }
        let first = focus.saturating_sub(self.holds / 2).min(count - self.holds);
        let distance = |item: usize| first.saturating_sub(item) + (item + 1).saturating_sub(first + self.holds);
        let enlargement = |item: usize| FALL_OFF.powi(distance(item).min(40) as i32);
        let enlarged: f32 = (0..count).map(enlargement).sum();
        let small = (extent - enlarged * self.full) / (count as f32 - enlarged);
        let (mut strips, mut from) = (Vec::<Strip>::new(), 0.0);
        for item in 0..count {
            let (size, is_enlarged) = (small + (self.full - small) * enlargement(item), distance(item) == 0);
            match strips.last_mut().filter(|last| last.size < self.least && !is_enlarged) {
                Some(last) => (last.items.end, last.size) = (item + 1, last.size + size),
                None => strips.push(Strip { items: item..item + 1, from, size, is_enlarged }),
            }
            from += size;
        }
        strips
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_has_one_place_and_the_focus_its_full_size() {
        let lens = Lens { holds: 3, full: 10.0, largest: 20.0, least: 2.0 };
        for (count, focus) in [(11, 0), (11, 10), (64, 30), (5000, 4998)] {
            let strips = lens.spread(count, focus, 100.0);
            assert!(strips.iter().flat_map(|strip| strip.items.clone()).eq(0..count));
            assert!((strips.iter().map(|strip| strip.size).sum::<f32>() - 100.0).abs() < 0.01);
            assert!(strips.len() <= 50);
            let at_focus = strips.iter().find(|strip| strip.items.contains(&focus)).unwrap();
            assert!(at_focus.is_enlarged && (at_focus.size - 10.0).abs() < 1e-4);
        }
    }
}
