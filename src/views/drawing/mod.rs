//! What a view makes: marks, the words around them, and what can be clicked.

mod easing;
mod mark;
mod sector;
mod space;
mod target;
mod words;

use glam::Vec3;

pub use self::easing::eased;
pub use self::mark::{Mark, Shape};
pub use self::sector::Sector;
pub use self::space::{Aabb, Side};
pub use self::target::{Action, Target};
pub use self::words::{Caption, Inscription, Label, LabelStyle, LegendEntry, MapFloor};
use super::palette::{self, Colour};

/// The room of a drawing that holds every processor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inside {
    /// The room.
    pub bounds: Aabb,
    /// Where most processors are.
    pub crowd: Vec3,
    /// Whether the user has gone into it, among other rooms.
    pub is_entered: bool,
}

/// A view at one moment, in its own units, with y up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    marks: [Vec<Mark>; Shape::ALL.len()],
    /// Words that follow points.
    pub labels: Vec<Label>,
    /// Words that lie on surfaces.
    pub inscriptions: Vec<Inscription>,
    /// Whether it changes into its next form by turning about the upright through its origin.
    pub turns: bool,
    /// Whether it changes into its next form at once, as one that follows the pointer must.
    pub jumps: bool,
    /// Words above and below.
    pub caption: Caption,
    /// What can be clicked, besides processors.
    pub targets: Vec<Target>,
    /// Its room, if it has one.
    pub room: Option<Inside>,
}

impl Drawing {
    /// Adds a mark.
    pub fn add(&mut self, shape: Shape, mark: Mark) {
        self.marks[shape as usize].push(mark);
    }

    /// Its marks of one shape.
    pub fn marks(&self, shape: Shape) -> &[Mark] {
        &self.marks[shape as usize]
    }

    /// Dims what stands for each processor to its `level`, and removes it at 0.
    pub(super) fn dim(&mut self, level: impl Fn(u32) -> f32) {
        let level = |processor: Option<u32>| processor.map_or(1.0, &level);
        let darker = |colour: Colour, level: f32| colour.towards(palette::BACKGROUND, 1.0 - level);
        for (shape, marks) in Shape::ALL.into_iter().zip(&mut self.marks) {
            marks.retain_mut(|mark| {
                let (level, opacity) = (level(mark.processor()), f32::from(mark.colour.0[3]) / 255.0);
                mark.colour = if shape.is_solid() {
                    darker(mark.colour, level)
                } else {
                    mark.colour.faded(opacity * level * level)
                };
                level > 0.0
            });
        }
        self.labels.retain_mut(|label| {
            label.colour = darker(label.colour, level(label.processor).sqrt());
            level(label.processor) > 0.0
        });
    }

    /// Whether the user has gone into its room.
    pub fn is_entered(&self) -> bool {
        self.room.is_some_and(|room| room.is_entered)
    }

    /// The first target along a ray. Those in line with an entered room, or before it, are out of sight.
    pub fn target(&self, origin: Vec3, direction: Vec3) -> Option<(&Target, f32)> {
        let nearest = match self.room.filter(|room| room.is_entered) {
            Some(room) if room.bounds.hit(origin, direction).is_some() => return None,
            room => room.map_or(0.0, |room| origin.distance(room.bounds.centre()) * 0.9),
        };
        let hits = self.targets.iter().filter_map(|target| Some((target, target.bounds.hit(origin, direction)?)));
        hits.filter(|hit| hit.1 >= nearest).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The boxes, gems and wedges.
    pub fn solids(&self) -> impl Iterator<Item = &Mark> {
        self.marks(Shape::Box).iter().chain(self.marks(Shape::Gem)).chain(self.marks(Shape::Wedge))
    }

    /// The first solid mark along a ray, and how far along it is. Marks count as wider by `slack`
    /// for each unit of distance, but only when the ray meets no processor without that help.
    pub fn pick(&self, origin: Vec3, direction: Vec3, slack: f32) -> Option<(&Mark, f32)> {
        let first = |slack: f32| {
            let hits = self
                .solids()
                .filter(|mark| slack == 0.0 || mark.processor().is_some())
                .filter_map(|mark| Some((mark, mark.hit(origin, direction, slack * mark.centre.distance(origin))?)));
            hits.min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let exact = first(0.0);
        let in_front = |near: &(&Mark, f32)| exact.is_none_or(|exact| near.1 <= exact.1);
        exact.filter(|(mark, _)| mark.processor().is_some()).or_else(|| first(slack).filter(in_front)).or(exact)
    }
}
