//! Finds the header and the separator in the first bytes of a file.

use super::cells::Separator;
use super::columns::{self, Columns};
use crate::import::line_records::whole_lines;
use crate::run::builder::Line;

/// How far the header is looked for.
const MOST_TITLE_BYTES: usize = 1 << 16;
const MOST_TITLE_ROWS: usize = 200;
/// How many rows show that something is a table.
const TELLING_ROWS: usize = 5;

pub(super) struct Row<'a> {
    pub cells: Vec<&'a [u8]>,
    pub last_line: Line,
    /// The text after it.
    rest: &'a [u8],
}

impl Row<'_> {
    pub fn cell(&self, index: usize) -> &[u8] {
        self.cells.get(index).copied().unwrap_or_default()
    }

    fn is_comment(&self) -> bool {
        self.cell(0).starts_with(b"#")
    }
}

/// The rows of `text` that are not empty.
fn rows(mut text: &[u8], separator: Separator, mut last_line: Line) -> impl Iterator<Item = Row<'_>> {
    let all = std::iter::from_fn(move || {
        let mut cells = Vec::new();
        let (rest, lines) = (!text.is_empty()).then(|| separator.split(text, &mut cells))?;
        (text, last_line) = (rest, last_line + Line::from(lines));
        Some(Row { cells, last_line, rest })
    });
    all.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

/// The rows among which a header may be.
fn top_rows(head: &[u8], separator: Separator) -> impl Iterator<Item = Row<'_>> {
    let mut titles = 0;
    rows(head, separator, 0).take_while(move |row| {
        titles += usize::from(!row.is_comment());
        titles <= MOST_TITLE_ROWS && head.len() - row.rest.len() <= MOST_TITLE_BYTES
    })
}

pub(super) struct Table<'a> {
    pub separator: Separator,
    pub columns: Columns,
    pub header: Row<'a>,
}

impl<'a> Table<'a> {
    pub fn find(head: &'a [u8]) -> Option<Self> {
        let tables = Separator::ALL.into_iter().filter_map(|separator| Self::find_with(head, separator));
        let mut table = tables.min_by_key(|table| (!table.is_plausible(), table.header.last_line))?;
        table.take_row_of_units();
        Some(table)
    }

    /// A title or a comment may list the columns too, so of headers in a row the last one counts.
    fn find_with(head: &'a [u8], separator: Separator) -> Option<Self> {
        let mut found = None;
        for header in top_rows(head, separator).filter(|row| row.cells.len() > 1) {
            match Columns::of(&header.cells) {
                Some(_) if found.is_some() && header.is_comment() => {}
                Some(columns) => found = Some(Self { separator, columns, header }),
                None if found.is_some() && !header.is_comment() => break,
                None => {}
            }
        }
        found
    }

    fn take_row_of_units(&mut self) {
        let Some(row) = self.first_rows().next() else { return };
        let Columns { start, end, .. } = &mut self.columns;
        let unit = |index| columns::unit(str::from_utf8(row.cell(index)).ok()?);
        if let (Some(of_start), Some(of_end)) = (unit(start.index), unit(end.index)) {
            (start.unit, end.unit) = (Some(of_start), Some(of_end));
            (self.header.last_line, self.header.rest) = (row.last_line, row.rest);
        }
    }

    /// The rows under the header, as far as the first bytes of the file hold them whole.
    pub fn first_rows(&self) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let rest = self.header.rest;
        let is_cut = rest.len() > MOST_TITLE_BYTES;
        let whole = whole_lines(rest).filter(|_| is_cut).unwrap_or(rest.len());
        let name_is_first = self.columns.name == Some(0);
        rows(&rest[..whole], self.separator, self.header.last_line)
            .filter(move |row| name_is_first || !row.is_comment())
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
    let is_number = |cell: &&[u8]| super::number::is_numeric(cell);
    Separator::ALL.into_iter().find_map(|separator| {
        let rows = top_rows(head, separator).filter(|row| !row.is_comment());
        let mut rows =
            rows.take(3 * TELLING_ROWS).skip_while(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() < 2);
        let (first, others): (_, Vec<_>) = (rows.next()?, rows.take(TELLING_ROWS).collect());
        let is_like_first = |row: &Row<'_>| row.cells.len() == first.cells.len() && row.cells.iter().any(is_number);
        (!others.is_empty() && others.iter().all(is_like_first)).then_some((first.last_line, first.cells))
    })
}
