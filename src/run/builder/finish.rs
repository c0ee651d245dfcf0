//! Writes a builder's run as a store, one group of processors at a time. Bands come in a second round, as
//! who waits for whom is known only when all have been through the first.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::Builder;
use super::calls::{self, Call, Handshake, ThreadBarrier};
use super::counters::counter_row;
use super::groups::{groups, table};
use super::layout::Layout;
use super::packed::Packed;
use super::pairing::{Paired, StateEvent, WholeSpan};
use super::regions::Purpose;
use super::repair_log::RepairLog;
use super::rows::{self, RawMessage};
use super::sections::{Totals, sections};
use super::spool::{Spool, Taken};
use super::timeline::{Setting, Timeline};
use super::waiting::Exchange;
use crate::run::grid_inference::Pair;
use crate::run::records::{Checkpoint, CounterStep, MessageEnd};
use crate::run::store::{self, EncodedChunk, Record, StoreWriter, encode_rows};
use crate::run::{
    Collective, Direction, Event, Kind, MeasureEntry, Nanos, Operation, ProfileEntry, Progress, RepairKind, Result,
    Run, Span, Traffic, Unfinished, UserGrid, limits,
};

/// What the builder holds for one processor.
struct Collected {
    processor: usize,
    tracks: Vec<(bool, Taken<StateEvent>, Taken<WholeSpan>)>,
    messages: [Taken<RawMessage>; 2],
    collectives: Taken<Collective>,
    events: Taken<Event>,
    profile: Taken<ProfileEntry>,
    measures: Taken<MeasureEntry>,
}

/// One processor's row of each table.
struct Rows {
    timeline: Timeline,
    messages: [Vec<MessageEnd>; 2],
    bands: Packed<i64>,
    calls: Packed<Call>,
    handshakes: Vec<Handshake>,
    thread_barriers: Vec<ThreadBarrier>,
    other_links: u64,
    events: Vec<Event>,
    /// Profile entries that the reader gave, which already refer to the run's call tree.
    given_profile: Vec<ProfileEntry>,
    measures: Vec<MeasureEntry>,
    partners: Vec<Pair>,
}

pub(super) struct Finisher {
    pub builder: Builder,
    pub layout: Layout,
    /// For each processor, its [packed](Checkpoint::pack) changes of band.
    pub bands: Spool<i64>,
    pub exchange: Exchange,
    tracks_of_lane: Vec<Vec<u32>>,
    origin: Nanos,
    pub duration: Nanos,
    pub totals: Totals,
}

impl Builder {
    /// Writes the run to `out` as a store, on the user's `grid` if there is one.
    pub fn finish(mut self, out: impl Write + Send, grid: Option<UserGrid>, progress: &Progress) -> Result<()> {
        self.pair_keyed_ends();
        self.relieve()?;
        self.correct_clocks(progress)?;
        let mut finisher = Finisher::new(self)?;
        let grid = grid.map(|grid| grid.holding(&finisher.layout.processors)).transpose()?;

        let mut writer = StoreWriter::new(out)?;
        finisher.write_round(&mut writer, ("Indexing", progress), Finisher::weight, Finisher::encode_group)?;
        finisher.exchange.settle(finisher.layout.processors.len() as u32)?;
        finisher.totals.operations = finisher.exchange.operations() as u64;
        let weight = |finisher: &Finisher, processor: usize| finisher.bands.len(processor as u32);
        finisher.write_round(&mut writer, ("Wait states", progress), weight, Finisher::encode_bands)?;
        let counters = &finisher.builder.counters;
        for group in groups(0..finisher.builder.series.len(), |series| counters.len(series as u32), |_| false) {
            writer.append(finisher.encode_counters(group)?)?;
        }
        writer.append(finisher.encode_strays()?)?;
        let Finisher { builder, layout, totals, origin, duration, .. } = finisher;
        let memory = builder.memory.as_ref().map(serde_json::to_vec).transpose().map_err(io::Error::from)?;
        writer.append(memory.map(|json| EncodedChunk::section(store::MEMORY, json)))?;
        writer.append(sections(builder, layout, totals, (origin, duration), grid)?)?;
        Ok(writer.finish()?)
    }

    /// The finished run, kept in a temporary file that has no name.
    pub fn into_run(self, grid: Option<UserGrid>, progress: &Progress) -> Result<Run> {
        let file = tempfile::tempfile()?;
        self.finish(&file, grid, progress)?;
        Run::open(&file)
    }
}

impl Finisher {
    fn new(mut builder: Builder) -> Result<Self> {
        let Some(layout) = Layout::of(&builder) else {
            return Err(builder.refusal("it holds no events to show: no spans, messages or counters"));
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
        Ok(Self {
            builder,
            layout,
            tracks_of_lane,
            origin,
            duration,
            totals: Totals::default(),
            bands: Spool::default(),
            exchange: Exchange::default(),
        })
    }

    /// Writes the chunks of each group of processors while those of the next are made.
    fn write_round(
        &mut self,
        writer: &mut StoreWriter<impl Write + Send>,
        (stage, progress): (&'static str, &Progress),
        weight: fn(&Self, usize) -> usize,
        encode: fn(&mut Self, Range<usize>) -> io::Result<Vec<EncodedChunk>>,
    ) -> Result<()> {
        let (processors, mut waiting) = (self.layout.processors.len(), Vec::new());
        let is_further_stream = |processor: usize| self.layout.processors[processor].kind() == Kind::Stream;
        for group in groups(0..processors, |processor| weight(self, processor), is_further_stream) {
            progress.report(stage, group.start as u64, processors as u64)?;
            let (encoded, written) = rayon::join(|| encode(self, group), || writer.append(waiting));
            written?;
            waiting = encoded?;
        }
        Ok(writer.append(waiting)?)
    }

    fn weight(&self, processor: usize) -> usize {
        let builder = &self.builder;
        let of_lane = |&lane: &u32| {
            let tracks = self.tracks_of_lane[lane as usize].iter();
            let states = tracks.map(|&track| builder.states.len(track) + 2 * builder.whole_spans.len(track));
            let messages = builder.messages.iter().map(|spool| spool.len(lane));
            states.chain(messages).sum::<usize>()
                + builder.events.len(lane)
                + builder.profiles.len(lane)
                + builder.measures.len(lane)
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
                .map(|&track| {
                    let is_chosen = builder.tracks[track as usize].sets_band;
                    Ok((is_chosen, builder.states.take([track])?, builder.whole_spans.take([track])?))
                })
                .collect::<io::Result<_>>()?,
            messages: [sent.take(lanes())?, received.take(lanes())?],
            collectives: builder.collectives.take(lanes())?,
            events: builder.events.take(lanes())?,
            profile: builder.profiles.take(lanes())?,
            measures: builder.measures.take(lanes())?,
        })
    }

    fn rows(&self, collected: Collected) -> Rows {
        let (builder, origin) = (&self.builder, self.origin);
        let own_lane = self.layout.lanes_of[collected.processor][0];
        let lane = &builder.lanes[own_lane as usize];
        let setting = Setting {
            regions: &builder.regions,
            began: lane.began.filter(|&began| began >= origin).map(|began| began.saturating_sub(origin)),
            gap: lane.gap.or(builder.gap),
            is_gpu: lane.kind == Kind::Gpu,
        };
        let mut repairs = RepairLog::default();
        let tracks = collected.tracks.into_iter().map(|(chosen, events, whole)| {
            (chosen, Paired::of(events.unpack(), &whole.unpack(), (origin, self.duration), &mut repairs))
        });
        let mut timeline = Timeline::of(tracks.collect(), repairs, &setting);
        if !builder.operations.list.is_empty() {
            timeline.collectives = rows::collective_row(collected.collectives.unpack(), origin);
        }

        let [mut sent, mut received] = collected.messages.map(Taken::unpack);
        let other_links = sent.extract_if(.., |arrow| arrow.is_other_link(own_lane, builder)).count() as u64;
        received.retain(|arrow| !arrow.is_other_link(own_lane, builder));
        let lost = |lost: &RawMessage| timeline.repairs.note(RepairKind::MessageWithoutProcessor, lost.line());
        let sent = rows::message_row(sent, &self.layout, origin, lost);
        // A message from no processor is counted with that sender's strays.
        let received = rows::message_row(received, &self.layout, origin, |_| {});
        let regions = &builder.regions;
        let mut calls = calls::find(&timeline, regions);
        calls::note_receives(&mut calls, &received, regions);
        Rows {
            bands: std::mem::take(&mut timeline.bands)
                .into_iter()
                .map(|(time, band)| Checkpoint::pack(time, band))
                .collect(),
            handshakes: calls::handshakes(&calls, &sent, collected.processor as u32, regions),
            thread_barriers: calls::thread_barriers(&timeline, regions),
            calls: calls.into_iter().collect(),
            timeline,
            partners: rows::partners(self.layout.processors[collected.processor].cell, &sent, &self.layout),
            messages: [sent, received],
            other_links,
            events: rows::event_row(collected.events.unpack(), origin),
            given_profile: collected.profile.unpack(),
            measures: collected.measures.unpack(),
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
            let total = &mut self.layout.processors[processor].totals[entry.band()];
            *total = total.saturating_add(entry.exclusive);
            timeline.profile.push(entry);
        }
        self.builder.repairs.absorb(&timeline.repairs);
        self.builder.other_links += rows.other_links;
        self.totals.partners.append(&mut rows.partners);
        self.totals.spans += timeline.spans.len() as u64;
        self.totals.events += rows.events.len() as u64;
        if let Some(last) = rows.messages[Direction::Sent as usize].last() {
            self.totals.messages += Traffic { count: last.count_so_far.into(), bytes: last.bytes_so_far };
        }
    }

    /// Hands over what the second round needs of one processor.
    fn share(&mut self, processor: u32, rows: &mut Rows) {
        let Self { builder, layout, exchange, .. } = self;
        let lane = layout.lanes_of[processor as usize][0];
        let (process, rank) = (builder.process_of(lane), layout.processors[processor as usize].rank);
        self.bands.set_row(processor, std::mem::take(&mut rows.bands));
        exchange.calls.set_row(processor, std::mem::take(&mut rows.calls));
        for &call in &rows.timeline.collectives {
            let root = builder.operations.list.get(call.operation as usize).and_then(Operation::root);
            exchange.meet(processor, call, root == Some(rank));
        }
        for &handshake in &rows.handshakes {
            exchange.handshakes.push(handshake.receiver, handshake);
        }
        for &barrier in &rows.thread_barriers {
            exchange.add_thread_barrier(process, processor, barrier);
        }
        for event in
            rows.events.iter().filter(|event| builder.regions[event.name as usize].purpose == Purpose::Releasing)
        {
            exchange.add_release(process, (event.time, processor));
        }
        let peer = builder.lanes[lane as usize].last_peer.and_then(|peer| layout.processor_of[peer.0 as usize]);
        self.totals.last_heard.extend(rows.timeline.last_heard.map(|time| (processor, time)));
        self.totals.unfinished.extend(rows.timeline.unfinished.map(|(region, since)| Unfinished {
            processor,
            region,
            since,
            peer,
        }));
    }

    fn encode_group(&mut self, group: Range<usize>) -> io::Result<Vec<EncodedChunk>> {
        let collected: Vec<_> = group.clone().map(|processor| self.collect(processor)).collect::<io::Result<_>>()?;
        let mut rows: Vec<_> = collected.into_par_iter().map(|collected| self.rows(collected)).collect();
        for (processor, rows) in group.clone().zip(&mut rows) {
            self.merge(processor, rows);
            self.share(processor as u32, rows);
        }
        self.bands.spill_if_large()?;
        self.exchange.spill_if_large()?;
        let first = group.start;
        let tables = [
            table(Span::TAG, first, &rows, |rows| &rows.timeline.spans),
            table(ProfileEntry::TAG, first, &rows, |rows| &rows.timeline.profile),
            table(MeasureEntry::TAG, first, &rows, |rows| &rows.measures),
            table(MessageEnd::TAG, first, &rows, |rows| &rows.messages[Direction::Sent as usize]),
            table(store::RECEIVED, first, &rows, |rows| &rows.messages[Direction::Received as usize]),
            table(Event::TAG, first, &rows, |rows| &rows.events),
        ];
        Ok(tables.into_iter().flatten().collect())
    }

    fn encode_counters(&mut self, group: Range<usize>) -> io::Result<Vec<EncodedChunk>> {
        let changes = group.clone().map(|series| self.builder.counters.take([series as u32]));
        let changes: Vec<_> = changes.collect::<io::Result<_>>()?;
        let each = changes.into_par_iter().zip(&self.builder.series[group.clone()]);
        let rows: Vec<_> =
            each.map(|(changes, series)| counter_row(changes.unpack(), series.counting, self.origin)).collect();
        Ok(encode_rows(CounterStep::TAG, group.start as u32, &rows.iter().map(Vec::as_slice).collect::<Vec<_>>()))
    }

    /// Deals with what lanes that no processor speaks for have left. Their events get the last row.
    fn encode_strays(&mut self) -> io::Result<Vec<EncodedChunk>> {
        let lanes = (0..).zip(&self.layout.processor_of).filter(|(_, processor)| processor.is_none());
        let lanes: Vec<u32> = lanes.map(|(lane, _)| lane).collect();
        for &lane in &lanes {
            for arrow in self.builder.messages[Direction::Sent as usize].take([lane])?.unpack() {
                if arrow.is_other_link(lane, &self.builder) {
                    self.builder.other_links += 1;
                } else {
                    self.builder.repairs.note(RepairKind::MessageWithoutProcessor, arrow.line());
                }
            }
            for &track in &self.tracks_of_lane[lane as usize] {
                let only_ends = self.builder.states.take([track])?.unpack();
                Paired::of(only_ends, &[], (self.origin, self.duration), &mut self.builder.repairs);
            }
        }
        let events = rows::event_row(self.builder.events.take(lanes)?.unpack(), self.origin);
        self.totals.events += events.len() as u64;
        Ok(encode_rows(Event::TAG, self.layout.processors.len() as u32, &[&events]))
    }
}
