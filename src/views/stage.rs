//! The floor under the exhibits, which gives the eye a sense of motion and distance, and the dome over them.

use glam::{EulerRot, Quat, Vec3};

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

/// A horizon with faint arcs over it, at a distance of 1. It stays still round a viewer who is flown about, which
/// tells them which way they face and spares their stomach.
pub fn dome() -> Drawing {
    let mut drawing = Drawing::default();
    let mut line = |ends: [(u16, u16); 2], width: f32, opacity: f32| {
        let [from, to] = ends.map(|(round, up)| {
            Quat::from_euler(EulerRot::YXZ, f32::from(round).to_radians(), f32::from(up).to_radians(), 0.0)
                * Vec3::NEG_Z
        });
        drawing.add(Shape::Line, Mark::line(from, to, width, palette::STRUCTURE.faded(opacity)));
    };
    for round in (0..360).step_by(3) {
        line([(round, 0), (round + 3, 0)], 1.5, 0.07);
        for up in (0..75).step_by(15) {
            let opacity = 0.03 * (1.0 - f32::from(up) / 90.0);
            line([(round, up + 15), (round + 3, up + 15)], 1.0, opacity);
            if round % 15 == 0 {
                line([(round, up), (round, up + 15)], 1.0, opacity);
            }
        }
    }
    drawing
}
