//! What the user chooses about the sound.

use serde::{Deserialize, Serialize};

use super::Snap;
use crate::analysis::{Metric, median};
use crate::views::{Controls, Subject, palette};

/// How the values of many processors become one pitch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    /// Their mean.
    #[default]
    Mean,
    /// The middle one.
    Median,
    /// The highest.
    Highest,
    /// The lowest.
    Lowest,
}

impl Statistic {
    const ALL: [Self; 4] = [Self::Mean, Self::Median, Self::Highest, Self::Lowest];

    pub(super) fn name(self) -> &'static str {
        ["mean", "median", "highest", "lowest"][self as usize]
    }

    /// Its value for `values`, of which there is at least one.
    pub(super) fn of(self, values: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = values.len() as f64;
        match self {
            Self::Mean => values.map(|value| value / count).sum(),
            Self::Median => median(&mut values.collect::<Vec<_>>()),
            Self::Highest => values.fold(f64::MIN, f64::max),
            Self::Lowest => values.fold(f64::MAX, f64::min),
        }
    }
}

/// The settings of the sound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether anything is heard.
    pub on: bool,
    /// From 0 to 1.
    pub volume: f32,
    /// What pitch and roughness follow. Without it, the run's most telling metric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<Metric>,
    /// Which statistic of it sets the pitch.
    pub statistic: Statistic,
    /// The notes that pitches keep to.
    pub snap: Snap,
    /// Whether messages are heard.
    pub clicks: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { on: false, volume: 0.7, metric: None, statistic: Statistic::Mean, snap: Snap::Off, clicks: true }
    }
}

impl Settings {
    /// What is wrong with the values, if anything is.
    pub fn fault(&self) -> Option<&'static str> {
        (!(0.0..=1.0).contains(&self.volume)).then_some("the sound's volume must be from 0 to 1")
    }

    /// The metric that is heard of `subject`.
    pub fn heard_metric<'a>(&'a self, subject: &'a Subject) -> &'a Metric {
        self.metric.as_ref().or(subject.telling.first()).unwrap_or(&Metric::Rank)
    }

    /// Lets the user change all but `on` and `volume`.
    pub fn offer(&mut self, subject: &Subject, controls: &mut dyn Controls) {
        let titles: Vec<_> = subject.metrics.iter().map(Metric::title).collect();
        let heard = subject.metrics.iter().position(|metric| metric == self.heard_metric(subject));
        if let Some(new) = controls.choose("Metric", &titles, heard.unwrap_or(0)) {
            self.metric = Some(subject.metrics[new].clone());
        }
        let statistics = Statistic::ALL.map(|statistic| statistic.name().to_owned());
        if let Some(new) = controls.choose("Pitch", &statistics, self.statistic as usize) {
            self.statistic = Statistic::ALL[new];
        }
        if let Some(new) = controls.choose("Snap", &Snap::ALL.map(|snap| snap.name().to_owned()), self.snap as usize) {
            self.snap = Snap::ALL[new];
        }
        if subject.run.catalog().messages.count > 0 {
            self.clicks ^= controls.switch("message clicks", palette::POINT, self.clicks);
        }
    }
}

#[cfg(test)]
#[expect(clippy::float_cmp, reason = "these values are exact")]
mod tests {
    use super::*;

    #[test]
    fn statistics() {
        assert_eq!(
            Statistic::ALL.map(|statistic| statistic.of([9.0, 1.0, 4.0, 2.0].into_iter())),
            [4.0, 2.0, 9.0, 1.0]
        );
    }

    #[test]
    fn settings_are_read_with_defaults_and_checked() {
        let read = |text: &str| ron::from_str::<Settings>(text);
        let expected = Settings { statistic: Statistic::Highest, snap: Snap::Pentatonic, ..Settings::default() };
        assert_eq!(read("(statistic: highest, snap: pentatonic)"), Ok(expected));
        assert!(read("(loudness: 1)").is_err());
        let is_faulty = |volume| read(&format!("(volume: {volume})")).unwrap().fault().is_some();
        assert_eq!(["0", "1", "1.1", "-0.1", "NaN"].map(is_faulty), [false, false, true, true, true]);
    }
}
