//! The analyser's text report: for each interval a title, its totals, and a table with a column per processor.

use foldhash::HashMap;
use memchr::memmem;

use super::figures::Title;
use super::report::{Report, Reported};
use super::table::Table;
use crate::import::input::Input;
use crate::import::line_blocks::{self, Ending};
use crate::run::builder::{Builder, Line};
use crate::run::{Error, RepairKind, Result};

const GRID: &str = "Processor system=";
const INTERVAL: &str = "INTERVAL (";
const HOSTS: &str = "Name (number) and performance time";

pub(super) fn recognises(head: &[u8]) -> bool {
    let begins_line = |words: &str| {
        let before = |at: usize| head[..at].iter().rfind(|&&byte| byte != b' ');
        memmem::find_iter(head, words).any(|at| matches!(before(at), None | Some(b'\n')))
    };
    begins_line(GRID) && begins_line(INTERVAL)
}

#[derive(Default)]
struct Parser {
    report: Report,
    /// The interval that is being read.
    open: Option<(Reported, Table)>,
    /// The processors' numbers in the first table, and how many processors that interval has.
    root_columns: Option<(Vec<u32>, u32)>,
    /// By processor number, once their list has begun.
    hosts: Option<HashMap<u32, String>>,
    line: Line,
}

pub(super) fn read(input: Input, builder: &mut Builder) -> Result<Report> {
    let mut parser = Parser::default();
    let apply = |block: &[u8], (): &()| {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', block) {
            parser.line += 1;
            parser.take(block[std::mem::replace(&mut start, end + 1)..end].trim_ascii(), builder)?;
        }
        Ok(())
    };
    let ending = line_blocks::stream(input, |_, ()| {}, apply)?;
    if ending == Ending::CutShort || parser.hosts.is_none() {
        builder.repair(RepairKind::CutShort, parser.line);
        if parser.report.intervals.is_empty() && !parser.open.as_ref().is_some_and(|(_, table)| table.is_whole()) {
            return Err(Error::Invalid(format!("line {}: the report ends within its first interval", parser.line)));
        }
        parser.open.take_if(|(_, table)| !table.is_whole());
    }
    parser.close_interval()?;
    let (numbers, job_processors) = parser.root_columns.unwrap_or_default();
    let mut hosts = parser.hosts.unwrap_or_default();
    let processors = numbers.iter().map(|number| (number.saturating_sub(1), hosts.remove(number))).collect();
    Ok(Report { job_processors, processors, ..parser.report })
}

impl Parser {
    fn take(&mut self, line: &[u8], builder: &mut Builder) -> Result<()> {
        if line.starts_with(INTERVAL.as_bytes()) {
            self.close_interval()?;
            let unreadable = || Error::Invalid(format!("line {}: the title of an interval is damaged", self.line));
            let interval = interval_of(&builder.text(line, self.line), self.line).ok_or_else(unreadable)?;
            self.open = Some((interval, Table::default()));
        } else if line.starts_with(HOSTS.as_bytes()) {
            self.hosts = Some(HashMap::default());
        } else if let Some(grid) = line.strip_prefix(GRID.as_bytes()) {
            if self.open.is_some() {
                return Err(Error::Invalid(format!("line {}: a second report begins; keep one in a file", self.line)));
            }
            self.report.grid = builder.text(grid, self.line).into_owned();
        } else if line.starts_with(b"!! Not all times of collective") {
            builder.repair(RepairKind::CollectivesMissing, self.line);
        } else if let Some(hosts) = &mut self.hosts {
            hosts.extend(host_of(&builder.text(line, self.line)));
        } else if let Some((_, table)) = &mut self.open {
            table.take(line, self.line);
        }
        Ok(())
    }

    fn close_interval(&mut self) -> Result<()> {
        let Some((mut interval, table)) = self.open.take() else { return Ok(()) };
        if let Some(line) = table.damaged_at {
            if self.report.intervals.is_empty() {
                return Err(Error::Invalid(format!("line {line}: a row of the whole program's table is damaged")));
            }
            interval.place = line;
        }
        // The columns of an interval that only some processors have are numbered from 1, whichever those are.
        let (numbers, processors) = self.root_columns.get_or_insert_with(|| (table.numbers.clone(), table.processors));
        if table.damaged_at.is_none() && table.numbers == *numbers && table.processors == *processors {
            interval.figures = table.into_figures();
        }
        self.report.intervals.push(interval);
        Ok(())
    }
}

/// From `INTERVAL ( NLINE=19 SOURCE=jac.fdv ) LEVEL=3 USER EXE_COUNT=12 EXPR=21`.
fn interval_of(line: &str, place: Line) -> Option<Reported> {
    let (source, rest) = line.split_once("NLINE=")?.1.rsplit_once(") LEVEL=")?;
    let (first_line, file) = source.split_once("SOURCE=").unwrap_or((source, ""));
    let (level_and_kind, counts) = rest.split_once("EXE_COUNT=")?;
    let (level, kind) = level_and_kind.split_once(' ')?;
    let (calls, expression) = counts.split_once("EXPR=").map_or((counts, None), |(calls, value)| (calls, Some(value)));
    let title = Title {
        kind: kind.trim().to_owned(),
        file: file.trim().to_owned(),
        line: first_line.trim().parse().ok()?,
        last_line: 0,
        expression: expression.map(str::parse).transpose().ok()?,
    };
    Some(Reported { title, level: level.parse().ok()?, calls: calls.trim().parse().ok()?, place, figures: Vec::new() })
}

/// From `node7(3) 0.178608`. The last line, which names the fastest and slowest, is none.
fn host_of(line: &str) -> Option<(u32, String)> {
    let (name, rest) = line.rsplit_once('(').filter(|_| !line.starts_with("min - "))?;
    Some((rest.split_once(')')?.0.parse().ok()?, name.to_owned()))
}
