//! The measurements behind the figures. Times are in seconds, and what a run lacks is `None`.

use crate::analysis::{RegionTime, Summary, Tally, region_times};
use crate::import::simulate::{SERIAL, TRACER};
use crate::run::text::percent;
use crate::run::time::seconds;
use crate::run::{Band, Direction};
use crate::scene::Scene;
use crate::views::Subject;

/// What figures are taken from.
pub(super) struct Facts<'a> {
    pub scene: &'a Scene,
    pub subject: &'a Subject,
    pub summary: &'a Summary,
}

/// `part` over `whole`, unless that is nothing.
pub(super) fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

fn time_of(name: &str, regions: &[RegionTime]) -> Option<f64> {
    regions.iter().find(|region| region.name == name).map(|region| region.exclusive_s)
}

impl Facts<'_> {
    /// Summed over processors.
    pub fn time_in(&self, band: Band) -> Option<f64> {
        *self.summary.bands_s.get(&band)?
    }

    pub fn share_of_all_time(&self, seconds: f64) -> Option<String> {
        ratio(seconds, self.summary.duration_s * f64::from(self.summary.processors)).map(percent)
    }

    pub fn share_of(&self, band: Band) -> Option<String> {
        self.share_of_all_time(self.time_in(band)?)
    }

    pub fn share_of_duration(&self, seconds: f64) -> Option<String> {
        ratio(seconds, self.summary.duration_s).map(percent)
    }

    pub fn mean_work(&self) -> Option<f64> {
        ratio(self.time_in(Band::Compute)?, self.summary.processors.into())
    }

    pub fn serial_time(&self) -> Option<f64> {
        time_of(SERIAL, &self.summary.regions)
    }

    /// The longest time that a processor spends in a simulated tracer.
    pub fn tracing_time(&self) -> Option<f64> {
        let run = &self.subject.run;
        let own = |id| time_of(TRACER, &region_times(run, id..id + 1, run.whole()).ok()?);
        run.processor_ids().try_fold(0.0, |most, id| Some(own(id)?.max(most)))
    }

    /// The time in which the first processor neither waits nor idles.
    pub fn master_time(&self) -> Option<f64> {
        let totals = self.subject.run.processors().first()?.totals;
        Some(seconds(totals.work().saturating_add(totals[Band::Transfer])))
    }

    pub fn calls(&self) -> u64 {
        self.summary.regions.iter().filter(|region| region.name != TRACER).map(|region| region.calls).sum()
    }

    pub fn bytes(&self) -> Option<f64> {
        self.summary.messages.bytes.map(|bytes| bytes as f64)
    }

    pub fn message_size(&self) -> Option<f64> {
        ratio(self.bytes()?, self.summary.messages.count as f64)
    }

    /// The mean time from the start of a send to the end of its receive.
    pub fn message_time(&self) -> Option<f64> {
        let (run, mut time) = (&self.subject.run, 0.0);
        for id in run.processor_ids() {
            let messages = run.messages(id, Direction::Sent, run.whole()).ok()?;
            time += messages.map(|message| seconds(message.received.saturating_sub(message.sent))).sum::<f64>();
        }
        ratio(time, self.summary.messages.count as f64)
    }

    pub fn most_sent(&self) -> Option<f64> {
        let run = &self.subject.run;
        let more = |most: u64, id| Some(most.max(run.traffic(id, Direction::Sent, run.whole()).ok()?.bytes));
        self.bytes().and(run.processor_ids().try_fold(0, more)).map(|bytes| bytes as f64)
    }

    pub fn memory(&self) -> Option<Tally> {
        self.subject.run.memory().map(Tally::of_all)
    }
}
