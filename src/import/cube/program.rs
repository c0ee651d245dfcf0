//! Regions and the call tree.

use foldhash::HashMap;

use super::anchor::{Anchor, Element, Tag};
use super::metrics::Layout;
use crate::run::builder::{Builder, IntervalId};
use crate::run::{Band, RepairKind, Result};

pub(super) struct Node {
    pub interval: IntervalId,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
}

pub(super) struct Program {
    /// In depth-first order.
    pub nodes: Vec<Node>,
    /// The nodes in the order of the rows of each layout.
    orders: [Vec<usize>; 3],
}

impl Program {
    pub fn of(anchor: &Anchor, builder: &mut Builder) -> Result<Self> {
        let regions: HashMap<_, _> = anchor[Tag::Region].iter().map(|region| (region.get("id"), region)).collect();
        let paths = &anchor[Tag::CallPath];
        let (mut nodes, mut called): (Vec<Node>, _) = (Vec::new(), HashMap::default());
        for (index, path) in paths.iter().enumerate() {
            let callee = path.get("calleeId");
            let region = *called.entry(callee).or_insert_with(|| {
                let Some(defined) = regions.get(callee) else {
                    builder.repair(RepairKind::Undeclared, path.line);
                    return builder.region(&format!("region {callee}"));
                };
                let region = builder.region_in(defined.get("name"), band_of(defined, path.parent.is_none()));
                let [line, last_line] = ["begin", "end"].map(|key| defined.number(key).unwrap_or(0));
                builder.set_source(region, defined.get("mod"), line, last_line);
                region
            });
            let interval = builder.interval(path.parent.map(|parent| nodes[parent].interval), region);
            if let Some(parent) = path.parent {
                nodes[parent].children.push(index);
            }
            nodes.push(Node { interval, parent: path.parent, children: Vec::new() });
        }
        builder.relieve()?;
        let depth_first: Vec<_> = (0..nodes.len()).collect();
        let by_family = nodes.iter().enumerate().flat_map(|(index, node)| {
            node.parent.is_none().then_some(index).into_iter().chain(node.children.iter().copied())
        });
        let mut by_id = depth_first.clone();
        by_id.sort_by_cached_key(|&index| paths[index].number::<u64>("id"));
        Ok(Self { orders: [depth_first, by_family.collect(), by_id], nodes })
    }

    pub fn order(&self, layout: Layout) -> &[usize] {
        &self.orders[layout as usize]
    }
}

/// The band that a region's paradigm and role imply. MPI calls are told apart better by their names.
fn band_of(region: &Element, is_root: bool) -> Option<Band> {
    let (name, role) = (region.get("name"), region.get("role").replace('_', " "));
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    Some(match (region.get("paradigm"), &*role) {
        (_, "file io" | "file io metadata") | ("io", _) => Band::Io,
        ("mpi", _) => return None,
        // At the top it only holds the program, or its threads or tasks.
        ("measurement", _) if !is_root => Band::System,
        (_, "task create" | "thread create") => Band::System,
        (
            _,
            "barrier" | "implicit barrier" | "task wait" | "thread wait" | "critical" | "ordered" | "one2all"
            | "all2one" | "all2all" | "other collective",
        ) => Band::Wait,
        // These run inside those that wait.
        (_, "task" | "untied task" | "task untied" | "critical sblock" | "ordered sblock") => Band::Compute,
        (_, "data transfer" | "rma" | "point2point") => Band::Transfer,
        ("openmp" | "pthread", _)
            if has(&["omp_set_", "mutex_lock", "cond_wait", "cond_timedwait", "pthread_join"]) =>
        {
            Band::Wait
        }
        ("cuda" | "hip" | "opencl", _) if has(&["Synchronize", "clFinish", "clWaitForEvents"]) => Band::Wait,
        ("cuda" | "hip" | "opencl", _) if has(&["Memcpy", "ReadBuffer", "WriteBuffer"]) => Band::Transfer,
        (_, "artificial") if name.ends_with("IDLE") => Band::Idle,
        _ => return None,
    })
}
