//! What became of a few lines, in the steps that are drawn.

use std::collections::BTreeMap;

use crate::analysis::LineUsers;
use crate::run::TimeRange;
use crate::run::memory::Memory;
use crate::views::Moment;

const MOST_STEPS: i64 = 22;
/// A line is as hot as can be shown when it is invalidated at this share of the accesses of the program.
const HOTTEST: f32 = 0.12;

#[derive(Clone)]
pub(super) struct Step {
    pub range: TimeRange,
    pub users: LineUsers,
    /// By the thread that writes and the thread that loses its copy.
    pub invalidations: BTreeMap<(u32, u32), u64>,
    /// From 0 to 1.
    pub heat: f32,
}

pub(super) struct History {
    /// An index into the watched lines.
    pub line: usize,
    pub steps: Vec<Step>,
    /// Over the whole range.
    pub users: LineUsers,
    pub heat: f32,
    /// In the window.
    pub invalidations: u64,
    pub present_users: LineUsers,
}

impl History {
    pub fn of(memory: &Memory, lines: &[usize], moment: Moment) -> Vec<Self> {
        let accesses = memory.accesses.within(moment.range).map(|entry| entry.1 as f32).sum::<f32>().max(1.0);
        let heat = |invalidations: u64, range: TimeRange| {
            let usual = accesses * range.length().max(1) as f32 / moment.range.length().max(1) as f32;
            (invalidations as f32 / usual / HOTTEST).min(1.0)
        };
        let steps_in = |range: TimeRange| {
            let empty = Step { range, users: LineUsers::default(), invalidations: BTreeMap::new(), heat: 0.0 };
            let mut steps = vec![empty; lines.len()];
            let place = |line: u32| lines.iter().position(|&shown| shown == line as usize);
            for ((line, thread), used) in memory.uses.within(range) {
                let Some(at) = place(line) else { continue };
                *steps[at].users.0.entry(thread).or_default() += used;
            }
            for ((line, writer, loser), count) in memory.invalidations.within(range) {
                let Some(at) = place(line) else { continue };
                *steps[at].invalidations.entry((writer, loser)).or_default() += count;
            }
            for step in &mut steps {
                step.heat = heat(step.invalidations.values().sum(), range);
            }
            steps
        };
        let sums = lines.iter().zip(steps_in(moment.range)).zip(steps_in(moment.window));
        let mut histories = sums
            .map(|((&line, whole), present)| Self {
                line,
                steps: Vec::new(),
                users: whole.users,
                heat: whole.heat,
                invalidations: present.invalidations.values().sum(),
                present_users: present.users,
            })
            .collect::<Vec<_>>();
        // The two tables may have bins of different widths, and steps must hold whole bins of both.
        let ranges = [
            memory.uses.steps(moment.range, MOST_STEPS).collect(),
            memory.invalidations.steps(moment.range, MOST_STEPS).collect::<Vec<_>>(),
        ];
        for range in ranges.into_iter().min_by_key(Vec::len).unwrap_or_default() {
            histories.iter_mut().zip(steps_in(range)).for_each(|(history, step)| history.steps.push(step));
        }
        histories
    }
}
