//! Finds sets of actors that work clearly longer than the rest over a run of iterations.

use std::ops::Range;

use rayon::prelude::*;

/// Less extra work than this share is no cluster, however steady.
const LEAST_EXCESS: f64 = 0.06;
/// The nearest members and non-members are at least this share of the groups' distance apart.
const LEAST_GAP: f64 = 0.25;
/// With so few iterations little is known of chance, so the least extra work is larger.
const SHORT: usize = 6;
const LEAST_EXCESS_IF_SHORT: f64 = 0.12;
/// The first search takes iterations in so many blocks at most, times actors.
const MOST_BLOCKS: usize = 128;
const MOST_CELLS: usize = 1 << 19;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cluster {
    /// Rows, in order.
    pub members: Vec<usize>,
    pub parts: Range<usize>,
    /// The mean work in those parts of a member, and of any other.
    pub high: f64,
    pub low: f64,
    /// The variance that it explains.
    pub score: f64,
}

/// Work by actor and iteration, with running sums.
pub(super) struct Table {
    sums: Vec<Vec<f64>>,
    /// The running sum of the variance that chance gives one actor's work.
    noise: Vec<f64>,
    /// How many standard deviations no chance will give anywhere in the table.
    sure: f64,
}

impl Table {
    pub fn new(work: &[Vec<f64>]) -> Self {
        let running = |values: &mut dyn Iterator<Item = f64>| {
            [0.0]
                .into_iter()
                .chain(values)
                .scan(0.0, |sum, value| Some(*sum + value).inspect(|new| *sum = *new))
                .collect()
        };
        let parts = work[0].len();
        let means: Vec<_> =
            (0..parts).map(|part| work.iter().map(|row| row[part]).sum::<f64>() / work.len() as f64).collect();
        let relative = relative_noise(work, &means);
        Self {
            sums: work.par_iter().map(|row| running(&mut row.iter().copied())).collect(),
            noise: running(&mut means.iter().map(|mean| (mean * relative).powi(2))),
            sure: (2.0 * ((work.len() * parts) as f64).ln()).sqrt() + 1.5,
        }
    }

    pub fn rows(&self) -> usize {
        self.sums.len()
    }

    fn parts(&self) -> usize {
        self.noise.len() - 1
    }

    pub fn work(&self, row: usize, parts: &Range<usize>) -> f64 {
        self.sums[row][parts.end] - self.sums[row][parts.start]
    }

    /// By how much chance alone can lift one actor's work in `parts`.
    pub fn chance(&self, parts: &Range<usize>) -> f64 {
        self.sure * (self.noise[parts.end] - self.noise[parts.start]).max(0.0).sqrt()
    }

    /// The cluster that explains most, if any stands clear.
    pub fn best_cluster(&self) -> Option<Cluster> {
        let block = self.parts().div_ceil(MOST_BLOCKS.min(MOST_CELLS / self.sums.len()).max(1));
        let lengths = std::iter::successors(Some(block), |&length| (length < self.parts()).then_some(length * 2));
        let starts = |length: usize| (0..self.parts()).step_by((length / 2).max(block));
        let windows: Vec<_> =
            lengths.flat_map(|length| starts(length).map(move |at| at..self.parts().min(at + length))).collect();
        let found: Vec<_> = windows.into_par_iter().filter_map(|parts| self.split(parts, true)).collect();
        let mut best = found.into_iter().max_by(|a, b| a.score.total_cmp(&b.score))?;
        for _ in 0..4 {
            match self.split(self.best_parts(&best, 0..self.parts()), true) {
                Some(better) if better != best => best = better,
                _ => break,
            }
        }
        Some(best)
    }

    /// Divides the actors by their work in `parts` where that explains most, if need be only where they stand clear.
    pub fn split(&self, parts: Range<usize>, must_be_clear: bool) -> Option<Cluster> {
        let mut values: Vec<_> = (0..self.sums.len()).map(|row| self.work(row, &parts)).collect();
        values.sort_unstable_by(f64::total_cmp);
        let (count, least, chance) = (values.len() as f64, values[0], self.chance(&parts));
        let (total, squares) =
            values.iter().fold((0.0, 0.0), |sums, value| (sums.0 + value - least, sums.1 + (value - least).powi(2)));
        let least_excess = if (2..=SHORT).contains(&self.parts()) { LEAST_EXCESS_IF_SHORT } else { LEAST_EXCESS };
        let (mut below, mut best) = (0.0, None::<(f64, f64, f64, f64)>);
        for (index, pair) in values.windows(2).enumerate() {
            below += pair[0] - least;
            let (lows, highs) = (index as f64 + 1.0, count - index as f64 - 1.0);
            let (low, high) = (below / lows, (total - below) / highs);
            let distance = high - low;
            let score = distance * distance * lows * highs / count;
            let spread = ((squares - total * total / count - score).max(0.0) / count).sqrt();
            let is_clear = distance >= chance.max(4.5 * spread).max(least_excess * (low + least))
                && pair[1] - pair[0] >= LEAST_GAP * distance;
            if pair[1] > pair[0] && (is_clear || !must_be_clear) && best.is_none_or(|best| score > best.0) {
                best = Some((score, pair[1], low + least, high + least));
            }
        }
        let (score, threshold, low, high) = best?;
        let members = (0..self.sums.len()).filter(|&row| self.work(row, &parts) >= threshold).collect();
        Some(Cluster { members, parts, high, low, score })
    }

    /// The iterations `within` some in which the members of `cluster` most exceed the others by over half of their lead.
    pub fn best_parts(&self, cluster: &Cluster, within: Range<usize>) -> Range<usize> {
        let (members, others) = (cluster.members.len() as f64, (self.sums.len() - cluster.members.len()) as f64);
        let (mut inside, mut all) = (vec![0.0; self.parts() + 1], vec![0.0; self.parts() + 1]);
        let add = |sums: &mut [f64], row: &[f64]| sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        cluster.members.iter().for_each(|&row| add(&mut inside, &self.sums[row]));
        self.sums.iter().for_each(|row| add(&mut all, row));
        let half = (cluster.high - cluster.low) / (cluster.high + cluster.low) / 2.0;
        let merit = |bound: usize| {
            let (high, low) = (inside[bound] / members, (all[bound] - inside[bound]) / others);
            high - low - half * (high + low)
        };
        let (mut start, mut best) = (within.start, (0.0, cluster.parts.clone()));
        for end in within.start + 1..=within.end {
            if merit(end) <= merit(start) {
                start = end;
            } else if merit(end) - merit(start) > best.0 {
                best = (merit(end) - merit(start), start..end);
            }
        }
        best.1
    }
}

/// The standard deviation that chance gives an actor's work in one iteration, as a share of that work.
/// From one iteration to the next, a fault seldom changes and chance always does.
fn relative_noise(work: &[Vec<f64>], means: &[f64]) -> f64 {
    let rows: Vec<_> = work.iter().step_by(work.len().div_ceil(256)).collect();
    let steps = || (1..means.len()).take(1024).filter(|&part| means[part] > 0.0 && means[part - 1] > 0.0);
    let quantile = |values: &mut dyn Iterator<Item = f64>, share: f64| {
        let mut sizes: Vec<_> = values.map(f64::abs).filter(|size| size.is_finite()).collect();
        let place = (sizes.len() as f64 * share) as usize;
        (sizes.len() >= 4).then(|| *sizes.select_nth_unstable_by(place, f64::total_cmp).1)
    };
    let change = |row: &[f64], part: usize| row[part] / means[part] - row[part - 1] / means[part - 1];
    let median = quantile(&mut rows.iter().flat_map(|row| steps().map(|part| change(row, part))), 0.5);
    // The median of such changes is 0.95 standard deviations, and a mean takes its own part of each.
    let usual = median.unwrap_or(0.0) / 0.95 / (1.0 - 1.0 / work.len() as f64).sqrt();

    // In a short run, the start and the end of a fault are most of the changes, but neighbours mostly share them.
    // A third of their differences are under 0.86 standard deviations. Neighbours may share their chance too,
    // so that counts only where it is far smaller, and then twice.
    let growth = |row: &[f64], part: usize| (row[part] / row[part - 1]).ln();
    let mut differences =
        rows.windows(2).flat_map(|pair| steps().map(|part| growth(pair[0], part) - growth(pair[1], part)));
    let shared = quantile(&mut differences, 1.0 / 3.0).map(|third| third / 0.86);
    shared.filter(|shared| means.len() <= SHORT && usual > 5.0 * shared).map_or(usual, |shared| 2.0 * shared)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn planted(rows: usize, jitter: f64, factor: f64, is_slow: impl Fn(usize, usize) -> bool) -> Table {
        let mut random = fastrand::Rng::with_seed(1);
        let mut cell =
            |row, part| (1.0 + jitter * (2.0 * random.f64() - 1.0)) * if is_slow(row, part) { factor } else { 1.0 };
        Table::new(&(0..rows).map(|row| (0..300).map(|part| cell(row, part)).collect()).collect::<Vec<_>>())
    }

    #[test]
    fn a_planted_block_is_found_exactly() {
        for (rows, members, parts) in
            [(2, 1..2, 0..300), (500, 7..8, 120..126), (64, 0..50, 10..290), (16, 4..8, 299..300)]
        {
            let table = planted(rows, 0.03, 1.2, |row, part| members.contains(&row) && parts.contains(&part));
            let found = table.best_cluster().unwrap();
            assert_eq!((found.members, found.parts), (members.collect(), parts));
        }
    }

    #[test]
    fn a_fault_in_most_of_a_short_run_is_not_taken_for_chance() {
        let work = [[1.0, 3.02, 1.01], [1.01, 2.97, 0.99], [0.99, 1.0, 1.02], [1.02, 0.98, 1.0]];
        let found = Table::new(&work.map(Vec::from)).best_cluster().unwrap();
        assert_eq!((found.members, found.parts), (vec![0, 1], 1..2));
    }

    #[test]
    fn chance_makes_no_cluster() {
        for (rows, jitter) in [(2, 0.3), (3, 0.1), (8, 0.5), (1000, 0.2)] {
            assert_eq!(planted(rows, jitter, 1.0, |_, _| false).best_cluster(), None, "{rows} rows");
        }
    }
}
