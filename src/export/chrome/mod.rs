//! The timeline as Chrome trace JSON: a process for each rank, and a thread for each track of its processors.

mod json;
mod nesting;

use std::collections::btree_map::{BTreeMap, Entry};
use std::io::Write;

use foldhash::HashSet;

use self::json::{Json, Thread, quoted};
use self::nesting::Stack;
use super::Slice;
use crate::run::{Band, Direction, Error, Progress, Result, TimeRange};

struct Timeline<'a> {
    slice: &'a Slice<'a>,
    json: Json<'a>,
    /// The names of the regions, quoted.
    names: Vec<String>,
    /// The band of each interval on the present processor.
    bands: Vec<Band>,
    /// The process after all ranks, for what belongs to none. Perfetto draws pids and tids from one
    /// set of numbers, so threads count on from here.
    no_rank: i64,
    further_tracks: i64,
    threads: i64,
    flows: i64,
}

pub(super) fn write(slice: &Slice<'_>, out: &mut dyn Write, progress: &Progress) -> Result<()> {
    let (run, catalog) = (slice.run, slice.run.catalog());
    if !catalog.has_timeline {
        return Err(Error::Invalid(
            "the run is a profile, which has no timeline to write. Export it as .csv".to_owned(),
        ));
    }
    if catalog.is_sliced {
        return Err(Error::Invalid("the run has sums per slice, and no spans to write. Export it as .csv".to_owned()));
    }
    let mut timeline = Timeline {
        slice,
        json: Json::new(out),
        names: catalog.regions.iter().map(|name| quoted(name)).collect(),
        bands: vec![Band::Compute; catalog.intervals.len()],
        no_rank: run.processors().iter().map(|processor| i64::from(processor.rank) + 1).max().unwrap_or(0),
        further_tracks: 0,
        threads: 0,
        flows: 0,
    };
    let mut rank_before = None;
    slice.each(progress, |processor| {
        let thread = timeline.thread(processor);
        if rank_before.replace(thread.pid) != Some(thread.pid) {
            timeline.json.introduce("process", thread, &format!("rank {}", thread.pid), thread.pid)?;
        }
        timeline.spans(processor)?;
        timeline.instants(Some(processor))?;
        timeline.messages(processor)
    })?;
    timeline.instants(None)?;
    timeline.counters()?;
    Ok(timeline.json.finish()?)
}

impl Timeline<'_> {
    /// The thread of a processor's first track.
    fn thread(&self, processor: u32) -> Thread {
        Thread { pid: self.slice.rank_of(processor).into(), tid: self.no_rank + 1 + i64::from(processor) }
    }

    fn add_track(&mut self, processor: u32, track: u16) -> Result<(Thread, Stack)> {
        let (mut thread, mut name) = (self.thread(processor), self.slice.run.processor_name(processor).to_owned());
        if track > 0 {
            self.further_tracks += 1;
            thread.tid = self.no_rank + self.slice.run.processors().len() as i64 + self.further_tracks;
            name = format!("{name} (track {track})");
        }
        self.json.introduce("thread", thread, &name, self.threads)?;
        self.threads += 1;
        Ok((thread, Stack::default()))
    }

    fn spans(&mut self, processor: u32) -> Result<()> {
        let (run, range) = (self.slice.run, self.slice.range);
        run.profile(processor)?.for_each(|entry| self.bands[entry.interval as usize] = entry.band());
        let mut tracks = BTreeMap::from([(0, self.add_track(processor, 0)?)]);
        for span in run.spans(processor, range)? {
            let (thread, stack) = match tracks.entry(span.track) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.add_track(processor, span.track)?),
            };
            let time = stack.fit(range.clip(TimeRange::new(span.start, span.end)), span.depth);
            let name = &self.names[run.catalog().intervals[span.interval as usize].region as usize];
            self.json.begin("X", name, *thread).at(time.from).raw(r#","dur":"#).microseconds(time.length());
            self.json.raw(r#","cat":""#).raw(self.bands[span.interval as usize].name()).raw("\"").end()?;
        }
        Ok(())
    }

    fn instants(&mut self, processor: Option<u32>) -> Result<()> {
        let (thread, scope) = match processor {
            Some(processor) => (self.thread(processor), r#","s":"t""#),
            None => (Thread { pid: self.no_rank, tid: self.no_rank }, r#","s":"g""#),
        };
        for event in self.slice.run.events(processor, self.slice.range)? {
            self.json.begin("i", &self.names[event.name as usize], thread).at(event.time).raw(scope).end()?;
        }
        Ok(())
    }

    fn messages(&mut self, sender: u32) -> Result<()> {
        let slice @ &Slice { run, range, .. } = self.slice;
        let sent = run.messages(sender, Direction::Sent, range)?;
        for message in sent.filter(|message| slice.has(message.peer) && run.holds(range, message.received)) {
            self.flows += 1;
            let start = ("s", self.thread(sender), message.sent, "");
            // Without its binding point, a flow would end on the next span to begin.
            let finish = ("f", self.thread(message.peer), message.received, r#","bp":"e""#);
            for (phase, thread, time, binding) in [start, finish] {
                self.json.begin(phase, r#""message""#, thread).at(time).raw(binding);
                self.json.raw(r#","cat":"message","id":"#).integer(self.flows);
                if run.catalog().has_message_sizes {
                    self.json.end_with("bytes", message.bytes)?;
                } else {
                    self.json.end()?;
                }
            }
        }
        Ok(())
    }

    /// Those of no processor, such as a network link's, come only with the whole set of ranks.
    fn counters(&mut self) -> Result<()> {
        let (slice, catalog) = (self.slice, self.slice.run.catalog());
        let has_all_ranks = slice.processors().count() == slice.run.processors().len();
        let elsewhere = Thread { pid: self.no_rank, tid: self.no_rank };
        if has_all_ranks && catalog.series.iter().any(|series| series.processor.is_none()) {
            self.json.introduce("process", elsewhere, "other counters", self.no_rank)?;
        }
        let mut taken = HashSet::default();
        for (index, series) in (0..).zip(&catalog.series) {
            if !series.processor.map_or(has_all_ranks, |processor| slice.has(processor)) {
                continue;
            }
            let thread = series.processor.map_or(elsewhere, |processor| self.thread(processor));
            // Counters belong to a process, so only their names keep those of its threads apart.
            let (counter, owner) = (&catalog.counters[series.counter as usize], &series.owner);
            let plain = series.processor.map(|_| counter.clone());
            let mut names = plain.into_iter().chain([format!("{counter} ({owner})")]);
            let free = names.find(|name| taken.insert((thread.pid, name.clone())));
            let name = quoted(&free.unwrap_or_else(|| format!("{counter} ({owner}, {index})")));
            for (time, value) in slice.run.counter_steps(index, slice.range)?.filter(|(_, value)| value.is_finite()) {
                self.json.begin("C", &name, thread).at(time).end_with("value", value)?;
            }
        }
        Ok(())
    }
}
