//! The floor under the exhibits, which gives the eye a sense of motion and distance.

use glam::Vec3;

use super::{Drawing, Mark, Shape, palette};

/// The distance between its lines.
pub const FLOOR_SPACING: f32 = 10.0;
const LINES_EACH_WAY: i32 = 16;
/// Below the plinths.
const LEVEL: f32 = -1.0;

/// A grid around the origin that fades with distance.
pub fn floor() -> Drawing {
    let mut drawing = Drawing::default();
    let radius = FLOOR_SPACING * LINES_EACH_WAY as f32;
    for index in 1 - LINES_EACH_WAY..LINES_EACH_WAY {
        let offset = index as f32 * FLOOR_SPACING;
        let nearness = 1.0 - (offset / radius).powi(2);
        let colour = palette::STRUCTURE.faded(0.035 * nearness * nearness);
        for (along, across) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
            let (middle, reach) = (across * offset + Vec3::Y * LEVEL, along * radius * nearness.sqrt());
            drawing.add(Shape::Line, Mark::line(middle - reach, middle + reach, 1.0, colour).soft());
        }
    }
    drawing
}
