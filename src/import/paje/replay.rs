//! Applies parsed records to the builder, in file order.

use foldhash::HashMap;

use super::dialect::Dialect;
use super::dictionary::Dictionary;
use super::header::Field::{self, Container, Endpoint, Type, Value};
use super::header::{Layout, Meaning};
use super::record::{Action, ParsedBlock, Parser, Record};
use super::sendrecv::{self, Key, LinkEnd, Sendrecv};
use crate::import::fields::Fields;
use crate::import::line_blocks::Ending;
use crate::run::builder::{Builder, LaneId, Line, RegionId, SeriesId, TrackId};
use crate::run::{Band, Direction, Error, Nanos, RepairKind, Result};

/// What the hashes in records have turned out to mean.
#[derive(Default)]
struct Known {
    tracks: HashMap<u64, TrackId>,
    regions: HashMap<u64, RegionId>,
    lanes: HashMap<u64, LaneId>,
    series: HashMap<u64, SeriesId>,
    message_ends: HashMap<u64, Option<(LaneId, u64)>>,
}

/// The text of a record, which is split again only when one of its names is new.
#[derive(Clone, Copy)]
struct Source<'a> {
    text: &'a [u8],
    parser: &'a Parser,
}

impl<'a> Source<'a> {
    #[cold]
    fn words<const N: usize>(self, fields: [Field; N]) -> [&'a [u8]; N] {
        let line = Fields::of(self.text);
        let layout = self.parser.header.layout(line.get(0));
        fields.map(|field| layout.map(|layout: &Layout| layout.get(field, &line)).unwrap_or_default())
    }

    #[inline(always)]
    fn recall<T: Copy, const N: usize>(
        self,
        known: &mut HashMap<u64, T>,
        hash: u64,
        fields: [Field; N],
        look_up: impl FnOnce([&[u8]; N]) -> T,
    ) -> T {
        if let Some(&meaning) = known.get(&hash) {
            return meaning;
        }
        *known.entry(hash).or_insert(look_up(self.words(fields)))
    }
}

pub(super) struct Replay<'a> {
    /// Unlike the parser of the other threads, it learns definitions that come late in the file.
    parser: Parser,
    dictionary: Dictionary<'a>,
    known: Known,
    sendrecv: Sendrecv,
    lines_done: Line,
    last_action: Option<Action>,
    has_met_header: bool,
}

impl<'a> Replay<'a> {
    pub fn new(parser: Parser, builder: &'a mut Builder) -> Self {
        let dictionary = Dictionary::new(parser.dialect, builder);
        Self {
            parser,
            dictionary,
            known: Known::default(),
            sendrecv: Sendrecv::default(),
            lines_done: 0,
            last_action: None,
            has_met_header: false,
        }
    }

    pub fn apply_block(&mut self, block: &[u8], parsed: &ParsedBlock) -> Result<()> {
        for record in &parsed.records {
            self.dictionary.line = self.lines_done + Line::from(record.line) + 1;
            let text = &block[record.offset as usize..];
            if !matches!(record.action, Action::Fault(RepairKind::UnknownRecord)) {
                self.apply(record, text)?;
            } else if !self.has_met_header {
                // Words above the header are a title, not a record.
            } else if let Some(parsed_again) = self.parser.parse_line(&Fields::of(text)) {
                self.apply(&parsed_again, text)?;
            }
        }
        self.last_action = parsed.records.last().map(|record| record.action);
        self.lines_done += Line::from(parsed.lines);
        self.dictionary.builder.relieve()
    }

    #[inline(always)]
    fn apply(&mut self, record: &Record, text: &[u8]) -> Result<()> {
        let line = self.dictionary.line;
        match record.action {
            Action::Do(meaning) => self.act(meaning, record, text),
            Action::Fault(kind) => self.dictionary.builder.repair(kind, line),
            Action::HeaderLine => {
                self.has_met_header = true;
                let read = self.parser.header.read_line(text);
                read.map_err(|fault| Error::Invalid(format!("line {line}: {fault}")))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn act(&mut self, meaning: Meaning, record: &Record, text: &[u8]) {
        let Self { dictionary, known, .. } = self;
        let Record { time, place, value, .. } = *record;
        let source = Source { text, parser: &self.parser };
        match meaning {
            Meaning::PushState | Meaning::SetState | Meaning::PopState | Meaning::ResetState => {
                self.change_state(meaning, record, text);
            }
            Meaning::StartLink => self.link(Direction::Sent, record, text),
            Meaning::EndLink => self.link(Direction::Received, record, text),
            Meaning::NewEvent => {
                let lane = source.recall(&mut known.lanes, place, [Container], |[c]| dictionary.lane(c));
                let name = source.recall(&mut known.regions, value, [Type, Value], |[t, v]| dictionary.region(t, v));
                dictionary.builder.event(lane, time, name);
            }
            Meaning::SetVariable | Meaning::AddVariable | Meaning::SubVariable => {
                let series =
                    source.recall(&mut known.series, place, [Type, Container], |[t, c]| dictionary.series(t, c));
                let sign = if meaning == Meaning::SubVariable { -1.0 } else { 1.0 };
                dictionary.builder.count(series, time, sign * f64::from_bits(value), meaning != Meaning::SetVariable);
            }
            _ => self.define(meaning, time, text),
        }
    }

    #[inline(always)]
    fn change_state(&mut self, meaning: Meaning, &Record { time, place, value, .. }: &Record, text: &[u8]) {
        let Self { dictionary, known, sendrecv, .. } = self;
        let (source, line) = (Source { text, parser: &self.parser }, dictionary.line);
        let track = source.recall(&mut known.tracks, place, [Type, Container], |[t, c]| dictionary.track(t, c));
        let mut entered = None;
        match meaning {
            Meaning::PopState => dictionary.builder.leave(track, time, line),
            Meaning::ResetState => dictionary.builder.clear(track, time, line),
            _ => {
                let region = source.recall(&mut known.regions, value, [Type, Value], |[t, v]| {
                    let region = dictionary.region(t, v);
                    sendrecv.region = dictionary.builder.known_region(sendrecv::CALL);
                    region
                });
                entered = Some(region);
                if meaning == Meaning::PushState {
                    dictionary.builder.enter(track, time, region, line);
                } else {
                    dictionary.builder.replace(track, time, region, line);
                }
            }
        }
        if sendrecv.region.is_some() {
            sendrecv.follow(dictionary.builder.lane_of(track), entered);
        }
    }

    #[inline(always)]
    fn link(&mut self, direction: Direction, record: &Record, text: &[u8]) {
        let Self { dictionary, known, sendrecv, .. } = self;
        let (source, line) = (Source { text, parser: &self.parser }, dictionary.line);
        let look_up = |[t, c, e]: [&[u8]; 3]| dictionary.message_end(t, c, e);
        let found = source.recall(&mut known.message_ends, record.place, [Type, Container, Endpoint], look_up);
        let Some((lane, scope)) = found else {
            if direction == Direction::Sent {
                dictionary.builder.count_other_link();
            }
            return dictionary.builder.see(record.time);
        };
        let (end, bytes) = ((lane, record.time), record.bytes());
        if sendrecv.holds(lane)
            && let Some(key) = Key::parse(source.words([Field::Key])[0], direction)
        {
            sendrecv.add(LinkEnd { direction, end, bytes, line }, key, dictionary.ranks(), dictionary.builder);
        } else {
            dictionary.builder.message_end(direction, record.value ^ scope, end, bytes, line);
        }
    }

    #[cold]
    fn define(&mut self, meaning: Meaning, time: Nanos, text: &[u8]) {
        let source = Source { text, parser: &self.parser };
        let [owner, parent, alias, name] = source.words([Type, Container, Field::Alias, Field::Name]);
        let dictionary = &mut self.dictionary;
        match meaning {
            Meaning::CreateContainer => {
                dictionary.builder.see(time);
                dictionary.create_container(time, owner, parent, alias, name);
            }
            Meaning::DestroyContainer => {
                dictionary.builder.see(time);
                dictionary.destroy_container(name, time);
            }
            Meaning::DefineValue => dictionary.define_value(owner, alias, name),
            Meaning::DefineType => _ = dictionary.define_type(alias, name),
            _ => {}
        }
        if std::mem::take(&mut dictionary.changed) {
            self.known = Known::default();
        }
    }

    pub fn finish(mut self, ending: Ending) {
        self.dictionary.finish();
        let builder = self.dictionary.builder;
        self.sendrecv.flush(builder);
        if self.parser.dialect == Dialect::StarPu {
            builder.set_gap(Band::Idle);
        }
        // Other records end in a name that is known, so a cut in them is found anyway.
        let ends_in_value = matches!(
            self.last_action,
            Some(Action::Do(
                Meaning::SetState
                    | Meaning::NewEvent
                    | Meaning::SetVariable
                    | Meaning::AddVariable
                    | Meaning::SubVariable
            ))
        );
        match ending {
            Ending::CutShort => builder.repair(RepairKind::CutShort, self.lines_done + 1),
            Ending::Whole if ends_in_value && self.dictionary.line == self.lines_done => {
                builder.repair(RepairKind::UnfinishedLine, self.lines_done);
            }
            Ending::Whole => {}
        }
    }
}
