//! Cube profiles. A `.cubex` is an archive of `anchor.xml`, which has the metrics, the call tree and the system,
//! and of an index and a data file for each metric.

mod anchor;
mod data;
mod metrics;
mod program;
mod system;
#[cfg(test)]
mod tests;
mod topology;

use foldhash::HashMap;
use memchr::memmem;

use self::anchor::Anchor;
use self::metrics::Metric;
use self::program::Program;
use super::input::Input;
use super::{Format, Trace};
use crate::run::builder::{Builder, LaneId};
use crate::run::{Band, Error, RepairKind, Result};

pub(super) const FORMAT: Format = Format {
    name: "cube",
    about: "Cube",
    recognises,
    recognises_in_folder: None,
    has_a_file_per_process: false,
    takes_time_unit: false,
    read,
};

fn recognises(head: &[u8]) -> bool {
    // Up to version 3 the values are in this file too, in another form.
    let version = memmem::find(head, b"<cube version=").and_then(|at| head.get(at + 15));
    head.trim_ascii_start().starts_with(b"<") && version.is_some_and(|major| !b"123".contains(major))
}

fn read(trace: &mut Trace, builder: &mut Builder) -> Result<()> {
    let mut input = trace.open(0, builder)?;
    let mut definitions = || -> Result<_> {
        let anchor = Anchor::read(&mut input, builder)?;
        let program = Program::of(&anchor, builder)?;
        let metrics = Metric::all(&anchor);
        Ok((metrics, program, system::lanes(&anchor, builder)?))
    };
    let (metrics, program, lanes) = definitions().map_err(|error| Input::blame(&input.name, error))?;
    trace.expect(metrics.iter().map(|metric| metric.file("data")));
    let profile = Profile { trace, program, lanes };
    profile.record_time(&metrics, builder)?;
    for metric in metrics.iter().filter(|metric| !metric.is_time() && metric.name != "visits") {
        let mut measure = None;
        profile.read_if_sound(metric, builder, |node, row, _, builder| {
            for (lane, &value) in profile.lanes.iter().zip(row).filter(|(_, value)| **value != 0.0) {
                let Some(lane) = *lane else { continue };
                let measure = *measure.get_or_insert_with(|| builder.add_measure(&metric.name, &metric.unit));
                builder.measure(lane, profile.program.nodes[node].interval, measure, value);
            }
        })?;
    }
    Ok(())
}

struct Profile<'a> {
    trace: &'a Trace,
    program: Program,
    /// For each location, in the order of the values of a row. One that only carries metrics has none.
    lanes: Vec<Option<LaneId>>,
}

impl Profile<'_> {
    /// As [`Profile::read`], for a metric that the run can do without.
    fn read_if_sound(&self, metric: &Metric, builder: &mut Builder, take: impl data::Take) -> Result<()> {
        match self.read(metric, builder, take) {
            Err(Error::Invalid(_)) => builder.repair(RepairKind::UnreadableFile, 0),
            other => drop(other?),
        }
        Ok(())
    }

    /// Lets `take` have the rows of `metric`, and returns whether it has files.
    fn read(&self, metric: &Metric, builder: &mut Builder, take: impl data::Take) -> Result<bool> {
        data::read(self.trace, metric, &self.program, self.lanes.len(), builder, take)
    }

    fn rows(&self, metric: Option<&Metric>, builder: &mut Builder) -> Result<HashMap<usize, Vec<f64>>> {
        let mut rows = HashMap::default();
        if let Some(metric) = metric {
            self.read_if_sound(metric, builder, |node, row, _, _| drop(rows.insert(node, row.to_vec())))?;
        }
        Ok(rows)
    }

    fn record_time(&self, metrics: &[Metric], builder: &mut Builder) -> Result<()> {
        let named = |name: &str| metrics.iter().find(|metric| metric.name == name);
        let no_time = |why: &str| Error::Invalid(format!("this Cube profile has no time: {why}"));
        let time = metrics.iter().find(|metric| metric.is_time());
        let time = time.ok_or_else(|| no_time("no metric of plain numbers is called \"time\""))?;
        let mut visits = self.rows(named("visits"), builder)?;
        // Scalasca counts the time that threads rest as a part of the time of the serial code.
        let idle = self.rows(named("omp_idle_threads").filter(|metric| metric.is_nested), builder)?;
        let mut busy = vec![0; self.lanes.len()];
        let mut record = |node: usize, times: &[f64], visits: &[f64], place, builder: &mut Builder| {
            let interval = self.program.nodes[node].interval;
            let (band, idle) = (builder.band_of(interval), idle.get(&node).map_or(&[][..], Vec::as_slice));
            for (location, lane) in self.lanes.iter().enumerate() {
                let Some(lane) = *lane else { continue };
                let value = |row: &[f64]| row.get(location).copied().unwrap_or(0.0);
                let (calls, whole) = (value(visits).round() as u64, builder.length_of(value(times), place));
                let resting = builder.length_of(value(idle), place).min(whole);
                for (band, calls, time) in [(band, calls, whole - resting), (Band::Idle, 0, resting)] {
                    if calls > 0 || time > 0 {
                        builder.profile(lane, interval, band, calls, time);
                    }
                }
                busy[location] = whole.saturating_add(busy[location]);
            }
        };
        let take = |node, times: &[f64], place, builder: &mut Builder| {
            record(node, times, &visits.remove(&node).unwrap_or_default(), place, builder);
        };
        if !self.read(time, builder, take)? {
            return Err(no_time(&format!("{} or {} is missing", time.file("index"), time.file("data"))));
        }
        for node in 0..self.program.nodes.len() {
            if let Some(visits) = visits.get(&node) {
                record(node, &[], visits, 0, builder);
            }
        }
        // The busiest stream of a GPU comes first, and stands for it.
        for (lane, busy) in self.lanes.iter().zip(busy).filter_map(|(lane, busy)| Some(((*lane)?, busy))) {
            if builder.lane_mut(lane).device.is_some() {
                builder.lane_mut(lane).order = -busy;
            }
        }
        Ok(())
    }
}
