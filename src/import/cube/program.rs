//! Regions and the call tree.

use foldhash::HashMap;

use super::anchor::{Anchor, Element, Tag};
use super::metrics::Layout;
use crate::import::roles;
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

fn band_of(region: &Element, is_root: bool) -> Option<Band> {
    let role = region.get("role").replace('_', " ").replace("untied task", "task untied");
    match region.get("paradigm") {
        "io" => Some(Band::Io),
        // At the top it only holds the program, or its threads or tasks.
        "measurement" if !is_root => Some(Band::System),
        _ if role == "artificial" && region.get("name").ends_with("IDLE") => Some(Band::Idle),
        paradigm => roles::band(|_, name| name == role, paradigm == "mpi"),
    }
}
