//! PICL 2, as MPICL writes it.

mod event;
mod record;
mod replay;
#[cfg(test)]
mod tests;

use self::replay::Replay;
use super::fields::{Fields, integer};
use super::line_blocks::whole_lines;
use super::line_records::{self, filled_lines};
use super::{Format, Trace};
use crate::run::builder::Builder;
use crate::run::text::whole_number;
use crate::run::{Error, Result};

/// How many lines tell the format.
const LINES_LOOKED_AT: usize = 30;

pub(super) const FORMAT: Format = Format {
    name: "picl",
    about: "PICL 2",
    recognises: |head| is_picl_2(head) || is_older_picl(head),
    recognises_in_folder: Some(is_picl_2),
    has_a_file_per_process: false,
    takes_time_unit: false,
    read,
};

/// Whether the first line that begins with a negative number, or the one after it, is a record.
fn is_picl_2(head: &[u8]) -> bool {
    let lines = filled_lines(head).filter(|line| !line.starts_with(b"#")).take(LINES_LOOKED_AT);
    let mut lines = lines.skip_while(|line| !matches!(line, [b'-', b'1'..=b'9', ..])).take(2);
    lines.any(|line| record::parse_line(&Fields::of(line)).is_ok())
}

/// Its records are `type seconds microseconds node ...` in whole numbers, and type 1 starts a trace.
fn is_older_picl(head: &[u8]) -> bool {
    let record_type = |line: &[u8]| {
        let fields = Fields::of(line);
        let [kind, _seconds, microseconds] = [0, 1, 2].map(|index| whole_number(fields.get(index)));
        let is_whole = (1..fields.len()).all(|index| integer(fields.get(index)).is_some());
        kind.filter(|_| is_whole && fields.len() >= 4 && microseconds.is_some_and(|part| part < 1_000_000))
            .filter(|kind| (1..=21).contains(kind))
            .map(|kind| (kind, fields.len()))
    };
    let lines = filled_lines(&head[..whole_lines(head).unwrap_or(0)]).take(LINES_LOOKED_AT);
    let records: Vec<_> = lines.map(record_type).collect::<Option<_>>().unwrap_or_default();
    // A table of numbers has rows of one length.
    records.len() >= 3 && records[0].0 == 1 && records.iter().any(|record| record.1 != records[0].1)
}

fn read(trace: &mut Trace, builder: &mut Builder) -> Result<()> {
    trace.read_each(builder, |input, builder| {
        if !is_picl_2(input.head()) {
            let older = "it looks like the older PICL format, which is not read; MPICL records a run as PICL 2";
            return Err(Error::Invalid(older.to_owned()));
        }
        let mut replay = Replay::new(input.head(), builder);
        line_records::read(input, whole_lines, record::parse_block, &mut replay)?;
        replay.finish();
        Ok(())
    })
}
