//! Decides which lanes are processors, in what order, and which of them share a cell.

use std::cmp::Reverse;

use bytemuck::Zeroable;
use foldhash::{HashMap, HashSet};

use super::{Builder, Lane, Names};
use crate::run::{GridShape, Kind, Processor, Result};

pub(super) struct Layout {
    /// Their totals are still to be filled in.
    pub processors: Vec<Processor>,
    pub names: String,
    pub hosts: Vec<String>,
    /// For each processor, its own lane, then the other lanes that it speaks for.
    pub lanes_of: Vec<Vec<u32>>,
    /// For each lane, the processor that speaks for it.
    pub processor_of: Vec<Option<u32>>,
    /// The trace's own grid, if the cells are in its order.
    pub topology: Option<GridShape>,
    pub ranks_are_threads: bool,
}

impl Layout {
    /// `None` if no lane holds anything to show.
    pub fn of(builder: &Builder) -> Result<Option<Self>> {
        let lanes = &builder.lanes;
        let process = |lane: u32| builder.process_of(lane);
        let mut chosen = chosen_lanes(builder)?;
        let topology = builder.topology.clone().filter(|shape| cells_fill(shape, &chosen, builder));
        let spans = spans_of_streams(builder)?;
        chosen.sort_by_key(|&id| {
            let (lane, process) = (&lanes[id as usize], process(id));
            let cell = lane.cell.filter(|_| topology.is_some());
            // The busiest stream of a GPU comes first, and stands for it.
            let stream = lane.device.map(|device| (device, Reverse(spans.get(&id))));
            (cell, lane.rank.unwrap_or(u32::MAX), lanes[process as usize].kind, process, lane.kind, stream, lane.order)
        });
        // The threads of a lone process are what there is to compare, so each gets a cell, unless it drives GPUs.
        let (Some(&first), Some(&last)) = (chosen.first(), chosen.last()) else { return Ok(None) };
        let is_alone = process(first) == process(last) && builder.job_ranks < 2;
        let lone_process = is_alone && spans.is_empty();

        let mut layout = Self {
            processors: Vec::with_capacity(chosen.len()),
            names: String::new(),
            hosts: Vec::new(),
            lanes_of: chosen.iter().map(|&lane| vec![lane]).collect(),
            processor_of: vec![None; lanes.len()],
            topology,
            ranks_are_threads: lone_process && chosen.len() > 1,
        };
        let mut hosts = Names::default();
        let mut main_of_process = vec![None; lanes.len()];
        for (cell, members) in (0..).zip(chosen.chunk_by(|&a, &b| !lone_process && process(a) == process(b))) {
            for (position, &id) in members.iter().enumerate() {
                let processor = Some(layout.processors.len() as u32);
                layout.processor_of[id as usize] = processor;
                let lane = &lanes[id as usize];
                // The workers of a lone process are equals, and none of them speaks for it.
                if !lone_process || lane.kind == Kind::Main {
                    main_of_process[process(id) as usize].get_or_insert(layout.processors.len() as u32);
                }
                let before = position.checked_sub(1).map(|before| &lanes[members[before] as usize]);
                let kind = match lane.kind {
                    Kind::Main if before.is_some() => Kind::Worker,
                    Kind::Gpu
                        if lane.device.is_some()
                            && before
                                .is_some_and(|before| (before.kind, before.device) == (Kind::Gpu, lane.device)) =>
                    {
                        Kind::Stream
                    }
                    kind => kind,
                };
                layout.add(lane, cell, lane.rank.filter(|_| !lone_process).unwrap_or(cell), kind, &mut hosts);
            }
        }
        for lane in 0..lanes.len() as u32 {
            let speaker = &mut layout.processor_of[lane as usize];
            if let (None, Some(main)) = (*speaker, main_of_process[process(lane) as usize]) {
                *speaker = Some(main);
                layout.lanes_of[main as usize].push(lane);
            }
        }
        layout.hosts = hosts.into_list();
        Ok(Some(layout))
    }

    fn add(&mut self, lane: &Lane, cell: u32, rank: u32, kind: Kind, hosts: &mut Names) {
        self.names.push_str(&lane.name);
        self.processors.push(Processor {
            name_end: self.names.len() as u64,
            cell,
            rank,
            host: lane.host.as_ref().map_or(u32::MAX, |host| hosts.index_of(host)),
            kind: kind as u32,
            ..Processor::zeroed()
        });
    }

    /// The host of each rank.
    pub fn rank_hosts(&self) -> Vec<u32> {
        self.processors.chunk_by(|a, b| a.cell == b.cell).map(|rank| rank[0].host).collect()
    }
}

/// Whether the processes name no cells, or else one each and all of `shape`.
fn cells_fill(shape: &GridShape, chosen: &[u32], builder: &Builder) -> bool {
    let cell = |&lane: &u32| builder.lanes[lane as usize].cell;
    if chosen.iter().all(|lane| cell(lane).is_none()) {
        return true;
    }
    let placed: HashSet<_> = chosen.iter().map(|lane| (builder.process_of(*lane), cell(lane))).collect();
    let processes: HashSet<_> = placed.iter().map(|placed| placed.0).collect();
    let cells: HashSet<_> = placed.iter().filter_map(|placed| placed.1).filter(|&cell| cell < shape.cells()).collect();
    [placed.len(), processes.len(), cells.len()] == [shape.filled_cells() as usize; 3]
}

fn spans_of_streams(builder: &Builder) -> Result<HashMap<u32, usize>> {
    let mut spans = HashMap::<_, usize>::default();
    for (index, track) in (0..).zip(&builder.tracks) {
        if builder.lanes[track.lane.0 as usize].device.is_some() {
            *spans.entry(track.lane.0).or_default() += builder.states.len(index) / 2 + builder.whole_spans.len(index);
        }
    }
    Ok(builder.team.concat(spans)?.into_iter().collect())
}

/// The lanes with spans or a profile. In a trace with neither, those with anything else.
fn chosen_lanes(builder: &Builder) -> Result<Vec<u32>> {
    let all = || 0..builder.lanes.len() as u32;
    let with_spans = builder.tracks.iter().filter(|track| track.has_spans).map(|track| track.lane.0);
    let mut chosen = builder.team.concat(all().filter(|&lane| builder.profiles.len(lane) > 0).chain(with_spans))?;
    if chosen.is_empty() {
        let with_messages = all().filter(|&lane| builder.messages.iter().any(|spool| spool.len(lane) > 0));
        chosen = builder.team.concat(with_messages.chain(builder.series.iter().map(|series| series.lane.0)))?;
        let executes = |lane: &u32| builder.lanes[*lane as usize].kind != Kind::Helper;
        if chosen.iter().any(executes) {
            chosen.retain(executes);
        }
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}
