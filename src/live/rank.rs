//! One rank's running totals, moved from its own clock to the run's.

use super::{Refusal, limits, make_room};
use crate::run::slices::{Reading, Sort, Sum};
use crate::run::{self, Nanos};

const MILLISECOND: Nanos = 1_000_000;
/// A longer pause between reports is a silence, unless they account for it.
const SILENCE: Nanos = 1000 * MILLISECOND;
/// A rank's clock may lose one part in so many.
const DRIFT: Nanos = 5000;
/// Sums of so many calls or messages over all ranks still fit into 64 bits.
const MOST_COUNTED: u64 = 1 << 40;

/// The two numbers of a sum as the client has them.
#[derive(Clone, Copy, Default)]
struct Claim {
    /// At its last report.
    reported: [u64; 2],
    latest: [u64; 2],
}

impl Claim {
    /// A total that falls has begun again from nothing.
    fn gain(&self) -> [u64; 2] {
        let has_fallen = self.latest[0] < self.reported[0] || self.latest[1] < self.reported[1];
        if has_fallen { self.latest } else { [0, 1].map(|index| self.latest[index] - self.reported[index]) }
    }
}

#[derive(Default)]
pub(super) struct Rank {
    pub reading: Reading,
    pub sums: Vec<Sum>,
    /// One for each sum.
    claims: Vec<Claim>,
    pub host: Option<u32>,
    pub is_connected: bool,
    pub has_ended: bool,
    pub dropped: u64,
    /// Its own time and the run's at the last report on this connection.
    clocks: Option<(Nanos, Nanos)>,
    /// The last two times between reports.
    gaps: [Nanos; 2],
}

impl Rank {
    pub fn join(&mut self, host: Option<u32>) {
        if std::mem::take(&mut self.has_ended) {
            self.claims.fill(Claim::default());
        }
        (self.host, self.is_connected, self.clocks) = (host, true, None);
    }

    /// Notes totals for the next report, and returns whether they are the first of their sum.
    /// The run already has `all` sums.
    pub fn claim(&mut self, sum: Sum, totals: [u64; 2], all: usize) -> Result<bool, Refusal> {
        let found = self.sums.binary_search_by_key(&sum.place(), Sum::place);
        if let Err(index) = found {
            make_room(self.sums.len(), limits::SUMS_OF_A_RANK, "intervals, peers and metrics on one rank")?;
            make_room(all, limits::SUMS, "intervals, peers and metrics on all ranks")?;
            if sum.counter().is_some() {
                let metrics = self.sums.iter().filter_map(Sum::counter).count();
                make_room(metrics, limits::METRICS_OF_A_RANK, "metrics on one rank")?;
            }
            self.sums.insert(index, sum);
            self.claims.insert(index, Claim::default());
        }
        self.claims[found.unwrap_or_else(|index| index)].latest = totals;
        Ok(found.is_err())
    }

    /// The time that it has accounted for since its last report.
    pub fn claimed_time(&self) -> i128 {
        let times = self.sums.iter().zip(&self.claims).filter(|(sum, _)| matches!(sum.sort(), Sort::Time(_)));
        times.map(|(_, claim)| i128::from(claim.gain()[1])).sum()
    }

    /// When a report was made that says `clock` and arrives `now`. The quickest one so far has set the two clocks
    /// side by side, so those that are held up on their way keep their places.
    fn time_of(&mut self, clock: Option<Nanos>, now: Nanos) -> Nanos {
        let passed = clock.zip(self.clocks).filter(|(clock, last)| *clock > last.0).map(|(clock, last)| {
            let passed = clock - last.0;
            last.1.saturating_add(passed).saturating_add(passed / DRIFT)
        });
        let time = passed.unwrap_or(now).min(now).max(self.reading.time + 1);
        self.clocks = clock.map(|clock| (clock, time));
        time
    }

    /// Takes over all that it has claimed. If that is more time than has passed, it is scaled down.
    pub fn report(&mut self, clock: Option<Nanos>, now: Nanos) {
        let (last, time, claimed) = (self.reading.time, self.time_of(clock, now), self.claimed_time());
        let (gap, accounted) = (time - last, claimed.min((time - last).into()) as Nanos);
        if last == 0 || gap > SILENCE && accounted < gap / 2 {
            self.reading.resumed = time - accounted;
        }
        let resumed = self.reading.resumed.max(last);
        for (sum, claim) in self.sums.iter_mut().zip(&mut self.claims) {
            let [count, mut amount] = claim.gain();
            claim.reported = claim.latest;
            match sum.sort() {
                Sort::Counter => {
                    let [old, new, integral] = [sum.count, claim.latest[0], sum.amount].map(f64::from_bits);
                    let integral = integral + old * (resumed - last) as f64 + new * (time - resumed) as f64;
                    (sum.count, sum.amount) = (new.to_bits(), integral.to_bits());
                    continue;
                }
                Sort::Time(band) => {
                    amount = (i128::from(amount) * i128::from(accounted) / claimed.max(1)) as u64;
                    self.reading.bands[band] += amount as Nanos;
                }
                Sort::Traffic(_) => {}
            }
            sum.count = sum.count.saturating_add(count).min(MOST_COUNTED);
            sum.amount = sum.amount.saturating_add(amount).min(run::limits::DURATION as u64);
        }
        (self.reading.time, self.gaps) = (time, [if last == 0 { 0 } else { gap }, self.gaps[0]]);
    }

    /// Whether its next report is to be expected in a moment, so that the run had better wait for it.
    pub fn is_due(&self, now: Nanos) -> bool {
        let usual = self.gaps.into_iter().filter(|&gap| gap > 0).min().unwrap_or(0);
        let patience = (usual + usual / 2).max(250 * MILLISECOND);
        self.is_connected
            && self.reading.time > 0
            && usual < SILENCE + SILENCE / 5
            && now - self.reading.time < patience
    }

    pub fn is_silent(&self, now: Nanos) -> bool {
        !self.has_ended && self.reading.time > 0 && !self.is_due(now) && now - self.reading.time > SILENCE
    }
}
