//! The figures of one interval in the text report. They have four decimals, and rows of zeros are left out.

use super::figures::{self, BANDS, Figures, OPERATIONS};
use crate::run::builder::Line;
use crate::run::time::{TimeUnit, seconds};

const LAST_DECIMAL: f64 = 1e-4;
const ROWS: [(&str, usize); 10] = [
    ("User CPU time", figures::USER),
    ("Sys. CPU time", figures::SYSTEM),
    ("I/O time", figures::IO),
    ("User insufficient par.", figures::INSUFFICIENT),
    ("Sys.insufficient par.", figures::INSUFFICIENT),
    ("Communication", figures::COMMUNICATION),
    ("Real synchronization", figures::REAL_SYNCHRONISATION),
    ("Synchronization", figures::SYNCHRONISATION),
    ("Variation", figures::VARIATION),
    ("Overlap", figures::OVERLAP),
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    Main,
    Columns,
    Rows,
    /// With the index of the first operation's figure.
    ByOperation(usize),
    #[default]
    Other,
}

struct Overall(Figures);

impl Default for Overall {
    fn default() -> Self {
        Self(figures::ZEROS)
    }
}

#[derive(Default)]
pub(super) struct Table {
    /// The number that heads each column.
    pub numbers: Vec<u32>,
    /// How many processors have the interval.
    pub processors: u32,
    pub damaged_at: Option<Line>,
    section: Section,
    /// What the main characteristics give for all processors: the calls of each, and the sums of productive time.
    overall: Overall,
    efficiency: Option<f64>,
    columns: Vec<Figures>,
    execution_times: Vec<f64>,
    has_last_row: bool,
}

fn numbers(text: &[u8]) -> impl Iterator<Item = Option<f64>> {
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.map(|word| TimeUnit::S.parse(word).map(seconds))
}

impl Table {
    pub fn is_whole(&self) -> bool {
        self.has_last_row
    }

    pub fn take(&mut self, line: &[u8], place: Line) {
        if let Some(heading) = line.strip_prefix(b"--- ") {
            self.section = match heading {
                _ if heading.starts_with(b"The main") => Section::Main,
                _ if heading.starts_with(b"The execution") => Section::Columns,
                _ => Section::Other,
            };
        } else if !line.is_empty() && self.take_row(line).is_none() {
            self.damaged_at.get_or_insert(place);
        }
    }

    fn take_row(&mut self, line: &[u8]) -> Option<()> {
        let (label, values) =
            line.split_at(line.iter().position(|&byte| byte == b'-' || byte.is_ascii_digit()).unwrap_or(line.len()));
        let is = |name: &str| label.trim_ascii().eq_ignore_ascii_case(name.as_bytes());
        let operation = OPERATIONS.into_iter().position(is);
        match self.section {
            Section::Main if is("Parallelization efficiency") => self.efficiency = numbers(values).next()?,
            Section::Main if is("Processors") => self.processors = numbers(values).next()?? as u32,
            Section::Main if is("Productive time") => {
                for (sum, text) in
                    self.overall.0[..=figures::IO].iter_mut().zip(values.split(|&byte| byte == b'=').skip(1))
                {
                    *sum = numbers(text).next()??;
                }
            }
            Section::Main if let Some(operation) = operation => {
                self.overall.0[figures::CALLS_OF + operation] = numbers(values).next()??;
            }
            Section::Columns => {
                self.section = Section::Rows;
                self.numbers = numbers(line).map(|number| Some(number? as u32)).collect::<Option<_>>()?;
                self.columns = vec![figures::ZEROS; self.numbers.len()];
            }
            Section::Main | Section::Other => {}
            // A label alone heads the rows of its operations.
            _ if values.is_empty() => {
                let first = ROWS.iter().find(|(name, _)| is(name)).and_then(|row| figures::by_operation(row.1));
                self.section = first.map_or(Section::Other, Section::ByOperation);
            }
            Section::Rows if is("Execution time") => self.execution_times = self.row(values)?,
            Section::Rows if is("Processors") => self.has_last_row = true,
            Section::Rows if let Some(&(_, figure)) = ROWS.iter().find(|(name, _)| is(name)) => {
                self.add(figure, values)?;
            }
            Section::ByOperation(first) if let Some(operation) = operation => self.add(first + operation, values)?,
            Section::Rows | Section::ByOperation(_) => {}
        }
        Some(())
    }

    fn row(&self, values: &[u8]) -> Option<Vec<f64>> {
        numbers(values).collect::<Option<Vec<_>>>().filter(|row| row.len() == self.columns.len())
    }

    fn add(&mut self, figure: usize, values: &[u8]) -> Option<()> {
        let row = self.row(values)?;
        self.columns.iter_mut().zip(row).for_each(|(column, value)| column[figure] += value);
        Some(())
    }

    /// The figures of each column. Their rounding is evened out, so that they make up the efficiency, the
    /// productive time and the execution times that the report states.
    pub fn into_figures(mut self) -> Vec<Figures> {
        if self.columns.len() == self.processors as usize {
            self.meet_efficiency();
            (0..=figures::IO).for_each(|figure| self.meet_sum(figure));
        }
        for (column, &stated) in self.columns.iter_mut().zip(&self.execution_times) {
            meet_execution_time(&mut column[..BANDS.len()], stated);
        }
        for column in &mut self.columns {
            column[figures::CALLS_OF..].copy_from_slice(&self.overall.0[figures::CALLS_OF..]);
        }
        self.columns
    }

    /// In a short run the efficiency has more digits than the productive time.
    fn meet_efficiency(&mut self) {
        let Some(efficiency) = self.efficiency else { return };
        let total = self.execution_times.iter().copied().fold(0.0, f64::max) * self.columns.len() as f64;
        let lacking = efficiency * total - self.overall.0[..=figures::IO].iter().sum::<f64>();
        let past_rounding = (lacking.abs() - 0.4 * LAST_DECIMAL * total).clamp(0.0, 1.5 * LAST_DECIMAL);
        self.overall.0[figures::USER] += past_rounding.copysign(lacking);
    }

    fn meet_sum(&mut self, figure: usize) {
        let (count, stated) = (self.columns.len() as f64, self.overall.0[figure].max(0.0));
        let sum: f64 = self.columns.iter().map(|column| column[figure]).sum();
        if (sum - stated).abs() <= LAST_DECIMAL * (count + 2.0) {
            for own in self.columns.iter_mut().map(|column| &mut column[figure]) {
                *own = if sum > stated { *own * stated / sum } else { *own + (stated - sum) / count };
            }
        }
    }
}

fn meet_execution_time(parts: &mut [f64], stated: f64) {
    let mut rest = stated - parts.iter().sum::<f64>();
    if rest.abs() <= LAST_DECIMAL * (parts.len() + 1) as f64 {
        // Lost time comes last and gives way first, which leaves the efficiency as it is.
        for part in parts.iter_mut().rev().filter(|part| **part > 0.0) {
            let change = rest.max(-*part);
            (*part, rest) = (*part + change, rest - change);
        }
    }
}
