//! Makes lanes and regions of the names in rows, and of the names of files.

use foldhash::{HashMap, HashSet};

use crate::import::trace::plain_name;
use crate::run::builder::{Builder, Lane, LaneId, Line, RegionId, TrackId};
use crate::run::{Band, RepairKind};

/// The cells that say where a timer ran. Each is empty if there is no such column.
pub(super) struct Place<'a> {
    pub rank: &'a str,
    pub thread: &'a str,
    pub host: &'a str,
    /// Whether the same `rank` on another host is another process.
    pub is_per_host: bool,
}

/// A name as its words and the number that ends it, so that `worker-2` comes before `worker-10`.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Id {
    words: String,
    number: Option<u64>,
}

impl Id {
    fn of(name: &str) -> Self {
        // Libraries for tables write whole numbers as `3.0`, and spreadsheets as `3,00`.
        let is_whole = |(whole, zeros): &(&str, &str)| {
            whole.parse::<u64>().is_ok() && zeros.len() < 3 && zeros.trim_matches('0').is_empty()
        };
        let name = name.split_once(['.', ',']).filter(is_whole).map_or(name, |(whole, _)| whole);
        let words = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let number = name[words.len()..].parse().ok();
        Self { words: if number.is_some() { words } else { name }.to_owned(), number }
    }

    /// The name as given, or a bare number after `noun`.
    fn name(&self, given: &str, noun: &str) -> String {
        self.number
            .filter(|_| self.words.is_empty())
            .map_or_else(|| given.to_owned(), |number| format!("{noun} {number}"))
    }
}

#[derive(Default)]
struct Process {
    lanes: Vec<LaneId>,
    tracks: HashMap<Id, TrackId>,
}

/// The names in all files of a run.
#[derive(Default)]
pub(super) struct Names {
    /// By host, if that tells them apart, and rank.
    processes: HashMap<(Id, Id), Process>,
    /// The band that each name first came with.
    bands: HashMap<String, Option<Band>>,
}

impl Names {
    pub fn track(&mut self, place: &Place<'_>, builder: &mut Builder) -> TrackId {
        let (rank, thread) = (Id::of(place.rank), Id::of(place.thread));
        let host = Id::of(if place.is_per_host { place.host } else { "" });
        let Process { lanes, tracks } = self.processes.entry((host, rank.clone())).or_default();
        *tracks.entry(thread).or_insert_with_key(|thread| {
            let name = format!("{} {}", rank.name(place.rank, "rank"), thread.name(place.thread, "thread"));
            let lane = builder.add_lane(Lane {
                name: name.trim().to_owned(),
                process: lanes.first().copied(),
                order: thread.number.map_or(-1, |number| number.try_into().unwrap_or(i64::MAX)),
                host: (!place.host.is_empty()).then(|| place.host.to_owned()),
                ..Lane::default()
            });
            lanes.push(lane);
            builder.add_track(lane)
        })
    }

    /// A region has one band, so a name that comes with a second makes a second region.
    pub fn region(&mut self, name: &str, band_name: &str, line: Line, builder: &mut Builder) -> RegionId {
        let name = if name.is_empty() { "unnamed" } else { name };
        let band = Band::ALL.into_iter().find(|band| band_name.replace('/', "").eq_ignore_ascii_case(band.name()));
        if band.is_none() && !band_name.is_empty() {
            builder.repair(RepairKind::UnknownBand, line);
        }
        match (band, *self.bands.entry(name.to_owned()).or_insert(band)) {
            (Some(own), first) if first != band => builder.region_in(&format!("{name} ({})", own.name()), band),
            _ => builder.region_in(name, band),
        }
    }

    /// Processes keep their own numbers if each has one to itself, and else count in the order of their names.
    pub fn number_ranks(self, builder: &mut Builder) {
        let mut processes: Vec<_> = self.processes.into_iter().collect();
        processes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let own_number = |rank: &Id| u32::try_from(rank.number?).ok();
        let numbers: HashSet<_> = processes.iter().filter_map(|((_, rank), _)| own_number(rank)).collect();
        for (place, ((_, rank), process)) in (0..).zip(&processes) {
            let number = own_number(rank).filter(|_| numbers.len() == processes.len()).unwrap_or(place);
            for &lane in &process.lanes {
                builder.lane_mut(lane).rank = Some(number);
            }
        }
    }
}

/// The rank of each of several files, for rows that give none: the part in which the names differ.
pub(super) fn ranks_of_files(names: &[String]) -> Vec<String> {
    let parts = |name| {
        let runs = plain_name(name).as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.collect::<Vec<_>>()
    };
    let all: Vec<_> = names.iter().map(|name| parts(name)).collect();
    let [first, _, ..] = &all[..] else { return Vec::new() };
    let shortest = all.iter().map(Vec::len).min().unwrap_or(0);
    let before = (0..shortest - 1).take_while(|&at| all.iter().all(|name| name[at] == first[at])).count();
    let is_shared = |back: &usize| all.iter().all(|name| name[name.len() - back] == first[first.len() - back]);
    let after = (1..shortest - before).take_while(is_shared).count();
    all.iter().map(|name| String::from_utf8_lossy(&name[before..name.len() - after].concat()).into_owned()).collect()
}
