//! Turns lines into fixed-size records. This is the part that runs on all cores.
//!
//! A line is `record event time processor process count [descriptor data...]`.

use super::event::{Role, role};
use crate::import::fields::{Fields, integer};
use crate::import::line_records::{Batch, Parsed};
use crate::run::time::TimeUnit;
use crate::run::{Nanos, RepairKind};

const COUNT: usize = 5;
const FIRST_DATUM: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Mark,
    Entry,
    Exit,
    Label,
    Text,
    Statistics,
    Subset,
    OtherDefinition,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    pub kind: Kind,
    pub event: i32,
    pub time: Nanos,
    pub processor: i32,
    /// The first data of a message or a collective call, of which it has `data_count`.
    data: [i64; 3],
    data_count: u8,
}

impl Record {
    pub fn data(&self) -> &[i64] {
        &self.data[..self.data_count.into()]
    }
}

pub(super) fn parse_block(block: &[u8], batch: &mut Batch<Result<Record, RepairKind>>) {
    let mut fields = Fields::of(&[]);
    batch.fill(block, |text, _| {
        let rest = fields.split(text);
        let says_something = !matches!(fields.get(0), [] | [b'#', ..]);
        Parsed { record: says_something.then(|| parse_line(&fields)), rest, lines: 1 }
    });
}

#[inline(always)]
pub(super) fn parse_line(fields: &Fields<'_>) -> Result<Record, RepairKind> {
    let kind = match integer(fields.get(0)) {
        Some(-2) => Kind::Mark,
        Some(-3) => Kind::Entry,
        Some(-4) => Kind::Exit,
        Some(-5) => Kind::Label,
        Some(-7) => Kind::Text,
        Some(-105..=-101) => Kind::Statistics,
        Some(-202 | -201) => Kind::Subset,
        Some(-6 | -203) => Kind::OtherDefinition,
        _ => return Err(RepairKind::UnknownRecord),
    };
    if fields.len() <= COUNT {
        return Err(RepairKind::MissingFields);
    }
    let number = |index| integer(fields.get(index)).ok_or(RepairKind::BadNumber);
    let small = |index| i32::try_from(number(index)?).map_err(|_| RepairKind::BadNumber);
    let time = TimeUnit::S.parse(fields.get(2)).ok_or(RepairKind::BadNumber)?;
    let (event, processor, count) = (small(1)?, small(3)?, number(COUNT)?);
    let wanted = match (kind, role(event)) {
        (Kind::Entry, Role::Send | Role::WithRoot) | (Kind::Exit, Role::Receive) => 3,
        (Kind::Entry, Role::AmongAll) => 2,
        (Kind::Entry, Role::Barrier) => 1,
        _ => 0,
    };
    let mut record = Record { kind, event, time, processor, data: [0; 3], data_count: 0 };
    // With a descriptor such as "%d%d%d", the count is that of groups.
    if count > 0 && wanted > 0 {
        let present = fields.len().saturating_sub(FIRST_DATUM);
        if (present as i64) < count.min(wanted as i64) {
            return Err(RepairKind::MissingFields);
        }
        for index in 0..wanted.min(present) {
            record.data[index] = number(FIRST_DATUM + index)?;
            record.data_count += 1;
        }
    }
    Ok(record)
}

/// All that follows the descriptor on the first line of `text`, without quotes around it.
pub(super) fn data_text(text: &[u8]) -> &[u8] {
    let data = Fields::of(text).rest_from(FIRST_DATUM);
    data.strip_suffix(b"\"").filter(|inner| !inner.contains(&b'"')).unwrap_or(data)
}
