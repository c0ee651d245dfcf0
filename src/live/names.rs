//! The call tree, and the other names that all ranks share.

use foldhash::HashMap;

use super::{Refusal, limits, make_room};
use crate::run::text::shortened;
use crate::run::{Band, BandRules, Interval};

const LONGEST_NAME: usize = 120;

/// What the user sees of a name.
pub(super) fn shown(name: &str) -> String {
    shortened(name.trim(), LONGEST_NAME)
}

/// Names of one sort, each kept once.
#[derive(Default)]
pub(super) struct Names {
    pub list: Vec<String>,
    indexes: HashMap<Box<str>, u32>,
}

impl Names {
    pub fn index_of(&mut self, name: &str, limit: usize, what: &str) -> Result<u32, Refusal> {
        if let Some(&index) = self.indexes.get(name) {
            return Ok(index);
        }
        make_room(self.list.len(), limit, what)?;
        self.list.push(shown(name));
        Ok(*self.indexes.entry(name.into()).or_insert(self.list.len() as u32 - 1))
    }
}

#[derive(Default)]
pub(super) struct CallTree {
    pub regions: Names,
    pub intervals: Vec<Interval>,
    by_path: HashMap<Box<str>, (u32, Band)>,
    rules: BandRules,
}

impl CallTree {
    /// The interval at the end of `path`, with the band that the rules give it, or else that of its caller.
    pub fn find(&mut self, path: &str) -> Result<(u32, Band), Refusal> {
        if let Some(&found) = self.by_path.get(path) {
            return Ok(found);
        }
        make_room(path.matches('/').count(), limits::DEPTH, "names in a path")?;
        let (caller, name) = match path.rsplit_once('/') {
            Some((callers, name)) if !callers.is_empty() && !name.is_empty() => (Some(self.find(callers)?), name),
            _ => (None, path),
        };
        make_room(self.intervals.len(), limits::INTERVALS, "intervals")?;
        let region = self.regions.index_of(name, limits::INTERVALS, "intervals")?;
        let band = self.rules.band_of(name, None).or(caller.map(|caller| caller.1)).unwrap_or(Band::Compute);
        self.intervals.push(Interval { parent: caller.map(|caller| caller.0), region });
        Ok(*self.by_path.entry(path.into()).or_insert((self.intervals.len() as u32 - 1, band)))
    }
}
