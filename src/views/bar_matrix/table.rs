//! The numbers of the matrix. Its rows and its scale follow the range, so that they hold still in play.

use std::sync::Arc;

use super::plan::ROWS;
use crate::analysis::HotSpot;
use crate::run::{BandTimes, Nanos, Result, TimeRange};
use crate::views::intervals::measure_range;
use crate::views::memo::Memo;
use crate::views::{Inputs, Moment};

/// How many places of a moving window are measured to find the tallest bar.
const PROBES: i64 = 8;

/// What is measured: the processors, and the rows.
type Question = (Vec<u32>, Vec<HotSpot>);

/// What was measured for earlier drawings.
#[derive(Default)]
pub(in crate::views) struct Tables {
    times: Memo<(TimeRange, Question), Arc<[BandTimes]>, 2>,
    tallest: Memo<(TimeRange, Nanos, Question), Nanos, 8>,
}

pub struct Table {
    pub processors: Vec<u32>,
    pub rows: Vec<HotSpot>,
    /// The time that the full height stands for.
    pub tallest: Nanos,
    times: Arc<[BandTimes]>,
}

fn tallest(times: &[BandTimes]) -> Nanos {
    times.iter().map(BandTimes::total).max().unwrap_or(0)
}

/// The parts of the chosen interval, or if that is asked for or there is none, its longest regions.
pub fn rows(inputs: &Inputs<'_>, processors: &[u32], by_region: bool) -> Result<Vec<HotSpot>> {
    let (tree, interval) = (measure_range(inputs, processors)?, inputs.moment.interval);
    Ok(match interval.filter(|_| !by_region) {
        Some(chosen) => HotSpot::parts(&tree, chosen, ROWS),
        None => HotSpot::regions(&inputs.subject.run, &tree, interval, ROWS),
    })
}

impl Table {
    pub fn of(inputs: &Inputs<'_>, processors: Vec<u32>, by_region: bool) -> Result<Self> {
        let Moment { window, range, moving_length, .. } = inputs.moment;
        let (run, known, rows) = (&inputs.subject.run, &inputs.subject.tables, rows(inputs, &processors, by_region)?);
        let (question, spread) =
            (|| (processors.clone(), rows.clone()), |window| HotSpot::spread(run, window, &processors, &rows));
        let times = known.times.get((window, question()), || spread(window).map(Arc::from))?;
        let probe = |length: Nanos| {
            let probes = (range.length() / length.max(1)).clamp(1, PROBES);
            (1..=probes).try_fold(0, |most: Nanos, probe| {
                let to = range.at(probe as f64 / probes as f64);
                Ok(most.max(tallest(&spread(range.clip(TimeRange::new(to - length, to)))?)))
            })
        };
        let probed = moving_length.map(|length| known.tallest.get((range, length, question()), || probe(length)));
        let tallest = probed.transpose()?.unwrap_or(0).max(tallest(&times)).max(1);
        Ok(Self { processors, rows, tallest, times })
    }

    /// The time in `row` of the processor at this `place` among those of the table.
    pub fn cell(&self, row: usize, place: usize) -> BandTimes {
        self.times[place * self.rows.len() + row]
    }

    /// The seconds of all processors in `row`.
    pub fn sum(&self, row: usize) -> f64 {
        (0..self.processors.len()).map(|place| self.cell(row, place).total() as f64).sum::<f64>() / 1e9
    }
}
