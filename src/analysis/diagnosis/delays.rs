//! Follows waiting back through chains of waiters to the work that caused it, after Böhme's delay costs.
//!
//! A wait is split between what its cause did beyond the waiter since the two last met, and the
//! cause's own waits in that time. The second part is handed on to whoever caused those.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::stalls::Dealings;
use crate::analysis::Iterations;
use crate::run::time::seconds;

/// Waits that end at one instant are ordered by following their causes this far.
const LONGEST_INSTANT_CHAIN: usize = 256;

/// One wait's way back to its cause.
struct Link {
    cause: u32,
    /// The cause's iteration.
    part: u32,
    /// The cause's own stalls since the two met.
    stalls: [u32; 2],
    /// The share that is due to the cause's work, and that for each nanosecond of its stalls.
    direct: f64,
    handed_on: f64,
}

/// The seconds of waiting that each actor causes in each iteration.
pub(super) struct Delays {
    pub costs: Vec<Vec<f64>>,
    /// The part of all costs that reaches the waiter through other waiters.
    pub indirect_s: f64,
}

impl Delays {
    pub fn trace(dealings: &[Dealings], iterations: &Iterations) -> Self {
        let links: Vec<Vec<_>> = dealings
            .par_iter()
            .map(|own| (0..own.stalls.len()).map(|index| link(dealings, own, index, iterations)).collect())
            .collect();
        let in_order = |(actor, own): (usize, &Dealings)| {
            let each = own.stalls.iter().enumerate();
            each.map(|(index, stall)| {
                (Reverse((stall.until, instant_chain(dealings, &links, actor, index), index as u32)), actor as u32)
            })
            .collect::<Vec<_>>()
        };
        let mut order: Vec<_> = dealings.par_iter().enumerate().flat_map_iter(in_order).collect();
        order.par_sort_unstable();

        let mut costs = vec![vec![0.0; iterations.count()]; dealings.len()];
        // What later waits hand on for each nanosecond of a stall, as differences from the next stall's.
        let mut changes: Vec<_> = dealings.iter().map(|own| vec![0.0; own.stalls.len()]).collect();
        let mut states: Vec<_> = dealings.iter().map(|own| (own.stalls.len(), 0.0)).collect();
        let mut indirect_s = 0.0;
        for (Reverse((_, _, index)), actor) in order {
            let (actor, index) = (actor as usize, index as usize);
            let (unvisited, rate) = &mut states[actor];
            *rate += changes[actor][index.min(*unvisited)..*unvisited].iter().sum::<f64>();
            *unvisited = index.min(*unvisited);
            let lost = dealings[actor].stalls[index].lost;
            let inherited = (*rate * lost as f64).max(0.0);
            let Some(link) = &links[actor][index] else { continue };
            let (cause, weight) = (link.cause as usize, seconds(lost) + inherited);
            costs[cause][link.part as usize] += weight * link.direct;
            indirect_s += inherited * link.direct;
            let [first, end] = link.stalls.map(|index| (index as usize).min(states[cause].0));
            if first < end {
                changes[cause][end - 1] += weight * link.handed_on;
                if let Some(before) = first.checked_sub(1) {
                    changes[cause][before] -= weight * link.handed_on;
                }
            }
        }
        Self { costs, indirect_s }
    }

    pub fn of_actor(&self, index: usize) -> f64 {
        self.costs[index].iter().sum()
    }
}

fn link(dealings: &[Dealings], own: &Dealings, index: usize, iterations: &Iterations) -> Option<Link> {
    let stall = &own.stalls[index];
    let cause = stall.cause?;
    let other = &dealings[cause as usize];
    let (first, end) = (other.ended_by(stall.since[1]), other.ended_by(stall.until));
    let others_waits = other.lost_in(first..end) as f64;
    let own_work =
        (stall.from as f64 - stall.since[0] as f64) - own.lost_in(own.ended_by(stall.since[0])..index) as f64;
    let extra = (stall.until as f64 - stall.since[1] as f64 - others_waits - own_work.max(0.0)).max(0.0);
    let whole = extra + others_waits;
    let part =
        iterations.bounds[cause as usize].partition_point(|&bound| bound < stall.until).clamp(1, iterations.count())
            - 1;
    let stalls = [first as u32, end as u32];
    (whole > 0.0).then(|| Link { cause, part: part as u32, stalls, direct: extra / whole, handed_on: 1.0 / whole })
}

/// Through how many waits that end at the same instant a stall goes back, as where messages take no time.
fn instant_chain(dealings: &[Dealings], links: &[Vec<Option<Link>>], actor: usize, index: usize) -> usize {
    let until = dealings[actor].stalls[index].until;
    let back = |&(actor, index): &(usize, usize)| {
        let link = links[actor][index].as_ref()?;
        let last = (link.stalls[1] as usize).checked_sub(1)?;
        (dealings[link.cause as usize].stalls[last].until == until).then_some((link.cause as usize, last))
    };
    std::iter::successors(Some((actor, index)), back).take(LONGEST_INSTANT_CHAIN).count()
}
