//! Finds the events in a stretch of a document, and finds them again after damage.

use super::event::{Action, Event, Parser, Record};
use super::json::{Scanned, Scanner, Stop};
use crate::run::RepairKind;

/// Where in the document some text is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Within {
    /// Outside the list of events.
    #[default]
    Top,
    /// Between two events. Whether the list is the whole document is known only from its start.
    Events { is_bare: Option<bool> },
    /// After a fault, and before the next whole event.
    Damage,
}

impl Within {
    /// This place, with what is known from an `earlier` one.
    pub fn after(self, earlier: Self) -> Self {
        if matches!((self, earlier), (Self::Events { is_bare: None }, Self::Events { .. })) { earlier } else { self }
    }
}

#[derive(Default)]
pub(super) struct Parsed {
    pub records: Vec<Record>,
    /// How much of the text was used. The rest begins a value that does not end in it.
    pub length: usize,
    pub lines: u32,
    pub within: Within,
}

impl Parsed {
    /// Parses `text`, which begins `within` the document and may be the last of it.
    pub fn fill(&mut self, parser: &Parser, text: &[u8], within: Within, is_last: bool) {
        self.records.clear();
        self.within = within;
        let mut scanner = Scanner::new(text);
        while let Ok(first) = scanner.peek() {
            let start = scanner;
            let step = match self.within {
                Within::Events { .. } if first == b'{' => self.event(parser, &mut scanner).map(drop),
                Within::Damage => self.search(parser, &mut scanner),
                _ => self.frame(first, &mut scanner),
            };
            let Err(stop) = step else { continue };
            scanner = start;
            if stop == Stop::End && !is_last {
                break;
            }
            if std::mem::replace(&mut self.within, Within::Damage) != Within::Damage {
                let kind = if stop == Stop::End { RepairKind::CutShort } else { RepairKind::BrokenRecord };
                self.records.push(Record::at(&start, Action::Fault(kind)));
            }
            scanner.at += 1;
        }
        (self.length, self.lines) = (scanner.at, scanner.lines);
    }

    /// Returns whether the object has a phase.
    #[inline(always)]
    fn event(&mut self, parser: &Parser, scanner: &mut Scanner<'_>) -> Scanned<bool> {
        let start = *scanner;
        let event = Event::scan(scanner)?;
        // After a fault, objects without a phase are the broken event's own `args`.
        if self.within != Within::Damage || !event.phase.is_empty() {
            parser.translate(&event, &start, &mut self.records);
        }
        Ok(!event.phase.is_empty())
    }

    #[cold]
    fn search(&mut self, parser: &Parser, scanner: &mut Scanner<'_>) -> Scanned<()> {
        match memchr::memchr(b'{', &scanner.text[scanner.at..]) {
            Some(0) if self.event(parser, scanner)? => self.within = Within::Events { is_bare: None },
            Some(0) => {}
            found => scanner.skip_to(found.map_or(scanner.text.len(), |ahead| scanner.at + ahead)),
        }
        Ok(())
    }

    /// Reads what is around the events.
    #[inline(always)]
    fn frame(&mut self, first: u8, scanner: &mut Scanner<'_>) -> Scanned<()> {
        match (self.within, first) {
            (_, b',') | (Within::Top, b'}' | b']') => {}
            (_, b']') => self.within = Within::Top,
            (Within::Top, b'[') => self.within = Within::Events { is_bare: Some(true) },
            (Within::Top, b'{') if is_event(scanner) => {
                self.within = Within::Events { is_bare: Some(true) };
                return Ok(());
            }
            (Within::Top, b'{') => {}
            (Within::Top, b'"') => return self.member(scanner),
            _ => return Err(Stop::Broken),
        }
        scanner.at += 1;
        Ok(())
    }

    #[cold]
    fn member(&mut self, scanner: &mut Scanner<'_>) -> Scanned<()> {
        let start = *scanner;
        if scanner.key()? == b"traceEvents" {
            scanner.expect(b'[')?;
            self.within = Within::Events { is_bare: Some(false) };
        } else {
            scanner.value()?;
            self.records.push(Record::at(&start, Action::Setting));
        }
        Ok(())
    }
}

/// Whether an object outside any list is an event, as in a file with one on each line.
#[cold]
fn is_event(scanner: &Scanner<'_>) -> bool {
    let text = &scanner.text[scanner.at..];
    !Event::again(&text[..text.len().min(1 << 12)]).phase.is_empty()
}

/// The last brace that follows the end of another object.
pub(super) fn last_event_start(text: &[u8]) -> Option<usize> {
    memchr::memrchr_iter(b'{', text).find(|&brace| {
        let before = text[..brace].trim_ascii_end();
        before.strip_suffix(b",").unwrap_or(before).trim_ascii_end().ends_with(b"}")
    })
}
