//! Applies the rows of one file to the builder, and decides about those that are no timers.

use foldhash::HashMap;

use super::cells::begins_comment;
use super::clock::HOUR;
use super::columns::Columns;
use super::files::Cover;
use super::names::{Names, Place};
use super::number::{Fault, has_no_value};
use super::record::{Oddity, Parser, Timer, cell, filled_width};
use super::totals::{Sums, has_total, is_total};
use super::units;
use crate::import::line_records::{self, Origin};
use crate::run::builder::{Builder, RegionId, TrackId};
use crate::run::text::shortened;
use crate::run::time::TimeUnit;
use crate::run::{Error, Nanos, RepairKind, Result};

/// If one row in so many cannot be read, that is no damage but the way the file is written.
const MOST_UNREADABLE_SHARE: u64 = 10;
/// Times of day that are further apart have most likely passed midnight.
const LONGEST_DAY: Nanos = 20 * HOUR;

/// What the timers so far add up to.
#[derive(Default)]
struct Tally {
    sums: Sums,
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
    tracks: HashMap<u64, (TrackId, Cover)>,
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

    pub fn finish(self) -> Result<Vec<Cover>> {
        let Tally { sums: Sums { timers, .. }, unreadable, first_unreadable, .. } = self.tally;
        let is_the_rule = timers == 0 || unreadable > 1 && unreadable * MOST_UNREADABLE_SHARE > timers + unreadable;
        first_unreadable
            .filter(|_| is_the_rule)
            .map_or_else(|| Ok(self.tracks.into_values().map(|(_, cover)| cover).collect()), Err)
    }

    fn cells<'t>(&self, text: &'t [u8]) -> Vec<&'t [u8]> {
        let mut cells = Vec::new();
        self.parser.separator.split(text, &mut cells);
        cells
    }

    #[inline(always)]
    fn add_timer(&mut self, timer: &Timer, origin: Origin<'_>) -> Result<()> {
        let ((track, cover), region) = loop {
            if let (Some(track), Some(&region)) = (self.tracks.get_mut(&timer.lane), self.regions.get(&timer.region)) {
                break (track, region);
            }
            if !self.learn_names(timer, origin) {
                return Ok(());
            }
        };
        let end = timer.end.unwrap_or(timer.start);
        (cover.first, cover.last) = (cover.first.min(timer.start), cover.last.max(end));
        self.builder.span(*track, timer.start, timer.end, region, origin.line);
        let tally = &mut self.tally;
        tally.sums.add(timer.start, end);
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

    /// `false` if the row turns out to be no timer.
    #[cold]
    fn learn_names(&mut self, timer: &Timer, Origin { line, text, .. }: Origin<'_>) -> bool {
        let (cells, columns) = (self.cells(text), &self.parser.columns);
        if columns.rank.is_some() && !self.has_rank(&cells) {
            if !has_total(&cells) {
                self.builder.repair(RepairKind::MissingFields, line);
            }
            return false;
        } else if columns.rank.is_none() && has_total(&cells) && self.tally.sums.are_in(timer) {
            self.builder.repair(RepairKind::RowOfSums, line);
            return false;
        }
        let [rank, thread, host, name, band] = [columns.rank, columns.thread, columns.host, columns.name, columns.band]
            .map(|column| {
                self.builder.text(cell(&cells, column), line).trim().replace("\"\"", "\"").replace("\r\n", "\n")
            });
        let ranks = [&rank, self.rank_of_file.as_deref().unwrap_or_default(), &host];
        let rank = ranks.into_iter().find(|rank| !rank.is_empty()).unwrap_or("0");
        let place = Place { rank, thread: &thread, host: &host };
        let Self { tracks, regions, names, builder, .. } = self;
        tracks.entry(timer.lane).or_insert_with(|| {
            let track = names.track(&place, builder);
            (track, Cover { lane: builder.lane_of(track), first: timer.start, last: timer.start })
        });
        regions.entry(timer.region).or_insert_with(|| names.region(&name, &band, line, builder));
        true
    }

    fn has_rank(&self, cells: &[&[u8]]) -> bool {
        let rank = cell(cells, self.parser.columns.rank);
        !has_no_value(rank) && !is_total(rank)
    }

    #[cold]
    fn pass_over(&mut self, oddity: Oddity, Origin { line, text, .. }: Origin<'_>) -> Result<()> {
        let cells = self.cells(text);
        let at_line = |fault: String| Error::Invalid(format!("line {line}: {fault}"));
        let value = |column: u32| shortened(&String::from_utf8_lossy(cells[column as usize]), 60);
        if let Some(columns) = Columns::of(&cells, &[]) {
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
            Oddity::UnknownUnit => {
                let unit = String::from_utf8_lossy(cell(&cells, self.parser.columns.unit));
                (RepairKind::BadNumber, Some(units::refusal(&unit)))
            }
            Oddity::Time(Fault::Unreadable, column) if is_too_large(cells[column as usize]) => {
                let fix = "name a smaller unit in the header or with --time-unit";
                (RepairKind::BadNumber, Some(format!("\"{}\" is too large a time; {fix}", value(column))))
            }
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
        let own = self.parser.by_titles;
        (columns.start.unit, columns.end.unit) =
            (columns.start.unit.or(own.start.unit), columns.end.unit.or(own.end.unit));
        columns == own
    }

    /// Whether a row without times is a total, a comment, a rule, or what stands around the header of a further file.
    fn is_no_data(&self, cells: &[&[u8]], oddity: Oddity) -> bool {
        let start = self.parser.columns.start;
        let is_units = start.unit.is_some() && units::in_cell(cell(cells, Some(start.index))) == start.unit;
        let is_damaged = match oddity {
            Oddity::TooFewCells | Oddity::Time(Fault::NoValue, _) => false,
            Oddity::Time(_, column) => !is_total(cells[column as usize]),
            Oddity::TooManyCells | Oddity::UnknownUnit => true,
        };
        let is_totals = has_total(cells) && !self.has_rank(cells) && !is_damaged;
        let first = cells[0].strip_prefix("\u{feff}".as_bytes()).unwrap_or(cells[0]);
        let is_rule = cells.iter().flat_map(|cell| cell.iter()).all(|byte| b"-=`".contains(byte));
        is_units || is_rule || is_totals || begins_comment(cells) || first.starts_with(b"sep=")
    }
}

/// Whether `cell` is a plain number that would be a time in a smaller unit.
fn is_too_large(cell: &[u8]) -> bool {
    TimeUnit::Ns.parse(cell).is_some() && TimeUnit::S.parse(cell).is_none()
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
