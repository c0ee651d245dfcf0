//! Metrics: one number for each processor over a window. Views, panels and exports share them.

use std::fmt;
use std::str::FromStr;

use crate::run::text::{percent, prefixed, serde_as_text, shortened, significant};
use crate::run::{Band, Direction, GridShape, Result, Run};

/// What a metric's numbers count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A fraction of the window.
    Share,
    /// Bytes.
    Bytes,
    /// Things, or a counter's own unit.
    Plain,
}

impl Unit {
    /// `value` for people.
    pub fn show(self, value: f64) -> String {
        match self {
            Self::Share => percent(value),
            Self::Bytes => prefixed(value, "B"),
            Self::Plain if value.abs() < 1e4 => significant(value, 4),
            Self::Plain => prefixed(value, ""),
        }
    }
}

/// Something that can be measured on every processor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metric {
    /// The share of the window in all bands that are work.
    Work,
    /// The share of the window in one band.
    Band(Band),
    /// A number of messages.
    Messages(Direction),
    /// The bytes in those messages.
    Bytes(Direction),
    /// The mean of the counter with this name.
    Counter(String),
    /// The sum of the measure with this name, in a profile.
    Measure(String),
    /// The number of the processor's rank.
    Rank,
    /// Its coordinate along the axis of the grid with this name.
    Place(String),
}

impl Metric {
    fn built_in() -> impl Iterator<Item = Self> {
        let both = [Direction::Sent, Direction::Received];
        let bands = [Self::Work].into_iter().chain(Band::ALL.map(Self::Band));
        bands.chain(both.map(Self::Messages)).chain(both.map(Self::Bytes)).chain([Self::Rank])
    }

    /// The metrics that `run` has data for.
    pub fn available(run: &Run) -> Vec<Self> {
        let catalog = run.catalog();
        let has_data = |metric: &Self| match metric {
            Self::Work => !run.is_counters_only(),
            Self::Band(band) => !run.is_counters_only() && run.processors().iter().any(|p| p.totals[*band] > 0),
            Self::Messages(_) => catalog.messages.count > 0,
            Self::Bytes(_) => catalog.has_message_sizes,
            Self::Place(_) => catalog.grid.is_meaningful() && run.grid().sizes().len() > 1,
            Self::Counter(_) | Self::Measure(_) | Self::Rank => true,
        };
        let mut on_processors = vec![false; catalog.counters.len()];
        for series in &catalog.series {
            on_processors[series.counter as usize] |= series.processor.is_some();
        }
        let counters = catalog.counters.iter().zip(on_processors).filter(|&(_, shown)| shown);
        let counters = counters.map(|(name, _)| Self::Counter(name.clone()));
        let measures = catalog
            .measures
            .iter()
            .filter(|measure| measure.adds_up())
            .map(|measure| Self::Measure(measure.name.clone()));
        let axes = (0..run.grid().sizes().len()).filter(|&axis| run.grid().span(axis).len() > 1);
        let places = axes.map(|axis| Self::Place(run.grid().axis_name(axis)));
        Self::built_in().chain(places).filter(has_data).chain(counters).chain(measures).collect()
    }

    /// What its numbers count.
    pub fn unit(&self) -> Unit {
        match self {
            Self::Work | Self::Band(_) => Unit::Share,
            Self::Bytes(_) => Unit::Bytes,
            Self::Messages(_) | Self::Counter(_) | Self::Measure(_) | Self::Rank | Self::Place(_) => Unit::Plain,
        }
    }

    /// Its name on an axis or in a menu.
    pub fn title(&self) -> String {
        match self {
            Self::Counter(name) | Self::Measure(name) => shortened(name, 32),
            other => other.to_string().replace('-', " "),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = |direction| if direction == Direction::Sent { "sent" } else { "received" };
        match self {
            Self::Work => f.write_str("work"),
            Self::Band(band) => f.write_str(band.name()),
            Self::Messages(direction) => write!(f, "messages-{}", way(*direction)),
            Self::Bytes(direction) => write!(f, "bytes-{}", way(*direction)),
            Self::Counter(name) => write!(f, "counter:{name}"),
            Self::Measure(name) => write!(f, "measure:{name}"),
            Self::Rank => f.write_str("rank"),
            Self::Place(axis) => write!(f, "grid-{axis}"),
        }
    }
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let counter = text.strip_prefix("counter:").map(|name| Self::Counter(name.to_owned()));
        let measure = text.strip_prefix("measure:").map(|name| Self::Measure(name.to_owned()));
        let wanted = text.trim().to_lowercase().replace([' ', '_'], "-");
        let axis = text.trim().split_once([' ', '_', '-']).filter(|(word, _)| word.eq_ignore_ascii_case("grid"));
        let place = axis.and_then(|(_, name)| GridShape::parse_axis_name(name)).map(Self::Place);
        counter
            .or(measure)
            .or(place)
            .or_else(|| Self::built_in().find(|metric| metric.to_string() == wanted))
            .ok_or_else(|| {
                let known: Vec<_> = Self::built_in().map(|metric| metric.to_string()).collect();
                format!(
                    "{text:?} is not a metric: choose {}, grid-AXIS, counter:NAME or measure:NAME",
                    known.join(", ")
                )
            })
    }
}

serde_as_text!(Metric);
