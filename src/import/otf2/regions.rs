//! Regions, which join the run when they are first entered: most that Score-P defines never are.

use foldhash::HashMap;

use super::definitions::{Definitions, MPI};
use crate::import::roles;
use crate::run::RepairKind;
use crate::run::builder::{Builder, Line, RegionId};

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
    let band = roles::band(|number, _| number == region.role, region.paradigm == MPI);
    let added = builder.region_in(definitions.text(region.name), band);
    let [line, last_line] = region.lines.map(|line| if line == u32::MAX { 0 } else { line });
    // With no line, the file is a word such as `MPI`.
    if line > 0 {
        builder.set_source(added, definitions.text(region.file), line, last_line);
    }
    added
}
