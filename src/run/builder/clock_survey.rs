//! Finds out how messages and collective operations fare under some corrections of the clocks.

use foldhash::{HashMap, HashSet};

use super::clock_fit::{Corrections, Crossing};
use super::{Builder, Line};
use crate::run::{Collective, Direction, Nanos, Progress, Result};

/// Of the messages from one clock to another, only the tightest in each of so many stretches of time is fitted.
const STRETCHES: f64 = 32.0;
/// Among so few messages, none can be told to be an outlier.
const FEW: u64 = 4;
/// Early messages are evidence of a wrong clock if they are one in so many.
const SUPPORT: u64 = 20;

#[derive(Clone, Copy, Default)]
struct Tally {
    all: u64,
    early: u64,
}

impl Tally {
    fn add(&mut self, is_early: bool) {
        self.all += 1;
        self.early += u64::from(is_early);
    }

    fn has_support(self) -> bool {
        self.early >= 2 && self.early * SUPPORT >= self.all
    }
}

#[derive(Default)]
pub(super) struct Survey {
    pub early_messages: u64,
    /// The trusted messages between two clocks that are early, and the collective calls that end too soon.
    pub curable: u64,
    pub first_early: Option<Line>,
    /// Whether enough is early to blame a clock.
    pub has_support: bool,
    /// In order.
    pub tightest: Vec<Crossing>,
}

pub(super) struct Surveyor<'a> {
    pub builder: &'a Builder,
    pub clock_of: &'a [u32],
    pub progress: &'a Progress,
    /// Senders and receivers whose messages may be paired wrongly.
    pub doubted_lanes: HashSet<(u32, u32)>,
    /// For each operation, whether none can leave it before all have entered.
    pub synchronises: Vec<bool>,
    pub outliers: HashSet<Crossing>,
}

/// For two clocks and a stretch, the crossing with the greatest lead.
type Tightest = HashMap<(u32, u32, u8), (Nanos, Crossing)>;

impl Surveyor<'_> {
    pub fn survey(&self, corrections: &Corrections) -> Result<Survey> {
        let (mut survey, mut tightest) = (Survey::default(), Tightest::default());
        self.survey_messages(corrections, &mut survey, &mut tightest)?;
        if self.synchronises.contains(&true) {
            self.survey_collectives(corrections, &mut survey, &mut tightest)?;
        }
        survey.tightest = tightest.into_values().map(|(_, crossing)| crossing).collect();
        survey.tightest.sort_unstable();
        Ok(survey)
    }

    /// Returns whether `crossing` is trusted, and early by `lead`.
    fn offer(&self, crossing: Crossing, lead: Nanos, stretch: u8, tightest: &mut Tightest) -> bool {
        let is_trusted = crossing.from.0 != crossing.to.0 && !self.outliers.contains(&crossing);
        if is_trusted {
            let kept = tightest.entry((crossing.from.0, crossing.to.0, stretch)).or_insert((lead, crossing));
            *kept = (lead, crossing).max(*kept);
        }
        is_trusted && lead > 0
    }

    fn survey_messages(&self, corrections: &Corrections, survey: &mut Survey, tightest: &mut Tightest) -> Result<()> {
        let mut tallies: HashMap<_, Tally> = HashMap::default();
        for (lane, &clock) in (0..).zip(self.clock_of) {
            self.progress.report("Clocks", lane.into(), self.clock_of.len() as u64)?;
            let sent = self.builder.messages[Direction::Sent as usize].peek(lane)?;
            let stretch_of = stretches(sent.iter().map(|message| message.time));
            for message in sent.iter().filter(|message| !message.is_other_link(lane, self.builder)) {
                let to = (self.clock_of[message.peer_lane() as usize], message.peer_time);
                let crossing = Crossing { from: (clock, message.time), to };
                let lead = corrections.lead(&crossing);
                if lead > 0 {
                    survey.early_messages += 1;
                    survey.first_early = Some(message.line().min(survey.first_early.unwrap_or(Line::MAX)));
                }
                if !self.doubted_lanes.contains(&(lane, message.peer_lane())) {
                    let is_early = self.offer(crossing, lead, stretch_of(message.time), tightest);
                    tallies.entry((clock, to.0)).or_default().add(is_early);
                }
            }
        }
        for tally in tallies.values() {
            survey.curable += tally.early;
            survey.has_support |= tally.has_support() || tally.early > 0 && tally.all <= FEW;
        }
        Ok(())
    }

    /// Each call stands for a message from the last to enter, and for one each way with the first lane that calls.
    fn survey_collectives(
        &self,
        corrections: &Corrections,
        survey: &mut Survey,
        tightest: &mut Tightest,
    ) -> Result<()> {
        let calls_of = |lane: u32| -> Result<Vec<Collective>> {
            let mut calls = self.builder.collectives.peek(lane)?;
            calls.retain(|call| self.synchronises[call.operation as usize] && call.exit > call.enter);
            Ok(calls)
        };
        let mut meetings = vec![None; self.synchronises.len()];
        for (lane, &clock) in (0..).zip(self.clock_of) {
            for call in calls_of(lane)? {
                let entry = (clock, call.enter);
                let (_, last) = meetings[call.operation as usize].get_or_insert(((entry, (clock, call.exit)), entry));
                *last = std::cmp::max_by_key(*last, entry, |&entry| corrections.apply(entry));
            }
        }
        for (lane, &clock) in (0..).zip(self.clock_of) {
            let (calls, mut tally) = (calls_of(lane)?, Tally::default());
            let stretch_of = stretches(calls.iter().map(|call| call.enter));
            for call in &calls {
                let Some(((hub_entry, hub_exit), last)) = meetings[call.operation as usize] else { continue };
                let mut offer = |from, to| {
                    let crossing = Crossing { from, to };
                    self.offer(crossing, corrections.lead(&crossing), stretch_of(call.enter), tightest)
                };
                offer(hub_entry, (clock, call.exit));
                offer((clock, call.enter), hub_exit);
                tally.add(offer(last, (clock, call.exit)));
            }
            survey.curable += tally.early;
            survey.has_support |= tally.has_support();
        }
        Ok(())
    }
}

/// Numbers the stretches into which `times` of one lane fall.
fn stretches<T: Iterator<Item = Nanos>>(times: T) -> impl Fn(Nanos) -> u8 + use<T> {
    let (first, last) = times.fold((Nanos::MAX, Nanos::MIN), |(first, last), time| (first.min(time), last.max(time)));
    let length = (last.saturating_sub(first) as f64 + 1.0) / STRETCHES;
    move |time| (time.saturating_sub(first) as f64 / length) as u8
}
