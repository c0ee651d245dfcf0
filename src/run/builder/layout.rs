//! Decides which lanes are processors, in what order, and which of them share a cell.

use bytemuck::Zeroable;

use super::{Builder, Lane, Names};
use crate::run::{Kind, Processor};

pub(super) struct Layout {
    /// Their totals are still to be filled in.
    pub processors: Vec<Processor>,
    pub names: String,
    pub hosts: Vec<String>,
    /// For each processor, its own lane, then the other lanes that it speaks for.
    pub lanes_of: Vec<Vec<u32>>,
    /// For each lane, the processor that speaks for it.
    pub processor_of: Vec<Option<u32>>,
}

impl Layout {
    /// `None` if no lane holds anything to show.
    pub fn of(builder: &Builder) -> Option<Self> {
        let lanes = &builder.lanes;
        let process = |lane: u32| lanes[lane as usize].process.map_or(lane, |process| process.0);
        let mut chosen = chosen_lanes(builder);
        chosen.sort_by_key(|&id| {
            let (lane, process) = (&lanes[id as usize], process(id));
            (lane.rank.unwrap_or(u32::MAX), lanes[process as usize].kind, process, lane.kind)
        });
        // The threads of a lone process are what there is to compare, so each gets a cell.
        let lone_process = process(*chosen.first()?) == process(*chosen.last()?);

        let mut layout = Self {
            processors: Vec::with_capacity(chosen.len()),
            names: String::new(),
            hosts: Vec::new(),
            lanes_of: chosen.iter().map(|&lane| vec![lane]).collect(),
            processor_of: vec![None; lanes.len()],
        };
        let mut hosts = Names::default();
        let mut main_of_process = vec![None; lanes.len()];
        for (cell, members) in (0..).zip(chosen.chunk_by(|&a, &b| !lone_process && process(a) == process(b))) {
            for (position, &id) in members.iter().enumerate() {
                let processor = Some(layout.processors.len() as u32);
                layout.processor_of[id as usize] = processor;
                if position == 0 && !lone_process {
                    main_of_process[process(id) as usize] = processor;
                }
                let lane = &lanes[id as usize];
                let rank = lane.rank.filter(|_| !lone_process).unwrap_or(cell);
                layout.add(lane, cell, rank, position == 0, &mut hosts);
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
        Some(layout)
    }

    fn add(&mut self, lane: &Lane, cell: u32, rank: u32, leads: bool, hosts: &mut Names) {
        let kind = if lane.kind == Kind::Main && !leads { Kind::Worker } else { lane.kind };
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

/// The lanes with spans or a profile. In a trace with neither, those with anything else.
fn chosen_lanes(builder: &Builder) -> Vec<u32> {
    let all = || 0..builder.lanes.len() as u32;
    let mut shows: Vec<_> = all().map(|lane| builder.profiles.len(lane) > 0).collect();
    for track in &builder.tracks {
        shows[track.lane.0 as usize] |= track.has_spans;
    }
    if !shows.contains(&true) {
        shows = all().map(|lane| builder.messages.iter().any(|spool| spool.len(lane) > 0)).collect();
        for (lane, _) in &builder.series {
            shows[lane.0 as usize] = true;
        }
        let executes = |lane: u32| builder.lanes[lane as usize].kind != Kind::Helper;
        if all().any(|lane| shows[lane as usize] && executes(lane)) {
            return all().filter(|&lane| shows[lane as usize] && executes(lane)).collect();
        }
    }
    all().filter(|&lane| shows[lane as usize]).collect()
}
