//! Turns rows into fixed-size records. This is the part that runs on all cores.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::cells::Separator;
use super::clock;
use super::columns::Columns;
use super::number::{DecimalMark, Fault, look_like_days};
use super::table::Table;
use crate::import::line_records::{Batch, Parsed};
use crate::run::builder::Line;
use crate::run::text::shortened;
use crate::run::time::TimeUnit;
use crate::run::{Error, Nanos, Result};

/// How many rows are asked for the decimal mark.
const SAMPLED_ROWS: usize = 5000;

/// A row, with hashes in place of its names.
#[derive(Clone, Copy)]
pub(super) struct Timer {
    pub lane: u64,
    pub region: u64,
    pub start: Nanos,
    pub end: Option<Nanos>,
    /// The length of its last cell if that is a time, or else 0.
    pub last_time_length: u8,
}

/// Why a row is no timer.
#[derive(Clone, Copy)]
pub(super) enum Oddity {
    TooFewCells,
    TooManyCells,
    /// In the column of this index.
    Time(Fault, u32),
}

pub(super) struct Parser {
    pub separator: Separator,
    pub columns: Columns,
    pub header_line: Line,
    /// The number of cells in the header.
    pub width: usize,
    /// Whether the times are times of day, which start again at midnight.
    pub lacks_dates: bool,
    least_cells: usize,
    units: [TimeUnit; 2],
    mark: DecimalMark,
    /// Seeded anew for each file, so that no file can be made whose names collide.
    hashes: RandomState,
}

impl Parser {
    /// `unit` is the user's, for columns that state none.
    pub fn new(table: &Table<'_>, unit: Option<TimeUnit>) -> Result<Self> {
        let Table { separator, columns, ref header } = *table;
        let Columns { start, end, name, rank, thread, .. } = columns;
        let rows: Vec<_> = table.first_rows().take(SAMPLED_ROWS).collect();
        let times = rows.iter().flat_map(|row| [row.cell(start.index), row.cell(end.index)]);
        let first_start = times.clone().next().unwrap_or_default();
        let mut units = units(&columns, unit, first_start.contains(&b':'));
        if unit.or(start.unit).is_none() && look_like_days(rows.iter().map(|row| row.cell(start.index))) {
            let first = String::from_utf8_lossy(first_start);
            let fix = "save dates as 2024-03-01 14:05:09.25, or give --time-unit s if these are seconds";
            units =
                Err(format!("\"{}\" under it looks like a spreadsheet's count of days; {fix}", shortened(&first, 60)));
        }
        let needed = [name, rank, thread].into_iter().flatten().chain([start.index, end.index]);
        Ok(Self {
            separator,
            columns,
            header_line: header.last_line,
            width: filled_width(&header.cells),
            lacks_dates: clock::has_no_date(first_start),
            least_cells: needed.max().unwrap_or(0) + 1,
            units: units.map_err(|fault| Error::Invalid(format!("line {}: {fault}", header.last_line)))?,
            mark: DecimalMark::of(times, separator.byte),
            hashes: RandomState::default(),
        })
    }

    pub fn parse_block(&self, block: &[u8], batch: &mut Batch<Result<Timer, Oddity>>) {
        let mut cells = Vec::new();
        batch.fill(block, |text, _| {
            let (rest, lines) = self.separator.split(text, &mut cells);
            let width = filled_width(&cells);
            let is_comment = cells[0].starts_with(b"#") && self.columns.name != Some(0);
            Parsed { record: (width > 0 && !is_comment).then(|| self.parse_row(&cells, width)), rest, lines }
        });
    }

    #[inline(always)]
    fn parse_row(&self, cells: &[&[u8]], filled_width: usize) -> Result<Timer, Oddity> {
        if cells.len() < self.least_cells {
            return Err(Oddity::TooFewCells);
        } else if filled_width > self.width {
            return Err(Oddity::TooManyCells);
        }
        let Columns { start: starts, end: ends, end_is_duration, name, rank, thread, host, band, .. } = self.columns;
        let fault = |fault, index: usize| Oddity::Time(fault, index as u32);
        let start = self.mark.time(cells[starts.index], self.units[0]).map_err(|why| fault(why, starts.index))?;
        let end = match self.mark.time(cells[ends.index], self.units[1]) {
            Ok(length) if end_is_duration => {
                Some(start.checked_add(length).ok_or(fault(Fault::Unreadable, ends.index))?)
            }
            Ok(end) => Some(end),
            Err(Fault::NoValue) => None,
            Err(why) => return Err(fault(why, ends.index)),
        };
        let last = cells.len() - 1;
        let last_time_length = if last == starts.index || last == ends.index { cells[last].len() as u8 } else { 0 };
        let (lane, region) = (self.hash(cells, [rank, thread, host]), self.hash(cells, [name, band]));
        Ok(Timer { lane, region, start, end, last_time_length })
    }

    #[inline(always)]
    fn hash<const N: usize>(&self, cells: &[&[u8]], columns: [Option<usize>; N]) -> u64 {
        columns.into_iter().flatten().fold(0, |hash, column| self.hashes.hash_one((hash, cell(cells, Some(column)))))
    }
}

/// The cell in `column`, which is empty if the table or the row has none.
#[inline(always)]
pub(super) fn cell<'a>(cells: &[&'a [u8]], column: Option<usize>) -> &'a [u8] {
    column.and_then(|column| cells.get(column).copied()).unwrap_or_default()
}

/// The number of cells up to the last that is not empty.
#[inline(always)]
pub(super) fn filled_width(cells: &[&[u8]]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The units of the start and of the end or duration.
fn units(columns: &Columns, users: Option<TimeUnit>, starts_are_clock_times: bool) -> Result<[TimeUnit; 2], String> {
    let (start, end) = (columns.start.unit, columns.end.unit);
    match (start, end, users) {
        (Some(start), Some(end), Some(users)) if users != start && users != end => {
            Err("the header states the unit of time; leave out --time-unit".to_owned())
        }
        // Seconds since 1970 beside milliseconds are as usual as milliseconds for both.
        (None, Some(end), None) if columns.end_is_duration && end != TimeUnit::S && !starts_are_clock_times => {
            Err(format!(
                "the duration is in {}, but the start has no unit; add one to its title, or give --time-unit",
                end.symbol()
            ))
        }
        _ => Ok([start.or(users).or(end), end.or(users).or(start)].map(|unit| unit.unwrap_or(TimeUnit::S))),
    }
}
