//! Works out the unit of a table's times.

use std::ops::Range;

use super::columns::Columns;
use super::number::{DecimalMark, look_like_days};
use super::table::{Row, Table};
use super::titles::{is_among, words};
use crate::run::text::shortened;
use crate::run::time::TimeUnit;

/// Units of time that are not read.
const FOREIGN: &str = "min mins minute minutes h hr hrs hour hours day days cycle cycles tick ticks clocks ps";
/// From 2001 to 2039.
const SECONDS_SINCE_1970: Range<i64> = 1_000_000_000..2_200_000_000;

/// The unit that `text` names, as in `ms`, `[ms]` and `Milliseconds`.
pub(super) fn named(text: &str) -> Option<TimeUnit> {
    let word = text.trim_matches(|letter| "()[]".contains(letter)).to_lowercase();
    let prefix = ["seconds", "second", "secs", "sec", "s"].iter().find_map(|second| word.strip_suffix(second))?;
    Some(match prefix {
        "" => TimeUnit::S,
        "m" | "milli" => TimeUnit::Ms,
        "u" | "µ" | "μ" | "micro" => TimeUnit::Us,
        "n" | "nano" => TimeUnit::Ns,
        _ => return None,
    })
}

pub(super) fn in_cell(cell: &[u8]) -> Option<TimeUnit> {
    named(str::from_utf8(cell).ok()?)
}

pub(super) fn is_foreign(word: &str) -> bool {
    is_among(FOREIGN, &word.to_lowercase())
}

pub(super) fn is_of_time(cell: &[u8]) -> bool {
    str::from_utf8(cell).is_ok_and(|word| named(word).is_some() || is_foreign(word))
}

pub(super) fn refusal(unit: &str) -> String {
    format!("the unit \"{}\" is not read; write the times in s, ms, us or ns", shortened(unit, 60))
}

/// The unit of a column of times.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub usual: TimeUnit,
    /// Whether a row's own unit goes before it.
    pub yields_to_row: bool,
}

/// The units of the start and of the end or duration. `users` is for columns that state none.
pub(super) fn of(
    table: &Table<'_>,
    rows: &[Row<'_>],
    mark: DecimalMark,
    users: Option<TimeUnit>,
) -> Result<[Unit; 2], String> {
    let Columns { start, end, end_is_duration, unit: unit_column, .. } = table.columns;
    let starts = rows.iter().map(|row| row.cell(start.index));
    let first = String::from_utf8_lossy(starts.clone().next().unwrap_or_default());
    if users.or(start.unit).is_none() && look_like_days(starts.clone()) {
        let fix = "save dates as 2024-03-01 14:05:09.25, or give --time-unit s if these are seconds";
        return Err(format!("\"{}\" under it looks like a spreadsheet's count of days; {fix}", shortened(&first, 60)));
    }
    let general = if users.or(start.unit).is_some() { users } else { in_title(table.above)? };
    let epoch = since_1970(starts, mark);
    let of_start = match (start.unit, end.unit, general) {
        (Some(start), Some(end), Some(users)) if users != start && users != end => {
            return Err("the header states the unit of time; leave out --time-unit".to_owned());
        }
        // Seconds since 1970 beside milliseconds are as usual as milliseconds for both.
        (None, Some(end), None) if end_is_duration && end != TimeUnit::S && !first.contains(':') => {
            epoch.filter(|&epoch| epoch != TimeUnit::S).ok_or_else(|| {
                let fix = "add one to its title, or give --time-unit";
                format!("the duration is in {}, but the start has no unit; {fix}", end.symbol())
            })?
        }
        (start, end, _) => {
            start.or(general).or(epoch.filter(|_| end_is_duration)).or(end).or(epoch).unwrap_or(TimeUnit::S)
        }
    };
    // Beside a date, a row's unit is that of its duration alone.
    let is_date = end_is_duration && epoch.is_some();
    Ok([
        Unit { usual: of_start, yields_to_row: unit_column.is_some() && start.unit.is_none() && !is_date },
        Unit {
            usual: end.unit.or(general).unwrap_or(of_start),
            yields_to_row: unit_column.is_some() && end.unit.is_none(),
        },
    ])
}

/// The unit in words such as `Times in ms` or `# unit: us`. The last one counts.
fn in_title(text: &[u8]) -> Result<Option<TimeUnit>, String> {
    for pair in words(&String::from_utf8_lossy(text)).windows(2).rev() {
        let (before, word) = (&pair[0], &pair[1]);
        match named(word) {
            Some(unit) if is_among("in unit units time times timers timings timestamps", before) => {
                return Ok(Some(unit));
            }
            None if is_among("in unit units", before) && is_foreign(word) && word.ends_with('s') => {
                return Err(format!("above it, {}, or give --time-unit if they are", refusal(word)));
            }
            _ => {}
        }
    }
    Ok(None)
}

/// The unit in which most of the bare numbers in `cells` are present-day times since 1970.
fn since_1970<'a>(cells: impl Iterator<Item = &'a [u8]>, mark: DecimalMark) -> Option<TimeUnit> {
    let bare = cells.filter(|cell| cell.last().is_some_and(u8::is_ascii_digit) && !cell.contains(&b':'));
    let numbers: Vec<_> = bare.filter_map(|cell| mark.time(cell, TimeUnit::Ns).ok()).collect();
    [TimeUnit::S, TimeUnit::Ms, TimeUnit::Us, TimeUnit::Ns].into_iter().find(|unit| {
        let per_second = TimeUnit::S.nanos() / unit.nanos();
        let dates = numbers.iter().filter(|&number| SECONDS_SINCE_1970.contains(&(number / per_second)));
        10 * dates.count() > 9 * numbers.len()
    })
}
