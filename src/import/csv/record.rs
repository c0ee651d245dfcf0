//! Turns rows into fixed-size records. This is the part that runs on all cores.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::cells::Separator;
use super::clock;
use super::columns::Columns;
use super::number::{DecimalMark, Fault};
use super::table::Table;
use super::units::{self, Unit};
use crate::import::line_records::{Batch, Parsed};
use crate::run::builder::Line;
use crate::run::time::TimeUnit;
use crate::run::{Error, Nanos, Result};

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
    UnknownUnit,
}

pub(super) struct Parser {
    pub separator: Separator,
    pub columns: Columns,
    pub by_titles: Columns,
    pub header_line: Line,
    /// The number of cells in the header.
    pub width: usize,
    /// Whether the times are times of day, which start again at midnight.
    pub lacks_dates: bool,
    least_cells: usize,
    units: [Unit; 2],
    mark: DecimalMark,
    /// Seeded anew for each file, so that no file can be made whose names collide.
    hashes: RandomState,
}

impl Parser {
    /// `unit` is the user's, for columns that state none.
    pub fn new(table: &Table<'_>, unit: Option<TimeUnit>) -> Result<Self> {
        let Table { separator, columns, by_titles, ref header, .. } = *table;
        let Columns { start, end, name, rank, thread, .. } = columns;
        let rows = table.sample();
        let times = rows.iter().flat_map(|row| [row.cell(start.index), row.cell(end.index)]);
        let first_start = times.clone().next().unwrap_or_default();
        let mark = DecimalMark::of(times, separator.byte);
        let units = units::of(table, &rows, mark, unit);
        let needed = [name, rank, thread].into_iter().flatten().chain([start.index, end.index]);
        Ok(Self {
            separator,
            columns,
            by_titles,
            header_line: header.last_line,
            width: filled_width(&header.cells),
            lacks_dates: clock::has_no_date(first_start),
            least_cells: needed.max().unwrap_or(0) + 1,
            units: units.map_err(|fault| Error::Invalid(format!("line {}: {fault}", header.last_line)))?,
            mark,
            hashes: RandomState::default(),
        })
    }

    pub fn parse_block(&self, block: &[u8], batch: &mut Batch<Result<Timer, Oddity>>) {
        let mut cells = Vec::new();
        batch.fill(block, |text, _| {
            let (rest, lines) = self.separator.split(text, &mut cells);
            let width = filled_width(&cells);
            let is_comment = self.columns.is_comment(&cells);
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
        let units = self.units_of(cells)?;
        let start = self.mark.time(cells[starts.index], units[0]).map_err(|why| fault(why, starts.index))?;
        let end = match self.mark.time(cells[ends.index], units[1]) {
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
    fn units_of(&self, cells: &[&[u8]]) -> Result<[TimeUnit; 2], Oddity> {
        let own = cell(cells, self.columns.unit);
        if own.is_empty() || !self.units.iter().any(|unit| unit.yields_to_row) {
            return Ok(self.units.map(|unit| unit.usual));
        }
        let own = units::in_cell(own).ok_or(Oddity::UnknownUnit)?;
        Ok(self.units.map(|unit| if unit.yields_to_row { own } else { unit.usual }))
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
