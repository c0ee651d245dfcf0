//! What the titles of columns mean.

use crate::run::text::shortened;
use crate::run::time::TimeUnit;

/// For each role, in the order in which they take columns: its titles, the best first.
const START: &str = "start begin t0 t1 started beginning enter entry from tic timestamp ts time t";
const END: &str = "end stop t1 t2 finish finished ended stopped exit leave to until toc";
const DURATION: &str = "duration dur elapsed dt delta length runtime walltime wall time";
const NAME: &str = "name region function func label timer routine kernel phase section event task activity \
                    operation op call state stage step span scope description category tag type";
const RANK: &str = "rank pe process proc processor pid task image locale worker gpu device cpu core";
const THREAD: &str = "thread tid ompthread worker stream";
const HOST: &str = "host node machine";
/// Words that may stand before or after a title, as in `MPI rank` and `start time`.
const PREFIXES: [&str; 7] = ["mpi", "world", "my", "timestamp", "time", "ts", "t"];
const SUFFIXES: [&str; 9] = ["timestamp", "time", "ts", "at", "id", "name", "number", "num", "no"];
const LONGEST_TITLE: usize = 80;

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
    /// Whether processes on different hosts may have the same number.
    pub ranks_are_pids: bool,
    pub thread: Option<usize>,
    pub host: Option<usize>,
    pub band: Option<usize>,
}

impl Columns {
    /// `None` if `cells` are no header of timers.
    pub fn of(cells: &[&[u8]]) -> Option<Self> {
        let mut titles = Titles::of(cells);
        let start = titles.take_time(START)?;
        let (end, duration) = (titles.take_time(END), titles.take_time(DURATION));
        let (name, ranks_are_pids) =
            (titles.take(NAME), titles.best(RANK).is_some_and(|rank| titles.0[rank].word == "pid"));
        let [rank, thread, host, band] = [RANK, THREAD, HOST, "band"].map(|role| titles.take(role));
        // A column that is left over may hold the names.
        if name.is_none() && titles.0.iter().any(|title| !title.word.is_empty()) {
            return None;
        }
        let (end, end_is_duration) = (end.or(duration)?, end.is_none());
        Some(Self { start, end, end_is_duration, name, rank, ranks_are_pids, thread, host, band })
    }
}

/// Says what a table with this first row lacks.
pub(super) fn what_is_lacking(cells: &[&[u8]]) -> String {
    let mut titles = Titles::of(cells);
    let roles = [("start", &[START][..]), ("end or duration", &[END, DURATION]), ("name", &[NAME])];
    let lacking = roles.iter().filter(|(_, roles)| roles.iter().all(|role| titles.take(role).is_none()));
    let lacking: Vec<_> = lacking.map(|(words, _)| *words).collect();
    let found = cells.iter().filter(|cell| !cell.is_empty()).map(|cell| String::from_utf8_lossy(cell));
    format!(
        "this table has no column for {}. Timers need a header such as rank,name,start,end, with times in s, ms, us \
         or ns; the columns found are: {}",
        lacking.join(", "),
        shortened(&found.collect::<Vec<_>>().join(", "), 300)
    )
}

struct Title {
    /// In lower case, without its unit and without punctuation. It is emptied when a role takes the column.
    word: String,
    unit: Option<TimeUnit>,
}

struct Titles(Vec<Title>);

impl Titles {
    fn of(cells: &[&[u8]]) -> Self {
        let title = |cell: &&[u8]| {
            let mut words = words(&String::from_utf8_lossy(&cell[..cell.len().min(LONGEST_TITLE)]));
            let unit = words.last().and_then(|word| unit(word)).filter(|_| words.len() > 1);
            words.pop_if(|_| unit.is_some());
            words.pop_if(|word| unit.is_some() && word == "in");
            Title { word: words.concat(), unit }
        };
        Self(cells.iter().map(title).collect())
    }

    /// A title that is a known word goes before one that only holds it.
    fn best(&self, role: &str) -> Option<usize> {
        role.split_ascii_whitespace().find_map(|word| {
            let holds = |title: &Title| {
                title.word.strip_prefix(word).is_some_and(|rest| SUFFIXES.contains(&rest))
                    || title.word.strip_suffix(word).is_some_and(|rest| PREFIXES.contains(&rest))
            };
            self.0.iter().position(|title| title.word == word).or_else(|| self.0.iter().position(holds))
        })
    }

    fn take(&mut self, role: &str) -> Option<usize> {
        self.best(role).inspect(|&index| self.0[index].word.clear())
    }

    fn take_time(&mut self, role: &str) -> Option<TimeColumn> {
        self.take(role).map(|index| TimeColumn { index, unit: self.0[index].unit })
    }
}

/// The words of a title in lower case. `StartNs` has two.
fn words(title: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut run_of_small = 0;
    for letter in title.chars() {
        // After one small letter it is a unit, as in `mS`.
        spaced.extend((letter.is_uppercase() && run_of_small > 1).then_some(' '));
        run_of_small = if letter.is_lowercase() { run_of_small + 1 } else { 0 };
        spaced.extend(letter.to_lowercase());
    }
    let words = spaced
        .split(|letter: char| letter.is_whitespace() || "_-()（）[]{}<>/.,:#*'\"\u{feff}\u{200b}".contains(letter));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The unit that `text` names, as in `ms`, `[ms]` and `Milliseconds`.
pub(super) fn unit(text: &str) -> Option<TimeUnit> {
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
