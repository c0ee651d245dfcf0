//! What the analyser's two reports share: intervals in pre-order, whose figures include those of their children.

use super::figures::{BANDS, Figures, Recorder, Title, ZEROS, add_processor, set_grid};
use crate::run::builder::{Builder, IntervalId, Line};
use crate::run::{Error, RepairKind, Result};

/// How far rounding to four decimals can move a time, in seconds.
const ROUNDING: f64 = 3e-4;

#[derive(Default)]
pub(super) struct Report {
    /// As in `2*2`.
    pub grid: String,
    /// How many processors the run had.
    pub job_processors: u32,
    /// The index and host of each processor that has a column.
    pub processors: Vec<(u32, Option<String>)>,
    pub intervals: Vec<Reported>,
}

#[derive(Default)]
pub(super) struct Reported {
    pub title: Title,
    pub level: u32,
    pub calls: u64,
    pub place: Line,
    /// Those of each of the report's processors, or none if the report does not tell whose they are.
    pub figures: Vec<Figures>,
}

impl Report {
    pub fn record(mut self, builder: &mut Builder) -> Result<()> {
        if self.intervals.first().is_none_or(|root| root.figures.is_empty()) {
            let advice = "open the sts.gz+ that it was made from, or a full report";
            return Err(Error::Invalid(format!("this DVM report has no figures for each processor; {advice}")));
        }
        set_grid(self.grid.split('*').map(|size| size.trim().parse().ok()), builder);
        builder.set_job_ranks(self.job_processors);
        let recorder = Recorder::new(builder);
        let processors = std::mem::take(&mut self.processors).into_iter();
        let lanes: Vec<_> = processors.map(|(index, host)| add_processor(index, host, builder)).collect();
        let children = self.tree(builder);
        let mut parents: Vec<Option<IntervalId>> = vec![None; children.len()];
        for (index, children) in children.iter().enumerate() {
            let Some(children) = children else { continue };
            let mut own = std::mem::take(&mut self.intervals[index]);
            if !self.take_out(children, &mut own.figures) {
                builder.repair(RepairKind::CalleesExceedCaller, own.place);
            }
            let interval = own.title.interval(parents[index], builder);
            for &child in children {
                parents[child] = Some(interval);
            }
            for (&lane, figures) in lanes.iter().zip(&own.figures) {
                recorder.record((lane, interval), own.calls, figures, own.place, builder);
            }
            builder.relieve()?;
        }
        Ok(())
    }

    /// The children of each interval that can be used. One without figures cannot, nor can any below it.
    fn tree(&self, builder: &mut Builder) -> Vec<Option<Vec<usize>>> {
        let mut children: Vec<Option<Vec<usize>>> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for (index, interval) in self.intervals.iter().enumerate() {
            open.truncate(open.partition_point(|&outer| self.intervals[outer].level < interval.level));
            // Only the first is a root: another would count the run's time twice.
            let siblings = open.last().and_then(|&parent| children[parent].as_mut());
            let is_used = !interval.figures.is_empty() && (index == 0 || siblings.is_some());
            if !is_used {
                builder.repair(RepairKind::IntervalWithoutProcessors, interval.place);
            } else if let Some(siblings) = siblings {
                siblings.push(index);
            }
            children.push(is_used.then(Vec::new));
            open.push(index);
        }
        children
    }

    /// Subtracts the figures of `children` from their parent's. Where they come to more they shrink, so that the
    /// run's totals stay as reported. Returns whether rounding explains that.
    fn take_out(&mut self, children: &[usize], parent: &mut [Figures]) -> bool {
        let mut is_sound = true;
        for (processor, own) in parent.iter_mut().enumerate() {
            let mut sums = ZEROS;
            for &child in children {
                sums.iter_mut().zip(self.intervals[child].figures[processor]).for_each(|(sum, part)| *sum += part);
            }
            for (figure, (own, sum)) in own.iter_mut().zip(sums).enumerate().filter(|(_, (_, sum))| *sum > 0.0) {
                if sum > *own {
                    is_sound &= figure >= BANDS.len() || sum - *own < ROUNDING * (children.len() + 1) as f64;
                    for &child in children {
                        self.intervals[child].figures[processor][figure] *= *own / sum;
                    }
                }
                *own = (*own - sum).max(0.0);
            }
        }
        is_sound
    }
}
