//! Which process a rank of a communicator is.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::definitions::Definitions;
use super::lanes::Processes;
use crate::run::builder::{Builder, CommunicatorId};

const MEMBERS: u8 = 5;
const SELF: u8 = 6;

/// The process of each member of `group`.
pub(super) fn members(definitions: &Definitions, processes: &Processes, group: u32) -> Vec<Option<u32>> {
    let Some(group) = definitions.groups.get(&group) else { return Vec::new() };
    let world = definitions.world(group.paradigm);
    let location = |member| if group.kind == MEMBERS { world.get(member as usize).copied() } else { Some(member) };
    group.members.iter().map(|&member| processes.of_location.get(&location(member)?).copied()).collect()
}

struct Resolved {
    /// The processes that the ranks in events stand for.
    peers: Vec<Option<u32>>,
    /// For an inter-communicator: the first side's members, and their peers on the other.
    other_side: Option<(HashSet<u32>, Vec<Option<u32>>)>,
    is_self: bool,
}

impl Resolved {
    #[cold]
    fn of(id: u32, definitions: &Definitions, processes: &Processes) -> Option<Self> {
        let communicator = definitions.communicators.get(&id)?;
        let peers_in = |id: u32| match definitions.groups.get(&id).filter(|group| group.has_global_ranks) {
            Some(group) => {
                definitions.world(group.paradigm).iter().map(|at| processes.of_location.get(at).copied()).collect()
            }
            None => members(definitions, processes, id),
        };
        let first_side = || members(definitions, processes, communicator.group).into_iter().flatten().collect();
        Some(Self {
            peers: peers_in(communicator.group),
            other_side: communicator.second_group.map(|group| (first_side(), peers_in(group))),
            is_self: definitions.groups.get(&communicator.group)?.kind == SELF,
        })
    }
}

pub(super) struct Communicators<'a> {
    definitions: &'a Definitions,
    processes: &'a Processes,
    resolved: HashMap<u32, Resolved>,
    /// By communicator and, for one that each process has to itself, by process.
    added: HashMap<(u32, Option<u32>), CommunicatorId>,
}

impl<'a> Communicators<'a> {
    pub fn new(definitions: &'a Definitions, processes: &'a Processes) -> Self {
        Self { definitions, processes, resolved: HashMap::default(), added: HashMap::default() }
    }

    #[inline]
    fn resolve(&mut self, id: u32) -> Option<&Resolved> {
        let Self { definitions, processes, .. } = *self;
        match self.resolved.entry(id) {
            Entry::Occupied(known) => Some(known.into_mut()),
            Entry::Vacant(free) => Some(free.insert(Resolved::of(id, definitions, processes)?)),
        }
    }

    /// The process that `caller` means by `rank`.
    #[inline]
    pub fn peer(&mut self, communicator: u32, rank: u32, caller: u32) -> Option<u32> {
        let peers = match self.resolve(communicator)? {
            Resolved { is_self: true, .. } => return Some(caller),
            Resolved { other_side: Some((first_side, peers)), .. } if first_side.contains(&caller) => peers,
            Resolved { peers, .. } => peers,
        };
        *peers.get(rank as usize)?
    }

    /// The communicator as the run knows it, which it does from its first collective on.
    pub fn in_run(&mut self, id: u32, caller: u32, builder: &mut Builder) -> Option<CommunicatorId> {
        let Self { definitions, processes, .. } = *self;
        let alone = self.resolve(id)?.is_self.then_some(caller);
        let communicator = definitions.communicators.get(&id)?;
        Some(*self.added.entry((id, alone)).or_insert_with(|| {
            let groups = [communicator.group].into_iter().chain(communicator.second_group);
            let all = groups.flat_map(|group| members(definitions, processes, group)).flatten().chain(alone);
            let ranks = all.map(|process| processes.all[process as usize].rank).collect();
            let key = u64::from(id) << 32 | u64::from(alone.unwrap_or(u32::MAX));
            builder.add_communicator_as(key, definitions.text(communicator.name), ranks)
        }))
    }
}
