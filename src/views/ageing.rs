//! A processor of which nothing is known for a while dims, and then vanishes.

use serde::{Deserialize, Serialize};

use super::{Drawing, Inputs, LegendEntry, Subject, palette};
use crate::analysis::{Cast, Each};
use crate::run::text::{grouped, roughly};
use crate::run::{Band, Nanos, Result, TimeSpec};

/// A program that reports as it runs is heard several times a second, however long it has run.
const USUAL_IN_SLICES: Nanos = 1_000_000_000;

/// How long a processor may be silent. What is left out is fitted to the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ageing {
    /// Until then it is at full brightness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dims_after: Option<TimeSpec>,
    /// From then on it is not drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gone_after: Option<TimeSpec>,
}

impl Ageing {
    /// The two times in the run of `subject`. By default, a pause of two iterations or a twentieth of the run is none.
    pub fn times(self, subject: &Subject) -> [Nanos; 2] {
        let duration = subject.run.catalog().duration;
        let usual = subject.diagnosis.period.unwrap_or(0).saturating_mul(2).clamp(duration / 20, duration / 8);
        let usual = if subject.run.catalog().is_sliced { USUAL_IN_SLICES } else { usual };
        let [dims, gone] = [self.dims_after, self.gone_after].map(|time| time.map(|time| time.resolve(duration)));
        let dims = dims.unwrap_or(gone.map_or(usual, |gone| usual.min(gone / 3)));
        [dims, gone.unwrap_or(dims.saturating_mul(3)).max(dims)]
    }
}

/// How far each processor is still there, from 1 down to 0.
pub struct Presence {
    /// It is empty if all are fully there.
    levels: Each<f32>,
}

impl Presence {
    /// At the play head. Totals have no present, and show all.
    pub fn of(inputs: &Inputs<'_>) -> Result<Self> {
        Self::among(inputs, &Cast::of(&inputs.subject.run, []))
    }

    /// The same for a `cast`. The others count as there.
    pub(super) fn among(inputs: &Inputs<'_>, cast: &Cast) -> Result<Self> {
        let (run, now, mut levels) = (&inputs.subject.run, inputs.moment.window.to, Vec::new());
        if inputs.moment.moving_length.is_none() || run.is_counters_only() && !run.catalog().is_sliced {
            return Ok(Self { levels: cast.each(levels) });
        }
        let [dims, gone] = inputs.ageing.times(inputs.subject);
        for (slot, processor) in cast.members().enumerate() {
            if run.processors()[processor as usize].totals[Band::Idle] <= dims && run.catalog().last_heard.is_empty() {
                continue;
            }
            let age = run.silence(processor, now, gone)?;
            if age > dims {
                levels.resize(cast.count(), 1.0);
                levels[slot] = ((gone - age) as f32 / (gone - dims).max(1) as f32).max(0.0);
            }
        }
        Ok(Self { levels: cast.each(levels) })
    }

    /// That of `processor`.
    pub fn level(&self, processor: u32) -> f32 {
        self.levels.of(processor).copied().unwrap_or(1.0)
    }

    /// That of the processor that is most there.
    pub fn highest(&self) -> f32 {
        self.levels.iter().copied().reduce(f32::max).unwrap_or(1.0)
    }

    /// Dims or removes all in `drawing` that stands for a silent processor.
    pub(super) fn apply(&self, drawing: &mut Drawing) {
        if self.levels.is_empty() {
            return;
        }
        drawing.dim(|processor| self.level(processor));
        let (cast, words) = (&self.levels.cast, if self.levels.cast.is_everyone() { grouped } else { roughly });
        let count = |is_gone: bool| {
            let like = self.levels.pairs().filter(|&(_, &level)| level < 1.0 && (level == 0.0) == is_gone);
            cast.estimate(like.map(|(processor, _)| processor))
        };
        let counts = [(count(false), "dimmed"), (count(true), "gone")].into_iter().filter(|count| count.0 > 0);
        let counts: Vec<_> = counts.map(|(count, state)| format!("{} {state}", words(count))).collect();
        let faint = palette::POINT.towards(palette::BACKGROUND, 0.65);
        drawing.caption.legend.push(LegendEntry::new(faint, format!("silent: {}", counts.join(", "))));
    }
}
