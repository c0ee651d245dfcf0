//! One instant of a scene, with all its drawings made.

use std::sync::Arc;

use super::{Placed, Pose, Scene, Subtitle, Viewport};
use crate::run::Result;
use crate::views::{Drawing, Subject, Theme};

/// A drawing and where it stands.
pub type Staged = (Placed, Arc<Drawing>);

/// All that a picture or a model is made from.
#[derive(Clone, Debug)]
pub struct Shot {
    /// What stands on the floor.
    pub drawings: Vec<Staged>,
    /// The camera.
    pub pose: Pose,
    /// The picture. Its free part ends above the subtitle.
    pub viewport: Viewport,
    /// The words of a tour.
    pub subtitle: Option<Subtitle>,
    /// The colours of the stage.
    pub theme: Theme,
}

impl Scene {
    pub(super) fn staged(&self, subject: &Subject) -> Result<Vec<Staged>> {
        let places = self.arrange(subject).into_iter().enumerate();
        places.map(|(index, placed)| Ok((placed, Arc::new(self.draw(index, subject)?)))).collect()
    }

    /// Draws the scene as it is now.
    pub fn shot(&self, subject: &Subject, viewport: Viewport) -> Result<Shot> {
        Ok(Shot {
            drawings: self.staged(subject)?,
            pose: self.pose(subject, &viewport),
            viewport,
            subtitle: None,
            theme: self.theme,
        })
    }
}
