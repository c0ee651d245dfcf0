//! Applies parsed records to the builder, in file order.

use foldhash::HashMap;

use super::events::{Events, Pair};
use super::header::{Header, is_header};
use super::horizon::{Horizon, Message, State};
use super::labels::{Labels, RowNames};
use super::meaning::APPLICATION;
use super::record::{Record, any_line};
use super::threads::Threads;
use super::usual;
use crate::import::line_blocks::Ending;
use crate::import::line_records::{self, Origin, first_line};
use crate::run::builder::{Builder, Line, RegionId};
use crate::run::{Band, Error, RepairKind, Result};

const STATE: u64 = 1;
const EVENTS: u64 = 2;
const MESSAGE: u64 = 3;

pub(super) struct Replay<'a> {
    builder: &'a mut Builder,
    labels: &'a Labels,
    header: Option<Header>,
    threads: Threads<'a>,
    events: Events<'a>,
    states: HashMap<u64, RegionId>,
    horizon: Horizon,
    last_line: Line,
    /// Whether the latest record was read and ends in a state or a value.
    ends_in_value: bool,
}

impl<'a> Replay<'a> {
    pub fn new(labels: &'a Labels, names: &'a RowNames, builder: &'a mut Builder) -> Self {
        let (threads, events) = (Threads::new(names), Events::new(labels));
        let (states, horizon) = Default::default();
        Self { builder, labels, header: None, threads, events, states, horizon, last_line: 0, ends_in_value: false }
    }

    /// Ends the run at the header's length or, if the records stop short of it, where they do.
    pub fn finish(self, ending: Ending) {
        let Some(Header { length, .. }) = self.header else { return };
        let is_cut = self.horizon.stops_short_of(length, ending == Ending::CutShort);
        // A compressed file that breaks off has been reported.
        if is_cut && ending == Ending::Whole {
            self.builder.repair(RepairKind::CutShort, self.last_line);
        }
        self.horizon.finish((!is_cut).then_some(length), &self.threads.last_states(), self.builder);
    }

    #[inline(always)]
    fn apply_numbers(&mut self, numbers: &[u64], line: Line) -> Result<(), RepairKind> {
        let Self { builder, labels, header: Some(header), threads, events, states, horizon, .. } = self else {
            return Ok(());
        };
        let time = |ticks| header.time(ticks).ok_or(RepairKind::BadNumber);
        let place = (&*header, line);
        match *numbers {
            [STATE, _cpu, application, task, thread, begin, end, state] => {
                let (begin, end) = (time(begin)?, time(end)?);
                horizon.pass(begin, end);
                let region = *states.entry(state).or_insert_with(|| {
                    let (name, band) = usual::state(state);
                    builder.region_in(labels.state(state).unwrap_or(&name), Some(band))
                });
                threads.with([application, task, thread], place, builder, |thread, builder| {
                    builder.lane_mut(thread.lane).gap = Some(Band::Idle);
                    if let Some(before) =
                        thread.last_state.replace(State { track: thread.states, begin, end, region, line })
                    {
                        before.add(builder);
                    }
                });
            }
            [EVENTS, _cpu, application, task, thread, ticks, ref pairs @ ..] if !pairs.is_empty() => {
                let (time, (pairs, odd)) = (time(ticks)?, pairs.as_chunks());
                horizon.pass(time, time);
                let is_last = time == header.length;
                threads.with([application, task, thread], place, builder, |thread, builder| {
                    for &[event_type, value] in pairs {
                        if event_type == APPLICATION {
                            horizon.running_tasks += if value == 0 { -1 } else { 1 };
                        }
                        events.apply(Pair { event_type, value, time, is_last, line }, thread, builder);
                    }
                });
                if !odd.is_empty() {
                    return Err(RepairKind::MissingFields);
                }
            }
            // It leaves when the sender asks (the logical time), and arrives when it is there (the physical time).
            [MESSAGE, _, from0, from1, from2, sent, _, _, to0, to1, to2, _, received, bytes, _tag] => {
                let (sent, received) = (time(sent)?, time(received)?);
                let [from, to] = [[from0, from1, from2], [to0, to1, to2]]
                    .map(|end| threads.with(end, place, builder, |end, _| end.lane));
                let bytes = (bytes.cast_signed() >= 0).then_some(bytes);
                horizon.send(Message { from: (from, sent), to: (to, received), bytes, line }, builder);
            }
            [STATE, _, _, _, _, _, _, _, _, ..] => return Err(RepairKind::BrokenRecord),
            [MESSAGE, ..] if numbers.len() > 15 => return Err(RepairKind::BrokenRecord),
            [STATE | EVENTS | MESSAGE, ..] => return Err(RepairKind::MissingFields),
            _ => return Err(RepairKind::UnknownRecord),
        }
        self.ends_in_value = numbers[0] != MESSAGE;
        Ok(())
    }

    #[cold]
    fn apply_text(&mut self, text: &[u8], line: Line) -> Result<()> {
        let invalid = |fault: String| Error::Invalid(format!("line {line}: {fault}"));
        let mut numbers = Vec::new();
        match (&self.header, text) {
            (None, _) if is_header(text) => {
                let header = Header::parse(&String::from_utf8_lossy(text));
                let header = header.map_err(|lack| invalid(format!("the Paraver header lacks {lack}")))?;
                self.builder.see(0);
                self.header = Some(header);
            }
            _ if is_header(text) => return Err(invalid("a second Paraver trace begins; give each a file".to_owned())),
            // A title, a comment, or a communicator between two groups.
            (None, _) | (_, [b'#', ..] | [b'i' | b'I', b':', ..]) => {}
            (Some(header), [b'c' | b'C', b':', fields @ ..]) => match (any_line(fields, &mut numbers), &numbers[..]) {
                (Some(()), &[application, number, count, ref tasks @ ..]) if count == tasks.len() as u64 => {
                    let ranks = tasks.iter().filter_map(|&task| header.task(application, task)).map(|task| task.rank);
                    self.events.communicator((application, number), ranks.collect(), self.builder);
                }
                _ => self.builder.repair(RepairKind::BrokenRecord, line),
            },
            _ => self.builder.repair(RepairKind::UnknownRecord, line),
        }
        Ok(())
    }
}

impl line_records::Replay for Replay<'_> {
    type Record = Record;

    #[inline(always)]
    fn apply(&mut self, record: &Record, Origin { line, text, numbers }: Origin<'_>) -> Result<()> {
        (self.last_line, self.ends_in_value) = (line, false);
        let outcome = match record {
            Record::Numbers(own) => self.apply_numbers(&numbers[own.start as usize..own.end as usize], line),
            Record::Fault(kind) if self.header.is_some() => Err(*kind),
            _ => return self.apply_text(first_line(text).0, line),
        };
        if let Err(kind) = outcome {
            self.builder.repair(kind, line);
        }
        Ok(())
    }

    fn builder(&mut self) -> &mut Builder {
        self.builder
    }

    fn doubts_last_field(&self) -> bool {
        self.ends_in_value
    }
}
