//! Takes apart a cluster that is really several, at different times.

use std::ops::Range;

use super::blame::some_of;
use super::clusters::{Cluster, Table};

/// So many members are compared with so many others.
const MOST_COMPARED: usize = 64;
/// A pause divides a cluster if it fills one in so many of its iterations. Shorter ones are a fault's rhythm.
const LEAST_PAUSE: usize = 6;

/// The strongest part of `cluster` in which all members are slow all along.
pub(super) fn steady_part(table: &Table, mut cluster: Cluster) -> Cluster {
    while let Some(pause) = longest_pause(table, &cluster) {
        let sides = [cluster.parts.start..pause.start, pause.end..cluster.parts.end];
        let found = sides.into_iter().filter(|side| !side.is_empty()).filter_map(|side| {
            let rough = table.split(side.clone(), true)?;
            table.split(table.best_parts(&rough, side), true).or(Some(rough))
        });
        let Some(burst) = found.max_by(|a, b| a.score.total_cmp(&b.score)) else { break };
        cluster = burst;
    }
    cluster
}

/// The most iterations of `cluster` on end in which a member surely works like the others.
fn longest_pause(table: &Table, cluster: &Cluster) -> Option<Range<usize>> {
    let Cluster { members, parts, high, low, .. } = cluster;
    let others: Vec<_> = (0..table.rows()).filter(|row| members.binary_search(row).is_err()).collect();
    let others: Vec<_> = some_of(&others, MOST_COMPARED).collect();
    let usual =
        |parts: &Range<usize>| others.iter().map(|&row| table.work(row, parts)).sum::<f64>() / others.len() as f64;
    let each_usual: Vec<_> = parts.clone().map(|part| usual(&(part..part + 1))).collect();
    let extra = (*low > 0.0).then(|| high / low - 1.0)?;
    let pause_of = |row: usize| {
        let (mut start, mut sum, mut best) = (parts.start, 0.0, (0.0, 0..0));
        for (part, usual) in parts.clone().zip(&each_usual) {
            sum += usual * (1.0 + extra / 2.0) - table.work(row, &(part..part + 1));
            if sum <= 0.0 {
                (start, sum) = (part + 1, 0.0);
            } else if sum > best.0 {
                best = (sum, start..part + 1);
            }
        }
        let pause = best.1;
        let (expected, real) = (extra * usual(&pause), table.work(row, &pause) - usual(&pause));
        let is_long = pause.len() >= (parts.len() / LEAST_PAUSE).max(2);
        (is_long && real < expected / 4.0 && expected - real > table.chance(&pause)).then_some(pause)
    };
    some_of(members, MOST_COMPARED).filter_map(pause_of).max_by_key(Range::len)
}
