//! Writes a builder's run as a store, one group of processors at a time.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::Builder;
use super::layout::Layout;
use super::nesting::{Setting, StateEvent, Timeline};
use super::rows::{self, RawMessage};
use super::spool::Taken;
use crate::run::grid_inference::{self, Pair};
use crate::run::records::{Checkpoint, CounterStep, MessageEnd};
use crate::run::store::{self, EncodedChunk, Record, StoreWriter, encode_rows};
use crate::run::{
    Band, Catalog, Collective, Direction, Error, Event, Grid, GridShape, GridSource, Nanos, ProfileEntry, Progress,
    RepairKind, Result, Run, Series, Span, Traffic, limits,
};

/// What the builder holds for one processor.
struct Collected {
    processor: usize,
    tracks: Vec<(bool, Taken<StateEvent>)>,
    messages: [Taken<RawMessage>; 2],
    events: Taken<Event>,
    profile: Taken<ProfileEntry>,
}

/// One processor's row of each table.
struct Rows {
    timeline: Timeline,
    messages: [Vec<MessageEnd>; 2],
    events: Vec<Event>,
    /// Profile entries that the reader gave, which already refer to the run's call tree.
    given_profile: Vec<ProfileEntry>,
    partners: Vec<Pair>,
}

#[derive(Default)]
struct Counts {
    spans: u64,
    events: u64,
    collectives: u64,
    messages: Traffic,
}

struct Finisher {
    builder: Builder,
    layout: Layout,
    tracks_of_lane: Vec<Vec<u32>>,
    origin: Nanos,
    duration: Nanos,
    counts: Counts,
    partners: Vec<Pair>,
}

impl Builder {
    /// Writes the run to `out` as a store, on the user's `grid` if there is one.
    pub fn finish(mut self, out: impl Write + Send, grid: Option<GridShape>, progress: &Progress) -> Result<()> {
        self.relieve()?;
        let mut finisher = Finisher::new(self)?;
        let ranks = finisher.layout.rank_hosts().len() as u32;
        grid.iter().try_for_each(|grid| grid.check_holds(ranks))?;

        let mut writer = StoreWriter::new(out)?;
        let mut waiting = Vec::new();
        let processors = finisher.layout.processors.len();
        for group in groups(processors, |processor| finisher.weight(processor)) {
            progress.report("Indexing", group.start as u64, processors as u64)?;
            let (encoded, written) = rayon::join(|| finisher.encode_group(group), || writer.append(waiting));
            written?;
            waiting = encoded?;
        }
        writer.append(waiting)?;
        let counters = &finisher.builder.counters;
        for group in groups(finisher.builder.series.len(), |series| counters.len(series as u32)) {
            writer.append(finisher.encode_counters(group)?)?;
        }
        writer.append(finisher.encode_strays()?)?;
        writer.append(finisher.into_sections(grid)?)?;
        Ok(writer.finish()?)
    }

    /// The finished run, kept in a temporary file that has no name.
    pub fn into_run(self, grid: Option<GridShape>, progress: &Progress) -> Result<Run> {
        let file = tempfile::tempfile()?;
        self.finish(&file, grid, progress)?;
        Run::open(&file)
    }
}

/// Splits rows into groups: wide, so that one instant lies in few chunks, yet small in memory.
fn groups(rows: usize, weight: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let (mut start, mut records) = (0, 0);
    for row in 0..rows {
        records += weight(row);
        let width = row + 1 - start;
        if (width >= 32 && records >= 1 << 17) || records >= 1 << 22 || width >= 4096 || row + 1 == rows {
            groups.push(start..row + 1);
            (start, records) = (row + 1, 0);
        }
    }
    groups
}

impl Finisher {
    fn new(mut builder: Builder) -> Result<Self> {
        let Some(layout) = Layout::of(&builder) else {
            let first_fault = builder.repairs.list().first().map(|repair| format!(" ({repair})"));
            let nothing = "it holds no spans, messages or counters".to_owned();
            return Err(Error::Invalid(nothing + &first_fault.unwrap_or_default()));
        };
        for half in builder.matcher.unmatched() {
            let kind = match half.direction {
                Direction::Sent => RepairKind::SendWithoutReceive,
                Direction::Received => RepairKind::ReceiveWithoutSend,
            };
            builder.repairs.note(kind, half.line);
        }
        let (origin, last) = if builder.first <= builder.last { (builder.first, builder.last) } else { (0, 0) };
        let duration = last.checked_sub(origin).filter(|&duration| duration <= limits::DURATION);
        let duration = duration.ok_or(limits::TOO_LONG)?;
        let mut tracks_of_lane = vec![Vec::new(); builder.lanes.len()];
        for (index, track) in (0..).zip(&builder.tracks) {
            tracks_of_lane[track.lane.0 as usize].push(index);
        }
        Ok(Self { builder, layout, tracks_of_lane, origin, duration, counts: Counts::default(), partners: Vec::new() })
    }

    fn weight(&self, processor: usize) -> usize {
        let builder = &self.builder;
        let of_lane = |&lane: &u32| {
            let states = self.tracks_of_lane[lane as usize].iter().map(|&track| builder.states.len(track));
            let messages = builder.messages.iter().map(|spool| spool.len(lane));
            states.chain(messages).sum::<usize>() + builder.events.len(lane)
        };
        self.layout.lanes_of[processor].iter().map(of_lane).sum()
    }

    fn collect(&mut self, processor: usize) -> io::Result<Collected> {
        let builder = &mut self.builder;
        let lanes = || self.layout.lanes_of[processor].iter().copied();
        let tracks = lanes().flat_map(|lane| &self.tracks_of_lane[lane as usize]);
        let [sent, received] = &mut builder.messages;
        Ok(Collected {
            processor,
            tracks: tracks
                .map(|&track| Ok((builder.tracks[track as usize].sets_band, builder.states.take([track])?)))
                .collect::<io::Result<_>>()?,
            messages: [sent.take(lanes())?, received.take(lanes())?],
            events: builder.events.take(lanes())?,
            profile: builder.profiles.take(lanes())?,
        })
    }

    fn setting(&self) -> Setting<'_> {
        Setting { regions: &self.builder.regions, origin: self.origin, duration: self.duration, gap: self.builder.gap }
    }

    fn rows(&self, collected: Collected) -> Rows {
        let began = self.builder.lanes[self.layout.lanes_of[collected.processor][0] as usize].began;
        let mut timeline = Timeline::replay(
            collected.tracks.into_iter().map(|(chosen, events)| (chosen, events.unpack())).collect(),
            began,
            &self.setting(),
        );
        let [sent, received] = collected.messages.map(Taken::unpack);
        let sent = rows::message_row(sent, &self.layout, self.origin, |lost| lost.note_as_lost(&mut timeline.repairs));
        // A message from no processor is counted with that sender's strays.
        let received = rows::message_row(received, &self.layout, self.origin, |_| {});
        Rows {
            timeline,
            partners: rows::partners(self.layout.processors[collected.processor].cell, &sent, &self.layout),
            messages: [sent, received],
            events: rows::event_row(collected.events.unpack(), self.origin),
            given_profile: collected.profile.unpack(),
        }
    }

    /// Moves one processor's rows onto the run's call tree and into the run's totals.
    fn merge(&mut self, processor: usize, rows: &mut Rows) {
        let timeline = &mut rows.timeline;
        let intervals = self.builder.call_tree.absorb(&timeline.call_tree);
        let in_spans = timeline.spans.iter_mut().map(|span| &mut span.interval);
        for interval in in_spans.chain(timeline.profile.iter_mut().map(|entry| &mut entry.interval)) {
            *interval = intervals[*interval as usize];
        }
        for entry in rows.given_profile.drain(..) {
            timeline.totals[entry.band()] += entry.exclusive;
            timeline.profile.push(entry);
        }
        self.layout.processors[processor].totals = timeline.totals;
        self.builder.repairs.absorb(&timeline.repairs);
        self.partners.append(&mut rows.partners);
        self.counts.spans += timeline.spans.len() as u64;
        self.counts.collectives += timeline.collectives.len() as u64;
        self.counts.events += rows.events.len() as u64;
        if let Some(last) = rows.messages[Direction::Sent as usize].last() {
            self.counts.messages += Traffic { count: last.count_so_far.into(), bytes: last.bytes_so_far };
        }
    }

    fn encode_group(&mut self, group: Range<usize>) -> io::Result<Vec<EncodedChunk>> {
        fn table<R: Record>(tag: [u8; 4], first: usize, rows: &[Rows], row: fn(&Rows) -> &[R]) -> Vec<EncodedChunk> {
            encode_rows(tag, first as u32, &rows.iter().map(row).collect::<Vec<_>>())
        }
        let collected: Vec<_> = group.clone().map(|processor| self.collect(processor)).collect::<io::Result<_>>()?;
        let mut rows: Vec<_> = collected.into_par_iter().map(|collected| self.rows(collected)).collect();
        for (processor, rows) in group.clone().zip(&mut rows) {
            self.merge(processor, rows);
        }
        let first = group.start;
        let tables = [
            table(Span::TAG, first, &rows, |rows| &rows.timeline.spans),
            table(Checkpoint::TAG, first, &rows, |rows| &rows.timeline.checkpoints),
            table(Collective::TAG, first, &rows, |rows| &rows.timeline.collectives),
            table(ProfileEntry::TAG, first, &rows, |rows| &rows.timeline.profile),
            table(MessageEnd::TAG, first, &rows, |rows| &rows.messages[Direction::Sent as usize]),
            table(store::RECEIVED, first, &rows, |rows| &rows.messages[Direction::Received as usize]),
            table(Event::TAG, first, &rows, |rows| &rows.events),
        ];
        Ok(tables.into_iter().flatten().collect())
    }

    fn encode_counters(&mut self, group: Range<usize>) -> io::Result<Vec<EncodedChunk>> {
        let changes = group.clone().map(|series| self.builder.counters.take([series as u32]));
        let changes: Vec<_> = changes.collect::<io::Result<_>>()?;
        let rows: Vec<_> =
            changes.into_par_iter().map(|changes| rows::counter_row(changes.unpack(), self.origin)).collect();
        Ok(encode_rows(CounterStep::TAG, group.start as u32, &rows.iter().map(Vec::as_slice).collect::<Vec<_>>()))
    }

    /// Deals with what lanes that no processor speaks for have left. Their events get the last row.
    fn encode_strays(&mut self) -> io::Result<Vec<EncodedChunk>> {
        let lanes = (0..).zip(&self.layout.processor_of).filter(|(_, processor)| processor.is_none());
        let lanes: Vec<u32> = lanes.map(|(lane, _)| lane).collect();
        for message in self.builder.messages[Direction::Sent as usize].take(lanes.iter().copied())?.unpack() {
            message.note_as_lost(&mut self.builder.repairs);
        }
        for &track in lanes.iter().flat_map(|&lane| &self.tracks_of_lane[lane as usize]) {
            let only_ends = self.builder.states.take([track])?.unpack();
            let timeline = Timeline::replay(vec![(false, only_ends)], None, &self.setting());
            self.builder.repairs.absorb(&timeline.repairs);
        }
        let events = rows::event_row(self.builder.events.take(lanes)?.unpack(), self.origin);
        self.counts.events += events.len() as u64;
        Ok(encode_rows(Event::TAG, self.layout.processors.len() as u32, &[&events]))
    }

    fn into_sections(self, user_grid: Option<GridShape>) -> io::Result<[EncodedChunk; 3]> {
        let Self { builder, mut layout, counts, .. } = self;
        let has_timeline = builder.first <= builder.last;
        let longest = || layout.processors.iter().map(|processor| processor.totals.total()).max();
        let duration = if has_timeline { self.duration } else { longest().unwrap_or(0) };
        for processor in &mut layout.processors {
            processor.totals[Band::Idle] += duration - processor.totals.total();
        }
        let hosts = layout.rank_hosts();
        let topology = builder.topology.filter(|shape| shape.check_holds(hosts.len() as u32).is_ok());
        let grid = match (user_grid, topology) {
            (Some(shape), _) => Grid { shape, source: GridSource::User },
            (None, Some(shape)) => Grid { shape, source: GridSource::Topology },
            (None, None) => grid_inference::infer(&hosts, &self.partners),
        };
        let series = builder.series.iter().map(|&(lane, counter)| Series {
            counter,
            processor: layout.processor_of[lane.0 as usize],
            owner: builder.lanes[lane.0 as usize].name.clone(),
        });
        let catalog = Catalog {
            format: builder.format.to_owned(),
            duration,
            origin: self.origin,
            has_timeline,
            grid,
            series: series.collect(),
            regions: builder.region_names.into_list(),
            intervals: builder.call_tree.intervals,
            hosts: layout.hosts,
            counters: builder.counter_names.into_list(),
            spans: counts.spans,
            events: counts.events,
            collectives: counts.collectives,
            messages: counts.messages,
            has_message_sizes: builder.has_message_sizes,
            other_links: builder.other_links,
            repairs: builder.repairs.list(),
        };
        Ok([
            EncodedChunk::section(store::PROCESSORS, bytemuck::cast_slice(&layout.processors).to_vec()),
            EncodedChunk::section(store::NAMES, layout.names.into_bytes()),
            EncodedChunk::section(store::CATALOG, serde_json::to_vec(&catalog)?),
        ])
    }
}
