//! Splits text into rows of cells. A quote that is never closed is an ordinary byte, and costs no other row.

use crate::import::line_blocks::whole_lines;
use crate::import::line_records::first_line;

const LONGEST_QUOTED_CELL: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(in crate::import) struct Separator {
    pub byte: u8,
    /// How much of some text is whole rows.
    pub whole_rows: fn(&[u8]) -> Option<usize>,
}

impl Separator {
    pub const ALL: [Self; 4] = [Self::of::<b','>(), Self::of::<b';'>(), Self::of::<b'\t'>(), Self::of::<b'|'>()];

    /// Any run of spaces and tabs.
    pub const BLANKS: Self = Self { byte: b' ', whole_rows: whole_lines };

    const fn of<const BYTE: u8>() -> Self {
        Self { byte: BYTE, whole_rows: |text| whole_rows(text, BYTE) }
    }

    /// Puts the cells of the first row of `text` into `cells`, without blanks and quotes around them.
    /// Returns the text after the row, and the number of its lines.
    #[inline(always)]
    pub fn split<'a>(self, mut text: &'a [u8], cells: &mut Vec<&'a [u8]>) -> (&'a [u8], u32) {
        cells.clear();
        if self.byte == Self::BLANKS.byte {
            return (split_at_blanks(text, cells), 1);
        }
        let mut lines = 1;
        loop {
            let mut end = cell_end(text, self.byte);
            let mut cell = text[..end].trim_ascii();
            if cell.first() == Some(&b'"') {
                let inside = &text[text.len() - text.trim_ascii_start().len() + 1..];
                if let Quote::Closed { length, cell_end } = closing(inside, self.byte) {
                    cell = &inside[..length];
                    end = text.len() - inside.len() + cell_end;
                    lines += memchr::memchr_iter(b'\n', cell).count() as u32;
                    cell = cell.trim_ascii();
                }
            }
            cells.push(cell);
            let is_last = text.get(end) != Some(&self.byte);
            text = text.get(end + 1..).unwrap_or_default();
            if is_last {
                return (text, lines);
            }
        }
    }
}

/// What stands in brackets belongs to the cell before it, as in `start (ms)`, and a `#` to the one after it.
fn split_at_blanks<'a>(text: &'a [u8], cells: &mut Vec<&'a [u8]>) -> &'a [u8] {
    let (mut line, rest) = first_line(text);
    loop {
        let quoted = line.strip_prefix(b"\"").and_then(|inside| Some(&inside[..memchr::memchr(b'"', inside)?]));
        let ends_cell = |&at: &usize| {
            line[at].is_ascii_whitespace()
                && !line[at - 1].is_ascii_whitespace()
                && &line[..at] != b"#"
                && !matches!(line[at..].trim_ascii_start(), [b'(' | b'[', ..])
        };
        let end = quoted.map_or_else(|| (1..line.len()).find(ends_cell).unwrap_or(line.len()), |cell| cell.len() + 2);
        cells.push(quoted.unwrap_or(&line[..end]));
        line = line[end..].trim_ascii_start();
        if line.is_empty() {
            return rest;
        }
    }
}

#[inline(always)]
pub(in crate::import) fn begins_comment(cells: &[&[u8]]) -> bool {
    // A file that was joined to another keeps its byte-order mark.
    matches!(cells, [[b'#', ..] | [0xef, 0xbb, 0xbf, b'#', ..], ..])
}

/// The place of the first separator or line end, looking at eight bytes in one step.
#[inline(always)]
pub(super) fn cell_end(text: &[u8], separator: u8) -> usize {
    const EACH_BYTE: u64 = u64::MAX / 255;
    let (words, rest) = text.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let find = |byte: u8| {
            let differences = u64::from_le_bytes(*word) ^ (EACH_BYTE * u64::from(byte));
            differences.wrapping_sub(EACH_BYTE) & !differences & (EACH_BYTE << 7)
        };
        let found = find(separator) | find(b'\n');
        if found != 0 {
            return index * 8 + found.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| byte != separator && byte != b'\n').count()
}

enum Quote {
    Closed {
        length: usize,
        cell_end: usize,
    },
    /// No quote closes it at the end of a cell.
    Ordinary,
    /// The text ends too soon to tell.
    Unsure,
}

/// What becomes of the quote before `inside`.
fn closing(inside: &[u8], separator: u8) -> Quote {
    let near = &inside[..inside.len().min(LONGEST_QUOTED_CELL)];
    let mut from = 0;
    while let Some(length) = near.get(from..).and_then(|rest| memchr::memchr(b'"', rest)).map(|at| from + at) {
        let cell_end = length + 1 + inside[length + 1..].iter().take_while(|&&byte| is_blank(byte, separator)).count();
        match inside.get(cell_end) {
            Some(b'"') if cell_end == length + 1 => from = length + 2,
            Some(&byte) if byte == separator || byte == b'\n' => return Quote::Closed { length, cell_end },
            Some(_) => return Quote::Ordinary,
            None => return Quote::Unsure,
        }
    }
    if near.len() < LONGEST_QUOTED_CELL { Quote::Unsure } else { Quote::Ordinary }
}

fn is_blank(byte: u8, separator: u8) -> bool {
    byte.is_ascii_whitespace() && byte != separator && byte != b'\n'
}

fn whole_rows(text: &[u8], separator: u8) -> Option<usize> {
    let (mut whole, mut from) = (None, 0);
    loop {
        let quote = memchr::memchr(b'"', &text[from..]).map(|at| from + at);
        whole = whole_lines(&text[from..quote.unwrap_or(text.len())]).map(|length| from + length).or(whole);
        let Some(quote) = quote else { return whole };
        from = quote + 1;
        let before = text[..quote].iter().rfind(|&&byte| !is_blank(byte, separator));
        if before.is_none_or(|&byte| byte == separator || byte == b'\n') {
            match closing(&text[from..], separator) {
                Quote::Closed { cell_end, .. } => from += cell_end,
                Quote::Ordinary => {}
                Quote::Unsure => return whole,
            }
        }
    }
}
