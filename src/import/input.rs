//! The bytes of a trace, whether the file is plain, gzip or zstd.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};

use crate::run::{Error, Progress, Result};

/// Enough for the header of any format, and for long comments above it.
const HEAD_BYTES: usize = if cfg!(test) { 2000 } else { 1 << 20 };

/// Reports how much of a file has been read.
struct Metered {
    file: File,
    done: u64,
    total: u64,
    progress: Progress,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.done += count as u64;
        self.progress.report("Reading", self.done, self.total).map_err(io::Error::other)?;
        Ok(count)
    }
}

pub(super) struct Input {
    head: Vec<u8>,
    rest: Box<dyn Read + Send>,
    cut_short: bool,
    /// Whether the input is text whose lines end in a carriage return alone.
    ends_lines_with_return: bool,
}

impl Input {
    pub fn new(file: File, progress: &Progress) -> Result<Self> {
        let total = file.metadata()?.len();
        let mut file = Metered { file, done: 0, total, progress: progress.clone() };
        let mut magic = Vec::new();
        file.by_ref().take(4).read_to_end(&mut magic).map_err(explain)?;
        let file = BufReader::with_capacity(1 << 16, Cursor::new(magic.clone()).chain(file));
        let rest: Box<dyn Read + Send> = match magic[..] {
            [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
            // The second is a skippable frame, with which pzstd begins.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                let mut decoder = zstd::Decoder::with_buffer(file)?;
                // `zstd --long` is a natural choice for traces.
                decoder.window_log_max(31)?;
                Box::new(decoder)
            }
            _ => Box::new(file),
        };
        let mut input = Self { head: Vec::new(), rest, cut_short: false, ends_lines_with_return: false };
        let mut head = vec![0; HEAD_BYTES];
        let filled = input.fill(&mut head)?;
        input.ends_lines_with_return = memchr::memchr2(b'\n', 0, &head[..filled]).is_none();
        input.mend_line_ends(&mut head);
        input.head = head[..filled].strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head[..filled]).to_vec();
        Ok(input)
    }

    /// The first bytes, by which the format is recognised.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// Removes the first bytes. [`Input::fill`] gives those after them.
    pub fn take_head(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.head)
    }

    /// Whether the compressed stream has broken off, as it does when its writer is killed.
    pub fn is_cut_short(&self) -> bool {
        self.cut_short
    }

    /// Fills `buffer`, unless the input ends first, and returns the number of bytes.
    pub fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() && !self.cut_short {
            match self.rest.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => self.cut_short = true,
                Err(error) => return Err(explain(error)),
            }
        }
        self.mend_line_ends(&mut buffer[..filled]);
        Ok(filled)
    }

    fn mend_line_ends(&self, text: &mut [u8]) {
        if self.ends_lines_with_return {
            text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
    }
}

fn explain(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error: io::Error| match error.raw_os_error() {
        Some(_) => Error::Io(error),
        None => Error::Invalid(format!("its compressed data is damaged: {error}")),
    })
}
