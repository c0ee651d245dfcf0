//! Regions, which join the run when they are first entered: most that Score-P defines never are.

use foldhash::HashMap;

use super::definitions::{Definitions, MPI, Region};
use crate::run::builder::{Builder, Line, RegionId};
use crate::run::{Band, RepairKind};

#[derive(Default)]
pub(super) struct Regions(HashMap<u32, RegionId>);

impl Regions {
    #[inline(always)]
    pub fn get(&mut self, id: u32, definitions: &Definitions, place: Line, builder: &mut Builder) -> RegionId {
        self.0.get(&id).copied().unwrap_or_else(|| *self.0.entry(id).or_insert(add(id, definitions, place, builder)))
    }
}

#[cold]
fn add(id: u32, definitions: &Definitions, place: Line, builder: &mut Builder) -> RegionId {
    let Some(region) = definitions.regions.get(&id) else {
        builder.repair(RepairKind::Undeclared, place);
        return builder.region(&format!("region {id}"));
    };
    let added = builder.region_in(definitions.text(region.name), band(region));
    let [line, last_line] = region.lines.map(|line| if line == u32::MAX { 0 } else { line });
    // With no line, the file is a word such as `MPI`.
    if line > 0 {
        builder.set_source(added, definitions.text(region.file), line, last_line);
    }
    added
}

/// The band that the role of a region tells. MPI's names tell more than its roles.
fn band(region: &Region) -> Option<Band> {
    const CRITICAL: u8 = 12;
    const CRITICAL_BODY: u8 = 13;
    const BARRIER: u8 = 15;
    const IMPLICIT_BARRIER: u8 = 16;
    const ORDERED: u8 = 18;
    const ORDERED_BODY: u8 = 19;
    const TASK: u8 = 20;
    const TASK_CREATE: u8 = 21;
    const TASK_WAIT: u8 = 22;
    const ONE_TO_ALL: u8 = 23;
    const OTHER_COLLECTIVE: u8 = 26;
    const FILE_IO: u8 = 27;
    const POINT_TO_POINT: u8 = 28;
    const DATA_TRANSFER: u8 = 30;
    const THREAD_CREATE: u8 = 32;
    const THREAD_WAIT: u8 = 33;
    const UNTIED_TASK: u8 = 34;
    const FILE_METADATA: u8 = 38;
    match region.role {
        FILE_IO | FILE_METADATA => Some(Band::Io),
        _ if region.paradigm == MPI => None,
        CRITICAL | BARRIER | IMPLICIT_BARRIER | ORDERED | TASK_WAIT | THREAD_WAIT | ONE_TO_ALL..=OTHER_COLLECTIVE => {
            Some(Band::Wait)
        }
        // These run inside the waits above, and would otherwise take their band.
        CRITICAL_BODY | ORDERED_BODY | TASK | UNTIED_TASK => Some(Band::Compute),
        TASK_CREATE | THREAD_CREATE => Some(Band::System),
        POINT_TO_POINT..=DATA_TRANSFER => Some(Band::Transfer),
        _ => None,
    }
}
