//! The types, values and containers of a trace, and what each of them is to the builder.

use foldhash::HashMap;

use super::dialect::{Dialect, Role};
use super::words::Words;
use crate::run::builder::{Builder, Counting, Lane, LaneId, Line, RegionId, SeriesId, TrackId};
use crate::run::text::shortened;
use crate::run::{Kind, Nanos, RepairKind};

struct Type {
    name: String,
    value_words: Words,
    values: Vec<String>,
}

struct Container {
    lane: LaneId,
    parent: Option<usize>,
    children: Vec<usize>,
    tracks: Vec<TrackId>,
    role: Role,
    is_message_end: bool,
    is_destroyed: bool,
    /// Whether it was used before being created, and still waits for that.
    is_assumed: bool,
}

pub(super) struct Dictionary<'a> {
    pub builder: &'a mut Builder,
    /// The line being applied.
    pub line: Line,
    /// Set when a word that records have used gets a new meaning.
    pub changed: bool,
    dialect: Dialect,
    type_words: Words,
    types: Vec<Type>,
    container_words: Words,
    containers: Vec<Container>,
    /// Both by type and container.
    tracks: HashMap<(usize, usize), TrackId>,
    series: HashMap<(usize, usize), SeriesId>,
    /// The lane of each rank.
    ranks: HashMap<u32, LaneId>,
}

/// Lanes and series keep copies of the names of containers, so those are kept short.
fn lane_name(bytes: &[u8]) -> String {
    shortened(&String::from_utf8_lossy(bytes), 200)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl<'a> Dictionary<'a> {
    pub fn new(dialect: Dialect, builder: &'a mut Builder) -> Self {
        let mut dictionary = Self {
            builder,
            line: 0,
            changed: false,
            dialect,
            type_words: Words::default(),
            types: Vec::new(),
            container_words: Words::default(),
            containers: Vec::new(),
            tracks: HashMap::default(),
            series: HashMap::default(),
            ranks: HashMap::default(),
        };
        dictionary.define_type(b"/", b"0");
        dictionary.add_container(b"/", b"0");
        dictionary
    }

    pub fn define_type(&mut self, alias: &[u8], name: &[u8]) -> usize {
        self.changed |= self.type_words.define(alias, name, self.types.len());
        self.types.push(Type { name: text(name), value_words: Words::default(), values: Vec::new() });
        self.types.len() - 1
    }

    fn type_index(&mut self, word: &[u8]) -> usize {
        self.type_words.find(word).unwrap_or_else(|| {
            self.builder.repair(RepairKind::Undeclared, self.line);
            self.define_type(b"", word)
        })
    }

    pub fn define_value(&mut self, type_word: &[u8], alias: &[u8], name: &[u8]) {
        let owner = self.type_index(type_word);
        let owner = &mut self.types[owner];
        self.changed |= owner.value_words.define(alias, name, owner.values.len());
        owner.values.push(text(name));
    }

    /// A value that is used without a definition stands for itself.
    pub fn region(&mut self, type_word: &[u8], word: &[u8]) -> RegionId {
        let owner = self.type_index(type_word);
        let owner = &mut self.types[owner];
        let name = match owner.value_words.find(word) {
            Some(value) => owner.values[value].as_str().into(),
            None => self.builder.text(word, self.line),
        };
        self.builder.region(&name)
    }

    fn add_container(&mut self, alias: &[u8], name: &[u8]) -> usize {
        self.changed |= self.container_words.define(alias, name, self.containers.len());
        let lane = self.builder.add_lane(Lane { name: lane_name(name), ..Lane::default() });
        self.containers.push(Container {
            lane,
            parent: None,
            children: Vec::new(),
            tracks: Vec::new(),
            role: Role::Other,
            is_message_end: false,
            is_destroyed: false,
            is_assumed: false,
        });
        self.containers.len() - 1
    }

    fn container(&mut self, word: &[u8]) -> usize {
        self.container_words.find(word).unwrap_or_else(|| {
            self.builder.repair(RepairKind::Undeclared, self.line);
            let container = self.add_container(b"", word);
            self.containers[container].is_assumed = true;
            container
        })
    }

    /// The container that records referred to as `word` before it was created.
    fn take_assumed(&mut self, word: &[u8]) -> Option<usize> {
        let container = self.container_words.named(word)?;
        std::mem::take(&mut self.containers[container].is_assumed).then_some(container)
    }

    pub fn create_container(&mut self, time: Nanos, type_word: &[u8], parent_word: &[u8], alias: &[u8], name: &[u8]) {
        let (own_type, parent) = (self.type_index(type_word), self.container(parent_word));
        let assumed = self.take_assumed(alias).or_else(|| self.take_assumed(name));
        if let Some(container) = assumed {
            self.changed |= self.container_words.define(alias, name, container);
        }
        let container = assumed.unwrap_or_else(|| self.add_container(alias, name));
        self.containers[container].parent = Some(parent);
        self.containers[parent].children.push(container);

        let (own_lane, parent_lane) = (self.containers[container].lane, self.containers[parent].lane);
        let mut lane = Lane {
            name: lane_name(name),
            kind: Kind::Main,
            began: Some(time),
            ..self.builder.lane_mut(parent_lane).clone()
        };
        let role = self.dialect.role(&shortened(&self.types[own_type].name, 200).to_lowercase(), &lane.name);
        self.containers[container].role = role;
        match role {
            Role::Host => lane.host = Some(lane.name.clone()),
            Role::Process(rank) => {
                (lane.process, lane.rank) = (Some(own_lane), rank);
                self.ranks.extend(rank.map(|rank| (rank, own_lane)));
            }
            Role::Worker(kind) => {
                lane.kind = kind;
                if assumed.is_none() && self.builder.lane_mut(parent_lane).kind == Kind::Main {
                    self.containers[container].lane = parent_lane;
                }
            }
            Role::Helper => lane.kind = Kind::Helper,
            Role::ActorOf(_) | Role::Other => {}
        }
        *self.builder.lane_mut(self.containers[container].lane) = lane;
    }

    /// Ends the states of a container and of all inside it.
    pub fn destroy_container(&mut self, word: &[u8], time: Nanos) {
        let mut doomed = vec![self.container(word)];
        while let Some(container) = doomed.pop() {
            let container = &mut self.containers[container];
            if std::mem::replace(&mut container.is_destroyed, true) {
                continue;
            }
            doomed.append(&mut container.children);
            for &track in &container.tracks {
                self.builder.clear(track, time, self.line);
            }
        }
    }

    pub fn lane(&mut self, word: &[u8]) -> LaneId {
        let container = self.container(word);
        self.containers[container].lane
    }

    /// States form one stack for each container and type.
    pub fn track(&mut self, type_word: &[u8], word: &[u8]) -> TrackId {
        let (state_type, index) = (self.type_index(type_word), self.container(word));
        let container = &mut self.containers[index];
        *self.tracks.entry((state_type, index)).or_insert_with(|| {
            let track = self.builder.add_track(container.lane);
            container.tracks.push(track);
            // The thread of a GPU worker only launches its tasks.
            if container.role == Role::Worker(Kind::Gpu) && self.types[state_type].name == "Worker State" {
                self.builder.let_set_band(track);
            }
            track
        })
    }

    pub fn series(&mut self, type_word: &[u8], word: &[u8]) -> SeriesId {
        let (variable, container) = (self.type_index(type_word), self.container(word));
        let add =
            || self.builder.add_series(self.containers[container].lane, &self.types[variable].name, Counting::Level);
        *self.series.entry((variable, container)).or_insert_with(add)
    }

    /// For a link that is a message: the lane at this end, and a number for its type and container,
    /// within which keys are unique.
    pub fn message_end(&mut self, type_word: &[u8], scope_word: &[u8], word: &[u8]) -> Option<(LaneId, u64)> {
        let link_type = self.type_index(type_word);
        // Producers name containers here that they never create, and nothing is lost by that.
        let scope = self.container_words.find(scope_word).unwrap_or(0);
        if !self
            .dialect
            .is_message(&self.types[link_type].name, |name| self.type_words.named(name.as_bytes()).is_some())
        {
            return None;
        }
        let container = self.container(word);
        self.containers[container].is_message_end = true;
        Some((self.containers[container].lane, (link_type as u64) << 32 | scope as u64))
    }

    /// How many containers are ranks.
    pub fn ranks(&self) -> usize {
        self.ranks.len()
    }

    /// Draws the conclusions that need the whole trace.
    pub fn finish(&mut self) {
        self.assign_processes();
        self.mark_holders_as_helpers();
    }

    /// A container that sends or receives is the process of all inside it, whatever its type is
    /// called, and a rank's actor belongs to that rank.
    fn assign_processes(&mut self) {
        let mut speakers: Vec<Option<LaneId>> = Vec::new();
        for container in &self.containers {
            let inherited = container.parent.and_then(|parent| *speakers.get(parent)?);
            let speaks = container.is_message_end && container.parent.is_some();
            let speaker = speaks.then_some(container.lane).or(inherited);
            speakers.push(speaker);
            let lane = self.builder.lane_mut(container.lane);
            match container.role {
                Role::ActorOf(rank) if self.ranks.contains_key(&rank) => {
                    (lane.process, lane.rank, lane.kind) = (Some(self.ranks[&rank]), Some(rank), Kind::Helper);
                }
                _ => lane.process = lane.process.or(speaker),
            }
        }
    }

    /// A container with states that only holds others with states, as a virtual machine holds its
    /// threads, is no worker itself.
    fn mark_holders_as_helpers(&mut self) {
        for inner in self.containers.iter().filter(|container| !container.tracks.is_empty()) {
            let Some(outer) = inner.parent.map(|parent| &self.containers[parent]) else { continue };
            let lane = self.builder.lane_mut(outer.lane);
            if !outer.tracks.is_empty() && lane.kind == Kind::Main && lane.process.is_none() {
                lane.kind = Kind::Helper;
            }
        }
    }
}
