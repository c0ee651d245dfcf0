//! What the scattercube and the skyscraper share: rooms in which metrics place each processor.

mod cloud;
mod colouring;
mod density;
mod histogram;
mod points;
mod ribbons;
mod room;
mod walls;

use serde::{Deserialize, Serialize};

pub(super) use self::cloud::Cloud;
pub use self::colouring::Colouring;
pub(super) use self::colouring::Colours;
pub(super) use self::density::Densities;
pub use self::ribbons::Ribbons;
pub(super) use self::ribbons::Trails;
pub(super) use self::room::Room;
pub(super) use self::walls::{WALLS, draw_glass_box, edges_in_the_clear, outline, projected, with};
use super::{Controls, Drawing, Subject};
use crate::analysis::Metric;

/// How processors appear in a room.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    /// The metrics whose axes are logarithmic.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<Metric>,
    /// Who leaves a trail.
    pub ribbons: Ribbons,
    /// What a processor's colour says.
    pub colour: Colouring,
}

impl Style {
    /// Offers a choice of `metric` under `name`, and of its scale.
    pub(super) fn offer_axis(
        &mut self,
        name: &str,
        metric: &mut Metric,
        subject: &Subject,
        controls: &mut dyn Controls,
    ) {
        let titles: Vec<_> = subject.metrics.iter().map(Metric::title).collect();
        let index = subject.metrics.iter().position(|known| known == metric);
        let was_log = self.log.contains(metric);
        let (new, is_log) = controls.choose_axis(name, &titles, index.unwrap_or(0), was_log);
        if is_log != was_log {
            self.log.retain(|known| known != metric);
            self.log.extend(is_log.then(|| metric.clone()));
        }
        if let Some(new) = new {
            *metric = subject.metrics[new].clone();
        }
    }

    pub(super) fn offer(&mut self, controls: &mut dyn Controls) {
        if let Some(new) =
            controls.choose("Ribbons", &Ribbons::ALL.map(|each| each.1.to_owned()), self.ribbons as usize)
        {
            self.ribbons = Ribbons::ALL[new].0;
        }
        if let Some(new) =
            controls.choose("Colour", &Colouring::ALL.map(|each| each.1.to_owned()), self.colour as usize)
        {
            self.colour = Colouring::ALL[new].0;
        }
    }
}

/// Draws `room` as it is seen from close by: its walls and axes, and every processor with its trail.
pub(super) fn furnish(drawing: &mut Drawing, room: &Room, cloud: &Cloud<'_>, trails: &Trails, is_entered: bool) {
    walls::draw(drawing, room, cloud);
    if room.dimensions() == 1 {
        histogram::draw_close(drawing, room, cloud);
    } else {
        points::draw(drawing, room, cloud);
        trails.draw_close(drawing, room);
    }
    drawing.room =
        Some(super::Inside { bounds: room.bounds, crowd: room.place(|axis| cloud.middle(axis)), is_entered });
}
