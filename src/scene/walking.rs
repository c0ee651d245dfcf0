//! The camera of someone who walks through an exhibit.

use super::{Pose, Scene};
use crate::run::Result;
use crate::views::{Stand, Subject};

/// About what the eye takes in, in degrees.
const FIELD: f32 = 58.0;

impl Scene {
    /// A camera on foot in the exhibit with this index, if it can be walked through.
    pub fn walking_pose(&self, exhibit: usize, subject: &Subject) -> Result<Option<Pose>> {
        let transform = self.arrange(subject)[exhibit].transform;
        let pose = |Stand { eye, faces }| {
            let target = transform.transform_point3(faces);
            let (back, distance) = (transform.transform_point3(eye) - target).normalize_and_length();
            let (yaw, pitch) = (back.x.atan2(back.z).to_degrees(), back.y.asin().to_degrees());
            let span = (2.0 * distance * (FIELD.to_radians() / 2.0).tan()).max(0.05);
            Pose { target, yaw, pitch, span, field: FIELD }
        };
        let exhibit = &self.exhibits[exhibit];
        Ok(exhibit.view.stand(&self.showing(exhibit, subject).inputs(subject))?.map(pose))
    }
}
