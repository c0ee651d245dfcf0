//! Which column has which role, by the titles and by the first rows.

use foldhash::HashSet;

use super::cells::begins_comment;
use super::number::{has_no_value, is_fraction, is_numeric};
use super::table::Row;
use super::titles::{Role, Title, is_among};
use super::units;
use crate::run::text::shortened;
use crate::run::time::TimeUnit;

const START: Role = Role::of_time("start begin t0 t1 started beginning enter entry from tic timestamp ts time t");
const END: Role = Role::of_time("end stop t1 t2 finish finished ended stopped exit leave to until toc");
const DURATION: Role = Role::of_time("duration dur elapsed dt delta length runtime walltime wall time");
const NAME: Role = Role::of_label(
    "name region function func label timer routine subroutine method procedure kernel phase section event task \
     activity operation op call state stage step span scope description category tag type",
);
const GLOBAL_RANK: Role = Role::of_label("globalrank worldrank rank rang");
const PROCESS: Role = Role::of_label("pe process proc processor pid");
/// What stands for a rank in a table that has none.
const WORKER: Role = Role::of_label("localrank noderank task image locale worker gpu device cpu core");
const THREAD: Role = Role::of_label("thread tid ompthread worker stream");
const HOST: Role = Role::of_label("host node machine");
const BAND: Role = Role::of_label("band");
const UNIT: Role = Role::of_time("unit units");

/// Any title that ends in one of these may be that of the names, as `timer_label` is.
const NAME_ENDINGS: &str = "name label region function timer routine kernel phase";
/// With these, a title with the word rank is about another process, or is an amount.
const NOT_OWN_RANK: &str = "dest dst destination peer partner target remote root neighbor neighbour to count size time";
/// Greater than any fit to a role.
const WORSE: usize = 100;
/// How many rows show what a column holds.
const JUDGED_ROWS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TimeColumn {
    pub index: usize,
    pub unit: Option<TimeUnit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Columns {
    pub start: TimeColumn,
    pub end: TimeColumn,
    pub end_is_duration: bool,
    pub name: Option<usize>,
    pub rank: Option<usize>,
    pub thread: Option<usize>,
    pub host: Option<usize>,
    pub band: Option<usize>,
    /// It gives the unit of the times in its row.
    pub unit: Option<usize>,
}

impl Columns {
    /// `None` if `cells` are no header of timers. The `rows` under it decide between titles.
    pub fn of(cells: &[&[u8]], rows: &[Row<'_>]) -> Option<Self> {
        let mut free = Free::of(cells, rows);
        let start = free.take_time(START)?;
        let (end, duration) = (free.take_time(END), free.take_time(DURATION));
        let (end, end_is_duration) = (end.or(duration)?, end.is_none());
        let name = free.take(Column::fit_as_name);
        let has_threads = free.0.iter().any(|column| column.fit_as_id(THREAD).is_some() && column.distinct() > 1);
        let rank = free.take(|column| column.fit_as_rank(has_threads));
        let thread = free.take(|column| column.fit_as_id(THREAD));
        let [host, band] = [HOST, BAND].map(|role| free.take(|column| column.fit_as_label(role)));
        let unit = free.take(|column| column.title.fit(UNIT).filter(|_| column.may_hold_units()));
        // A column that is left over may hold the names.
        if name.is_none() && free.0.iter().any(|column| !column.title.joined.is_empty()) {
            return None;
        }
        Some(Self { start, end, end_is_duration, name, rank, thread, host, band, unit })
    }

    /// A name may begin as a comment does.
    #[inline(always)]
    pub fn is_comment(&self, cells: &[&[u8]]) -> bool {
        begins_comment(cells) && self.name != Some(0)
    }
}

/// Says what a table with this first row lacks.
pub(super) fn what_is_lacking(cells: &[&[u8]]) -> String {
    let mut free = Free::of(cells, &[]);
    if let Some(unit) = free.0.iter().find_map(Column::foreign_unit) {
        return units::refusal(unit);
    }
    let roles = [("start", &[START][..]), ("end or duration", &[END, DURATION]), ("name", &[NAME])];
    let mut lacks = |&role| free.take(|column| column.title.fit(role)).is_none();
    let lacking: Vec<_> = roles.iter().filter(|(_, roles)| roles.iter().all(&mut lacks)).map(|role| role.0).collect();
    let found = cells.iter().filter(|cell| !cell.is_empty()).map(|cell| String::from_utf8_lossy(cell));
    format!(
        "this table has no column for {}. Timers need a header such as rank,name,start,end, with times in s, ms, us \
         or ns; the columns found are: {}",
        lacking.join(", "),
        shortened(&found.collect::<Vec<_>>().join(", "), 300)
    )
}

struct Column<'a> {
    index: usize,
    title: Title,
    rows: &'a [Row<'a>],
}

impl Column<'_> {
    fn values(&self) -> impl Iterator<Item = &[u8]> {
        self.rows.iter().map(|row| row.cell(self.index)).filter(|cell| !has_no_value(cell))
    }

    /// Whether more than one value in `so_many` passes `test`.
    fn often(&self, so_many: usize, test: fn(&[u8]) -> bool) -> bool {
        so_many * self.values().filter(|cell| test(cell)).count() > self.values().count()
    }

    fn distinct(&self) -> usize {
        self.values().collect::<HashSet<_>>().len()
    }

    fn may_hold_units(&self) -> bool {
        self.rows.is_empty() || self.values().any(units::is_of_time)
    }

    /// The `min` of `start (min)`.
    fn foreign_unit(&self) -> Option<&str> {
        let (last, others) = self.title.words.split_last().filter(|(last, _)| units::is_foreign(last))?;
        let rest = Title::of(others.strip_suffix(&["in".to_owned()]).unwrap_or(others).concat().as_bytes());
        [START, END, DURATION].iter().any(|&role| rest.fit(role).is_some()).then_some(last)
    }

    fn fit_as_label(&self, role: Role) -> Option<usize> {
        self.title.fit(role).filter(|_| self.title.unit.is_none())
    }

    fn fit_as_id(&self, role: Role) -> Option<usize> {
        self.fit_as_label(role).filter(|_| !self.often(10, is_fraction))
    }

    /// Words go before numbers, such as those of `step`.
    fn fit_as_name(&self) -> Option<usize> {
        let title = &self.title;
        let by_ending = || {
            let is_of_place =
                [GLOBAL_RANK, PROCESS, WORKER, THREAD, HOST].iter().any(|&role| title.fit(role).is_some());
            let is_of_other = is_of_place || title.unit.is_some() || title.has_any("file user");
            title.words.last().filter(|last| is_among(NAME_ENDINGS, last) && !is_of_other).map(|_| WORSE)
        };
        let fit = self.fit_as_label(NAME).or_else(by_ending)?;
        let is_poor = fit > 0 && !self.rows.is_empty() && !self.often(2, |cell| !is_numeric(cell));
        Some(fit + 2 * WORSE * usize::from(is_poor))
    }

    fn fit_as_rank(&self, has_threads: bool) -> Option<usize> {
        let title = &self.title;
        if let Some(fit) = self.fit_as_label(GLOBAL_RANK) {
            return Some(fit);
        }
        let is_rank = title.has_any("rank") && !title.has_any(NOT_OWN_RANK) && title.unit.is_none();
        if is_rank && !self.often(10, is_fraction) {
            let is_local = title.has_any("local node shared shm");
            return Some(if is_local { 3 * WORSE } else { WORSE + usize::from(!title.has_any("global world")) });
        }
        if let Some(fit) = self.fit_as_id(PROCESS) {
            return Some(2 * WORSE + fit);
        }
        let fit = 3 * WORSE + self.fit_as_id(WORKER)?;
        match &title.joined {
            // That is where a thread happened to run.
            word if has_threads && (word.starts_with("cpu") || word.starts_with("core")) => None,
            // A task that never comes again is more likely a piece of work than a process.
            word if word.starts_with("task") && self.rows.len() > 1 && self.distinct() == self.values().count() => {
                (!has_threads && self.often(2, is_numeric)).then_some(fit + WORSE)
            }
            _ => Some(fit),
        }
    }
}

/// The columns that have no role yet.
struct Free<'a>(Vec<Column<'a>>);

impl<'a> Free<'a> {
    fn of(cells: &[&[u8]], rows: &'a [Row<'a>]) -> Self {
        let rows = &rows[..rows.len().min(JUDGED_ROWS)];
        Self(cells.iter().enumerate().map(|(index, cell)| Column { index, title: Title::of(cell), rows }).collect())
    }

    fn take_column(&mut self, fit: impl Fn(&Column<'a>) -> Option<usize>) -> Option<Column<'a>> {
        let (_, best) = self.0.iter().enumerate().filter_map(|(place, column)| Some((fit(column)?, place))).min()?;
        Some(self.0.remove(best))
    }

    fn take(&mut self, fit: impl Fn(&Column<'a>) -> Option<usize>) -> Option<usize> {
        self.take_column(fit).map(|column| column.index)
    }

    fn take_time(&mut self, role: Role) -> Option<TimeColumn> {
        let Column { index, title, .. } = self.take_column(|column| column.title.fit(role))?;
        Some(TimeColumn { index, unit: title.unit })
    }
}
