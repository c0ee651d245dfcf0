//! One module per view: settings, run, window and selection in, a [`Drawing`] out.
//!
//! Views know no engine. A new one is a [`ViewKind`] and a line in the list at the end of this file.

mod ageing;
mod bar_matrix;
mod drawing;
mod facts;
mod forest;
mod highlights;
mod memo;
mod names;
pub mod palette;
mod rooms;
mod scale;
mod scattercube;
mod search;
mod skyscraper;
mod stage;
mod subject;

use std::collections::BTreeSet;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::ageing::{Ageing, Presence};
pub use self::bar_matrix::BarMatrix;
pub use self::drawing::{
    Aabb, Action, Caption, Drawing, Inside, Label, LabelStyle, LegendEntry, MapFloor, Mark, Shape, Side, Target,
};
pub use self::facts::Facts;
pub use self::forest::Forest;
pub use self::rooms::{Colouring, Ribbons, Style};
pub use self::scale::Scale;
pub use self::scattercube::Scattercube;
pub use self::search::Search;
pub use self::skyscraper::{Skyscraper, Step};
pub use self::stage::floor;
pub use self::subject::Subject;
use crate::analysis::Metric;
use crate::run::{Result, Run, TimeRange};

/// The time that a drawing shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// The window that is measured.
    pub window: TimeRange,
    /// The range that the window moves through in play. Scales hold still over all of it.
    pub range: TimeRange,
    /// The full length of the window, if it moves.
    pub moving_length: Option<i64>,
}

/// Everything besides its settings that a view's drawing depends on.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The run.
    pub subject: &'a Subject,
    /// The time.
    pub moment: Moment,
    /// The selected processors.
    pub selection: &'a BTreeSet<u32>,
    /// The index of the finding that the user has chosen.
    pub finding: Option<usize>,
    /// When silent processors fade.
    pub ageing: Ageing,
}

/// The direction from which a view is best seen by itself, in degrees as for the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// How far round to the right.
    pub yaw: f32,
    /// How far down.
    pub pitch: f32,
    /// The field of view.
    pub field: f32,
    /// The part of it that the user has gone into.
    pub part: Option<Aabb>,
}

/// A panel in which a view offers its settings, without knowing how the panel is made.
pub trait Controls {
    /// Offers a choice of one of `options`, and returns the index of a new choice.
    fn choose(&mut self, name: &str, options: &[String], chosen: usize) -> Option<usize>;

    /// Offers a choice of metric and of a logarithmic scale. Returns the index of a new choice, and that scale.
    fn choose_axis(&mut self, name: &str, options: &[String], chosen: usize, is_log: bool) -> (Option<usize>, bool);

    /// Offers a switch, and returns whether it was flipped.
    fn switch(&mut self, name: &str, colour: palette::Colour, on: bool) -> bool;
}

/// What every view provides. Its type holds its settings.
pub trait ViewKind {
    /// Its name on the command line and in scene files.
    fn name(&self) -> &'static str;

    /// What it shows, in one sentence.
    fn about(&self) -> &'static str;

    /// Why it cannot show `run`, which has data for `metrics`, if it cannot.
    fn misfit(&self, _run: &Run, _metrics: &[Metric]) -> Option<&'static str> {
        None
    }

    /// Whether it is among the exhibits that a run opens with, if it fits.
    fn opens(&self, _subject: &Subject) -> bool {
        true
    }

    /// What is wrong with its settings, if anything.
    fn fault(&self) -> Option<&'static str> {
        None
    }

    /// Fills in the settings that are left to the run.
    fn fit(&mut self, _subject: &Subject) {}

    /// How to look at it, if not from where a row of exhibits is seen.
    fn look(&self) -> Option<Look> {
        None
    }

    /// The room that its drawings take up, at any time.
    fn bounds(&self, run: &Run) -> Aabb;

    /// The points that a camera on it alone must show.
    fn corners(&self, run: &Run) -> Vec<Vec3> {
        self.bounds(run).corners().to_vec()
    }

    /// Whether its flat look is from above, as opposed to from the front.
    fn is_read_from_above(&self, run: &Run) -> bool;

    /// Draws it.
    fn draw(&self, inputs: &Inputs<'_>) -> Result<Drawing>;

    /// Where processors are, for brushing. Of several rooms, it is the entered one, or else the one that is pointed at.
    fn places(&self, inputs: &Inputs<'_>, _pointed_at: Option<Action>) -> Result<Vec<(u32, Vec3)>> {
        Ok(self.draw(inputs)?.solids().filter_map(|mark| Some((mark.processor()?, mark.centre))).collect())
    }

    /// Lets the user change its settings.
    fn offer(&mut self, subject: &Subject, controls: &mut dyn Controls);
}

macro_rules! views {
    ($($kind:ident),+) => {
        /// A view and its settings.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum View {
            $(#[doc = concat!("See [`", stringify!($kind), "`].")] $kind($kind)),+
        }

        impl View {
            /// Every view, with its default settings.
            pub fn all() -> Vec<Self> {
                vec![$(Self::$kind($kind::default())),+]
            }
        }

        impl std::ops::Deref for View {
            type Target = dyn ViewKind;

            fn deref(&self) -> &Self::Target {
                match self { $(Self::$kind(view) => view),+ }
            }
        }

        impl std::ops::DerefMut for View {
            fn deref_mut(&mut self) -> &mut Self::Target {
                match self { $(Self::$kind(view) => view),+ }
            }
        }
    };
}

impl View {
    /// Draws it, with silent processors dimmed or gone.
    pub fn draw(&self, inputs: &Inputs<'_>) -> Result<Drawing> {
        let mut drawing = (**self).draw(inputs)?;
        Presence::of(inputs)?.apply(&mut drawing);
        Ok(drawing)
    }
}

views!(Forest, Scattercube, Skyscraper, BarMatrix, Search);
