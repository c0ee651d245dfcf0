//! Makes lanes and regions of the names in rows, and of the names of files.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::run::builder::{Builder, Lane, LaneId, Line, RegionId, TrackId};
use crate::run::{Band, Error, RepairKind, Result};

/// The cells that say where a timer ran. Each is empty if there is no such column.
pub(super) struct Place<'a> {
    pub rank: &'a str,
    pub thread: &'a str,
    pub host: &'a str,
}

/// A name as its words and the number that ends it, so that `worker-2` comes before `worker-10`.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
struct Id {
    words: String,
    number: Option<u64>,
}

impl Id {
    fn of(name: &str) -> Self {
        let narrow = |letter| ('０'..='９').zip('0'..='9').find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1);
        let name = &*name.chars().map(narrow).collect::<String>();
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

#[derive(Default, Serialize, Deserialize)]
struct Process {
    host: String,
    lanes: Vec<LaneId>,
    #[serde(skip)]
    tracks: HashMap<Id, TrackId>,
}

/// The names in all files of a run.
#[derive(Default)]
pub(super) struct Names {
    /// By rank, and by host unless that is the rank's first. The same id on another host is another process.
    processes: HashMap<(Id, Option<String>), Process>,
    /// The band that each name first came with.
    bands: HashMap<String, Option<Band>>,
}

impl Names {
    pub fn track(&mut self, place: &Place<'_>, builder: &mut Builder) -> TrackId {
        let (rank, thread) = (Id::of(place.rank), Id::of(place.thread));
        let first = self.processes.get(&(rank.clone(), None)).map_or("", |first| &first.host);
        let is_elsewhere = !first.is_empty() && !place.host.is_empty() && first != place.host;
        let key = (rank.clone(), is_elsewhere.then(|| place.host.to_owned()));
        let Process { host, lanes, tracks } = self.processes.entry(key).or_default();
        if host.is_empty() {
            place.host.clone_into(host);
        }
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

    /// Learns the processes that the other members of the team have found.
    pub fn join_shares(&mut self, builder: &mut Builder) -> Result<()> {
        let team = builder.team().clone();
        let (mut ranks, mut bands) = (HashSet::default(), HashMap::default());
        let own = self.processes.keys().filter(|(_, host)| host.is_none()).map(|(rank, _)| rank.clone());
        if !team.concat(own)?.into_iter().all(|rank| ranks.insert(rank)) {
            return Err(Error::Indivisible("a rank has rows in several files"));
        }
        if !team.concat(self.bands.drain())?.into_iter().all(|(name, band)| *bands.entry(name).or_insert(band) == band)
        {
            return Err(Error::Indivisible("its files put one name into different bands"));
        }
        let moved = builder.join_shares()?;
        for lane in self.processes.values_mut().flat_map(|process| &mut process.lanes) {
            *lane = moved.lane(*lane);
        }
        self.processes = team.concat(self.processes.drain())?.into_iter().collect();
        Ok(())
    }

    /// Processes keep their own numbers if each has one to itself, and else count in the order of their names.
    pub fn number_ranks(self, builder: &mut Builder) {
        let is_per_host = self.processes.keys().any(|(_, host)| host.is_some());
        let mut processes: Vec<_> = self.processes.into_iter().map(|((rank, _), process)| (rank, process)).collect();
        processes.sort_by_cached_key(|(rank, Process { host, .. })| {
            (is_per_host.then(|| (Id::of(host), host.clone())), rank.clone())
        });
        let own_number = |rank: &Id| u32::try_from(rank.number?).ok();
        let numbers: HashSet<_> = processes.iter().filter_map(|(rank, _)| own_number(rank)).collect();
        for (place, (rank, process)) in (0..).zip(&processes) {
            let number = own_number(rank).filter(|_| numbers.len() == processes.len()).unwrap_or(place);
            for &lane in &process.lanes {
                let lane = builder.lane_mut(lane);
                lane.rank = Some(number);
                if is_per_host && !process.host.is_empty() {
                    lane.name = format!("{} {}", process.host, lane.name);
                }
            }
        }
    }
}
