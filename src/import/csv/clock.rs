//! Times of day, with or without a date that begins with its year.

use crate::run::Nanos;
use crate::run::text::whole_number;
use crate::run::time::TimeUnit;

const SECOND: Nanos = 1_000_000_000;
pub(super) const HOUR: Nanos = 3600 * SECOND;

/// Reads `14:05:09.25`, `05:09.25` and `2024-03-01T14:05:09.25+01:00`.
pub(super) fn parse(text: &str) -> Option<Nanos> {
    let Some((date, time)) = text.split_once(['T', 't', ' ']) else { return elapsed(text) };
    let (time, zone) = time.split_at(time.find(['Z', 'z', 'U', '+', '-']).unwrap_or(time.len()));
    let time = elapsed(time.trim()).filter(|&time| time <= 24 * HOUR)?;
    days(date)?.checked_mul(24 * HOUR)?.checked_add(time - offset(zone)?)
}

pub(super) fn has_no_date(cell: &[u8]) -> bool {
    str::from_utf8(cell).is_ok_and(|text| elapsed(text).is_some())
}

fn below(limit: i64, digits: &str) -> Option<i64> {
    i64::try_from(whole_number(digits.as_bytes())?).ok().filter(|&number| number < limit)
}

/// `14:05` may be hours or minutes, so two parts need decimals.
fn elapsed(text: &str) -> Option<Nanos> {
    let (larger, seconds) = text.rsplit_once(':')?;
    let (hours, minutes) = larger.split_once(':').or(seconds.contains(['.', ',']).then_some(("0", larger)))?;
    let seconds = TimeUnit::S.parse(seconds.as_bytes()).filter(|time| (0..61 * SECOND).contains(time))?;
    Some(below(100_000, hours)? * HOUR + below(60, minutes)? * 60 * SECOND + seconds)
}

/// How far a zone such as `+01:00` is ahead of UTC.
fn offset(zone: &str) -> Option<Nanos> {
    let (sign, digits) = match zone.split_at_checked(1) {
        _ if matches!(zone, "" | "Z" | "z" | "UTC") => return Some(0),
        Some(("+", digits)) => (1, digits),
        Some(("-", digits)) => (-1, digits),
        _ => return None,
    };
    let (hours, minutes) = digits.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { below(60, minutes.trim_start_matches(':'))? };
    Some(sign * (below(24, hours)? * HOUR + minutes * 60 * SECOND))
}

/// The days from 1970 to `date`.
fn days(date: &str) -> Option<i64> {
    let mut parts = date.splitn(3, ['-', '/', '.']);
    let year = below(10_000, parts.next().filter(|year| year.len() == 4)?)?;
    let (month, day) = (below(13, parts.next()?)?, below(32, parts.next()?)?);
    let leap_days_before = |year: i64| (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
    let february = 28 + leap_days_before(year + 1) - leap_days_before(year);
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (length, before) = lengths[..month as usize].split_last()?;
    let years = (year - 1970) * 365 + leap_days_before(year) - leap_days_before(1970);
    (1..=*length).contains(&day).then(|| years + before.iter().sum::<i64>() + day - 1)
}
