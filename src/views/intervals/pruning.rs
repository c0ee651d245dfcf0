//! Cuts the call tree down to what a picture can hold.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::RangeInclusive;

use super::{Code, IntervalList, path};
use crate::analysis::{CallTree, Cost};
use crate::run::Run;
use crate::run::text::{counted, grouped};
use crate::run::time::summed;
use crate::views::{Action, View};

/// How much of the tree opens by itself.
pub struct Limits {
    pub levels: usize,
    /// How many callees of one interval have a node each: at least, and if they are costly, at most.
    pub siblings: RangeInclusive<usize>,
    pub leaves: usize,
    /// The share of the top node's time from which an interval is costly, and may open.
    pub least_share: f64,
}

/// An interval, or the small callees of one together.
pub struct Node {
    /// For the small callees, it is their caller.
    pub interval: Option<u32>,
    /// Those callees.
    pub folded: Vec<u32>,
    pub level: usize,
    /// Indexes of later nodes, longest first.
    pub children: Vec<usize>,
}

impl Node {
    pub fn is_fold(&self) -> bool {
        !self.folded.is_empty()
    }

    /// The interval that it alone stands for.
    pub fn own(&self) -> Option<u32> {
        self.interval.filter(|_| !self.is_fold())
    }

    pub fn cost(&self, tree: &CallTree) -> Cost {
        let mut sum = if self.is_fold() { Cost::default() } else { *tree.cost(self.interval) };
        self.folded.iter().for_each(|&callee| sum.add_time(tree.cost(Some(callee))));
        sum
    }

    pub fn name(&self, run: &Run, letters: usize) -> String {
        if self.is_fold() {
            format!("and {} more", grouped(self.folded.len() as u64))
        } else {
            Code::name(run, self.interval, letters)
        }
    }

    /// What hovering over it tells, and what a click does.
    pub fn answer(&self, run: &Run, code: &Code) -> (String, Action) {
        if !self.is_fold() {
            return (code.describe(run, self.interval), Action::Choose(self.interval));
        }
        let (count, time) = (counted(self.folded.len() as u64, "shorter callee"), summed(self.cost(&code.now).time()));
        let list = IntervalList {
            open: path(run, self.interval).map(|caller| (caller, true)).collect(),
            ..IntervalList::default()
        };
        let open = Action::Open(Box::new(View::IntervalList(list)));
        (format!("{count}, {time} in all. Click to list them."), Action::All(vec![Action::Choose(self.interval), open]))
    }
}

/// The interval from which `levels` reach the focus and its callees.
fn top(run: &Run, code: &Code, levels: usize) -> Option<u32> {
    let has_callees = !code.steady.callees(code.focus()).is_empty();
    path(run, code.focus()).nth(levels - 1 - usize::from(has_callees))
}

/// The nodes to show, from the top one on. The costliest open first, and those on the way to a marked interval always,
/// unless `open` says otherwise. Choosing an interval that is open or has no callees changes none of them.
pub fn prune(run: &Run, code: &Code, limits: &Limits, open: &BTreeMap<u32, bool>) -> Vec<Node> {
    let (tree, marked, top) = (&code.steady, code.marked_paths(run), top(run, code, limits.levels));
    let blamed: foldhash::HashSet<_> = path(run, code.blamed).collect();
    let least = tree.cost(top).inclusive.busy() * limits.least_share;
    let mut nodes = vec![Node { interval: top, folded: Vec::new(), level: 0, children: Vec::new() }];
    let (mut waiting, mut leaves) = (BinaryHeap::from([(true, 0, 0)]), 1);
    while let Some((is_blamed, _, index)) = waiting.pop() {
        let Node { interval, level, .. } = nodes[index];
        let callees = tree.callees(interval);
        if callees.is_empty() || level + 1 == limits.levels {
            continue;
        }
        let costly = callees.partition_point(|&callee| tree.cost(Some(callee)).time() >= least);
        let wanted = costly.clamp(*limits.siblings.start(), *limits.siblings.end());
        // A fold of one would save no room.
        let kept = if callees.len() <= wanted + 1 { callees.len() } else { wanted };
        let added = callees.len().min(wanted + 1) - 1;
        let fits = is_blamed || leaves + added <= limits.leaves && tree.cost(interval).time() >= least;
        leaves += if fits { added } else { 0 };
        let opens = |interval| open.get(&interval).copied().unwrap_or(fits || marked.contains(&interval));
        if !interval.is_none_or(opens) {
            continue;
        }
        let (shown, folded): (Vec<_>, Vec<_>) = callees[kept..].iter().partition(|&callee| marked.contains(callee));
        let first = nodes.len();
        for &callee in callees[..kept].iter().chain(&shown) {
            // The bits of positive numbers are in the order of their values.
            waiting.push((blamed.contains(&callee), tree.cost(Some(callee)).time().to_bits(), nodes.len()));
            nodes.push(Node { interval: Some(callee), folded: Vec::new(), level: level + 1, children: Vec::new() });
        }
        if !folded.is_empty() {
            nodes.push(Node { interval, folded, level: level + 1, children: Vec::new() });
        }
        nodes[index].children = (first..nodes.len()).collect();
    }
    nodes
}

/// If the top node is not the whole program, words for what lies above it and the click that leads there.
pub fn way_up(run: &Run, top: &Node) -> Option<(String, Action)> {
    let callers = path(run, Some(top.interval?)).count() as u64;
    let above = path(run, top.interval).take(2).last();
    Some((format!("{} above", counted(callers, "level")), Action::Choose(above)))
}
