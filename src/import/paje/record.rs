//! Turns lines into fixed-size records. This is the part that runs on all cores.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::dialect::Dialect;
use super::header::{Field, Header, Layout, Meaning};
use crate::import::fields::Fields;
use crate::run::text::whole_number;
use crate::run::time::TimeUnit;
use crate::run::{Nanos, RepairKind};

/// What one line does.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Do(Meaning),
    HeaderLine,
    Fault(RepairKind),
}

/// One line, with hashes in place of its names. An enum of these fields parses a third slower.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub action: Action,
    pub time: Nanos,
    /// The hash of the type and the containers.
    pub place: u64,
    /// The hash of the type and the value, the hash of a link's key, or the bits of a variable.
    pub value: u64,
    /// The size of a link, or [`Record::NO_SIZE`].
    bytes: u64,
    /// Where its line starts in the block.
    pub offset: u32,
    /// How many lines of the block come before it.
    pub line: u32,
}

impl Record {
    const NO_SIZE: u64 = u64::MAX;

    fn of(action: Action) -> Self {
        Self { action, time: 0, place: 0, value: 0, bytes: Self::NO_SIZE, offset: 0, line: 0 }
    }

    pub fn bytes(&self) -> Option<u64> {
        (self.bytes != Self::NO_SIZE).then_some(self.bytes)
    }
}

#[derive(Default)]
pub(super) struct ParsedBlock {
    pub records: Vec<Record>,
    pub lines: u32,
}

#[derive(Clone)]
pub(super) struct Parser {
    pub header: Header,
    pub dialect: Dialect,
    unit: TimeUnit,
    /// Seeded anew for each file, so that no file can be made whose names collide.
    hashes: RandomState,
}

impl Parser {
    pub fn new(header: Header, dialect: Dialect, unit: TimeUnit) -> Self {
        Self { header, dialect, unit, hashes: RandomState::default() }
    }

    pub fn parse_block(&self, block: &[u8], parsed: &mut ParsedBlock) {
        parsed.records.clear();
        let mut fields = Fields::of(&[]);
        let (mut rest, mut line) = (block, 0);
        while !rest.is_empty() {
            let offset = (block.len() - rest.len()) as u32;
            rest = fields.split(rest);
            if let Some(record) = self.parse_line(&fields) {
                parsed.records.push(Record { offset, line, ..record });
            }
            line += 1;
        }
        parsed.lines = line;
    }

    /// `None` for a line that says nothing.
    #[inline(always)]
    pub fn parse_line(&self, line: &Fields<'_>) -> Option<Record> {
        let fault = |kind| Some(Record::of(Action::Fault(kind)));
        let Some(layout) = self.header.layout(line.get(0)) else {
            return match line.get(0).first()? {
                b'#' => None,
                b'%' => Some(Record::of(Action::HeaderLine)),
                _ => fault(RepairKind::UnknownRecord),
            };
        };
        if line.len() < layout.least_fields.into() {
            return fault(RepairKind::MissingFields);
        }
        let mut record = Record::of(Action::Do(layout.meaning));
        if matches!(layout.meaning, Meaning::DefineType | Meaning::DefineValue | Meaning::Other) {
            return Some(record);
        }
        let Some(time) = self.unit.parse(layout.get(Field::Time, line)) else {
            return fault(RepairKind::BadNumber);
        };
        let own_type = line.fingerprint(layout.column(Field::Type), &self.hashes);
        record.time = time;
        record.place = self.hash(own_type, Field::Container, layout, line);
        match layout.meaning {
            Meaning::PushState | Meaning::SetState | Meaning::NewEvent => {
                record.value = self.hash(own_type, Field::Value, layout, line);
            }
            Meaning::SetVariable | Meaning::AddVariable | Meaning::SubVariable => {
                let Some(amount) = decimal(layout.get(Field::Value, line)) else {
                    return fault(RepairKind::BadNumber);
                };
                record.value = amount.to_bits();
            }
            Meaning::StartLink | Meaning::EndLink => {
                record.place = self.hash(record.place, Field::Endpoint, layout, line);
                record.value = self.hash(0, Field::Key, layout, line);
                record.bytes = self.link_size(layout, line).unwrap_or(Record::NO_SIZE);
            }
            _ => {}
        }
        Some(record)
    }

    #[inline(always)]
    fn hash(&self, with: u64, field: Field, layout: &Layout, line: &Fields<'_>) -> u64 {
        self.hashes.hash_one((with, line.fingerprint(layout.column(field), &self.hashes)))
    }

    /// Producers without a `Size` field put the size into the value.
    #[inline]
    fn link_size(&self, layout: &Layout, line: &Fields<'_>) -> Option<u64> {
        let text = match self.dialect {
            _ if layout.has(Field::Size) => layout.get(Field::Size, line),
            Dialect::Plain => return None,
            Dialect::StarPu => layout.get(Field::Value, line),
            Dialect::EzTrace => {
                let mut parts = layout.get(Field::Value, line).split(|byte| b", ".contains(byte));
                parts.find_map(|part| part.strip_prefix(b"len="))?
            }
        };
        whole_number(text).or_else(|| decimal(text).filter(|&size| size >= 0.0).map(|size| size as u64))
    }
}

/// A finite number, whose decimal point may be a comma.
fn decimal(text: &[u8]) -> Option<f64> {
    let with_point = || {
        let mut buffer = [0; 64];
        let copy = buffer.get_mut(..text.len())?;
        copy.copy_from_slice(text);
        *copy.iter_mut().find(|byte| **byte == b',')? = b'.';
        fast_float2::parse(copy).ok()
    };
    fast_float2::parse(text).ok().or_else(with_point).filter(|value: &f64| value.is_finite())
}
