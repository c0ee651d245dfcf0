//! Copies the records of a cut, clipped to its range.

use std::collections::BTreeMap;
use std::io::Write;

use bytemuck::Zeroable;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{Cutter, Written};
use crate::run::builder::groups::{groups, table};
use crate::run::builder::steps::{checkpoints, step_to};
use crate::run::records::{Checkpoint, CounterStep, MessageEnd};
use crate::run::store::{self, Record, StoreWriter, encode_rows};
use crate::run::{
    Band, Collective, Direction, Event, MeasureEntry, Message, ProfileEntry, Progress, Result, Span, TimeRange,
    Traffic, Wait,
};

/// One processor's row of each table.
struct Rows {
    spans: Vec<Span>,
    checkpoints: Vec<Checkpoint>,
    messages: [Vec<MessageEnd>; 2],
    collectives: Vec<Collective>,
    waits: Vec<Wait>,
    events: Vec<Event>,
    profile: Vec<ProfileEntry>,
    measures: Vec<MeasureEntry>,
}

impl Cutter<'_> {
    pub(super) fn write_rows(&self, writer: &mut StoreWriter<impl Write>, progress: &Progress) -> Result<Written> {
        let (run, mut written) = (self.run, Written::default());
        let mut operations = BTreeMap::new();
        for &processor in self.kept {
            operations
                .extend(run.collectives(processor, self.range)?.map(|call| (call.operation, run.operation(call))));
        }
        written.totals.operations = operations.len() as u64;
        written.operations = operations.values().map_while(|&known| known).collect();
        let operations: Vec<_> = operations.into_keys().collect();

        let weights: Vec<_> = self.kept.iter().map(|&processor| self.weight(processor)).collect::<Result<_>>()?;
        for group in groups(0..weights.len(), |row| weights[row], |_| false) {
            progress.report("Cutting", group.start as u64, weights.len() as u64)?;
            let (first, kept) = (group.start, &self.kept[group]);
            let rows: Vec<_> = kept.par_iter().map(|&id| self.rows(id, &operations)).collect::<Result<_>>()?;
            for (&processor, rows) in kept.iter().zip(&rows) {
                written.add(rows, run.traffic(processor, Direction::Sent, self.range)?);
            }
            let tables = [
                table(Span::TAG, first, &rows, |rows| &rows.spans),
                table(Checkpoint::TAG, first, &rows, |rows| &rows.checkpoints),
                table(MessageEnd::TAG, first, &rows, |rows| &rows.messages[Direction::Sent as usize]),
                table(store::RECEIVED, first, &rows, |rows| &rows.messages[Direction::Received as usize]),
                table(Collective::TAG, first, &rows, |rows| &rows.collectives),
                table(Wait::TAG, first, &rows, |rows| &rows.waits),
                table(Event::TAG, first, &rows, |rows| &rows.events),
                table(ProfileEntry::TAG, first, &rows, |rows| &rows.profile),
                table(MeasureEntry::TAG, first, &rows, |rows| &rows.measures),
            ];
            writer.append(tables.into_iter().flatten())?;
        }

        let count = |&series: &u32| Ok(run.counter_steps(series, self.range)?.count());
        let weights: Vec<_> = self.series.iter().map(count).collect::<Result<_>>()?;
        for group in groups(0..weights.len(), |row| weights[row], |_| false) {
            let (first, series) = (group.start, &self.series[group]);
            let rows: Vec<_> = series.iter().map(|&series| self.counter(series)).collect::<Result<_>>()?;
            writer.append(table(CounterStep::TAG, first, &rows, Vec::as_slice))?;
        }
        let strays = self.events(None)?;
        written.totals.events += strays.len() as u64;
        writer.append(encode_rows(Event::TAG, self.kept.len() as u32, &[&strays]))?;
        Ok(written)
    }

    /// About how many records `processor` has in the range.
    fn weight(&self, processor: u32) -> Result<usize> {
        let calls: f64 = self.run.profile(processor)?.map(|entry| 2.0 * entry.calls as f64 + 1.0).sum();
        let share = self.range.length() as f64 / self.run.whole().length().max(1) as f64;
        let messages = self.run.traffic(processor, Direction::Sent, self.range)?.count as f64;
        Ok((calls * share + 2.0 * messages).min(u32::MAX.into()) as usize)
    }

    /// `operations` are the numbers of those that are kept, in order.
    fn rows(&self, processor: u32, operations: &[u32]) -> Result<Rows> {
        let (run, range) = (self.run, self.range);
        let clipped = |span: &Span| Span { start: self.moved(span.start), end: self.moved(span.end), ..*span };
        let spans: Vec<_> = run.spans(processor, range)?.map(clipped).collect();
        let mut bands = Vec::new();
        run.bands_in(processor, range)?.for_each(|(time, band)| step_to(&mut bands, self.moved(time), band));
        let collectives = run.collectives(processor, range)?.map(|call| Collective {
            enter: self.moved(call.enter),
            exit: self.moved(call.exit),
            operation: operations.partition_point(|&kept| kept < call.operation) as u32,
            ..*call
        });
        Ok(Rows {
            profile: self.profile(processor, &spans)?,
            spans,
            checkpoints: checkpoints(&bands),
            messages: [self.messages(processor, Direction::Sent)?, self.messages(processor, Direction::Received)?],
            collectives: collectives.collect(),
            waits: self.waits(processor)?,
            events: self.events(Some(processor))?,
            measures: run.measures(processor)?.copied().collect(),
        })
    }

    /// What the clipped `spans` of `processor` add up to.
    fn profile(&self, processor: u32, spans: &[Span]) -> Result<Vec<ProfileEntry>> {
        let mut profile: Vec<_> = self.run.profile(processor)?.collect();
        if self.range == self.run.whole() {
            return Ok(profile);
        }
        let mut sums = HashMap::<u32, (u64, i64)>::default();
        for span in spans {
            self.add_span(span, (true, span.end - span.start), &mut sums);
        }
        profile.retain_mut(|entry| {
            let sum = sums.remove(&entry.interval);
            (entry.calls, entry.exclusive) = sum.unwrap_or_default();
            sum.is_some()
        });
        Ok(profile)
    }

    /// Adds `time` of `span` to the calls and exclusive times of intervals, and its call if that `is_new`.
    pub(super) fn add_span(&self, span: &Span, (is_new, time): (bool, i64), sums: &mut HashMap<u32, (u64, i64)>) {
        let (calls, exclusive) = sums.entry(span.interval).or_default();
        (*calls, *exclusive) = (*calls + u64::from(is_new), exclusive.saturating_add(time));
        if let Some(caller) = self.run.catalog().intervals[span.interval as usize].parent {
            let (_, exclusive) = sums.entry(caller).or_default();
            *exclusive = exclusive.saturating_sub(time);
        }
    }

    fn messages(&self, processor: u32, direction: Direction) -> Result<Vec<MessageEnd>> {
        let mut last = MessageEnd::zeroed();
        let end = |Message { peer, sent, received, bytes }| {
            let [time, peer_time] = if direction == Direction::Sent { [sent, received] } else { [received, sent] };
            last = MessageEnd {
                peer: self.index(peer)?,
                time: self.moved(time),
                peer_time: self.moved(peer_time),
                bytes_so_far: last.bytes_so_far.saturating_add(bytes),
                count_so_far: last.count_so_far + 1,
            };
            Some(last)
        };
        Ok(self.run.messages(processor, direction, self.range)?.filter_map(end).collect())
    }

    /// A wait for a rank that is not kept stays, with no cause.
    pub(super) fn waits(&self, processor: u32) -> Result<Vec<Wait>> {
        let mut waits = Vec::new();
        for whole in self.run.waits(processor, self.range)? {
            let (own, cause) = (TimeRange::new(whole.from, whole.until), whole.cause().and_then(|id| self.index(id)));
            let mut wait = Wait::new((self.moved(own.from), self.moved(own.to)), cause, whole.region(), whole.state());
            wait.lost = match self.range.clip(own) {
                inside if inside == own => whole.lost,
                inside if whole.lost == own.length() => inside.length(),
                inside => self.run.band_times(processor, inside)?[Band::Wait].min(whole.lost),
            };
            waits.extend((wait.lost > 0).then_some(wait));
        }
        Ok(waits)
    }

    pub(super) fn events(&self, processor: Option<u32>) -> Result<Vec<Event>> {
        Ok(self
            .run
            .events(processor, self.range)?
            .map(|event| Event { time: self.moved(event.time), ..*event })
            .collect())
    }

    fn counter(&self, series: u32) -> Result<Vec<CounterStep>> {
        let mut last = CounterStep::zeroed();
        let step = |(time, value)| {
            let time = self.moved(time);
            last = CounterStep { time, value, integral: last.integral_at(time) };
            last
        };
        Ok(self.run.counter_steps(series, self.range)?.map(step).collect())
    }
}

impl Written {
    /// `sent` is with the messages to ranks that are not kept.
    fn add(&mut self, rows: &Rows, sent: Traffic) {
        let last = rows.messages[Direction::Sent as usize].last().copied().unwrap_or_else(MessageEnd::zeroed);
        self.totals.messages += Traffic { count: last.count_so_far.into(), bytes: last.bytes_so_far };
        self.messages_left_out += sent.count.saturating_sub(last.count_so_far.into());
        self.totals.spans += rows.spans.len() as u64;
        self.totals.events += rows.events.len() as u64;
        self.totals.collectives += rows.collectives.len() as u64;
        self.totals.add_waits(&rows.waits);
    }
}
