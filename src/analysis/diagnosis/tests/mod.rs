//! Small runs, worked out by hand. Their times are seconds.

mod causes;
mod hypotheses;
mod several_faults;
mod wait_states;

use super::*;
use crate::run::builder::{Builder, Lane, LaneId, TrackId};
use crate::run::{Band, BandRules, TimeRange};

fn nanos(seconds: impl Into<f64>) -> Nanos {
    (seconds.into() * 1e9).round() as Nanos
}

struct Script {
    builder: Builder,
    lanes: Vec<(LaneId, TrackId)>,
}

impl Script {
    fn of(count: u32, lane: impl Fn(u32, LaneId) -> Lane) -> Self {
        let mut builder = Builder::new("test", BandRules::default());
        let process = builder.add_lane(Lane::default());
        let add = |index| {
            let lane = builder.add_lane(lane(index, process));
            (lane, builder.add_track(lane))
        };
        Self { lanes: (0..count).map(add).collect(), builder }
    }

    fn ranks(count: u32) -> Self {
        Self::of(count, |rank, _| Lane { name: format!("rank {rank}"), rank: Some(rank), ..Lane::default() })
    }

    fn threads(count: u32) -> Self {
        Self::of(count, |index, process| Lane {
            name: format!("thread {index}"),
            process: Some(process),
            ..Lane::default()
        })
    }

    /// From `start` on, `who` is in each region in turn until the time beside it.
    fn does<T: Into<f64> + Copy>(&mut self, who: usize, mut start: T, steps: &[(&str, T)]) -> &mut Self {
        for &(name, end) in steps {
            let region = self.builder.region(name);
            self.builder.span(self.lanes[who].1, nanos(start), Some(nanos(end)), region, 1);
            start = end;
        }
        self
    }

    fn never_leaves(&mut self, who: usize, start: i32, name: &str, peer: Option<usize>) -> &mut Self {
        let region = self.builder.region(name);
        self.builder.span(self.lanes[who].1, nanos(start), None, region, 1);
        self.builder.lane_mut(self.lanes[who].0).last_peer = peer.map(|peer| self.lanes[peer].0);
        self
    }

    fn sends<T: Into<f64>>(&mut self, (from, sent): (usize, T), (to, received): (usize, T)) -> &mut Self {
        self.builder.message((self.lanes[from].0, nanos(sent)), (self.lanes[to].0, nanos(received)), Some(8), 1);
        self
    }

    /// Each works from `start` until its own time, and is then in `call` until `end`.
    fn meet<T: Into<f64> + Copy>(&mut self, start: T, arrivals: &[T], call: &str, end: T) -> &mut Self {
        for (who, &arrival) in arrivals.iter().enumerate() {
            self.does(who, start, &[("solve", arrival), (call, end)]);
        }
        self
    }

    fn run(self) -> Run {
        self.builder.into_run(None, &Progress::default()).unwrap()
    }

    fn diagnosis(self) -> Diagnosis {
        Diagnosis::of(&self.run(), &Progress::default()).unwrap()
    }
}

/// The kind, the ranks and the lost seconds of the first finding.
#[track_caller]
fn assert_first(diagnosis: &Diagnosis, why: Why, ranks: &[u32], lost_s: f64) {
    let first = diagnosis.findings.first().unwrap_or_else(|| panic!("{}", diagnosis.verdict));
    assert_eq!((first.why, &first.place.ranks[..]), (why, ranks), "{}", first.text);
    assert!((first.lost_s - lost_s).abs() < 1e-6, "{} s: {}", first.lost_s, first.text);
}
