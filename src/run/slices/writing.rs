//! Makes a [`Run`] of slices, in memory or in a store that grows.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use bytemuck::Zeroable;

use super::{Slice, Slices};
use crate::run::grid_inference::{self, Pair};
use crate::run::store::{self, Bounds, EncodedChunk, StoreFile, StoreWriter};
use crate::run::{
    Catalog, Direction, Event, Grid, GridShape, GridSource, Interval, Nanos, Processor, Result, Run, Series, TimeRange,
    Traffic,
};

/// All that is known of a program at one moment.
#[derive(Clone)]
pub struct SlicedRun {
    /// At least one, in order.
    pub slices: Vec<Slice>,
    /// How far the run is known.
    pub duration: Nanos,
    /// The grid that the program has stated.
    pub topology: Option<GridShape>,
    /// For each rank, an index into `host_names`, or past their end.
    pub hosts: Vec<u32>,
    /// Names of machines.
    pub host_names: Vec<String>,
    /// Names of pieces of code.
    pub regions: Vec<String>,
    /// The call tree.
    pub intervals: Vec<Interval>,
    /// Names of counters.
    pub counters: Vec<String>,
    /// Each counter, with a rank that has it.
    pub series: Vec<(u32, u32)>,
    /// Instants with a name, in order.
    pub marks: Vec<(Nanos, String)>,
}

fn in_memory(chunks: impl IntoIterator<Item = EncodedChunk>) -> Result<StoreFile> {
    let mut bytes = Vec::new();
    StoreWriter::new(&mut bytes)?.append(chunks)?;
    StoreFile::of(&bytes)
}

impl SlicedRun {
    fn queries(&self) -> Result<Slices> {
        let blank = [store::MARKS, store::CATALOG].map(|tag| EncodedChunk::section(tag, Vec::new()));
        Slices::open(&in_memory(blank)?.into(), Bounds::default(), &self.slices)
    }

    /// The grid that the program has stated, or else the one that its messages or hosts reveal.
    pub fn grid(&self) -> Result<Grid> {
        if let Some(shape) = self.topology.clone().filter(|shape| shape.check_holds(self.hosts.len() as u32).is_ok()) {
            return Ok(Grid { shape, source: GridSource::Topology });
        }
        let (slices, mut pairs) = (self.queries()?, Vec::new());
        for from in 0..self.hosts.len() as u32 {
            let flows = slices.flows(from, Direction::Sent, TimeRange::new(0, Nanos::MAX))?;
            pairs.extend(flows.into_iter().map(|(to, Traffic { count, bytes })| Pair { from, to, count, bytes }));
        }
        Ok(grid_inference::infer(&self.hosts, &pairs))
    }

    fn sections(&self, grid: &Grid) -> Result<[EncodedChunk; 4]> {
        let (slices, name) = (self.queries()?, |rank: u32| format!("rank {rank}"));
        let (mut processors, mut names, mut messages) = (Vec::new(), String::new(), Traffic::default());
        for (rank, &host) in (0..).zip(&self.hosts) {
            names += &name(rank);
            messages += slices.traffic_until(rank, Direction::Sent, self.duration)?;
            let (totals, name_end) = (slices.bands_until(rank, self.duration)?, names.len() as u64);
            processors.push(Processor { totals, name_end, cell: rank, rank, host, ..Processor::zeroed() });
        }
        let marks = (self.regions.len() as u64..).zip(&self.marks);
        let marks: Vec<_> = marks.map(|(name, mark)| Event { time: mark.0.min(self.duration), name }).collect();
        let series = |&(counter, rank): &(u32, u32)| Series { counter, processor: Some(rank), owner: name(rank) };
        let catalog = Catalog {
            format: "live".to_owned(),
            duration: self.duration,
            origin: 0,
            has_timeline: true,
            is_sliced: true,
            cut: None,
            grid: grid.clone(),
            ranks_are_threads: false,
            job_ranks: None,
            regions: self.regions.iter().chain(self.marks.iter().map(|mark| &mark.1)).cloned().collect(),
            sources: BTreeMap::new(),
            intervals: self.intervals.clone(),
            hosts: self.host_names.clone(),
            gpus: Vec::new(),
            measures: Vec::new(),
            communicators: Vec::new(),
            counters: self.counters.clone(),
            series: self.series.iter().map(series).collect(),
            spans: 0,
            events: marks.len() as u64,
            collectives: 0,
            operations: None,
            waiting_s: None,
            unfinished: Vec::new(),
            last_heard: Vec::new(),
            messages,
            has_message_sizes: messages.count > 0,
            other_links: 0,
            repairs: Vec::new(),
        };
        Ok([
            EncodedChunk::section(store::PROCESSORS, bytemuck::cast_slice(&processors).to_vec()),
            EncodedChunk::section(store::NAMES, names.into_bytes()),
            EncodedChunk::section(store::MARKS, bytemuck::cast_slice(&marks).to_vec()),
            EncodedChunk::section(store::CATALOG, serde_json::to_vec(&catalog).map_err(io::Error::from)?),
        ])
    }

    /// It as a run on `grid`. The cost follows its ranks, and not its length.
    pub fn run(&self, grid: &Grid) -> Result<Run> {
        Run::of(in_memory(self.sections(grid)?)?, &self.slices)
    }
}

/// Appends a growing run to a store, which opens as of the last whole addition.
pub struct Recorder {
    writer: StoreWriter<File>,
    /// The time of the last slice that is written.
    until: Nanos,
}

impl Recorder {
    /// Begins a store in the empty `file`.
    pub fn new(file: File) -> Result<Self> {
        Ok(Self { writer: StoreWriter::new(file)?, until: Nanos::MIN })
    }

    /// Adds the newest slices of `run` that the store lacks: one, and more while they fit into `most_bytes`.
    pub fn add(&mut self, run: &SlicedRun, grid: &Grid, most_bytes: usize) -> Result<()> {
        let new = &run.slices[run.slices.partition_point(|slice| slice.time <= self.until)..];
        let fitting = new.last().map_or(0, |last| (most_bytes / last.size()).clamp(1, new.len()));
        for slice in &new[new.len() - fitting..] {
            self.writer.append([slice.chunk()])?;
            self.until = slice.time;
        }
        Ok(self.writer.append(run.sections(grid)?)?)
    }

    /// The bytes in the store.
    pub fn size(&self) -> u64 {
        self.writer.written()
    }

    /// Ends the store with its index.
    pub fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?)
    }
}
