//! Times as locales and spreadsheets write them. What could be either of two numbers is never guessed.

use std::ops::Range;

use super::{clock, units};
use crate::run::Nanos;
use crate::run::text::whole_number;
use crate::run::time::TimeUnit;

/// What only ever stands between thousands.
const GROUP_MARKS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’', '_'];
const NO_VALUE: [&str; 8] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"];

/// Why a cell gives no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::import) enum Fault {
    NoValue,
    Unreadable,
    /// Its point or comma may stand before decimals or between thousands.
    Ambiguous,
}

/// The byte before the decimals in a file, if that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::import) struct DecimalMark(Option<u8>);

/// What a number says about the decimal mark.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// With no point and no comma.
    Whole {
        is_long: bool,
    },
    Shows(u8),
    /// Such as `1,234`.
    Ambiguous(u8),
}

fn other(mark: u8) -> u8 {
    if mark == b'.' { b',' } else { b'.' }
}

fn shape(number: &[u8]) -> Shape {
    let number = number.strip_prefix(b"-").or(number.strip_prefix(b"+")).unwrap_or(number);
    let is_mark = |byte: &u8| matches!(byte, b'.' | b',');
    let (Some(first), Some(last)) = (number.iter().position(is_mark), number.iter().rposition(is_mark)) else {
        return Shape::Whole { is_long: number.len() > 3 && number.iter().all(u8::is_ascii_digit) };
    };
    let (before, mark, after) = (&number[..last], number[last], &number[last + 1..]);
    let could_be_thousands = matches!(before, [b'1'..=b'9', ..]) && before.len() <= 3 && after.len() == 3;
    match number[first] {
        earlier if first < last && earlier == mark => Shape::Shows(other(mark)),
        _ if could_be_thousands && before.iter().chain(after).all(u8::is_ascii_digit) => Shape::Ambiguous(mark),
        _ => Shape::Shows(mark),
    }
}

pub(super) fn has_no_value(cell: &[u8]) -> bool {
    NO_VALUE.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether `cells` are how spreadsheets keep dates: days since 1900, with more decimals than timers print.
pub(super) fn look_like_days<'a>(mut cells: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
    const YEARS_2000_TO_2050: Range<u64> = 36_526..54_789;
    let is_day = |cell: &[u8]| {
        let (day, fraction) = cell.split_at(cell.len().min(5));
        matches!(fraction, [] | [b'.' | b',', ..])
            && whole_number(day).is_some_and(|day| YEARS_2000_TO_2050.contains(&day))
    };
    let with_ten_decimals = cells.clone().filter(|cell| cell.len() >= 16).count();
    2 * with_ten_decimals > cells.clone().count() && cells.all(is_day)
}

pub(super) fn is_numeric(cell: &[u8]) -> bool {
    DecimalMark(None).time(cell, TimeUnit::Ns).map_or_else(|fault| fault == Fault::Ambiguous, |_| true)
}

/// Whether `cell` is an amount such as `0.95` or `87%`, and so nothing's number.
pub(super) fn is_fraction(cell: &[u8]) -> bool {
    let has_decimals = TimeUnit::S.parse(cell).is_some_and(|nanos| nanos % TimeUnit::S.nanos() != 0);
    has_decimals || cell.ends_with(b"%")
}

impl DecimalMark {
    /// What the first times of a file with this `separator` show.
    pub fn of(cells: impl Iterator<Item = impl AsRef<[u8]>>, separator: u8) -> Self {
        let mut shapes = Vec::new();
        for cell in cells {
            let Ok(text) = str::from_utf8(cell.as_ref()) else { continue };
            let shape = shape(without_unit(text).0.as_bytes());
            if !shapes.contains(&shape) && !text.contains(':') && is_numeric(cell.as_ref()) {
                shapes.push(shape);
            }
        }
        let has = |shape| shapes.contains(&shape);
        let is_usual = |mark| match (separator, mark) {
            (b',', b'.') => true,
            // Whole numbers beside them are what thousands would look like.
            (b';', b',') | (b'\t' | b'|' | b' ', b'.') => shapes == [Shape::Ambiguous(mark)],
            _ => false,
        };
        // A file that leaves some thousands unmarked marks none.
        let is_likely = |mark| is_usual(mark) || has(Shape::Ambiguous(mark)) && has(Shape::Whole { is_long: true });
        let only = |test: &dyn Fn(u8) -> bool| b".,".iter().copied().find(|&mark| test(mark) && !test(other(mark)));
        let is_shown = |mark| has(Shape::Shows(mark));
        if is_shown(b'.') || is_shown(b',') {
            return Self(only(&is_shown));
        }
        Self(only(&is_likely).filter(|&mark| !has(Shape::Ambiguous(other(mark)))))
    }

    #[inline(always)]
    pub fn time(self, cell: &[u8], unit: TimeUnit) -> Result<Nanos, Fault> {
        let has = |mark| super::cells::cell_end(cell, mark) < cell.len();
        let is_plain = self.0.map_or_else(|| !has(b'.') && !has(b','), |mark| !has(other(mark)));
        is_plain.then(|| unit.parse(cell)).flatten().map_or_else(|| self.any_time(cell, unit), Ok)
    }

    fn any_time(self, cell: &[u8], unit: TimeUnit) -> Result<Nanos, Fault> {
        let text = str::from_utf8(cell).map_err(|_| Fault::Unreadable)?.trim();
        if has_no_value(text.as_bytes()) {
            return Err(Fault::NoValue);
        }
        if text.contains(':') {
            return clock::parse(text).ok_or(Fault::Unreadable);
        }
        let (number, own_unit) = without_unit(text);
        let mark = match (self.0, shape(number.as_bytes())) {
            (Some(mark), _) | (None, Shape::Shows(mark)) => mark,
            (None, Shape::Ambiguous(_)) => return Err(Fault::Ambiguous),
            (None, Shape::Whole { .. }) => b'.',
        };
        let mut digits = [0; 80];
        let length = ungroup(number, mark, &mut digits).ok_or(Fault::Unreadable)?;
        // Fortran writes the exponent of a double with a D.
        if let Some(letter) = digits[..length].iter_mut().find(|byte| matches!(byte, b'D' | b'd')) {
            *letter = b'e';
        }
        own_unit.unwrap_or(unit).parse(&digits[..length]).ok_or(Fault::Unreadable)
    }
}

fn without_unit(text: &str) -> (&str, Option<TimeUnit>) {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = (number.len() < text.len()).then(|| units::named(&text[number.len()..])).flatten();
    (if unit.is_some() { number.trim_end() } else { text }, unit)
}

/// Writes `number` without the marks between its thousands, if they are in their places, and returns its length.
fn ungroup(number: &str, decimal_mark: u8, out: &mut [u8]) -> Option<usize> {
    let (sign, number) = number.strip_prefix(['-', '−']).map_or(("", number), |rest| ("-", rest));
    let (whole, decimals) = number.split_at(number.find(char::from(decimal_mark)).unwrap_or(number.len()));
    let groups = whole.split(|letter| letter == char::from(other(decimal_mark)) || GROUP_MARKS.contains(&letter));
    let count = groups.clone().count();
    let fits = |(index, group): (usize, &str)| match index {
        _ if !group.trim_start_matches('+').bytes().all(|byte| byte.is_ascii_digit()) => false,
        0 => (1..=3).contains(&group.len()) && !group.starts_with('0'),
        // India groups all but the last three digits in twos.
        _ => group.len() == 3 || group.len() == 2 && index + 1 < count,
    };
    if count > 1 && !groups.clone().enumerate().all(fits) {
        return None;
    }
    [sign].into_iter().chain(groups).chain([decimals]).try_fold(0, |length, part| {
        out.get_mut(length..length + part.len())?.copy_from_slice(part.as_bytes());
        Some(length + part.len())
    })
}
