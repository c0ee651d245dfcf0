//! What a view knows of the camera.

use glam::Vec3;

/// A camera, in the units of a drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// Where it is.
    pub eye: Vec3,
    /// The direction in which it looks.
    pub ahead: Vec3,
    /// How many points one unit covers at a distance of one.
    pub focal_length: f32,
    /// The angle from there to the corners of the picture, in radians.
    pub reach: f32,
}

impl Sight {
    /// How wide a thing of this `width` and `height` is on screen. Outside the picture, that dwindles to 0.
    pub(super) fn points_wide(&self, at: Vec3, width: f32, height: f32) -> f32 {
        let distance = self.eye.distance(at).max(1e-3);
        let aside = (at - self.eye).angle_between(self.ahead) - ((width + height) / distance).min(1.0).asin();
        width * self.focal_length / distance * (1.0 - (aside / self.reach - 1.0) * 3.0).clamp(0.0, 1.0)
    }
}
