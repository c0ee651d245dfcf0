//! Finds out how messages and collective operations fare under some corrections of the clocks.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::clock_fit::{Corrections, Crossing};
use super::{Builder, Line};
use crate::run::{Collective, Direction, Nanos, Progress, Result};

/// Of the messages from one clock to another, only the tightest in each of so many stretches of time is fitted.
const STRETCHES: f64 = 32.0;
/// Among so few messages, none can be told to be an outlier.
const FEW: u64 = 4;
/// Early messages are evidence of a wrong clock if they are one in so many.
const SUPPORT: u64 = 20;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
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

#[derive(Default, Serialize, Deserialize)]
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

/// What a member of a team finds on its own lanes.
#[derive(Default, Serialize, Deserialize)]
struct Findings {
    survey: Survey,
    tightest: Tightest,
    /// The trusted messages from one clock to another.
    tallies: HashMap<(u32, u32), Tally>,
}

impl Findings {
    fn with(mut self, Self { survey, tightest, tallies }: Self) -> Self {
        self.survey.early_messages += survey.early_messages;
        self.survey.curable += survey.curable;
        self.survey.first_early = self.survey.first_early.into_iter().chain(survey.first_early).min();
        self.survey.has_support |= survey.has_support;
        for (stretch, found) in tightest {
            let kept = self.tightest.entry(stretch).or_insert(found);
            *kept = found.max(*kept);
        }
        for (clocks, Tally { all, early }) in tallies {
            let tally = self.tallies.entry(clocks).or_default();
            (tally.all, tally.early) = (tally.all + all, tally.early + early);
        }
        self
    }
}

/// A clock, and a time on it.
type Instant = (u32, Nanos);
/// The entry and the exit of the first lane that calls an operation, and the last entry.
type Meeting = ((Instant, Instant), Instant);

impl Surveyor<'_> {
    /// In a team it is an exchange, and all members get the same result.
    pub fn survey(&self, corrections: &Corrections) -> Result<Survey> {
        let mut own = Findings::default();
        self.survey_messages(corrections, &mut own)?;
        if self.synchronises.contains(&true) {
            self.survey_collectives(corrections, &mut own)?;
        }
        let all = self.builder.team.gather(own)?.into_iter().reduce(Findings::with);
        let Findings { mut survey, tightest, tallies } = all.unwrap_or_default();
        for tally in tallies.values() {
            survey.curable += tally.early;
            survey.has_support |= tally.has_support() || tally.early > 0 && tally.all <= FEW;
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

    fn survey_messages(&self, corrections: &Corrections, found: &mut Findings) -> Result<()> {
        let Findings { survey, tightest, tallies } = found;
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
        Ok(())
    }

    /// Each call stands for a message from the last to enter, and for one each way with the first lane that calls.
    fn survey_collectives(&self, corrections: &Corrections, found: &mut Findings) -> Result<()> {
        let Findings { survey, tightest, .. } = found;
        let calls_of = |lane: u32| -> Result<Vec<Collective>> {
            let mut calls = self.builder.collectives.peek(lane)?;
            calls.retain(|call| self.synchronises[call.operation as usize] && call.exit > call.enter);
            Ok(calls)
        };
        let meet = |known: &mut Option<Meeting>, (hub, entry): Meeting| {
            let (_, last) = known.get_or_insert((hub, entry));
            *last = std::cmp::max_by_key(*last, entry, |&entry| corrections.apply(entry));
        };
        let [mut own, mut meetings] = [(); 2].map(|()| vec![None; self.synchronises.len()]);
        for (lane, &clock) in (0..).zip(self.clock_of) {
            for call in calls_of(lane)? {
                let entry = (clock, call.enter);
                meet(&mut own[call.operation as usize], ((entry, (clock, call.exit)), entry));
            }
        }
        let own = own.into_iter().enumerate().filter_map(|(operation, meeting)| Some((operation, meeting?)));
        for (operation, meeting) in self.builder.team.concat(own)? {
            meet(&mut meetings[operation], meeting);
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
