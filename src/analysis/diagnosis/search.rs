//! Paradyn's search history graph: each hypothesis, and the steps that narrow a true one down.

use serde::Serialize;

use super::evidence::Evidence;
use super::finding::{Finding, Outcome, in_seconds};
use super::shape::noun;
use super::wording::{TO_BLAME, length};
use crate::run::TimeRange;
use crate::run::text::elided;
use crate::run::time::seconds;

/// What became of a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// It was tested, and holds.
    True,
    /// It was tested, and does not.
    False,
    /// It was not tested: the run does not hold what that needs, or the step before it was false.
    Unexplored,
}

/// One question of the search. It keeps the answers of those above it, and adds one along its axis.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SearchNode {
    /// An index into the search.
    pub parent: Option<usize>,
    /// `why`, `code`, `machine` or `when`.
    pub axis: &'static str,
    /// The question in a few words.
    pub label: String,
    /// Its answer.
    pub answer: Answer,
    /// The share of all time that it accounts for, where that was measured.
    pub share: Option<f64>,
    /// An index into the findings, if it is on the way to one or a false step beside that way.
    pub finding: Option<usize>,
    /// The time that it asks about, if it narrows that.
    #[serde(serialize_with = "in_seconds")]
    pub when: Option<TimeRange>,
}

struct Graph(Vec<SearchNode>);

impl Graph {
    fn add(&mut self, parent: usize, axis: &'static str, label: String, answer: Answer, share: Option<f64>) -> usize {
        let finding = self.0[parent].finding;
        self.0.push(SearchNode { parent: Some(parent), axis, label, answer, share, finding, when: None });
        self.0.len() - 1
    }

    /// Adds the steps from a true hypothesis down to `finding`, and the false ones beside them.
    fn narrow(&mut self, hypothesis: usize, (index, finding): (usize, &Finding), evidence: &Evidence<'_>) {
        let (first, share) = (self.0.len(), Some(finding.lost_share));
        let blamed = finding.place.region.as_ref().map_or_else(|| "all code".to_owned(), |name| elided(name, 32));
        let part = finding.suspects.first().filter(|_| finding.place.region.is_some()).map_or(1.0, |first| first.1);
        let code = self.add(hypothesis, "code", blamed, Answer::True, Some(finding.lost_share * part));
        for (name, part) in finding.suspects.iter().skip(finding.place.region.iter().count()).take(1) {
            let answer = if *part >= TO_BLAME { Answer::True } else { Answer::False };
            self.add(hypothesis, "code", elided(name, 32), answer, Some(finding.lost_share * part));
        }
        let machine = self.add(code, "machine", elided(&finding.place.name, 44), Answer::True, share);
        if !finding.place.processors.is_empty() {
            self.add(
                code,
                "machine",
                format!("the other {}", noun(evidence.run, evidence.actors)),
                Answer::False,
                None,
            );
        }
        let whole = evidence.run.whole();
        match finding.when {
            None => _ = self.add(machine, "when", "when?".to_owned(), Answer::Unexplored, None),
            Some(when) => {
                let name = if evidence.during(Some(when)).is_empty() {
                    "throughout".to_owned()
                } else {
                    format!("{} to {}", length(seconds(when.from)), length(seconds(when.to)))
                };
                let sides = [("before", TimeRange::new(0, when.from)), ("after", TimeRange::new(when.to, whole.to))];
                let sides = sides.into_iter().filter(|(_, side)| side.length() > whole.length() / 20);
                for (label, answer, range) in [(name, Answer::True, when)]
                    .into_iter()
                    .chain(sides.map(|(label, side)| (label.to_owned(), Answer::False, side)))
                {
                    let node = self.add(machine, "when", label, answer, share.filter(|_| answer == Answer::True));
                    self.0[node].when = Some(range);
                }
            }
        }
        self.0[first..].iter_mut().for_each(|node| node.finding = Some(index));
        self.0[hypothesis].finding.get_or_insert(index);
    }
}

pub(super) fn graph(evidence: &Evidence<'_>, outcomes: &[(&str, Outcome)], findings: &[Finding]) -> Vec<SearchNode> {
    let sum = |findings: &[Finding]| Some(findings.iter().map(|finding| finding.lost_share).sum::<f64>().min(1.0));
    let answer = match findings {
        _ if evidence.run.is_counters_only() => Answer::Unexplored,
        [] => Answer::False,
        _ => Answer::True,
    };
    let label = "time is lost".to_owned();
    let share = sum(findings).filter(|_| answer == Answer::True);
    let mut graph =
        Graph(vec![SearchNode { parent: None, axis: "why", label, answer, share, finding: None, when: None }]);
    for (name, outcome) in outcomes {
        let (answer, share) = match outcome {
            Outcome::True(found) => (Answer::True, sum(found)),
            Outcome::False(share) => (Answer::False, Some(*share)),
            Outcome::Untestable => (Answer::Unexplored, None),
        };
        let hypothesis = graph.add(0, "why", (*name).to_owned(), answer, share);
        for found in findings.iter().enumerate().filter(|(_, finding)| outcome.findings().contains(finding)) {
            graph.narrow(hypothesis, found, evidence);
        }
    }
    graph.0
}
