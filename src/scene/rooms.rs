//! Getting into, through and out of the rooms of a skyscraper, and brushing processors.

use glam::{Vec2, Vec3};

use super::{Lens, Scene};
use crate::run::Result;
use crate::views::{Action, Skyscraper, Step, Subject, View};

impl Scene {
    fn skyscrapers(&mut self) -> impl Iterator<Item = (usize, &mut Skyscraper)> {
        self.exhibits.iter_mut().enumerate().filter_map(|(index, exhibit)| match &mut exhibit.view {
            View::Skyscraper(skyscraper) => Some((index, skyscraper)),
            _ => None,
        })
    }

    /// Whether a room has been entered.
    pub fn is_in_room(&self) -> bool {
        self.exhibits
            .iter()
            .any(|exhibit| matches!(&exhibit.view, View::Skyscraper(skyscraper) if skyscraper.room.is_some()))
    }

    /// Leaves any room. Returns the index of the exhibit that it was in.
    pub fn leave_room(&mut self) -> Option<usize> {
        self.skyscrapers().fold(None, |left, (index, skyscraper)| skyscraper.room.take().map(|_| index).or(left))
    }

    /// Enters the room at `address` of the exhibit with this index, and takes the camera there.
    pub fn enter_room(&mut self, exhibit: usize, address: [usize; 3]) {
        self.skyscrapers().for_each(|(index, skyscraper)| skyscraper.room = (index == exhibit).then_some(address));
        self.camera = None;
    }

    /// Takes a step in the skyscraper that has been entered, or else in the first, which is added if there is none.
    pub fn step_rooms(&mut self, step: Step, subject: &Subject) -> Result<()> {
        let fresh = View::Skyscraper(Skyscraper::default());
        if fresh.misfit(&subject.run, &subject.metrics).is_some() {
            return Ok(());
        }
        self.exhibit(fresh, subject);
        let chosen = self.skyscrapers().min_by_key(|(_, skyscraper)| skyscraper.room.is_none());
        if let Some((index, mut skyscraper)) = chosen.map(|(index, skyscraper)| (index, skyscraper.clone())) {
            skyscraper.step(step, &self.showing(&self.exhibits[index], subject).inputs(subject))?;
            (self.exhibits[index].view, self.camera) = (View::Skyscraper(skyscraper), None);
        }
        Ok(())
    }

    /// Enters or leaves rooms as a camera that is flown by hand comes to `eye`.
    pub fn follow_eye(&mut self, eye: Vec3, subject: &Subject) {
        let places = self.arrange(subject);
        for (index, skyscraper) in self.skyscrapers() {
            skyscraper.follow(places[index].transform.inverse().transform_point3(eye));
        }
    }

    /// The processors of an exhibit that appear between two `corners` of the screen.
    pub fn brushed(
        &self,
        (exhibit, pointed_at): (usize, Option<&Action>),
        corners: [Vec2; 2],
        lens: &Lens,
        subject: &Subject,
    ) -> Result<Vec<u32>> {
        let transform = self.arrange(subject)[exhibit].transform;
        let (min, max) = (corners[0].min(corners[1]), corners[0].max(corners[1]));
        let is_inside = |at: Vec3| {
            lens.project(transform.transform_point3(at)).is_some_and(|(point, _)| point.clamp(min, max) == point)
        };
        let showing = self.showing(&self.exhibits[exhibit], subject);
        let inside =
            showing.view.places(&showing.inputs(subject), pointed_at)?.into_iter().filter(|place| is_inside(place.1));
        Ok(inside.filter_map(|place| subject.company.processor_from(showing.run, place.0)).collect())
    }
}
