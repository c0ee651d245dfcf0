//! Applies the rows of one file to the builder, and decides about those that are no timers.

use foldhash::HashMap;

use super::clock::HOUR;
use super::columns::{self, Columns};
use super::names::{Names, Place};
use super::number::{Fault, has_no_value};
use super::record::{Oddity, Parser, Timer, cell, filled_width};
use crate::import::line_records::{self, Origin};
use crate::run::builder::{Builder, RegionId, TrackId};
use crate::run::text::shortened;
use crate::run::{Error, Nanos, RepairKind, Result};

const TOTALS: [&str; 9] = ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "average", "mean"];
/// If one row in so many cannot be read, that is no damage but the way the file is written.
const MOST_UNREADABLE_SHARE: u64 = 10;
/// Times of day that are further apart have most likely passed midnight.
const LONGEST_DAY: Nanos = 20 * HOUR;

/// What the timers so far add up to.
#[derive(Default)]
struct Tally {
    timers: u64,
    sum_of_starts: f64,
    first_start: Option<Nanos>,
    /// Those of the last two rows.
    last_time_lengths: [u8; 2],
    unreadable: u64,
    first_unreadable: Option<Error>,
}

pub(super) struct Replay<'a> {
    parser: &'a Parser,
    rank_of_file: Option<String>,
    names: &'a mut Names,
    builder: &'a mut Builder,
    tracks: HashMap<u64, TrackId>,
    regions: HashMap<u64, RegionId>,
    tally: Tally,
}

impl<'a> Replay<'a> {
    pub fn new(
        parser: &'a Parser,
        rank_of_file: Option<String>,
        names: &'a mut Names,
        builder: &'a mut Builder,
    ) -> Self {
        let (tracks, regions, tally) = Default::default();
        Self { parser, rank_of_file, names, builder, tracks, regions, tally }
    }

    pub fn finish(self) -> Result<()> {
        let Tally { timers, unreadable, first_unreadable, .. } = self.tally;
        let is_the_rule = timers == 0 || unreadable > 1 && unreadable * MOST_UNREADABLE_SHARE > timers + unreadable;
        first_unreadable.filter(|_| is_the_rule).map_or(Ok(()), Err)
    }

    fn cells<'t>(&self, text: &'t [u8]) -> Vec<&'t [u8]> {
        let mut cells = Vec::new();
        self.parser.separator.split(text, &mut cells);
        cells
    }

    #[inline(always)]
    fn add_timer(&mut self, timer: &Timer, origin: Origin<'_>) -> Result<()> {
        let known = self.tracks.get(&timer.lane).copied().zip(self.regions.get(&timer.region).copied());
        let Some((track, region)) = known.or_else(|| self.learn_names(timer, origin)) else { return Ok(()) };
        self.builder.span(track, timer.start, timer.end, region, origin.line);
        let tally = &mut self.tally;
        tally.timers += 1;
        tally.sum_of_starts += timer.start as f64;
        tally.last_time_lengths[1] = timer.last_time_length;
        if self.parser.lacks_dates {
            let first = *tally.first_start.get_or_insert(timer.start);
            let is_on_another_day = |time: Nanos| first.abs_diff(time) > LONGEST_DAY.unsigned_abs();
            if timer.end.into_iter().chain([timer.start]).any(is_on_another_day) {
                let fault = "the times of day seem to pass midnight; write dates too, as in 2024-03-01 00:00:05";
                return Err(Error::Invalid(format!("line {}: {fault}", origin.line)));
            }
        }
        Ok(())
    }

    /// `None` if the row turns out to be no timer.
    #[cold]
    fn learn_names(&mut self, timer: &Timer, Origin { line, text, .. }: Origin<'_>) -> Option<(TrackId, RegionId)> {
        let (cells, columns, tally) = (self.cells(text), &self.parser.columns, &self.tally);
        let lacks_rank = columns.rank.is_some() && has_no_value(cell(&cells, columns.rank));
        // A timer may well be called "total".
        let is_a_sum =
            tally.timers > 1 && timer.start != 0 && (timer.start as f64 / tally.sum_of_starts - 1.0).abs() < 1e-6;
        if is_total(cell(&cells, columns.rank)) || (lacks_rank || is_a_sum) && cells.iter().any(|cell| is_total(cell)) {
            return None;
        } else if lacks_rank {
            self.builder.repair(RepairKind::MissingFields, line);
            return None;
        }
        let [rank, thread, host, name, band] = [columns.rank, columns.thread, columns.host, columns.name, columns.band]
            .map(|column| {
                self.builder.text(cell(&cells, column), line).trim().replace("\"\"", "\"").replace("\r\n", "\n")
            });
        let ranks = [&rank, self.rank_of_file.as_deref().unwrap_or_default(), &host];
        let rank = ranks.into_iter().find(|rank| !rank.is_empty()).unwrap_or("0");
        let place = Place { rank, thread: &thread, host: &host, is_per_host: columns.ranks_are_pids };
        let track = *self.tracks.entry(timer.lane).or_insert_with(|| self.names.track(&place, self.builder));
        let region =
            *self.regions.entry(timer.region).or_insert_with(|| self.names.region(&name, &band, line, self.builder));
        Some((track, region))
    }

    #[cold]
    fn pass_over(&mut self, oddity: Oddity, Origin { line, text, .. }: Origin<'_>) -> Result<()> {
        let cells = self.cells(text);
        let at_line = |fault: String| Error::Invalid(format!("line {line}: {fault}"));
        let value = |column: u32| shortened(&String::from_utf8_lossy(cells[column as usize]), 60);
        if let Some(columns) = Columns::of(&cells) {
            let differs = "this header differs from the first; give each table a file of its own";
            return if self.is_like_header(columns) { Ok(()) } else { Err(at_line(differs.to_owned())) };
        }
        let (kind, fault) = match oddity {
            Oddity::Time(Fault::Ambiguous, column) => {
                return Err(at_line(format!(
                    "\"{}\" may have decimals or thousands, and no other time in the file tells; write times \
                     without thousands separators, and the first with one or four decimals",
                    value(column)
                )));
            }
            _ if self.is_no_data(&cells, oddity) => return Ok(()),
            Oddity::TooFewCells => (RepairKind::MissingFields, None),
            Oddity::Time(Fault::NoValue, _) => (RepairKind::BadNumber, None),
            Oddity::Time(Fault::Unreadable, column) => {
                let forms = "a number with the file's decimal mark, 14:05:09.25 or 2024-03-01 14:05:09.25";
                (RepairKind::BadNumber, Some(format!("\"{}\" is no time in range; write {forms}", value(column))))
            }
            Oddity::TooManyCells => {
                let (row, width) =
                    (shortened(&String::from_utf8_lossy(line_records::first_line(text).0), 80), filled_width(&cells));
                let cause = "put names and numbers that hold the separator, such as decimal commas, in quotes";
                (
                    RepairKind::BrokenRecord,
                    Some(format!("\"{row}\" has {width} cells, and the header {}; {cause}", self.parser.width)),
                )
            }
        };
        self.builder.repair(kind, line);
        if let Some(fault) = fault {
            self.tally.unreadable += 1;
            self.tally.first_unreadable.get_or_insert_with(|| at_line(fault));
        }
        Ok(())
    }

    /// The units may have come from a row of their own.
    fn is_like_header(&self, mut columns: Columns) -> bool {
        let own = self.parser.columns;
        (columns.start.unit, columns.end.unit) =
            (columns.start.unit.or(own.start.unit), columns.end.unit.or(own.end.unit));
        columns == own
    }

    /// Whether a row without times is a total, a comment, a rule, or what stands around the header of a further file.
    fn is_no_data(&self, cells: &[&[u8]], oddity: Oddity) -> bool {
        let start = str::from_utf8(cell(cells, Some(self.parser.columns.start.index))).ok();
        let is_units = start.and_then(columns::unit).is_some_and(|unit| Some(unit) == self.parser.columns.start.unit);
        let has_total = !matches!(oddity, Oddity::TooManyCells) && cells.iter().any(|cell| is_total(cell));
        let first = cells[0].strip_prefix("\u{feff}".as_bytes()).unwrap_or(cells[0]);
        let is_rule = cells.iter().flat_map(|cell| cell.iter()).all(|byte| b"-=`".contains(byte));
        is_units || is_rule || has_total || first.starts_with(b"#") || first.starts_with(b"sep=")
    }
}

fn is_total(cell: &[u8]) -> bool {
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    TOTALS.iter().any(|total| word.eq_ignore_ascii_case(total.as_bytes()))
}

impl line_records::Replay for Replay<'_> {
    type Record = Result<Timer, Oddity>;

    #[inline(always)]
    fn apply(&mut self, record: &Self::Record, origin: Origin<'_>) -> Result<()> {
        self.tally.last_time_lengths = [self.tally.last_time_lengths[1], 0];
        match record {
            _ if origin.line <= self.parser.header_line => Ok(()),
            Ok(timer) => self.add_timer(timer, origin),
            Err(oddity) => self.pass_over(*oddity, origin),
        }
    }

    fn builder(&mut self) -> &mut Builder {
        self.builder
    }

    /// The last row needs no line end, so only a time that is shorter than the one above it is suspect.
    fn doubts_last_field(&self) -> bool {
        let [above, last] = self.tally.last_time_lengths;
        (1..above).contains(&last)
    }
}
