//! NCCL's kernels and Gloo's calls, matched across ranks.

use foldhash::{HashMap, HashSet};

use super::json;
use crate::run::builder::{Builder, CollectiveCall, LaneId, Place, RegionId, Renumbering};
use crate::run::text::whole_number;
use crate::run::{Direction, Result, TimeRange};

/// A process group: its name, and the text that lists its ranks.
type Group = (String, String);

struct Call {
    lane: LaneId,
    time: TimeRange,
    region: RegionId,
    group: usize,
    bytes: Option<u64>,
    sequence: Option<u64>,
    /// For a send or a receive, its other end.
    peer: Option<(Direction, u32)>,
    place: Place,
}

#[derive(Default)]
pub(super) struct Collectives {
    groups: HashMap<Group, usize>,
    calls: Vec<Call>,
}

pub(super) fn is_communication_kernel(name: &str) -> bool {
    ["nccl", "rccl", "msccl"].iter().any(|library| name.trim_start_matches("void ").starts_with(library))
}

impl Collectives {
    pub fn add(&mut self, lane: LaneId, time: TimeRange, region: RegionId, (name, args): (&[u8], &[u8]), place: Place) {
        let text = |key| json::member(args, key).map(|value| String::from_utf8_lossy(value).into_owned());
        let number = |key| whole_number(json::member(args, key)?);
        let end = |direction, key| Some((direction, u32::try_from(number(key)?).ok()?));
        let peer = end(Direction::Sent, "Dst Rank").or_else(|| end(Direction::Received, "Src Rank"));
        // With no peer these cannot be matched, and not all ranks of a group make them.
        let operation = text("Collective name").unwrap_or_else(|| String::from_utf8_lossy(name).into_owned());
        if peer.is_none() && ["send", "recv", "gloo:send", "gloo:recv"].contains(&&*operation) {
            return;
        }
        // Older traces name no group. Then all ranks are taken to make each kind of call in the same order.
        let kind = || operation.split(['(', '<']).next().unwrap_or_default().split("_RING").next().unwrap_or_default();
        let own_name = text("Process Group Name").map(|name| format!("process group {name}"));
        let group = (own_name.unwrap_or_else(|| kind().to_owned()), text("Process Group Ranks").unwrap_or_default());
        let next = self.groups.len();
        let group = *self.groups.entry(group).or_insert(next);
        let elements =
            number(if matches!(peer, Some((Direction::Received, _))) { "Out msg nelems" } else { "In msg nelems" });
        let bytes = elements.zip(text("dtype")).and_then(|(count, kind)| count.checked_mul(element_bytes(&kind)?));
        self.calls.push(Call { lane, time, region, group, bytes, sequence: number("Seq"), peer, place });
    }

    pub fn renumber(&mut self, moved: &Renumbering) {
        for Call { lane, region, place, .. } in &mut self.calls {
            (*lane, *region, *place) = (moved.lane(*lane), moved.region(*region), moved.place(*place));
        }
    }

    /// Lanes have their ranks by now.
    pub fn flush(mut self, builder: &mut Builder) -> Result<()> {
        let mut groups: Vec<_> = self.groups.into_iter().collect();
        groups.sort_unstable_by_key(|&(_, index)| index);
        // The numbers that all members of the team have for them.
        let mut numbers = HashMap::default();
        for group in builder.team().concat(groups.iter().map(|(group, _)| group.clone()))? {
            let next = numbers.len() as u64;
            numbers.entry(group).or_insert(next);
        }
        let groups: Vec<_> = groups.into_iter().map(|(group, _)| (numbers[&group], group)).collect();
        let mut communicators = vec![None; groups.len()];
        let present: HashSet<_> = self.calls.iter().filter_map(|call| builder.lane_mut(call.lane).rank).collect();
        let present: HashSet<_> = builder.team().concat(present)?.into_iter().collect();
        self.calls.sort_by_key(|call| call.time.from);
        for Call { lane, time, region, group, bytes, sequence, peer, place } in self.calls {
            let rank = builder.lane_mut(lane).rank.unwrap_or(0);
            let (number, (name, ranks)) = &groups[group];
            match peer {
                None => {
                    // PyTorch shortens a long list with `...`, which is then no JSON.
                    let add =
                        || builder.add_communicator_as(*number, name, serde_json::from_str(ranks).unwrap_or_default());
                    let (communicator, bytes) = (*communicators[group].get_or_insert_with(add), bytes.unwrap_or(0));
                    builder
                        .collective(lane, CollectiveCall { communicator, time, region, root: None, bytes, sequence });
                }
                Some((direction, peer)) if present.contains(&peer) => {
                    let (from, to, time) =
                        if direction == Direction::Sent { (rank, peer, time.from) } else { (peer, rank, time.to) };
                    let key = number << 48 ^ u64::from(from) << 24 ^ u64::from(to);
                    builder.message_end(direction, key, (lane, time), bytes, place);
                }
                Some(_) => builder.count_other_link(),
            }
        }
        Ok(())
    }
}

/// By the names of PyTorch's scalar types.
fn element_bytes(kind: &str) -> Option<u64> {
    Some(match kind {
        "Byte" | "Char" | "Bool" => 1,
        _ if kind.starts_with("Float8") => 1,
        "Half" | "BFloat16" | "Short" | "UInt16" => 2,
        "Float" | "Int" | "UInt32" | "ComplexHalf" => 4,
        "Double" | "Long" | "UInt64" | "ComplexFloat" => 8,
        "ComplexDouble" => 16,
        _ => return None,
    })
}
