//! Turns lines into numbers. This is the part that runs on all cores.

use std::ops::Range;

use crate::import::fields::{integer, leading_digits};
use crate::import::line_records::{Parsed, first_line};
use crate::run::RepairKind;

pub(super) enum Record {
    /// Its fields among the numbers of the block.
    Numbers(Range<u32>),
    /// A line that begins with no digit: the header, a communicator or a comment.
    Text,
    Fault(RepairKind),
}

#[inline(always)]
pub(super) fn parse<'a>(text: &'a [u8], numbers: &mut Vec<u64>) -> Parsed<'a, Record> {
    let first = numbers.len();
    if let Some(rest) = plain_line(text, numbers) {
        return Parsed { record: Some(Record::Numbers(first as u32..numbers.len() as u32)), rest, lines: 1 };
    }
    numbers.truncate(first);
    let (line, rest) = first_line(text);
    let record = line.first().map(|start| match start {
        b'0'..=b'9' if any_line(line, numbers).is_some() => Record::Numbers(first as u32..numbers.len() as u32),
        b'0'..=b'9' => Record::Fault(RepairKind::BadNumber),
        _ => Record::Text,
    });
    Parsed { record, rest, lines: 1 }
}

/// Takes a line of short numbers and colons alone, and returns the text after it.
#[inline(always)]
fn plain_line<'a>(mut text: &'a [u8], numbers: &mut Vec<u64>) -> Option<&'a [u8]> {
    loop {
        let (number, after) = leading_digits(text)?;
        numbers.push(number);
        match after {
            [b':', rest @ ..] => text = rest,
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => return Some(rest),
            _ => return None,
        }
    }
}

pub(super) fn any_line(line: &[u8], numbers: &mut Vec<u64>) -> Option<()> {
    let mut fields = line.strip_suffix(b":").unwrap_or(line).split(|&byte| byte == b':');
    fields.try_for_each(|field| any_number(field).map(|number| numbers.push(number)))
}

/// Values have 64 bits, which some writers print with a sign.
pub(super) fn any_number(field: &[u8]) -> Option<u64> {
    let field = field.trim_ascii();
    integer(field).map(i64::cast_unsigned).or_else(|| str::from_utf8(field).ok()?.parse().ok())
}
