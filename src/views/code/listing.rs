//! One source file, with the time that was spent in each part of it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::library::{Line, end_of_block};
use crate::run::text::elided;
use crate::run::{BandTimes, Catalog, Result};
use crate::views::{Controls, Inputs};

/// If the costliest files are missing, so many are tried.
const MOST_TRIED: usize = 6;

/// Which part of the source is shown. What is left out follows the chosen interval, or else the time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bookmark {
    /// The file, as the trace names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The first line that is shown, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The interval that was chosen when those were set. Choosing another turns to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<u32>,
    /// A folder to look for sources in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
}

/// The lines of one region.
pub(super) struct Part {
    pub region: u32,
    /// Its costliest interval.
    pub interval: u32,
    /// Counted from 0.
    pub lines: RangeInclusive<usize>,
}

/// The time of a part: with its callees, and without those that are other parts.
#[derive(Clone, Copy, Default)]
pub(super) struct PartTime {
    pub all: BandTimes,
    pub own: i64,
}

pub(super) struct Listing {
    pub file: String,
    /// Every file that has time, the costliest first.
    pub files: Vec<String>,
    pub lines: Arc<[Line]>,
    /// Why there are no lines.
    pub missing: Vec<String>,
    /// Outer ones first.
    pub parts: Vec<Part>,
    /// Their mean times over the processors shown.
    pub times: Vec<PartTime>,
    /// For each line, the index of its innermost part.
    pub owners: Vec<Option<usize>>,
    /// The part of the chosen interval, or else the blamed or the costliest one.
    pub focus: Option<usize>,
    bookmark: Bookmark,
}

/// The region nearest to `interval`, going out, whose line is known.
pub fn region_with_line(catalog: &Catalog, interval: u32) -> Option<u32> {
    let mut regions = catalog.path_out(interval).map(|each| catalog.intervals[each as usize].region);
    regions.find(|region| catalog.sources.get(region).is_some_and(|source| source.line.is_some()))
}

/// For each interval, the `key` of the nearest one that has any, going out.
fn nearest<K: Copy>(catalog: &Catalog, key: impl Fn(u32) -> Option<K>) -> Vec<Option<K>> {
    let mut keys: Vec<Option<K>> = Vec::with_capacity(catalog.intervals.len());
    for interval in &catalog.intervals {
        keys.push(key(interval.region).or_else(|| keys[interval.parent? as usize]));
    }
    keys
}

impl Listing {
    /// `own` is the time of each interval without callees.
    pub fn open(inputs: &Inputs<'_>, bookmark: &Bookmark, blamed: Option<u32>, own: &[BandTimes]) -> Result<Self> {
        let (subject, catalog, chosen) = (inputs.subject, inputs.subject.run.catalog(), inputs.moment.interval);
        let mut bookmark = bookmark.clone();
        if bookmark.interval != chosen {
            (bookmark.file, bookmark.line, bookmark.interval) = (None, None, chosen);
        }
        let file_of = |region: u32| {
            catalog.sources.get(&region).filter(|source| source.line.is_some()).map(|source| &source.file)
        };
        let mut costs: BTreeMap<&String, i64> = BTreeMap::new();
        for (file, time) in nearest(catalog, file_of).into_iter().zip(own) {
            if let Some(file) = file {
                *costs.entry(file).or_default() += time.total() / 1024;
            }
        }
        let mut files: Vec<_> = costs.keys().map(|&file| file.clone()).collect();
        files.sort_by_key(|file| std::cmp::Reverse(costs[file]));

        let wanted = chosen.or(blamed).and_then(|interval| region_with_line(catalog, interval));
        let named = bookmark.file.as_ref().or(wanted.filter(|_| chosen.is_some()).and_then(file_of));
        let find = |file: &String| subject.library.find(file, bookmark.folder.as_deref());
        let mut likely = wanted.and_then(file_of).into_iter().chain(&files).take(MOST_TRIED).peekable();
        let first = likely.peek().copied();
        let file = named
            .or_else(|| likely.find(|file| find(file).is_ok_and(|found| found.is_ok())))
            .or(first)
            .cloned()
            .unwrap_or_default();
        let (lines, missing) =
            find(&file)?.map_or_else(|missing| (Arc::default(), missing), |lines| (lines, Vec::new()));

        let mut costliest: BTreeMap<u32, (i64, u32)> = BTreeMap::new();
        for (index, (interval, time)) in (0..).zip(catalog.intervals.iter().zip(inclusive(catalog, own))) {
            if file_of(interval.region) == Some(&file) {
                let best = costliest.entry(interval.region).or_default();
                *best = (time.total(), index).max(*best);
            }
        }
        let part = |(region, (_, interval)): (u32, (i64, u32))| {
            let source = &catalog.sources[&region];
            let first = (source.line? as usize).checked_sub(1).filter(|&first| first < lines.len())?;
            let last =
                source.last_line.map_or_else(|| end_of_block(&lines, first), |last| (last as usize).saturating_sub(1));
            Some(Part { region, interval, lines: first..=last.clamp(first, lines.len() - 1) })
        };
        let mut parts: Vec<_> = costliest.into_iter().filter_map(part).collect();
        parts.sort_by_key(|part| (std::cmp::Reverse(part.lines.end() - part.lines.start()), part.interval));
        let mut owners = vec![None; lines.len()];
        for (index, part) in parts.iter().enumerate() {
            owners[part.lines.clone()].fill(Some(index));
        }
        let mut listing = Self { file, files, lines, missing, parts, times: Vec::new(), owners, focus: None, bookmark };
        listing.times = listing.part_times(catalog, own);
        let costliest = (0..listing.parts.len()).max_by_key(|&index| listing.times[index].own);
        listing.focus = listing.parts.iter().position(|part| Some(part.region) == wanted).or(costliest);
        Ok(listing)
    }

    /// The time of each part, from that of each interval without callees.
    pub fn part_times(&self, catalog: &Catalog, own: &[BandTimes]) -> Vec<PartTime> {
        let part_of: BTreeMap<_, _> = self.parts.iter().enumerate().map(|(index, part)| (part.region, index)).collect();
        let (mut times, all) = (vec![PartTime::default(); self.parts.len()], inclusive(catalog, own));
        for (index, part) in (0..).zip(nearest(catalog, |region| part_of.get(&region).copied())) {
            let Some(part) = part else { continue };
            times[part].own = times[part].own.saturating_add(own[index as usize].total());
            // Time inside a recursive call counts once.
            let is_part = |interval: u32| catalog.intervals[interval as usize].region == self.parts[part].region;
            if is_part(index) && !catalog.path_out(index).skip(1).any(is_part) {
                times[part].all += all[index as usize];
            }
        }
        times
    }

    /// The lines on a page of `rows`.
    pub fn page(&self, rows: usize) -> std::ops::Range<usize> {
        let around = self.focus.map_or(0, |focus| {
            let lines = &self.parts[focus].lines;
            lines.start().saturating_sub((rows.saturating_sub(lines.end() - lines.start()) / 2).max(2))
        });
        let first =
            self.bookmark.line.map_or(around, |line| line.saturating_sub(1)).min(self.lines.len().saturating_sub(rows));
        first..self.lines.len().min(first + rows)
    }

    /// A bookmark at the line with this index, while `interval` is chosen.
    pub fn at(&self, line: usize, interval: Option<u32>) -> Bookmark {
        Bookmark { file: Some(self.file.clone()), line: Some(line + 1), interval, ..self.bookmark.clone() }
    }

    /// A bookmark on `file`.
    pub fn on(&self, file: &str) -> Bookmark {
        Bookmark { file: Some(file.to_owned()), line: None, ..self.bookmark.clone() }
    }
}

fn inclusive(catalog: &Catalog, own: &[BandTimes]) -> Vec<BandTimes> {
    let mut all = own.to_vec();
    for (index, interval) in catalog.intervals.iter().enumerate().rev() {
        let time = all[index];
        interval.parent.into_iter().for_each(|parent| all[parent as usize] += time);
    }
    all
}

/// The last part of a path.
pub(super) fn brief(file: &str) -> String {
    elided(file.rsplit(['/', '\\']).next().unwrap_or(file), 32)
}

impl Bookmark {
    pub(super) fn offer(&mut self, controls: &mut dyn Controls) {
        let shown = self.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default();
        controls.type_in("Sources in", &shown, "a folder", &mut |text| {
            let folder = Some(PathBuf::from(text.trim())).filter(|_| !text.trim().is_empty());
            if folder.as_ref().is_some_and(|folder| !folder.is_dir()) {
                return Err("there is no such folder".to_owned());
            }
            self.folder = folder;
            Ok(())
        });
    }
}
