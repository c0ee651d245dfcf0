//! The forms between two drawings of the same things.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::{Drawing, Mark, Shape};

/// Inscriptions are left out on the way, so a drawing that is mostly text changes at once.
const MOST_BLANKED: usize = 24;

/// From 0 to 1, with a soft start and end.
pub fn eased(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn swung(from: Vec3, to: Vec3, share: f32) -> Vec3 {
    let turn = (to.x.atan2(to.z) - from.x.atan2(from.z) + PI).rem_euclid(TAU) - PI;
    (Quat::from_rotation_y(turn * share) * from).lerp(Quat::from_rotation_y(turn * (share - 1.0)) * to, share)
}

impl Drawing {
    /// This drawing at `share` of the way from `before`, if that has solid marks for the same processors.
    pub fn eased_from(&self, before: &Self, share: f32) -> Option<Self> {
        if !self.solids().map(Mark::processor).eq(before.solids().map(Mark::processor))
            || self.solids().next().is_none()
        {
            return None;
        }
        if self.jumps || self.inscriptions.len() > MOST_BLANKED {
            return None;
        }
        let between = |from: Vec3, to: Vec3| if self.turns { swung(from, to, share) } else { from.lerp(to, share) };
        let mut eased = Self { targets: Vec::new(), inscriptions: Vec::new(), ..self.clone() };
        for (shape, (marks, old)) in Shape::ALL.into_iter().zip(eased.marks.iter_mut().zip(&before.marks)) {
            if marks.len() != old.len() {
                marks.clear();
            }
            for (mark, old) in marks.iter_mut().zip(old) {
                mark.colour = old.colour.towards(mark.colour, share);
                if let Some((from, to)) = old.sector().zip(mark.sector()) {
                    *mark = mark.reshaped(from.towards(to, share));
                    continue;
                }
                let [low, high] =
                    [-1.0, 1.0].map(|end| between(old.centre + old.reach * end, mark.centre + mark.reach * end));
                (mark.centre, mark.reach) = match shape {
                    Shape::Line => (low.midpoint(high), (high - low) / 2.0),
                    // A pane needs a size of exactly 0.
                    Shape::Pane => (between(old.centre, mark.centre), mark.reach),
                    _ => (between(old.centre, mark.centre), old.reach.lerp(mark.reach, share)),
                };
            }
        }
        eased.labels.retain_mut(|label| {
            let mut same =
                before.labels.iter().filter(|old| old.text == label.text && old.seen_from == label.seen_from);
            same.next().filter(|_| same.next().is_none()).map(|old| label.at = between(old.at, label.at)).is_some()
        });
        Some(eased)
    }
}
