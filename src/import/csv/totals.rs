//! Signs of a row of totals. A timer may well be called "total", so the word alone is not enough.

use super::record::Timer;
use crate::run::Nanos;

const WORDS: [&str; 9] = ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "average", "mean"];

pub(super) fn is_total(cell: &[u8]) -> bool {
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    WORDS.iter().any(|total| word.eq_ignore_ascii_case(total.as_bytes()))
}

pub(super) fn has_total(cells: &[&[u8]]) -> bool {
    cells.iter().any(|cell| is_total(cell))
}

/// What a spreadsheet makes of summing each column.
#[derive(Default)]
pub(super) struct Sums {
    pub timers: u64,
    starts: f64,
    ends: f64,
}

impl Sums {
    #[inline(always)]
    pub fn add(&mut self, start: Nanos, end: Nanos) {
        self.timers += 1;
        self.starts += start as f64;
        self.ends += end as f64;
    }

    pub fn are_in(&self, timer: &Timer) -> bool {
        let is_near = |time: Nanos, sum: f64| (time as f64 / sum - 1.0).abs() < 1e-6;
        self.timers > 1 && is_near(timer.start, self.starts) && timer.end.is_none_or(|end| is_near(end, self.ends))
    }
}
