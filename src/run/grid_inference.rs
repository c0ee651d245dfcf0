//! Finds the grid of a run whose trace does not record it.

use foldhash::{HashMap, HashSet};

use super::{Grid, GridShape, GridSource};

const MOST_AXES: usize = 4;
/// The share of a grid's neighbour pairs that must talk for the grid to count.
const LEAST_COVERAGE: f64 = 0.9;
/// The share of the traffic that a grid must explain.
const LEAST_EXPLAINED: f64 = 0.5;
/// How many cells along one axis a stencil may reach.
const WIDEST_HALO: u32 = 3;

/// What one rank sent to another.
#[derive(Clone, Copy, Debug)]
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
    let scored = candidates.into_iter().filter_map(|sizes| {
        let grid = GridShape::new(sizes).ok()?;
        let coverage = coverage(&grid, &links);
        let [along_axes, near] = explained(&grid, &pairs);
        // When all talk to all, only uneven traffic can single out the neighbours.
        let all_talk = ranks > 2 && links.len() as u64 == u64::from(ranks) * u64::from(ranks - 1) / 2;
        let plausible = if all_talk { along_axes >= 0.75 } else { near >= LEAST_EXPLAINED };
        // A wide halo also fits a grid whose axes are split in two, so the fewest axes win a tie.
        let score = coverage * near + 0.005 * along_axes - 0.01 * grid.sizes().len() as f64;
        (plausible && coverage >= LEAST_COVERAGE).then_some((score, grid))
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

/// The share of neighbours that talk, on the axis where it is lowest.
fn coverage(grid: &GridShape, links: &HashSet<(u32, u32)>) -> f64 {
    let along = |(axis, &size): (usize, &u32)| {
        let talking = links
            .iter()
            .filter(|&&(low, high)| high - low == grid.stride(axis) && grid.neighbour(low, axis, 1).is_some());
        talking.count() as f64 / f64::from(grid.cells() / size * (size - 1))
    };
    grid.sizes().iter().enumerate().map(along).fold(1.0, f64::min)
}

/// The share of traffic between cells that share a face, and between cells within a halo's reach.
/// Axes may wrap around. Counts and bytes both speak, as either can be swamped by a gather.
fn explained(grid: &GridShape, pairs: &[Pair]) -> [f64; 2] {
    let mut sums = [[0.0; 3]; 2];
    for pair in pairs {
        let ends = grid.coordinates(pair.from).zip(grid.coordinates(pair.to));
        let steps = ends.zip(grid.sizes()).map(|((a, b), size)| a.abs_diff(b).min(size - a.abs_diff(b)));
        let (longest, total) = steps.fold((0, 0), |(longest, total), step| (step.max(longest), total + step));
        for (sum, weight) in sums.iter_mut().zip([pair.count as f64, pair.bytes as f64]) {
            sum[0] += weight * f64::from(total == 1);
            sum[1] += weight * f64::from(longest == 1 || (longest == total && longest <= WIDEST_HALO));
            sum[2] += weight;
        }
    }
    [0, 1].map(|kind| sums.iter().map(|sum| sum[kind] / sum[2].max(1.0)).fold(0.0, f64::max))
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
    in_blocks.then(|| vec![count, per_host]).or_else(|| in_turn.then(|| vec![per_host, count]))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(from: u32, to: u32) -> Pair {
        Pair { from, to, count: 10, bytes: 1000 }
    }

    /// Every cell sends to the cells whose distances along the axes satisfy `reaches`.
    fn stencil(grid: &GridShape, periodic: bool, reaches: fn(&[u32]) -> bool) -> Vec<Pair> {
        let all = (0..grid.cells()).flat_map(|a| (0..grid.cells()).map(move |b| pair(a, b)));
        all.filter(|pair| {
            let ends = grid.coordinates(pair.from).zip(grid.coordinates(pair.to));
            let steps = ends
                .zip(grid.sizes())
                .map(|((a, b), size)| a.abs_diff(b).min(if periodic { size - a.abs_diff(b) } else { *size }));
            reaches(&steps.collect::<Vec<_>>())
        })
        .collect()
    }

    fn inferred(ranks: u32, pairs: &[Pair]) -> (String, GridSource) {
        let grid = infer(&vec![0; ranks as usize], pairs);
        (grid.shape.to_string(), grid.source)
    }

    #[test]
    fn stencils_reveal_their_grid() {
        let faces: fn(&[u32]) -> bool = |steps| steps.iter().sum::<u32>() == 1;
        let corners: fn(&[u32]) -> bool = |steps| steps.iter().max() == Some(&1);
        let wide: fn(&[u32]) -> bool = |s| s.iter().sum::<u32>() <= 2 && s.iter().filter(|&&s| s > 0).count() == 1;
        for (shapes, reach) in [
            ("2 16 2x2 2x2x2 3x3x3 2x16 16x2 8x8 5x7 4x4x4 2x3x4 6x2x5 20x3x2 3x2x4x3", faces),
            ("8x8 5x7 4x4x4 4x5x6", corners),
            ("8x8 6x5x7", wide),
        ] {
            for shape in shapes.split(' ') {
                for periodic in [false, true] {
                    let grid: GridShape = shape.parse().unwrap();
                    let found = inferred(grid.cells(), &stencil(&grid, periodic, reach));
                    assert_eq!(found, (shape.to_owned(), GridSource::Messages), "periodic: {periodic}");
                }
            }
        }
    }

    #[test]
    fn a_one_way_sweep_with_a_gather_keeps_its_grid() {
        let mut pairs = stencil(&"6x9".parse().unwrap(), false, |steps| steps.iter().sum::<u32>() == 1);
        pairs.retain(|pair| pair.from < pair.to);
        pairs.extend((1..54).map(|rank| Pair { count: 1, bytes: 1 << 30, ..pair(rank, 0) }));
        assert_eq!(inferred(54, &pairs).0, "6x9");
    }

    #[test]
    fn stars_and_all_to_all_have_no_grid() {
        let star: Vec<_> = (1..32).map(|worker| pair(0, worker)).collect();
        assert_eq!(inferred(32, &star), ("4x8".to_owned(), GridSource::NearSquare));
        for ranks in [4, 8, 27, 64] {
            let all = stencil(&GridShape::new(vec![ranks]).unwrap(), false, |_| true);
            assert_eq!(inferred(ranks, &all).1, GridSource::NearSquare);
        }
    }

    #[test]
    fn hosts_give_a_grid_when_messages_do_not() {
        assert_eq!(infer(&[0, 0, 0, 1, 1, 1], &[]).shape.sizes(), [2, 3]);
        assert_eq!(infer(&[0, 1, 0, 1, 0, 1], &[]).shape.sizes(), [3, 2]);
        assert_eq!(infer(&[0, 0, 0, 0, 1, 1], &[]).source, GridSource::NearSquare);
    }

    #[test]
    fn any_number_of_ranks_fits_its_near_square() {
        for ranks in 1..500 {
            GridShape::new(near_square(ranks)).unwrap().check_holds(ranks).unwrap();
        }
    }
}
