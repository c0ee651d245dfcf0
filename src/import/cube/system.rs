//! The system tree: hosts, their processes, and the threads and GPU streams of those.

use foldhash::HashMap;

use super::anchor::{Anchor, CREATOR, Element, Tag};
use super::topology;
use crate::run::builder::{Builder, Lane, LaneId};
use crate::run::text::shortened;
use crate::run::{Error, Kind, Result};

/// How many levels of the machine a host's name may take in, and how far above a group its host may be.
const MOST_LEVELS: usize = 5;

/// The lane of each location that executes, in the order of their ids.
pub(super) fn lanes(anchor: &Anchor, builder: &mut Builder) -> Result<Vec<Option<LaneId>>> {
    let (groups, locations) = (&anchor[Tag::Group], &anchor[Tag::Location]);
    if locations.is_empty() {
        return Err(Error::Invalid("it lists no location".to_owned()));
    }
    let hosts: Vec<_> = groups.iter().map(|group| host_of(&anchor[Tag::SystemNode], group)).collect();
    let host_names = host_names(&anchor[Tag::SystemNode], &hosts);
    let owners = owners(groups, &hosts);
    let cells = topology::cells(anchor, &owners, builder);
    let add_group = |group: &Element| builder.add_lane(Lane { name: group.get("name").to_owned(), ..Lane::default() });
    let group_lanes: Vec<_> = groups.iter().map(add_group).collect();
    let mut sizes = vec![0_usize; groups.len()];
    for group in locations.iter().filter_map(|location| location.parent) {
        sizes[group] += 1;
    }

    let mut lanes = vec![None; locations.len()];
    let mut devices = HashMap::default();
    for location in locations {
        let group = location.parent.ok_or_else(|| location.fault("a location is in no group"))?;
        let slot = location.number("id").and_then(|id: usize| lanes.get_mut(id)).filter(|slot| slot.is_none());
        let slot = slot.ok_or_else(|| location.fault("the ids of the locations do not count from 0"))?;
        let (owner, name) = (owners[group], location.get("name"));
        let kind = match location.get("type") {
            "metric" => continue,
            "gpu" | "accelerator" | "accelerator stream" => Kind::Gpu,
            _ => Kind::Main,
        };
        // Where streams lie in their process's own group, they are named as in `CUDA[0:7]`, by device and stream.
        let device = (kind == Kind::Gpu).then(|| match name.split_once(':').filter(|_| owner == group) {
            Some((device, _)) => *devices
                .entry((group, device))
                .or_insert_with(|| builder.add_lane(Lane { name: device.replace('[', " "), ..Lane::default() })),
            None => group_lanes[group],
        });
        let process_name = name_of(&groups[owner]);
        *slot = Some(builder.add_lane(Lane {
            name: if sizes[group] == 1 && kind == Kind::Main {
                process_name
            } else {
                format!("{process_name}, {name}")
            },
            process: Some(group_lanes[owner]),
            device,
            rank: groups[owner].number("rank"),
            cell: cells.get(&owner).copied(),
            order: location.number("rank").unwrap_or(0),
            host: hosts[group].map(|host| host_names[&host].clone()),
            kind,
            ..Lane::default()
        }));
    }
    builder.relieve()?;
    Ok(lanes)
}

/// It is kept short, as every location below the element repeats it.
fn name_of(element: &Element) -> String {
    shortened(element.get("name"), 100)
}

fn ancestors(nodes: &[Element], first: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(first, |&node| nodes[node].parent).take(MOST_LEVELS)
}

/// The nearest system node above `group` that is a "node", as sockets and devices may lie between.
fn host_of(nodes: &[Element], group: &Element) -> Option<usize> {
    ancestors(nodes, group.parent).find(|&node| nodes[node].get("class") == "node").or(group.parent)
}

/// The name of each host. If two have the same, all are named by their place in the machine.
fn host_names(nodes: &[Element], hosts: &[Option<usize>]) -> HashMap<usize, String> {
    let plain = |host: usize| name_of(&nodes[host]).trim_start_matches("node ").to_owned();
    let mut names: HashMap<_, _> = hosts.iter().flatten().map(|&host| (host, plain(host))).collect();
    if names.values().collect::<foldhash::HashSet<_>>().len() < names.len() {
        for (&host, name) in &mut names {
            let below_machine =
                ancestors(nodes, Some(host)).filter(|&node| node == host || nodes[node].parent.is_some());
            let mut levels: Vec<_> = below_machine.map(|node| name_of(&nodes[node])).collect();
            levels.reverse();
            *name = levels.join(", ");
        }
    }
    names
}

/// For each group, the process that it is or works for. GPUs that name none go to their host's processes in turn.
fn owners(groups: &[Element], hosts: &[Option<usize>]) -> Vec<usize> {
    let is_gpu = |group: &Element| group.get("type") == "accelerator";
    let (mut by_name, mut by_host) = (HashMap::default(), HashMap::<_, (Vec<usize>, usize)>::default());
    for (index, group) in groups.iter().enumerate().filter(|(_, group)| ["process", ""].contains(&group.get("type"))) {
        by_name.insert(group.get("name"), index);
        by_host.entry(hosts[index]).or_default().0.push(index);
    }
    let owner = |(index, group): (usize, &Element)| {
        let in_turn = || {
            let (processes, turn) = by_host.get_mut(&hosts[index])?;
            *turn += 1;
            Some(processes[(*turn - 1) % processes.len()])
        };
        is_gpu(group).then(|| by_name.get(group.get(CREATOR)).copied().or_else(in_turn)).flatten().unwrap_or(index)
    };
    groups.iter().enumerate().map(owner).collect()
}
