//! Turns locations into lanes, with their processes, ranks, hosts, GPUs and places on the grid.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::communicators::members;
use super::definitions::{Definitions, Location, MPI, Topology};
use crate::run::builder::{Builder, Lane, LaneId};
use crate::run::text::{rank_in, shortened};
use crate::run::{Band, GridShape, Kind, Result};

pub(super) struct Process {
    pub rank: u32,
    pub locations: Vec<(u64, LaneId)>,
}

pub(super) struct Processes {
    pub all: Vec<Process>,
    /// Indexes into `all`.
    pub of_location: HashMap<u64, u32>,
}

pub(super) fn add(definitions: &Definitions, builder: &mut Builder) -> Result<Processes> {
    let mut by_group: BTreeMap<u32, Vec<(u64, &Location)>> = BTreeMap::new();
    for (&id, location) in &definitions.locations {
        let accelerator = definitions.location_groups.get(&location.group).filter(|group| group.is_accelerator);
        let creator = accelerator.and_then(|group| group.creator).filter(|&creator| creator != u32::MAX);
        by_group.entry(creator.unwrap_or(location.group)).or_default().push((id, location));
    }
    let mpi_ranks: HashMap<_, _> = definitions.world(MPI).iter().zip(0..).collect();
    let mut processes = Processes { all: Vec::new(), of_location: HashMap::default() };
    for (index, (group, locations)) in (0..).zip(&by_group) {
        let group = definitions.location_groups.get(group);
        let name = shortened(group.map_or("", |group| definitions.text(group.name)), 200);
        let mpi_rank = locations.iter().find_map(|(id, _)| mpi_ranks.get(id).copied());
        let rank = mpi_rank.or_else(|| rank_in(&name)).unwrap_or(index);
        let host = group.and_then(|group| host_name(definitions, group.node));
        let common = Lane { name, rank: Some(rank), host, ..Lane::default() };
        let common = Lane { process: Some(builder.add_lane(common.clone())), ..common };

        let mut devices = HashMap::default();
        let is_only_thread = locations.iter().filter(|(_, location)| location.kind < 2).count() == 1;
        let lanes = locations.iter().map(|&(id, location)| {
            let own_name = shortened(definitions.text(location.name), 200);
            let mut lane = Lane { order: (!mpi_ranks.contains_key(&id)).into(), ..common.clone() };
            match location.kind {
                2 => {
                    let name = device_name(definitions, location);
                    let add = || builder.add_lane(Lane { name: name.clone(), ..common.clone() });
                    lane.device = Some(*devices.entry(name.clone()).or_insert_with(add));
                    (lane.kind, lane.gap) = (Kind::Gpu, Some(Band::Idle));
                }
                3 => lane.kind = Kind::Helper,
                _ => {}
            }
            if by_group.len() == 1 && !own_name.is_empty() {
                lane.name = own_name;
            } else if !(own_name.is_empty() || is_only_thread && location.kind < 2) {
                lane.name = format!("{}, {own_name}", lane.name);
            }
            processes.of_location.insert(id, index);
            (id, builder.add_lane(lane))
        });
        let process = Process { rank, locations: lanes.collect() };
        processes.all.push(process);
        builder.relieve()?;
    }
    place_on_grid(definitions, &processes, builder);
    Ok(processes)
}

/// The nearest node of the system tree that is a machine, or else the nearest. The root may be all machines.
fn host_name(definitions: &Definitions, node: u32) -> Option<String> {
    let upwards = || std::iter::successors(definitions.nodes.get(&node), |node| definitions.nodes.get(&node.parent));
    let is_host = |class: &str| ["node", "host"].iter().any(|host| class.eq_ignore_ascii_case(host));
    let host = upwards()
        .take(32)
        .find(|node| is_host(definitions.text(node.class)))
        .or(upwards().nth(1).and(upwards().next()))?;
    Some(shortened(definitions.text(host.name), 200)).filter(|name| !name.is_empty())
}

/// Score-P calls a stream `CUDA[DEVICE:STREAM]`, and since version 8 puts it into a group for its context.
fn device_name(definitions: &Definitions, stream: &Location) -> String {
    let bracketed = definitions.text(stream.name).split_once('[').and_then(|(_, rest)| rest.split_once(':'));
    let group = definitions.location_groups.get(&stream.group).filter(|group| group.is_accelerator);
    let name = bracketed.map(|(device, _)| format!("GPU {device}"));
    shortened(&name.unwrap_or_else(|| group.map_or("GPU", |group| definitions.text(group.name)).to_owned()), 200)
}

/// Of the topologies that hold each process once, takes the one with most axes.
fn place_on_grid(definitions: &Definitions, processes: &Processes, builder: &mut Builder) {
    let shape_of = |topology: &Topology| {
        let sizes = topology.dimensions.iter().map(|axis| definitions.dimension_sizes.get(axis).copied());
        let shape = GridShape::new(sizes.collect::<Option<_>>()?).ok()?;
        // Score-P adds this one to every run.
        let says_nothing = definitions.text(topology.name) == "Process x Thread";
        (!says_nothing && shape.cells() as usize == processes.all.len()).then_some(shape)
    };
    let fitting = definitions.topologies.iter().rev().filter_map(|(id, each)| Some((id, each, shape_of(each)?)));
    let Some((id, topology, shape)) =
        fitting.max_by_key(|(.., shape)| shape.sizes().iter().filter(|&&n| n > 1).count())
    else {
        return;
    };
    let group = definitions.communicators.get(&topology.communicator).map(|communicator| communicator.group);
    let ranks = group.map(|group| members(definitions, processes, group)).unwrap_or_default();
    for (rank, coordinates) in definitions.coordinates.get(id).into_iter().flatten() {
        let process = ranks.get(*rank as usize).copied().flatten().map(|process| &processes.all[process as usize]);
        for &(_, lane) in process.iter().flat_map(|process| &process.locations) {
            builder.lane_mut(lane).cell = shape.cell_at(coordinates);
        }
    }
    builder.set_topology(shape);
}
