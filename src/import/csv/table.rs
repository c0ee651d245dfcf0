//! Finds the header and the separator in the first bytes of a file.

use foldhash::HashSet;

use super::cells::{Separator, begins_comment};
use super::columns::Columns;
use super::number::is_numeric;
use super::units;
use crate::import::line_blocks::whole_lines;
use crate::run::builder::Line;
use crate::run::text::whole_number;

/// How far the header is looked for.
const MOST_TITLE_BYTES: usize = 1 << 16;
const MOST_TITLE_ROWS: usize = 200;
/// How many rows show that something is a table.
const TELLING_ROWS: usize = 5;
/// How many rows are asked what the columns hold.
const SAMPLED_ROWS: usize = 5000;

pub(in crate::import) struct Row<'a> {
    pub cells: Vec<&'a [u8]>,
    pub last_line: Line,
    /// The text after it.
    pub rest: &'a [u8],
}

impl<'a> Row<'a> {
    pub fn cell(&self, index: usize) -> &'a [u8] {
        self.cells.get(index).copied().unwrap_or_default()
    }

    pub fn is_comment(&self) -> bool {
        begins_comment(&self.cells)
    }
}

/// The rows of `text` that are not empty.
pub(in crate::import) fn rows(
    mut text: &[u8],
    separator: Separator,
    mut last_line: Line,
) -> impl Iterator<Item = Row<'_>> {
    let all = std::iter::from_fn(move || {
        let mut cells = Vec::new();
        let (rest, lines) = (!text.is_empty()).then(|| separator.split(text, &mut cells))?;
        (text, last_line) = (rest, last_line + Line::from(lines));
        Some(Row { cells, last_line, rest })
    });
    all.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

/// The rows among which a header may be.
pub(in crate::import) fn top_rows(head: &[u8], separator: Separator) -> impl Iterator<Item = Row<'_>> {
    let mut titles = 0;
    rows(head, separator, 0).take_while(move |row| {
        titles += usize::from(!row.is_comment());
        titles <= MOST_TITLE_ROWS && head.len() - row.rest.len() <= MOST_TITLE_BYTES
    })
}

pub(super) struct Table<'a> {
    pub separator: Separator,
    pub columns: Columns,
    /// What the header alone says, to know it when it comes again.
    pub by_titles: Columns,
    pub header: Row<'a>,
    /// The titles and comments before the header.
    pub above: &'a [u8],
}

impl<'a> Table<'a> {
    pub fn find(head: &'a [u8]) -> Option<Self> {
        let tables = Separator::ALL.into_iter().filter_map(|separator| Self::find_with(head, separator));
        let tables = tables.chain(Self::find_with(head, Separator::BLANKS).filter(Self::has_a_full_row));
        let mut table = tables.min_by_key(|table| (!table.is_plausible(), table.header.last_line))?;
        table.columns = Columns::of(&table.header.cells, &table.sample()).unwrap_or(table.columns);
        table.take_row_of_units();
        Some(table)
    }

    /// A title or a comment may list the columns too, so of headers in a row the last one counts.
    fn find_with(head: &'a [u8], separator: Separator) -> Option<Self> {
        let (mut found, mut start) = (None, 0);
        for header in top_rows(head, separator) {
            let above = &head[..std::mem::replace(&mut start, head.len() - header.rest.len())];
            if header.cells.len() < 2 {
                continue;
            }
            match Columns::of(&header.cells, &[]) {
                Some(_) if found.is_some() && header.is_comment() => {}
                Some(columns) => found = Some(Self { separator, columns, by_titles: columns, header, above }),
                None if found.is_some() && !header.is_comment() => break,
                None => {}
            }
        }
        // Zeros further down are damage, but here they show a binary file with a table in it.
        let mut table = found.filter(|table| !head[..head.len() - table.header.rest.len()].contains(&0))?;
        table.allow_for_row_numbers();
        Some(table)
    }

    /// R's `write.table` numbers the rows, and gives that column no title.
    fn allow_for_row_numbers(&mut self) {
        let (Columns { name, start, .. }, width) = (self.columns, self.header.cells.len());
        let mut numbers = HashSet::default();
        let is_numbered = |row: Row<'_>| {
            row.cells.len() == width + 1
                && !row.cell(width).is_empty()
                && whole_number(row.cell(0)).is_some_and(|number| numbers.insert(number))
                // An unquoted decimal comma makes a further cell too.
                && (self.separator.byte != b',' || name.is_some_and(|name| !is_numeric(row.cell(name + 1))))
                && is_numeric(row.cell(start.index + 1))
        };
        if self.first_rows().take(TELLING_ROWS).all(is_numbered) && !numbers.is_empty() {
            self.header.cells.insert(0, b"");
            self.columns = Columns::of(&self.header.cells, &[]).unwrap_or(self.columns);
        }
    }

    /// Any prose has blanks, so they separate cells only if a row fits the header exactly.
    fn has_a_full_row(&self) -> bool {
        let has_times =
            |row: &Row<'_>| [self.columns.start, self.columns.end].iter().all(|time| is_numeric(row.cell(time.index)));
        self.first_rows().take(TELLING_ROWS).any(|row| row.cells.len() == self.header.cells.len() && has_times(&row))
    }

    pub fn sample(&self) -> Vec<Row<'a>> {
        self.first_rows().take(SAMPLED_ROWS).collect()
    }

    fn take_row_of_units(&mut self) {
        let Some(row) = self.first_rows().next() else { return };
        let Columns { start, end, .. } = &mut self.columns;
        let unit = |index| units::in_cell(row.cell(index));
        if let (Some(of_start), Some(of_end)) = (unit(start.index), unit(end.index)) {
            (start.unit, end.unit) = (Some(of_start), Some(of_end));
            (self.by_titles.start.unit, self.by_titles.end.unit) = (start.unit, end.unit);
            (self.header.last_line, self.header.rest) = (row.last_line, row.rest);
        }
    }

    /// The rows under the header, as far as the first bytes of the file hold them whole.
    fn first_rows(&self) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let rest = self.header.rest;
        let is_cut = rest.len() > MOST_TITLE_BYTES;
        let whole = whole_lines(rest).filter(|_| is_cut).unwrap_or(rest.len());
        let columns = self.columns;
        rows(&rest[..whole], self.separator, self.header.last_line).filter(move |row| !columns.is_comment(&row.cells))
    }

    /// Whether times follow the header, or nothing does. Prose and code may have a line like it.
    pub fn is_plausible(&self) -> bool {
        let mut rows = self.first_rows().take(TELLING_ROWS).peekable();
        let is_number = |cell: &[u8]| matches!(cell, [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', b'0'..=b'9', ..]);
        let has_time = |row: Row<'_>| is_number(row.cell(self.columns.start.index));
        rows.peek().is_none() || rows.any(has_time)
    }
}

/// The line and the cells of the first row, if the text is rows of one length with numbers in them.
pub(super) fn first_row_of_any_table(head: &[u8]) -> Option<(Line, Vec<&[u8]>)> {
    if matches!(head.trim_ascii_start(), [b'{' | b'[' | b'<', ..]) || head.contains(&0) {
        return None;
    }
    let is_number = |cell: &&[u8]| is_numeric(cell);
    Separator::ALL.into_iter().find_map(|separator| {
        let rows = top_rows(head, separator).filter(|row| !row.is_comment());
        let mut rows =
            rows.take(3 * TELLING_ROWS).skip_while(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() < 2);
        let (first, others): (_, Vec<_>) = (rows.next()?, rows.take(TELLING_ROWS).collect());
        let is_like_first = |row: &Row<'_>| row.cells.len() == first.cells.len() && row.cells.iter().any(is_number);
        (!others.is_empty() && others.iter().all(is_like_first)).then_some((first.last_line, first.cells))
    })
}
