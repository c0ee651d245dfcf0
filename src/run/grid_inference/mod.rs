//! Finds the grid of a run whose trace does not record it.

#[cfg(test)]
mod tests;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::{Grid, GridShape, GridSource};

const MOST_AXES: usize = 4;
/// The share of a grid's neighbour pairs that must talk for the grid to count.
const LEAST_COVERAGE: f64 = 0.9;
/// The share of the traffic that a grid must explain.
const LEAST_EXPLAINED: f64 = 0.5;
const LEAST_EXPLAINED_OF_ALL: f64 = 0.75;
/// How many cells along one axis a stencil usually reaches at most.
const WIDEST_HALO: u32 = 3;
/// What diagonal and long links count for, so that the plainer reading of a pattern wins.
const LESS_USUAL: f64 = 0.9;

/// What one rank sent to another.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Pair {
    pub from: u32,
    pub to: u32,
    pub count: u64,
    pub bytes: u64,
}

/// The most telling grid for ranks that run on `hosts` and talk as `pairs` say.
pub(super) fn infer(hosts: &[u32], pairs: &[Pair]) -> Grid {
    let ranks = hosts.len() as u32;
    let (sizes, source) = from_messages(ranks, pairs)
        .map(|sizes| (sizes, GridSource::Messages))
        .or_else(|| Some((from_hosts(hosts)?, GridSource::Hosts)))
        .unwrap_or_else(|| (near_square(ranks), GridSource::NearSquare));
    let shape = GridShape::new(sizes).expect("the builder limits the ranks");
    Grid { shape, source }
}

fn from_messages(ranks: u32, pairs: &[Pair]) -> Option<Vec<u32>> {
    let pairs: Vec<_> = pairs.iter().copied().filter(|pair| pair.from != pair.to).collect();
    let links: HashSet<_> = pairs.iter().map(|p| (p.from.min(p.to), p.from.max(p.to))).collect();
    let mut links_by_stride = HashMap::default();
    for (low, high) in &links {
        *links_by_stride.entry(high - low).or_insert(0) += 1;
    }
    let mut candidates = Vec::new();
    collect_candidates(ranks, &links_by_stride, &[], &mut candidates);
    // When all talk to all, only uneven traffic can single out the neighbours.
    let all_talk = ranks > 2 && links.len() as u64 == u64::from(ranks) * u64::from(ranks - 1) / 2;
    let scored = candidates.into_iter().filter_map(|sizes| {
        let grid = GridShape::new(sizes).ok()?;
        let fullness = fullness(&grid, &links);
        let is_covered = (0..grid.sizes().len()).all(|axis| {
            let step = std::array::from_fn(|other| i32::from(other == axis));
            fullness.get(&step).is_some_and(|&share| share >= LEAST_COVERAGE)
        });
        let [by_count, by_bytes] = explained(&grid, &pairs, &fullness, all_talk);
        let least = if all_talk { LEAST_EXPLAINED_OF_ALL } else { LEAST_EXPLAINED };
        let score = by_count + by_bytes - 1e-6 * grid.sizes().len() as f64;
        (is_covered && by_count.max(by_bytes) >= least).then_some((score, grid))
    });
    let (_, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(best.sizes().to_vec())
}

/// Grows shapes outwards from the last axis, while each stride is as common as the shape demands.
fn collect_candidates(ranks: u32, links_by_stride: &HashMap<u32, u32>, inner: &[u32], found: &mut Vec<Vec<u32>>) {
    let stride: u32 = inner.iter().product();
    if stride == ranks && !inner.is_empty() {
        found.push(inner.to_vec());
    }
    let Some(&links) = links_by_stride.get(&stride).filter(|_| inner.len() < MOST_AXES) else {
        return;
    };
    let left = ranks / stride;
    for size in (2..=left).filter(|&size| left.is_multiple_of(size)) {
        if f64::from(links) >= LEAST_COVERAGE * f64::from(ranks / size * (size - 1)) {
            collect_candidates(ranks, links_by_stride, &[&[size], inner].concat(), found);
        }
    }
}

/// From the lower of two cells to the higher, along each axis.
type Offset = [i32; MOST_AXES];

fn offset(grid: &GridShape, a: u32, b: u32) -> Offset {
    let mut steps =
        grid.coordinates(a.min(b)).zip(grid.coordinates(a.max(b))).map(|(from, to)| to as i32 - from as i32);
    std::array::from_fn(|_| steps.next().unwrap_or(0))
}

/// For each offset, the share of the cells so far apart that talk. On the right grid a stencil
/// looks the same from every cell, so each of its offsets is full.
fn fullness(grid: &GridShape, links: &HashSet<(u32, u32)>) -> HashMap<Offset, f64> {
    let mut shares = HashMap::default();
    for &(low, high) in links {
        *shares.entry(offset(grid, low, high)).or_default() += 1.0;
    }
    for (offset, share) in &mut shares {
        let pairs: u32 = grid.sizes().iter().zip(offset).map(|(size, step)| size - step.unsigned_abs()).product();
        *share /= f64::from(pairs);
    }
    shares
}

/// The share of messages and of bytes that fit `grid`, whose axes may wrap around. Both speak, as
/// either can be swamped by a gather.
fn explained(grid: &GridShape, pairs: &[Pair], fullness: &HashMap<Offset, f64>, faces_only: bool) -> [f64; 2] {
    let (mut fitting, mut all) = ([0.0; 2], [0.0_f64; 2]);
    for pair in pairs {
        let offset = offset(grid, pair.from, pair.to);
        let steps =
            offset.iter().zip(grid.sizes()).map(|(step, size)| step.unsigned_abs().min(size - step.unsigned_abs()));
        let (longest, total) = steps.fold((0, 0), |(longest, total), step| (step.max(longest), total + step));
        let usualness = match (longest, longest == total) {
            _ if faces_only => f64::from(total == 1),
            (..=WIDEST_HALO, true) => 1.0,
            (_, true) | (1, false) => LESS_USUAL,
            _ => 0.0,
        };
        for (kind, amount) in [pair.count as f64, pair.bytes as f64].into_iter().enumerate() {
            fitting[kind] += amount * usualness * fullness[&offset];
            all[kind] += amount;
        }
    }
    [0, 1].map(|kind| fitting[kind] / all[kind].max(1.0))
}

/// Hosts by ranks on a host, if ranks were dealt to hosts evenly, in blocks or in turn.
fn from_hosts(hosts: &[u32]) -> Option<Vec<u32>> {
    let count = hosts.iter().collect::<HashSet<_>>().len();
    let per_host = hosts.len() / count;
    if count < 2 || per_host < 2 || per_host * count != hosts.len() {
        return None;
    }
    let in_blocks = hosts.chunks(per_host).all(|block| block.iter().all(|&host| host == block[0]));
    let in_turn = hosts.chunks(count).all(|turn| turn == &hosts[..count]);
    let (count, per_host) = (count as u32, per_host as u32);
    // A few large hosts are a square each, not one long strip.
    let is_large = per_host >= 16 && per_host > 4 * count;
    let square = Some(near_square(per_host)).filter(|sizes| is_large && sizes.iter().product::<u32>() == per_host);
    let (hosts, each) = (vec![count], square.unwrap_or(vec![per_host]));
    in_blocks.then(|| [&hosts[..], &each].concat()).or_else(|| in_turn.then(|| [each, hosts].concat()))
}

fn near_square(ranks: u32) -> Vec<u32> {
    if ranks <= 7 {
        return vec![ranks];
    }
    let side = ranks.isqrt();
    let row = (side + 1..=side * 2).find(|&row| ranks.is_multiple_of(row));
    let row = if side * side == ranks { side } else { row.unwrap_or(side + 1) };
    vec![ranks.div_ceil(row), row]
}
