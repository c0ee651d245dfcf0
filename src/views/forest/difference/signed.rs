//! Columns that rise from a level of no change, or hang from it.

use glam::Vec3;

use crate::views::forest::floorplan::Floorplan;
use crate::views::forest::sites::Site;
use crate::views::palette::{self, Colour};
use crate::views::{Drawing, Mark, Shape};

/// No column is thinner than this share of the full height, so that each can be seen and picked.
const THINNEST: f32 = 0.012;
/// A level of no change that is nearer to the floor than this share of the height needs no glass of its own.
const LOWEST_GLASS: f32 = 0.15;

/// How a column is lit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Light {
    None,
    Changed,
    Selected,
}

pub(super) struct SignedColumns {
    /// The differences at the floor and at the full height.
    pub ends: (f64, f64),
    pub height: f32,
    /// How many are lit, as they share the light.
    pub lit: usize,
}

impl SignedColumns {
    fn level(&self, delta: f64) -> f32 {
        ((delta - self.ends.0) / (self.ends.1 - self.ends.0)).clamp(0.0, 1.0) as f32 * self.height
    }

    /// The largest difference either way.
    pub fn reach(&self) -> f64 {
        self.ends.1.max(-self.ends.0)
    }

    pub fn colour(&self, delta: f64) -> Colour {
        palette::diverging((delta / self.reach()) as f32)
    }

    /// Draws one, and returns its top.
    pub fn draw(&self, drawing: &mut Drawing, site: &Site, delta: f64, light: Light) -> Vec3 {
        let (bottom, top) = (self.level(delta.min(0.0)), self.level(delta.max(0.0)));
        let half_height = (top - bottom).max(self.height * THINNEST) / 2.0;
        let half_width = site.width * if light == Light::None { 0.3 } else { 0.38 };
        let colour = if light == Light::Selected { palette::SELECTED } else { self.colour(delta) };
        let centre = site.foot + Vec3::Y * (bottom + half_height).min(self.height - half_height);
        let column = Mark::new(centre, Vec3::new(half_width, half_height, half_width), colour).of(site.processor);
        drawing.add(Shape::Box, column.radiant(if light == Light::None { 0.0 } else { 0.15 }));
        if light != Light::None {
            let strength = (0.35 / (self.lit.max(1) as f32).powf(0.42)).max(0.015);
            let radius = Vec3::splat((site.width * 1.6).clamp(5.0, 13.0));
            drawing.add(Shape::Glow, Mark::new(centre, radius, colour.faded(strength)).of(site.processor));
        }
        centre + Vec3::Y * half_height
    }

    /// Shows the level of no change as a glass table over each layer, and returns whether it is off the floor.
    pub fn draw_glass(&self, drawing: &mut Drawing, plan: &Floorplan<'_>) -> bool {
        let (zero, size) = (Vec3::Y * self.level(0.0), plan.size.as_vec2());
        let is_raised = zero.y >= self.height * LOWEST_GLASS;
        for layer in (0..plan.layers).filter(|_| is_raised) {
            let corners =
                [[0.0, 0.0], [size.x, 0.0], size.to_array(), [0.0, size.y]].map(|at| plan.point(layer, at.into()));
            let (centre, reach) = (corners[0].midpoint(corners[2]), (corners[2] - corners[0]).abs() / 2.0);
            drawing.add(Shape::Pane, Mark::new(centre + zero, reach, palette::STRUCTURE.faded(0.05)));
            for (index, &corner) in corners.iter().enumerate() {
                for (end, opacity) in [(corners[(index + 1) % 4] + zero, 0.5), (corner, 0.2)] {
                    drawing.add(Shape::Line, Mark::line(corner + zero, end, 1.0, palette::STRUCTURE.faded(opacity)));
                }
            }
        }
        is_raised
    }
}
