//! Splits text into rows of cells. A quote that is never closed is an ordinary byte, and costs no other row.

use crate::import::line_records::whole_lines;

const LONGEST_QUOTED_CELL: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Separator {
    pub byte: u8,
    /// How much of some text is whole rows.
    pub whole_rows: fn(&[u8]) -> Option<usize>,
}

impl Separator {
    pub const ALL: [Self; 4] = [Self::of::<b','>(), Self::of::<b';'>(), Self::of::<b'\t'>(), Self::of::<b'|'>()];

    const fn of<const BYTE: u8>() -> Self {
        Self { byte: BYTE, whole_rows: |text| whole_rows(text, BYTE) }
    }

    /// Puts the cells of the first row of `text` into `cells`, without blanks and quotes around them.
    /// Returns the text after the row, and the number of its lines.
    #[inline(always)]
    pub fn split<'a>(self, mut text: &'a [u8], cells: &mut Vec<&'a [u8]>) -> (&'a [u8], u32) {
        cells.clear();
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
