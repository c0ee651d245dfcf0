//! A JSON scanner for files as tracers really write them. It never allocates, and leaves values as text.

use std::borrow::Cow;

use wide::u8x16;

const DEEPEST: u32 = 128;

/// Why a value could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Broken,
    /// The text ends inside it.
    End,
}

pub(super) type Scanned<T> = Result<T, Stop>;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// The line ends that have been passed.
    pub lines: u32,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, lines: 0 }
    }

    /// The next byte that is not blank.
    #[inline(always)]
    pub fn peek(&mut self) -> Scanned<u8> {
        loop {
            match *self.text.get(self.at).ok_or(Stop::End)? {
                byte @ b'!'.. => return Ok(byte),
                byte => self.lines += u32::from(byte == b'\n'),
            }
            self.at += 1;
        }
    }

    #[inline(always)]
    pub fn expect(&mut self, wanted: u8) -> Scanned<()> {
        if self.peek()? != wanted {
            return Err(Stop::Broken);
        }
        self.at += 1;
        Ok(())
    }

    /// Goes on to `place`, whatever lies between.
    pub fn skip_to(&mut self, place: usize) {
        self.lines += memchr::memchr_iter(b'\n', &self.text[self.at..place]).count() as u32;
        self.at = place;
    }

    /// Goes to the first byte that `is_wanted` sets in its mask, and returns it.
    #[inline(always)]
    fn find(&mut self, is_wanted: impl Fn(u8x16) -> u8x16) -> Scanned<u8> {
        loop {
            let rest = self.text.get(self.at..).filter(|rest| !rest.is_empty()).ok_or(Stop::End)?;
            let bytes = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
            let mask = is_wanted(u8x16::from_array(bytes)).to_bitmask();
            if mask != 0 {
                self.at += mask.trailing_zeros() as usize;
                return self.text.get(self.at).copied().ok_or(Stop::End);
            }
            self.at += 16;
        }
    }

    /// Goes past the next quote that is not escaped. A line end before it means that the string broke off.
    #[inline(always)]
    fn pass_quote(&mut self) -> Scanned<()> {
        loop {
            match self.find(|bytes| is(bytes, b'"') | is(bytes, b'\\') | is(bytes, b'\n'))? {
                b'"' => break self.at += 1,
                b'\\' => self.at += if self.text.get(self.at + 1) == Some(&b'\n') { 1 } else { 2 },
                _ => return Err(Stop::Broken),
            }
        }
        Ok(())
    }

    /// The name of a member, and the colon after it.
    #[inline(always)]
    pub fn key(&mut self) -> Scanned<&'a [u8]> {
        self.expect(b'"')?;
        let start = self.at;
        self.pass_quote()?;
        let key = &self.text[start..self.at - 1];
        self.expect(b':').map(|()| key)
    }

    /// A string without its quotes, or the text of any other value. `nan` and other bare words pass.
    #[inline(always)]
    pub fn value(&mut self) -> Scanned<&'a [u8]> {
        self.value_at(0)
    }

    #[inline(always)]
    fn value_at(&mut self, depth: u32) -> Scanned<&'a [u8]> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => {
                self.at += 1;
                self.pass_quote()?;
                if !matches!(self.text.get(self.at), Some(b',' | b'}')) {
                    self.pass_inner_quotes()?;
                }
                return Ok(&self.text[start + 1..self.at - 1]);
            }
            b'{' | b'[' => self.pass_nested(depth + 1)?,
            _ => {
                // Setting bit 5 turns square brackets into braces.
                let brace = |bytes: u8x16, brace| is(bytes | u8x16::splat(0x20), brace);
                let is_up_to_quote = |bytes: u8x16| bytes.min(u8x16::splat(b'"')).simd_eq(bytes);
                self.find(|bytes| is_up_to_quote(bytes) | is(bytes, b',') | brace(bytes, b'{') | brace(bytes, b'}'))?;
            }
        }
        Ok(&self.text[start..self.at])
    }

    /// Some tracers do not escape quotes. One that nothing could follow is part of the string, unless it opens a record.
    fn pass_inner_quotes(&mut self) -> Scanned<()> {
        while !matches!({ *self }.peek()?, b',' | b'}' | b']') {
            if self.text[..self.at - 1].trim_ascii_end().ends_with(b"{") {
                return Err(Stop::Broken);
            }
            self.pass_quote()?;
        }
        Ok(())
    }

    /// Whether the object or list has a further item before its `closer`. Spare commas pass.
    #[inline(always)]
    fn has_more(&mut self, closer: u8, mut is_separated: bool) -> Scanned<bool> {
        loop {
            match self.peek()? {
                b',' => is_separated = true,
                byte if byte == closer => break self.at += 1,
                _ if is_separated => return Ok(true),
                _ => return Err(Stop::Broken),
            }
            self.at += 1;
        }
        Ok(false)
    }

    /// Reads an object. `read_value` gets each key, and has to read its value.
    #[inline(always)]
    pub fn object(&mut self, mut read_value: impl FnMut(&'a [u8], &mut Self) -> Scanned<()>) -> Scanned<()> {
        self.expect(b'{')?;
        let mut is_first = true;
        while self.has_more(b'}', std::mem::take(&mut is_first))? {
            read_value(self.key()?, self)?;
        }
        Ok(())
    }

    fn pass_nested(&mut self, depth: u32) -> Scanned<()> {
        if depth > DEEPEST {
            return Err(Stop::Broken);
        }
        if self.peek()? == b'{' {
            return self.object(|_, scanner| scanner.value_at(depth).map(drop));
        }
        self.at += 1;
        let mut is_first = true;
        while self.has_more(b']', std::mem::take(&mut is_first))? {
            if self.peek()? == b'{' {
                // A list that broke off would otherwise swallow all later events.
                self.object(
                    |key, item| if key == b"ph" { Err(Stop::Broken) } else { item.value_at(depth + 1).map(drop) },
                )?;
            } else if self.text[self.at] == b'}' || self.value_at(depth)?.is_empty() && self.text[self.at - 1] != b'"' {
                return Err(Stop::Broken);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn is(bytes: u8x16, wanted: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(wanted))
}

#[cold]
fn padded(rest: &[u8]) -> [u8; 16] {
    std::array::from_fn(|index| rest.get(index).copied().unwrap_or(b'"'))
}

/// Gives `take` each key and value of the object in `text`, if it is one.
#[inline]
pub(super) fn each_member<'a>(text: &'a [u8], mut take: impl FnMut(&'a [u8], &'a [u8])) {
    _ = Scanner::new(text).object(|key, scanner| scanner.value().map(|value| take(key, value)));
}

/// The value of `key` in the object in `text`.
#[inline]
pub(super) fn member<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let mut found = None;
    each_member(text, |own, value| found = (own == key.as_bytes()).then_some(value).or(found));
    found
}

/// What a string stands for. `None` if its writer escaped nothing, as in a Windows path.
pub(super) fn unescaped(string: &[u8]) -> Option<Cow<'_, [u8]>> {
    if !string.iter().any(|byte| matches!(byte, b'\\' | b'"' | ..b' ')) {
        return Some(string.into());
    }
    let decoded: String = serde_json::from_slice(&[b"\"", string, b"\""].concat()).ok()?;
    Some(decoded.into_bytes().into())
}
