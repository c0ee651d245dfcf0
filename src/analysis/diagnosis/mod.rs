//! Why a run is slow, where and when.
//!
//! As in Paradyn, each hypothesis is tested on the whole run, and a true one is narrowed down to code,
//! processors and time. Earlier hypotheses claim the lost time that they explain, so later ones see only the rest.

mod blocked;
mod clusters;
mod costs;
mod critical_path;
mod delays;
mod evidence;
mod finding;
mod imbalance;
mod search;
mod shape;
mod stalls;
mod structure;
#[cfg(test)]
mod tests;
mod training;
mod waiting;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::critical_path::{CriticalPath, Leg};
use self::evidence::{Evidence, NOTEWORTHY};
use self::finding::Outcome;
pub use self::finding::{Finding, Place, Why};
pub use self::search::{Answer, SearchNode};
pub use self::shape::Shape;
pub use self::training::Training;
use super::Actors;
use crate::run::text::percent;
use crate::run::{Band, Nanos, Progress, Result, Run, WaitState};

type Test = fn(&mut Evidence<'_>) -> Result<Outcome>;

/// Each with its name in the search graph, in the order of testing.
const HYPOTHESES: [(&str, Test); 17] = [
    ("ends blocked", blocked::test),
    ("master is a bottleneck", structure::master),
    ("load imbalance", imbalance::load),
    ("serial section", imbalance::serial),
    ("slow host", imbalance::host),
    ("pipeline fills", structure::pipeline),
    ("work varies at random", imbalance::jitter),
    ("lock contention", waiting::locks),
    ("others come late", waiting::late_arrivals),
    ("GPU is idle", training::idle),
    ("too many small messages", costs::small_messages),
    ("slow transfers", costs::slow_transfers),
    ("I/O", costs::io),
    ("tasks too fine", costs::fine_tasks),
    ("runtime overhead", costs::overhead),
    ("duplicated work", costs::duplicated),
    ("too little work", waiting::idle),
];

/// What is wrong with a run. Its serialised fields are those of `diagnose --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// One sentence on the run as a whole.
    pub verdict: String,
    /// Largest loss first, after any that says that the run did not finish.
    pub findings: Vec<Finding>,
    /// The time in each wait state, summed over processors. A profile cannot tell it.
    pub wait_states_s: Option<BTreeMap<WaitState, f64>>,
    /// The chain of work that decides the run's length.
    pub critical_path: Option<CriticalPath>,
    /// For a run on GPUs or with training steps.
    pub training: Option<Training>,
    /// What was tested. Parents come before their children, and the first node is the root.
    pub search: Vec<SearchNode>,
    /// How long an iteration usually takes, if the run has any.
    #[serde(skip)]
    pub period: Option<Nanos>,
}

impl Diagnosis {
    /// Tests every hypothesis on `run`.
    pub fn of(run: &Run, progress: &Progress) -> Result<Self> {
        progress.report("Diagnosing", 0, 1)?;
        let actors = Actors::of(run);
        let mut evidence = Evidence::gather(run, &actors)?;
        let mut outcomes = Vec::new();
        for (done, (name, test)) in (0..).zip(HYPOTHESES) {
            progress.report("Diagnosing", done, HYPOTHESES.len() as u64)?;
            let outcome = if run.is_counters_only() { Outcome::Untestable } else { test(&mut evidence)? };
            outcomes.push((name, outcome));
        }
        let mut findings: Vec<_> = outcomes.iter().flat_map(|(_, outcome)| outcome.findings()).cloned().collect();
        findings.sort_by(|a, b| b.why.is_fatal().cmp(&a.why.is_fatal()).then(b.lost_s.total_cmp(&a.lost_s)));
        Ok(Self {
            verdict: verdict(&evidence, &findings),
            search: search::graph(&evidence, &outcomes, &findings),
            findings,
            wait_states_s: run.catalog().waiting_s.clone(),
            critical_path: CriticalPath::of(&evidence)?,
            training: evidence.training.clone(),
            period: evidence.iterations.period(),
        })
    }
}

fn verdict(evidence: &Evidence<'_>, findings: &[Finding]) -> String {
    let Evidence { run, actors, .. } = evidence;
    let computing = percent(evidence.share(evidence.time_in(Band::Compute)));
    let who = match (actors.count(), actors.are_gpus) {
        (1, true) => "its GPU computes",
        (1, false) => "its one processor computes",
        (_, true) => "its GPUs compute",
        (_, false) => "its processors compute",
    };
    let lost: f64 = findings.iter().map(|finding| finding.lost_share).sum();
    match findings.first() {
        _ if run.is_counters_only() => {
            "The trace does not say how time was spent, so nothing can be diagnosed.".to_owned()
        }
        None => format!(
            "The run is healthy: {who} {computing} of the time, and no one cause costs {}.",
            percent(NOTEWORTHY)
        ),
        Some(first) if first.why.is_fatal() => "The run did not finish.".to_owned(),
        Some(_) if lost < NOTEWORTHY => format!("The run is nearly healthy: {who} {computing} of the time."),
        Some(_) => format!("The run loses time: {who} {computing} of the time."),
    }
}
