//! All that the ranks have reported. It knows no socket, and is told the time in nanoseconds from any start.

use std::sync::{Arc, OnceLock};

use super::history::History;
use super::knobs::{Knob, Knobs};
use super::names::{CallTree, Names, shown};
use super::protocol::Line;
use super::rank::Rank;
use super::{Counts, Refusal, limits, refuse_unless};
use crate::run::slices::{Slice, SlicedRun, Sort, Sum};
use crate::run::{Direction, Grid, GridShape, Nanos};

const SECOND: Nanos = 1_000_000_000;
/// The run begins no longer than this before its first report.
const LONGEST_PAST: Nanos = 86_400 * SECOND;

#[derive(Default)]
pub(super) struct Ledger {
    ranks: Vec<Rank>,
    call_tree: CallTree,
    hosts: Names,
    metrics: Names,
    topology: Option<GridShape>,
    pub knobs: Knobs,
    history: History,
    sums: usize,
    reports: u64,
    /// The time of the first hello, and the time that is 0 in the run.
    first_heard: Option<Nanos>,
    pub origin: Option<Nanos>,
    duration: Nanos,
    has_news: bool,
    /// Whoever needs the grid first works it out. It is replaced when there is more to go by.
    pub grid: Arc<OnceLock<Grid>>,
    is_grid_stale: bool,
    grid_made: Nanos,
}

impl Ledger {
    fn in_run(&self, now: Nanos) -> Nanos {
        self.origin.map_or(0, |origin| now - origin)
    }

    /// Whether another connection speaks for `rank`.
    pub fn is_taken(&self, rank: u32, now: Nanos) -> bool {
        self.ranks.get(rank as usize).is_some_and(|rank| rank.is_connected && !rank.is_silent(self.in_run(now)))
    }

    pub fn join(&mut self, rank: u32, ranks: u32, host: &str, now: Nanos) -> Result<(), Refusal> {
        let host =
            (!host.is_empty()).then(|| self.hosts.index_of(host, limits::RANKS as usize, "hosts")).transpose()?;
        if self.ranks.len() < ranks as usize {
            self.ranks.resize_with(ranks as usize, Rank::default);
            self.grid = Arc::default();
        }
        self.ranks[rank as usize].join(host);
        self.first_heard.get_or_insert(now);
        self.is_grid_stale = true;
        Ok(())
    }

    pub fn leave(&mut self, rank: u32) {
        self.ranks[rank as usize].is_connected = false;
        self.knobs.leave(rank);
    }

    fn claim(&mut self, rank: u32, sort: Sort, key: u32, totals: [u64; 2]) -> Result<(), Refusal> {
        let is_new = self.ranks[rank as usize].claim(Sum::empty(sort, key), totals, self.sums)?;
        self.sums += usize::from(is_new);
        self.is_grid_stale |= is_new && matches!(sort, Sort::Traffic(_));
        Ok(())
    }

    /// Takes a line from a `rank` that has joined, and returns the answer, if there is one.
    pub fn take(&mut self, rank: u32, line: Line<'_>, now: Nanos) -> Result<Option<String>, Refusal> {
        match line {
            Line::Blank => {}
            Line::Hello { .. } => return Err("hello comes only once".to_owned()),
            Line::Grid(shape) if self.topology.as_ref() == Some(&shape) => {}
            Line::Grid(shape) => {
                refuse_unless(shape.cells() <= limits::RANKS, || format!("more than {} cells", limits::RANKS))?;
                (self.topology, self.grid) = (Some(shape), Arc::default());
            }
            Line::Time { time, calls, band, path } => {
                let (interval, by_name) = self.call_tree.find(path)?;
                self.claim(rank, Sort::Time(band.unwrap_or(by_name)), interval, [calls, time as u64])?;
            }
            Line::Sent { peer, count, bytes } => {
                let ranks = self.ranks.len();
                refuse_unless(peer.is_none_or(|peer| (peer as usize) < ranks), || {
                    format!("the peer is none of the {ranks} ranks")
                })?;
                self.claim(rank, Sort::Traffic(Direction::Sent), peer.unwrap_or(Sum::ANYONE), [count, bytes])?;
            }
            Line::Metric { value, name } => {
                let metric = self.metrics.index_of(name, limits::METRICS, "metrics")?;
                self.claim(rank, Sort::Counter, metric, [value.to_bits(), 0])?;
            }
            Line::Knob { range, value, name } => {
                let knob = Knob { name: name.to_owned(), range, value, wanted: None };
                return self.knobs.declare(rank, knob, self.in_run(now));
            }
            Line::Mark(text) => self.knobs.mark(self.in_run(now), shown(text)),
            Line::Dropped(count) => self.ranks[rank as usize].dropped = count,
            Line::Report(clock) => {
                let rank = &mut self.ranks[rank as usize];
                let origin = *self.origin.get_or_insert_with(|| {
                    let began = now - rank.claimed_time().min(LONGEST_PAST.into()) as Nanos;
                    began.min(self.first_heard.unwrap_or(now))
                });
                rank.report(clock, now - origin);
                (self.reports, self.has_news) = (self.reports + 1, true);
            }
            Line::Bye => self.ranks[rank as usize].has_ended = true,
        }
        Ok(None)
    }

    pub fn silent_ranks(&self, now: Nanos) -> impl Iterator<Item = u32> {
        (0..).zip(&self.ranks).filter(move |(_, rank)| rank.is_silent(self.in_run(now))).map(|(index, _)| index)
    }

    pub fn counts(&self, now: Nanos) -> Counts {
        let count = |holds: fn(&Rank) -> bool| self.ranks.iter().filter(|rank| holds(rank)).count() as u32;
        Counts {
            ranks: self.ranks.len() as u32,
            connected: count(|rank| rank.is_connected),
            silent: self.silent_ranks(now).count() as u32,
            ended: count(|rank| rank.has_ended),
            reports: self.reports,
            dropped: self.ranks.iter().fold(0, |sum, rank| rank.dropped.saturating_add(sum)),
            refused: 0,
        }
    }

    /// Ends the present slice, and returns whether the run has changed. It reaches as far as all ranks are known
    /// that still report, and to the last report once none is connected.
    pub fn advance(&mut self, now: Nanos) -> bool {
        let (now, last_end) = (self.in_run(now), self.history.slices.last().map(|last| last.time));
        let has_news = std::mem::take(&mut self.has_news);
        if has_news {
            let rows: Vec<_> = self.ranks.iter().map(|rank| (rank.reading, &rank.sums[..])).collect();
            let latest = rows.iter().map(|row| row.0.time).max().unwrap_or(0);
            self.history.push(Slice::of(latest.max(last_end.unwrap_or(0) + 1), &rows));
        }
        let Some(end) = self.history.slices.last().map(|last| last.time) else { return false };
        let awaited = self.ranks.iter().filter(|rank| rank.is_due(now)).map(|rank| rank.reading.time).min();
        let is_running = self.ranks.iter().any(|rank| rank.is_connected);
        let reach = awaited.unwrap_or(if is_running { end.max(now - SECOND / 4) } else { end });
        if self.is_grid_stale && (now - self.grid_made > SECOND || !is_running) {
            (self.grid, self.grid_made, self.is_grid_stale) = (Arc::default(), now, false);
        }
        let has_grown = reach > self.duration;
        self.duration = self.duration.max(reach);
        has_news || has_grown
    }

    /// `None` before the first slice.
    pub fn run(&self) -> Option<SlicedRun> {
        let series = (0..)
            .zip(&self.ranks)
            .flat_map(|(index, rank)| rank.sums.iter().filter_map(Sum::counter).map(move |counter| (counter, index)));
        (!self.history.slices.is_empty()).then(|| SlicedRun {
            slices: self.history.slices.clone(),
            duration: self.duration,
            topology: self.topology.clone(),
            hosts: self.ranks.iter().map(|rank| rank.host.unwrap_or(u32::MAX)).collect(),
            host_names: self.hosts.list.clone(),
            regions: self.call_tree.regions.list.clone(),
            intervals: self.call_tree.intervals.clone(),
            counters: self.metrics.list.clone(),
            series: series.collect(),
            marks: self.knobs.marks.clone(),
        })
    }
}
