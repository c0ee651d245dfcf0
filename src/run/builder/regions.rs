//! Named pieces of code, and what their time counts as.

use std::borrow::Cow;

use super::{Builder, Line};
use crate::run::band_rules::{is_collective, is_mpi_call};
use crate::run::{Band, RepairKind, Source};

/// A named piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegionId(pub(super) u32);

pub(super) struct Region {
    pub band: Option<Band>,
    pub is_collective: bool,
    pub communicates: bool,
    /// Whether its name says that it is computation, as in a trace that marks all of it.
    pub names_work: bool,
}

impl Builder {
    /// The region called `name`, whose band follows from that name.
    pub fn region(&mut self, name: &str) -> RegionId {
        self.region_in(name, None)
    }

    /// The region called `name`. If it is new, the format's own `band` goes before all rules but the user's.
    pub fn region_in(&mut self, name: &str, band: Option<Band>) -> RegionId {
        let index = self.region_names.index_of(name);
        if index as usize == self.regions.len() {
            let (is_stated, band) = (band.is_some(), self.rules.band_of(name, band));
            let names_work = band == Some(Band::Compute) && !is_stated;
            let communicates = matches!(band, Some(Band::Wait | Band::Transfer)) || is_mpi_call(name);
            self.regions.push(Region { band, is_collective: is_collective(name), communicates, names_work });
        }
        RegionId(index)
    }

    /// The region called `name`, if there is one already.
    pub fn known_region(&self, name: &str) -> Option<RegionId> {
        self.region_names.0.get(name).copied().map(RegionId)
    }

    /// Says where the code of `region` is. A line of 0 is unknown. The first word on a region holds.
    pub fn set_source(&mut self, region: RegionId, file: &str, line: u32, last_line: u32) {
        if !file.is_empty() {
            let known = |line: u32| (line > 0).then_some(line);
            let source = || Source { file: file.to_owned(), line: known(line), last_line: known(last_line) };
            self.sources.entry(region.0).or_insert_with(source);
        }
    }

    /// A name as text. Bytes that are not UTF-8 are replaced, which counts as a repair.
    pub fn text<'a>(&mut self, name: &'a [u8], line: Line) -> Cow<'a, str> {
        let text = String::from_utf8_lossy(name);
        if matches!(text, Cow::Owned(_)) {
            self.repair(RepairKind::BadText, line);
        }
        text
    }
}
